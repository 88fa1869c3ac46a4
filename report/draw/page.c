#include "report/draw/page.h"

#include <errno.h>
#include <string.h>

enum { MAX_COLUMNS = 24, PROSE_COLUMNS = 100 };

const char *const esc_format_names[] = {"table", "json", "csv", "markdown", NULL};

static const char style[] =
    ":root{color-scheme:light dark;--page:#fff;--ink:#1c2128;--faint:#57606a;--rule:#d8dee4;--panel:#f6f8fa;"
    "--c0:#0969da;--c1:#c4420a;--c2:#1a7f37;--c3:#8250df;--c4:#9a6700;--c5:#bf3989;--c6:#0b7f86;--c7:#57606a}\n"
    "@media(prefers-color-scheme:dark){:root{--page:#12161c;--ink:#e6edf3;--faint:#a2adb9;--rule:#343b44;"
    "--panel:#1b212a;--c0:#58a6ff;--c1:#ff9457;--c2:#56d364;--c3:#c297ff;--c4:#e3b341;--c5:#ff80c8;--c6:#39c5cf;"
    "--c7:#a2adb9}}\n"
    "body{background:var(--page);color:var(--ink);font:15px/1.45 system-ui,sans-serif;"
    "margin:0 auto;padding:8px 20px 40px;overflow-wrap:anywhere}\n"
    "h1{font-size:24px}h2{font-size:18px;margin:28px 0 8px}h3{font-size:15px;margin:22px 0 0}li{white-space:pre-wrap}\n"
    ".table{overflow-x:auto;margin:12px 0}table{border-collapse:collapse;font-variant-numeric:tabular-nums}\n"
    "th,td{padding:3px 9px;text-align:left;border-bottom:1px solid var(--rule);overflow-wrap:normal}\n"
    "th{color:var(--faint);font-weight:600;vertical-align:bottom}.n{text-align:right}td.n{white-space:nowrap}\n"
    "figure{display:inline-block;vertical-align:top;width:48%;max-width:680px;margin:12px 1% 8px 0}\n"
    "@media(max-width:900px){figure{width:99%}}\n"
    "figcaption{font-weight:600}svg{width:100%;font-size:12px}svg text{fill:var(--faint)}\n"
    ".worse{color:var(--c1);font-weight:700}.better{color:var(--c2);font-weight:700}\n"
    ".grid{stroke:var(--rule)}.line{fill:none;stroke:currentColor;stroke-width:2;stroke-linejoin:round}\n"
    ".thin{stroke-width:1}.mark{fill:currentColor}\n"
    ".legend{font-size:13px}.legend span{display:inline-block;margin-right:14px}.legend svg{width:26px;height:10px}\n"
    "pre{background:var(--panel);margin:0;padding:2px 10px;font-size:13px;white-space:pre-wrap;tab-size:4}\n"
    "pre.source{font-weight:700}pre i{color:var(--faint);font-style:normal;user-select:none}\n"
    "p,ul{max-width:1100px}li{margin:4px 0}.hint{color:var(--faint);font-size:13px;margin:0}.legend "
    "i{font-style:normal}\n"
    ".callout{border-left:4px solid var(--faint);padding-left:10px;white-space:pre-wrap}code{background:var(--panel)}\n"
    ".frame{position:relative;margin:4px 0 10px}.dygraph-axis-label{color:var(--faint);line-height:1.2}\n"
    ".plot{height:232px;width:100%!important;overflow:hidden;touch-action:pan-y pinch-zoom}\n"
    ".tip,.ring,.rule,.restart{position:absolute;pointer-events:none;box-sizing:border-box}\n"
    ".rule{border-top:2px dashed;margin-top:-1px;background:var(--page)}.restart{border-left:2px dotted}\n"
    ".ring{width:14px;height:14px;margin:-7px;border:2px solid;border-radius:50%}\n"
    ".tip{z-index:11;white-space:pre-wrap;font-size:13px;background:var(--panel);padding:2px 8px;"
    "border:1px solid var(--rule)}.tip::first-line{font-weight:700}\n"
    ".site{margin:0;padding:3px 10px 3px 56px;font-size:13px;border-left:4px solid var(--c2)}\n"
    ".site.heap{border-color:var(--c1)}\n"
    /* On a phone, a wide table scrolls sideways, but a row with a verdict wraps, so that the verdict stays in view. */
    "@media(max-width:700px){body{padding:8px 12px 40px}figure>svg{font-size:14px}.site{padding-left:16px}\n"
    "table:has(th) td{white-space:nowrap}.verdicts tr:has(th),.verdicts td:empty{display:none}\n"
    ".verdicts table{width:100%}.verdicts tr{display:flex;flex-wrap:wrap;gap:0 12px;padding:4px 0;"
    "border-bottom:1px solid var(--rule)}\n"
    ".verdicts table tr td{border:0;padding:0;white-space:normal;overflow-wrap:anywhere;text-align:left}\n"
    ".verdicts td:first-child{width:100%;font-weight:600}\n"
    ".verdicts td.n::before{content:attr(data-heading) ' ';color:var(--faint)}}\n";

