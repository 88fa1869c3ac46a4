#include "logs/loader.h"

#include "base/arena.h"
#include "logs/formats/formats.h"
#include "logs/input/json.h"
#include "logs/processes.h"

#include <sys/stat.h>

enum { MAX_NESTING = 3, MAX_LOGS_IN_ARCHIVE = 500 }; /* each of those keeps a file open */

typedef struct {
    const esc_loader *loader;
    esc_processes *processes;
    esc_arena arena; /* for the names of members */
    bool cut, lost_collections, has_gzip, has_unread_log;
    int64_t other_members;
    const char *first_other_member;
    bool (*stopped)(void); /* of a growing file */
} progress;

/* A file of a rotated set, or a member of an archive. */
typedef struct {
    const char *name, *set;
    FILE *copy; /* of a member */
    int64_t beginning[ESC_LOG_MEASURES];
} part;

typedef ESC_LIST(part) parts;

static int by_set_and_beginning(const void *left, const void *right) {
    const part *a = left, *b = right;
    if (strcmp(a->set, b->set) != 0) return strverscmp(a->set, b->set);
    for (size_t i = 0; i < ESC_LOG_MEASURES; i++)
        if (a->beginning[i] != b->beginning[i]) return a->beginning[i] < b->beginning[i] ? -1 : 1;
    return strverscmp(a->name, b->name);
}

/* A failure to read explains whatever went wrong after it, so its message wins. */
static esc_status close_input(progress *p, esc_input *input, esc_status status, esc_error *err) {
    p->cut |= esc_bytes_were_cut(esc_input_bytes(input));
    return esc_input_close(input, err) == ESC_OK ? status : ESC_E_INPUT;
}

static const char *unread_format(const esc_bytes *bytes) {
    if (esc_bytes_start_with(bytes, "JAVA PROFILE", strlen("JAVA PROFILE"))) return "a heap dump, not a GC log";
    if (esc_bytes_start_with(bytes, "7z\xBC\xAF", 4)) return "a 7-Zip archive, which is not read; unpack it first";
    return NULL;
}

/* ---- Archives ---- */

/* "gc.log", "gc.log.3" and "gc.log.0.current.gz" are one rotated set. */
static const char *set_of(progress *p, const char *member) {
    static const char *const suffixes[] = {"gz", "xz", "zst", "bz2", "lz4", "current"};
    char *set = esc_arena_format(&p->arena, "%s", p->loader->merge ? "" : member);
    for (char *dot; (dot = strrchr(set, '.')); *dot = '\0') {
        bool is_suffix = !dot[1 + strspn(dot + 1, "0123456789-_")];
        for (size_t i = 0; i < ESC_COUNT(suffixes); i++) is_suffix |= strcmp(dot + 1, suffixes[i]) == 0;
        if (!is_suffix) break;
    }
    char *dated = strstr(set, ".log-"); /* logrotate's "gc.log-20260302" */
    if (dated && esc_is_digit(dated[strlen(".log-")])) dated[strlen(".log")] = '\0';
    return set;
}

/* Lists the members that are logs, those of inner archives included. */
static esc_status unpack(progress *p, esc_bytes *archive, int depth, parts *logs, esc_error *err) {
    if (depth == MAX_NESTING)
        return esc_fail(err, ESC_E_INPUT, "%s passes the limit of %d archives inside one another",
                        esc_bytes_name(archive), MAX_NESTING);
    esc_status status = ESC_OK;
    const char *name;
    for (FILE *copy; status == ESC_OK && (copy = esc_bytes_unpack_member(archive, &name));) {
        bool is_empty = ftell(copy) == 0, is_log = false, has_strays = false;
        part member = {esc_arena_format(&p->arena, "%s/%s", esc_bytes_name(archive), name), set_of(p, name), copy};
        esc_bytes *bytes = esc_bytes_open_member(archive, copy, member.name);
        esc_input *input = esc_input_over(bytes);
        if (esc_bytes_are_archive(bytes))
            status = unpack(p, bytes, depth + 1, logs, err);
        else if (esc_trace_reader_of(bytes) ||
                 (!unread_format(bytes) && esc_order_find_beginning(input, member.beginning, &has_strays)))
            is_log = true;
        else if (!is_empty && !p->other_members++)
            p->first_other_member = member.name;
        p->has_unread_log |= !is_log && has_strays;
        status = close_input(p, input, status, err);

        if (is_log)
            ESC_PUSH(&p->arena, *logs, member);
        else
            fclose(copy);
        if (logs->count > MAX_LOGS_IN_ARCHIVE && status == ESC_OK)
            status = esc_fail(err, ESC_E_INPUT, "%s passes the limit of %d logs in an archive", esc_bytes_name(archive),
                              MAX_LOGS_IN_ARCHIVE);
    }
    return status;
}

