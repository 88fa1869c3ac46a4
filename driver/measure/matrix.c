/* driver/measure/matrix.c: rows come in the order of cases, then parameters, models, tiers, collectors and sizes. */
#include "driver/measure/matrix.h"

#include "base/output.h"

#include <fnmatch.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

/* ---- Sets of names ---- */

typedef struct {
    const char *name;
    const void *value;
} entry;

static int by_name(const void *a, const void *b) { return strcmp(((const entry *)a)->name, ((const entry *)b)->name); }

/* Files `value` under a copy of `name`. Returns what was there before, or NULL. */
static const void *file_under(esc_names *names, const char *name, const void *value, esc_arena *memory) {
    entry **found = tfind(&(entry){name}, &names->tree, by_name);
    if (!found) {
        entry *added = esc_checked(malloc(sizeof *added));
        *added = (entry){esc_arena_format(memory, "%s", name)};
        ESC_PUSH(memory, names->list, added->name);
        found = esc_checked(tsearch(added, &names->tree, by_name));
    }
    const void *earlier = (*found)->value;
    (*found)->value = value;
    return earlier;
}

static bool has_name(const esc_names *names, const char *name) { return tfind(&(entry){name}, &names->tree, by_name); }

static esc_status append_names(const esc_names *names, esc_error *err) {
    for (size_t i = 0; i < names->list.count; i++) esc_error_append(err, " %s", names->list.at[i]);
    return ESC_E_INPUT;
}

/* ---- Choosing cases ---- */

/* `globs` is a name, whatever is in it, or else globs between commas. */
static bool matches(const char *globs, const char *name) {
    bool found = strcmp(globs, name) == 0;
    char *copy = esc_checked(strdup(globs)), *rest = copy;
    for (char *glob; !found && (glob = strsep(&rest, ","));) found = fnmatch(glob, name, 0) == 0;
    free(copy);
    return found;
}

static bool is_among(esc_words patterns, const char *name) {
    for (size_t i = 0; i < patterns.count; i++)
        if (matches(patterns.at[i], name)) return true;
    return !patterns.count;
}

static bool matches_any(const esc_matrix *matrix, const char *globs) {
    for (size_t i = 0; i < matrix->cases.list.count; i++)
        if (matches(globs, matrix->cases.list.at[i])) return true;
    return false;
}

static esc_status refuse_glob(const esc_matrix *matrix, const char *glob, esc_error *err) {
    esc_fail(err, ESC_E_INPUT, "no case matches '%s'; %s", glob,
             matrix->cases.list.count ? "the cases are" : "none has been registered with vm.case");
    return append_names(&matrix->cases, err);
}

static esc_status check_globs(const esc_matrix *matrix, const char *globs, esc_error *err) {
    if (has_name(&matrix->cases, globs)) return ESC_OK;
    esc_status status = ESC_OK;
    char *copy = esc_checked(strdup(globs)), *rest = copy;
    for (char *glob; status == ESC_OK && (glob = strsep(&rest, ","));)
        if (!matches_any(matrix, glob)) status = refuse_glob(matrix, glob, err);
    free(copy);
    return status;
}

/* ---- Making rows ---- */

esc_status esc_matrix_meet(esc_matrix *matrix, const char *name, const char *place, bool *is_chosen, esc_error *err) {
    const char *earlier =
        file_under(&matrix->cases, name, esc_arena_format(&matrix->memory, "%s", place), &matrix->memory);
    *is_chosen = is_among(matrix->options->choices.cases, name);
    if (!earlier || !*is_chosen) return ESC_OK;
    return esc_fail(err, ESC_E_INPUT, "%s: there is already a case `%s`, at %s; rename one, or run the scripts apart",
                    place, name, earlier);
}

