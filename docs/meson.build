install_man('evcl.1')

api_reference = custom_target(
  output: 'reference.html',
  depfile: 'reference.d',
  depend_files: files('../tools/api/headers.py'),
  command: [python3, '-B', files('../tools/api/reference.py'), '@OUTPUT@', '@DEPFILE@', meson.project_version()],
  install: true,
  install_dir: get_option('datadir') / 'doc/evcl',
)
