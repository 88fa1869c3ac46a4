/* report/comparison.c: pairs the rows of two sides, and has analysis/metrics.c judge each pair. */
#include "report/comparison.h"

#include "report/document.h"
#include "report/figures.h"

#include <string.h>

const char *const esc_side_names[ESC_SIDES] = {"before", "after"};
static const char *const pairing_keys[] = {"case", "params", "model", "gc", "tier"};

static void add_change(esc_comparison *c, json_t *identity, const esc_change *change) {
    json_t *row = json_copy(identity);
    esc_figures_write_change(change, row);
    json_array_append_new(c->rows, row);
    c->outcomes[change->outcome]++;
    c->time_differs |= !isnan(change->confidence) && change->outcome != ESC_SAME;
}

/* `before` and `after` have a row or a log's summary for each repeated run. */
static void add_changes(esc_comparison *c, json_t *identity, const json_t *before, const json_t *after) {
    size_t split = json_array_size(before), count = split + json_array_size(after);
    esc_measurement *runs = esc_checked(calloc(count, sizeof *runs));
    for (size_t i = 0; i < count; i++)
        esc_figures_read(i < split ? json_array_get(before, i) : json_array_get(after, i - split), &runs[i]);

    esc_change changes[ESC_MAX_METRICS];
    size_t found = esc_metrics_compare((esc_repeats){runs, split}, (esc_repeats){runs + split, count - split},
                                       c->sides[ESC_BEFORE].are_logs, c->options->threshold_percent, changes);
    for (size_t i = 0; i < found; i++) add_change(c, identity, &changes[i]);
    for (size_t i = 0; i < count; i++) free(runs[i].rounds);
    free(runs);
}

static void add_subject(esc_comparison *c, size_t side, const json_t *runs, const char *name) {
    json_t *subject = json_copy(json_array_get(runs, 0));
    json_object_set_new(subject, "name", esc_text_jsonf("%s: %s", esc_side_names[side], name));
    json_object_set_new(subject, "side", json_string(esc_side_names[side]));
    json_array_append_new(c->subjects, subject);
}

static void compare_logs(esc_comparison *c) {
    json_t *identity = json_pack(
        "{so}", "name", esc_text_jsonf("%s -> %s", c->options->paths[ESC_BEFORE], c->options->paths[ESC_AFTER]));
    add_changes(c, identity, c->sides[ESC_BEFORE].runs, c->sides[ESC_AFTER].runs);
    json_decref(identity);
    for (size_t side = 0; side < ESC_SIDES; side++) {
        json_t *runs = c->sides[side].runs, *run, *note;
        size_t r, n;
        add_subject(c, side, runs, esc_json_string_at(json_array_get(runs, 0), "file"));
        json_array_foreach (runs, r, run) {
            json_array_foreach (esc_json_at(run, "notes"), n, note) {
                if (json_is_string(note))
                    esc_json_push(c->document, "notes",
                                  esc_text_jsonf("%s: %s", esc_json_string_at(run, "file"), json_string_value(note)));
            }
        }
    }
}

/* What a row is paired on. Marks in `used` the names of --ignore that applied. */
static json_t *identity_of(const esc_comparison *c, const json_t *row, bool *used) {
    json_t *identity = json_object();
    for (size_t k = 0; k < ESC_COUNT(pairing_keys); k++)
        json_object_set_new(identity, pairing_keys[k], json_deep_copy(json_object_get(row, pairing_keys[k])));
    if (!json_object_size(esc_json_at(identity, "params"))) json_object_set_new(identity, "params", json_object());
    for (size_t i = 0; i < c->options->ignore_count; i++) {
        const char *name = c->options->ignore[i];
        for (size_t k = 0; k < ESC_COUNT(pairing_keys); k++) used[i] |= strcmp(name, pairing_keys[k]) == 0;
        used[i] |= json_object_get(esc_json_at(row, "params"), name) != NULL;
        if (json_object_del(identity, name) != 0) json_object_del(esc_json_at(identity, "params"), name);
    }
    return identity;
}

/* Files the rows of one run in `pairs`, each of which is { identity, before: [ row ], after: [ row ] }. */
static esc_status group_run(const esc_comparison *c, size_t side, const json_t *run, json_t *pairs, bool *used,
                            esc_error *err) {
    json_t *rows = esc_json_at(run, "results"), *seen = json_object(), *row;
    esc_status status = ESC_OK;
    size_t i;
    json_array_foreach (rows, i, row) {
        json_t *identity = identity_of(c, row, used);
        char *key = esc_checked(json_dumps(identity, JSON_SORT_KEYS));
        if (json_object_get(seen, key) && status == ESC_OK)
            status = esc_fail(err, ESC_E_INPUT, "%s has several rows that are %s, so they cannot be paired%s",
                              esc_json_string_at(run, "file"), key, c->options->ignore_count ? "; --ignore less" : "");
        json_object_set_new(seen, key, json_true());
        if (!json_object_get(pairs, key)) json_object_set_new(pairs, key, json_pack("{sO}", "identity", identity));
        esc_json_push(json_object_get(pairs, key), esc_side_names[side], json_incref(row));
        json_decref(identity);
        free(key);
    }
    json_decref(seen);
    return status;
}

