#include "report/document/keys.h"

#include "analysis/pauses.h"
#include "report/document/document.h"

#include <string.h>

const char *const esc_pause_kind_names[] = {[ESC_GC_YOUNG] = "young", [ESC_GC_FULL] = "full", [ESC_GC_STEP] = "other"};

bool esc_scalar_equal(esc_scalar a, esc_scalar b) {
    return a.kind == b.kind && a.integer == b.integer && a.number == b.number &&
           (!a.text || strcmp(a.text, b.text) == 0);
}

json_t *esc_scalar_json(esc_scalar value) {
    switch (value.kind) {
    case ESC_SCALAR_BOOL: return json_boolean(value.integer);
    case ESC_SCALAR_INTEGER: return json_integer(value.integer);
    case ESC_SCALAR_NUMBER: return esc_json_exact(value.number);
    default: return esc_text_json(value.text);
    }
}

static size_t item_offset(const esc_key *list, size_t index) {
    return offsetof(esc_numbers, at) + index * list->item_bytes;
}

static bool is_measured(const esc_key *key, const void *value) {
    if (key->capacity) return *(const size_t *)value > 0;
    if (key->count_bytes || key->form == ESC_JSON_TEXT) return *(const void *const *)value;
    if (key->members) return is_measured(key->members, (const char *)value + key->members->offset);
    if (key->form == ESC_JSON_SCALAR) return ((const esc_scalar *)value)->kind != ESC_SCALAR_NONE;
    return key->form == ESC_JSON_BOOL ? *(const bool *)value : isfinite(*(const double *)value);
}

static json_t *write_item(const esc_key *key, const void *value) {
    const double *number = value;
    switch (key->form) {
    case ESC_JSON_WHOLE: return isfinite(*number) ? json_integer((json_int_t)*number) : json_null();
    case ESC_JSON_REAL: return esc_json_real(*number);
    case ESC_JSON_ROUNDED: return esc_json_rounded(*number);
    case ESC_JSON_NUMBER: return isfinite(*number) ? esc_json_exact(*number) : json_null();
    case ESC_JSON_KIND: return isfinite(*number) ? json_string(esc_pause_kind_names[(size_t)*number]) : json_null();
    case ESC_JSON_BOOL: return json_boolean(*(const bool *)value);
    case ESC_JSON_TEXT: return esc_text_json(*(const char *const *)value);
    case ESC_JSON_INT: return json_integer(*(const int *)value);
    case ESC_JSON_COUNT: return json_integer((json_int_t) * (const uint64_t *)value);
    case ESC_JSON_COUNT_OR_NULL:
        return *(const uint64_t *)value ? json_integer((json_int_t) * (const uint64_t *)value) : json_null();
    case ESC_JSON_SCALAR: return esc_scalar_json(*(const esc_scalar *)value);
    case ESC_JSON_BLANK: return json_null();
    default: break;
    }
    json_t *object = json_object();
    esc_keys_write(key->members, value, object);
    return object;
}

static json_t *write_list(const esc_key *key, const char *record) {
    const void *list = record + key->offset, *counter = key->capacity ? list : record + key->count_offset;
    size_t count = key->count_bytes == sizeof(uint32_t) ? *(const uint32_t *)counter : *(const size_t *)counter;
    const char *items = key->capacity ? (const char *)list + item_offset(key, 0) : *(const char *const *)list;
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++) json_array_append_new(array, write_item(key, items + i * key->item_bytes));
    return array;
}

void esc_keys_write(const esc_key *keys, const void *record, json_t *object) {
    for (const esc_key *key = keys; key->name; key++) {
        const void *value = (const char *)record + key->offset;
        if (key->is_optional && !is_measured(key, value)) continue;
        if (key->form == ESC_JSON_OBJECT_OR_NULL && !is_measured(key, value))
            json_object_set_new(object, key->name, json_null());
        else
            json_object_set_new(object, key->name, key->item_bytes ? write_list(key, record) : write_item(key, value));
    }
}

static double kind_named(const char *name) {
    for (size_t kind = 0; name && kind < ESC_PAUSE_KINDS; kind++)
        if (strcmp(name, esc_pause_kind_names[kind]) == 0) return (double)kind;
    return NAN;
}

static void read_item(const esc_key *key, const json_t *json, void *value) {
    if (key->count_bytes || key->form >= ESC_JSON_INT) return;
    if (key->members)
        esc_keys_read(key->members, json, value);
    else if (key->form == ESC_JSON_BOOL)
        *(bool *)value = json_is_true(json);
    else if (key->form == ESC_JSON_TEXT)
        *(const char **)value = json_string_value(json);
    else
        *(double *)value = key->form == ESC_JSON_KIND ? kind_named(json_string_value(json)) : esc_json_number(json);
}

/* Items past the end are read too, as not measured, because lists that belong together may differ in length. */
static void read_list(const esc_key *key, const json_t *array, void *list) {
    *(size_t *)list = MIN(json_array_size(array), key->capacity);
    for (size_t i = 0; i < key->capacity; i++)
        read_item(key, json_array_get(array, i), (char *)list + item_offset(key, i));
}

void esc_keys_read(const esc_key *keys, const json_t *object, void *record) {
    for (const esc_key *key = keys; key->name; key++)
        (key->capacity ? read_list : read_item)(key, json_object_get(object, key->name), (char *)record + key->offset);
}

bool esc_keys_have(const esc_key *keys, const char *name) {
    for (const esc_key *key = keys; key && key->name; key++)
        if (strcmp(key->name, name) == 0 || esc_keys_have(key->members, name)) return true;
    return false;
}
