/* vm/native/jit.c: LLVM IR to machine code for this processor, loaded into the process.
 * LLVM starts at the first compilation, so a runtime that compiles nothing pays nothing. */
#include "vm/native/jit.h"

#include "vm/native/lower.h"
#include "vm/opt/escape/slots.h"

#include <stdlib.h>
#include <string.h>

/* Named in a pipeline, the newer pass aborts unless its one iteration leaves nothing to combine. */
#if LLVM_VERSION_MAJOR >= 18
#define COMBINE "instcombine<no-verify-fixpoint>"
#else
#define COMBINE "instcombine"
#endif

/* Far quicker to run than LLVM's own -O2, and no slower a result. The second indvars hoists bounds checks,
 * once the first has worked out the index that their traps report. */
static const char thorough_passes[] =
    "always-inline,function(sroa,early-cse,simplifycfg," COMBINE ",jump-threading,correlated-propagation,simplifycfg,"
    "loop-mssa(loop-rotate,licm,simple-loop-unswitch),gvn," COMBINE ",simplifycfg,"
    "loop-mssa(loop-rotate,licm,simple-loop-unswitch),loop(indvars,loop-idiom,loop-deletion,loop-unroll-full),gvn,"
    "dse," COMBINE ",simplifycfg,loop(indvars),loop-mssa(licm,simple-loop-unswitch),loop-vectorize," COMBINE
    ",simplifycfg)";

/* Several of LLVM's passes take more than linear time, so a larger function gets fewer of them. */
static const struct effort {
    uint32_t most_size;
    const char *passes;
    LLVMCodeGenOptLevel code_generation;
} efforts[] = {
    {1200, thorough_passes, LLVMCodeGenLevelDefault},
    {7000,
     "always-inline,function(sroa,early-cse<memssa>,simplifycfg," COMBINE
     ",jump-threading,correlated-propagation,simplifycfg,loop-mssa(licm)," COMBINE ",simplifycfg)",
     LLVMCodeGenLevelDefault},
    {UINT32_MAX, "always-inline,function(sroa,early-cse,simplifycfg)", LLVMCodeGenLevelNone},
};

struct esc_jit {
    esc_runtime *runtime;
    LLVMTargetMachineRef machines[ESC_COUNT(efforts)]; /* each made when first needed */
    LLVMOrcLLJITRef loader;
    uint64_t function_count;
    uint64_t cool_operation, cool_size; /* of the cool code that one operation has needed so far */
};

bool esc_jit_is_built_in(void) { return true; }

esc_status esc_jit_load(esc_error *err) { return esc_llvm_load(err); }

static _Noreturn void give_up(const char *message) {
    fprintf(stderr, "escapement: LLVM failed: %s\n", message);
    abort();
}

static void check(LLVMErrorRef error) {
    if (error) give_up(LLVMGetErrorMessage(error));
}

/* The loader maps code and constants separately, and a large heap can come to lie between them. Only the large code
 * model reaches a constant that is more than 2 GB away. */
static LLVMTargetMachineRef new_machine(LLVMCodeGenOptLevel level) {
    char *triple = LLVMGetDefaultTargetTriple(), *cpu = LLVMGetHostCPUName(), *features = LLVMGetHostCPUFeatures(),
         *message;
    LLVMTargetRef target;
    if (LLVMGetTargetFromTriple(triple, &target, &message)) give_up(message);
    LLVMTargetMachineRef machine =
        LLVMCreateTargetMachine(target, triple, cpu, features, level, LLVMRelocStatic, LLVMCodeModelLarge);
    LLVMDisposeMessage(triple);
    LLVMDisposeMessage(cpu);
    LLVMDisposeMessage(features);
    return machine;
}

