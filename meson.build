project('ttv', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=0.61',
  default_options: [
    'c_std=c11',
    'cpp_std=c++17', # for the one file that calls simdjson
    'optimization=2',
    'debug=true',
    'warning_level=2',
    'b_lto=true', # the path of one event crosses a dozen files
    'b_ndebug=true', # ./dev turns assertions on for the tests and the fuzzer
    'b_staticpic=false',
  ],
)

cc = meson.get_compiler('c')
add_project_arguments('-D_GNU_SOURCE', '-D_FILE_OFFSET_BITS=64', language: 'c')
add_project_arguments(cc.get_supported_arguments(
  '-Wconversion', '-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wformat=2',
  '-Wundef', '-Wvla', '-Wwrite-strings', '-Wcast-qual', '-Wpointer-arith',
  '-Wno-format-truncation', # text that is cut to fit its buffer is cut on purpose
), language: 'c')

archive = dependency('libarchive', include_type: 'system')
curses = dependency('ncursesw', include_type: 'system')
dw = dependency('libdw', include_type: 'system', required: get_option('symbols'))
elf = dependency('libelf', include_type: 'system', required: get_option('symbols'))
iberty = cc.find_library('iberty', required: get_option('symbols'))
inih = dependency('inih', include_type: 'system')
libm = cc.find_library('m', required: false)
pcre2 = declare_dependency(
  dependencies: dependency('libpcre2-8', include_type: 'system'),
  compile_args: '-DPCRE2_CODE_UNIT_WIDTH=8',
)
protobuf = dependency('libprotobuf-c', include_type: 'system')
resolv = cc.find_library('resolv', required: false) # for base64
seccomp = dependency('libseccomp', include_type: 'system')
has_cpp = add_languages('cpp', native: false, required: get_option('simdjson'))
add_project_arguments('-Wconversion', '-Wshadow', language: 'cpp')
simdjson = dependency('simdjson', version: '>=3.0', include_type: 'system',
  required: get_option('simdjson').require(has_cpp))
sqlite = dependency('sqlite3', include_type: 'system')
threads = dependency('threads')
traceevent = dependency('libtraceevent', include_type: 'system')
tracefs = dependency('libtracefs', version: '>=1.6', include_type: 'system')
utf8proc = dependency('libutf8proc', include_type: 'system')
xxhash = dependency('libxxhash', include_type: 'system')
if cc.has_function('XXH3_64bits_dispatch', prefix: '#include <xxh_x86dispatch.h>', dependencies: xxhash)
  add_project_arguments('-DHAVE_XXH_DISPATCH', language: 'c')
endif
yajl = dependency('yajl', include_type: 'system')
zlib = dependency('zlib', include_type: 'system')
zstd = dependency('libzstd', include_type: 'system')

embed_ini = find_program('themes/embed')
subdir('themes')
subdir('rules')
subdir('presets')

# The layers, lowest first. Each folder's meson.build sets `sources`, the layers that it `uses` and
# its outside `libraries`. An include of any other layer fails the build.
includes = include_directories('.', 'src')
check_layer = find_program('tests/check-layer')
layers = {}
layer_objects = []
foreach folder : [
  'src/base',
  'src/schema',
  'src/store',
  'loaders',
  'src/ingest',
  'src/query',
  'src/analysis',
  'src/sql',
  'src/export',
  'src/workspace',
  'src/record',
  'ui',
  'src/cli',
]
  generated = []
  subdir(folder)
  name = folder.split('/')[-1]
  needs = libraries
  foreach used : uses
    needs += layers[used]
  endforeach
  guard = custom_target(name + '-layer',
    input: sources,
    output: name + '.checked',
    command: [check_layer, meson.current_source_dir() / folder, name, uses],
    capture: true,
  )
  library = static_library(name, sources, generated, guard, include_directories: includes, dependencies: needs)
  layer_objects += library.extract_all_objects(recursive: false)
  layers += {name: declare_dependency(link_with: library, include_directories: includes, dependencies: needs)}
endforeach

# A sanitizer brings an allocator of its own.
allocator = get_option('b_sanitize') == 'none' ? files('src/allocator.c') : []
ttv = executable('ttv', 'src/cli/main.c', allocator,
  c_args: '-DTTV_VERSION="@0@"'.format(meson.project_version()),
  # Relocating a sanitizer's data would take a quarter of each short test's time.
  link_args: get_option('b_sanitize').contains('address') ? '-no-pie' : [],
  dependencies: layers['cli'],
  install: true,
)

subdir('packaging')
if get_option('tests') # otherwise meson builds every test's program by default
  subdir('tests')
endif
