/* Assertions that need only the public API. Include bellfit.h, of any release, before this. */
#ifndef BELLFIT_TESTS_ASSERTIONS_H
#define BELLFIT_TESTS_ASSERTIONS_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static bf_error last_error;

#define TEST(name) static void name(void **state __attribute__((unused)))

/* cmocka's own failures jump away too, but do not tell the static analyser so. */
#define CHECK(holds, ...)                                                                          \
    do {                                                                                           \
        if (!(holds)) {                                                                            \
            fail_msg(__VA_ARGS__);                                                                 \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

/* The call must pass &last_error. */
#define OK(call) CHECK((call) == BF_OK, "%s", last_error.message)

#define FAILS(call, status, words)                                                                 \
    do {                                                                                           \
        assert_int_equal(call, status);                                                            \
        CHECK(strstr(last_error.message, words) != NULL, "message: %s", last_error.message);       \
    } while (0)

#define NEAR(actual, expected, tolerance)                                                          \
    CHECK(fabsl((long double)(actual) - (expected)) <= (tolerance), "%.17g is not near %.17g",     \
          (double)(actual), (double)(expected))

#define NEAR_RELATIVE(actual, expected, tolerance)                                                 \
    NEAR(actual, expected, (tolerance)*fabsl((long double)(expected)))

/* From names and values in turn. */
#define OPTIONS(...) options_from((const char *[]){__VA_ARGS__, NULL})

static inline bf_options *options_from(const char *const *pairs) {
    bf_options *options = NULL;
    OK(bf_options_new(&options, &last_error));
    for (; *pairs != NULL; pairs += 2) {
        OK(bf_options_set(options, pairs[0], pairs[1], &last_error));
    }
    return options;
}

#endif