static esc_status group_rows(const esc_comparison *c, json_t *pairs, esc_error *err) {
    bool *used = esc_checked(calloc(c->options->ignore_count + 1, sizeof *used));
    esc_status status = ESC_OK;
    for (size_t side = 0; side < ESC_SIDES; side++)
        for (size_t r = 0; r < json_array_size(c->sides[side].runs) && status == ESC_OK; r++)
            status = group_run(c, side, json_array_get(c->sides[side].runs, r), pairs, used, err);
    for (size_t i = 0; i < c->options->ignore_count && status == ESC_OK; i++)
        if (!used[i])
            status = esc_fail(err, ESC_E_INPUT,
                              "--ignore takes case, params, model, gc, tier or the name of a parameter, not \"%s\"",
                              c->options->ignore[i]);
    free(used);
    return status;
}

static void compare_pair(esc_comparison *c, const json_t *pair, esc_varying varying) {
    json_t *before = json_object_get(pair, esc_side_names[ESC_BEFORE]),
           *after = json_object_get(pair, esc_side_names[ESC_AFTER]);
    json_t *identity = json_pack("{so}", "name", esc_row_name(esc_json_at(pair, "identity"), varying));
    json_object_update(identity, esc_json_at(pair, "identity"));
    if (before && after) {
        add_changes(c, identity, before, after);
        add_subject(c, ESC_BEFORE, before, esc_json_string_at(identity, "name"));
        add_subject(c, ESC_AFTER, after, esc_json_string_at(identity, "name"));
    } else {
        esc_change change = esc_metrics_unpaired(before != NULL);
        add_change(c, identity, &change);
    }
    json_decref(identity);
}

static esc_status compare_results(esc_comparison *c, esc_error *err) {
    if (c->options->skip_ns) return esc_fail(err, ESC_E_INPUT, "--skip applies to GC logs, not to result files");
    json_t *pairs = json_object(), *identities = json_array(), *pair;
    const char *key;
    esc_status status = group_rows(c, pairs, err);
    json_object_foreach (pairs, key, pair) json_array_append(identities, esc_json_at(pair, "identity"));
    esc_varying varying = esc_rows_varying(identities);
    json_object_foreach (pairs, key, pair) compare_pair(c, pair, varying);
    if (status == ESC_OK && !json_array_size(c->subjects)) {
        status = esc_fail(err, ESC_E_INPUT, "no row of %s pairs with one of %s; to pair rows that differ, try",
                          c->options->paths[ESC_BEFORE], c->options->paths[ESC_AFTER]);
        for (size_t k = 0; k < ESC_COUNT(pairing_keys); k++) {
            json_t *firsts = json_array();
            for (size_t side = 0; side < ESC_SIDES; side++)
                json_array_append(firsts,
                                  json_array_get(esc_json_at(json_array_get(c->sides[side].runs, 0), "results"), 0));
            if (esc_rows_vary(firsts, pairing_keys[k])) esc_error_append(err, " --ignore %s", pairing_keys[k]);
            json_decref(firsts);
        }
    }
    json_decref(identities);
    json_decref(pairs);
    return status;
}

/* An interval from within one run knows nothing of what differs between processes, such as the machine's load. */
static void warn_of_few_runs(esc_comparison *c) {
    size_t runs = MIN(json_array_size(c->sides[ESC_BEFORE].runs), json_array_size(c->sides[ESC_AFTER].runs));
    if (c->time_differs && runs < ESC_RUNS_NEEDED)
        esc_json_push(
            c->document, "notes",
            esc_text_jsonf("Times also vary from run to run: to allow for that, compare folders of %d or more.",
                           ESC_RUNS_NEEDED));
}

static esc_status compare(esc_comparison *c, esc_error *err) {
    const char *const *paths = c->options->paths;
    esc_status status = ESC_OK;
    for (size_t side = 0; side < ESC_SIDES && status == ESC_OK; side++)
        status = esc_saved_load(paths[side], c->options->skip_ns, &c->sides[side], err);
    if (status != ESC_OK) return status;
    bool are_logs = c->sides[ESC_BEFORE].are_logs;
    if (are_logs != c->sides[ESC_AFTER].are_logs)
        return esc_fail(err, ESC_E_INPUT, "cannot compare GC logs (%s) with result files (%s)", paths[!are_logs],
                        paths[are_logs]);
    if (!are_logs) return compare_results(c, err);
    compare_logs(c);
    return ESC_OK;
}

esc_status esc_comparison_make(esc_comparison *c, const esc_comparison_options *options, esc_error *err) {
    *c = (esc_comparison){options, .rows = json_array(), .subjects = json_array()};
    c->document = json_pack("{si sf so s[]}", "format", ESC_DOCUMENT_FORMAT, "threshold_percent",
                            options->threshold_percent, "rows", c->rows, "notes");
    esc_status status = compare(c, err);
    warn_of_few_runs(c);
    return status;
}

void esc_comparison_release(esc_comparison *c) {
    for (size_t side = 0; side < ESC_SIDES; side++) json_decref(c->sides[side].runs);
    json_decref(c->subjects);
    json_decref(c->document);
}
