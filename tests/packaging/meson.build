# Programs that are built outside Meson would lack a sanitizer's runtime.
if get_option('b_sanitize') not in ['none', []]
  subdir_done()
endif

test(
  'snippets',
  python3,
  args: [files('check_snippets.py'), meson.project_source_root(), libevcl.get_shared_lib(), cc.cmd_array()],
  env: test_settings,
  suite: 'packaging',
  timeout: 600,
)

outside_settings = test_settings + {
  'SOURCE': meson.project_source_root(),
  'BUILD': meson.project_build_root(),
  'CC': ' '.join(cc.cmd_array()),
}

installed_targets = [evcl_command, api_reference]
foreach _, library : public_libraries
  installed_targets += [library.get_shared_lib(), library.get_static_lib()]
endforeach

test(
  'install',
  find_program('check_install.sh'),
  depends: installed_targets,
  env: outside_settings,
  suite: 'packaging',
  timeout: 600,
)

foreach way : ['subproject', 'tarball']
  test(way, find_program('check_sources.sh'), args: way, env: outside_settings, suite: 'packaging', timeout: 1200)
endforeach
