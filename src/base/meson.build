sources = files(
  'arena.c',
  'array.c',
  'buffer.c',
  'bytes.c',
  'checksum.c',
  'error.c',
  'extent.c',
  'file.c',
  'job.c',
  'map.c',
  'memory.c',
  'nearest.c',
  'open_begins.c',
  'safe_text.c',
  'scratch.c',
  'sorter.c',
  'text.c',
  'time_text.c',
  'track_types.c',
  'units.c',
)
uses = []
libraries = [threads, utf8proc, xxhash, zlib, zstd, libm]
