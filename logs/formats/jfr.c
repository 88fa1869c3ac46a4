/* logs/formats/jfr.c: after a chunk's header come its events, each with its size and its type. Type 0 is the metadata,
 * a tree of elements, and type 1 holds constants, to which fields refer by number. The header says where those two are,
 * but they are found by walking the events, so that a chunk that is cut short can be read too. */
#include "logs/formats/jfr.h"

#include "base/arena.h"

enum { HEADER_BYTES = 68, METADATA = 0, CONSTANTS = 1 };
/* A JVM starts a new chunk at 12 MiB by default, and has a few hundred types, which nest a few deep. */
enum { MAX_CHUNK_MIB = 256, MAX_STRINGS = 1 << 18, MAX_ELEMENTS = 1 << 18, MAX_CONSTANTS = 1 << 21, MAX_DEPTH = 16 };
/* Types can be nested so that a few bytes take for ever to pass over. Real events take a few steps for each byte. */
enum { STEPS_PER_BYTE = 32 };

typedef enum { STRUCT, BYTE, INTEGER, FLOAT, DOUBLE, STRING } encoding;

typedef struct {
    const char *name;
    uint64_t type_id;
    const struct esc_jfr_type *type;
    bool is_constant, is_array;
    double unit_ns;
} field;

typedef struct esc_jfr_type {
    uint64_t id;
    const char *name;
    encoding encoding;
    ESC_LIST(field) fields;
    enum { NOT_ASKED, UNWANTED, WANTED } interest;
    size_t which;
} type;

typedef struct {
    const type *type;
    uint64_t id;
    size_t offset;
} constant;

struct esc_jfr {
    esc_bytes *bytes;
    uint64_t chunk_offset; /* in the file */
    const char *damage;    /* what was wrong, once something was */
    bool is_unfinished, has_ended;
    uint8_t *data;
    size_t capacity;

    struct {
        size_t length, next_event, at, limit; /* `at` is where reading goes on, up to `limit` */
        int64_t steps_left, elements;
        double tick_ns;
        esc_arena arena;
        ESC_LIST(const char *) strings;
        ESC_LIST(type) types; /* by id */
        ESC_LIST(constant) constants;
    } chunk;
};

static bool require(esc_jfr *r, bool holds, const char *damage) {
    if (!holds && !r->damage) r->damage = damage;
    return !r->damage;
}

/* ---- Values ---- */

static bool skip_bytes(esc_jfr *r, uint64_t count) {
    if (!require(r, count <= r->chunk.limit - r->chunk.at, "a value runs past the end of its event")) return false;
    r->chunk.at += count;
    return true;
}

static uint64_t read_byte(esc_jfr *r) { return skip_bytes(r, 1) ? r->data[r->chunk.at - 1] : 0; }

/* Seven bits a byte, the lowest first; the ninth byte has eight. */
static uint64_t read_integer(esc_jfr *r) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 56; shift += 7) {
        uint64_t byte = read_byte(r);
        value |= (byte & 127) << shift;
        if (byte < 128) return value;
    }
    return value | read_byte(r) << 56;
}

static bool take_step(esc_jfr *r) { return require(r, --r->chunk.steps_left > 0, "its types are nested absurdly"); }

enum { NULL_STRING, EMPTY_STRING, CONSTANT_STRING, UTF8_STRING, UTF16_STRING, LATIN1_STRING };

static size_t put_character(char *text, size_t length, size_t capacity, uint64_t code) {
    if (length + 3 >= capacity) return length;
    if (code >= 0xD800 && (code < 0xE000 || code > 0xFFFF)) code = 0xFFFD; /* the JVM's own names are all UTF-8 */
    if (code >= 0x800) text[length++] = (char)(0xE0 | code >> 12);
    if (code >= 0x80) text[length++] = (char)(code >= 0x800 ? 0x80 | (code >> 6 & 63) : 0xC0 | code >> 6);
    text[length++] = (char)(code >= 0x80 ? 0x80 | (code & 63) : code);
    return length;
}

