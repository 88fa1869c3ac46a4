#include "base/machine.h"

#include "base/arithmetic.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

enum { USUAL_MOST_MAPPINGS = 65530 }; /* Linux's default */

static FILE *open_in(const char *folder, const char *name) {
    char path[PATH_MAX];
    return snprintf(path, sizeof path, "%s/%s", folder, name) < (int)sizeof path ? fopen(path, "re") : NULL;
}

/* The file's first or second number. 0 if there is none, as where "max" or -1 means no limit. */
static uint64_t number_in(const char *folder, const char *name, int index) {
    char words[2][32] = {"", ""};
    FILE *in = open_in(folder, name);
    if (!in) return 0;
    long long number = fscanf(in, "%31s %31s", words[0], words[1]) > index ? strtoll(words[index], NULL, 10) : 0;
    fclose(in);
    return (uint64_t)MAX(number, 0);
}

/* In each pair, the first file is that of cgroup version 2, and the second that of version 1. */
static void obey_cgroup(esc_machine *machine, const char *folder) {
    uint64_t bytes = number_in(folder, "memory.max", 0) + number_in(folder, "memory.limit_in_bytes", 0);
    uint64_t quota_us = number_in(folder, "cpu.max", 0) + number_in(folder, "cpu.cfs_quota_us", 0);
    uint64_t period_us = number_in(folder, "cpu.max", 1) + number_in(folder, "cpu.cfs_period_us", 0);
    if (bytes) machine->memory_limit_bytes = esc_min(machine->memory_limit_bytes, bytes);
    if (quota_us && period_us) machine->cores = (int)esc_min((uint64_t)machine->cores, (quota_us - 1) / period_us + 1);
}

/* A line is "4:memory:/docker/1f2e" in version 1, or "0::/user.slice" in version 2. The limits of every group above
 * ours hold too. A container may see its own group as the top, and then only that folder exists. */
static void obey_cgroups(esc_machine *machine, const char *root) {
    char line[PATH_MAX], folder[2 * PATH_MAX];
    FILE *in = open_in(root, "proc/self/cgroup");
    while (in && fgets(line, sizeof line, in)) {
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":"), *group = strsep(&rest, "\n");
        if (!group || (*controllers && !strstr(controllers, "memory") && !strstr(controllers, "cpu"))) continue;
        for (char *end = strchr(group, 0); end; end = strrchr(group, '/')) {
            *end = 0;
            snprintf(folder, sizeof folder, "%s/sys/fs/cgroup/%s%s", root, controllers, group);
            obey_cgroup(machine, folder);
        }
    }
    if (in) fclose(in);
}

/* On arm64 Linux has no name for a processor, but only the codes of its maker and its design. */
static void name_processor(esc_machine *machine, const char *root) {
    char line[ESC_MACHINE_TEXT_BYTES], maker[16] = "", part[16];
    FILE *in = open_in(root, "proc/cpuinfo");
    while (in && !*machine->cpu && fgets(line, sizeof line, in)) {
        sscanf(line, "model name : %255[^\n]", machine->cpu);
        sscanf(line, "CPU implementer : %15s", maker);
        if (sscanf(line, "CPU part : %15s", part) == 1)
            snprintf(machine->cpu, sizeof machine->cpu, "implementer %s, part %s", maker, part);
    }
    if (in) fclose(in);
}

esc_machine esc_machine_read(const char *root) {
    esc_machine machine = {.memory_limit_bytes = UINT64_MAX};
    struct utsname system = {0};
    uname(&system);
    snprintf(machine.os, sizeof machine.os, "%s %s", system.sysname, system.release);
    snprintf(machine.arch, sizeof machine.arch, "%s", system.machine);
    name_processor(&machine, root);

    cpu_set_t allowed;
    machine.cores =
        sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : (int)sysconf(_SC_NPROCESSORS_ONLN);
    obey_cgroups(&machine, root);
    machine.most_mappings = number_in(root, "proc/sys/vm/max_map_count", 0);
    if (!machine.most_mappings) machine.most_mappings = USUAL_MOST_MAPPINGS;
    return machine;
}

const esc_machine *esc_machine_this(void) {
    static esc_machine machine;
    if (!machine.cores) machine = esc_machine_read("");
    return &machine;
}
