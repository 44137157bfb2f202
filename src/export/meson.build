sources = files(
  'aligned.c',
  'csv.c',
  'json.c',
  'table_printer.c',
)
uses = ['base', 'query', 'analysis']
libraries = [yajl]
