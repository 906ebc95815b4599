# Programs share compiled kernels, ours and PoCL's, through the build folder.
test_settings = {
  'EVCL_CACHE_DIR': meson.current_build_dir() / 'kernel-cache',
  'POCL_CACHE_DIR': meson.current_build_dir() / 'pocl-cache',
  'EVCL_DEPENDENCIES': 'inferred',
}

# For programs whose many kernels seldom recur: asking PoCL for a binary compiles it a second time. The search for
# leaks needs the cache, to keep the driver's compiler out of its second run.
uncached = get_option('b_sanitize') in ['none', []] ? {'EVCL_CACHE_SIZE': '0'} : {}

# For scripts that import tools/api/headers.py.
api_tool_settings = {'PYTHONPATH': meson.project_source_root() / 'tools/api', 'PYTHONDONTWRITEBYTECODE': '1'}

# A locale with a decimal comma, which few machines have installed. Without one its tests are skipped.
localedef = find_program('localedef', required: false)
if localedef.found() and not is_windows
  german = meson.current_build_dir() / 'de_DE.UTF-8'
  if run_command(localedef, '-i', 'de_DE', '-f', 'UTF-8', german, check: false).returncode() == 0
    test_settings += {'LOCPATH': meson.current_build_dir()}
  endif
endif

foreach name, folder : {'passes': 'graph', 'array_text': 'io', 'intervals': 'layout', 'npy_header': 'io'}
  program = executable(
    'test_' + name,
    [folder / 'test_' + name + '.c', 'support/check.c', 'support/host.c'],
    include_directories: [public_headers, private_headers],
    link_with: libevcl.get_static_lib(),
    dependencies: [cmocka, opencl, threads, libm],
  )
  test(name, program, env: test_settings, suite: 'host', timeout: 120)
endforeach

test_dependencies = [evcl_dep, cmocka, threads, libm, cc.find_library('dl', required: false)]
support_sources = files('support/check.c', 'support/device.c', 'support/gated.c', 'support/host.c', 'support/system.c')
support_sources += files('support/members.c', is_windows ? 'support/system_windows.c' : 'support/system_posix.c')
test_support = static_library('support', support_sources, dependencies: test_dependencies)

# What each run of a program adds to the environment. Lanes are what devices without a working out-of-order
# queue get by default, and staging is what discrete GPUs do with large transfers.
test_variants = {
  'host': {},
  'device': {},
  'cpu': {'EVCL_SCHEDULE': 'cpu'},
  'gpu': {'EVCL_SCHEDULE': 'gpu'},
  'lanes': {'EVCL_LANES': '16'},
  'staging': {'EVCL_STAGING': '1'},
  'staging-lanes': {'EVCL_STAGING': '1', 'EVCL_LANES': '16'},
}

if is_windows
  subdir('windows')
  subdir_done()
endif

