sources = files(
  'arena.c',
  'array.c',
  'buffer.c',
  'bytes.c',
  'error.c',
  'map.c',
  'memory.c',
  'text.c',
)
uses = []
libraries = [threads, utf8proc, xxhash, zlib, zstd, libm]
