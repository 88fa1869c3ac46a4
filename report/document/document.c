#include "report/document/document.h"

#include "report/document/figures.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

json_t *esc_json_at(const json_t *object, const char *path) {
    char key[64];
    size_t length = strcspn(path, ".");
    assert(length < sizeof key);
    *(char *)mempcpy(key, path, length) = '\0';
    json_t *member = json_object_get(object, key);
    if (!member && !esc_figures_may_lack(key)) {
        fprintf(stderr,
                "escapement: no document has the key \"%s\"; if some do, list it in report/document/figures.c\n", key);
        abort();
    }
    return path[length] ? esc_json_at(member, path + length + 1) : member;
}

double esc_json_number(const json_t *value) { return json_is_number(value) ? json_number_value(value) : NAN; }

double esc_json_number_at(const json_t *object, const char *path) { return esc_json_number(esc_json_at(object, path)); }

const char *esc_json_string_at(const json_t *object, const char *path) {
    const char *text = json_string_value(esc_json_at(object, path));
    return text ? text : "";
}

json_t *esc_json_real(double value) { return isfinite(value) ? json_real(value) : json_null(); }

json_t *esc_json_ms(int64_t ns) { return esc_json_real(esc_ms(ns)); }

json_t *esc_json_quantity(int64_t count) { return count < 0 ? json_null() : json_integer(count); }

json_t *esc_json_rounded(double value) { return esc_json_real(esc_rounded(value)); }

json_t *esc_json_exact(double number) {
    if (!isfinite(number)) return json_string(isnan(number) ? "nan" : number > 0 ? "inf" : "-inf");
    bool whole = number == floor(number) && fabs(number) < 0x1p53;
    return whole ? json_integer((json_int_t)number) : json_real(number);
}

void esc_json_push(json_t *object, const char *key, json_t *value) {
    if (!json_is_array(json_object_get(object, key))) json_object_set_new(object, key, json_array());
    json_array_append_new(json_object_get(object, key), value);
}

json_t *esc_json_as_text(const json_t *value) {
    if (json_is_string(value)) return json_string(json_string_value(value));
    char *dumped = json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT | JSON_REAL_PRECISION(DBL_DIG));
    json_t *text = json_string(dumped ? dumped : "");
    free(dumped);
    return text;
}

/* Takes over both. */
static json_t *join_words(json_t *left, json_t *right) {
    const char *gap = json_string_length(left) && json_string_length(right) ? " " : "";
    json_t *joined = esc_text_jsonf("%s%s%s", json_string_value(left), gap, json_string_value(right));
    json_decref(left);
    json_decref(right);
    return joined;
}

json_t *esc_row_params(const json_t *row) {
    json_t *params = esc_json_at(row, "params"), *words = json_string(""), *value;
    const char *name;
    json_object_foreach (params, name, value) {
        json_auto_t *text = esc_json_as_text(value);
        words = join_words(words, esc_text_jsonf("%s=%s", name, json_string_value(text)));
    }
    return words;
}

bool esc_rows_vary(const json_t *rows, const char *key) {
    const json_t *first = esc_json_at(json_array_get(rows, 0), key);
    for (size_t i = 1; i < json_array_size(rows); i++) {
        const json_t *other = esc_json_at(json_array_get(rows, i), key);
        if (first != other && !json_equal(first, other)) return true;
    }
    return false;
}

esc_varying esc_rows_varying(const json_t *rows) {
    return (esc_varying){esc_rows_vary(rows, "model"), esc_rows_vary(rows, "gc"), esc_rows_vary(rows, "tier")};
}

json_t *esc_row_name(const json_t *row, esc_varying varying) {
    json_t *name = join_words(json_string(esc_json_string_at(row, "case")), esc_row_params(row));
    name = join_words(name, json_string(esc_json_string_at(row, "sizes")));
    if (varying.model) name = join_words(name, json_string(esc_json_string_at(row, "model")));
    if (varying.gc) name = join_words(name, json_string(esc_json_string_at(row, "gc")));
    if (varying.tier) name = join_words(name, json_string(esc_json_string_at(row, "tier")));
    return name;
}

/* Fifteen digits print 0.1 as 0.1, but a case's own result has to read back exactly. */
static int digits_needed(const json_t *document) {
    const json_t *rows = esc_json_at(document, "results");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        double result = json_real_value(esc_json_at(json_array_get(rows, i), "result"));
        if (esc_to_digits(result, DBL_DIG) != result) return DBL_DECIMAL_DIG;
    }
    return DBL_DIG;
}

void esc_document_print(const json_t *document, FILE *out) {
    json_dumpf(document, out, JSON_INDENT(2) | JSON_REAL_PRECISION(digits_needed(document)));
    fputc('\n', out);
}
