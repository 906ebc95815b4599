# What CMake's find_package(evcl) reads. Writing it needs no CMake.
foreach name : ['evcl-config.cmake', 'evcl-config-version.cmake']
  configure_file(
    input: name + '.in',
    output: name,
    configuration: {
      'version': meson.project_version(),
      'format_libraries': ' '.join(format_libraries),
      'libdir': get_option('prefix') / get_option('libdir'),
      'bindir': get_option('prefix') / get_option('bindir'),
      'includedir': get_option('prefix') / get_option('includedir'),
    },
    format: 'cmake@',
    install_dir: get_option('libdir') / 'cmake/evcl',
  )
endforeach