/* Copies as much as fits. Returns whether it is a constant instead, whose number comes next. */
static bool read_string(esc_jfr *r, char *text, size_t capacity) {
    uint64_t form = read_byte(r), count = form >= UTF8_STRING ? read_integer(r) : 0;
    size_t length = 0, start = r->chunk.at;
    require(r, form <= LATIN1_STRING, "a string has an unknown encoding");
    if (form == UTF8_STRING && skip_bytes(r, count)) memcpy(text, r->data + start, length = MIN(count, capacity - 1));
    while (form > UTF8_STRING && count-- && take_step(r))
        length = put_character(text, length, capacity, form == LATIN1_STRING ? read_byte(r) : read_integer(r));
    text[length] = '\0';
    return form == CONSTANT_STRING;
}

static void skip_field(esc_jfr *r, const field *f, int depth);

static void skip_value(esc_jfr *r, const type *t, int depth) {
    switch (t->encoding) {
    case BYTE: skip_bytes(r, 1); break;
    case INTEGER: read_integer(r); break;
    case FLOAT: skip_bytes(r, 4); break;
    case DOUBLE: skip_bytes(r, 8); break;
    case STRING:
        if (read_string(r, (char[1]){0}, 1)) read_integer(r);
        break;
    case STRUCT:
        require(r, depth < MAX_DEPTH, "its types are nested absurdly");
        for (size_t i = 0; i < t->fields.count && !r->damage; i++) skip_field(r, &t->fields.at[i], depth + 1);
    }
}

static void skip_field(esc_jfr *r, const field *f, int depth) {
    take_step(r);
    for (uint64_t count = f->is_array ? read_integer(r) : 1; count-- && take_step(r);)
        f->is_constant ? (void)read_integer(r) : skip_value(r, f->type, depth);
}

static int by_type_and_id(const void *left, const void *right) {
    const constant *a = left, *b = right;
    return a->type != b->type ? (a->type > b->type) - (a->type < b->type) : (a->id > b->id) - (a->id < b->id);
}

static esc_jfr_value read_constant(esc_jfr *r, const type *t) {
    constant key = {t, read_integer(r)};
    const constant *found = r->chunk.constants.count ? bsearch(&key, r->chunk.constants.at, r->chunk.constants.count,
                                                               sizeof key, by_type_and_id)
                                                     : NULL;
    return (esc_jfr_value){r, found ? t : NULL, found ? found->offset : 0};
}

/* A constant lies outside the event that refers to it, so only the chunk bounds it. */
static void go_to(esc_jfr_value value) {
    value.recording->chunk.at = value.offset;
    value.recording->chunk.limit = value.recording->chunk.length;
}

esc_jfr_value esc_jfr_field(esc_jfr_value value, const char *name) {
    esc_jfr *r = value.recording;
    go_to(value);
    for (size_t i = 0; value.type && i < value.type->fields.count && !r->damage; i++) {
        const field *f = &value.type->fields.at[i];
        if (f->is_array || strcmp(f->name, name) != 0)
            skip_field(r, f, 0);
        else
            return f->is_constant ? read_constant(r, f->type) : (esc_jfr_value){r, f->type, r->chunk.at, f->unit_ns};
    }
    return (esc_jfr_value){r};
}

static int64_t number_of(esc_jfr_value value) {
    if (!value.type || value.type->encoding != INTEGER) return ESC_UNMEASURED;
    go_to(value);
    uint64_t number = read_integer(value.recording);
    return number >> 60 ? ESC_UNMEASURED : (int64_t)number;
}

int64_t esc_jfr_number(esc_jfr_value value, const char *name) { return number_of(esc_jfr_field(value, name)); }

static int64_t ns_of(double count, double unit_ns) {
    return count >= 0 && unit_ns > 0 && count * unit_ns < 0x1p60 ? llround(count * unit_ns) : ESC_UNMEASURED;
}

int64_t esc_jfr_ns(esc_jfr_value value, const char *name) {
    esc_jfr_value time = esc_jfr_field(value, name);
    return ns_of((double)number_of(time), time.unit_ns);
}

void esc_jfr_text(esc_jfr_value value, const char *name, char text[ESC_CAUSE_BYTES]) {
    *text = '\0';
    value = esc_jfr_field(value, name);
    for (int depth = 0; value.type && depth < MAX_DEPTH; depth++) {
        go_to(value);
        if (value.type->encoding == STRUCT && value.type->fields.count)
            value = esc_jfr_field(value, value.type->fields.at[0].name);
        else if (value.type->encoding == STRING && read_string(value.recording, text, ESC_CAUSE_BYTES))
            value = read_constant(value.recording, value.type);
        else
            return;
    }
}