/* An LLVM that does not know one of these ignores it. */
static void set_switches(void) {
    static const char *const switches[] = {
        "escapement",
        "-instcombine-max-iterations=1",    /* it is in the pipeline several times */
        "-disable-constant-hoisting",       /* it spends a register on addresses that are mostly for traps */
        "-disable-lsr",                     /* its further counters spill, and an address can scale an index */
        "-post-RA-scheduler=false",         /* the processor reorders instructions itself */
        "-disable-x86-domain-reassignment", /* with AVX-512, its time grows with the square of the code */
        "-x86-cmov-converter=false", /* it makes branches of conditional moves by a guess, where we have a profile */
    };
    static bool are_set; /* LLVM refuses a switch that it is given twice */
    if (!are_set) LLVMParseCommandLineOptions(ESC_COUNT(switches), switches, NULL);
    are_set = true;
}

static bool start(esc_jit *jit) {
    esc_error err;
    if (esc_llvm_load(&err) != ESC_OK) {
        /* VM code is running, and can go on in the interpreter with the same results and bytes. */
        fprintf(stderr, "escapement: warning: %s\n", err.message);
        jit->runtime->tiers.back_end.compile = NULL;
        return false;
    }
    set_switches();
    check(LLVMOrcCreateLLJIT(&jit->loader, NULL));
    LLVMOrcDefinitionGeneratorRef libc; /* for memset and its kin */
    check(LLVMOrcCreateDynamicLibrarySearchGeneratorForProcess(&libc, LLVMOrcLLJITGetGlobalPrefix(jit->loader), NULL,
                                                               NULL));
    LLVMOrcJITDylibAddGenerator(LLVMOrcLLJITGetMainJITDylib(jit->loader), libc);
    return true;
}

static LLVMMemoryBufferRef emit(LLVMTargetMachineRef machine, LLVMModuleRef module, LLVMCodeGenFileType kind) {
    LLVMMemoryBufferRef buffer;
    char *message;
    if (LLVMTargetMachineEmitToMemoryBuffer(machine, module, kind, &message, &buffer)) give_up(message);
    return buffer;
}