esc_page esc_page_on(FILE *out, esc_format format) {
    return (esc_page){out, format == ESC_FORMAT_MARKDOWN ? ESC_MARKDOWN : ESC_TERMINAL};
}

esc_status esc_page_open_html(esc_page *page, const char *path, const char *title, esc_error *err) {
    esc_output output;
    if (esc_output_open_page(path, &output, err) != ESC_OK) return ESC_E_INPUT;
    *page = (esc_page){output.file, ESC_HTML, .output = output};
    fprintf(page->out,
            "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
            "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
            "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'; "
            "script-src 'unsafe-inline'\">\n"
            "<title>%s</title>\n<style>\n%s</style>\n</head>\n<body>\n<h1>%s</h1>\n",
            title, style, title);
    return ESC_OK;
}

esc_status esc_page_close_html(esc_page *page, const char *path, esc_error *err) {
    fputs("</body>\n</html>\n", page->out);
    return esc_output_close_page(path, &page->output, err);
}

static void print_text(const esc_page *page, const char *text) {
    switch (page->medium) {
    case ESC_TERMINAL: esc_text_print(page->out, text); break;
    case ESC_MARKDOWN: esc_text_print_markdown(page->out, text); break;
    case ESC_HTML: esc_text_print_html(page->out, text); break;
    }
}

static void print_markup(const esc_page *page, const char *terminal, const char *markdown, const char *html) {
    fputs(page->medium == ESC_TERMINAL ? terminal : page->medium == ESC_MARKDOWN ? markdown : html, page->out);
}

static void begin_block(esc_page *page) {
    if (page->started) print_markup(page, "\n", "\n", "");
    page->started = true;
}

static void print_block(esc_page *page, const char *markdown, const char *opening, const char *text, const char *end) {
    begin_block(page);
    print_markup(page, "", markdown, opening);
    print_text(page, text);
    print_markup(page, "\n", "\n", end);
}

void esc_page_heading(esc_page *page, const char *text) { print_block(page, "### ", "<h2>", text, "</h2>\n"); }

void esc_page_paragraph(esc_page *page, const char *text) { print_block(page, "", "<p>", text, "</p>\n"); }

