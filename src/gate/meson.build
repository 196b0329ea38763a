library_sources += files(
  'failure_finding.cpp',
  'failures.cpp',
  'gate.cpp',
  'merge.cpp',
  'policy.cpp',
  'recorder.cpp',
  'selection.cpp',
  'verdict.cpp',
)
