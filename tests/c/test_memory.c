/* A container's limit, from control groups that are mocked in a folder. */
#include "common/memory.h"
#include "tests/c/check.h"

#include <stdio.h>
#include <sys/stat.h>

static void put(const char *path, const char *text) {
    FILE *file = fopen(path, "we");
    CHECK(file != NULL, "cannot write %s", path);
    fputs(text, file);
    fclose(file);
}

static double limit_for(const char *membership) {
    put("groups/membership", membership);
    return bf_container_limit("groups/membership", "groups");
}

TEST(the_tightest_enclosing_limit_counts) {
    static const char *const FOLDERS[] = {"groups", "groups/pod", "groups/pod/job", "groups/memory",
                                          "groups/memory/old"};
    for (size_t k = 0; k < BF_LENGTH(FOLDERS); k++) {
        mkdir(FOLDERS[k], 0700);
    }
    put("groups/memory.max", "9000\n");
    put("groups/pod/memory.max", "5000\n");
    put("groups/pod/job/memory.max", "max\n");
    put("groups/memory/old/memory.limit_in_bytes", "700\n");
    NEAR(limit_for("0::/pod/job\n"), 5000, 0);
    NEAR(limit_for("0::/\n"), 9000, 0);
    NEAR(limit_for("0::/not/mounted\n"), 9000, 0);
    NEAR(limit_for("5:cpu:/pod\n4:memory:/old\n"), 700, 0);
    assert_true(isinf(limit_for("4:memory:/\n")));
    assert_true(isinf(bf_container_limit("groups/absent", "groups")));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_tightest_enclosing_limit_counts)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
