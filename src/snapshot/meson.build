libsystemd = dependency('libsystemd', required: get_option('systemd'))
if libsystemd.found()
  library_dependencies += libsystemd
  library_sources += files('service_manager.cpp')
  # Never linked: it gives the linter a way to compile the stand-in.
  static_library(
    'no_systemd',
    'service_manager_absent.cpp',
    include_directories: [public_includes, include_directories('..')],
    build_by_default: false,
  )
else
  library_sources += files('service_manager_absent.cpp')
endif

library_sources += files(
  'board.cpp',
  'command_domain.cpp',
  'compare.cpp',
  'decode.cpp',
  'domains.cpp',
  'encode.cpp',
  'file_item.cpp',
  'file_watch.cpp',
  'files.cpp',
  'guard.cpp',
  'ledger.cpp',
  'modules.cpp',
  'mounts.cpp',
  'own_process.cpp',
  'packages.cpp',
  'patterns.cpp',
  'proc.cpp',
  'processes.cpp',
  'report.cpp',
  'run_guard.cpp',
  'scope.cpp',
  'sockets.cpp',
  'state.cpp',
  'store.cpp',
  'sysctl.cpp',
  'systemd.cpp',
  'take.cpp',
  'tracker.cpp',
)
