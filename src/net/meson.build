curl = dependency('libcurl', version: '>=7.85', required: get_option('network'))
if curl.found()
  library_dependencies += curl
  # Never linked: it gives the linter a way to compile the stand-in.
  static_library(
    'no_network',
    'transport_absent.cpp',
    include_directories: [public_includes, include_directories('..')],
    build_by_default: false,
  )
endif
library_sources += files(
  'client.cpp',
  'http.cpp',
  'rate_limit.cpp',
  'rest.cpp',
  curl.found() ? 'transport.cpp' : 'transport_absent.cpp',
)
