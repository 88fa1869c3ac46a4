embedded = vm_lua + iterators_lua + {
  'escapement': files('lua/init.lua'),
  'escapement.blame': files('lua/blame.lua'),
  'escapement.cases': files('lua/cases.lua'),
  'escapement.runtime': files('lua/runtime.lua'),
  'scripts.demo': files('../scripts/demo.lua'),
}
embedded_modules = []
embedded_files = []
foreach module, file : embedded
  embedded_modules += module
  embedded_files += file
endforeach
embedded_c = custom_target('embedded', input: embedded_files, output: 'embedded.c',
  command: [luajit_program, files('embed.lua'), '@OUTPUT@', embedded_modules, '@INPUT@'])

driver_deps = [vm_dep, report_dep, gc_dep, jansson, libm, librt,
  luajit.partial_dependency(compile_args: true, includes: true)]
driver_lib = static_library('driver', embedded_c, 'convert.c', 'harness.c', 'interrupt.c', 'matrix.c', 'module.c',
  'monitor.c', 'options.c', 'progress.c', 'runner.c', 'runtime.c', 'shelf.c', 'sites.c', 'sources.c',
  dependencies: driver_deps, pic: true)
command_sources = files('commands.c', 'explain.c', 'main.c', 'script.c')
