sources = files(
  'aligned.c',
  'csv.c',
  'json.c',
  'report.c',
  'report_gaps.c',
  'report_line.c',
  'table_printer.c',
)
uses = ['base', 'schema', 'query', 'analysis']
libraries = [yajl]
