examples = {}
foreach name : ['quickstart', 'standardize', 'wordcount']
  examples += {name: executable(name, name + '.c', dependencies: evcl_dep)}
endforeach
