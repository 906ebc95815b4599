if not mpi.found() or not find_program('mpirun', required: get_option('mpi')).found()
  subdir_done()
endif
mpirun = find_program('mpirun.sh')

ranks_support = static_library('ranks', 'ranks.c', dependencies: [evcl_mpi_dep, cmocka])
mpi_programs = {}
foreach name : ['arithmetic', 'failures', 'large', 'layouts', 'lifetimes', 'order', 'wait_lists']
  source = 'test_' + name + '.c'
  libraries = [ranks_support, test_support]
  mpi_programs += {
    name: executable('test_' + name, source, link_with: libraries, dependencies: test_dependencies + evcl_mpi_dep),
  }
endforeach
gated_commands += [[files('mpirun.sh'), '-n', '2', mpi_programs['wait_lists']]]

# What a rank adds to its environment. The last two take the paths of a discrete GPU.
rank_settings = {
  'c': [],
  's': ['EVCL_STAGING=1', 'EVCL_LANES=16'],
  'g': ['EVCL_STAGING=1', 'EVCL_LANES=16', 'EVCL_SCHEDULE=gpu'],
}

# The runs of each program, with the settings of each rank. Those of the suite "long" also have more rounds.
mpi_runs = {
  'device': {
    'arithmetic': ['c-s-c'],
    'failures': ['c-s-c'],
    'layouts': ['c', 's-c-s'],
    'lifetimes': ['c-s'],
    'order': ['s-s', 'c-c-s-c'],
  },
  'long': {
    'arithmetic': ['c', 'g-c-c', 'c-c-c-c-s-s-s-s-s'],
    'failures': ['g-g', 'c-c-c-c'],
    'large': ['c-s'],
    'layouts': ['g', 'c-c', 'c-s-c', 'g-g-g-g', 'c-c-c-c-s-s-s-s-s'],
    'lifetimes': ['c', 'g-g-g', 'c-c-c-c'],
    'order': ['c', 'c-c', 'g-g-g'],
  },
}

foreach suite, runs : mpi_runs
  foreach name, groups : runs
    settings = test_settings + (suite == 'long' ? {'EVCL_TEST_ROUNDS': '8'} : {})
    settings += name == 'lifetimes' ? {'POCL_DEVICES': 'pthread pthread'} : {}
    foreach group : groups
      arguments = []
      foreach kind : group.split('-')
        arguments += (arguments.length() == 0 ? [] : [':']) + ['-n', '1', 'env'] + rank_settings[kind] + mpi_programs[name]
      endforeach
      test(
        'mpi-@0@-@1@'.format(name, group),
        mpirun,
        args: arguments,
        env: settings,
        suite: [suite, 'mpi'],
        is_parallel: name != 'large',
        timeout: 3600,
      )
    endforeach
  endforeach
endforeach

foreach name, arguments : {
  'one-thread': ['-n', '1', mpi_programs['lifetimes'], 'single'],
  'bench': ['-n', '2', mpi_bench, '--size', '14', '--repeats', '1'],
}
  test('mpi-' + name, mpirun, args: arguments, env: test_settings, suite: ['device', 'mpi'], timeout: 600)
endforeach

test(
  'mpi-data_parallel',
  find_program('check_example.sh'),
  args: data_parallel,
  env: test_settings,
  suite: ['device', 'mpi'],
  timeout: 1200,
)
