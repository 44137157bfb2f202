sources = files(
  'marks.c',
  'opener.c',
  'selectors.c',
  'user_files.c',
  'workspace.c',
)
uses = ['base', 'store', 'loaders', 'ingest', 'query']
libraries = []
