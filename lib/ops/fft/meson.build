# VkFFT is one header, and nothing to link.
has_vkfft = false
if not get_option('vkfft').disabled()
  vkfft_arguments = ['-DVKFFT_BACKEND=3', '-DCL_TARGET_OPENCL_VERSION=120']
  if cc.has_header('vkFFT.h', args: vkfft_arguments, dependencies: opencl, required: get_option('vkfft'))
    has_vkfft = true
    library_dependencies += declare_dependency(compile_args: '-DEVI_HAS_VKFFT')
  endif
endif
