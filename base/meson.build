base_lib = static_library('base', 'arena.c', 'clock.c', 'error.c', 'output.c',
  include_directories: root, pic: true)
base_dep = declare_dependency(link_with: base_lib, include_directories: root)
