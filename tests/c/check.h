/* What the C tests share. */
#ifndef BELLFIT_TESTS_CHECK_H
#define BELLFIT_TESTS_CHECK_H

#include "base/random.h"
#include "common/arena.h"

#include <math.h>
#include <setjmp.h>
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

/* Rows of y = sin(x1) + x2 / 2 + noise; x is row-major. */
enum {
    SAMPLE_ROWS = 60
};

typedef struct {
    double x[SAMPLE_ROWS][2];
    double y[SAMPLE_ROWS];
} sample_data;

static inline sample_data make_sample(uint64_t seed) {
    sample_data data;
    bf_random random = {seed};
    for (size_t i = 0; i < SAMPLE_ROWS; i++) {
        data.x[i][0] = 6 * bf_random_uniform(&random);
        data.x[i][1] = bf_random_normal(&random);
        data.y[i] = sin(data.x[i][0]) + data.x[i][1] / 2 + 0.1 * bf_random_normal(&random);
    }
    return data;
}

/* Frees the options. */
static inline bf_model *fit_sample(const sample_data *data, bf_options *options) {
    bf_model *model = NULL;
    OK(bf_fit_arrays(SAMPLE_ROWS, 2, data->x[0], 2, 1, data->y, options, &model, &last_error));
    bf_options_free(options);
    return model;
}

static inline bf_table *table_of(const sample_data *data, size_t first, size_t rows) {
    bf_table *table = NULL;
    OK(bf_table_new(rows, &table, &last_error));
    OK(bf_table_add_matrix(table, 2, data->x[first], 2, 1, &last_error));
    OK(bf_table_add_numbers(table, "y", data->y + first, 1, &last_error));
    return table;
}

static inline double summary_number(const bf_model *model, const char *path) {
    bf_summary *summary = NULL;
    OK(bf_model_summary(model, NULL, &summary, &last_error));
    double value = bf_summary_number(summary, path);
    bf_summary_free(summary);
    return value;
}

#endif
