# C++ is listed only because Meson asks for it before it will look for LLVM.
project('escapement', 'c', 'cpp', version: '0.2.0', license: 'MIT', meson_version: '>=0.61',
  default_options: ['c_std=c11', 'warning_level=2', 'buildtype=debugoptimized'])

add_project_arguments('-D_GNU_SOURCE', '-DESC_VERSION="@0@"'.format(meson.project_version()),
  '-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wno-missing-field-initializers',
  '-fno-strict-aliasing', '-fvisibility=hidden', language: 'c')

root = include_directories('.')
libm = meson.get_compiler('c').find_library('m')
librt = meson.get_compiler('c').find_library('rt')
luajit = dependency('luajit', version: '>=2.1.0')
luajit_program = find_program('luajit', native: true)
jansson = dependency('jansson', version: '>=2.13')
cmocka = dependency('cmocka', version: '>=1.1.5', required: get_option('tests'))

subdir('base')
subdir('gc')
subdir('vm')
subdir('iterators')
subdir('analysis')
subdir('logs')
subdir('report')
subdir('driver')

escapement = executable('escapement', command_sources, link_with: driver_lib, dependencies: [driver_deps, luajit],
  install: true)
# The module uses its host's LuaJIT. Outside /usr, that looks in lib/ whatever the system's own folder is called.
# It is never unloaded, because finalisers and Boehm's signal handler may run after LuaJIT has closed it.
lua_module = shared_module('escapement', name_prefix: '', link_whole: driver_lib, dependencies: driver_deps,
  link_args: '-Wl,-z,nodelete',
  install: true, install_dir: (get_option('prefix') == '/usr' ? get_option('libdir') : 'lib') / 'lua/5.1')

subdir('packaging')
if cmocka.found()
  subdir('tests')
endif
