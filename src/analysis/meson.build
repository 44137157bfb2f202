sources = files(
  'info.c',
  'table.c',
  'threads.c',
)
uses = ['base', 'schema', 'store', 'query']
libraries = []
