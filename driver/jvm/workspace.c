#include "driver/jvm/workspace.h"

#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { OPEN_FOLDERS = 16 };

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

static void remove_folder(const char *path) { nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS); }

/* No handler runs after SIGKILL or a crash, so a process of its own waits for the end of a pipe that we hold. */
static esc_status start_janitor(esc_workspace *workspace, esc_error *err) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) return esc_fail(err, ESC_E_INPUT, "cannot open a pipe: %s", strerror(errno));
    workspace->janitor = esc_process_fork(0);
    if (workspace->janitor == 0) {
        setsid();
        close(ends[1]);
        for (char none; read(ends[0], &none, 1) < 0 && errno == EINTR;) continue;
        remove_folder(workspace->path);
        _exit(0);
    }
    if (workspace->janitor < 0) esc_fail(err, ESC_E_INPUT, "cannot start a process: %s", strerror(errno));
    close(ends[0]);
    workspace->lifeline = ends[1];
    return workspace->janitor < 0 ? ESC_E_INPUT : ESC_OK;
}

static esc_status write_file(char *path, const char *bytes, size_t size, esc_error *err) {
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, S_IRWXU);
    }
    FILE *out = fopen(path, "wbe");
    bool is_written = out && fwrite(bytes, 1, size, out) == size;
    if (out && fclose(out) == 0 && is_written) return ESC_OK;
    return esc_fail(err, ESC_E_INPUT, "cannot write %s: %s", path, strerror(errno));
}

/* The name that follows the first `public`, after any other lower-case words such as `final class`. */
static const char *declared_name(const char *unit, esc_arena *memory) {
    const char *name = strpbrk(strstr(unit, "public "), "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    return esc_arena_format(memory, "%.*s", (int)strcspn(name, " "), name);
}

static esc_status write_declarations(const char *folder, const char *text, esc_arena *memory, esc_error *err) {
    static const char opening[] = "\npackage ";
    esc_status status = ESC_OK;
    for (const char *unit = strstr(text, opening), *next; unit && status == ESC_OK; unit = next) {
        next = strstr(unit + 1, opening);
        const char *name = unit + strlen(opening);
        char *package = esc_arena_format(memory, "%.*s", (int)strcspn(name, ";"), name);
        for (char *dot = package; (dot = strchr(dot, '.'));) *dot = '/';
        char *path = esc_arena_format(memory, "%s/jmh/%s/%s.java", folder, package, declared_name(unit, memory));
        status = write_file(path, unit, next ? (size_t)(next - unit) : strlen(unit), err);
    }
    return status;
}

esc_status esc_workspace_open(esc_workspace *workspace, esc_arena *memory, esc_error *err) {
    const char *parent = getenv("TMPDIR");
    if (!parent || !*parent) parent = P_tmpdir;
    /* The JVM has no way to quote these in a class path or an agent's path. */
    if (strpbrk(parent, ":="))
        return esc_fail(err, ESC_E_INPUT, "Java cannot use TMPDIR, %s, which has : or =", parent);
    char *path = esc_arena_format(memory, "%s/escapement-XXXXXX", parent);
    if (!mkdtemp(path)) return esc_fail(err, ESC_E_INPUT, "cannot make a folder in %s: %s", parent, strerror(errno));
    *workspace = (esc_workspace){path, getpid(), .lifeline = -1};
    esc_status status = start_janitor(workspace, err);
    for (const esc_embedded_file *file = esc_java_files; status == ESC_OK && file->name; file++)
        status = strcmp(file->name, "jmh.txt") == 0
                     ? write_declarations(path, file->bytes, memory, err)
                     : write_file(esc_arena_format(memory, "%s/%s", path, file->name), file->bytes, file->size, err);
    return status;
}

void esc_workspace_close(esc_workspace *workspace) {
    if (!workspace->path || workspace->owner != getpid()) return;
    remove_folder(workspace->path);
    if (workspace->janitor > 0) {
        kill(workspace->janitor, SIGKILL);
        esc_process_wait(workspace->janitor);
    }
    if (workspace->lifeline >= 0) close(workspace->lifeline);
    *workspace = (esc_workspace){0};
}

bool esc_workspace_run(esc_workspace *workspace, esc_child *child, esc_arena *memory) {
    bool succeeded = esc_child_run(child, memory);
    if (!child->signal) return succeeded;
    struct sigaction action;
    sigaction(child->signal, NULL, &action);
    if (action.sa_handler == SIG_DFL) esc_workspace_close(workspace);
    raise(child->signal);
    child->output = "interrupted";
    return false;
}

esc_records esc_records_read(const char *path, esc_arena *memory) {
    esc_records records = {0};
    FILE *in = fopen(path, "rbe");
    if (!in) return records;
    const char *fields[4];
    char *field = NULL;
    size_t room = 0, count = 0;
    for (ssize_t bytes; (bytes = getdelim(&field, &room, '\0', in)) > 0 && !field[bytes - 1];) {
        fields[count++ % 4] = esc_arena_copy(memory, field, (size_t)bytes);
        if (count % 4 == 0) ESC_PUSH(memory, records, (esc_record){fields[0], fields[1], fields[2], fields[3]});
    }
    free(field);
    fclose(in);
    return records;
}

bool esc_record_is(const esc_record *record, const char *kind) { return strcmp(record->kind, kind) == 0; }
