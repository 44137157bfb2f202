sources = files(
  'decoder.c',
  'events.c',
  'slices.c',
  'sql/functions.c',
  'sql/lane_tables.c',
  'sql/list_tables.c',
  'sql/module.c',
  'sql/scan.c',
  'sql/sql.c',
  'sql/table.c',
  'trace.c',
)
uses = ['base', 'schema', 'store']
libraries = [sqlite]
