project(
  'evcl',
  'c',
  version: '0.2.0',
  license: 'MIT',
  meson_version: '>= 0.61',
  default_options: ['c_std=c11', 'warning_level=3', 'buildtype=debugoptimized', 'b_ndebug=true'],
)

cc = meson.get_compiler('c')
if host_machine.endian() != 'little' or cc.sizeof('void *') != 8
  error('evcl needs a 64-bit, little-endian host')
endif

is_windows = host_machine.system() == 'windows'

# With MinGW the first also asks for C99's printf(), and on macOS it would hide what the second gives back.
add_project_arguments(
  '-D_XOPEN_SOURCE=700',
  host_machine.system() == 'darwin' ? '-D_DARWIN_C_SOURCE' : [],
  cc.get_supported_arguments('-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wvla', '-Wundef'),
  language: 'c',
)

opencl = dependency('OpenCL', required: false)
if not opencl.found()
  opencl = cc.find_library('OpenCL', has_headers: 'CL/cl.h')
endif
mpi_option = get_option('mpi').require(not is_windows, error_message: 'libevcl-mpi is not available on Windows')
mpi = dependency('mpi', language: 'c', required: mpi_option, include_type: 'system')
threads = dependency('threads')
libm = cc.find_library('m', required: false)
python3 = find_program('python3')
embed = find_program('tools/embed.py')
public_headers = include_directories('include')

subdir('clsrc')
subdir('lib')
subdir('cmake')

# A project that has this one inside it gets only the libraries. The tests need the command and the examples.
cmocka = dependency('cmocka', required: get_option('tests').disable_auto_if(meson.is_subproject()))
if cmocka.found() or not meson.is_subproject()
  subdir('tools')
  subdir('docs')
  if cmocka.found() or get_option('examples')
    subdir('examples')
  endif
endif
if cmocka.found()
  subdir('tests')
endif
if cmocka.found() and not is_windows
  subdir('tests/mpi')
  subdir('tests/api')
  subdir('tests/packaging')
endif

install_subdir('include/evcl', install_dir: get_option('includedir'), exclude_files: mpi.found() ? [] : 'mpi.h')
# Kernels get it from the library. This copy is for people and editors to read.
install_data('clsrc/evcl/device.h', install_dir: get_option('datadir') / 'evcl')