static const char *assembly_of(esc_program *program, LLVMTargetMachineRef machine, LLVMModuleRef module) {
    LLVMModuleRef copy = LLVMCloneModule(module);
    LLVMMemoryBufferRef buffer = emit(machine, copy, LLVMAssemblyFile);
    const char *text =
        esc_arena_format(&program->arena, "%.*s", (int)LLVMGetBufferSize(buffer), LLVMGetBufferStart(buffer));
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

static void optimise(LLVMTargetMachineRef machine, LLVMModuleRef module, const char *passes) {
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    check(LLVMRunPasses(module, passes, machine, options));
    LLVMDisposePassBuilderOptions(options);
}

/* Code is cool if an operation runs it only a few times, and its loops are short. The figures are our choices. */
static bool is_cool(const esc_code *code) {
    const uint64_t most_calls_an_operation = 8;
    const float least_likelihood_of_leaving = 0.1F;
    if (code->replaces_loop || code->resumes_at || !code->function->tier.calls ||
        code->function->tier.calls > most_calls_an_operation * code->operation)
        return false;
    ESC_EACH_BLOCK (block, code->ir)
        ESC_EACH_EDGE (edge, block)
            if (edge->count && *edge->count && edge->likelihood < least_likelihood_of_leaving &&
                esc_runs_repeatedly(code->ir, block->last))
                return false;
    return true;
}

/* An operation that runs through thousands of cool instructions spends little of its time in any one function, and
 * LLVM would take seconds over them. Past this size the rest get the least effort. */
enum { MAX_COOL_SIZE = 3000 };

/* The slow path of an allocation gives every live reference a second value, and LLVM's time to join those grows with
 * the square of their number. So towards the last limit, an allocation counts as this many instructions. */
enum { ALLOCATION_SIZE = 25 };

static uint32_t allocations_in(const esc_ir *ir) {
    uint32_t count = 0;
    ESC_EACH_VALUE (ins, ir) count += ins->op == ESC_OP_NEW && esc_ins_may_collect(ins);
    return count;
}

static size_t effort_for(esc_jit *jit, const esc_code *code) {
    uint32_t size = esc_ir_size(code->ir);
    if (jit->cool_operation != jit->runtime->tiers.operations) jit->cool_size = 0;
    jit->cool_operation = jit->runtime->tiers.operations;
    if (is_cool(code)) {
        if (jit->cool_size > MAX_COOL_SIZE) return ESC_COUNT(efforts) - 1;
        jit->cool_size += size;
    }
    if (size + ALLOCATION_SIZE * allocations_in(code->ir) > efforts[ESC_COUNT(efforts) - 2].most_size)
        return ESC_COUNT(efforts) - 1;
    size_t effort = 0;
    while (size > efforts[effort].most_size) effort++;
    return effort;
}

enum { NAME_BYTES = 32 };

/* All the modules are loaded into one namespace. False if this one has no such function. */
static bool rename_function(const esc_jit *jit, LLVMModuleRef module, const char *stem, char *name) {
    int length = snprintf(name, NAME_BYTES, "%s%llu", stem, (unsigned long long)jit->function_count);
    LLVMValueRef function = LLVMGetNamedFunction(module, stem);
    if (function) LLVMSetValueName2(function, name, (size_t)length);
    return function != NULL;
}

static esc_entry *look_up(const esc_jit *jit, const char *name) {
    LLVMOrcExecutorAddress address;
    check(LLVMOrcLLJITLookup(jit->loader, &address, name));
    return (esc_entry *)address;
}

static void compile(void *context, esc_code *code) {
    esc_jit *jit = context;
    esc_program *program = code->ir->program;
    if (!jit->loader && !start(jit)) return;

    size_t effort = effort_for(jit, code);
    if (!jit->machines[effort]) jit->machines[effort] = new_machine(efforts[effort].code_generation);
    LLVMTargetMachineRef machine = jit->machines[effort];

    LLVMOrcLLJITRef loader = jit->loader;
    LLVMContextRef llvm = LLVMContextCreate();
    LLVMModuleRef module = LLVMModuleCreateWithNameInContext("escapement", llvm);
    LLVMSetTarget(module, LLVMOrcLLJITGetTripleString(loader));
    LLVMSetDataLayout(module, LLVMOrcLLJITGetDataLayoutStr(loader));
    esc_lower(code->ir, code->resumes_at, module);
    char name[NAME_BYTES], lean_name[NAME_BYTES];
    jit->function_count++;
    rename_function(jit, module, "code", name);
    bool is_lean = rename_function(jit, module, "lean", lean_name);
    if (program->verifies_ir) LLVMVerifyModule(module, LLVMAbortProcessAction, NULL);
    optimise(machine, module, efforts[effort].passes);

    if (program->options.keep_assembly) code->assembly = assembly_of(program, machine, module);
    LLVMMemoryBufferRef object = emit(machine, module, LLVMObjectFile);
    code->code_bytes = size_of(object, is_lean ? lean_name : name);
    check(LLVMOrcLLJITAddObjectFile(loader, LLVMOrcLLJITGetMainJITDylib(loader), object));
    code->entry = look_up(jit, name);
    code->lean_entry = is_lean ? look_up(jit, lean_name) : code->entry;
    LLVMDisposeModule(module);
    LLVMContextDispose(llvm);
}

esc_jit *esc_jit_open(esc_runtime *runtime) {
    esc_jit *jit = ESC_NEW(&runtime->program->arena, esc_jit, 1);
    jit->runtime = runtime;
    runtime->tiers.back_end = (esc_back_end){compile, jit};
    return jit;
}

void esc_jit_close(esc_jit *jit) {
    if (!jit || !jit->loader) return;
    check(LLVMOrcDisposeLLJIT(jit->loader));
    for (size_t i = 0; i < ESC_COUNT(efforts); i++)
        if (jit->machines[i]) LLVMDisposeTargetMachine(jit->machines[i]);
}
