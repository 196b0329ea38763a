cjson = dependency('libcjson')
expat = dependency('expat')
fmt = dependency('fmt')
libgit2 = dependency('libgit2')
simdjson = dependency('simdjson')
threads = dependency('threads')
tomlplusplus = dependency('tomlplusplus')
xxhash = dependency('libxxhash')
library_dependencies = [cjson, expat, fmt, libgit2, simdjson, threads, tomlplusplus, xxhash]

library_sources = []
subdir('base')
subdir('results')
subdir('workspace')
subdir('flake')
subdir('gate')
subdir('runner')
subdir('capi')

private_includes = [public_includes, include_directories('.')]

# One set of objects serves the archive, the shared library, the command and the unit tests.
static_lib = static_library(
  'truegreen',
  library_sources,
  cpp_args: '-DTG_VERSION_TEXT="@0@"'.format(meson.project_version()),
  dependencies: library_dependencies,
  gnu_symbol_visibility: 'inlineshidden',
  include_directories: private_includes,
  pic: true,
  install: true,
)

version_script = meson.current_source_dir() / 'capi' / 'truegreen.map'
shared_lib = shared_library(
  'truegreen',
  link_whole: static_lib,
  dependencies: library_dependencies,
  link_args: '-Wl,--version-script=' + version_script,
  link_depends: version_script,
  soversion: '0',
  version: meson.project_version(),
  install: true,
)

truegreen_dep = declare_dependency(include_directories: public_includes, link_with: shared_lib)
meson.override_dependency('truegreen', truegreen_dep)
internal_dep = declare_dependency(
  include_directories: private_includes,
  link_with: static_lib,
  dependencies: library_dependencies,
)

import('pkgconfig').generate(
  shared_lib,
  description: 'Tells whether a green build can be believed',
  libraries_private: ['-lstdc++', '-lm'],
)

if get_option('command')
  subdir('cli')
endif
