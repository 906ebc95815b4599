ceiling_kernels = custom_target(
  'ceiling_kernels.c',
  output: 'ceiling_kernels.c',
  input: 'bench/ceilings.cl',
  command: [embed, '@OUTPUT@', 'ceiling_sources', '@INPUT@'],
)

# Linked statically, so that it runs from any prefix without a library path.
evcl_command = executable(
  'evcl',
  files(
    'bench/bench.c',
    'bench/ceiling.c',
    'bench/chains.c',
    'bench/jobs.c',
    'bench/launch.c',
    'bench/memory.c',
    'bench/stopwatch.c',
    'bench/transfers.c',
    'bench/workload.c',
    'devices.c',
    'main.c',
  ),
  ceiling_kernels,
  include_directories: [public_headers, private_headers],
  link_with: libevcl.get_static_lib(),
  dependencies: [opencl, threads, libm],
  install: true,
)
