/* logs/input/bytes.c: libarchive reads archives and every compression but gzip. Its gzip filter checks no CRC, and
 * loses the last 64 KiB of a cut file, which is where the incident is. So zlib comes first, and passes the rest on.
 * That is by `inflate`, as `gzread` drops whatever follows the last member without a word. */
#include "logs/input/bytes.h"

#include "base/arithmetic.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <locale.h>
#include <poll.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { HEAD_BYTES = 512, BLOCK_BYTES = 64 * 1024, MAX_ENTRIES = 10000, IDLE_MS = 100 };

/* A real log packs to no less than a fiftieth or so. A pipe has no size to go by. */
enum { MAX_RATIO = 200, ALWAYS_ALLOWED_MIB = 256, PIPE_ALLOWED_MIB = 1024, LEAST_LINE_BYTES = 64 };

/* The start of a stream, read ahead to see what it is. */
typedef struct {
    char at[HEAD_BYTES];
    size_t length, taken;
} head;

struct esc_bytes {
    const char *name;
    struct {
        int descriptor; /* or -1 */
        enum { BETWEEN_MEMBERS, IN_MEMBER, PLAIN } place;
        z_stream stream; /* whose input is what was read of `ahead` and is not yet used */
        unsigned char *ahead;
    } file;
    struct archive *archive; /* reads from `file` */
    struct archive_entry *first_entry;
    head packed_head, head; /* of what `file` gives, and of what we give */
    char *block;
    int64_t supplied_bytes; /* to libarchive */
    bool is_archive, cut;
    bool drained, starved;           /* the file has ended, and libarchive has asked for more since */
    char failure[256], stand_in[32]; /* the latter for the name of a member that has none */

    esc_bytes *outermost; /* which keeps these counts for all that is inside it */
    int64_t allowed_bytes, gunzipped_bytes, unpacked_bytes, entries;

    struct {
        esc_keep_following *keep;
        void *context;
        int descriptor;
    } following;
};

/* Only the first failure is kept, as the others follow from it. */
__attribute__((format(printf, 2, 3))) static void fail(esc_bytes *bytes, const char *format, ...) {
    va_list args;
    va_start(args, format);
    if (!*bytes->failure) vsnprintf(bytes->failure, sizeof bytes->failure, format, args);
    va_end(args);
}

/* A short line takes as long to read as a usual one, so it counts as one. */
static size_t charge(esc_bytes *bytes, int64_t *so_far, const char *data, size_t length) {
    size_t lines = 0;
    for (size_t i = 0; i < length; i++) lines += data[i] == '\n' || data[i] == '\r';
    *so_far += (int64_t)MAX(length, lines * LEAST_LINE_BYTES);
    if (*so_far <= bytes->outermost->allowed_bytes) return length;
    fail(bytes, "it unpacks past the limit of %lld MiB for a file of its size; unpack it first",
         (long long)(bytes->outermost->allowed_bytes >> 20));
    return 0;
}

static size_t take_head(head *from, void *buffer, size_t capacity) {
    size_t length = MIN(capacity, from->length - from->taken);
    memcpy(buffer, from->at + from->taken, length);
    from->taken += length;
    return length;
}

static bool head_has(const head *start, size_t offset, const char *magic, size_t length) {
    return start->length >= offset + length && memcmp(start->at + offset, magic, length) == 0;
}

/* ---- The file, and gzip ---- */

static size_t read_raw(esc_bytes *bytes, void *buffer, size_t capacity) {
    ssize_t length;
    while ((length = read(bytes->file.descriptor, buffer, capacity)) < 0 && errno == EINTR) continue;
    if (length < 0) fail(bytes, "%s", strerror(errno));
    return length < 0 ? 0 : (size_t)length;
}

/* Returns false if the file ends first. */
static bool read_ahead(esc_bytes *bytes, size_t wanted) {
    z_stream *stream = &bytes->file.stream;
    for (size_t more = 1; stream->avail_in < wanted && more; stream->avail_in += (uInt)more) {
        stream->next_in = memmove(bytes->file.ahead, stream->next_in, stream->avail_in);
        more = read_raw(bytes, stream->next_in + stream->avail_in, BLOCK_BYTES - stream->avail_in);
    }
    return stream->avail_in >= wanted;
}

static size_t read_member(esc_bytes *bytes, char *buffer, size_t capacity) {
    z_stream *stream = &bytes->file.stream;
    stream->next_out = (Bytef *)buffer;
    stream->avail_out = (uInt)capacity;
    bool has_input = read_ahead(bytes, 1);
    int result = inflate(stream, Z_NO_FLUSH);
    if (result == Z_STREAM_END) bytes->file.place = BETWEEN_MEMBERS;
    if (result == Z_BUF_ERROR && !has_input)
        bytes->cut = bytes->drained = true;
    else if (result != Z_OK && result != Z_STREAM_END)
        fail(bytes, "its gzip data is damaged");
    return charge(bytes, &bytes->outermost->gunzipped_bytes, buffer, capacity - stream->avail_out);
}

