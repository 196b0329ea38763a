public_includes = include_directories('.')
install_subdir('truegreen', install_dir: get_option('includedir'))
