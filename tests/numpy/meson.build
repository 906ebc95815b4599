python = find_program(get_option('python'), required: false)
has_numpy2 = 'import numpy, ml_dtypes; assert numpy.lib.NumpyVersion(numpy.__version__) >= "2.2.0"'
if not python.found() or run_command(python, '-c', has_numpy2, check: false).returncode() != 0
  assert(not get_option('tests').enabled(), 'the tests need NumPy 2.2 or later and ml_dtypes; name a Python that has them with -Dpython')
  subdir_done()
endif

# The schedules that ci/test runs each under. The others are in the suite "long".
numpy_tests = {
  'elementwise': ['cpu'],
  'reductions': ['gpu'],
  'index_maps': ['gpu'],
  'random_passes': ['cpu', 'gpu'],
  'rows': ['cpu', 'gpu'],
  'scans': ['cpu', 'gpu'],
  'schedules': ['cpu', 'gpu'],
  'selection': ['cpu', 'gpu'],
  'solvers': ['cpu'],
  'sorting': ['cpu', 'gpu'],
  'sparse': ['gpu'],
  'sparse_files': ['cpu'],
  'indexing': ['cpu', 'gpu'],
  'shaping': ['cpu', 'gpu'],
  'random': ['cpu', 'gpu'],
  'generators': ['cpu'],
  'special': ['cpu'],
  'fft': ['cpu', 'gpu'],
  'linalg': ['cpu'],
  'product_forms': ['cpu', 'gpu'],
  'convolution': ['cpu', 'gpu'],
  'attention': ['cpu'],
  'written_attention': ['cpu', 'gpu'],
  'conv2d': ['cpu'],
  'network_forms': ['gpu'],
  'dense': ['gpu'],
  'spectral': ['gpu'],
  'einsum': ['cpu'],
  'interpolation': ['cpu', 'gpu'],
  'bfloat16': ['cpu'],
  'creation': ['cpu'],
  'building': ['cpu'],
  'logic': ['cpu'],
  'statistics': ['cpu'],
  'ranks': ['cpu', 'gpu'],
  'files': ['gpu'],
  'tables': ['gpu'],
  'programs': ['cpu'],
  'expressions': ['cpu'],
  'control_flow': ['cpu'],
  'habits': ['cpu'],
  'library': ['cpu'],
  'array_api': ['cpu'],
  'numpy_names': ['cpu'],
  'eval_command': ['gpu'],
  'ways_of_calling': ['gpu'],
  'aliasing': ['gpu'],
  'examples': ['cpu'],
  'restoration': [],
  'compare': ['cpu'],
  'every_kernel': [],
  'sub_groups': [],
  'random_layouts': [],
  'random_control_flow': [],
}

numpy_settings = test_settings + uncached + {
  'EVCL_LIBRARY': libevcl.get_shared_lib().full_path(),
  'EVCL_BUILD': meson.project_build_root(),
  'PYTHONDONTWRITEBYTECODE': '1',
}
if libzip.found() and jansson.found()
  numpy_tests += {'archives': ['gpu']}
endif

foreach name, quick_schedules : numpy_tests
  foreach schedule : ['cpu', 'gpu']
    test(
      'numpy-@0@-@1@'.format(name, schedule),
      python,
      args: files('test_@0@.py'.format(name)),
      depends: [libevcl.get_shared_lib(), evcl_command, examples],
      env: numpy_settings + {'EVCL_SCHEDULE': schedule},
      suite: schedule in quick_schedules ? 'numpy' : 'long',
      priority: name == 'elementwise' ? 1 : 0,
      timeout: 900,
    )
  endforeach
endforeach

# Both ends of the ranges that `evcl tune` may choose from.
extreme_tunings = {
  'cpu-lowest': 'vector_bytes=16 groups_per_unit=1 product_block_rows=48 product_row_bytes=256 product_depth=64 scan_groups_per_unit=1 sort_groups_per_unit=1 tile_bytes=32768 tile_side_bytes=128 totals_bytes=4096',
  'cpu-highest': 'groups_per_unit=64 scan_groups_per_unit=64 sort_groups_per_unit=16 tile_bytes=262144 tile_side_bytes=1024 totals_bytes=32768',
  'gpu-lowest': 'groups_per_unit=1 product_tile_area=4096 product_sums_bytes=64 scan_groups_per_unit=1 sort_groups_per_unit=1 tile_bytes=8192 tile_side_bytes=64 reduction_strip=4 scan_strip=8',
  'gpu-highest': 'groups_per_unit=128 scan_groups_per_unit=64 sort_groups_per_unit=128 tile_side_bytes=512 reduction_strip=64 scan_strip=64',
}
foreach end, tuning : extreme_tunings
  foreach name : ['schedules', 'rows', 'scans', 'sorting', 'linalg', 'ranks', 'index_maps']
    test(
      'numpy-@0@-@1@'.format(name, end),
      python,
      args: files('test_@0@.py'.format(name)),
      depends: libevcl.get_shared_lib(),
      env: numpy_settings + {'EVCL_SCHEDULE': end.split('-')[0], 'EVCL_TUNING': tuning},
      suite: 'long',
      timeout: 900,
    )
  endforeach
endforeach
