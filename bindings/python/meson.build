python = import('python').find_installation(pure: false)

python.extension_module(
  '_raw',
  custom_target(
    input: 'emit_extension.py',
    output: '_raw.c',
    command: [python, '@INPUT@', '@OUTPUT@'],
    depend_files: ['declarations.cdef', 'observations.inc'],
  ),
  include_directories: public_includes,
  link_with: static_lib,
  link_args: '-Wl,--exclude-libs,ALL',
  override_options: ['c_std=gnu11'],
  subdir: 'truegreen',
  install: true,
)

foreach package : ['truegreen', 'pytest_truegreen']
  install_subdir(
    package,
    install_dir: python.get_install_dir(),
    install_tag: 'python-runtime',
    exclude_directories: ['__pycache__'],
    exclude_files: ['_raw.so', 'probe.py'],
  )
endforeach
install_data(
  '../../src/runner/pytest_probe.py',
  rename: 'probe.py',
  install_dir: python.get_install_dir() / 'pytest_truegreen',
  install_tag: 'python-runtime',
)
