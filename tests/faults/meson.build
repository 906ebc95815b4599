if not can_wrap or not cc.has_header('execinfo.h')
  subdir_done()
endif

wrappers = ['host_calls.c', 'opencl_calls.c', 'reuse.c']
wrapped = []
foreach name : wrappers
  foreach line : import('fs').read(name).split('\n')
    if line.startswith('WRAP')
      wrapped += '-Wl,--wrap=' + line.split('(')[1].split(',')[0]
    endif
  endforeach
endforeach

program = executable(
  'test_faults',
  wrappers,
  'layer.c',
  'turns.c',
  'array_scenarios.c',
  'example_scenarios.c',
  example_sources,
  'file_scenarios.c',
  'graph_scenarios.c',
  'peer_scenarios.c',
  'runtime_scenarios.c',
  'sharing_scenarios.c',
  'sparse_scenarios.c',
  'user_code_scenarios.c',
  c_args: vkfft_macro,
  link_args: wrapped + example_links,
  kwargs: wrapping,
)
test('faults', program, env: test_settings + {'EVCL_STAGING': '1'}, suite: 'device', timeout: 1200)
foreach variant, settings : {'cpu': {}, 'gpu': test_variants['gpu'] + test_variants['staging-lanes']}
  environment = test_settings + settings + {'EVCL_TEST_FULL': '1'}
  test('faults-all-' + variant, program, env: environment, suite: 'long', timeout: 3600)
endforeach
test('faults-reach', find_program('check_reach.sh'), args: [libevcl.get_static_lib(), wrapped], suite: 'long')
