/* report/views/profile.c: a gzipped protocol buffer. The numbers of the fields are those of pprof's profile.proto.
 * A site is one sample. Its stack is the allocation, under the user's line if it lies in the library. */
#include "report/views/profile.h"

#include "base/arena.h"
#include "base/output.h"

#include <string.h>
#include <zlib.h>

enum { VARINT = 0, DELIMITED = 2 };
enum { SAMPLE_TYPE = 1, SAMPLE, MAPPING, LOCATION, FUNCTION, STRING_TABLE, DEFAULT_SAMPLE_TYPE = 14 };
enum { TYPE = 1, UNIT };
enum { LOCATION_ID = 1, VALUE, LABEL };
enum { ID = 1, MAPPING_FILE = 5, HAS_FUNCTIONS = 7, HAS_FILE_NAMES, HAS_LINE_NUMBERS };
enum { MAPPING_ID = 2, LINE = 4 };
enum { FUNCTION_ID = 1, LINE_NUMBER };
enum { NAME = 2, FILE_NAME = 4 };

typedef ESC_LIST(uint8_t) message;

typedef struct {
    message whole;
    json_t *strings, *functions, *locations; /* each from its text to its number */
    esc_arena memory;
} profile;

static void put_varint(profile *p, message *m, uint64_t value) {
    for (; value >= 0x80; value >>= 7) ESC_PUSH(&p->memory, *m, (uint8_t)(value | 0x80));
    ESC_PUSH(&p->memory, *m, (uint8_t)value);
}

static void put_number(profile *p, message *m, unsigned field, uint64_t value) {
    put_varint(p, m, field << 3 | VARINT);
    put_varint(p, m, value);
}

static void put_bytes(profile *p, message *m, unsigned field, const void *bytes, size_t count) {
    put_varint(p, m, field << 3 | DELIMITED);
    put_varint(p, m, count);
    for (size_t i = 0; i < count; i++) ESC_PUSH(&p->memory, *m, ((const uint8_t *)bytes)[i]);
}

/* Numbers the keys from `first`, and says whether this one is new. */
static bool intern(json_t *table, const char *key, json_int_t first, uint64_t *number) {
    bool is_new = !json_object_get(table, key);
    if (is_new) json_object_set_new_nocheck(table, key, json_integer(first + (json_int_t)json_object_size(table)));
    *number = (uint64_t)json_integer_value(json_object_get(table, key));
    return is_new;
}

static uint64_t string_number(profile *p, const char *text) {
    uint64_t number;
    if (intern(p->strings, text, 0, &number)) put_bytes(p, &p->whole, STRING_TABLE, text, strlen(text));
    return number;
}

/* A value's type and a label are each two strings, in fields 1 and 2. */
static void put_pair(profile *p, message *m, unsigned field, const char *first, const char *second) {
    message pair = {0};
    put_number(p, &pair, TYPE, string_number(p, first));
    put_number(p, &pair, UNIT, string_number(p, second));
    put_bytes(p, m, field, pair.at, pair.count);
}

static uint64_t location_of(profile *p, const char *name, const char *file, uint64_t line_number) {
    uint64_t function_id, location_id;
    if (intern(p->functions, esc_arena_format(&p->memory, "%s\n%s", name, file), 1, &function_id)) {
        message function = {0};
        put_number(p, &function, ID, function_id);
        put_number(p, &function, NAME, string_number(p, name));
        put_number(p, &function, FILE_NAME, string_number(p, file));
        put_bytes(p, &p->whole, FUNCTION, function.at, function.count);
    }
    if (intern(p->locations, esc_arena_format(&p->memory, "%ju:%ju", function_id, line_number), 1, &location_id)) {
        message location = {0}, line = {0};
        put_number(p, &line, FUNCTION_ID, function_id);
        put_number(p, &line, LINE_NUMBER, line_number);
        put_number(p, &location, ID, location_id);
        put_number(p, &location, MAPPING_ID, 1);
        put_bytes(p, &location, LINE, line.at, line.count);
        put_bytes(p, &p->whole, LOCATION, location.at, location.count);
    }
    return location_id;
}

static uint64_t whole(double figure) { return figure > 0 ? (uint64_t)llround(figure) : 0; }