esc_status esc_matrix_add(esc_matrix *matrix, esc_case subject, const esc_options *options, esc_error *err) {
    size_t variants = esc_options_variant_count(options);
    if (matrix->count + variants > ESC_MAX_ROWS) {
        subject.language->release(&subject);
        return esc_fail(err, ESC_E_INPUT, "that makes more than %d rows; choose fewer cases or values", ESC_MAX_ROWS);
    }
    matrix->rows = esc_checked(realloc(matrix->rows, (matrix->count + variants) * sizeof *matrix->rows));
    const esc_case *kept = esc_arena_copy(&matrix->memory, &subject, sizeof subject);
    esc_words switches = esc_options_switches(options, &matrix->memory);
    for (size_t i = 0; i < variants; i++)
        matrix->rows[matrix->count++] = (esc_row){kept, esc_options_variant(options, i), switches};
    return ESC_OK;
}

void esc_matrix_release(esc_matrix *matrix) {
    for (size_t i = 0; i < matrix->count; i++) {
        const esc_case *subject = matrix->rows[i].subject;
        if (!i || subject != matrix->rows[i - 1].subject) subject->language->release(subject);
    }
    free(matrix->rows);
    tdestroy(matrix->cases.tree, free);
    esc_arena_release(&matrix->memory);
}

/* ---- Checks ---- */

static bool share_case(const esc_row *a, const esc_row *b) { return strcmp(a->subject->name, b->subject->name) == 0; }

static esc_status check_params(esc_matrix *matrix, esc_error *err) {
    esc_names known = {0};
    for (size_t i = 0; i < matrix->count; i++) {
        esc_params params = matrix->rows[i].subject->params;
        for (size_t k = 0; k < params.count; k++) file_under(&known, params.at[k].name, NULL, &matrix->memory);
    }
    esc_status status = ESC_OK;
    esc_overrides overrides = matrix->options->choices.params;
    for (size_t i = 0; i < overrides.count; i++) {
        if (has_name(&known, overrides.at[i].name)) continue;
        esc_fail(err, ESC_E_INPUT, "no chosen case has a parameter '%s'; they have%s", overrides.at[i].name,
                 known.list.count ? "" : " none");
        status = append_names(&known, err);
    }
    tdestroy(known.tree, free);
    return status;
}

static void print_in_file_name(FILE *out, const char *text) {
    for (; *text; text++) fputc(*text == '/' || (unsigned char)*text < ' ' ? '_' : *text, out);
}

/* For each parameter, whether it tells a case's rows apart. Those rows start at `first`, and lie together. */
static const bool *varying_params(esc_matrix *matrix, const esc_row *first) {
    esc_params params = first->subject->params;
    bool *varying = ESC_NEW(&matrix->memory, bool, params.count);
    for (const esc_row *row = first; row < matrix->rows + matrix->count && share_case(row, first); row++)
        for (size_t i = 0; i < params.count; i++)
            varying[i] |= !esc_scalar_equal(row->subject->params.at[i].label, params.at[i].label);
    return varying;
}

/* The case's name, then each parameter that varies: `foreach-size=8`. */
static void print_case_in_file_name(FILE *out, const bool *varying, const esc_case *subject, esc_arena *memory) {
    print_in_file_name(out, esc_scalar_text((esc_scalar){ESC_SCALAR_TEXT, .text = subject->name}, memory));
    for (size_t i = 0; i < subject->params.count; i++) {
        esc_param param = subject->params.at[i];
        if (varying[i])
            print_in_file_name(out,
                               esc_arena_format(memory, "-%s=%s", param.name, esc_scalar_text(param.label, memory)));
    }
}

static bool skip(const char **text, const char *prefix) {
    bool found = strncmp(*text, prefix, strlen(prefix)) == 0;
    if (found) *text += strlen(prefix);
    return found;
}