static esc_status read_input(progress *p, esc_input *input, esc_error *err);

static esc_status read_archive(progress *p, esc_bytes *archive, esc_error *err) {
    parts logs = {0};
    esc_status status = unpack(p, archive, 0, &logs, err);
    if (logs.count) qsort(logs.at, logs.count, sizeof *logs.at, by_set_and_beginning);
    for (size_t i = 0; i < logs.count; i++) {
        const part *member = &logs.at[i];
        if (*member->set && (i == 0 || strcmp(member->set, member[-1].set) != 0))
            esc_processes_begin_set(p->processes, member->set);
        if (status == ESC_OK)
            status = read_input(p, esc_input_over(esc_bytes_open_member(archive, member->copy, member->name)), err);
        fclose(member->copy);
    }
    return status;
}

/* ---- Files ---- */

static esc_status read_input(progress *p, esc_input *input, esc_error *err) {
    esc_bytes *bytes = esc_input_bytes(input);
    const char *name = esc_bytes_name(bytes);
    esc_status status;
    if (unread_format(bytes)) {
        status = esc_fail(err, ESC_E_INPUT, "%s is %s", name, unread_format(bytes));
    } else if (esc_bytes_are_archive(bytes)) {
        status = read_archive(p, bytes, err);
    } else if (esc_trace_reader_of(bytes)) {
        esc_log *log = esc_processes_add(p->processes, name, err);
        status = log ? esc_trace_reader_of(bytes)(bytes, log, err) : ESC_E_INPUT;
    } else {
        status = esc_order_read(input, p->processes, err);
    }
    p->lost_collections |= esc_input_lost_collections(input);
    p->has_gzip |= esc_input_has_gzip(input);
    return close_input(p, input, status, err);
}

static void add_notes(const progress *p, esc_log *log) {
    if (p->cut) {
        esc_log_note(log, "the packed data stops early; what came before was read");
        esc_log_gap_somewhere(log, "the packed data stops early");
    }
    if (p->lost_collections) {
        esc_log_note(log, "a line over %d KiB holds what looks like collections, and only its end was read",
                     ESC_MAX_LINE_BYTES >> 10);
        esc_log_gap_somewhere(log, "a line with collections is too long to read");
    }
    if (p->has_gzip) {
        esc_log_note(log, "gzip data follows plain text, and was not read; give the files apart, with --merge");
        esc_log_gap_somewhere(log, "gzip data follows plain text");
    }
    if (p->other_members)
        esc_log_note(log, "%lld of the archive's files left out, as no GC log that is read (the first is %s)",
                     (long long)p->other_members, p->first_other_member);
    if (p->has_unread_log) esc_log_gap_somewhere(log, "the archive has collections in a form that is not read");
    if (esc_processes_have_strays(p->processes))
        esc_log_gap_somewhere(log, "a line looks like a pause, but of no log that was read");
}

static esc_status deliver(progress *p, const char *path, esc_error *err) {
    const char *name = strcmp(path, "-") == 0 ? "standard input" : path;
    size_t count = esc_processes_count(p->processes);
    if (!count)
        return esc_fail(err, ESC_E_INPUT,
                        "%s is %s. The formats read are Escapement's own logs, JDK unified logs (-Xlog:gc), JDK 8 logs "
                        "(-XX:+PrintGC), flight recordings, hs_err files, .NET's .nettrace, Go's GODEBUG=gctrace=1 and "
                        "Node's --trace-gc",
                        name, p->other_members ? "an archive, but not a GC log's" : esc_processes_excuse(p->processes));
    for (size_t i = 0; i < count; i++) {
        add_notes(p, esc_processes_log(p->processes, i));
        esc_status status = esc_log_end(esc_processes_log(p->processes, i), name, err);
        if (status != ESC_OK) return status;
    }
    for (size_t i = 0; i < count; i++) {
        esc_log *log = esc_processes_release(p->processes, i);
        esc_log_summary summary;
        esc_log_summarise(log, path, &summary);
        p->loader->deliver(p->loader->context, log, &summary);
    }
    return ESC_OK;
}

