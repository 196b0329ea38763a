project('cmocka', 'c', version: '1.1.5', license: 'Apache-2.0', default_options: ['warning_level=0', 'werror=false'])

linux_has = [
  'CLOCK_REALTIME',
  'GCC_THREAD_LOCAL_STORAGE',
  'INTTYPES_H',
  'SIGLONGJMP',
  'SIGNAL_H',
  'STRINGS_H',
  'STRSIGNAL',
  'STRUCT_TIMESPEC',
]
defines = ['-D_GNU_SOURCE']
foreach feature : linux_has
  defines += '-DHAVE_' + feature
endforeach

cmocka = static_library('cmocka', 'src/cmocka.c', c_args: defines, include_directories: 'include')
cmocka_dep = declare_dependency(include_directories: 'include', link_with: cmocka)
