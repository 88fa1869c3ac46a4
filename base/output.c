#include "base/output.h"

#include "base/arena.h"
#include "base/arithmetic.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_LINKS = 40 /* as Linux follows */, NEW_FILE_MODE = 0666, NO_DESCRIPTOR = -1 };

static const struct {
    const char *option, *noun;
    const char *opening, *names; /* globs, in either case */
} kinds[] = {
    [ESC_OUTPUT_PAGE] = {"--html", "page", "<!DOCTYPE html*", "*.htm?(l)"},
    [ESC_OUTPUT_GC_LOG] = {"--gc-log", "GC log", "\\[0.000s]\\[info]\\[gc] Using *", "*.log"},
    /* A gzip header, with the name that we put in it. */
    [ESC_OUTPUT_PROFILE] = {"--pprof", "profile", "\x1f\x8b\b\b??????escapement.pprof", "*.@(?(p)prof|pb?(.gz))"},
};

/* They belong to the process, because a script that the command runs may open logs of its own. */
static struct {
    esc_arena memory;
    ESC_LIST(const char *) inputs, logs;
    const char *page, *profile, *printed;
} spared = {.printed = "/dev/stdout"};

/* ---- Where a path leads ---- */

typedef struct {
    char path[PATH_MAX];
    int descriptor; /* that it names, as /dev/stdout does; or NO_DESCRIPTOR */
} destination;

/* Unlike realpath, this follows a link to a file that does not exist yet, and stops at a descriptor. */
static destination follow(const char *path) {
    destination to = {.descriptor = NO_DESCRIPTOR};
    esc_arena memory = {0};
    const char *descriptors = esc_arena_format(&memory, "/proc/%d/fd", (int)getpid());
    for (int links = 0; links < MAX_LINKS; links++) {
        const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
        char folder[PATH_MAX], link[PATH_MAX] = "";
        if (!realpath(esc_arena_format(&memory, "%.*s.", (int)(name - path), path), folder)) break;
        path = esc_arena_format(&memory, "%s/%s", folder, name);
        if (readlink(path, link, sizeof link - 1) < 0) break;
        if (strcmp(folder, descriptors) == 0) {
            to.descriptor = (int)strtol(name, NULL, 10);
            break;
        }
        path = *link == '/' ? esc_arena_format(&memory, "%s", link) : esc_arena_format(&memory, "%s/%s", folder, link);
    }
    snprintf(to.path, sizeof to.path, "%s", path);
    esc_arena_release(&memory);
    return to;
}

esc_file_identity esc_output_identity(const char *path) {
    esc_file_identity identity;
    struct stat file;
    if (stat(path, &file) == 0)
        snprintf(identity.text, sizeof identity.text, "%ju:%ju", (uintmax_t)file.st_dev, (uintmax_t)file.st_ino);
    else
        memcpy(identity.text, follow(path).path, sizeof identity.text);
    return identity;
}

static bool is_same_file(const char *a, const char *b) {
    return strcmp(esc_output_identity(a).text, esc_output_identity(b).text) == 0;
}

/* ---- What may be replaced ---- */

void esc_output_spare_inputs(const char *const *paths, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const char *path = esc_arena_format(&spared.memory, "%s", strcmp(paths[i], "-") == 0 ? "/dev/stdin" : paths[i]);
        ESC_PUSH(&spared.memory, spared.inputs, path);
    }
}

void esc_output_spare_printed(int descriptor) {
    spared.printed = esc_arena_format(&spared.memory, "/dev/fd/%d", descriptor);
}

static bool matches(const char *glob, const char *text) {
    return fnmatch(glob, text, FNM_CASEFOLD | FNM_EXTMATCH) == 0;
}

