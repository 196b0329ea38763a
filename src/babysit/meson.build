library_sources += files(
  'babysitter.cpp',
  'flaky.cpp',
  'machine.cpp',
  'observer.cpp',
  'phases.cpp',
  'step.cpp',
  'task_document.cpp',
  'transition.cpp',
  'wording.cpp',
  'workflow.cpp',
)
