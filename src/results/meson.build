library_sources += files('identity.cpp')
