assert(meson.get_compiler('c').sizeof('void *') == 8 and host_machine.endian() == 'little',
  'Escapement needs a 64-bit little-endian processor')
# Native code uses a calling convention and an intrinsic that LLVM has on these two alone.
wants_llvm = get_option('llvm').require(host_machine.cpu_family() in ['x86_64', 'aarch64'],
  error_message: 'native code needs x86-64 or AArch64')
llvm = dependency('llvm', version: '>=14', method: 'config-tool', static: false, include_type: 'system',
  modules: ['core', 'orcjit', 'native', 'passes'], required: wants_llvm)

vm_sources = files('from_host.c', 'model.c', 'vm.c')
foreach folder : ['ir', 'front', 'front/jvm', 'opt', 'opt/escape', 'opt/mimic', 'run', 'explain']
  subdir(folder)
endforeach

native_deps = []
if llvm.found()
  callers = files('native/bulk.c', 'native/jit.c', 'native/latches.c', 'native/lower.c', 'native/memory.c',
    'native/recursion.c', 'native/words.c')
  imports = custom_target('llvm_imports', input: callers, output: 'llvm_imports.h',
    command: [luajit_program, files('native/imports.lua'), '@OUTPUT@', '@INPUT@'])
  vm_sources += [callers, files('native/library.c'), imports]
  # The name in LLVM's folder is a link that only its development package has.
  llvm_link = llvm.get_variable(configtool: 'libdir') / 'libLLVM-@0@.so'.format(llvm.version().split('.')[0])
  llvm_library = run_command('realpath', '-e', llvm_link, check: true).stdout().strip()
  native_deps = [llvm.partial_dependency(compile_args: true, includes: true),
    meson.get_compiler('c').find_library('dl'),
    declare_dependency(compile_args: '-DESC_LLVM_LIBRARY="@0@"'.format(llvm_library))]
else
  vm_sources += files('native/absent.c')
endif

# The Lua module must use its host's LuaJIT, so only the headers are taken here.
vm_deps = [gc_dep, libm, luajit.partial_dependency(compile_args: true, includes: true), dependency('threads'),
  dependency('libarchive'), dependency('zlib')]
vm_lib = static_library('vm', vm_sources, dependencies: vm_deps + native_deps, pic: true)
vm_dep = declare_dependency(link_with: vm_lib, dependencies: vm_deps)
vm_lua = {}
foreach topic : ['generators', 'helpers', 'language', 'literals', 'marks', 'names', 'sources', 'warnings', 'watches']
  vm_lua += {'escapement.' + topic: files('front/lua' / topic + '.lua')}
endforeach
