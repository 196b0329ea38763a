project(
  'truegreen',
  'c',
  'cpp',
  version: '0.1.0',
  meson_version: '>=1.0.1',
  default_options: [
    'buildtype=release',
    'c_std=c99',
    'cpp_std=c++20',
    'default_library=both',
    'warning_level=2',
  ],
)

subdir('include')
subdir('src')
if get_option('tests').disable_auto_if(meson.is_subproject()).allowed()
  subdir('tests')
endif
if get_option('python')
  subdir('bindings/python')
endif
if get_option('fuzzers')
  subdir('tests/fuzz')
endif
