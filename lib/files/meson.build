libzip = dependency('libzip', version: '>= 1.7', required: get_option('libzip'), method: 'pkg-config')
jansson = dependency('jansson', version: '>= 2.11', required: get_option('jansson'), method: 'pkg-config')

# What the static library's users must link. evcl.pc names these libraries and not their packages: libzip's would
# make `pkg-config --static` add bzip2 and OpenSSL, whose development files do not come with it.
format_libraries = []
foreach name, package : {'zip': libzip, 'jansson': jansson}
  if package.found()
    folder = package.get_variable(pkgconfig: 'libdir')
    format_libraries += ['"-L@0@"'.format(folder), name]
    library_dependencies += declare_dependency(
      compile_args: ['-DEVI_HAS_' + name.to_upper(), '-I' + package.get_variable(pkgconfig: 'includedir')],
      dependencies: cc.find_library(name, dirs: folder),
    )
  endif
endforeach
