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
# Posing hides PoCL from the workarounds that it needs on several threads.
test('vendors-device', program, env: test_settings + {'POCL_DEVICES': 'basic'}, suite: 'device', timeout: 600)
