library_sources += files(
  'core.cpp',
  'findings.cpp',
  'options.cpp',
)
