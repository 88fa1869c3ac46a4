#include "analysis/logs/input.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#define NO_BREAK_SPACE "\xC2\xA0"

enum { ESCAPE = 0x1B, BUFFER_BYTES = 128 * 1024, KEPT_OF_LONG_LINE = 16 * 1024 };

struct esc_input {
    const char *name;
    gzFile file;
    bool ended, after_cr;
    bool plain;                /* nothing in the buffer needs strip_styling */
    int failure, system_error; /* zlib's code, and errno if that is Z_ERRNO */
    char *at, *end;            /* the untaken part of `buffer`; *end is NUL */
    char buffer[BUFFER_BYTES + 1];
};

esc_status esc_input_open(const char *path, esc_input **input, esc_error *err) {
    bool standard = strcmp(path, "-") == 0;
    gzFile file = standard ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path, "rb");
    const char *name = standard ? "standard input" : path;
    if (!file) return esc_fail(err, ESC_E_INPUT, "cannot read %s: %s", name, strerror(errno));
    *input = esc_checked(calloc(1, sizeof **input));
    (*input)->name = name;
    (*input)->file = file;
    (*input)->at = (*input)->end = (*input)->buffer;
    return ESC_OK;
}

esc_status esc_input_close(esc_input *input, esc_error *err) {
    esc_status status = ESC_OK;
    if (input->failure != Z_OK && !esc_input_was_cut(input))
        status = esc_fail(err, ESC_E_INPUT, "cannot read %s: %s", input->name,
                          input->failure == Z_ERRNO ? strerror(input->system_error) : "its gzip data is damaged");
    gzclose(input->file);
    free(input);
    return status;
}

const char *esc_input_name(const esc_input *input) { return input->name; }

bool esc_input_was_cut(const esc_input *input) { return input->failure == Z_BUF_ERROR; }

/* Leaves the bytes from `from` to `end` without NUL, and with LF as the only line end. Returns their new end. */
static char *clean(esc_input *input, char *from, char *end) {
    *end = '\0';
    char *to = from;
    while (from < end) {
        if (*from == '\0' || (*from == '\n' && input->after_cr)) {
            input->after_cr &= *from++ == '\0';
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
    if (kept > KEPT_OF_LONG_LINE) kept = KEPT_OF_LONG_LINE;
    input->at = memmove(input->buffer, input->end - kept, kept);
    input->end = input->at + kept;
    int length = gzread(input->file, input->end, (unsigned)(BUFFER_BYTES - kept));
    if (length > 0) {
        input->end = clean(input, input->end, input->end + length);
    } else {
        input->ended = true;
        input->system_error = errno;
        gzerror(input->file, &input->failure);
    }
    *input->end = '\0';
    input->plain = !strchr(input->at, ESCAPE) && !strchr(input->at, NO_BREAK_SPACE[0]);
}

const char *esc_input_peek(esc_input *input) {
    while (input->at == input->end && !input->ended) refill(input);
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

const char *esc_input_line(esc_input *input) {
    char *line_end;
    while ((line_end = strchrnul(input->at, '\n')) == input->end && !input->ended) refill(input);
    if (input->at == input->end) return NULL;
    char *line = input->at;
    input->at = line_end + (line_end < input->end);
    *line_end = '\0';
    if (!input->plain) line_end = strip_styling(line);
    while (line_end > line && (line_end[-1] == ' ' || line_end[-1] == '\t')) line_end--;
    *line_end = '\0';
    return line;
}
