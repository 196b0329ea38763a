# C++, against the library's internals.
foreach name : [
  'babysit_machine',
  'babysit_simulation',
  'checker',
  'evidence',
  'executed_code',
  'fingerprint',
  'workspace',
] + (curl.found() ? ['net'] : [])
  program = executable(name + '_test', name + '_test.cpp', dependencies: [internal_dep, cmocka])
  test(name, program, suite: 'unit', timeout: 300)
endforeach