static size_t read_plain(esc_bytes *bytes, char *buffer, size_t capacity) {
    z_stream *stream = &bytes->file.stream;
    size_t length = MIN(capacity, stream->avail_in);
    memcpy(buffer, stream->next_in, length);
    stream->next_in += length;
    stream->avail_in -= (uInt)length;
    if (!length) length = read_raw(bytes, buffer, capacity);
    bytes->drained = !length;
    return length;
}

/* Any number of gzip members, and then whatever follows as it is. */
static size_t read_file(esc_bytes *bytes, char *buffer, size_t capacity) {
    size_t length = 0;
    capacity = MIN(capacity, INT_MAX);
    while (length < capacity && !bytes->drained && !*bytes->failure) {
        if (bytes->file.place == BETWEEN_MEMBERS) {
            bool is_member = read_ahead(bytes, 2) && memcmp(bytes->file.stream.next_in, "\x1F\x8B", 2) == 0;
            bytes->file.place = is_member && inflateReset(&bytes->file.stream) == Z_OK ? IN_MEMBER : PLAIN;
        }
        length += (bytes->file.place == PLAIN ? read_plain : read_member)(bytes, buffer + length, capacity - length);
    }
    return length;
}

/* ---- Through libarchive ---- */

static la_ssize_t supply(struct archive *archive, void *context, const void **block) {
    (void)archive;
    esc_bytes *bytes = context;
    *block = bytes->block;
    size_t length = take_head(&bytes->packed_head, bytes->block, BLOCK_BYTES);
    if (!length) length = read_file(bytes, bytes->block, BLOCK_BYTES);
    bytes->starved = !length;
    bytes->supplied_bytes += (int64_t)length;
    return (la_ssize_t)length;
}

/* libarchive has no code for data that ends early, but then it has asked for more than there was. */
static void stop_unpacking(esc_bytes *bytes) {
    const char *said = archive_error_string(bytes->archive);
    if (bytes->starved && bytes->outermost->unpacked_bytes)
        bytes->cut = true;
    else
        fail(bytes, "it cannot be unpacked: %s", said ? said : "its data is damaged");
}

/* Some of libarchive's filters end in silence where data of another kind follows. */
static void check_nothing_follows(esc_bytes *bytes) {
    if (archive_filter_bytes(bytes->archive, -1) < bytes->supplied_bytes || read_file(bytes, bytes->block, BLOCK_BYTES))
        fail(bytes, "other data follows its packed data; give the files apart, with --merge");
}

static size_t read_unpacked(esc_bytes *bytes, void *buffer, size_t capacity) {
    la_ssize_t length = archive_read_data(bytes->archive, buffer, capacity);
    if (length < 0) stop_unpacking(bytes);
    if (length == 0 && !bytes->is_archive && !bytes->cut) check_nothing_follows(bytes);
    return length > 0 ? charge(bytes, &bytes->outermost->unpacked_bytes, buffer, (size_t)length) : 0;
}

/* libarchive cannot be left to judge, as it takes the zeros that start a truncated log for an empty tar. */
static bool is_packed(const head *start) {
    static const char *const magics[] = {"PK\3\4", "\3757zXZ", "\x28\xB5\x2F\xFD", "\x04\x22\x4D\x18", "\x1F\x8B\x08"};
    for (size_t i = 0; i < ESC_COUNT(magics); i++)
        if (head_has(start, 0, magics[i], strlen(magics[i]))) return true;
    bool has_skippable_frame = head_has(start, 1, "\x2A\x4D\x18", 3) && start->at[0] >> 4 == 5; /* as pzstd writes */
    return has_skippable_frame || head_has(start, 257, "ustar", 5) ||
           (head_has(start, 0, "BZh", 3) && head_has(start, 4, "1AY&SY", 6));
}

/* libarchive converts a member's name to the locale's encoding, and loses one that it cannot. */
static int read_header(esc_bytes *bytes, struct archive_entry **entry) {
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0), usual = uselocale(utf8);
    int result = archive_read_next_header(bytes->archive, entry);
    uselocale(usual);
    if (utf8) freelocale(utf8);
    return result;
}

