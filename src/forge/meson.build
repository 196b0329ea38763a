libzip = dependency('libzip', required: get_option('network'))
if libzip.found()
  library_dependencies += [libzip, declare_dependency(compile_args: '-DTG_HAS_LIBZIP')]
endif
library_sources += files(
  'ci.cpp',
  'gitea.cpp',
  'github.cpp',
  'github_checks.cpp',
  'gitlab.cpp',
  'gitlab_checks.cpp',
  'hub_forge.cpp',
  'job_output.cpp',
  'open.cpp',
  'rest_forge.cpp',
  'trial_merge.cpp',
  'zip_reports.cpp',
)
