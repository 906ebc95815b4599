examples = []
foreach name : [
  'chains',
  'deblur',
  'fdtd',
  'filterbank',
  'itemsets',
  'mandelbrot',
  'monte_carlo',
  'networks',
  'prefix_sum',
  'quickstart',
  'recurrence',
  'standardize',
  'stream',
  'waveform',
  'wordcount',
]
  examples += executable(name, name + '.c', dependencies: [evcl_dep, libm])
endforeach