/* ---- Metadata ---- */

static const char *read_word(esc_jfr *r) {
    uint64_t index = read_integer(r);
    return require(r, index < r->chunk.strings.count, "its metadata is damaged") ? r->chunk.strings.at[index] : "";
}

typedef struct {
    const char *tag, *name, *id, *class, *value;
    bool is_constant, is_array;
} element;

static element read_attributes(esc_jfr *r) {
    element e = {read_word(r), "", "", "", ""};
    for (uint64_t count = read_integer(r); count-- && !r->damage;) {
        const char *key = read_word(r), *value = read_word(r);
        if (strcmp(key, "name") == 0) e.name = value;
        if (strcmp(key, "id") == 0) e.id = value;
        if (strcmp(key, "class") == 0) e.class = value;
        if (strcmp(key, "value") == 0) e.value = value;
        e.is_constant |= strcmp(key, "constantPool") == 0 && strcmp(value, "true") == 0;
        e.is_array |= strcmp(key, "dimension") == 0 && strcmp(value, "0") != 0;
    }
    return e;
}

static encoding encoding_of(const char *name) {
    static const struct {
        const char *name;
        encoding encoding;
    } primitives[] = {{"boolean", BYTE},  {"byte", BYTE},     {"char", INTEGER},
                      {"short", INTEGER}, {"int", INTEGER},   {"long", INTEGER},
                      {"float", FLOAT},   {"double", DOUBLE}, {"java.lang.String", STRING}};
    for (size_t i = 0; i < ESC_COUNT(primitives); i++)
        if (strcmp(name, primitives[i].name) == 0) return primitives[i].encoding;
    return STRUCT;
}

/* The value of a Timespan or a Timestamp annotation. */
static double unit_of(const esc_jfr *r, const char *value) {
    static const char *const units[] = {"NANOSECONDS", "MICROSECONDS", "MILLISECONDS", "SECONDS"};
    for (size_t i = 0; i < ESC_COUNT(units); i++)
        if (strcmp(value, units[i]) == 0) return pow(1000, (double)i);
    return strcmp(value, "TICKS") == 0 ? r->chunk.tick_ns : 0;
}

static void read_element(esc_jfr *r, const char *parent, int depth) {
    element e = read_attributes(r);
    if (!require(r, depth < MAX_DEPTH && r->chunk.elements++ < MAX_ELEMENTS, "its metadata is absurdly large")) return;
    type *latest = r->chunk.types.count ? &r->chunk.types.at[r->chunk.types.count - 1] : NULL;
    if (strcmp(e.tag, "class") == 0)
        ESC_PUSH(&r->chunk.arena, r->chunk.types, (type){strtoull(e.id, NULL, 10), e.name, encoding_of(e.name)});
    else if (latest && strcmp(e.tag, "field") == 0)
        ESC_PUSH(&r->chunk.arena, latest->fields,
                 (field){e.name, strtoull(e.class, NULL, 10), NULL, e.is_constant, e.is_array});
    else if (latest && latest->fields.count && strcmp(parent, "field") == 0 && unit_of(r, e.value))
        latest->fields.at[latest->fields.count - 1].unit_ns = unit_of(r, e.value);
    for (uint64_t count = read_integer(r); count-- && !r->damage;) read_element(r, e.tag, depth + 1);
}

static int by_id(const void *left, const void *right) {
    const type *a = left, *b = right;
    return (a->id > b->id) - (a->id < b->id);
}

static type *find_type(const esc_jfr *r, uint64_t id) {
    return bsearch(&(type){id}, r->chunk.types.at, r->chunk.types.count, sizeof(type), by_id);
}

/* Metadata and constants both start with a time, a duration and a number. */
static void skip_preamble(esc_jfr *r) {
    for (int i = 0; i < 3; i++) read_integer(r);
}

