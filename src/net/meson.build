curl = dependency('libcurl', version: '>=7.85', required: get_option('network'))
if curl.found()
  library_dependencies += curl
endif
library_sources += files(
  'client.cpp',
  'http.cpp',
  curl.found() ? 'transport.cpp' : 'transport_absent.cpp',
)
