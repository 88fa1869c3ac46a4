/* logs/formats/nettrace.c: the container of .NET's EventPipe traces, in format versions 4 and 5.
 *
 * A header is followed by named objects. A "Trace" gives the clock, a "MetadataBlock" says which provider's event each
 * number stands for, and an "EventBlock" holds the events, whose headers list only what differs from the one before. */
#include "logs/formats/dotnet.h"

#include <search.h>
#include <time.h>

/* The runtime writes blocks of about 100 KB, and numbers its kinds of event from 1. */
enum { MAX_BLOCK_MIB = 16, MAX_METADATA_ID = 1 << 16, MAX_THREADS = 1 << 16, NEWEST_VERSION = 5 };

enum { TAG_END_OF_TRACE = 1, TAG_BEGIN_OBJECT = 5, TAG_END_OBJECT = 6 };

/* What a compressed header holds. */
enum {
    HAS_METADATA_ID = 1,
    HAS_SEQUENCE = 2,
    HAS_THREAD = 4,
    HAS_STACK = 8,
    HAS_ACTIVITY = 16,
    HAS_RELATED_ACTIVITY = 32,
    HAS_PAYLOAD_SIZE = 128,
};

typedef struct {
    uint64_t metadata_id, capture_thread, thread, ticks, payload_bytes;
    uint32_t sequence;
} record_header;

typedef struct {
    uint64_t thread;
    uint32_t sequence;
} thread_count;

typedef struct {
    esc_bytes *bytes;
    esc_log *log;
    esc_dotnet *runtime;
    uint64_t offset, start_ticks, ticks_per_s;
    bool cut, finished;
    const char *damage; /* what was wrong, once something was */
    int64_t events, last_ns;
    uint8_t runtime_ids[MAX_METADATA_ID]; /* by metadata id; 0 for the events of other providers */
    void *threads;                        /* a search tree of thread_count */
    size_t thread_count;
} trace;

static size_t read_bytes(trace *t, void *buffer, size_t wanted) {
    size_t got = 0;
    for (size_t more; got < wanted && (more = esc_bytes_read(t->bytes, (char *)buffer + got, wanted - got));)
        got += more;
    t->offset += got;
    t->cut |= got < wanted;
    return got;
}

static uint64_t read_number(trace *t, size_t width) {
    uint8_t raw[8] = {0};
    read_bytes(t, raw, width);
    return esc_little_endian((esc_span){raw, sizeof raw}, 0, width);
}

static bool is_sound(const trace *t) { return !t->cut && !t->damage; }

static void require(trace *t, bool holds, const char *damage) {
    if (!holds && is_sound(t)) t->damage = damage;
}

/* ---- Inside a block ---- */

static bool skip(esc_span *rest, uint64_t length) {
    if (length > rest->length) return false;
    *rest = (esc_span){rest->at + length, rest->length - length};
    return true;
}

/* LEB128: seven bits a byte, the lowest first. */
static bool scan_varying(esc_span *rest, uint64_t *value) {
    *value = 0;
    for (unsigned i = 0; i < 10 && i < rest->length; i++) {
        *value |= (uint64_t)(rest->at[i] & 127) << 7 * i;
        if (rest->at[i] < 128) return skip(rest, i + 1);
    }
    return false;
}

static bool scan_record(esc_span *rest, record_header *h, esc_span *payload) {
    unsigned flags = *rest->at;
    uint64_t sequence_step = 0, tick_step, unused;
    bool whole = skip(rest, 1) && (!(flags & HAS_METADATA_ID) || scan_varying(rest, &h->metadata_id)) &&
                 (!(flags & HAS_SEQUENCE) || (scan_varying(rest, &sequence_step) &&
                                              scan_varying(rest, &h->capture_thread) && scan_varying(rest, &unused))) &&
                 (!(flags & HAS_THREAD) || scan_varying(rest, &h->thread)) &&
                 (!(flags & HAS_STACK) || scan_varying(rest, &unused)) && scan_varying(rest, &tick_step) &&
                 (!(flags & HAS_ACTIVITY) || skip(rest, 16)) && (!(flags & HAS_RELATED_ACTIVITY) || skip(rest, 16)) &&
                 (!(flags & HAS_PAYLOAD_SIZE) || scan_varying(rest, &h->payload_bytes));
    if (!whole) return false;
    h->sequence += (uint32_t)sequence_step + 1;
    h->ticks += tick_step;
    *payload = (esc_span){rest->at, h->payload_bytes};
    return skip(rest, h->payload_bytes);
}

