/* vm/explain/survey.c: names for the roots, and words for the ways from them. */
#include "vm/survey.h"

#include "vm/explain/finding.h"
#include "vm/run/frames.h"

#include <stdlib.h>
#include <string.h>

struct esc_survey {
    esc_runtime *runtime;
    esc_program *program;
    const esc_value *value;
    const char *value_name;
    esc_ways *ways;
    bool is_users[ESC_MAX_SHAPES]; /* it is no part of a library's collection */
};

/* ---- Roots ---- */

static void add_root(const esc_survey *survey, const char *owner, const char *field, esc_object *object) {
    if (!object || esc_frames_hold(survey->runtime, object)) return;
    esc_error name = {""};
    esc_error_append(&name, "%s%s%s", owner, field ? "." : "", field ? field : "");
    esc_ways_add_root(survey->ways, name.message, object);
}

static void add_value(const esc_survey *survey) {
    esc_type *type = survey->value->type;
    for (uint32_t i = 0; i < esc_type_width(type); i++)
        if (esc_type_is_reference(esc_type_word(survey->program, type, i)))
            add_root(survey, survey->value_name, type->kind == ESC_T_STRUCT ? type->leaves.at[i].name : NULL,
                     survey->value->words[i].ref);
}

static void add_constant(void *context, char *slot) {
    const esc_survey *survey = context;
    add_root(survey, "(a constant)", NULL, esc_mutator_load(survey->program->mutator, slot));
}

/* A record that is an array has the constants of class files. */
static void add_statics(esc_survey *survey, const esc_type *record) {
    if (record->shape.element_bytes) {
        esc_frames_each_slot(survey->runtime, record->state.instance, add_constant, survey);
        return;
    }
    const char *instance = (const char *)record->state.instance;
    for (const esc_leaf *leaf = record->leaves.at; instance && leaf < record->leaves.at + record->leaves.count; leaf++)
        if (esc_type_is_reference(leaf->type))
            add_root(survey, record->name, leaf->name,
                     esc_mutator_load(survey->program->mutator, instance + leaf->offset));
}

/* A frame of the library goes by the user's function that called it. */
static void add_frames(const esc_survey *survey) {
    const esc_thread *thread = &survey->runtime->thread;
    for (char *top = thread->top, *named = top; top > thread->frames_start;) {
        const esc_pos *pos = esc_pos_in_script(esc_frame_below(top)->pos);
        top -= esc_frame_below(top)->frame_bytes;
        if (!pos) continue;
        esc_error name = {""};
        esc_error_append(&name, "(a local of %s)", pos->function->name);
        while (named > top) {
            const esc_safepoint *safepoint = esc_frame_below(named);
            named -= safepoint->frame_bytes;
            for (uint32_t i = 0; i < safepoint->root_count; i++)
                add_root(survey, name.message, NULL, *(esc_object **)(named + safepoint->root_offsets[i]));
        }
    }
}

/* A class is the user's if the user's code sets its fields, whoever makes its objects. Any other type is if that code
 * makes them. */
static void find_users_types(esc_survey *survey) {
    const esc_program *program = survey->program;
    esc_arena scratch = {0};
    esc_bits set_by_user = esc_bits_new(&scratch, program->alias_count + 1);
    for (uint32_t i = 0; i < program->functions.count; i++) {
        if (program->functions.at[i]->in_library) continue;
        ESC_EACH_VALUE (ins, program->functions.at[i]->ir)
            if (ins->op == ESC_OP_STORE && ins->leaf->alias < program->alias_count)
                esc_bits_add(set_by_user, ins->leaf->alias);
    }
    for (uint32_t id = 1; id <= program->class_count; id++) {
        const esc_type *type = program->classes[id];
        for (uint32_t i = 0; type->kind == ESC_T_CLASS && i < type->leaves.count; i++)
            survey->is_users[id] |= esc_bits_has(set_by_user, type->leaves.at[i].alias);
    }
    for (uint32_t i = 0; i < program->sites.count; i++) {
        const esc_site *site = program->sites.at[i];
        if (site->type->kind != ESC_T_CLASS) survey->is_users[site->type->shape.id] |= !site->pos->function->in_library;
    }
    esc_arena_release(&scratch);
}

static void name_roots(void *context, esc_ways *ways) {
    esc_survey *survey = context;
    find_users_types(survey);
    if (survey->value) add_value(survey);
    for (uint32_t i = 0; i < survey->runtime->statics.count; i++) add_statics(survey, survey->runtime->statics.at[i]);
    esc_ways_follow(ways);
    add_frames(survey);
}

static bool is_plumbing(void *context, uint32_t shape_id) { return !((const esc_survey *)context)->is_users[shape_id]; }

esc_survey *esc_survey_open(esc_function *code) {
    esc_survey *survey = esc_checked(calloc(1, sizeof *survey));
    survey->runtime = code->tier.runtime;
    survey->program = survey->runtime->program;
    survey->ways = esc_ways_new(survey->program->heap,
                                (esc_way_names){name_roots, is_plumbing, survey, "(a local of a thread or a caller)"});
    return survey;
}

void esc_survey_close(esc_survey *survey) {
    if (survey) esc_ways_free(survey->ways);
    free(survey);
}

