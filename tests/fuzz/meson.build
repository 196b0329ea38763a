# Every *_fuzzer.cpp here is a libFuzzer program.
list_sources = 'cd "$0" && ls *_fuzzer.cpp'
sources = run_command('sh', '-c', list_sources, meson.current_source_dir(), check: true).stdout().split()
foreach source : sources
  executable(source.replace('.cpp', ''), source, dependencies: internal_dep, link_args: '-fsanitize=fuzzer')
endforeach