static progress begin(const esc_loader *loader) {
    return (progress){.loader = loader, .processes = esc_processes_new(&loader->options)};
}

static esc_status finish(progress *p, esc_status status, const char *path, esc_error *err) {
    if (status == ESC_OK) status = deliver(p, path, err);
    esc_processes_free(p->processes);
    esc_arena_release(&p->arena);
    return status;
}

esc_status esc_load_input(const esc_loader *loader, esc_input *input, const char *path, esc_error *err) {
    progress p = begin(loader);
    return finish(&p, read_input(&p, input, err), path, err);
}

static esc_status find_beginning(part *file, struct stat *identity, esc_error *err) {
    if (strcmp(file->name, "-") == 0 || (stat(file->name, identity) == 0 && S_ISFIFO(identity->st_mode)))
        return esc_fail(err, ESC_E_INPUT, "--merge reads each file twice to order them, so %s cannot be a pipe",
                        file->name);
    esc_input *input;
    esc_status status = esc_input_open(file->name, &input, err);
    if (status != ESC_OK) return status;
    esc_order_find_beginning(input, file->beginning, &(bool){false});
    return esc_input_close(input, err);
}

static esc_status sort_paths(progress *p, const char **paths, size_t count, esc_error *err) {
    part *files = ESC_NEW(&p->arena, part, count);
    struct stat *identities = ESC_NEW(&p->arena, struct stat, count);
    for (size_t i = 0; i < count; i++) {
        files[i] = (part){.name = paths[i], .set = ""};
        esc_status status = find_beginning(&files[i], &identities[i], err);
        if (status != ESC_OK) return status;
        for (size_t j = 0; j < i; j++)
            if (identities[i].st_dev == identities[j].st_dev && identities[i].st_ino == identities[j].st_ino)
                return esc_fail(err, ESC_E_INPUT, "--merge was given %s twice", paths[i]);
    }
    qsort(files, count, sizeof *files, by_set_and_beginning);
    for (size_t i = 0; i < count; i++) paths[i] = files[i].name;
    return ESC_OK;
}

esc_status esc_load_files(const esc_loader *loader, const char **paths, size_t count, esc_error *err) {
    progress p = begin(loader);
    esc_status status = count > 1 ? sort_paths(&p, paths, count, err) : ESC_OK;
    for (size_t i = 0; i < count && status == ESC_OK; i++) {
        esc_input *input;
        status = esc_input_open(paths[i], &input, err);
        if (status == ESC_OK) status = read_input(&p, input, err);
    }
    return finish(&p, status, paths[count - 1], err);
}

/* ---- A growing file ---- */

/* The lines that amend a pause come with it, so one that is still held when the file falls quiet is complete. */
static bool keep_following(void *context, bool idle) {
    const progress *p = context;
    for (size_t i = 0; idle && i < esc_processes_count(p->processes); i++)
        esc_log_release_pause(esc_processes_log(p->processes, i));
    return !p->stopped();
}

esc_status esc_load_growing_file(const esc_loader *loader, const char *path, bool (*stopped)(void), esc_error *err) {
    progress p = begin(loader);
    p.stopped = stopped;
    esc_bytes *bytes;
    esc_status status = esc_bytes_follow(path, keep_following, &p, &bytes, err);
    if (status != ESC_OK) return finish(&p, status, path, err);
    esc_input *input = esc_input_over(bytes);
    esc_processes_split(p.processes, (esc_splitting){.by_owner = true});
    if (esc_trace_reader_of(bytes) || unread_format(bytes))
        status = esc_fail(err, ESC_E_INPUT, "--follow reads only plain text, which %s is not", esc_bytes_name(bytes));
    else
        status = esc_json_unwrap_lines(input, false, (esc_line_sink){esc_processes_take, p.processes}, err);
    return finish(&p, close_input(&p, input, status, err), path, err);
}