/* An id, the provider's name in UTF-16, and the provider's own number for the event. */
static void read_metadata(trace *t, esc_span payload) {
    static const char provider[] = "Microsoft-Windows-DotNETRuntime";
    uint64_t id = esc_little_endian(payload, 0, 4);
    require(t, id < MAX_METADATA_ID, "it passes the limit of 65,536 kinds of event");
    for (size_t i = 0; i < sizeof provider; i++)
        if (esc_little_endian(payload, 4 + 2 * i, 2) != (uint64_t)provider[i]) return;
    uint64_t runtime_id = esc_little_endian(payload, 4 + 2 * sizeof provider, 4);
    if (id < MAX_METADATA_ID && runtime_id <= UINT8_MAX) t->runtime_ids[id] = (uint8_t)runtime_id;
}

static int by_thread(const void *left, const void *right) {
    const thread_count *a = left, *b = right;
    return (a->thread > b->thread) - (a->thread < b->thread);
}

/* Each thread numbers its events from 1, so a gap shows how many the runtime had no room for. A number that falls is
 * of a new thread with the same id. Returns how far the number has risen. */
static uint32_t advance(trace *t, uint64_t thread, uint32_t sequence) {
    thread_count key = {thread, sequence}, **found = tfind(&key, &t->threads, by_thread);
    if (found) {
        uint32_t last = (*found)->sequence;
        (*found)->sequence = sequence;
        return sequence > last ? sequence - last : 0;
    }
    if (t->thread_count++ >= MAX_THREADS) return 0;
    esc_checked(tsearch(memcpy(esc_checked(malloc(sizeof key)), &key, sizeof key), &t->threads, by_thread));
    return sequence;
}

static void add_event(trace *t, uint64_t ticks, esc_dotnet_event event, esc_span payload, uint32_t lost) {
    double elapsed_s = (double)(int64_t)(ticks - t->start_ticks) / (double)t->ticks_per_s;
    require(t, elapsed_s < 366 * 86400.0, "an event lies more than a year after its start");
    if (t->damage || elapsed_s >= 366 * 86400.0) return;
    event.now_ns = llround(fmax(0, elapsed_s) * 1e9);
    t->last_ns = MAX(t->last_ns, event.now_ns);
    esc_dotnet_add(t->runtime, event, payload, lost);
}

static void read_event(trace *t, const record_header *h, esc_span payload) {
    esc_dotnet_event event = {.thread = h->thread, .ordinal = ++t->events};
    event.id = h->metadata_id < MAX_METADATA_ID ? t->runtime_ids[h->metadata_id] : 0;
    uint32_t risen = advance(t, h->capture_thread, h->sequence);
    add_event(t, h->ticks, event, payload, risen - (risen > 0));
}

/* A time, a count, and for each thread the number that it has come to. That alone shows the loss of a thread's last
 * events. No later event is older than the time. */
static void read_sequence_point(trace *t, esc_span block) {
    enum { COUNT_AT = 8, FIRST_AT = 12, THREAD_BYTES = 12 };
    uint64_t lost = 0, count = esc_little_endian(block, COUNT_AT, 4);
    for (size_t at = FIRST_AT; count-- && at + THREAD_BYTES <= block.length; at += THREAD_BYTES)
        lost += advance(t, esc_little_endian(block, at, 8), (uint32_t)esc_little_endian(block, at + 8, 4));
    if (lost)
        add_event(t, esc_little_endian(block, 0, 8), (esc_dotnet_event){.ordinal = t->events}, (esc_span){0},
                  (uint32_t)MIN(lost, UINT32_MAX));
    esc_dotnet_flush(t->runtime);
}

static void read_records(trace *t, esc_span rest, bool are_metadata) {
    enum { COMPRESSED = 1 };
    require(t, esc_little_endian(rest, 2, 2) & COMPRESSED, "its events have uncompressed headers, which are not read");
    bool whole = skip(&rest, MAX(4, esc_little_endian(rest, 0, 2)));
    record_header header = {0};
    for (esc_span payload; whole && rest.length && !t->damage && (whole = scan_record(&rest, &header, &payload));)
        are_metadata ? read_metadata(t, payload) : read_event(t, &header, payload);
    require(t, whole, "an event runs past the end of its block");
}

/* ---- Objects ---- */

static void read_block(trace *t, const char *name) {
    uint64_t size = read_number(t, 4);
    require(t, size <= MAX_BLOCK_MIB << 20, "a block's size passes the limit of 16 MiB");
    read_number(t, -t->offset % 4);
    if (!is_sound(t)) return;
    uint8_t *body = esc_checked(malloc(size + 1));
    esc_span block = {body, read_bytes(t, body, size)};
    if (strcmp(name, "MetadataBlock") == 0) read_records(t, block, true);
    if (strcmp(name, "EventBlock") == 0) read_records(t, block, false);
    if (strcmp(name, "SPBlock") == 0) read_sequence_point(t, block);
    free(body);
}

