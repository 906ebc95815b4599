# A user's Meson project, to which check_sources.sh adds the programs and subprojects/evcl.wrap.
project('consumer', 'c')

executable('shared', 'quickstart.c', dependencies: dependency('evcl', version: '>= 0.1'))
executable('static', 'quickstart.c', dependencies: dependency('evcl', static: true))

if dependency('evcl-mpi', required: false).found()
  executable('mpi_shared', 'ranks.c', dependencies: dependency('evcl-mpi'))
  executable('mpi_static', 'ranks.c', dependencies: dependency('evcl-mpi', static: true))
endif
