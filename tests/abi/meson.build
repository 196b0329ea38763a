# How the library behaves inside a host. The checks against baseline/ are in test_abi.py.
foreach name, source : {'allocation': 'allocation_test.cpp', 'host': 'host_test.c'}
  program = executable(
    name + '_test',
    [source, 'main_calls.c'],
    c_args: '-D_XOPEN_SOURCE=700',
    dependencies: [truegreen_dep, cmocka, threads],
  )
  test(name, program, suite: 'abi', timeout: 600)
endforeach