static void read_clock(trace *t) {
    uint8_t raw[48] = {0};
    esc_span body = {raw, read_bytes(t, raw, sizeof raw)};
    enum { YEAR, MONTH, WEEKDAY, DAY, HOUR, MINUTE, SECOND, MILLISECOND, FIELDS };
    int utc[FIELDS];
    for (size_t i = 0; i < FIELDS; i++) utc[i] = (int)esc_little_endian(body, 2 * i, 2);
    time_t date_s = timegm(&(struct tm){.tm_year = utc[YEAR] - 1900,
                                        .tm_mon = utc[MONTH] - 1,
                                        .tm_mday = utc[DAY],
                                        .tm_hour = utc[HOUR],
                                        .tm_min = utc[MINUTE],
                                        .tm_sec = utc[SECOND]});
    t->start_ticks = esc_little_endian(body, 16, 8);
    t->ticks_per_s = esc_little_endian(body, 24, 8);
    require(t, t->ticks_per_s && date_s >= 0 && date_s < ESC_LATEST_NS / ESC_NS_PER_S, "its clock makes no sense");
    if (!is_sound(t)) return;
    esc_log_tick(t->log, (esc_stamp){0, date_s * ESC_NS_PER_S + utc[MILLISECOND] * ESC_NS_PER_MS});
    t->runtime = esc_dotnet_new(t->log, esc_bytes_name(t->bytes), esc_little_endian(body, 32, 4));
}

static void read_object(trace *t) {
    uint64_t tag = read_number(t, 1);
    t->finished = tag == TAG_END_OF_TRACE;
    if (t->finished) return;
    /* The object's type is an object too, with no type of its own. */
    require(t, tag == TAG_BEGIN_OBJECT && read_number(t, 1) == TAG_BEGIN_OBJECT && read_number(t, 1) == 1,
            "an object does not start where one should");
    if (!is_sound(t)) return;
    char name[32] = "";
    read_number(t, 4);
    uint64_t least_reader = read_number(t, 4), name_length = read_number(t, 4);
    require(t, least_reader <= NEWEST_VERSION, "it has a format version after 5, which is not read");
    require(t, name_length < sizeof name, "an object's name is too long");
    if (is_sound(t)) read_bytes(t, name, name_length);
    require(t, read_number(t, 1) == TAG_END_OBJECT, "an object's type does not end where it should");
    require(t, (strcmp(name, "Trace") == 0) == !t->runtime, "it does not have one Trace object, at its start");
    if (!is_sound(t)) return;
    t->runtime ? read_block(t, name) : read_clock(t);
    if (is_sound(t)) require(t, read_number(t, 1) == TAG_END_OBJECT, "an object does not end where it should");
}

static void read_header(trace *t) {
    static const char serializer[] = "!FastSerialization.1";
    char found[sizeof serializer] = "";
    read_number(t, strlen("Nettrace"));
    require(t, read_number(t, 4) != 0, "it has format version 6 or later, which is not read");
    read_bytes(t, found, strlen(serializer));
    require(t, strcmp(found, serializer) == 0, "its header is damaged");
}

static esc_status conclude(trace *t, esc_error *err) {
    const char *name = esc_bytes_name(t->bytes);
    if (t->damage)
        return esc_fail(err, ESC_E_INPUT, "cannot read the .NET trace %s: %s (near byte %llu)", name, t->damage,
                        (unsigned long long)t->offset);
    if (t->runtime && esc_dotnet_flush(t->runtime)) {
        esc_log_tick(t->log, (esc_stamp){t->last_ns, ESC_UNMEASURED});
        if (t->finished) return ESC_OK;
        esc_log_note(t->log, "the trace has no end, as when its process is killed; it was read as far as it goes");
        esc_log_gap(t->log, "the trace has no end");
        return ESC_OK;
    }
    if (!t->finished && !t->events)
        return esc_fail(err, ESC_E_INPUT,
                        "%s is a .NET trace that stops before its first event. Set DOTNET_EventPipeOutputStreaming=1, "
                        "or events are written only when the process ends normally",
                        name);
    return esc_fail(err, ESC_E_INPUT,
                    "%s is a .NET trace without a collection. Either there was none, or it needs "
                    "DOTNET_EventPipeConfig='Microsoft-Windows-DotNETRuntime:1:4'%s",
                    name, t->finished ? "" : " and DOTNET_EventPipeOutputStreaming=1");
}

esc_status esc_nettrace_read(esc_bytes *bytes, esc_log *log, esc_error *err) {
    static const esc_log_format format = {.name = "nettrace"};
    trace *t = esc_checked(calloc(1, sizeof *t));
    t->bytes = bytes;
    t->log = log;
    esc_log_adopt(log, &format);
    esc_log_name_collector(log, ".NET");
    esc_log_hides_allocation(log);
    read_header(t);
    while (is_sound(t) && !t->finished) read_object(t);
    esc_status status = conclude(t, err);
    esc_dotnet_free(t->runtime);
    tdestroy(t->threads, free);
    free(t);
    return status;
}
