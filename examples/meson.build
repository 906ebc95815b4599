examples = []
foreach name : ['chains', 'quickstart', 'standardize', 'stream', 'wordcount']
  examples += executable(name, name + '.c', dependencies: [evcl_dep, libm])
endforeach
