#include "logs/input/input.h"

#include "logs/scan.h"

#define NO_BREAK_SPACE "\xC2\xA0"

enum { ESCAPE = 0x1B, BUFFER_BYTES = ESC_MAX_LINE_BYTES, KEPT_OF_LONG_LINE = 16 * 1024, LEAST_ROOM_BYTES = 512 };
enum { MAX_CRI_STAMP_BYTES = 40 };

struct esc_input {
    esc_bytes *bytes;
    bool ended, after_cr, lost_collections, has_gzip;
    bool plain;     /* nothing in the buffer needs strip_styling */
    char *at, *end; /* the untaken part of `buffer`; *end is NUL */
    char buffer[BUFFER_BYTES + 1];
};

esc_input *esc_input_over(esc_bytes *bytes) {
    esc_input *input = esc_checked(calloc(1, sizeof *input));
    input->bytes = bytes;
    input->at = input->end = input->buffer;
    return input;
}

esc_status esc_input_open(const char *path, esc_input **input, esc_error *err) {
    esc_bytes *bytes;
    esc_status status = esc_bytes_open(path, &bytes, err);
    if (status == ESC_OK) *input = esc_input_over(bytes);
    return status;
}

esc_status esc_input_close(esc_input *input, esc_error *err) {
    esc_bytes *bytes = input->bytes;
    free(input);
    return esc_bytes_close(bytes, err);
}

esc_bytes *esc_input_bytes(const esc_input *input) { return input->bytes; }

const char *esc_input_name(const esc_input *input) { return esc_bytes_name(input->bytes); }

bool esc_input_lost_collections(const esc_input *input) { return input->lost_collections; }

bool esc_input_has_gzip(const esc_input *input) { return input->has_gzip; }

/* Leaves the bytes from `from` to `end` without NUL, and with LF as the only line end. Returns their new end. */
static char *clean(esc_input *input, char *from, char *end) {
    *end = '\0';
    char *to = from;
    while (from < end) {
        while (from < end && !*from) from++;
        if (from == end) break;
        if (*from == '\n' && input->after_cr) {
            input->after_cr = false;
            from++;
            continue;
        }
        size_t length = (size_t)(strchrnul(from, '\r') - from);
        if (to != from) memmove(to, from, length);
        to += length;
        from += length;
        input->after_cr = *from == '\r';
        if (input->after_cr) {
            *to++ = '\n';
            from++;
        }
    }
    return to;
}

static void refill(esc_input *input) {
    size_t kept = (size_t)(input->end - input->at);
    if (kept > BUFFER_BYTES - LEAST_ROOM_BYTES) {
        kept = KEPT_OF_LONG_LINE;
        input->lost_collections = input->lost_collections || esc_looks_like_collection(input->at);
    }
    input->at = memmove(input->buffer, input->end - kept, kept);
    input->end = input->at + kept;
    size_t length = esc_bytes_read(input->bytes, input->end, BUFFER_BYTES - kept);
    input->ended = length == 0;
    input->end = clean(input, input->end, input->end + length);
    *input->end = '\0';
    input->plain = !strchr(input->at, ESCAPE) && !strchr(input->at, NO_BREAK_SPACE[0]);
}

const char *esc_input_peek(esc_input *input) {
    while (input->at == input->end && !input->ended) refill(input);
    return input->at;
}

const char *esc_input_peek_far(esc_input *input) {
    while (input->end - input->at < BUFFER_BYTES / 2 && !input->ended) refill(input);
    return input->at;
}

void esc_input_take(esc_input *input, size_t bytes) { input->at += bytes; }

/* Returns the line's new end. */
static char *strip_styling(char *line) {
    char *to = line;
    while (*line) {
        if (line[0] == ESCAPE && line[1] == '[') {
            line += 2 + strspn(line + 2, "0123456789;");
            line += *line != '\0';
        } else if (line[0] == NO_BREAK_SPACE[0] && line[1] == NO_BREAK_SPACE[1]) {
            *to++ = ' ';
            line += 2;
        } else {
            *to++ = *line++;
        }
    }
    return to;
}

static size_t trim(char *line, char *end) {
    while (end > line && (end[-1] == ' ' || end[-1] == '\t')) end--;
    *end = '\0';
    return (size_t)(end - line);
}

size_t esc_input_tidy(char *line) { return trim(line, strip_styling(line)); }

/* The length of Kubernetes' "2026-03-02T10:00:00.123456789Z stdout P ", or 0. Its last letter is P for a piece of a
 * line, and F for the final one. */
static size_t cri_prefix_length(const char *line, const char *end) {
    enum { SHORTEST = sizeof "2026-03-02T10:00:00Z" - 1 };
    if (end - line < SHORTEST || line[10] != 'T' || !esc_is_digit(*line)) return 0;
    const char *at = memchr(line, ' ', MIN((size_t)(end - line), MAX_CRI_STAMP_BYTES));
    if (!at || (!esc_scan_text(&at, " stdout ") && !esc_scan_text(&at, " stderr "))) return 0;
    return esc_scan_text(&at, "P ") || esc_scan_text(&at, "F ") ? (size_t)(at - line) : 0;
}

/* CRI-O writes a line in as many pieces as the program did. This moves the first into the next, behind its prefix. */
static bool join_pieces(esc_input *input, size_t length) {
    enum { LONGEST_PIECE = 4096, TAG_BYTES = sizeof "stdout P " - 1 };
    size_t prefix = cri_prefix_length(input->at, input->at + length);
    if (!prefix || input->at[prefix - 2] != 'P' || length > LONGEST_PIECE) return false;
    while (!input->ended && (input->at + length == input->end || !strchr(input->at + length + 1, '\n')) &&
           input->end - input->at < BUFFER_BYTES / 2)
        refill(input);
    if (input->at + length == input->end) return false;
    char *next = input->at + length + 1, next_prefix[MAX_CRI_STAMP_BYTES + TAG_BYTES];
    size_t next_length = cri_prefix_length(next, strchrnul(next, '\n'));
    if (!next_length || next[next_length - 4] != input->at[prefix - 4]) return false; /* or of the other stream */
    memcpy(next_prefix, next, next_length);
    char *joined = memmove(next + next_length - (length - prefix), input->at + prefix, length - prefix);
    input->at = memcpy(joined - next_length, next_prefix, next_length);
    return true;
}

const char *esc_input_line(esc_input *input, size_t *length, int64_t *number) {
    char *line_end;
    size_t bytes;
    do {
        while ((line_end = strchrnul(input->at, '\n')) == input->end && !input->ended) refill(input);
        bytes = (size_t)(line_end - input->at);
        *number += input->at < input->end;
    } while (join_pieces(input, bytes));
    line_end = input->at + bytes;
    if (input->at == input->end) return NULL;
    char *line = input->at;
    input->at = line_end + (line_end < input->end);
    *line_end = '\0';
    if (esc_starts_with(line, "\x1F\x8B\x08")) input->has_gzip = true;
    *length = input->plain ? trim(line, line_end) : esc_input_tidy(line);
    return line;
}
