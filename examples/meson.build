examples = []
foreach name : [
  'chains',
  'deblur',
  'fdtd',
  'filterbank',
  'itemsets',
  'kmeans',
  'mandelbrot',
  'monte_carlo',
  'neighbours',
  'networks',
  'pca',
  'poisson',
  'prefix_sum',
  'quickstart',
  'recurrence',
  'standardize',
  'stream',
  'transformer',
  'waveform',
  'wordcount',
]
  examples += executable(name, name + '.c', utf8_manifest, dependencies: [evcl_dep, libm])
endforeach
if mpi.found()
  data_parallel = executable('data_parallel', 'data_parallel.c', dependencies: [evcl_mpi_dep, libm])
endif