void esc_survey_name_value(esc_survey *survey, const esc_value *value, const char *name) {
    survey->value = value;
    survey->value_name = name;
}

esc_ways *esc_survey_ways(esc_survey *survey) { return survey->ways; }

/* ---- Words ---- */

/* The code of a closure that the user wrote, or NULL. */
static const esc_function *users_code(const esc_survey *survey, const esc_type *type) {
    const esc_function *code = type->kind == ESC_T_CLOSURE ? esc_source_code_of(survey->program, type) : NULL;
    return code && !code->in_library ? code : NULL;
}

/* A closure that nothing calls has no code, but it has a site. 0 for one of the library's. */
static int closure_line(const esc_survey *survey, const esc_type *type) {
    const esc_function *code = users_code(survey, type);
    for (uint32_t i = 0; !code && i < survey->program->sites.count; i++) {
        const esc_site *site = survey->program->sites.at[i];
        if (site->type == type && !site->pos->function->in_library) return esc_pos_place(site->pos).line;
    }
    return code ? code->line : 0;
}

esc_site_report esc_survey_site(esc_survey *survey, const void *made_by) {
    static const char *const kinds[] = {"object", "array", "box", "closure", "cell"};
    static const esc_place nowhere = {"(the runtime)", 0, "", true};
    const esc_site *site = made_by;
    if (!site) return (esc_site_report){nowhere, nowhere, "any", "object", "heap", .description = "the runtime's own"};
    const esc_type *type = site->type;
    esc_site_report report = {esc_pos_place(site->pos),
                              esc_pos_place(esc_source_line_of(site)),
                              type->name,
                              type->is_delegate ? "delegate" : kinds[type->kind - ESC_T_CLASS],
                              "heap",
                              .description = esc_words_describe(survey->program, site),
                              .object_bytes = type->shape.element_bytes ? 0 : type->shape.bytes};
    const esc_function *code = users_code(survey, type);
    if (code && !report.place.in_library) report.place.line = report.user_place.line = code->line;
    return report;
}

const char *esc_survey_type(const esc_survey *survey, uint32_t shape_id) {
    return survey->program->classes[shape_id]->name;
}

static const char *field_at(const esc_type *type, uint32_t offset) {
    for (uint32_t i = 0; i < type->leaves.count; i++)
        if (type->leaves.at[i].offset == offset) return type->leaves.at[i].name;
    return "?";
}

typedef struct {
    esc_error text;
    bool follows_words; /* so a field takes an arrow, and not a dot */
} wording;

static void say_field(wording *w, const char *name) {
    esc_error_append(&w->text, w->follows_words ? " -> %s" : ".%s", name);
    w->follows_words = false;
}

static void say_element(wording *w) {
    esc_error_append(&w->text, w->follows_words ? " -> []" : "[]");
    w->follows_words = false;
}

static void say_step(const esc_survey *survey, const esc_type *from, const esc_way *way, wording *w) {
    const esc_type *to = survey->program->classes[way->shape_id];
    bool is_users = survey->is_users[from->shape.id];
    if (from->kind == ESC_T_ARRAY) {
        say_element(w);
        if (is_users && from->inner->kind == ESC_T_STRUCT) say_field(w, field_at(from, way->offset));
    } else if (esc_source_is_lambda_class(survey->program, from)) {
        /* A class file does not tell what a lambda calls the things that it captures. */
        if (is_users) esc_error_append(&w->text, " -> captured %s", to->name);
    } else if (from->kind != ESC_T_BOX && !(from->kind == ESC_T_CELL && from->inner) &&
               !esc_source_is_environment(to)) {
        if (is_users) say_field(w, field_at(from, way->offset));
    }
}

static void say_arrival(const esc_survey *survey, const esc_way *way, wording *w) {
    const esc_type *type = survey->program->classes[way->shape_id];
    bool is_users = survey->is_users[way->shape_id];
    if (type->kind == ESC_T_CLOSURE && is_users) {
        esc_error_append(&w->text, " -> closure at line %d", closure_line(survey, type));
        w->follows_words = true;
    }
    if (!way->link_count || type->kind == ESC_T_ARRAY) return;
    if (!is_users) {
        size_t length = strlen(w->text.message);
        if (length < 2 || strcmp(w->text.message + length - 2, "[]") != 0) say_element(w);
        return;
    }
    esc_error_append(&w->text, " -> chain of %s by", esc_words_type(survey->program, type));
    for (uint32_t i = 0; i < way->link_count; i++)
        esc_error_append(&w->text, "%s %s", i ? "," : "", field_at(type, way->links[i]));
    w->follows_words = true;
}

/* Ways are only some dozens of steps deep. */
static void say_way(const esc_survey *survey, const esc_way *ways, const esc_way *way, wording *w) {
    if (way->parent) {
        say_way(survey, ways, &ways[way->parent], w);
        say_step(survey, survey->program->classes[ways[way->parent].shape_id], way, w);
    } else {
        esc_error_append(&w->text, "%s", way->root);
    }
    say_arrival(survey, way, w);
}

const char *esc_survey_way(esc_survey *survey, uint32_t way, esc_arena *memory) {
    wording w = {{""}};
    const esc_way *ways = esc_ways_list(survey->ways, &(size_t){0});
    say_way(survey, ways, &ways[way], &w);
    return esc_arena_format(memory, "%s", w.text.message);
}
