/* report/document/sources.c: finding source text. Lines are numbered as LuaJIT numbers them, whatever ends them. */
#include "report/document/sources.h"

#include "report/document/document.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static json_t *split_lines(const char *text) {
    json_t *lines = json_array();
    if (strncmp(text, "\xEF\xBB\xBF", 3) == 0) text += 3;
    while (*text) {
        size_t length = strcspn(text, "\r\n");
        json_array_append_new(lines, esc_text_jsonf("%.*s", (int)length, text));
        text += length;
        if (*text) text += strncmp(text, "\r\n", 2) == 0 || strncmp(text, "\n\r", 2) == 0 ? 2 : 1;
    }
    return lines;
}

static json_t *read_lines(const char *file, esc_built_in_text *built_in) {
    if (built_in(file)) return split_lines(built_in(file));

    struct stat status; /* a pipe has been read already, and a terminal would wait */
    FILE *in = stat(file, &status) == 0 && S_ISREG(status.st_mode) ? fopen(file, "rb") : NULL;
    if (!in) return json_array();
    char *text = NULL;
    size_t capacity = 0;
    json_t *lines = split_lines(getdelim(&text, &capacity, '\0', in) > 0 ? text : "");
    free(text);
    fclose(in);
    return lines;
}

static void add_file(json_t *sources, const json_t *place, const char *key, esc_built_in_text *built_in) {
    const char *file = json_string_value(esc_json_at(place, key));
    if (file && !json_object_get(sources, file)) json_object_set_new(sources, file, read_lines(file, built_in));
}

json_t *esc_sources_of(const json_t *rows, esc_built_in_text *built_in) {
    json_t *sources = json_object();
    ESC_JSON_EACH (rows, i, row) {
        ESC_JSON_EACH (esc_json_at(row, "sites"), j, site) {
            add_file(sources, site, "user_file", built_in);
            add_file(sources, site, "file", built_in);
            ESC_JSON_EACH (esc_json_at(site, "path"), k, step) add_file(sources, step, "file", built_in);
        }
    }
    return sources;
}
