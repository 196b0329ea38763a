# It is loaded into other people's programs, so it takes none of this build's instrumentation.
cmocka_skip = shared_module(
  'cmocka_skip',
  'cmocka_skip.c',
  dependencies: meson.get_compiler('c').find_library('dl', required: false),
  link_args: '-s',
  override_options: ['b_sanitize=none', 'b_coverage=false'],
)

foreach name, file : {'cmocka_skip': cmocka_skip, 'pytest_probe': files('pytest_probe.py')}
  library_sources += custom_target(
    input: file,
    output: name + '_file.cpp',
    command: [find_program('python3'), files('embed.py'), name + '_file', '@INPUT@', '@OUTPUT@'],
  )
endforeach

library_sources += files(
  'arguments.cpp',
  'cargo_command.cpp',
  'cargo_runner.cpp',
  'command_runner.cpp',
  'ctest_runner.cpp',
  'executables.cpp',
  'go_binary_runner.cpp',
  'go_echo.cpp',
  'go_flags.cpp',
  'go_runner.cpp',
  'launcher.cpp',
  'meson_runner.cpp',
  'nextest_runner.cpp',
  'pytest_runner.cpp',
  'report_files.cpp',
  'run.cpp',
  'schedule.cpp',
)
