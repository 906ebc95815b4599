if host_machine.system() != 'linux'
  subdir_done()
endif

program = executable(
  'test_vendors',
  'test_vendors.c',
  'posing.c',
  c_args: vkfft_macro,
  include_directories: include_directories('..'),
  link_with: test_support,
  dependencies: test_dependencies,
)
# Posing hides PoCL from the workarounds that it needs on several threads, and it mistranslates a GPU's guards.
environment = test_settings + {'POCL_DEVICES': 'basic', 'EVCL_RUN_AHEAD': '0'}
test('vendors-device', program, env: environment, suite: 'device', timeout: 600)

# For compile_kernels.py, which ci/vendors runs.
stand_in = {
  'include_directories': [public_headers, include_directories('..')],
  'dependencies': [opencl.partial_dependency(compile_args: true, includes: true), cmocka, cc.find_library('dl', required: false)],
  'build_by_default': false,
}
idle_driver = shared_library('idle', '../fuzz/idle_driver.c', kwargs: stand_in)
shared_library(
  'posing',
  'posing.c',
  link_with: idle_driver,
  link_args: ['-Wl,--no-as-needed', idle_driver.full_path()], # it only finds the driver's functions by name
  kwargs: stand_in,
)
