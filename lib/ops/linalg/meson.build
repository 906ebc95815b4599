# Only the header is needed here: the library is loaded when a product first needs it.
clblast_option = get_option('clblast')
if not clblast_option.disabled() and cc.has_header('clblast_c.h', dependencies: opencl, required: clblast_option)
  library_dependencies += [
    declare_dependency(compile_args: '-DEVI_WITH_CLBLAST'),
    cc.find_library('dl', required: false),
  ]
endif
