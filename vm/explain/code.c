/* vm/explain/code.c: listings of the code that runs. */
#include "vm/explain/explain.h"
#include "vm/run/tiers.h"

void esc_explain_code(esc_function *root, bool assembly, FILE *out) {
    esc_functions running = esc_tiers_running(root);
    for (uint32_t i = 0; i < running.count; i++) {
        const esc_function *function = running.at[i];
        const esc_code *code = function->tier.code;
        const esc_ir *ir = code ? code->ir : function->ir;
        fprintf(out, "%s (%s:%d): %s, %u instructions", function->name, function->file, function->line,
                code ? "compiled" : "interpreted", esc_ir_size(ir));
        if (code && code->entry) fprintf(out, ", %llu bytes of machine code", (unsigned long long)code->code_bytes);
        fputc('\n', out);
        if (!assembly)
            esc_ir_print(ir, out);
        else
            fputs(code && code->assembly ? code->assembly : "  no machine code\n", out);
        fputc('\n', out);
    }
}
