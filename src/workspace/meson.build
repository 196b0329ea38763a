library_sources += files('glob.cpp', 'settings.cpp', 'workspace.cpp', )
