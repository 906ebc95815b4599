libzip = dependency('libzip', version: '>= 1.7', required: get_option('libzip'), method: 'pkg-config')
jansson = dependency('jansson', version: '>= 2.11', required: get_option('jansson'), method: 'pkg-config')

# The names that the static library's users must link.
format_libraries = []
foreach name, library : {'zip': libzip, 'jansson': jansson}
  if library.found()
    format_libraries += name
    library_dependencies += [library, declare_dependency(compile_args: '-DEVI_HAS_' + name.to_upper())]
  endif
endforeach
