#include "report/document/saved.h"

#include "base/arena.h"
#include "base/output.h"
#include "logs/formats/formats.h"
#include "logs/loader.h"
#include "report/document/document.h"
#include "report/document/figures.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_DOCUMENT_MIB = 64 };

/* A log may also begin with a line of JSON, its program's own; but then more follows the first value.
 * A log store's export is one value too, but it has collections and no summary of them. */
static bool is_document(const char *start) {
    start += strspn(start, " \t\n");
    if (*start != '{' || !strchr("\"}", start[1 + strspn(start + 1, " \t\n")])) return false;
    if (esc_looks_like_collection(start) && !strstr(start, "\"pause_ms\"")) return false;
    json_error_t error;
    json_auto_t *value = json_loads(start, 0, &error);
    return value || json_error_code(&error) != json_error_end_of_input_expected;
}

typedef struct {
    esc_input *input;
    size_t bytes;
} source;

static size_t supply(void *buffer, size_t capacity, void *context) {
    source *from = context;
    const char *text = esc_input_peek(from->input);
    size_t length = strnlen(text, capacity);
    memcpy(buffer, text, length);
    esc_input_take(from->input, length);
    from->bytes += length;
    return from->bytes >> 20 >= MAX_DOCUMENT_MIB ? (size_t)-1 : length;
}

static esc_status check_kind(esc_saved *runs, bool is_log, const char *name, esc_error *err) {
    if (json_array_size(runs->runs) && runs->are_logs != is_log)
        return esc_fail(err, ESC_E_INPUT, "%s is a %s, unlike the files before it in its folder", name,
                        is_log ? "GC log" : "result file");
    runs->are_logs = is_log;
    return ESC_OK;
}

static esc_status add_run(esc_saved *runs, bool is_log, json_t *run, const char *name, esc_error *err) {
    esc_status status = check_kind(runs, is_log, name, err);
    json_array_append_new(runs->runs, run);
    return status;
}

/* A figure of the wrong type would otherwise pass for one that was not measured. */
static esc_status check_row(const json_t *row, size_t index, bool is_log, const char *name, esc_error *err) {
    static const char *const figures[] = {"ops",          "bytes_per_op",   "ns_per_op",      "young",
                                          "full",         "promoted_bytes", "pause_ms.total", "pause_ms.p50",
                                          "pause_ms.p90", "pause_ms.p99",   "pause_ms.max",   "live_bytes"};
    const char *key = is_log ? "file" : "case";
    if (!json_is_string(json_object_get(row, key)))
        return esc_fail(err, ESC_E_INPUT, "%s: row %zu has no \"%s\"", name, index + 1, key);
    for (size_t i = 0; i < ESC_COUNT(figures); i++) {
        const json_t *figure = esc_json_at(row, figures[i]);
        if (figure && !json_is_null(figure) && !(esc_json_number(figure) >= 0))
            return esc_fail(err, ESC_E_INPUT, "%s: \"%s\" in row %zu must be null or a number, not below 0", name,
                            figures[i], index + 1);
    }
    return ESC_OK;
}

static esc_status add_document(esc_saved *runs, json_t *document, const char *name, esc_error *err) {
    double format = esc_json_number_at(document, "format");
    if (format > ESC_DOCUMENT_FORMAT)
        return esc_fail(err, ESC_E_INPUT, "%s has format %g, which is newer than the format %d that this release reads",
                        name, format, ESC_DOCUMENT_FORMAT);
    json_t *logs = esc_json_at(document, "logs"), *rows = logs ? logs : esc_json_at(document, "results");
    if (format != ESC_DOCUMENT_FORMAT || !json_array_size(rows))
        return esc_fail(err, ESC_E_INPUT,
                        "%s is not a result file: it needs \"format\": %d and some \"results\", as `run --format json` "
                        "writes",
                        name, ESC_DOCUMENT_FORMAT);
    ESC_JSON_EACH (rows, i, row) {
        json_object_del(row, "chart"); /* the page takes it for numbers of our own, and we never save one */
        esc_status status = check_row(row, i, logs, name, err);
        if (status == ESC_OK && logs) status = add_run(runs, true, json_incref(row), name, err);
        if (status != ESC_OK) return status;
    }
    if (logs) return ESC_OK;
    json_object_set_new(document, "file", esc_text_json(name));
    return add_run(runs, false, json_incref(document), name, err);
}