static void put_site(profile *p, const json_t *site, double ops, const char *row_name) {
    uint64_t values[] = {whole(esc_json_number_at(site, "objects_per_op") * ops),
                         whole(esc_json_number_at(site, "bytes")), whole(esc_json_number_at(site, "live_objects")),
                         whole(esc_json_number_at(site, "live_bytes"))};
    if (!values[1] && !values[3]) return;
    message sample = {0};
    uint64_t made = location_of(p, esc_json_string_at(site, "function"), esc_json_string_at(site, "file"),
                                whole(esc_json_number_at(site, "line")));
    uint64_t users = location_of(p, esc_json_string_at(site, "user_function"), esc_json_string_at(site, "user_file"),
                                 whole(esc_json_number_at(site, "user_line")));
    put_number(p, &sample, LOCATION_ID, made);
    if (users != made) put_number(p, &sample, LOCATION_ID, users);
    for (size_t i = 0; i < ESC_COUNT(values); i++) put_number(p, &sample, VALUE, values[i]);
    put_pair(p, &sample, LABEL, "row", row_name);
    put_pair(p, &sample, LABEL, "type", esc_json_string_at(site, "type"));
    if (*esc_json_string_at(site, "held_by"))
        put_pair(p, &sample, LABEL, "held_by", esc_json_string_at(site, "held_by"));
    put_bytes(p, &p->whole, SAMPLE, sample.at, sample.count);
}

/* The mapping says that names are here already, so that pprof looks for no executable. */
static void put_opening(profile *p) {
    string_number(p, "");
    put_pair(p, &p->whole, SAMPLE_TYPE, "alloc_objects", "count");
    put_pair(p, &p->whole, SAMPLE_TYPE, "alloc_space", "bytes");
    put_pair(p, &p->whole, SAMPLE_TYPE, "inuse_objects", "count");
    put_pair(p, &p->whole, SAMPLE_TYPE, "inuse_space", "bytes");
    put_number(p, &p->whole, DEFAULT_SAMPLE_TYPE, string_number(p, "inuse_space"));
    message mapping = {0};
    put_number(p, &mapping, ID, 1);
    put_number(p, &mapping, MAPPING_FILE, string_number(p, "escapement"));
    for (unsigned field = HAS_FUNCTIONS; field <= HAS_LINE_NUMBERS; field++) put_number(p, &mapping, field, 1);
    put_bytes(p, &p->whole, MAPPING, mapping.at, mapping.count);
}

/* base/output.c knows an earlier profile by this header, which therefore has no zero byte before its name. */
static void write_gzipped(profile *p, FILE *out) {
    enum { GZIP_WINDOW_BITS = 16 + MAX_WBITS, UNIX = 3, HEADER_BYTES = 64 };
    gz_header header = {.time = 0x01010101, .os = UNIX, .name = (Bytef *)"escapement.pprof"};
    z_stream stream = {.next_in = p->whole.at, .avail_in = p->whole.count};
    if (deflateInit2(&stream, Z_BEST_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS, MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY) !=
        Z_OK)
        esc_checked(NULL);
    deflateSetHeader(&stream, &header);
    stream.avail_out = (uInt)deflateBound(&stream, p->whole.count) + HEADER_BYTES;
    Bytef *packed = stream.next_out = esc_arena_take(&p->memory, stream.avail_out);
    deflate(&stream, Z_FINISH);
    fwrite(packed, 1, stream.total_out, out);
    deflateEnd(&stream);
}

esc_status esc_profile_write(const json_t *document, const char *path, esc_error *err) {
    esc_output output;
    if (esc_output_open_profile(path, &output, err) != ESC_OK) return ESC_E_INPUT;
    json_auto_t *strings = json_object(), *functions = json_object(), *locations = json_object();
    profile p = {.strings = strings, functions, locations};
    put_opening(&p);
    const json_t *rows = esc_json_at(document, "results");
    esc_varying varying = esc_rows_varying(rows);
    ESC_JSON_EACH (rows, r, row) {
        json_auto_t *name = esc_row_name(row, varying);
        ESC_JSON_EACH (esc_json_at(row, "sites"), s, site)
            put_site(&p, site, esc_json_number_at(row, "ops"), json_string_value(name));
    }
    write_gzipped(&p, output.file);
    esc_arena_release(&p.memory);
    return esc_output_close_page(path, &output, err);
}
