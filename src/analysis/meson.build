sources = files(
  'call_text.c',
  'details.c',
  'info.c',
  'names.c',
  'table.c',
  'threads.c',
)
uses = ['base', 'schema', 'store', 'query']
libraries = []