static const char *log_name(esc_arena *memory, const bool *varying, const esc_row *row, const char *pattern) {
    char *text;
    size_t length;
    FILE *out = esc_checked(open_memstream(&text, &length));
    while (*pattern) {
        if (skip(&pattern, "%case"))
            print_case_in_file_name(out, varying, row->subject, memory);
        else if (skip(&pattern, "%model"))
            fputs(row->settings.model, out);
        else if (skip(&pattern, "%gc"))
            fputs(row->settings.gc, out);
        else if (skip(&pattern, "%sizes"))
            for (const char *at = row->settings.sizes; *at; at++) fputc(*at == ' ' ? '-' : *at, out);
        else if (skip(&pattern, "%tier"))
            fputs(esc_tier_names[row->settings.tier], out);
        else
            fputc(*pattern++, out);
    }
    fclose(out);
    const char *name = esc_arena_copy(memory, text, length + 1);
    free(text);
    return name;
}

static esc_status refuse_shared_log(const esc_row *row, const esc_row *other, const char *path, esc_error *err) {
    const char *differing = row->settings.model != other->settings.model ? "model"
                            : row->settings.tier != other->settings.tier ? "tier"
                            : row->settings.gc != other->settings.gc     ? "gc"
                            : row->subject == other->subject             ? "sizes"
                                                                         : "case";
    return esc_fail(err, ESC_E_INPUT,
                    "several rows would write the GC log %s; put %%%s in its name, or choose a single row", path,
                    differing);
}

static esc_status name_logs(esc_matrix *matrix, esc_error *err) {
    const char *pattern = matrix->options->settings.gc_log;
    esc_names files = {0}; /* each with the row that writes it */
    const bool *varying = NULL;
    esc_status status = ESC_OK;
    for (size_t i = 0; pattern && status == ESC_OK && i < matrix->count; i++) {
        esc_row *row = &matrix->rows[i];
        if (!i || !share_case(row, row - 1)) varying = varying_params(matrix, row);
        const char *path = row->settings.gc_log = log_name(&matrix->memory, varying, row, pattern);
        esc_file_identity file = esc_output_identity(path);
        const esc_row *writer = file_under(&files, file.text, row, &matrix->memory);
        status = esc_output_reserve_log(path, err);
        if (writer) status = refuse_shared_log(row, writer, path, err);
    }
    tdestroy(files.tree, free);
    return status;
}

enum { MAX_ERRORS = 10 };

/* Adds the errors in `text` that are new, and gives how many there now are. Each is a line, and those indented below.
 */
static int add_errors(esc_error *all, int count, const char *text) {
    for (const char *end; *text && count < MAX_ERRORS; text = *end ? end + 1 : end) {
        size_t first_line = strcspn(text, "\n"), used = strlen(all->message);
        for (end = text + first_line; *end && end[1] == ' ';) end += 1 + strcspn(end + 1, "\n");
        bool fits = !used || used + (size_t)(end - text) + 1 < sizeof all->message;
        if (!fits || memmem(all->message, used, text, first_line)) continue;
        esc_error_append(all, "%s%.*s", used ? "\n" : "", (int)(end - text), text);
        count++;
    }
    return count;
}

static esc_status compile_all(const esc_matrix *matrix, esc_error *err) {
    esc_status status = ESC_OK;
    int errors = 0;
    *err->message = '\0';
    for (const esc_row *row = matrix->rows; row < matrix->rows + matrix->count && errors < MAX_ERRORS; row++) {
        if (row > matrix->rows && row->subject == row[-1].subject && row->settings.model == row[-1].settings.model)
            continue;
        esc_error found;
        esc_status own = esc_harness_check(row, &found);
        if (own == ESC_OK) continue;
        if (status == ESC_OK) status = own;
        errors = add_errors(err, errors, found.message);
    }
    return status;
}

esc_status esc_matrix_check(esc_matrix *matrix, esc_error *err) {
    esc_words patterns = matrix->options->choices.cases;
    esc_status status = ESC_OK;
    for (size_t i = 0; status == ESC_OK && i < patterns.count; i++) status = check_globs(matrix, patterns.at[i], err);
    if (status == ESC_OK) status = check_params(matrix, err);
    if (status == ESC_OK) status = name_logs(matrix, err);
    return status == ESC_OK ? compile_all(matrix, err) : status;
}
