project('cjson', 'c', version: '1.7.15', license: 'MIT', default_options: ['warning_level=0', 'werror=false'])

# With ENABLE_LOCALES, numbers keep their decimal point whatever locale the host program has set.
cjson = static_library('cjson', 'cJSON.c', c_args: '-DENABLE_LOCALES', gnu_symbol_visibility: 'hidden', pic: true)
cjson_dep = declare_dependency(include_directories: '.', link_with: cjson)