static esc_status load_document(esc_input *input, esc_saved *runs, esc_error *err) {
    const char *name = esc_input_name(input);
    source from = {input, 0};
    json_error_t error;
    json_auto_t *document = json_load_callback(supply, &from, JSON_REJECT_DUPLICATES, &error);
    esc_status status = esc_input_close(input, err);
    if (status == ESC_OK && from.bytes >> 20 >= MAX_DOCUMENT_MIB)
        status = esc_fail(err, ESC_E_INPUT, "%s passes the limit of %d MiB for a result file", name, MAX_DOCUMENT_MIB);
    if (status == ESC_OK)
        status = document ? add_document(runs, document, name, err)
                          : esc_fail(err, ESC_E_INPUT, "%s:%d: not valid JSON: %s", name, error.line, error.text);
    return status;
}

static void add_log(void *summaries, esc_log *log, const esc_log_summary *summary) {
    json_array_append_new(summaries, esc_figures_of_log(summary));
    esc_log_free(log);
}

static esc_loader loader_into(json_t *summaries, const esc_saved_options *options) {
    return (esc_loader){.options = {.stretch = options->stretch, .listener = esc_review_listener(&options->review)},
                        .merge = options->merge,
                        .deliver = add_log,
                        .context = summaries};
}

static bool holds_document(esc_input *input) {
    if (esc_trace_reader_of(esc_input_bytes(input))) return false; /* and reading it as text would spoil it */
    if (strncmp(esc_input_peek(input), "\xEF\xBB\xBF", 3) == 0) esc_input_take(input, 3);
    return is_document(esc_input_peek_far(input));
}

static esc_status load_file(const char *path, const esc_saved_options *options, esc_saved *runs, esc_error *err) {
    esc_input *input;
    esc_status status = esc_input_open(path, &input, err);
    if (status != ESC_OK) return status;
    const char *name = esc_input_name(input), *narrowing = esc_stretch_option(&options->stretch);
    if (holds_document(input)) {
        status = load_document(input, runs, err);
        if (status != ESC_OK || !narrowing) return status;
        return esc_fail(err, ESC_E_INPUT, "%s applies to GC logs, not to result files such as %s", narrowing, name);
    }

    json_auto_t *summaries = json_array();
    esc_loader loader = loader_into(summaries, options);
    status = esc_load_input(&loader, input, path, err);
    if (status != ESC_OK && strstr(err->message, "not a GC log"))
        esc_error_append(err, ". Nor is it a result file, which is one JSON object in UTF-8");
    if (status == ESC_OK) status = check_kind(runs, true, name, err);
    json_array_extend(runs->runs, summaries);
    return status;
}

static int is_visible(const struct dirent *entry) { return entry->d_name[0] != '.'; }

static bool is_folder(const char *path) {
    struct stat info;
    return stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

esc_status esc_saved_load(const char *path, const esc_saved_options *options, esc_saved *runs, esc_error *err) {
    *runs = (esc_saved){.runs = json_array()};
    if (esc_stretch_check(&options->stretch, err) != ESC_OK) return ESC_E_INPUT;
    if (!is_folder(path)) return load_file(path, options, runs, err);
    struct dirent **entries;
    int count = scandir(path, &entries, is_visible, versionsort);
    if (count < 0) return esc_fail(err, ESC_E_INPUT, "cannot read %s: %s", path, strerror(errno));
    esc_arena arena = {0};
    ESC_LIST(const char *) files = {0};
    for (int i = 0; i < count; i++) {
        const char *file =
            esc_arena_format(&arena, "%s%s%s", path, path[strlen(path) - 1] == '/' ? "" : "/", entries[i]->d_name);
        if (!is_folder(file)) ESC_PUSH(&arena, files, file);
        free(entries[i]);
    }
    free(entries);

    esc_output_spare_inputs(files.at, files.count);
    esc_status status = ESC_OK;
    if (options->merge && files.count) {
        esc_loader loader = loader_into(runs->runs, options);
        runs->are_logs = true;
        status = esc_load_files(&loader, files.at, files.count, err);
    }
    for (size_t i = 0; i < files.count && !options->merge && status == ESC_OK; i++)
        status = load_file(files.at[i], options, runs, err);
    esc_arena_release(&arena);
    if (status == ESC_OK && !json_array_size(runs->runs))
        return esc_fail(err, ESC_E_INPUT, "the folder %s holds no result files or GC logs", path);
    return status;
}
