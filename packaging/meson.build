# These are written by `./dev manual` and kept in the tree, so that a cross build runs nothing.
install_man('generated/ttv.1')
foreach shell, place : {
  'bash': 'bash-completion/completions/ttv',
  'fish': 'fish/vendor_completions.d/ttv.fish',
  'zsh': get_option('zsh_completions') / '_ttv',
}
  install_data('generated/ttv.' + shell, install_dir: get_option('datadir'), rename: place)
endforeach

doc = get_option('datadir') / 'doc/ttv'
install_data('../CHANGELOG.md', '../LICENSE', '../README.md', install_dir: doc)
install_subdir('../docs', install_dir: doc)
install_subdir('../rules', install_dir: doc, exclude_files: 'meson.build')
install_data('../themes/default.ini', install_dir: doc / 'themes')
install_data('../tests/traces/encoder-funcgraph.dat', install_dir: doc / 'examples')
meson.add_install_script('unlink-source.py', get_option('prefix') / doc)

tables = executable('tables', 'tables.c', dependencies: layers['cli'], build_by_default: false)

built_in_terminfo = custom_target('built-in-terminfo',
  output: 'built_in_terminfo.c',
  command: find_program('embed-terminfo'),
  capture: true,
)

# It takes the layers' objects, because their archives would bring the shared libraries with them.
ttv_static = executable('ttv-static', 'iconv.c', 'terminfo.c', 'users.c', built_in_terminfo,
  no_tokenizer, # Debian has simdjson only as a shared library
  include_directories: includes,
  objects: [ttv.extract_all_objects(recursive: false), layer_objects],
  link_args: [
    '-static',
    '-Wl,--wrap=iconv_open,--wrap=getpwuid,--wrap=initgroups',
    '-Wl,--allow-multiple-definition', # src/allocator.c comes before the C library's malloc
    # Only the shared libxxhash picks its vectors by the processor. The hash is the same.
    '-Wl,--undefined=XXH3_64bits,--defsym=XXH3_64bits_dispatch=XXH3_64bits',
    dw.found() ? ['-ldw', '-lelf', '-liberty'] : [],
    '-larchive', '-lacl', '-lbz2', '-llz4', '-llzma', '-lnettle', '-lz', '-lzstd',
    '-linih', '-lncursesw', '-ltinfo', '-lpcre2-8', '-lprotobuf-c', '-lseccomp', '-lsqlite3',
    '-ltracefs', '-ltraceevent', '-lutf8proc', '-lxxhash', '-lyajl_s', '-lresolv', '-lm', '-pthread',
  ],
  build_by_default: false,
)
