/* vm/native/jit.c: LLVM IR to machine code for this processor, loaded into the process.
 * LLVM starts at the first compilation, so a runtime that compiles nothing pays nothing. */
#include "vm/native/jit.h"

#include "vm/native/lower.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/LLJIT.h>
#include <llvm-c/Object.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/Config/llvm-config.h>
#include <stdlib.h>
#include <string.h>

/* Beyond this LLVM takes many seconds. */
enum { MAX_NATIVE_SIZE = 15000 };

/* Named in a pipeline, the newer pass aborts unless its one iteration leaves nothing to combine. */
#if LLVM_VERSION_MAJOR >= 18
#define COMBINE "instcombine<no-verify-fixpoint>"
#else
#define COMBINE "instcombine"
#endif

/* Far quicker to run than LLVM's own -O2, and no slower a result. The second indvars hoists bounds checks,
 * once the first has worked out the index that their traps report. */
static const char pipeline[] =
    "always-inline,function(sroa,early-cse,simplifycfg," COMBINE ",jump-threading,correlated-propagation,simplifycfg,"
    "loop-mssa(loop-rotate,licm,simple-loop-unswitch),gvn," COMBINE ",simplifycfg,"
    "loop-mssa(loop-rotate,licm,simple-loop-unswitch),loop(indvars,loop-idiom,loop-deletion,loop-unroll-full),gvn,"
    "dse," COMBINE ",simplifycfg,loop(indvars),loop-mssa(licm,simple-loop-unswitch),loop-vectorize," COMBINE
    ",simplifycfg)";

struct esc_jit {
    LLVMTargetMachineRef machine;
    LLVMOrcLLJITRef loader;
    uint64_t function_count;
};

bool esc_vm_has_native_code(void) { return true; }

static _Noreturn void give_up(const char *message) {
    fprintf(stderr, "escapement: LLVM failed: %s\n", message);
    abort();
}

static void check(LLVMErrorRef error) {
    if (error) give_up(LLVMGetErrorMessage(error));
}

static struct esc_jit *start(esc_vm *vm) {
    struct esc_jit *jit = ESC_NEW(&vm->arena, struct esc_jit, 1);
    LLVMInitializeNativeTarget();
    LLVMInitializeNativeAsmPrinter();
    LLVMInitializeNativeAsmParser();
    char *triple = LLVMGetDefaultTargetTriple(), *cpu = LLVMGetHostCPUName(), *features = LLVMGetHostCPUFeatures(),
         *message;
    LLVMTargetRef target;
    if (LLVMGetTargetFromTriple(triple, &target, &message)) give_up(message);
    jit->machine = LLVMCreateTargetMachine(target, triple, cpu, features, LLVMCodeGenLevelDefault, LLVMRelocPIC,
                                           LLVMCodeModelSmall);
    LLVMDisposeMessage(triple);
    LLVMDisposeMessage(cpu);
    LLVMDisposeMessage(features);
    check(LLVMOrcCreateLLJIT(&jit->loader, NULL));
    LLVMOrcDefinitionGeneratorRef libc; /* for memset and its kin */
    check(LLVMOrcCreateDynamicLibrarySearchGeneratorForProcess(&libc, LLVMOrcLLJITGetGlobalPrefix(jit->loader), NULL,
                                                               NULL));
    LLVMOrcJITDylibAddGenerator(LLVMOrcLLJITGetMainJITDylib(jit->loader), libc);
    return jit;
}

static LLVMMemoryBufferRef emit(const struct esc_jit *jit, LLVMModuleRef module, LLVMCodeGenFileType kind) {
    LLVMMemoryBufferRef buffer;
    char *message;
    if (LLVMTargetMachineEmitToMemoryBuffer(jit->machine, module, kind, &message, &buffer)) give_up(message);
    return buffer;
}

static const char *assembly_of(esc_vm *vm, LLVMModuleRef module) {
    LLVMModuleRef copy = LLVMCloneModule(module);
    LLVMMemoryBufferRef buffer = emit(vm->jit, copy, LLVMAssemblyFile);
    const char *text = esc_arena_format(&vm->arena, "%.*s", (int)LLVMGetBufferSize(buffer), LLVMGetBufferStart(buffer));
    LLVMDisposeMemoryBuffer(buffer);
    LLVMDisposeModule(copy);
    return text;
}

static uint64_t size_of(LLVMMemoryBufferRef object, const char *name) {
    char *message;
    LLVMBinaryRef binary = LLVMCreateBinary(object, NULL, &message);
    if (!binary) give_up(message);
    uint64_t bytes = 0;
    LLVMSymbolIteratorRef symbol = LLVMObjectFileCopySymbolIterator(binary);
    for (; !LLVMObjectFileIsSymbolIteratorAtEnd(binary, symbol); LLVMMoveToNextSymbol(symbol))
        if (strcmp(LLVMGetSymbolName(symbol), name) == 0) bytes = LLVMGetSymbolSize(symbol);
    LLVMDisposeSymbolIterator(symbol);
    LLVMDisposeBinary(binary);
    return bytes;
}

static void optimise(const esc_vm *vm, LLVMModuleRef module) {
    if (vm->verifies_ir) LLVMVerifyModule(module, LLVMAbortProcessAction, NULL);
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    check(LLVMRunPasses(module, pipeline, vm->jit->machine, options));
    LLVMDisposePassBuilderOptions(options);
}

void esc_jit_compile(esc_vm *vm, esc_code *code) {
    if (esc_ir_size(code->ir) > MAX_NATIVE_SIZE) return;
    if (!vm->jit) vm->jit = start(vm);
    LLVMOrcLLJITRef loader = vm->jit->loader;
    LLVMContextRef context = LLVMContextCreate();
    LLVMModuleRef module = LLVMModuleCreateWithNameInContext("escapement", context);
    LLVMSetTarget(module, LLVMOrcLLJITGetTripleString(loader));
    LLVMSetDataLayout(module, LLVMOrcLLJITGetDataLayoutStr(loader));
    esc_lower(code->ir, module);
    char name[32];
    int name_length = snprintf(name, sizeof name, "code%llu", (unsigned long long)++vm->jit->function_count);
    LLVMSetValueName2(LLVMGetNamedFunction(module, "code"), name, (size_t)name_length);
    optimise(vm, module);

    if (vm->options.keep_assembly) code->assembly = assembly_of(vm, module);
    LLVMMemoryBufferRef object = emit(vm->jit, module, LLVMObjectFile);
    code->code_bytes = size_of(object, name);
    check(LLVMOrcLLJITAddObjectFile(loader, LLVMOrcLLJITGetMainJITDylib(loader), object));
    LLVMOrcExecutorAddress address;
    check(LLVMOrcLLJITLookup(loader, &address, name));
    code->entry = (esc_entry *)address;
    LLVMDisposeModule(module);
    LLVMContextDispose(context);
}

void esc_jit_close(esc_vm *vm) {
    if (!vm->jit) return;
    check(LLVMOrcDisposeLLJIT(vm->jit->loader));
    LLVMDisposeTargetMachine(vm->jit->machine);
}
