# Programs share compiled kernels, ours and PoCL's, through the build folder.
test_settings = {
  'EVCL_CACHE_DIR': meson.current_build_dir() / 'kernel-cache',
  'POCL_CACHE_DIR': meson.current_build_dir() / 'pocl-cache',
  'EVCL_DEPENDENCIES': 'inferred',
}

# A locale with a decimal comma, which few machines have installed. Without one its tests are skipped.
localedef = find_program('localedef', required: false)
if localedef.found()
  german = meson.current_build_dir() / 'de_DE.UTF-8'
  if run_command(localedef, '-i', 'de_DE', '-f', 'UTF-8', german, check: false).returncode() == 0
    test_settings += {'LOCPATH': meson.current_build_dir()}
  endif
endif

foreach name : ['array_text', 'npy_header']
  program = executable(
    'test_' + name,
    'test_' + name + '.c',
    include_directories: [public_headers, private_headers],
    link_with: libevcl.get_static_lib(),
    dependencies: [cmocka, opencl, threads, libm],
  )
  test(name, program, env: test_settings, suite: 'host', timeout: 120)
endforeach

test_dependencies = [evcl_dep, cmocka, threads, libm]
test_support = static_library(
  'support',
  files('support/check.c', 'support/device.c', 'support/host.c', 'support/system.c'),
  dependencies: test_dependencies,
)

# What each run of a program adds to the environment. Lanes are what devices without a working out-of-order
# queue get by default.
test_variants = {
  'host': {},
  'device': {},
  'cpu': {'EVCL_SCHEDULE': 'cpu'},
  'gpu': {'EVCL_SCHEDULE': 'gpu'},
  'lanes': {'EVCL_LANES': '16'},
}

test_programs = {
  'views': ['host'],
  'view_model': ['host'],
  'devices': ['device'],
  'bad_input': ['cpu', 'gpu'],
  'errors': ['device', 'lanes'],
  'edge_cases': ['cpu', 'gpu'],
  'large': ['cpu', 'gpu'],
  'properties': ['cpu', 'gpu'],
  'transfers': ['cpu', 'gpu', 'lanes'],
  'files': ['cpu', 'gpu'],
  'ordering': ['cpu', 'gpu', 'lanes'],
  'wait_lists': ['cpu', 'gpu', 'lanes'],
  'memory': ['cpu', 'gpu', 'lanes'],
  'threads': ['cpu', 'gpu', 'lanes'],
  'interop': ['device', 'lanes'],
  'cache': ['cpu', 'gpu'],
  'processes': ['cpu', 'gpu'],
}

foreach name, variants : test_programs
  program = executable('test_' + name, 'test_' + name + '.c', link_with: test_support, dependencies: test_dependencies)
  foreach variant : variants
    test(
      variants.length() > 1 ? name + '-' + variant : name,
      program,
      env: test_settings + test_variants[variant],
      suite: variant == 'host' ? 'host' : 'device',
      is_parallel: name != 'large', # which takes over 4 GiB
      timeout: 1200,
    )
  endforeach
endforeach

if add_languages('cpp', required: false, native: false)
  program = executable(
    'header_check',
    'header_check.cpp',
    dependencies: evcl_dep,
    override_options: ['cpp_std=c++20'],
  )
  test('header_check', program, env: test_settings, suite: 'device', timeout: 120)
endif

if import('fs').exists('numpy/meson.build')
  subdir('numpy')
endif
