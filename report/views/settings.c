#include "report/views/settings.h"

#include "base/error.h"
#include "report/document/document.h"
#include "report/draw/text.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *key;
    esc_unit unit;
    const char *unset; /* what null means; NULL if it means that the setting is not known */
} setting;

/* Each member of an object, such as `machine.cpu` or a parameter, is a setting of its own. */
static const setting settings[] = {
    {"version"},
    {"machine"},
    {"native_code"},
    {"case"},
    {"params"},
    {"model"},
    {"gc"},
    {"tier"},
    {"heap", ESC_UNIT_BYTES},
    {"nursery", ESC_UNIT_BYTES, "default"},
    {"stack_limit", ESC_UNIT_BYTES, "default"},
    {"max_pause_ms", ESC_UNIT_MS},
    {"tenure"},
    {"switches"},
    {"log_format"},
    {"collector"},
    {"heap_limit_bytes", ESC_UNIT_BYTES},
};

json_t *esc_settings_join(const json_t *texts, const char *separator) {
    char *text;
    size_t length;
    FILE *out = esc_checked(open_memstream(&text, &length));
    for (size_t i = 0; i < json_array_size(texts); i++) {
        const char *item = json_string_value(json_array_get(texts, i));
        fprintf(out, "%s%s", i ? separator : "", item ? item : "");
    }
    fclose(out);
    json_t *joined = esc_text_json(text);
    free(text);
    return joined;
}

static json_t *text_of(const json_t *value, const setting *s, bool is_exact) {
    if (json_is_null(value)) return json_string(s->unset);
    if (json_is_array(value)) return json_array_size(value) ? esc_settings_join(value, " ") : json_string("none");
    if (!json_is_number(value)) return esc_json_as_text(value);
    if (is_exact || s->unit == ESC_UNIT_TEXT) return json_sprintf("%.15g", json_number_value(value));
    return json_string(esc_text_figure(json_number_value(value), s->unit).text);
}

/* The values that the runs of one side have, each once and in natural order, as in "2 or 16". */
static json_t *values_of(const json_t *runs, const setting *s, const char *member, bool is_exact) {
    json_auto_t *texts = json_array();
    ESC_JSON_EACH (runs, i, run) {
        const json_t *value = json_object_get(run, s->key);
        if (member) value = json_object_get(value, member);
        if (!value || (json_is_null(value) && !s->unset)) continue;
        json_auto_t *text = text_of(value, s, is_exact);
        size_t at = 0;
        while (at < json_array_size(texts) &&
               strverscmp(json_string_value(json_array_get(texts, at)), json_string_value(text)) < 0)
            at++;
        if (!json_equal(json_array_get(texts, at), text)) json_array_insert(texts, at, text);
    }
    return esc_settings_join(texts, " or ");
}

/* Returns whether they differ when they are written in that way. */
static bool add_difference(const json_t *before, const json_t *after, const setting *s, const char *member,
                           bool is_exact, json_t *differences) {
    json_auto_t *a = values_of(before, s, member, is_exact), *b = values_of(after, s, member, is_exact);
    bool differ = json_string_length(a) && json_string_length(b) && !json_equal(a, b);
    if (differ)
        json_array_append_new(differences, esc_text_jsonf("%s %s -> %s", member ? member : s->key, json_string_value(a),
                                                          json_string_value(b)));
    return differ;
}

void esc_settings_compare(const json_t *before, const json_t *after, json_t *differences) {
    for (const setting *s = settings; s < settings + ESC_COUNT(settings); s++) {
        json_t *first = json_object_get(json_array_get(before, 0), s->key), *value;
        const char *member;
        json_object_foreach (first, member, value) add_difference(before, after, s, member, true, differences);
        if (!json_is_object(first) && !add_difference(before, after, s, NULL, false, differences))
            add_difference(before, after, s, NULL, true, differences); /* three digits may not show it */
    }
}
