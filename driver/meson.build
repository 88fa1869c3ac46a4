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
  command: [luajit_program, files('lua/embed.lua'), '@OUTPUT@', embedded_modules, '@INPUT@'])

driver_deps = [vm_dep, report_dep, gc_dep, jansson, libm, librt,
  luajit.partial_dependency(compile_args: true, includes: true)]
driver_lib = static_library('driver', embedded_c,
  'fixes/explanation.c', 'fixes/trial.c', 'fixes/trials.c', 'lua/cases.c', 'lua/handles.c', 'lua/interrupt.c',
  'lua/module.c', 'lua/options.c', 'lua/values.c', 'measure/harness.c', 'measure/matrix.c', 'measure/monitor.c',
  'measure/options.c', 'measure/progress.c', 'measure/runner.c', 'measure/sightings.c', 'measure/watchdog.c',
  dependencies: driver_deps, pic: true)
command_sources = files('cli/compare.c', 'cli/demo.c', 'cli/explain.c', 'cli/log.c', 'cli/main.c', 'cli/measuring.c',
  'cli/run.c', 'cli/script.c')
