sources = files(
  'cache.c',
  'command.c',
  'index.c',
  'info.c',
  'loading.c',
  'options.c',
  'screen.c',
  'sql.c',
  'threads.c',
)
uses = ['base', 'query', 'analysis', 'export', 'workspace']
libraries = []