static void read_metadata(esc_jfr *r) {
    skip_preamble(r);
    uint64_t count = read_integer(r);
    require(r, count <= MAX_STRINGS, "its metadata is absurdly large");
    for (char text[ESC_CAUSE_BYTES]; count-- && !r->damage;) {
        read_string(r, text, sizeof text);
        ESC_PUSH(&r->chunk.arena, r->chunk.strings, esc_arena_copy(&r->chunk.arena, text, strlen(text) + 1));
    }
    read_element(r, "", 0);
    if (!require(r, r->chunk.types.count, "its metadata is damaged")) return;
    qsort(r->chunk.types.at, r->chunk.types.count, sizeof(type), by_id);
    for (const type *t = r->chunk.types.at; t < r->chunk.types.at + r->chunk.types.count; t++)
        for (size_t i = 0; i < t->fields.count; i++) {
            t->fields.at[i].type = find_type(r, t->fields.at[i].type_id);
            require(r, t->fields.at[i].type, "a field has a type that its metadata lacks");
        }
}

int64_t esc_jfr_type_id(const esc_jfr *r, const char *name) {
    for (size_t i = 0; i < r->chunk.types.count; i++)
        if (strcmp(r->chunk.types.at[i].name, name) == 0) return (int64_t)(r->chunk.types.at[i].id & INT64_MAX);
    return ESC_UNMEASURED;
}

/* Most constants are stack traces and their methods. Only names and threads are ever looked up. */
static void read_constants(esc_jfr *r) {
    skip_preamble(r);
    skip_bytes(r, 1);
    for (uint64_t pools = read_integer(r); pools-- && !r->damage;) {
        const type *t = find_type(r, read_integer(r));
        if (!require(r, t, "a constant has a type that its metadata lacks") || !t) return;
        bool is_kept = strcmp(t->name, "java.lang.Thread") == 0 ||
                       (t->fields.count <= 1 && strcmp(t->name, "jdk.types.Symbol") != 0);
        for (uint64_t count = read_integer(r); count-- && !r->damage;) {
            constant found = {t, read_integer(r)};
            found.offset = r->chunk.at;
            if (is_kept &&
                require(r, r->chunk.constants.count < MAX_CONSTANTS, "a chunk passes the limit of two million names"))
                ESC_PUSH(&r->chunk.arena, r->chunk.constants, found);
            skip_value(r, t, 0);
        }
    }
}

/* ---- Chunks ---- */

/* Goes into the next event, and returns false if there is no whole one. */
static bool enter_event(esc_jfr *r, uint64_t *type_id) {
    enum { MOST_SIZE_BYTES = 9 };
    size_t start = r->chunk.at = r->chunk.next_event, left = r->chunk.length - start;
    r->chunk.limit = r->chunk.length;
    if (!left || r->damage || (r->has_ended && left < MOST_SIZE_BYTES)) return false;
    uint64_t size = read_integer(r);
    if (r->has_ended && size > left) return false;
    if (!require(r, size <= left && start + size > r->chunk.at, "an event's size makes no sense")) return false;
    r->chunk.limit = r->chunk.next_event = start + size;
    *type_id = read_integer(r);
    return !r->damage;
}

/* Memory grows only as bytes arrive, whatever size the header claims. Returns how many there are now. */
static size_t read_up_to(esc_jfr *r, size_t length, size_t wanted) {
    for (size_t more = 1; length < wanted && more; length += more) {
        if (length == r->capacity) {
            r->capacity = MAX(HEADER_BYTES, MIN(2 * r->capacity, wanted));
            r->data = esc_checked(realloc(r->data, r->capacity));
        }
        more = esc_bytes_read(r->bytes, r->data + length, MIN(wanted, r->capacity) - length);
    }
    r->has_ended = length < wanted;
    return length;
}

static uint64_t big_endian(const esc_jfr *r, size_t offset, size_t width) {
    uint64_t value = 0;
    for (size_t i = 0; i < width; i++) value = value << 8 | r->data[offset + i];
    return value;
}

