#include "vm/opt/mimic/doubts.h"

#include <string.h>

#define DOUBT_TEXT(name, text) text,
static const char *const texts[] = {NULL, ESC_DOUBTS(DOUBT_TEXT)};

static const esc_pos *line_of(const esc_site *site) {
    const esc_pos *line = esc_pos_in_script(site->pos);
    return line ? line : site->user_pos ? site->user_pos : site->pos;
}

static bool is_in_use(const esc_site *site, esc_functions running) {
    for (uint32_t i = 0; site->placement != ESC_ON_HEAP && site->code && i < running.count; i++)
        if (running.at[i]->tier.code == site->code) return true;
    return site->objects > 0;
}

/* Whether some order of the struct's fields would make the object larger. The worst one puts a narrow field before
 * each of the widest. */
static bool depends_on_order(const esc_program *program, const esc_site *site) {
    const esc_type *type = site->type, *inner = type->inner;
    if (!program->model.keeps_struct_order || !inner || inner->kind != ESC_T_STRUCT) return false;
    if (site->pos->function->in_library) return false; /* its own structs have their originals' sizes */
    uint32_t widest = 0, narrow = 0;
    for (uint32_t i = 0; i < inner->leaves.count; i++) {
        if (esc_type_is_reference(inner->leaves.at[i].type)) return false;
        bool is_widest = esc_type_inline_bytes(program, inner->leaves.at[i].type) == inner->align;
        widest += is_widest;
        narrow += !is_widest;
    }
    uint32_t worst = (widest + MIN(narrow, widest + 1)) * inner->align;
    if (type->kind == ESC_T_ARRAY) return worst > inner->bytes;
    return worst > inner->bytes + (-inner->bytes % ESC_OBJECT_ALIGN);
}

static bool is_interpolated(const esc_site *site) {
    const esc_pos *line = line_of(site);
    for (uint32_t i = 0; site->type->is_string && i < line->function->interpolations.count; i++)
        if (line->function->interpolations.at[i] == line->line) return true;
    return false;
}

static esc_doubt doubt_of(const esc_program *program, const esc_site *site) {
    if (site->doubt || !site->objects) return site->doubt;
    if (depends_on_order(program, site)) return ESC_DOUBT_FIELD_ORDER;
    return program->model.has_interpolation && is_interpolated(site) ? ESC_DOUBT_INTERPOLATION : ESC_NO_DOUBT;
}

const char *const *esc_doubts_of(esc_program *program, esc_functions running) {
    const char **notes = ESC_NEW(&program->arena, const char *, ESC_COUNT(texts));
    bool is_told[ESC_COUNT(texts)] = {[ESC_NO_DOUBT] = true};
    for (uint32_t i = 0, count = 0; program->model.language && i < program->sites.count; i++) {
        const esc_site *site = program->sites.at[i];
        esc_doubt doubt = doubt_of(program, site);
        if (is_told[doubt] || !is_in_use(site, running)) continue;
        is_told[doubt] = true;
        esc_place place = esc_pos_place(line_of(site));
        const char *slash = strrchr(place.file, '/');
        notes[count++] = esc_arena_format(&program->arena, "may be wrong: at %s:%d, %s", slash ? slash + 1 : place.file,
                                          place.line, texts[doubt]);
    }
    return notes;
}
