sources = files(
  'call_text.c',
  'details.c',
  'diff.c',
  'flame.c',
  'flame_tree.c',
  'histogram.c',
  'holdings.c',
  'info.c',
  'lexicon.c',
  'names.c',
  'rank.c',
  'samples.c',
  'stats.c',
  'stats_groups.c',
  'stats_keys.c',
  'stats_sources.c',
  'survey.c',
  'table.c',
  'threads.c',
  'walk.c',
)
uses = ['base', 'schema', 'store', 'query']
libraries = []