static bool is_of_kind(const char *path, const struct stat *file, esc_output_kind kind) {
    char opening[64] = "";
    FILE *in = fopen(path, "re");
    if (in) opening[fread(opening, 1, sizeof opening - 1, in)] = '\0';
    if (in) fclose(in);
    for (size_t i = 0; i < ESC_COUNT(kinds); i++)
        if (matches(kinds[i].opening, opening)) return i == kind;
    return file->st_nlink == 1 && matches(kinds[kind].names, path); /* another name may tell another story */
}

static esc_status check(const char *path, esc_output_kind kind, esc_error *err) {
    const char *option = kinds[kind].option;
    struct stat file;
    bool exists = stat(path, &file) == 0;
    if (exists && !S_ISREG(file.st_mode)) return ESC_OK; /* a pipe or a device holds nothing to lose */
    for (size_t i = 0; exists && i < spared.inputs.count; i++)
        if (is_same_file(path, spared.inputs.at[i]))
            return esc_fail(err, ESC_E_INPUT, "%s would overwrite the %s %s", option,
                            kind == ESC_OUTPUT_GC_LOG ? "script" : "input", path);
    destination to = follow(path);
    if (to.descriptor != NO_DESCRIPTOR) return ESC_OK; /* it is added to, as a pipe would be */

    if (kind != ESC_OUTPUT_PAGE && spared.page && is_same_file(path, spared.page))
        return esc_fail(err, ESC_E_INPUT, "%s and --html would both write %s; give each a file of its own", option,
                        path);
    if (kind == ESC_OUTPUT_GC_LOG && spared.profile && is_same_file(path, spared.profile))
        return esc_fail(err, ESC_E_INPUT, "--gc-log and --pprof would both write %s; give each a file of its own",
                        path);
    if (exists && (is_same_file(path, spared.printed) || is_same_file(path, "/dev/stderr")))
        return esc_fail(err, ESC_E_INPUT, "%s would overwrite %s, where the command's own output goes", option, path);
    if (exists && file.st_size && !is_of_kind(to.path, &file, kind))
        return esc_fail(err, ESC_E_INPUT,
                        "%s would overwrite %s, which is not an earlier %s; name another file, or remove that one",
                        option, path, kinds[kind].noun);
    return ESC_OK;
}

esc_status esc_output_reserve_page(const char *path, esc_error *err) {
    if (!path) return ESC_OK;
    spared.page = esc_arena_format(&spared.memory, "%s", path);
    return check(path, ESC_OUTPUT_PAGE, err);
}

esc_status esc_output_reserve_profile(const char *path, esc_error *err) {
    if (!path) return ESC_OK;
    spared.profile = esc_arena_format(&spared.memory, "%s", path);
    return check(path, ESC_OUTPUT_PROFILE, err);
}

esc_status esc_output_reserve_log(const char *path, esc_error *err) {
    destination to = follow(path);
    struct stat file;
    bool holds_text = to.descriptor == NO_DESCRIPTOR && stat(path, &file) == 0 && S_ISREG(file.st_mode) && file.st_size;
    for (size_t i = 0; holds_text && i < spared.logs.count; i++)
        if (strcmp(spared.logs.at[i], to.path) == 0)
            return esc_fail(err, ESC_E_INPUT,
                            "a GC log would overwrite %s, which this command has written already; give each log a "
                            "name of its own, or remove the earlier one first",
                            path);
    ESC_PUSH(&spared.memory, spared.logs, esc_arena_format(&spared.memory, "%s", to.path));
    return check(path, ESC_OUTPUT_GC_LOG, err);
}

/* ---- Writing ---- */

static esc_status fail_to_write(const char *path, esc_output_kind kind, esc_error *err) {
    return esc_fail(err, ESC_E_INPUT, "cannot write %s%s: %s", kind == ESC_OUTPUT_GC_LOG ? "the GC log " : "", path,
                    errno == EWOULDBLOCK ? "another runtime is writing it" : strerror(errno));
}

