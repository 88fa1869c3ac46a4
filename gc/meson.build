gc_lib = static_library('gc', 'error.c', include_directories: root, pic: true)
gc_dep = declare_dependency(link_with: gc_lib, include_directories: root)
