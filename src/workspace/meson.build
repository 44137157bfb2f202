sources = files(
  'opener.c',
  'workspace.c',
)
uses = ['base', 'store', 'loaders', 'ingest', 'query']
libraries = []
