python = find_program(get_option('python'), required: false)
has_numpy2 = 'import numpy, ml_dtypes; assert numpy.lib.NumpyVersion(numpy.__version__) >= "2.2.0"'
if not python.found() or run_command(python, '-c', has_numpy2, check: false).returncode() != 0
  assert(not get_option('tests').enabled(), 'the tests need NumPy 2.2 or later and ml_dtypes; name a Python that has them with -Dpython')
  subdir_done()
endif

# The schedules that ci/test runs each under. The others are in the suite "long".
numpy_tests = {
  'elementwise': ['cpu', 'gpu'],
  'reductions': ['cpu', 'gpu'],
  'index_maps': ['cpu', 'gpu'],
  'random_passes': ['cpu', 'gpu'],
  'rows': ['cpu', 'gpu'],
  'scans': ['cpu', 'gpu'],
  'schedules': ['cpu', 'gpu'],
  'selection': ['cpu', 'gpu'],
  'solvers': ['cpu'],
  'sorting': ['cpu', 'gpu'],
  'sparse': ['cpu', 'gpu'],
  'sparse_files': ['cpu'],
  'indexing': ['cpu', 'gpu'],
  'shaping': ['cpu', 'gpu'],
  'random': ['cpu', 'gpu'],
  'generators': ['cpu'],
  'special': ['cpu', 'gpu'],
  'fft': ['cpu', 'gpu'],
  'linalg': ['cpu', 'gpu'],
  'product_forms': ['cpu', 'gpu'],
  'convolution': ['cpu', 'gpu'],
  'attention': ['cpu', 'gpu'],
  'written_attention': ['cpu', 'gpu'],
  'conv2d': ['cpu', 'gpu'],
  'network_forms': ['gpu'],
  'dense': ['cpu', 'gpu'],
  'spectral': ['cpu', 'gpu'],
  'einsum': ['cpu'],
  'interpolation': ['cpu', 'gpu'],
  'bfloat16': ['cpu', 'gpu'],
  'creation': ['cpu'],
  'building': ['cpu'],
  'logic': ['cpu'],
  'statistics': ['cpu'],
  'ranks': ['cpu', 'gpu'],
  'files': ['gpu'],
  'programs': ['cpu'],
  'expressions': ['cpu'],
  'control_flow': ['cpu'],
  'habits': ['cpu'],
  'eval_command': ['gpu'],
  'ways_of_calling': ['cpu', 'gpu'],
  'aliasing': ['gpu'],
  'examples': ['cpu'],
  'restoration': ['cpu'],
  'compare': ['cpu'],
  'every_kernel': [],
  'random_layouts': [],
  'random_control_flow': [],
}

foreach name, quick_schedules : numpy_tests
  foreach schedule : ['cpu', 'gpu']
    test(
      'numpy-@0@-@1@'.format(name, schedule),
      python,
      args: files('test_@0@.py'.format(name)),
      depends: [libevcl.get_shared_lib(), evcl_command, examples],
      env: test_settings + uncached + {
        'EVCL_SCHEDULE': schedule,
        'EVCL_LIBRARY': libevcl.get_shared_lib().full_path(),
        'EVCL_BUILD': meson.project_build_root(),
        'PYTHONDONTWRITEBYTECODE': '1',
      },
      suite: schedule in quick_schedules ? 'numpy' : 'long',
      priority: name == 'elementwise' ? 1 : 0,
      timeout: 900,
    )
  endforeach
endforeach
