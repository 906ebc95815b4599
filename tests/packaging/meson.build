# Programs that are built outside Meson would lack a sanitizer's runtime.
if get_option('b_sanitize') not in ['none', []]
  subdir_done()
endif

mpi_library = mpi.found() and mpicc.found() ? libevcl_mpi.get_shared_lib() : 'none'
test(
  'snippets',
  python3,
  args: [files('check_snippets.py'), meson.project_source_root(), libevcl.get_shared_lib(), mpi_library, cc.cmd_array()],
  env: test_settings + uncached,
  suite: 'packaging',
  priority: 1,
  timeout: 600,
)

outside_settings = test_settings + {
  'SOURCE': meson.project_source_root(),
  'BUILD': meson.project_build_root(),
  'MPI': mpi.found() ? 'enabled' : 'disabled',
  'CC': ' '.join(cc.cmd_array()),
}

installed_targets = [evcl_command, api_reference]
foreach _, library : public_libraries
  installed_targets += [library.get_shared_lib(), library.get_static_lib()]
endforeach

test(
  'install',
  find_program('check_install.sh'),
  depends: installed_targets,
  env: outside_settings,
  suite: 'packaging',
  timeout: 600,
)

# Each compiles the whole library from the tarball, which ci/test has no time for.
check_sources = find_program('check_sources.sh')
foreach way : ['subproject', 'installed']
  test('tarball-' + way, check_sources, args: way, env: outside_settings, suite: 'long', timeout: 1200)
endforeach

broken_driver = shared_module(
  'broken_driver',
  'broken_driver.c',
  dependencies: [opencl.partial_dependency(compile_args: true), cc.find_library('dl', required: false)],
)
test(
  'selftest',
  python3,
  args: [files('test_selftest.py'), evcl_command, broken_driver],
  env: test_settings,
  suite: 'packaging',
  timeout: 1200,
)
foreach suite, case : {'packaging': 'Stored', 'long': 'Search'}
  arguments = [files('test_tune.py'), evcl_command, broken_driver, case]
  test('tune-' + case.to_lower(), python3, args: arguments, env: test_settings, suite: suite, timeout: 1200)
endforeach
foreach schedule : ['cpu', 'gpu']
  environment = test_settings + test_variants[schedule]
  arguments = ['selftest', '--timeout', '600']
  test('selftest-' + schedule, evcl_command, args: arguments, env: environment, suite: 'long', timeout: 3600)
endforeach
