cjson = dependency('libcjson')
expat = dependency('expat')
fmt = dependency('fmt')
libcrypto = dependency('libcrypto')
libdeflate = dependency('libdeflate')
libgit2 = dependency('libgit2')
simdjson = dependency('simdjson')
threads = dependency('threads')
tomlplusplus = dependency('tomlplusplus')
xxhash = dependency('libxxhash')
library_dependencies = [cjson, expat, fmt, libcrypto, libdeflate, libgit2, simdjson, threads, tomlplusplus, xxhash]

# g++ 12 sees overflows that are not there, in fmt and std::string, once it optimises.
if get_option('optimization') not in ['plain', '0']
  false_alarms = ['-Wno-restrict', '-Wno-stringop-overflow']
  add_project_arguments(meson.get_compiler('cpp').get_supported_arguments(false_alarms), language: 'cpp')
endif

library_sources = []
subdir('base')
subdir('net')
subdir('results')
subdir('workspace')
subdir('flake')
subdir('kube')
subdir('snapshot')
subdir('contract')
subdir('forge')
subdir('gate')
subdir('babysit')
subdir('runner')
subdir('capi')

private_includes = [public_includes, include_directories('.')]

version_numbers = meson.project_version().split('.')
wants_static = get_option('default_library') != 'shared'
wants_shared = get_option('default_library') != 'static'

# One set of objects serves the archive, the shared library, the command and the unit tests.
static_lib = static_library(
  'truegreen',
  library_sources,
  cpp_args: [
    '-DTG_VERSION_TEXT="@0@"'.format(meson.project_version()),
    '-DTG_VERSION_PARTS=' + ','.join(version_numbers),
  ],
  dependencies: library_dependencies,
  gnu_symbol_visibility: 'inlineshidden',
  include_directories: private_includes,
  pic: true,
  install: wants_static,
)

if wants_shared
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
endif

default_lib = wants_shared ? shared_lib : static_lib
truegreen_dep = declare_dependency(include_directories: public_includes, link_with: default_lib)
meson.override_dependency('truegreen', truegreen_dep)
internal_dep = declare_dependency(
  include_directories: private_includes,
  link_with: static_lib,
  dependencies: library_dependencies,
)

subdir('package')
if get_option('command')
  subdir('cli')
endif
