# Programs that are built outside Meson would lack a sanitizer's runtime.
if get_option('b_sanitize') not in ['none', []]
  subdir_done()
endif

test(
  'snippets',
  find_program('python3'),
  args: [files('check_snippets.py'), meson.project_source_root(), libevcl.get_shared_lib(), cc.cmd_array()],
  env: test_settings,
  suite: 'packaging',
  timeout: 600,
)

test(
  'install',
  find_program('check_install.sh'),
  args: [meson.project_source_root(), meson.project_build_root(), cc.cmd_array()],
  depends: [libevcl.get_shared_lib(), libevcl.get_static_lib(), evcl_command],
  env: test_settings,
  suite: 'packaging',
  timeout: 600,
)
