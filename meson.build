# C++ is listed only because Meson asks for it before it will look for LLVM.
project('escapement', 'c', 'cpp', version: '0.1.0', license: 'MIT', meson_version: '>=0.61',
  default_options: ['c_std=c11', 'warning_level=2', 'buildtype=debugoptimized'])

add_project_arguments('-D_GNU_SOURCE', '-DESC_VERSION="@0@"'.format(meson.project_version()),
  '-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wno-missing-field-initializers',
  '-fno-strict-aliasing', '-fvisibility=hidden', language: 'c')

root = include_directories('.')
libm = meson.get_compiler('c').find_library('m')
luajit = dependency('luajit')
jansson = dependency('jansson')
cmocka = dependency('cmocka', required: get_option('tests'))

subdir('gc')
subdir('vm')
subdir('driver/report')
subdir('driver')
if cmocka.found()
  subdir('tests/gc')
  subdir('tests/report')
  subdir('tests')
endif
