/* vm/ir/print.c: the IR as stable, diffable text. */
#include "vm/ir/program.h"

#include <assert.h>
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

static void print_values(esc_ins *const *values, uint32_t count, bool with_types, FILE *out) {
    for (uint32_t i = 0; i < count; i++) {
        fprintf(out, "%sv%u", i ? ", " : "", values[i]->id);
        if (with_types) fprintf(out, ": %s", values[i]->type->name);
    }
}

static void print_detail(const esc_ins *ins, FILE *out) {
    switch (ins->op) {
    case ESC_OP_CONST:
        assert(ins->type);
        if (esc_ins_is_ref(ins))
            fputs(" nil", out);
        else if (ins->type->kind == ESC_T_FLOAT)
            fprintf(out, " %.17g", ins->imm.f);
        else
            fprintf(out, " %" PRId64, ins->imm.i);
        break;
    case ESC_OP_LOAD:
    case ESC_OP_STORE: fprintf(out, " .%s+%" PRId64, ins->leaf->name, ins->displacement); break;
    case ESC_OP_NEW: fputs(ins->in_frame || !ins->site ? " stack" : " heap", out); break;
    case ESC_OP_CALL: fprintf(out, " %s", ins->callee->name); break;
    case ESC_OP_CALL_VIRTUAL: fprintf(out, " %s:%s", ins->selector->owner->name, ins->selector->name); break;
    case ESC_OP_IMPLEMENTS: fprintf(out, " %s", ins->interface->name); break;
    case ESC_OP_CHECK:
    case ESC_OP_TRAP: fprintf(out, " \"%s\"", ins->message); break;
    case ESC_OP_TO_I32: fputs(ins->is_lossless ? " lossless" : "", out); break;
    case ESC_OP_RESULT: fprintf(out, " #%" PRIu64, ins->result_index); break;
    case ESC_OP_TEXT: fprintf(out, " #%" PRIu64, ins->request); break;
    case ESC_OP_COLLECT: fprintf(out, " #%" PRIu64, ins->gc_kind); break;
    case ESC_OP_THREAD:
        fputs((const char *[]){" spawn", " new_queue", " wait", " wake", " number"}[ins->request], out);
        break;
    case ESC_OP_GET:
    case ESC_OP_SET: fprintf(out, " #%" PRIu64, ins->variable); break;
    default: break;
    }
}

static void print_ins(const esc_ins *ins, FILE *out) {
    fputs("    ", out);
    if (ins->type) fprintf(out, "v%u: %s = ", ins->id, ins->type->name);
    for (const char *c = esc_ops[ins->op].name; *c; c++) fputc(tolower(*c), out);
    print_detail(ins, out);
    if (ins->arg_count) fputc(' ', out);
    print_values(ins->args, ins->arg_count, false, out);
    for (uint32_t i = 0; ins == ins->block->last && i < ins->block->edge_count; i++) {
        const esc_edge *edge = &ins->block->edges[i];
        fprintf(out, " -> b%u(", edge->to->id);
        print_values(edge->args.at, edge->args.count, false, out);
        fputc(')', out);
    }
}

void esc_ir_print(const esc_ir *ir, FILE *out) {
    ESC_EACH_BLOCK (block, ir) {
        fprintf(out, "  b%u(", block->id);
        print_values(block->params.at, block->params.count, true, out);
        fputs("):\n", out);
        const esc_pos *shown = NULL;
        ESC_EACH_INS (ins, block) {
            print_ins(ins, out);
            const esc_pos *pos = ins->pos;
            if (pos->line && !esc_ins_is_constant(ins) &&
                (!shown || shown->line != pos->line || shown->function != pos->function)) {
                fprintf(out, "    ; %s:%d", pos->function->file, pos->line);
                shown = pos;
            }
            fputc('\n', out);
        }
    }
}

const char *esc_ir_text(const esc_ir *ir, esc_arena *arena) {
    char *text;
    size_t length;
    FILE *out = esc_checked(open_memstream(&text, &length));
    esc_ir_print(ir, out);
    fclose(out);
    const char *kept = esc_arena_copy(arena, text, length + 1);
    free(text);
    return kept;
}
