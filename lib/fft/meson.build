# VkFFT is one header, and nothing to link.
if not get_option('vkfft').disabled()
  vkfft_arguments = ['-DVKFFT_BACKEND=3', '-DCL_TARGET_OPENCL_VERSION=120']
  if cc.has_header('vkFFT.h', args: vkfft_arguments, dependencies: opencl, required: get_option('vkfft'))
    library_dependencies += declare_dependency(compile_args: '-DEVI_HAS_VKFFT')
  endif
endif
