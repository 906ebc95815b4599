# The programs that exercise what differs on Windows. They get a stack of 1 MiB, as MSVC's programs do.
small_stack = '-Wl,--stack,1048576'
windows_programs = {
  'files/test_files.c': ['device'],
  'files/test_open_files.c': ['device'],
  'graph/test_loops.c': ['device'],
  'interop/test_foreign.c': ['device'],
  'lang/test_refused_programs.c': ['device'],
  'layout/test_views.c': ['host'],
  'ops/test_fft.c': ['gpu'],
  'ops/test_large_transfers.c': ['staging'],
  'runtime/test_cache.c': ['device'],
  'runtime/test_callbacks.c': ['device'],
  'runtime/test_deferred.c': ['device'],
  'runtime/test_devices.c': ['device'],
  'runtime/test_gates.c': ['device', 'lanes'],
  'runtime/test_host_memory.c': ['device'],
  'runtime/test_processes.c': ['device'],
  'runtime/test_random_graphs.c': ['device', 'staging-lanes'],
  'runtime/test_threads.c': ['device', 'lanes'],
  'runtime/test_trace.c': ['device'],
  'user/test_raw_builds.c': ['device'],
}

foreach source, variants : windows_programs
  name = import('fs').stem(source)
  program = executable(
    name,
    '..' / source,
    utf8_manifest,
    include_directories: '..',
    link_args: small_stack,
    link_with: test_support,
    dependencies: test_dependencies,
  )
  foreach variant : variants
    test(name.substring(5) + '-' + variant, program, env: test_settings + test_variants[variant], timeout: 1200)
  endforeach
endforeach

program = executable('test_windows', 'test_windows.c', include_directories: '..', link_with: test_support, dependencies: test_dependencies)
test('windows', program, env: test_settings, timeout: 600)

program = executable('test_unloading', 'test_unloading.c', include_directories: public_headers, dependencies: [cmocka, opencl])
test('unloading', program, args: libevcl.get_shared_lib().full_path(), depends: libevcl.get_shared_lib(), env: test_settings, timeout: 600)
