/* vm/explain/code.c: listings of the code that runs, and of how the passes arrived at it. */
#include "vm/explain/explain.h"
#include "vm/run/tiers.h"

#include <string.h>

static void list_running(esc_function *root, bool assembly, FILE *out) {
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

static void list_stage(const esc_rewrite *rewrite, const char *when, const char *text, FILE *out) {
    const esc_function *function = rewrite->code->function;
    fprintf(out, "%s (%s:%d)%s: %s %s\n%s\n", function->name, function->file, function->line,
            rewrite->code->replaces_loop ? ", from a loop" : "", when, rewrite->pass, text);
}

static void list_rewrites(const esc_program *program, FILE *out) {
    const esc_rewrite *last = NULL;
    for (uint32_t i = 0; i < program->rewrites.count; i++) {
        const esc_rewrite *rewrite = &program->rewrites.at[i];
        bool was_just_shown = last && last->code == rewrite->code && strcmp(last->after, rewrite->before) == 0;
        if (!was_just_shown) list_stage(rewrite, "before", rewrite->before, out);
        list_stage(rewrite, "after", rewrite->after, out);
        last = rewrite;
    }
    if (!last) fputs("no function was changed\n", out);
}

void esc_explain_code(esc_function *root, esc_listing listing, FILE *out) {
    if (listing == ESC_LISTING_REWRITES)
        list_rewrites(root->ir->program, out);
    else
        list_running(root, listing == ESC_LISTING_ASSEMBLY, out);
}
