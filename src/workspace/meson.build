sources = files(
  'arrangement.c',
  'checker.c',
  'clocks.c',
  'dry_run.c',
  'exporter.c',
  'mark_set.c',
  'notes.c',
  'notes_file.c',
  'opener.c',
  'placing.c',
  'readers.c',
  'selectors.c',
  'spanner.c',
  'user_files.c',
  'verdict.c',
  'waiting.c',
  'workspace.c',
)
uses = ['base', 'store', 'loaders', 'ingest', 'query', 'export']
libraries = []
