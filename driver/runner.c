/* driver/runner.c: a child keeps a row's profiles, Boehm's global heap and any crash to itself.
 * It sends its result as JSON through a pipe and its status as its exit code, and never outlives its parent. */
#include "driver/runner.h"

#include "driver/convert.h"
#include "driver/report/document.h"
#include "driver/report/text.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STOP_SIGNAL_COUNT = 2 };
static const int stop_signals[STOP_SIGNAL_COUNT] = {SIGINT, SIGTERM};
static volatile sig_atomic_t stopped_by, running_child;

static void stop(int signal) {
    stopped_by = signal;
    if (running_child) kill(running_child, SIGKILL);
}

_Noreturn static void be_child(const esc_row *row, int64_t budget_ns, pid_t parent, int channel) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) _exit(ESC_E_TRAP);
    signal(SIGINT, SIG_IGN); /* the terminal sends it to the parent too, which decides */
    signal(SIGTERM, SIG_DFL);
    esc_error err;
    esc_status status = esc_harness_measure(row, budget_ns, &err);
    if (status != ESC_OK) json_object_set_new(row->result, "error", esc_text_json(err.message));
    FILE *out = esc_checked(fdopen(channel, "w"));
    json_dumpf(row->result, out, JSON_COMPACT);
    fflush(NULL);
    _exit((int)status);
}

static json_t *crashed(const esc_row *row, int wait_status) {
    json_t *result = json_deep_copy(row->result);
    json_object_set_new(result, "error",
                        WIFSIGNALED(wait_status)
                            ? esc_text_jsonf("the process that ran this row was ended by signal %d (%s)",
                                             WTERMSIG(wait_status), strsignal(WTERMSIG(wait_status)))
                            : esc_text_jsonf("the process that ran this row exited with status %d and no result",
                                             WEXITSTATUS(wait_status)));
    return result;
}

/* `*result` stays NULL on failure, or when a signal stopped the row. */
static esc_status run_in_child(const esc_row *row, int64_t budget_ns, json_t **result, esc_error *err) {
    int channel[2], wait_status = 0;
    if (pipe2(channel, O_CLOEXEC) != 0) return esc_fail(err, ESC_E_INPUT, "cannot open a pipe: %s", strerror(errno));
    fflush(NULL); /* or the child would write what is buffered a second time */
    pid_t parent = getpid(), child = fork();
    if (child == 0) be_child(row, budget_ns, parent, channel[1]);
    if (child < 0) esc_fail(err, ESC_E_INPUT, "cannot start a process: %s", strerror(errno));
    close(channel[1]);
    running_child = child > 0 ? child : 0;
    if (stopped_by) stop(stopped_by);

    FILE *in = esc_checked(fdopen(channel[0], "r"));
    json_t *sent = json_loadf(in, 0, NULL);
    fclose(in);
    running_child = 0;
    if (child < 0) return ESC_E_INPUT;
    waitpid(child, &wait_status, 0);
    if (sent && WIFEXITED(wait_status) && WEXITSTATUS(wait_status) == ESC_E_INPUT) {
        esc_fail(err, ESC_E_INPUT, "%s", json_string_value(json_object_get(sent, "error")));
        json_decref(sent);
        return ESC_E_INPUT;
    }
    *result = sent || stopped_by ? sent : crashed(row, wait_status);
    return ESC_OK;
}

/* In the parent, because `expect` is the script's own Lua. */
static esc_status judge(const esc_row *row, json_t *result, esc_error *err) {
    lua_State *lua = row->lua;
    esc_convert_push_member(lua, "escapement.cases", "misses");
    lua_rawgeti(lua, LUA_REGISTRYINDEX, row->combination);
    esc_convert_push_json(lua, result);
    if (esc_convert_call(lua, 2, 1, err) != ESC_OK) return ESC_E_INPUT;
    for (int i = 1; i <= (int)lua_objlen(lua, -1); i++) {
        lua_rawgeti(lua, -1, i);
        esc_json_push(result, "misses", esc_convert_to_json(lua, -1));
        lua_pop(lua, 1);
    }
    lua_pop(lua, 1);
    return ESC_OK;
}

#define ERASE_LINE "\r\033[K"
#define WRAP_OFF "\033[?7l"
#define WRAP_ON "\033[?7h"

static void show_progress(const esc_matrix *matrix, size_t index) {
    json_t *rows = json_array();
    for (size_t i = 0; i < matrix->count; i++) json_array_append(rows, matrix->rows[i].result);
    json_t *name = esc_row_name(matrix->rows[index].result, rows);
    json_decref(rows);
    fprintf(stderr, ERASE_LINE WRAP_OFF "[%zu/%zu] ", index + 1, matrix->count);
    esc_text_print(stderr, json_string_value(name));
    fputs(WRAP_ON, stderr);
    json_decref(name);
}

esc_status esc_runner_run(const esc_matrix *matrix, esc_run *run, esc_error *err) {
    struct sigaction action = {.sa_handler = stop, .sa_flags = SA_RESTART}, previous[STOP_SIGNAL_COUNT];
    stopped_by = 0;
    for (int i = 0; i < STOP_SIGNAL_COUNT; i++) sigaction(stop_signals[i], &action, &previous[i]);

    run->results = json_array();
    esc_status status = ESC_OK;
    for (size_t i = 0; status == ESC_OK && !stopped_by && i < matrix->count; i++) {
        json_t *result = NULL;
        if (run->show_progress) show_progress(matrix, i);
        status = run_in_child(&matrix->rows[i], run->budget_ns, &result, err);
        if (run->show_progress) fputs(ERASE_LINE, stderr);
        if (!result) continue;
        json_array_append_new(run->results, result);
        if (!json_object_get(result, "error")) status = judge(&matrix->rows[i], result, err);
    }

    for (int i = 0; i < STOP_SIGNAL_COUNT; i++) sigaction(stop_signals[i], &previous[i], NULL);
    run->signal = stopped_by;
    return status;
}
