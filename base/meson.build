base_lib = static_library('base', 'arena.c', 'clock.c', 'error.c', 'machine.c', 'output.c', 'pages.c', 'process.c',
  include_directories: root, dependencies: dependency('threads'), pic: true)
base_dep = declare_dependency(link_with: base_lib, include_directories: root)
