ceiling_kernels = custom_target(
  'ceiling_kernels.c',
  output: 'ceiling_kernels.c',
  input: 'bench/ceilings.cl',
  command: [embed, '@OUTPUT@', 'ceiling_sources', '@INPUT@'],
)

# The README's example as a function, for the benchmark of start-up.
quickstart_function = static_library(
  'quickstart_function',
  '../examples/quickstart.c',
  c_args: ['-Dmain=quickstart', cc.get_supported_arguments('-Wno-missing-prototypes')],
  include_directories: public_headers,
  dependencies: opencl,
)

# With it a program's arguments and paths are UTF-8 on Windows.
utf8_manifest = []
if is_windows
  utf8_manifest = import('windows').compile_resources('os/utf8.rc', depend_files: 'os/utf8.manifest', include_directories: 'os')
endif

# Linked statically, so that it runs from any prefix without a library path.
evcl_command = executable(
  'evcl',
  files(
    'bench/bench.c',
    'bench/bookkeeping.c',
    'bench/ceiling.c',
    'bench/chains.c',
    'bench/convolution.c',
    'bench/devices.c',
    'bench/fft.c',
    'bench/footprint.c',
    'bench/indexing.c',
    'bench/jobs.c',
    'bench/launch.c',
    'bench/matmul.c',
    'bench/memory.c',
    'bench/networks.c',
    'bench/random.c',
    'bench/recurrence.c',
    'bench/report.c',
    'bench/sampled.c',
    'bench/scaling.c',
    'bench/scans.c',
    'bench/selection.c',
    'bench/shaping.c',
    'bench/snippets.c',
    'bench/sorting.c',
    'bench/startup.c',
    'bench/stopwatch.c',
    'bench/sweep.c',
    'bench/sweep_cases.c',
    'bench/sweep_check.c',
    'bench/transfers.c',
    'bench/ways.c',
    'bench/workload.c',
    'cli/devices.c',
    'cli/eval.c',
    'cli/eval_inputs.c',
    'cli/eval_options.c',
    'cli/eval_outputs.c',
    'cli/file_options.c',
    'cli/info.c',
    'cli/interrupt.c',
    'cli/main.c',
    'cli/options.c',
    'cli/progress.c',
    'selftest/check.c',
    'selftest/dense.c',
    'selftest/facts.c',
    'selftest/files.c',
    'selftest/isolation.c',
    'selftest/kernels.c',
    'selftest/networks.c',
    'selftest/numbers.c',
    'selftest/primitives.c',
    'selftest/products.c',
    'selftest/programs.c',
    'selftest/runtime.c',
    'selftest/selftest.c',
    'selftest/signals.c',
    'selftest/sparse.c',
    'selftest/statistics.c',
    'selftest/transfers.c',
    'tune/search.c',
    'tune/trials.c',
    'tune/tune.c',
  ),
  is_windows ? 'os/windows.c' : 'os/posix.c',
  utf8_manifest,
  ceiling_kernels,
  include_directories: [public_headers, private_headers],
  link_with: [quickstart_function, libevcl.get_static_lib()],
  dependencies: [opencl, libm],
  install: true,
)

if mpi.found()
  mpi_bench = executable(
    'evcl-mpi-bench',
    files('bench/mpi.c', 'bench/report.c'),
    include_directories: private_headers,
    dependencies: [evcl_mpi_dep, libm],
  )
endif