/* Takes over the descriptor. NULL, with errno as it was, if there is none or it is not `ready`. */
static FILE *stream_over(int descriptor, bool ready) {
    FILE *file = descriptor >= 0 && ready ? fdopen(descriptor, "w") : NULL;
    int cause = errno;
    if (!file && descriptor >= 0) close(descriptor);
    errno = cause;
    return file;
}

/* Opening /dev/stdout afresh would empty the file behind it, and write over what is printed later. */
static FILE *open_in_place(const destination *to) {
    if (to->descriptor != NO_DESCRIPTOR) return stream_over(fcntl(to->descriptor, F_DUPFD_CLOEXEC, 0), true);
    int descriptor = open(to->path, O_WRONLY | O_CREAT | O_CLOEXEC, NEW_FILE_MODE);
    struct stat file;
    if (descriptor < 0 || fstat(descriptor, &file) != 0 || !S_ISREG(file.st_mode)) return stream_over(descriptor, true);
    bool is_taken = flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    return stream_over(descriptor, !is_taken && ftruncate(descriptor, 0) == 0);
}

esc_status esc_output_open_log(const char *path, FILE **file, esc_error *err) {
    if (check(path, ESC_OUTPUT_GC_LOG, err) != ESC_OK) return ESC_E_INPUT;
    destination to = follow(path);
    *file = open_in_place(&to);
    return *file ? ESC_OK : fail_to_write(path, ESC_OUTPUT_GC_LOG, err);
}

static mode_t usual_mode(void) {
    mode_t mask = umask(0);
    umask(mask);
    return NEW_FILE_MODE & ~mask;
}

static void discard_draft(esc_output *page) {
    if (page->draft) unlink(page->draft);
    free(page->draft);
    free(page->target);
}

static void open_draft(esc_output *page, const char *target, mode_t mode) {
    const char *slash = strrchr(target, '/');
    page->target = esc_checked(strdup(target));
    if (asprintf(&page->draft, "%.*s.escapement-XXXXXX", slash ? (int)(slash + 1 - target) : 0, target) < 0)
        esc_checked(NULL);
    int descriptor = mkostemp(page->draft, O_CLOEXEC);
    if (descriptor >= 0) fchmod(descriptor, mode); /* some file systems have no modes */
    page->file = stream_over(descriptor, true);
}

static esc_status open_whole(const char *path, esc_output_kind kind, esc_output *page, esc_error *err) {
    *page = (esc_output){.kind = kind};
    if (check(path, kind, err) != ESC_OK) return ESC_E_INPUT;
    signal(SIGXFSZ, SIG_IGN); /* so that a limit on file sizes fails the write, and leaves no draft behind */
    destination to = follow(path);
    struct stat earlier;
    bool exists = stat(path, &earlier) == 0;
    if (to.descriptor != NO_DESCRIPTOR || (exists && !S_ISREG(earlier.st_mode)))
        page->file = open_in_place(&to);
    else if (exists ? access(path, W_OK) == 0 : errno == ENOENT)
        open_draft(page, to.path, exists ? earlier.st_mode & ACCESSPERMS : usual_mode());
    if (page->file) return ESC_OK;
    fail_to_write(path, kind, err);
    discard_draft(page);
    return ESC_E_INPUT;
}

esc_status esc_output_open_page(const char *path, esc_output *page, esc_error *err) {
    return open_whole(path, ESC_OUTPUT_PAGE, page, err);
}

esc_status esc_output_open_profile(const char *path, esc_output *profile, esc_error *err) {
    return open_whole(path, ESC_OUTPUT_PROFILE, profile, err);
}

esc_status esc_output_close_page(const char *path, esc_output *page, esc_error *err) {
    bool failed = ferror(page->file);
    failed |= fclose(page->file) != 0;
    failed = failed || (page->draft && rename(page->draft, page->target) != 0);
    esc_status status = failed ? fail_to_write(path, page->kind, err) : ESC_OK;
    discard_draft(page);
    return status;
}
