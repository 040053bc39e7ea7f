/* What the C tests share. */
#ifndef BELLFIT_TESTS_CHECK_H
#define BELLFIT_TESTS_CHECK_H

#include "base/random.h"
#include "common/arena.h"

#include "tests/c/assertions.h"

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
