#include "driver/jvm/child.h"

#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LOOK_EVERY_MS = 100, SHOWN_BYTES = 3500, CANNOT_RUN = 127 };

static const int stop_signals[] = {SIGINT, SIGTERM, SIGHUP};
static volatile sig_atomic_t stopped_by;

static void stop(int signal) { stopped_by = signal; }

/* A command has a process group of its own, so that whatever it starts can be ended with it. */
_Noreturn static void be_child(esc_child *child, int channel, esc_arena *memory) {
    if (child->work) {
        FILE *out = esc_checked(fdopen(channel, "w"));
        child->work(child->context, out);
        fflush(NULL);
        _exit(0);
    }
    setpgid(0, 0);
    dup2(channel, STDOUT_FILENO);
    dup2(channel, STDERR_FILENO);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    ESC_PUSH(memory, child->command, NULL);
    execv(child->command.at[0], (char *const *)child->command.at);
    dprintf(STDERR_FILENO, "cannot run %s: %s\n", child->command.at[0], strerror(errno));
    _exit(CANNOT_RUN);
}

/* It stays a zombie, so that its number cannot go to another process before its group has been ended. */
static bool has_ended(pid_t pid) {
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid;
}

static void listen_to(esc_child *child, pid_t pid, int channel, FILE *kept) {
    for (bool is_open = true; !stopped_by;) {
        bool was_over = has_ended(pid);
        int wait_ms = was_over ? 0 : is_open ? LOOK_EVERY_MS : 1;
        bool has_news = poll(&(struct pollfd){is_open ? channel : -1, POLLIN}, 1, wait_ms) > 0;
        char piece[BUFSIZ];
        ssize_t bytes = has_news ? read(channel, piece, sizeof piece) : -1;
        bool has_room = child->work || ftell(kept) <= SHOWN_BYTES;
        if (bytes > 0 && has_room) fwrite(piece, 1, (size_t)bytes, kept);
        is_open &= bytes != 0;
        if (was_over && (bytes <= 0 || !has_room)) return;
        child->was_given_up = !was_over && child->has_hung && child->has_hung(child->context);
        if (child->was_given_up) return;
    }
}

static const char *shown_part(const char *text, size_t length, esc_arena *memory) {
    bool is_cut = length > SHOWN_BYTES;
    const char *line_end = is_cut ? memrchr(text, '\n', SHOWN_BYTES) : NULL;
    if (is_cut) length = line_end ? (size_t)(line_end - text) : SHOWN_BYTES;
    while (length && text[length - 1] == '\n') length--;
    return esc_arena_format(memory, "%.*s%s", (int)length, text, is_cut ? "\n(and more)" : "");
}

static void await(esc_child *child, pid_t pid, int channel, esc_arena *memory) {
    struct sigaction previous[ESC_COUNT(stop_signals)];
    stopped_by = 0;
    for (size_t i = 0; i < ESC_COUNT(stop_signals); i++) {
        sigaction(stop_signals[i], NULL, &previous[i]);
        if (previous[i].sa_handler != SIG_IGN)
            sigaction(stop_signals[i], &(struct sigaction){.sa_handler = stop}, NULL);
    }
    char *text;
    size_t length;
    FILE *kept = esc_checked(open_memstream(&text, &length));
    listen_to(child, pid, channel, kept);
    fclose(kept);
    child->output = child->work ? esc_arena_copy(memory, text, length + 1) : shown_part(text, length, memory);
    free(text);

    /* A fork of ours is given the chance to write out its GC log. */
    kill(pid, child->work ? SIGTERM : SIGKILL);
    if (!child->work) kill(-pid, SIGKILL);
    child->wait_status = esc_process_wait(pid);
    child->signal = stopped_by;
    for (size_t i = 0; i < ESC_COUNT(stop_signals); i++) sigaction(stop_signals[i], &previous[i], NULL);
}

bool esc_child_run(esc_child *child, esc_arena *memory) {
    int channel[2] = {-1, -1};
    pid_t pid = pipe2(channel, O_CLOEXEC) == 0 ? esc_process_fork(child->work ? SIGTERM : SIGKILL) : -1;
    if (pid == 0) be_child(child, channel[1], memory);
    if (pid < 0) child->output = esc_arena_format(memory, "cannot start a process: %s", strerror(errno));
    child->wait_status = W_EXITCODE(CANNOT_RUN, 0);
    if (channel[1] >= 0) close(channel[1]);
    if (pid > 0) await(child, pid, channel[0], memory);
    if (channel[0] >= 0) close(channel[0]);
    return child->wait_status == 0 && !child->was_given_up && !child->signal;
}

const char *esc_child_describe_end(const esc_child *child, esc_arena *memory) {
    int status = child->wait_status;
    if (!WIFSIGNALED(status)) return esc_arena_format(memory, "exited with status %d", WEXITSTATUS(status));
    return esc_arena_format(memory, "was ended by signal %d (%s)", WTERMSIG(status), strsignal(WTERMSIG(status)));
}
