sources = files(
  'block.c',
  'block_packer.c',
  'cache.c',
  'cache_room.c',
  'cache_settings.c',
  'catalog.c',
  'catalog_db.c',
  'descent.c',
  'event_lanes.c',
  'image.c',
  'index_file.c',
  'lane.c',
  'lane_set.c',
  'lane_writer.c',
  'measure.c',
  'payloads.c',
  'postponed.c',
  'store.c',
  'summary.c',
  'writer.c',
)
uses = ['base']
libraries = [sqlite]