# A program that lists one schedule has the other in the suite "long", which ci/matrix runs and ci/test does not.
test_programs = {
  'views': ['host'],
  'view_model': ['host'],
  'devices': ['device'],
  'bad_input': ['cpu', 'gpu'],
  'errors': ['device', 'lanes'],
  'failures': ['cpu', 'lanes'],
  'gates': ['cpu', 'gpu', 'lanes'],
  'deep_gates': ['device'],
  'drivers': ['device'],
  'accuracy': ['cpu'],
  'narrowing': ['cpu'],
  'refused_programs': ['cpu'],
  'pool_budget': ['cpu'],
  'edge_cases': ['cpu'],
  'large': ['gpu'],
  'properties': ['gpu'],
  'transfers': ['cpu', 'gpu', 'lanes', 'staging-lanes'],
  'files': ['cpu', 'gpu'],
  'open_files': ['device'],
  'large_files': ['device', 'staging-lanes'],
  'ordering': ['cpu', 'gpu', 'lanes'],
  'memory': ['cpu', 'gpu', 'lanes'],
  'threads': ['cpu', 'gpu', 'lanes'],
  'interop': ['device', 'lanes'],
  'cache': ['cpu'],
  'processes': ['gpu'],
  'random_graphs': ['device', 'lanes', 'staging-lanes'],
  'repeated_calls': ['device', 'lanes'],
  'overlap': ['device', 'lanes'],
  'launch_runs': ['device'],
  'loops': ['device', 'lanes'],
  'replay': ['cpu', 'lanes'],
  'replay_swaps': ['cpu', 'lanes'],
  'callbacks': ['device', 'lanes'],
  'deferred': ['device', 'lanes'],
  'foreign': ['device', 'lanes'],
  'timing': ['device', 'lanes'],
  'trace': ['device', 'lanes'],
  'host_memory': ['device', 'lanes'],
  'large_transfers': ['device', 'staging', 'staging-lanes'],
  'upload_cache': ['device', 'lanes'],
  'fused_recordings': ['gpu'],
  'kept_programs': ['cpu'],
  'scopes': ['device'],
  'reads': ['device'],
  'lifetimes': ['device', 'lanes'],
  'interplay': ['device', 'staging-lanes'],
  'copies_across': ['cpu', 'lanes'],
  'collectives': ['cpu', 'staging-lanes'],
  'collective_errors': ['device', 'staging-lanes'],
  'eval': ['cpu'],
  'user_elementwise': ['cpu'],
  'user_reductions': ['cpu'],
  'user_arithmetic': ['cpu'],
  'user_errors': ['cpu'],
  'user_prepared': ['cpu', 'lanes'],
  'raw_arguments': ['device'],
  'raw_builds': ['device'],
  'raw_launches': ['device', 'lanes'],
  'raw_images': ['device'],
  'device_library': ['device'],
  'tiles': ['cpu', 'gpu'],
  'scans': ['gpu'],
  'scan_kernels': ['gpu'],
  'list_kernels': ['gpu'],
  'selection': ['gpu'],
  'sorting': ['gpu'],
  'runs': ['gpu'],
  'indexing': ['cpu'],
  'counting': ['cpu', 'gpu'],
  'shaping': ['gpu'],
  'random': ['cpu', 'gpu'],
  'fft': ['gpu', 'lanes'],
  'linalg': ['cpu', 'lanes'],
  'dense': ['gpu'],
  'convolution': ['cpu', 'gpu'],
}

if cc.has_header('dlpack/dlpack.h')
  test_programs += {'dlpack': ['device', 'lanes']}
endif
if host_machine.system() == 'linux'
  test_programs += {'sharing': ['device', 'lanes', 'staging-lanes'], 'shared_handles': ['device']}
endif

many_kernels = ['edge_cases', 'large', 'properties', 'eval', 'user_elementwise', 'user_reductions', 'user_arithmetic']
many_kernels += ['device_library', 'tiles', 'scans', 'scan_kernels', 'selection', 'sorting', 'runs', 'indexing']
many_kernels += ['kept_programs', 'accuracy', 'narrowing', 'refused_programs', 'counting', 'shaping', 'random', 'convolution']
many_kernels += ['dense']

# They are named after the folders of lib/.
test_folders = ['layout', 'runtime', 'graph', 'ops', 'lang', 'user', 'files', 'interop', 'multi']

foreach name, variants : test_programs
  sources = []
  foreach folder : test_folders
    source = folder / 'test_' + name + '.c'
    sources += import('fs').exists(source) ? [source] : []
  endforeach
  program = executable('test_' + name, sources, link_with: test_support, dependencies: test_dependencies)
  suite = variants == ['host'] ? 'host' : 'device'
  other_schedule = []
  if ('cpu' in variants) != ('gpu' in variants)
    other_schedule = 'cpu' in variants ? ['gpu'] : ['cpu']
  endif
  foreach variant : variants + other_schedule
    test(
      name + '-' + variant,
      program,
      env: test_settings + test_variants[variant] + (name in many_kernels ? uncached : {}),
      suite: variant in other_schedule ? 'long' : suite,
      is_parallel: name != 'large', # which takes over 4 GiB
      timeout: 1200,
    )
    if name == 'properties'
      environment = test_settings + test_variants[variant] + uncached + {'EVCL_TEST_ROUNDS': '12'}
      test('properties-more-' + variant, program, env: environment, suite: 'long', timeout: 3600)
    endif
  endforeach
