/* report/views/comparison.c: pairs the rows of the first side with those of each other, and has analysis/metrics.c
 * judge each pair. */
#include "report/views/comparison.h"

#include "report/document/document.h"
#include "report/document/figures.h"
#include "report/views/outcomes.h"
#include "report/views/settings.h"

#include <string.h>

static const char *const pairing_keys[] = {"case", "params", "model", "gc", "tier", "sizes"};

static const char *side_name(const esc_comparison *c, size_t side) {
    return c->options->side_count > 2 ? c->options->paths[side] : side ? "after" : "before";
}

static json_t *add_change(esc_comparison *c, size_t side, json_t *identity, const esc_change *change) {
    json_t *row = json_copy(identity);
    esc_figures_write_change(change, row);
    json_object_set_new(row, "side", json_integer((json_int_t)side));
    json_object_set_new(row, "regression", json_boolean(change->is_regression));
    if (isnan(change->interval.low_percent)) json_object_set_new(row, "interval_percent", json_null());
    json_array_append_new(c->rows, row);
    c->regressions += change->is_regression;
    c->outcomes[change->outcome]++;
    c->time_differs |= !isnan(change->confidence) && (change->outcome == ESC_BETTER || change->outcome == ESC_WORSE);
    return row;
}

static bool has_trapped(const json_t *rows) {
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (json_is_string(esc_json_at(json_array_get(rows, i), "error"))) return true;
    return false;
}

/* These follow counts, so repeated runs agree. If they do not, the first that is a regression stands for them. */
static void add_outcomes(esc_comparison *c, size_t side, json_t *identity, const json_t *before, const json_t *after) {
    esc_outcome_change found[ESC_MAX_OUTCOME_CHANGES];
    size_t count = 0;
    bool regressed = false;
    for (size_t run = 0; run < json_array_size(after) && !regressed; run++) {
        count = esc_outcomes_compare(json_array_get(before, 0), json_array_get(after, run), c->terms.threshold_percent,
                                     found);
        for (size_t i = 0; i < count; i++) regressed |= found[i].change.is_regression;
    }
    for (size_t i = 0; i < count; i++) {
        json_t *row = add_change(c, side, identity, &found[i].change);
        if (found[i].before) json_object_set_new(row, "before", json_deep_copy(found[i].before));
        if (found[i].after) json_object_set_new(row, "after", json_deep_copy(found[i].after));
    }
}

/* Sets the pair's `settings`, and files its name under the note that will tell of them. */
static void add_settings(esc_comparison *c, size_t side, json_t *identity, const json_t *before, const json_t *after) {
    json_auto_t *differences = json_array();
    if (!c->terms.are_logs) esc_settings_compare(c->sides[0].runs, c->sides[side].runs, differences);
    esc_settings_compare(before, after, differences);
    json_t *text = json_array_size(differences) ? esc_settings_join(differences, ", ") : json_null();
    json_object_set_new(identity, "settings", text);
    if (json_is_string(text)) {
        json_auto_t *note = c->options->side_count > 2 ? esc_text_jsonf("Settings differ for %s: %s",
                                                                        side_name(c, side), json_string_value(text))
                                                       : esc_text_jsonf("Settings differ: %s", json_string_value(text));
        esc_json_push(c->settings, json_string_value(note), json_incref(esc_json_at(identity, "name")));
    }
    c->pairs += side == 1;
}

/* A note names the pairs that it is about, unless it is about all of them. */
static void note_settings(esc_comparison *c) {
    enum { MOST_NAMES = 3 };
    const char *text;
    json_t *names;
    json_object_foreach (c->settings, text, names) {
        size_t count = json_array_size(names);
        json_auto_t *which =
            count > MOST_NAMES ? json_sprintf("%zu pairs of rows", count) : esc_settings_join(names, ", ");
        esc_json_push(c->document, "notes",
                      count == c->pairs ? json_string(text)
                                        : esc_text_jsonf("%s (%s)", text, json_string_value(which)));
    }
}

static void add_findings(esc_comparison *c, size_t side, json_t *identity, const json_t *before, const json_t *after) {
    esc_finding_change found[ESC_MAX_FINDING_CHANGES];
    size_t count = esc_findings_compare(before, after, found);
    for (size_t i = 0; i < count; i++) {
        found[i].change.metric = found[i].metric;
        add_change(c, side, identity, &found[i].change);
    }
}