static bool read_chunk(esc_jfr *r, esc_jfr_chunk *chunk) {
    enum { MAJOR = 4, SIZE = 8, DATE = 32, DURATION = 40, TICKS = 48, TICKS_PER_S = 56, STATE = 64, FLAGS = 67 };
    size_t length = read_up_to(r, 0, HEADER_BYTES);
    r->is_unfinished |= length && r->has_ended;
    if (r->has_ended) return false;
    uint64_t size = big_endian(r, SIZE, 8), major = big_endian(r, MAJOR, 2);
    require(r, memcmp(r->data, "FLR", sizeof "FLR") == 0, "a chunk does not start where one should");
    require(r, major != 0, "it has the format of Oracle's JDK 7 and 8, which is not read");
    require(r, major <= 2, "it has a format version after 2, which is not read");
    require(r, r->data[FLAGS] & 1, "its integers are not compressed, which is not read");
    require(r, size >= HEADER_BYTES, "a chunk's size makes no sense");
    require(r, size <= MAX_CHUNK_MIB << 20, "a chunk's size passes the limit of 256 MiB");
    r->chunk.tick_ns = 1e9 / (double)MAX(1, big_endian(r, TICKS_PER_S, 8));
    int64_t start_ns = ns_of((double)big_endian(r, TICKS, 8), r->chunk.tick_ns);
    uint64_t date_ns = big_endian(r, DATE, 8), duration_ns = big_endian(r, DURATION, 8);
    if (!require(r, start_ns >= 0 && date_ns < ESC_LATEST_NS && duration_ns >> 60 == 0, "its clock makes no sense"))
        return false;
    *chunk = (esc_jfr_chunk){start_ns, start_ns + (int64_t)duration_ns, (int64_t)date_ns};
    bool is_open = r->data[STATE];
    r->chunk.length = read_up_to(r, HEADER_BYTES, size);
    r->chunk.steps_left = (int64_t)r->chunk.length * STEPS_PER_BYTE;
    if (r->has_ended) chunk->end_ns = start_ns;
    r->is_unfinished |= r->has_ended || is_open;
    r->has_ended |= is_open; /* what follows in the file is not yet part of any chunk */
    return true;
}

bool esc_jfr_next_chunk(esc_jfr *r, esc_jfr_chunk *chunk) {
    if (r->damage || r->has_ended) return false;
    r->chunk_offset += r->chunk.length;
    esc_arena_release(&r->chunk.arena);
    memset(&r->chunk, 0, sizeof r->chunk);
    if (!read_chunk(r, chunk)) return false;

    uint64_t type_id;
    size_t metadata = 0; /* the last is the fullest */
    for (size_t start = r->chunk.next_event = HEADER_BYTES; enter_event(r, &type_id); start = r->chunk.next_event)
        if (type_id == METADATA) metadata = start;
    r->chunk.next_event = metadata;
    if (!require(r, metadata || r->has_ended, "a chunk has no metadata") || !metadata || !enter_event(r, &type_id))
        return false;
    read_metadata(r);
    for (r->chunk.next_event = HEADER_BYTES; enter_event(r, &type_id);)
        if (type_id == CONSTANTS) read_constants(r);
    if (r->chunk.constants.count)
        qsort(r->chunk.constants.at, r->chunk.constants.count, sizeof(constant), by_type_and_id);
    r->chunk.next_event = HEADER_BYTES;
    return !r->damage;
}

bool esc_jfr_next_event(esc_jfr *r, const char *const *names, size_t *which, esc_jfr_value *event) {
    for (uint64_t type_id; enter_event(r, &type_id);) {
        type *t = type_id > CONSTANTS ? find_type(r, type_id) : NULL;
        if (!t) continue;
        if (t->interest == NOT_ASKED) {
            while (names[t->which] && strcmp(names[t->which], t->name) != 0) t->which++;
            t->interest = names[t->which] ? WANTED : UNWANTED;
        }
        if (t->interest == UNWANTED) continue;
        *which = t->which;
        *event = (esc_jfr_value){r, t, r->chunk.at};
        skip_value(r, t, 0); /* to see that its fields lie inside it */
        return !r->damage;
    }
    return false;
}

esc_jfr *esc_jfr_open(esc_bytes *bytes) {
    esc_jfr *r = esc_checked(calloc(1, sizeof *r));
    r->bytes = bytes;
    return r;
}

bool esc_jfr_is_unfinished(const esc_jfr *r) { return r->is_unfinished; }

esc_status esc_jfr_close(esc_jfr *r, esc_error *err) {
    esc_status status =
        !r->damage
            ? ESC_OK
            : esc_fail(err, ESC_E_INPUT, "cannot read the flight recording (JFR) %s: %s (in the chunk at byte %llu)",
                       esc_bytes_name(r->bytes), r->damage, (unsigned long long)r->chunk_offset);
    esc_arena_release(&r->chunk.arena);
    free(r->data);
    free(r);
    return status;
}