endforeach

dense_large = executable('test_dense_large', 'ops/test_dense_large.c', link_with: test_support, dependencies: test_dependencies)
foreach variant : ['cpu', 'gpu']
  test('dense_large-' + variant, dense_large, env: test_settings + test_variants[variant], suite: 'long', timeout: 1200)
endforeach

# For programs that have the linker replace functions of the static library.
can_wrap = cc.has_link_argument('-Wl,--wrap=evcl_version') and not get_option('b_lto')
wrapping = {
  'objects': test_support.extract_all_objects(recursive: false),
  'include_directories': [public_headers, private_headers, include_directories('.')],
  'link_with': libevcl.get_static_lib(),
  'dependencies': [cmocka, opencl, threads, libm],
}

product_maps = executable('test_product_maps', 'ops/test_product_maps.c', kwargs: wrapping)
foreach variant, suite : {'cpu': 'long', 'gpu': 'device'}
  test('product_maps-' + variant, product_maps, env: test_settings + test_variants[variant], suite: suite, timeout: 600)
endforeach

# For programs that run the descriptors' examples.
vkfft_macro = '-DHAS_VKFFT=@0@'.format(has_vkfft.to_int())
c_functions = custom_target(
  output: 'c_functions.c',
  input: operations[0],
  command: [python3, '-B', files('support/c_functions.py'), '@OUTPUT@', '@INPUT@'],
)
example_sources = [files('support/examples.c'), c_functions, operations[0]]
example_links = ['-Wl,--wrap=evi_find_operation', '-Wl,--wrap=evi_perform']

wait_lists = executable(
  'test_wait_lists',
  files('ops/test_wait_lists.c', 'support/commands.c', 'support/trials.c'),
  example_sources,
  c_args: vkfft_macro,
  link_args: example_links,
  kwargs: wrapping,
)
environment = test_settings + test_variants['lanes'] + uncached
# In ci/test, "api-gates" runs it.
test('wait_lists-lanes', wait_lists, env: environment, suite: 'long', timeout: 1200)
foreach variant : ['cpu', 'gpu']
  environment = test_settings + test_variants[variant] + {'EVCL_TEST_FULL': '1'}
  test('wait_lists-' + variant, wait_lists, env: environment, suite: 'long', timeout: 1200)
endforeach

# What the test "api-gates" runs, to find a gated test of each function that takes a wait list.
gated_commands = [[wait_lists]]
gated_commands += [
  [executable('test_wait_lists_sharing', 'multi/test_wait_lists_sharing.c', link_with: test_support, dependencies: test_dependencies)],
  [executable('test_wait_lists_collectives', 'multi/test_wait_lists_collectives.c', link_with: test_support, dependencies: test_dependencies)],
]

# By default only that runs this one, and only its gated tests.
sparse = executable('test_sparse', 'ops/test_sparse.c', link_with: test_support, dependencies: test_dependencies)
gated_commands += [[sparse]]
foreach variant : ['cpu', 'gpu']
  environment = test_settings + test_variants[variant] + {'EVCL_TEST_FULL': '1'}
  test('sparse-' + variant, sparse, env: environment, suite: 'long', timeout: 1200)
endforeach

# The random graphs again, with the library's write-after-read edges taken out, to show that they notice.
if can_wrap
  program = executable(
    'test_sabotaged_graphs',
    'runtime/test_random_graphs.c',
    'support/sabotage.c',
    c_args: '-DSABOTAGE',
    link_args: '-Wl,--wrap=evi_hazards_collect',
    kwargs: wrapping,
  )
  foreach variant : ['device', 'lanes']
    environment = test_settings + test_variants[variant] + {'TSAN_OPTIONS': 'report_bugs=0'} # it races on purpose
    test('sabotaged_graphs-' + variant, program, env: environment, suite: 'device', timeout: 1200)
  endforeach
endif

subdir('faults')
subdir('fuzz')
subdir('vendors')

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