/* Set against one that can stall, a collector that cannot has had no stalls. Shenandoah holds threads back in its own
 * way. */
static void fill_in_stalls(esc_measurement *runs, const json_t *before, const json_t *after) {
    size_t split = json_array_size(before), count = split + json_array_size(after), measured = 0;
    for (size_t i = 0; i < count; i++) measured += !isnan(runs[i].stalls.count);
    for (size_t i = 0; i < count && measured; i++) {
        const char *collector =
            esc_json_string_at(i < split ? json_array_get(before, i) : json_array_get(after, i - split), "collector");
        if (isnan(runs[i].stalls.count) && *collector && !strstr(collector, "ZGC") && !strstr(collector, "Shenandoah"))
            runs[i].stalls = (esc_log_total){0};
    }
}

/* `before` and `after` have a row or a log's summary for each repeated run. */
static void add_changes(esc_comparison *c, size_t side, json_t *identity, const json_t *before, const json_t *after) {
    add_settings(c, side, identity, before, after);
    if (!c->terms.are_logs && !has_trapped(before) && !has_trapped(after))
        add_outcomes(c, side, identity, before, after);
    size_t split = json_array_size(before), count = split + json_array_size(after);
    esc_measurement *runs = esc_checked(calloc(count, sizeof *runs));
    for (size_t i = 0; i < count; i++)
        esc_figures_read(i < split ? json_array_get(before, i) : json_array_get(after, i - split), &runs[i]);

    if (c->terms.are_logs) {
        add_findings(c, side, identity, before, after);
        fill_in_stalls(runs, before, after);
    }
    esc_change changes[ESC_MAX_METRICS];
    size_t found =
        esc_metrics_compare((esc_repeats){runs, split}, (esc_repeats){runs + split, count - split}, c->terms, changes);
    for (size_t i = 0; i < found; i++) add_change(c, side, identity, &changes[i]);
    for (size_t i = 0; i < count; i++) free(runs[i].rounds);
    free(runs);
}

static void add_subject(esc_comparison *c, size_t side, const json_t *runs, const char *name) {
    json_t *subject = json_copy(json_array_get(runs, 0));
    json_object_set_new(subject, "name",
                        strcmp(side_name(c, side), name) == 0 ? esc_text_json(name)
                                                              : esc_text_jsonf("%s: %s", side_name(c, side), name));
    json_object_set_new(subject, "side", esc_text_json(side_name(c, side)));
    json_array_append_new(c->subjects, subject);
}

/* Of the longest log to the shortest, over every side. NaN if one has no clock. */
static double length_ratio(const esc_comparison *c) {
    double shortest_ms = INFINITY, longest_ms = 0;
    for (size_t side = 0; side < c->options->side_count; side++)
        for (size_t r = 0; r < json_array_size(c->sides[side].runs); r++) {
            double elapsed_ms = esc_json_number_at(json_array_get(c->sides[side].runs, r), "elapsed_ms");
            if (!(elapsed_ms > 0)) return NAN;
            shortest_ms = fmin(shortest_ms, elapsed_ms);
            longest_ms = fmax(longest_ms, elapsed_ms);
        }
    return longest_ms / shortest_ms;
}

