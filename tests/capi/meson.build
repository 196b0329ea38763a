# Pure C, against the shared library and the public headers alone.
foreach name : [
  'babysit',
  'gate',
  'guard',
  'journal',
  'journal_faults',
  'kube',
  'contract',
  'history',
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

example = executable('contract_example', '../../docs/examples/contracts/c/check.c', dependencies: [truegreen_dep, threads])
test('contract_example', example, suite: 'capi', timeout: 300)
