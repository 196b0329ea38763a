# Pure C, against the shared library and the public headers alone.
foreach name : [
  'gate',
  'guard',
  'journal',
  'journal_faults',
  'kube',
  'options',
  'quarantine',
  'report',
]
  program = executable(
    name + '_test',
    name + '_test.c',
    c_args: '-D_XOPEN_SOURCE=700',
    dependencies: [truegreen_dep, cmocka, threads],
  )
  test(name, program, suite: 'capi', timeout: 300)
endforeach
