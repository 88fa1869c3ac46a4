/* What base/machine.c makes of made-up /proc and /sys files. */
#include "base/machine.h"

#include <ftw.h>
#include <limits.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include <cmocka.h>

#define GROUPS "proc/self/cgroup"
#define MACHINE(...) machine_with((const char *[]){__VA_ARGS__, NULL})

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

/* `files` has a path and then a text for each. */
static esc_machine machine_with(const char *const *files) {
    char root[] = "machine-XXXXXX", path[PATH_MAX];
    assert_non_null(mkdtemp(root));
    for (; *files; files += 2) {
        snprintf(path, sizeof path, "%s/%s", root, files[0]);
        for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
            *slash = 0;
            mkdir(path, S_IRWXU);
        }
        FILE *out = fopen(path, "w");
        assert_non_null(out);
        fputs(files[1], out);
        fclose(out);
    }
    esc_machine machine = esc_machine_read(root);
    nftw(root, remove_entry, 1, FTW_DEPTH | FTW_PHYS);
    return machine;
}

static void assert_limits(esc_machine machine, uint64_t bytes, int most_cores) {
    int cores = MACHINE(GROUPS, "").cores;
    assert_int_equal(machine.memory_limit_bytes, bytes);
    assert_int_equal(machine.cores, cores < most_cores ? cores : most_cores);
}

static void version_2(void **state) {
    (void)state;
    assert_limits(
        MACHINE(GROUPS, "0::/\n", "sys/fs/cgroup/memory.max", "536870912\n", "sys/fs/cgroup/cpu.max", "50000 100000\n"),
        536870912, 1);
    assert_limits(MACHINE(GROUPS, "0::/\n", "sys/fs/cgroup/cpu.max", "150000 100000\n"), UINT64_MAX, 2);
    assert_limits(
        MACHINE(GROUPS, "0::/\n", "sys/fs/cgroup/memory.max", "max\n", "sys/fs/cgroup/cpu.max", "max 100000\n"),
        UINT64_MAX, INT_MAX);
}

static void version_1(void **state) {
    (void)state;
    const char *groups = "5:pids:/docker/1f\n4:memory:/docker/1f\n3:cpu,cpuacct:/docker/1f\n0::/\n";
    assert_limits(MACHINE(GROUPS, groups, "sys/fs/cgroup/memory/memory.limit_in_bytes", "268435456\n",
                          "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "100000\n",
                          "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n"),
                  268435456, 1);
    assert_limits(MACHINE(GROUPS, groups, "sys/fs/cgroup/cpu,cpuacct/docker/1f/cpu.cfs_quota_us", "-1\n",
                          "sys/fs/cgroup/cpu,cpuacct/docker/1f/cpu.cfs_period_us", "100000\n"),
                  UINT64_MAX, INT_MAX);
}

static void the_least_limit_above_us_holds(void **state) {
    (void)state;
    assert_limits(MACHINE(GROUPS, "0::/pod/a:b\n", "sys/fs/cgroup/pod/a:b/memory.max", "3000\n",
                          "sys/fs/cgroup/pod/memory.max", "2000\n", "sys/fs/cgroup/other/memory.max", "1000\n",
                          "sys/fs/cgroup/pod/a:b/cpu.max", "1000 100000\n"),
                  2000, 1);
}

static void broken_files_set_no_limit(void **state) {
    (void)state;
    assert_limits(
        MACHINE(GROUPS, "\nwords\n1:\n0::/", "sys/fs/cgroup/memory.max", "", "sys/fs/cgroup/cpu.max", "50000"),
        UINT64_MAX, INT_MAX);
}

static void processor_names(void **state) {
    (void)state;
    assert_string_equal(MACHINE("proc/cpuinfo", "model\t\t: 85\nmodel name\t: A CPU @ 2GHz\n").cpu, "A CPU @ 2GHz");
    assert_string_equal(MACHINE("proc/cpuinfo", "processor\t: 0\nCPU implementer\t: 0x61\nCPU part\t: 0x022\n").cpu,
                        "implementer 0x61, part 0x022");
    assert_string_equal(MACHINE(GROUPS, "").cpu, "");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(version_2), cmocka_unit_test(version_1),
                                       cmocka_unit_test(the_least_limit_above_us_holds),
                                       cmocka_unit_test(broken_files_set_no_limit), cmocka_unit_test(processor_names)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
