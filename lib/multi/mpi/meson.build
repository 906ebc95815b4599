# It works through libevcl's public API. Only helpers without state are shared, as its own copies.
mpi_exports = meson.current_source_dir() / 'exports.map'
libevcl_mpi = both_libraries(
  'evcl-mpi',
  files(
    'agreement.c',
    'combine.c',
    'comm.c',
    'engine.c',
    'local_device.c',
    'mail.c',
    'operand.c',
    'operations.c',
    'pipeline.c',
    'rounds.c',
    'site.c',
    'small.c',
    'steps.c',
  ),
  objects: libevcl.get_shared_lib().extract_objects(
    'base/dtype.c',
    'base/error.c',
    'base/params.c',
    'base/posix/process.c',
    'base/posix/thread.c',
    'base/text.c',
    'base/vector.c',
    'layout/extent.c',
    'layout/shape.c',
    'runtime/device/settings.c',
  ),
  include_directories: private_headers,
  dependencies: [evcl_dep, mpi, threads, libm],
  kwargs: library_settings + {
    'link_args': cc.get_supported_link_arguments('-Wl,--version-script=' + mpi_exports),
    'link_depends': mpi_exports,
  },
)

evcl_mpi_dep = declare_dependency(link_with: libevcl_mpi.get_shared_lib(), dependencies: [evcl_dep, mpi])
meson.override_dependency('evcl-mpi', evcl_mpi_dep, static: false)

# Through the archive above, Meson would bring the shared libevcl into a parent project's static program.
mpi_archive = static_library(
  'evcl-mpi-alone',
  objects: libevcl_mpi.get_shared_lib().extract_all_objects(recursive: true),
  dependencies: evcl_static_dep,
  build_by_default: false,
)
meson.override_dependency(
  'evcl-mpi',
  declare_dependency(link_with: mpi_archive, dependencies: [evcl_static_dep, mpi]),
  static: true,
)

import('pkgconfig').generate(
  libevcl_mpi,
  description: 'Collectives, sends and receives of evcl\'s arrays, on MPI',
  requires: 'evcl',
  libraries: mpi,
)