void esc_page_list(esc_page *page, const json_t *items) {
    if (!json_array_size(items)) return;
    begin_block(page);
    print_markup(page, "", "", "<ul>\n");
    for (size_t i = 0; i < json_array_size(items); i++) {
        const char *item = json_string_value(json_array_get(items, i));
        char *lines = esc_checked(strdup(item ? item : "")), *rest;
        print_markup(page, "", "- ", "<li>");
        for (char *line = strtok_r(lines, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
            if (line != lines) print_markup(page, "\n  ", "  \n  ", "\n");
            for (char *tab = line; (tab = strchr(tab, '\t'));) *tab = ' ';
            print_text(page, line);
        }
        print_markup(page, "\n", "\n", "</li>\n");
        free(lines);
    }
    print_markup(page, "", "", "</ul>\n");
}

/* Turns the last space that fits on each line into a line break. */
static void wrap(char *text) {
    for (char *at = text, *line = text, *space = NULL; *at; at++) {
        if (*at == ' ') space = at;
        if (*at == '\n') line = at + 1;
        if (at - line + 2 < PROSE_COLUMNS || !space || space < line) continue;
        *space = '\n';
        line = space + 1;
    }
}

void esc_page_prose(esc_page *page, const json_t *items) {
    if (page->medium != ESC_TERMINAL) {
        esc_page_list(page, items);
        return;
    }
    for (size_t i = 0; i < json_array_size(items); i++) {
        char *text = esc_checked(strdup(json_string_value(json_array_get(items, i))));
        wrap(text);
        json_t *alone = json_pack("[s]", text);
        esc_page_list(page, alone);
        json_decref(alone);
        free(text);
    }
}

void esc_page_callout(esc_page *page, const char *title, const char *remark, const char *text) {
    fputs("<p class=\"callout\"><b>", page->out);
    print_text(page, title);
    fputs("</b>", page->out);
    print_text(page, remark);
    char *copy = esc_checked(strdup(text));
    for (char *lines = copy, *line; *text && (line = strsep(&lines, "\n"));) {
        fputc('\n', page->out);
        for (char *open, *close; (open = strchr(line, '`')) && (close = strchr(open + 1, '`')); line = close + 1) {
            *open = *close = '\0';
            print_text(page, line);
            fputs("<code>", page->out);
            print_text(page, open + 1);
            fputs("</code>", page->out);
        }
        print_text(page, line);
    }
    fputs("</p>\n", page->out);
    free(copy);
}

static json_t *array_row(const void *array, size_t index) { return json_incref(json_array_get(array, index)); }

esc_rows esc_rows_of(const json_t *array) { return (esc_rows){json_array_size(array), array_row, array}; }

typedef struct {
    const esc_column *columns[MAX_COLUMNS];
    int widths[MAX_COLUMNS];
    size_t count;
    bool has_verdicts;
    esc_figure headings[2][MAX_COLUMNS]; /* the upper line is empty unless a heading has two */
} layout;

static const char *cell_text(const esc_column *column, const json_t *row, esc_figure *storage) {
    const json_t *value = esc_json_at(row, column->path);
    if (json_is_string(value)) return json_string_value(value);
    *storage = esc_text_figure(esc_json_number(value), column->unit);
    return storage->text;
}

/* Of the next column. Where there is no room for two lines, the line break becomes a space. */
static void set_heading(layout *table, const char *heading, bool on_two_lines) {
    esc_figure *upper = &table->headings[0][table->count], *lower = &table->headings[1][table->count];
    const char *line_break = strchr(heading, '\n');
    if (line_break && on_two_lines) {
        snprintf(upper->text, sizeof upper->text, "%.*s", (int)(line_break - heading), heading);
        heading = line_break + 1;
    }
    snprintf(lower->text, sizeof lower->text, "%s", heading);
    *strchrnul(lower->text, '\n') = line_break && !on_two_lines ? ' ' : '\0';
    table->widths[table->count] = MAX(esc_text_width(upper->text), esc_text_width(lower->text));
}

/* The first of two passes over the rows: it finds how wide each column is, and which optional ones are empty. Rows are
 * made again for printing, so that none has to be kept. */
static layout lay_out(const esc_page *page, const esc_column *columns, esc_rows rows) {
    int widths[MAX_COLUMNS] = {0};
    bool present[MAX_COLUMNS] = {false};
    for (size_t r = 0; r < rows.count; r++) {
        json_t *row = rows.make(rows.context, r);
        for (size_t c = 0; columns[c].path; c++) {
            assert(c < MAX_COLUMNS);
            esc_figure storage;
            const char *text = cell_text(&columns[c], row, &storage);
            int width = esc_text_width(text);
            widths[c] = MAX(widths[c], width);
            present[c] |= *text && strcmp(text, "-") != 0;
        }
        json_decref(row);
    }
    layout table = {0};
    for (size_t c = 0; columns[c].path; c++) {
        if (columns[c].optional && !present[c]) continue;
        set_heading(&table, columns[c].heading ? columns[c].heading : "", page->medium == ESC_TERMINAL);
        table.widths[table.count] = MAX(table.widths[table.count], widths[c]);
        table.has_verdicts |= columns[c].is_verdict;
        table.columns[table.count++] = &columns[c];
    }
    return table;
}

static const char *class_of(const esc_column *column, const char *cell) {
    if (column->is_verdict && strcmp(cell, "worse") == 0) return " class=\"worse\"";
    if (column->is_verdict && strcmp(cell, "better") == 0) return " class=\"better\"";
    return column->unit != ESC_UNIT_TEXT ? " class=\"n\"" : "";
}

static void open_cell(const esc_page *page, const layout *table, size_t column, const char *cell, const char *tag) {
    fprintf(page->out, "<%s%s", tag, class_of(table->columns[column], cell));
    /* On a phone, each figure of a row with a verdict stands beside its heading. */
    if (table->has_verdicts && table->columns[column]->unit != ESC_UNIT_TEXT) {
        fputs(" data-heading=\"", page->out);
        print_text(page, table->headings[1][column].text);
        fputc('"', page->out);
    }
    fputc('>', page->out);
}

static void print_line(const esc_page *page, const layout *table, const char *const *cells, const char *tag) {
    print_markup(page, "", "|", "<tr>");
    int owed = 0; /* spaces, held back so that no line ends in them */
    for (size_t c = 0; c < table->count; c++) {
        bool numeric = table->columns[c]->unit != ESC_UNIT_TEXT;
        if (page->medium == ESC_TERMINAL) {
            int padding = table->widths[c] - esc_text_width(cells[c]);
            owed += (c ? 2 : 0) + (numeric ? padding : 0);
            if (*cells[c]) {
                fprintf(page->out, "%*s", owed, "");
                owed = 0;
            }
            owed += numeric ? 0 : padding;
        }
        if (page->medium == ESC_HTML) open_cell(page, table, c, cells[c], tag);
        print_markup(page, "", " ", "");
        print_text(page, cells[c]);
        print_markup(page, "", " |", "");
        if (page->medium == ESC_HTML) fprintf(page->out, "</%s>", tag);
    }
    print_markup(page, "\n", "\n", "</tr>\n");
}

static void print_headings(const esc_page *page, const layout *table) {
    for (size_t line = 0; line < 2; line++) {
        const char *cells[MAX_COLUMNS];
        bool wanted = line == 1 && page->medium == ESC_MARKDOWN; /* which has no tables without */
        for (size_t c = 0; c < table->count; c++) {
            cells[c] = table->headings[line][c].text;
            wanted |= *cells[c] != '\0';
        }
        if (wanted) print_line(page, table, cells, "th");
    }
    for (size_t c = 0; c < table->count; c++)
        print_markup(page, "", table->columns[c]->unit == ESC_UNIT_TEXT ? "| --- " : "| ---: ", "");
    print_markup(page, "", "|\n", "");
}

void esc_page_table(esc_page *page, const esc_column *columns, esc_rows rows) {
    if (!rows.count) return;
    layout table = lay_out(page, columns, rows);
    begin_block(page);
    print_markup(page, "", "", table.has_verdicts ? "<div class=\"table verdicts\">" : "<div class=\"table\">");
    print_markup(page, "", "", "<table>\n");
    print_headings(page, &table);
    for (size_t r = 0; r < rows.count; r++) {
        json_t *row = rows.make(rows.context, r);
        esc_figure storage[MAX_COLUMNS];
        const char *cells[MAX_COLUMNS];
        for (size_t c = 0; c < table.count; c++) cells[c] = cell_text(table.columns[c], row, &storage[c]);
        print_line(page, &table, cells, "td");
        json_decref(row);
    }
    print_markup(page, "", "", "</table></div>\n");
}

void esc_page_titled_table(esc_page *page, const char *title, const esc_column *columns, esc_rows rows) {
    if (page->medium == ESC_HTML && rows.count) print_block(page, "", "<h3>", title, "</h3>\n");
    esc_page_table(page, columns, rows);
}

void esc_csv_heading(FILE *out, const char *const *paths) {
    for (; *paths; paths++) fprintf(out, "%s%c", *paths, paths[1] ? ',' : '\n');
}

void esc_csv_rows(FILE *out, const char *const *paths, esc_rows rows) {
    for (size_t r = 0; r < rows.count; r++) {
        json_t *row = rows.make(rows.context, r);
        for (const char *const *path = paths; *path; path++) {
            const json_t *value = esc_json_at(row, *path);
            if (json_is_string(value)) esc_text_print_csv(out, json_string_value(value));
            if (json_is_integer(value)) fprintf(out, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
            if (json_is_boolean(value)) fputs(json_is_true(value) ? "true" : "false", out);
            if (json_is_real(value)) fprintf(out, "%.15g", json_real_value(value));
            fputc(path[1] ? ',' : '\n', out);
        }
        json_decref(row);
    }
}

void esc_csv_notes(const json_t *notes) { esc_page_list(&(esc_page){stderr, ESC_TERMINAL}, notes); }

esc_status esc_page_flush(FILE *out, esc_error *err) {
    if (fflush(out) == 0 && !ferror(out)) return ESC_OK;
    return esc_fail(err, ESC_E_INPUT, "cannot write the results: %s", strerror(errno));
}

int esc_page_complain(const esc_error *err) {
    fputs("escapement: ", stderr);
    esc_text_print_lines(stderr, err->message);
    fputc('\n', stderr);
    return 2;
}
