python = find_program(get_option('python'), required: false)
has_numpy2 = 'import numpy; assert numpy.lib.NumpyVersion(numpy.__version__) >= "2.2.0"'
if not python.found() or run_command(python, '-c', has_numpy2, check: false).returncode() != 0
  assert(not get_option('tests').enabled(), 'the tests need NumPy 2.2 or later; name a Python that has it with -Dpython')
  subdir_done()
endif

foreach name : ['elementwise', 'reductions', 'creation', 'files', 'programs']
  foreach schedule : ['cpu', 'gpu']
    test(
      'numpy-@0@-@1@'.format(name, schedule),
      python,
      args: files('test_@0@.py'.format(name)),
      depends: [libevcl.get_shared_lib(), evcl_command, examples],
      env: test_settings + {
        'EVCL_SCHEDULE': schedule,
        'EVCL_LIBRARY': libevcl.get_shared_lib().full_path(),
        'EVCL_BUILD': meson.project_build_root(),
        'PYTHONDONTWRITEBYTECODE': '1',
      },
      suite: 'numpy',
      priority: name == 'elementwise' ? 1 : 0,
      timeout: 900,
    )
  endforeach
endforeach
