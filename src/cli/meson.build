command = executable(
  'truegreen',
  files(
    'babysit.cpp',
    'completion.cpp',
    'contract.cpp',
    'flags.cpp',
    'gate.cpp',
    'invocation.cpp',
    'journal.cpp',
    'kube.cpp',
    'main.cpp',
    'manual.cpp',
    'parser.cpp',
    'progress.cpp',
    'quarantine.cpp',
    'report.cpp',
    'snapshot.cpp',
  ),
  include_directories: public_includes,
  link_with: static_lib,
  dependencies: dependency('CLI11'),
  install: true,
)

# The command writes its own manual and completions, from the tables that it parses with.
if meson.can_run_host_binaries()
  data = get_option('datadir')
  foreach name, recipe : {
    'truegreen.1': [get_option('mandir') / 'man1', ['manual']],
    'truegreen.bash': [data / 'bash-completion/completions', ['completion', 'bash']],
    '_truegreen': [data / 'zsh/site-functions', ['completion', 'zsh']],
    'truegreen.fish': [data / 'fish/vendor_completions.d', ['completion', 'fish']],
  }
    custom_target(output: name, command: [command, recipe[1]], capture: true, install: true, install_dir: recipe[0])
  endforeach
endif
