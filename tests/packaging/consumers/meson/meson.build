# A user's Meson project, to which check_sources.sh adds the program and subprojects/evcl.wrap.
project('consumer', 'c')

executable('shared', 'quickstart.c', dependencies: dependency('evcl', version: '>= 0.1'))
executable('static', 'quickstart.c', dependencies: dependency('evcl', static: true))
