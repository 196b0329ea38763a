library_sources += files(
  'cancel.cpp',
  'clock.cpp',
  'files.cpp',
  'findings.cpp',
  'findings_render.cpp',
  'hash.cpp',
  'json.cpp',
  'option_table.cpp',
  'options.cpp',
  'process.cpp',
  'text.cpp',
  'walk.cpp',
)
