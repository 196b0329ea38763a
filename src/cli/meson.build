command = executable(
  'truegreen',
  files(
    'gate.cpp',
    'invocation.cpp',
    'journal.cpp',
    'main.cpp',
    'parser.cpp',
    'quarantine.cpp',
    'report.cpp',
  ),
  include_directories: public_includes,
  link_with: static_lib,
  dependencies: dependency('CLI11'),
  install: true,
)
