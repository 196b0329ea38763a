# How other builds find the installed library: pkg-config and CMake.

system_libraries = []
# Not Requires.private, with which `pkg-config --static` would also ask for all that libcurl is made of.
system_link_flags = []
foreach dependency : library_dependencies
  if dependency.type_name() == 'pkgconfig'
    system_libraries += dependency.name()
    stem = dependency.name().split('-')[0]
    system_link_flags += '-l' + (stem.startswith('lib') ? stem.substring(3) : stem)
  endif
endforeach
# A C compiler does not link these by itself.
runtime = ['-lstdc++', '-lm', '-pthread']

pkgconfig = import('pkgconfig')
about = {'name': 'truegreen', 'description': 'Tells whether a green build can be believed'}
# Named by its path, because -ltruegreen prefers the shared library.
archive = {'libraries': ['${libdir}/libtruegreen.a', runtime], 'requires': system_libraries}
if wants_static
  pkgconfig.generate(filebase: 'truegreen-static', kwargs: about + archive)
endif
if wants_shared
  # The run path lets programs find the library in a private prefix.
  run_path = get_option('prefix') == '/usr' ? [] : ['-Wl,-rpath,${libdir}']
  pkgconfig.generate(
    libraries: ['-L${libdir}', run_path, '-ltruegreen'],
    libraries_private: [system_link_flags, runtime],
    kwargs: about,
  )
else
  pkgconfig.generate(kwargs: about + archive)
endif

foreach name : ['truegreen-config.cmake', 'truegreen-config-version.cmake']
  configure_file(
    input: name + '.in',
    output: name,
    configuration: {
      'version': meson.project_version(),
      'includedir': get_option('prefix') / get_option('includedir'),
      'libdir': get_option('prefix') / get_option('libdir'),
      'runtime': ';'.join(runtime),
      'system_libraries': ' '.join(system_libraries),
    },
    install_dir: get_option('libdir') / 'cmake' / 'truegreen',
  )
endforeach