static void start_unpacking(esc_bytes *bytes) {
    struct archive *archive = bytes->archive = esc_checked(archive_read_new());
    bytes->block = esc_checked(malloc(BLOCK_BYTES));
    bytes->packed_head = bytes->head;
    bytes->head.length = 0;
    /* Named one by one, because some of the other filters run outside programs. */
    archive_read_support_filter_bzip2(archive);
    archive_read_support_filter_gzip(archive);
    archive_read_support_filter_lz4(archive);
    archive_read_support_filter_xz(archive);
    archive_read_support_filter_zstd(archive);
    archive_read_support_format_tar(archive);
    archive_read_support_format_zip_streamable(archive);
    archive_read_support_format_raw(archive);
    int result = archive_read_open(archive, bytes, NULL, supply, NULL);
    if (result == ARCHIVE_OK) result = read_header(bytes, &bytes->first_entry);
    if (result == ARCHIVE_EOF) {
        fail(bytes, "it unpacks to nothing, or starts with a block of zeros; unpack it first");
    } else if (result < ARCHIVE_WARN) {
        stop_unpacking(bytes);
    } else {
        bytes->is_archive = archive_format(archive) != ARCHIVE_FORMAT_RAW;
        if (!bytes->is_archive) bytes->head.length = read_unpacked(bytes, bytes->head.at, HEAD_BYTES);
    }
}

static struct archive_entry *next_entry(esc_bytes *bytes) {
    struct archive_entry *entry = bytes->first_entry;
    bytes->first_entry = NULL;
    if (++bytes->outermost->entries > MAX_ENTRIES) fail(bytes, "it passes the limit of 10,000 members");
    if (*bytes->failure || (bytes->cut && !entry)) return NULL;
    int result = entry ? ARCHIVE_OK : read_header(bytes, &entry);
    if (result == ARCHIVE_OK || result == ARCHIVE_WARN) return entry;
    if (result != ARCHIVE_EOF) stop_unpacking(bytes);
    /* zlib checks the CRC only at the very end, which lies past a tar's last member. */
    while (!*bytes->failure && read_file(bytes, bytes->block, BLOCK_BYTES)) continue;
    return NULL;
}

FILE *esc_bytes_unpack_member(esc_bytes *archive, const char **name) {
    struct archive_entry *entry = next_entry(archive);
    if (!entry) return NULL;
    snprintf(archive->stand_in, sizeof archive->stand_in, "(member %lld)", (long long)archive->outermost->entries);
    *name = archive_entry_pathname(entry) ? archive_entry_pathname(entry) : archive->stand_in;
    FILE *copy = tmpfile();
    char buffer[4096];
    bool written = copy;
    for (size_t length; written && (length = read_unpacked(archive, buffer, sizeof buffer));)
        written = fwrite(buffer, 1, length, copy) == length;
    if (!written || fflush(copy) != 0)
        fail(archive, "it cannot be unpacked into a temporary file: %s", strerror(errno));
    if (!*archive->failure) return copy;
    if (copy) fclose(copy);
    return NULL;
}

/* ---- A growing file ---- */

/* At the end of the file: whether the log now goes on from the start of this one, or of a new one. */
static bool start_again(esc_bytes *bytes, const struct stat *followed) {
    int *descriptor = &bytes->following.descriptor;
    if (followed->st_size < lseek(*descriptor, 0, SEEK_CUR)) return lseek(*descriptor, 0, SEEK_SET) == 0;
    struct stat named;
    if (stat(bytes->name, &named) != 0 || named.st_ino == followed->st_ino) return false;
    if (followed->st_size > lseek(*descriptor, 0, SEEK_CUR)) return true; /* the old one has a last few lines */
    int successor = open(bytes->name, O_RDONLY | O_CLOEXEC);
    if (successor < 0) return false;
    close(*descriptor);
    *descriptor = successor;
    return true;
}

static size_t read_growing(esc_bytes *bytes, void *buffer, size_t capacity) {
    for (bool idle = false; bytes->following.keep(bytes->following.context, idle); idle = true) {
        struct pollfd waiting = {bytes->following.descriptor, POLLIN, 0};
        if (poll(&waiting, 1, IDLE_MS) <= 0) continue;
        ssize_t length = read(waiting.fd, buffer, capacity);
        if (length > 0) return (size_t)length;
        struct stat followed;
        if (length < 0) fail(bytes, "%s", strerror(errno));
        if (length < 0 || fstat(waiting.fd, &followed) != 0 || !S_ISREG(followed.st_mode)) break;
        if (!start_again(bytes, &followed)) poll(NULL, 0, IDLE_MS);
    }
    return 0;
}

/* ---- Opening and reading ---- */

