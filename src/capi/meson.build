library_sources += files(
  'checker.cpp',
  'contract.cpp',
  'core.cpp',
  'findings.cpp',
  'fingerprint.cpp',
  'gate.cpp',
  'journal.cpp',
  'kube.cpp',
  'options.cpp',
  'quarantine.cpp',
  'report.cpp',
  'snapshot.cpp',
)
