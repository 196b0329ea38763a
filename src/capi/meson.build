library_sources += files(
  'core.cpp',
  'findings.cpp',
  'journal.cpp',
  'options.cpp',
  'quarantine.cpp',
)