static esc_bytes *new_bytes(const char *name, int descriptor, esc_bytes *outermost) {
    esc_bytes *bytes = esc_checked(calloc(1, sizeof *bytes));
    struct stat file;
    bytes->name = name;
    bytes->file.descriptor = -1;
    bytes->outermost = outermost ? outermost : bytes;
    bytes->allowed_bytes = fstat(descriptor, &file) == 0 && S_ISREG(file.st_mode)
                               ? MAX((int64_t)ALWAYS_ALLOWED_MIB << 20, MAX_RATIO * file.st_size)
                               : (int64_t)PIPE_ALLOWED_MIB << 20;
    return bytes;
}

static void start_reading(esc_bytes *bytes, int descriptor) {
    enum { GZIP_ONLY = 16 };
    bytes->file.descriptor = descriptor;
    bytes->file.stream.next_in = bytes->file.ahead = esc_checked(malloc(BLOCK_BYTES));
    if (inflateInit2(&bytes->file.stream, MAX_WBITS + GZIP_ONLY) != Z_OK) fail(bytes, "zlib cannot start");
    bytes->head.length = read_file(bytes, bytes->head.at, HEAD_BYTES);
    if (is_packed(&bytes->head)) start_unpacking(bytes);
}

static esc_status open_path(const char *path, int *descriptor, esc_bytes **bytes, esc_error *err) {
    bool standard = strcmp(path, "-") == 0;
    const char *name = standard ? "standard input" : path;
    *descriptor = standard ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (*descriptor < 0) return esc_fail(err, ESC_E_INPUT, "cannot read %s: %s", name, strerror(errno));
    *bytes = new_bytes(name, *descriptor, NULL);
    return ESC_OK;
}

esc_status esc_bytes_open(const char *path, esc_bytes **bytes, esc_error *err) {
    int descriptor;
    esc_status status = open_path(path, &descriptor, bytes, err);
    if (status == ESC_OK) start_reading(*bytes, descriptor);
    return status;
}

esc_status esc_bytes_follow(const char *path, esc_keep_following *keep, void *context, esc_bytes **bytes,
                            esc_error *err) {
    int descriptor;
    esc_status status = open_path(path, &descriptor, bytes, err);
    if (status != ESC_OK) return status;
    (*bytes)->following.keep = keep;
    (*bytes)->following.context = context;
    (*bytes)->following.descriptor = descriptor;
    head *start = &(*bytes)->head;
    start->length = read_growing(*bytes, start->at, HEAD_BYTES);
    if (is_packed(start)) fail(*bytes, "--follow reads only plain text, and this is packed");
    return ESC_OK;
}

esc_bytes *esc_bytes_open_member(esc_bytes *archive, FILE *member, const char *name) {
    int descriptor = dup(fileno(member));
    esc_bytes *bytes = new_bytes(name, descriptor, archive->outermost);
    if (descriptor < 0 || lseek(descriptor, 0, SEEK_SET) != 0)
        fail(bytes, "%s", strerror(errno));
    else
        start_reading(bytes, descriptor);
    return bytes;
}

esc_status esc_bytes_close(esc_bytes *bytes, esc_error *err) {
    esc_status status =
        *bytes->failure ? esc_fail(err, ESC_E_INPUT, "cannot read %s: %s", bytes->name, bytes->failure) : ESC_OK;
    if (bytes->archive) archive_read_free(bytes->archive);
    if (bytes->file.ahead) inflateEnd(&bytes->file.stream);
    if (bytes->file.descriptor >= 0) close(bytes->file.descriptor);
    free(bytes->file.ahead);
    if (bytes->following.keep) close(bytes->following.descriptor);
    free(bytes->block);
    free(bytes);
    return status;
}

const char *esc_bytes_name(const esc_bytes *bytes) { return bytes->name; }

bool esc_bytes_start_with(const esc_bytes *bytes, const char *magic, size_t length) {
    return head_has(&bytes->head, 0, magic, length);
}

size_t esc_bytes_read(esc_bytes *bytes, void *buffer, size_t capacity) {
    if (*bytes->failure || bytes->is_archive) return 0;
    size_t length = take_head(&bytes->head, buffer, capacity);
    if (length) return length;
    if (bytes->following.keep) return read_growing(bytes, buffer, capacity);
    if (!bytes->archive) return read_file(bytes, buffer, capacity);
    /* In small steps, as libarchive gives nothing of a request that meets the end of a cut file. */
    for (size_t step = 1; step && length < capacity && !bytes->cut; length += step)
        step = read_unpacked(bytes, (char *)buffer + length, MIN(capacity - length, HEAD_BYTES));
    return length;
}

bool esc_bytes_were_cut(const esc_bytes *bytes) { return bytes->cut; }

bool esc_bytes_are_archive(const esc_bytes *bytes) { return bytes->is_archive; }