static void compare_logs(esc_comparison *c) {
    const char *const *paths = c->options->paths;
    c->terms.length_ratio = length_ratio(c);
    for (size_t side = 1; side < c->options->side_count; side++) {
        json_auto_t *identity = json_pack("{so}", "name", esc_text_jsonf("%s -> %s", paths[0], paths[side]));
        add_changes(c, side, identity, c->sides[0].runs, c->sides[side].runs);
    }
    for (size_t side = 0; side < c->options->side_count; side++) {
        json_t *runs = c->sides[side].runs;
        add_subject(c, side, runs, esc_json_string_at(json_array_get(runs, 0), "file"));
        ESC_JSON_EACH (runs, r, run) {
            ESC_JSON_EACH (esc_json_at(run, "notes"), n, note) {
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
    const char *param;
    json_t *params = esc_json_at(identity, "params"), *value;
    json_object_foreach (params, param, value) /* another program may have saved 8 as 8.0 */
        if (json_is_real(value)) json_object_set_new(params, param, esc_json_exact(json_real_value(value)));
    for (size_t i = 0; i < c->options->ignore_count; i++) {
        const char *name = c->options->ignore[i];
        for (size_t k = 0; k < ESC_COUNT(pairing_keys); k++) used[i] |= strcmp(name, pairing_keys[k]) == 0;
        used[i] |= json_object_get(esc_json_at(row, "params"), name) != NULL;
        if (json_object_del(identity, name) != 0) json_object_del(esc_json_at(identity, "params"), name);
    }
    return identity;
}

/* Files the rows of one run in `pairs`, each of which is { identity, sides: [ [ row ] ] }. */
static esc_status group_run(const esc_comparison *c, size_t side, const json_t *run, json_t *pairs, bool *used,
                            esc_error *err) {
    json_t *rows = esc_json_at(run, "results");
    json_auto_t *seen = json_object();
    esc_status status = ESC_OK;
    ESC_JSON_EACH (rows, i, row) {
        json_auto_t *identity = identity_of(c, row, used);
        char *key = esc_checked(json_dumps(identity, JSON_SORT_KEYS));
        if (json_object_get(seen, key) && status == ESC_OK)
            status = esc_fail(err, ESC_E_INPUT, "%s has several rows that are %s, so they cannot be paired%s",
                              esc_json_string_at(run, "file"), key, c->options->ignore_count ? "; --ignore less" : "");
        json_object_set_new(seen, key, json_true());
        if (!json_object_get(pairs, key))
            json_object_set_new(pairs, key, json_pack("{sO s[]}", "identity", identity, "sides"));
        json_t *sides = esc_json_at(json_object_get(pairs, key), "sides");
        while (json_array_size(sides) <= side) json_array_append_new(sides, json_array());
        json_array_append(json_array_get(sides, side), row);
        free(key);
    }
    return status;
}

static esc_status group_rows(const esc_comparison *c, json_t *pairs, esc_error *err) {
    bool *used = esc_checked(calloc(c->options->ignore_count + 1, sizeof *used));
    esc_status status = ESC_OK;
    for (size_t side = 0; side < c->options->side_count; side++)
        for (size_t r = 0; r < json_array_size(c->sides[side].runs) && status == ESC_OK; r++)
            status = group_run(c, side, json_array_get(c->sides[side].runs, r), pairs, used, err);
    for (size_t i = 0; i < c->options->ignore_count && status == ESC_OK; i++)
        if (!used[i])
            status =
                esc_fail(err, ESC_E_INPUT,
                         "--ignore takes case, params, model, gc, tier, sizes or the name of a parameter, not \"%s\"",
                         c->options->ignore[i]);
    free(used);
    return status;
}

/* For a row that some runs lack. Returns false if that is not worth a line. */
static bool judge_presence(const esc_comparison *c, size_t side, const json_t *before, const json_t *after,
                           esc_change *change) {
    size_t had = json_array_size(before), has = json_array_size(after);
    bool fails = has_trapped(after);
    for (size_t i = 0; i < has; i++) fails |= json_array_size(esc_json_at(json_array_get(after, i), "misses")) > 0;
    if (had && !has)
        *change = esc_metrics_verdict("row", ESC_WORSE, "only before");
    else if (has && !had)
        *change = esc_metrics_verdict("row", fails ? ESC_WORSE : ESC_UNKNOWN,
                                      fails ? "only after, and it fails" : "only after");
    else if (had == json_array_size(c->sides[0].runs) && has < json_array_size(c->sides[side].runs))
        *change = esc_metrics_verdict("row", ESC_WORSE, "missing from some of the runs after");
    else
        return false;
    return true;
}

/* Marks in `paired` the sides that had a row to set against the first's. */
static void compare_pair(esc_comparison *c, const json_t *pair, esc_varying varying, bool *paired) {
    const json_t *sides = esc_json_at(pair, "sides"), *before = json_array_get(sides, 0);
    json_auto_t *identity = json_pack("{so}", "name", esc_row_name(esc_json_at(pair, "identity"), varying));
    json_object_update(identity, esc_json_at(pair, "identity"));
    bool drawn = false;
    for (size_t side = 1; side < c->options->side_count; side++) {
        const json_t *after = json_array_get(sides, side);
        esc_change presence;
        json_object_set_new(identity, "settings", json_null());
        if (judge_presence(c, side, before, after, &presence)) add_change(c, side, identity, &presence);
        if (!json_array_size(before) || !json_array_size(after)) continue;
        add_changes(c, side, identity, before, after);
        if (!drawn) add_subject(c, 0, before, esc_json_string_at(identity, "name"));
        add_subject(c, side, after, esc_json_string_at(identity, "name"));
        drawn = paired[side] = true;
    }
}

/* Suggests ignoring the keys in which the first rows of the two sides differ. */
static esc_status fail_to_pair(const esc_comparison *c, size_t side, esc_error *err) {
    esc_status status = esc_fail(err, ESC_E_INPUT, "no row of %s pairs with one of %s; to pair rows that differ, try",
                                 c->options->paths[0], c->options->paths[side]);
    json_auto_t *firsts = json_array();
    for (size_t i = 0; i <= side; i += side)
        json_array_append(firsts, json_array_get(esc_json_at(json_array_get(c->sides[i].runs, 0), "results"), 0));
    for (size_t k = 0; k < ESC_COUNT(pairing_keys); k++)
        if (esc_rows_vary(firsts, pairing_keys[k])) esc_error_append(err, " --ignore %s", pairing_keys[k]);
    return status;
}

static esc_status compare_results(esc_comparison *c, esc_error *err) {
    json_auto_t *pairs = json_object(), *identities = json_array();
    json_t *pair;
    const char *key;
    esc_status status = group_rows(c, pairs, err);
    json_object_foreach (pairs, key, pair) json_array_append(identities, esc_json_at(pair, "identity"));
    esc_varying varying = esc_rows_varying(identities);
    bool paired[ESC_MAX_SIDES] = {false};
    json_object_foreach (pairs, key, pair) compare_pair(c, pair, varying, paired);
    for (size_t side = 1; side < c->options->side_count && status == ESC_OK; side++)
        if (!paired[side]) status = fail_to_pair(c, side, err);
    return status;
}

/* An interval from within one run knows nothing of what differs between processes, such as the machine's load. */
static void warn_of_few_runs(esc_comparison *c) {
    size_t runs = SIZE_MAX;
    for (size_t side = 0; side < c->options->side_count; side++) runs = MIN(runs, json_array_size(c->sides[side].runs));
    if (c->time_differs && runs < ESC_RUNS_NEEDED)
        esc_json_push(
            c->document, "notes",
            esc_text_jsonf("Times also vary from run to run: to allow for that, compare folders of %d or more.",
                           ESC_RUNS_NEEDED));
}

static esc_status compare(esc_comparison *c, esc_error *err) {
    const char *const *paths = c->options->paths;
    esc_status status = ESC_OK;
    for (size_t side = 0; side < c->options->side_count && status == ESC_OK; side++)
        status = esc_saved_load(paths[side], &c->options->logs, &c->sides[side], err);
    if (status != ESC_OK) return status;
    bool are_logs = c->sides[0].are_logs;
    for (size_t side = 1; side < c->options->side_count; side++)
        if (are_logs != c->sides[side].are_logs)
            return esc_fail(err, ESC_E_INPUT, "cannot compare GC logs (%s) with result files (%s)",
                            paths[are_logs ? 0 : side], paths[are_logs ? side : 0]);
    c->terms = (esc_terms){are_logs, c->options->threshold_percent, NAN, c->options->side_count - 1};
    if (!are_logs) return compare_results(c, err);
    compare_logs(c);
    return ESC_OK;
}

esc_status esc_comparison_make(esc_comparison *c, const esc_comparison_options *options, esc_error *err) {
    *c = (esc_comparison){options, .rows = json_array(), .subjects = json_array(), .settings = json_object()};
    c->document = json_pack("{si sf so s[]}", "format", ESC_DOCUMENT_FORMAT, "threshold_percent",
                            options->threshold_percent, "rows", c->rows, "notes");
    for (size_t side = 0; side < options->side_count; side++)
        esc_json_push(c->document, "sides", esc_text_json(options->paths[side]));
    esc_status status = compare(c, err);
    note_settings(c);
    warn_of_few_runs(c);
    return status;
}

void esc_comparison_release(esc_comparison *c) {
    for (size_t side = 0; side < ESC_MAX_SIDES; side++) json_decref(c->sides[side].runs);
    json_decref(c->subjects);
    json_decref(c->settings);
    json_decref(c->document);
}
