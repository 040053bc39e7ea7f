/* A container's limits. The linker sends fopen here, which finds control groups in a folder. */
#include "base/threads.h"
#include "common/memory.h"
#include "common/system.h"
#include "linalg/runtime.h"
#include "tests/c/check.h"

#include <limits.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
FILE *__real_fopen(const char *path, const char *mode);

FILE *__wrap_fopen(const char *path, const char *mode) {
    char mock[2 * PATH_MAX];
    snprintf(mock, sizeof mock, "mock_system%s", path);
    return __real_fopen(strstr(path, "/cgroup") != NULL ? mock : path, mode);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static void put(const char *folder, const char *name, const char *text) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "mock_system%s/%s", folder, name);
    for (char *slash = strchr(path, '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    FILE *file = __real_fopen(path, "we");
    CHECK(file != NULL, "cannot write %s", path);
    fputs(text, file);
    fclose(file);
}

static int make_groups(void **state) {
    static const char *const FILES[][2] = {
        {"memory.max", "9000\n"},
        {"pod/memory.max", "5000\n"},
        {"pod/cpu.max", "250000 100000\n"},
        {"pod/job/memory.max", "max\n"},
        {"pod/job/cpu.max", "max 100000\n"},
        {"pod/a:b/cpu.max", "25000 50000\n"},
        {"memory/old/memory.limit_in_bytes", "700\n"},
        {"cpu/old/cpu.cfs_quota_us", "400000\n"},
        {"cpu/old/cpu.cfs_period_us", "100000\n"},
        {"cpu,memory/cpu.cfs_quota_us", "-1\n"},
        {"cpu,memory/cpu.cfs_period_us", "100000\n"},
        {"cpu,memory/g/cpu.cfs_quota_us", "150000\n"},
        {"cpu,memory/g/cpu.cfs_period_us", "100000\n"},
        {"cpu,memory/g/memory.limit_in_bytes", "300\n"},
    };
    (void)state;
    for (size_t k = 0; k < BF_LENGTH(FILES); k++) {
        put("/sys/fs/cgroup", FILES[k][0], FILES[k][1]);
    }
    return unsetenv("OMP_NUM_THREADS");
}

TEST(the_tightest_enclosing_limits_count) {
    static const struct {
        const char *membership;
        double bytes;
        double cores;
    } CASES[] = {
        {"0::/pod/job\n", 5000, 2.5},
        {"0::/pod/a:b\n", 5000, 0.5},
        {"0::/\n", 9000, INFINITY},
        {"0::/not/mounted", 9000, INFINITY},
        {"5:cpu:/pod\n4:memory:/old\n", 700, INFINITY},
        {"4:cpu,memory:/g\n", 300, 1.5},
        {"4:cpu,memory:/\n", INFINITY, INFINITY},
        {"4:memory,hugetlb:/old\n3:cpuacct,cpu:/old\n", 700, 4},
        {"3:cpuset:/old\n2:cpuacct:/old\n1:name=memory:/old\n", INFINITY, INFINITY},
        {"\nnonsense\n:\n", INFINITY, INFINITY},
    };
    for (size_t k = 0; k < BF_LENGTH(CASES); k++) {
        put("/proc/self", "cgroup", CASES[k].membership);
        CHECK(bf_container_bytes() == CASES[k].bytes && bf_container_cores() == CASES[k].cores,
              "%s gives %g bytes and %g cores", CASES[k].membership, bf_container_bytes(),
              bf_container_cores());
    }
    assert_int_equal(remove("mock_system/proc/self/cgroup"), 0);
    assert_true(isinf(bf_container_bytes()) && isinf(bf_container_cores()));
    assert_int_equal(bf_require_memory(1e7, NULL, "this"), BF_OK);
}

static int threads_of_a_call(const char *option, int openmp_threads) {
    bf_options *options = NULL;
    assert_int_equal(bf_options_new(&options, NULL), BF_OK);
    assert_int_equal(bf_options_set(options, "threads", option, NULL), BF_OK);
    omp_set_num_threads(openmp_threads);
    bf_runtime before = bf_runtime_enter(options);
    int threads = bf_threads_for(1e12);
    bf_runtime_leave(before);
    bf_options_free(options);
    return threads;
}

TEST(a_call_keeps_within_both_limits) {
    put("/proc/self", "cgroup", "4:cpu,memory:/g\n");
    assert_int_equal(bf_require_memory(1e7, NULL, "this"), BF_ERROR_MEMORY);
    assert_int_equal(threads_of_a_call(NULL, 1), 1);
    if (threads_of_a_call("5", 16) == 1) {
        skip(); /* the BLAS is a serial build */
    }
    assert_int_equal(threads_of_a_call("5", 16), 5);
    assert_int_equal(threads_of_a_call(NULL, 16), 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_tightest_enclosing_limits_count),
                                       cmocka_unit_test(a_call_keeps_within_both_limits)};
    return cmocka_run_group_tests(tests, make_groups, NULL);
}
