#include "logs/input/json.h"

#include "logs/scan.h"

#include <jansson.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* Jansson holds a whole document in memory, at up to 250 bytes a value. JSON lines have no such limit. */
enum { MAX_DOCUMENT_MIB = 64, MAX_VALUES = 2000000, MAX_WRAPPINGS = 4, SOURCE_BYTES = 256 };
enum { LENIENT = JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL }; /* so that no huge id or stray NUL loses a record */

typedef struct {
    esc_line_sink sink;
    esc_line line;
    int wrappings;
    esc_error *err;
} unwrapping;

static bool starts_like_json(const char *at) {
    if (*at != '{' && (*at != '[' || esc_is_digit(at[1]))) return false;
    char next = at[1 + strspn(at + 1, " \t\n")];
    return next == '"' || (*at == '[' && (next == '{' || next == '['));
}

static const json_t *first_string(const json_t *object, const char *const *keys) {
    for (; *keys; keys++)
        if (json_is_string(json_object_get(object, *keys))) return json_object_get(object, *keys);
    return NULL;
}

/* Such as "api-7d9f/app". Stores keep these names beside the message, or in an object of labels. */
static bool name_source(const json_t *object, char source[SOURCE_BYTES]) {
    static const char *const places[] = {"pod_name", "pod", "logStreamName", "logStream", "hostname", "host", NULL};
    static const char *const programs[] = {"container_name", "container", "CONTAINER_NAME",
                                           "container_id",   "_PID",      NULL};
    static const char *const labels[] = {"kubernetes", "resource", "labels", "stream"};
    for (size_t i = 0; i < ESC_COUNT(labels); i++) {
        const json_t *inner = json_object_get(object, labels[i]);
        if (json_is_object(inner) && name_source(inner, source)) return true;
    }
    const char *place = json_string_value(first_string(object, places));
    const char *program = json_string_value(first_string(object, programs));
    if (place || program)
        snprintf(source, SOURCE_BYTES, "%s%s%s", place ? place : "", place && program ? "/" : "",
                 program ? program : "");
    return place || program;
}

/* ---- Half a character ---- */

enum { ESCAPE_BYTES = sizeof "\\ud83d" - 1, PAIR_BYTES = 2 * ESCAPE_BYTES };

static bool is_surrogate(const char *at, const char *third_digits) {
    return strnlen(at, ESCAPE_BYTES) == ESCAPE_BYTES && at[0] == '\\' && at[1] == 'u' && (at[2] | 0x20) == 'd' &&
           strchr(third_digits, at[3]);
}

/* Copies a character or an escape, of up to PAIR_BYTES, and returns its length. JSON allows half of a surrogate pair,
 * which is what a store leaves when it cuts a line inside an emoji. Jansson does not, so that becomes U+FFFD. */
static size_t copy_mended(char *to, const char *from) {
    static const char high[] = "89abAB", low[] = "cdefCDEF";
    *to = *from;
    if (*from != '\\' || !from[1]) return 1;
    bool is_pair = is_surrogate(from, high) && is_surrogate(from + ESCAPE_BYTES, low);
    bool is_half = !is_pair && (is_surrogate(from, high) || is_surrogate(from, low));
    size_t length = is_pair ? PAIR_BYTES : is_half ? ESCAPE_BYTES : 2;
    memcpy(to, is_half ? "\\ufffd" : from, length);
    return length;
}

static json_t *parse(const char *text, size_t length, size_t flags, json_error_t *error) {
    json_t *value = json_loadb(text, length, flags, error);
    if (value || !strcasestr(text, "\\ud")) return value;
    char *mended = esc_checked(malloc(length + PAIR_BYTES));
    for (size_t at = 0; at < length;) at += copy_mended(mended + at, text + at);
    value = json_loadb(mended, length, flags, error);
    free(mended);
    return value;
}

/* ---- Lines ---- */

static esc_status unwrap_value(unwrapping *u, json_t *value, const char *source);

/* Fluentd and Fluent Bit write a time and a tag before the record. */
static const char *find_record(const char *text, size_t length) {
    if (length < 2 || (text[length - 1] != '}' && text[length - 2] != '}')) return NULL;
    const char *record = esc_find(text + 1, "{\""), *bracket = strchr(text + 1, '[');
    bool is_first = record && (!bracket || bracket > record) && *text != '{';
    return is_first && !esc_starts_with(text, "[pod/") && esc_find(record, "\"log\":") ? record : NULL;
}

static inline esc_status pass_on(unwrapping *u, const char *text, size_t length, const char *source) {
    u->line.text = text;
    u->line.length = length;
    u->line.source = source;
    return u->sink.take(u->sink.context, &u->line, u->err);
}

/* What is not JSON after all, such as a cut last line, is passed on as it is. */
static esc_status unwrap_line(unwrapping *u, const char *text, size_t length, const char *source) {
    const char *json = starts_like_json(text) ? text : find_record(text, length);
    size_t flags = LENIENT | (json == text ? 0 : JSON_DISABLE_EOF_CHECK);
    json_t *value = json && u->wrappings < MAX_WRAPPINGS && length < ESC_MAX_LINE_BYTES
                        ? parse(json, length - (size_t)(json - text), flags, NULL)
                        : NULL;
    if (!value) return pass_on(u, text, length, source);
    u->wrappings++;
    esc_status status = unwrap_value(u, value, source);
    u->wrappings--;
    json_decref(value);
    return status;
}

