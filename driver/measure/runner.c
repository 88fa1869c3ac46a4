/* driver/measure/runner.c: a child keeps a row's profiles, Boehm's global heap and any crash to itself.
 * It sends its result as JSON through a pipe and its status as its exit code, and never outlives its parent.
 * A fork takes time in proportion to the parent's memory, so that must stay small however many rows there are. */
#include "driver/measure/runner.h"

#include "driver/measure/lua_json.h"
#include "driver/measure/shelf.h"
#include "report/document/document.h"
#include "report/document/figures.h"
#include "vm/vm.h"

#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STOP_SIGNAL_COUNT = 2 };
static const int stop_signals[STOP_SIGNAL_COUNT] = {SIGINT, SIGTERM};
static volatile sig_atomic_t stopped_by, running_child;

typedef struct {
    int64_t budget_ns;
    esc_progress_line progress;
    size_t index;         /* of the present row */
    esc_row_state *state; /* shared with the child */
} runner;

/* The child ends at once, but first writes out its GC log. */
static void stop(int signal) {
    stopped_by = signal;
    if (running_child) kill(running_child, SIGTERM);
}

_Noreturn static void be_child(const runner *r, const esc_row *row, pid_t parent, int channel) {
    signal(SIGINT, SIG_IGN); /* the terminal sends it to the parent too, which decides */
    signal(SIGTERM, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (stopped_by || getppid() != parent) _exit(ESC_E_TRAP);
    esc_error err;
    esc_figures_write_blanks(row->result);
    esc_status status = esc_harness_measure(row, r->budget_ns, r->state, &err);
    if (status != ESC_OK) json_object_set_new(row->result, "error", esc_text_json(err.message));
    FILE *out = esc_checked(fdopen(channel, "w"));
    json_dumpf(row->result, out, JSON_COMPACT);
    fflush(NULL);
    _exit((int)status);
}

static json_t *crashed(const esc_row *row, const char *last_words, int wait_status) {
    json_t *result = json_deep_copy(row->result);
    esc_figures_write_blanks(result);
    json_object_set_new(result, "error",
                        *last_words ? esc_text_json(last_words)
                        : WIFSIGNALED(wait_status)
                            ? esc_text_jsonf("the process that ran this row was ended by signal %d (%s)",
                                             WTERMSIG(wait_status), strsignal(WTERMSIG(wait_status)))
                            : esc_text_jsonf("the process that ran this row exited with status %d and no result",
                                             WEXITSTATUS(wait_status)));
    return result;
}

/* `*result` stays NULL on failure, or when a signal stopped the row. */
static esc_status run_in_child(const runner *r, const esc_row *row, json_t **result, esc_error *err) {
    int channel[2], wait_status = 0;
    if (pipe2(channel, O_CLOEXEC) != 0) return esc_fail(err, ESC_E_INPUT, "cannot open a pipe: %s", strerror(errno));
    fflush(NULL); /* or the child would write what is buffered a second time */
    *r->state = (esc_row_state){.stage = "starting"};
    pid_t parent = getpid(), child = fork();
    if (child == 0) be_child(r, row, parent, channel[1]);
    if (child < 0) esc_fail(err, ESC_E_INPUT, "cannot start a process: %s", strerror(errno));
    close(channel[1]);
    running_child = child > 0 ? child : 0;
    if (stopped_by) stop(stopped_by);

    esc_progress_await(&r->progress, r->index, r->state, channel[0]);
    FILE *in = esc_checked(fdopen(channel[0], "r"));
    json_t *sent = json_loadf(in, 0, NULL);
    fclose(in);
    running_child = 0;
    if (child < 0) return ESC_E_INPUT;
    waitpid(child, &wait_status, 0);
    if (sent && WIFEXITED(wait_status) && WEXITSTATUS(wait_status) == ESC_E_INPUT) {
        esc_fail(err, ESC_E_INPUT, "%s", json_string_value(esc_json_at(sent, "error")));
        json_decref(sent);
        return ESC_E_INPUT;
    }
    *result = sent || stopped_by ? sent : crashed(row, r->state->last_words.message, wait_status);
    return ESC_OK;
}

/* Boehm cannot leave incremental mode, so a row that outgrows it starts again in a process that never enters it. */
static esc_status run_row(const runner *r, const esc_row *row, json_t **result, esc_error *err) {
    /* Loading LLVM here saves each child from doing so, but makes every later fork slower. */
    bool may_compile = !row->options.no_native && row->options.tier.at[0] != ESC_TIER_INTERPRET;
    esc_status status = may_compile ? esc_vm_load_native_code(err) : ESC_OK;
    if (status == ESC_OK) status = run_in_child(r, row, result, err);
    if (status != ESC_OK || !r->state->outgrew_slices) return status;
    json_decref(*result);
    *result = NULL;
    esc_row again = *row;
    esc_options_choose_gc(&again.options, "boehm");
    return run_in_child(r, &again, result, err);
}

/* In the parent, because `expect` is the script's own Lua. */
static esc_status judge(esc_row *row, json_t *result, esc_error *err) {
    lua_State *lua = row->lua;
    esc_lua_push_member(lua, "escapement.cases", "misses");
    lua_rawgeti(lua, LUA_REGISTRYINDEX, row->combination);
    esc_lua_push_json(lua, result);
    if (esc_lua_call(lua, 2, 2, err) != ESC_OK) return ESC_E_INPUT;
    row->awaits_collections |= lua_toboolean(lua, -1);
    lua_pop(lua, 1);
    for (int i = 1; i <= (int)lua_objlen(lua, -1); i++) {
        lua_rawgeti(lua, -1, i);
        esc_json_push(result, "misses", esc_lua_to_json(lua, -1));
        lua_pop(lua, 1);
    }
    lua_pop(lua, 1);
    return ESC_OK;
}

/* A row that did not wait for its collections runs again if its `expect` turns out to ask about them. */
static esc_status run_and_judge(const runner *r, esc_row *row, json_t **result, esc_error *err) {
    bool has_awaited = row->awaits_collections;
    esc_status status = run_row(r, row, result, err);
    if (*result && !esc_json_at(*result, "error")) status = judge(row, *result, err);
    if (status != ESC_OK || row->awaits_collections == has_awaited) return status;
    json_decref(*result);
    *result = NULL;
    return run_and_judge(r, row, result, err);
}

/* Takes the rows' results away, until each row's turn comes. */
static esc_shelf put_rows_away(esc_matrix *matrix) {
    esc_shelf waiting = {0};
    for (size_t i = 0; i < matrix->count; i++) {
        esc_shelf_put(&waiting, matrix->rows[i].result);
        matrix->rows[i].result = NULL;
    }
    malloc_trim(0);
    return waiting;
}

esc_status esc_runner_run(esc_matrix *matrix, esc_run *run, esc_error *err) {
    struct sigaction action = {.sa_handler = stop, .sa_flags = SA_RESTART}, previous[STOP_SIGNAL_COUNT];
    stopped_by = 0;
    for (int i = 0; i < STOP_SIGNAL_COUNT; i++) sigaction(stop_signals[i], &action, &previous[i]);

    void *shared = mmap(NULL, sizeof(esc_row_state), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    runner r = {run->budget_ns, esc_progress_start(run->progress, matrix),
                .state = esc_checked(shared == MAP_FAILED ? NULL : shared)};
    esc_shelf waiting = put_rows_away(matrix), finished = {0};
    esc_status status = ESC_OK;
    for (; status == ESC_OK && !stopped_by && r.index < matrix->count; r.index++) {
        esc_row *row = &matrix->rows[r.index];
        json_t *result = NULL;
        row->result = esc_shelf_take(&waiting);
        row->awaits_collections = !row->options.tries_fixes; /* `explain` shows no pauses */
        status = run_and_judge(&r, row, &result, err);
        if (result) esc_shelf_put(&finished, result);
        json_decref(row->result);
        row->result = NULL;
    }
    run->results = json_array();
    for (json_t *result; (result = esc_shelf_take(&finished));) json_array_append_new(run->results, result);
    esc_shelf_release(&waiting);
    esc_shelf_release(&finished);
    munmap(shared, sizeof(esc_row_state));

    for (int i = 0; i < STOP_SIGNAL_COUNT; i++) sigaction(stop_signals[i], &previous[i], NULL);
    run->signal = stopped_by;
    return status;
}
