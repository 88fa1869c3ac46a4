/* Runs cases of a class, each in a process and a runtime of its own, and prints a line for each.
 *
 *     run_cases JAVA_HOME CLASS_PATH CLASS MODEL TIER COLLECTOR CYCLE WARM_CYCLES INDEX...
 *
 * The class has `next()`, which moves on to the next case, `setup()`, and `long op(int)`. A line has the index, the sum
 * of the first cycle of operations, that of the last, the bytes of an operation in the last, and its CPU seconds. Or it
 * has the index, "unsupported" or "failed", and the message. A collector's name may end in "+stress".
 * With SHOW_SITES or SHOW_IR in the environment, it also shows what allocated, or the code, on standard error. */
#include "vm/from_jvm.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { JAVA_HOME = 1, CLASS_PATH, CLASS, MODEL, TIER, COLLECTOR, CYCLE, WARM_CYCLES, FIRST_INDEX };
enum { MAX_PLACES = 16, NURSERY_BYTES = 1 << 20, HEAP_BYTES = 256 << 20 };

static esc_status call(esc_vm *vm, esc_function *function, uint64_t times, uint64_t *sum, esc_error *err) {
    esc_call made = {function, .times = times};
    esc_status status = esc_vm_call(vm, &made, err);
    if (made.result_count) *sum += (uint64_t)esc_value_contents(made.results[0]).integer;
    if (made.result_count) esc_value_release(vm, made.results[0]);
    return status;
}

static void print_sites(esc_function *op, uint64_t cycle) {
    size_t count;
    const esc_site_report *sites = esc_vm_sites(op, &count);
    for (const esc_site_report *site = sites; site < sites + count; site++) {
        if (!site->bytes) continue;
        fprintf(stderr, "%8.2f %s in %s:%d: %s\n", (double)site->bytes / (double)cycle, site->type,
                site->place.function, site->place.line, site->reason_code);
        for (size_t i = 1; i < site->path_count; i++)
            fprintf(stderr, "           %s:%d %s\n", site->path[i].place.function, site->path[i].place.line,
                    site->path[i].step);
    }
}

static esc_status measure(esc_vm *vm, char **args, const char *index, esc_error *err) {
    const char *places[MAX_PLACES], *names[] = {"next", "setup", "op"};
    esc_java_options java = {args[JAVA_HOME], places};
    for (char *place; java.class_path_count < MAX_PLACES && (place = strsep(&args[CLASS_PATH], ":"));)
        places[java.class_path_count++] = place;
    esc_status status = esc_vm_attach_java(vm, &java, err);
    esc_function *functions[3];
    for (int i = 0; i < 3 && status == ESC_OK; i++)
        status = esc_vm_prepare_java(vm, args[CLASS], names[i], true, &functions[i], err);

    uint64_t cycle = strtoull(args[CYCLE], NULL, 10), first = 0, last = 0, unused = 0;
    if (status == ESC_OK) status = call(vm, functions[0], strtoull(index, NULL, 10), &unused, err);
    if (status == ESC_OK) status = call(vm, functions[1], 1, &unused, err);
    for (uint64_t i = 0; i < cycle && status == ESC_OK; i++) status = call(vm, functions[2], 1, &first, err);
    if (status == ESC_OK) status = call(vm, functions[2], cycle * strtoull(args[WARM_CYCLES], NULL, 10), &unused, err);
    esc_vm_reset_sites(vm);
    uint64_t before = esc_heap_measure(esc_vm_heap(vm)).allocated_bytes;
    clock_t start = clock();
    for (uint64_t i = 0; i < cycle && status == ESC_OK; i++) status = call(vm, functions[2], 1, &last, err);
    if (status != ESC_OK) return status;
    printf("%s\t%" PRId64 "\t%" PRId64 "\t%.2f\t%.4f\n", index, (int64_t)first, (int64_t)last,
           (double)(esc_heap_measure(esc_vm_heap(vm)).allocated_bytes - before) / (double)cycle,
           (double)(clock() - start) / CLOCKS_PER_SEC);
    if (getenv("SHOW_SITES")) print_sites(functions[2], cycle);
    if (getenv("SHOW_IR")) esc_vm_print_code(functions[2], ESC_LISTING_IR, stderr);
    return ESC_OK;
}

static void run_case(char **args, const char *index) {
    char *stress = strchr(args[COLLECTOR], '+'), *no_native = strchr(args[TIER], '-');
    if (stress) *stress = '\0';
    if (no_native) *no_native = '\0';
    esc_vm_options options = {args[MODEL], .no_native = no_native, .stack_limit_bytes = -1,
                              .heap = {args[COLLECTOR], NURSERY_BYTES, HEAP_BYTES, .stress = stress, .verify = stress}};
    while (esc_tier_names[options.tier] && strcmp(esc_tier_names[options.tier], args[TIER]) != 0) options.tier++;
    esc_vm *vm = NULL;
    esc_error err;
    if (esc_vm_open(&options, &vm, &err) != ESC_OK || measure(vm, args, index, &err) != ESC_OK) {
        for (char *at = err.message; (at = strchr(at, '\n'));) *at = ';';
        printf("%s\t%s\t%s\n", index, vm && esc_vm_java_unsupported(vm) ? "unsupported" : "failed", err.message);
    }
    if (vm) esc_vm_close(vm);
}

int main(int count, char **args) {
    if (count <= FIRST_INDEX) return 2;
    if (count == FIRST_INDEX + 1) {
        run_case(args, args[FIRST_INDEX]);
        return 0;
    }
    if (strcmp(args[TIER], "interpret") != 0 && !strchr(args[TIER], '-')) esc_vm_load_native_code(&(esc_error){""});
    for (int i = FIRST_INDEX; i < count; i++) {
        fflush(stdout);
        if (fork() == 0) {
            run_case(args, args[i]);
            return 0;
        }
        int status;
        if (wait(&status) < 0 || status) printf("%s\tfailed\tthe process ended with status %d\n", args[i], status);
    }
    return 0;
}