/* A quick test, which nearly all lines of a plain log fail. */
static inline bool may_be_wrapped(const char *text, size_t length) {
    bool opens = *text == '{' || (*text == '[' && !esc_is_digit(text[1]) && (text[1] < 'A' || text[1] > 'Z'));
    return opens || (length >= 2 && (text[length - 1] == '}' || text[length - 2] == '}'));
}

static esc_status unwrap_message(unwrapping *u, const json_t *message, const char *source) {
    char *copy = esc_checked(strdup(json_string_value(message))), *rest = copy;
    esc_status status = ESC_OK;
    for (char *line; status == ESC_OK && (line = strsep(&rest, "\r\n"));) {
        size_t length = esc_input_tidy(line);
        if (length) status = unwrap_line(u, line, length, source);
    }
    free(copy);
    return status;
}

static esc_status unwrap_value(unwrapping *u, json_t *value, const char *source) {
    static const char *const messages[] = {"log",  "message", "textPayload", "MESSAGE", "@message",
                                           "_raw", "line",    "msg",         NULL};
    /* A string of one word is a name or a time stamp. A no-break space, which ends with A0, parts words too. */
    if (json_is_string(value))
        return strpbrk(json_string_value(value), " \xA0") ? unwrap_message(u, value, source) : ESC_OK;
    esc_status status = ESC_OK;
    for (size_t i = 0; i < json_array_size(value) && status == ESC_OK; i++)
        status = unwrap_value(u, json_array_get(value, i), source);
    if (!json_is_object(value)) return status;

    char named[SOURCE_BYTES];
    if (name_source(value, named)) source = named;
    const json_t *message = first_string(value, messages);
    if (message) return unwrap_message(u, message, source);
    for (void *at = json_object_iter(value); at && status == ESC_OK; at = json_object_iter_next(value, at))
        status = unwrap_value(u, json_object_iter_value(at), source);
    return status;
}

/* ---- Documents, which span lines or are too long for one ---- */

static bool starts_document(const char *text) {
    if (!starts_like_json(text)) return false;
    json_error_t error;
    size_t length = strlen(text), first_line = strcspn(text, "\n");
    /* The buffer may end inside a character. */
    while (length && (signed char)text[length - 1] < 0) length--;
    json_t *value = parse(text, length, JSON_DISABLE_EOF_CHECK | LENIENT, &error);
    json_decref(value);
    return value ? (size_t)error.position > first_line : (size_t)error.position >= length;
}

typedef struct {
    esc_input *input;
    size_t bytes, values;
    int64_t lines;
} document;

static bool is_too_large(const document *d) { return d->bytes >> 20 >= MAX_DOCUMENT_MIB || d->values > MAX_VALUES; }

/* Up to the next place where the document could end, so that Jansson takes nothing of what follows it. */
static size_t supply(void *buffer, size_t capacity, void *context) {
    document *d = context;
    const char *text = esc_input_peek_far(d->input);
    size_t length = 0;
    while (length + PAIR_BYTES <= capacity && text[length]) {
        char c = text[length];
        length += copy_mended((char *)buffer + length, text + length);
        d->values += c == ',' || c == '[' || c == '{';
        d->lines += c == '\n';
        if (c == '}' || c == ']') break;
    }
    esc_input_take(d->input, length);
    d->bytes += length;
    return is_too_large(d) ? (size_t)-1 : length;
}

static esc_status unwrap_document(unwrapping *u, esc_input *input) {
    document d = {.input = input};
    json_error_t error;
    json_t *value = json_load_callback(supply, &d, JSON_DISABLE_EOF_CHECK | LENIENT, &error);
    esc_status status;
    if (is_too_large(&d)) {
        status = esc_fail(u->err, ESC_E_INPUT,
                          "%s passes the limit of %d MiB or %d values for one JSON document; export it as JSON lines",
                          u->line.file, MAX_DOCUMENT_MIB, MAX_VALUES);
    } else if (!value) {
        status = esc_fail(u->err, ESC_E_INPUT, "%s:%lld: not valid JSON: %s", u->line.file,
                          (long long)u->line.number + error.line, error.text);
    } else {
        u->line.number++;
        status = unwrap_value(u, value, "");
        u->line.number += d.lines - 1;
    }
    json_decref(value);
    return status;
}

static const char *skip_blanks(unwrapping *u, esc_input *input) {
    for (const char *text;; esc_input_take(input, 1)) {
        text = esc_input_peek(input);
        if (!*text || !strchr(" \t\n" BYTE_ORDER_MARK, *text)) return esc_input_peek_far(input);
        u->line.number += *text == '\n';
    }
}

esc_status esc_json_unwrap_lines(esc_input *input, bool look_ahead, esc_line_sink sink, esc_error *err) {
    unwrapping u = {.sink = sink, .line = {.file = esc_input_name(input)}, .err = err};
    esc_status status = ESC_OK;
    while (status == ESC_OK && look_ahead && starts_document(skip_blanks(&u, input)))
        status = unwrap_document(&u, input);
    size_t length;
    for (const char *text; status == ESC_OK && (text = esc_input_line(input, &length, &u.line.number));) {
        const char *start = text;
        while (*text == ' ') text++;
        while (*text && (signed char)*text <= ' ') text++; /* other indentation, or a byte-order mark */
        length -= (size_t)(text - start);
        if (length)
            status = may_be_wrapped(text, length) ? unwrap_line(&u, text, length, "") : pass_on(&u, text, length, "");
    }
    return status;
}
