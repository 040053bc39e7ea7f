/* A small table with each type of column, for the fuzzers that fit. */
#ifndef BELLFIT_TESTS_FUZZ_ROWS_H
#define BELLFIT_TESTS_FUZZ_ROWS_H

#include "bellfit.h"

#include <stdlib.h>

enum {
    ROWS = 5
};

/* Of the first `rows`, which are at most ROWS. */
static inline bf_table *make_table(size_t rows) {
    static const double NUMBERS[] = {0.5, 2, 1.25, 3, 7, 4, 1.5, 6};
    static const double DAYS[] = {18000, 18031, 18059.5, 18200, 18400};
    static const double INDICES[] = {0, 1, 2, 1, 0};
    static const char *const LEVELS[] = {"p", "q", "r"};
    bf_table *table = NULL;
    bf_table_new(rows, &table, NULL);
    bf_table_add_numbers(table, "a", NUMBERS, 1, NULL);
    bf_table_add_numbers(table, "b", NUMBERS + 2, 1, NULL);
    bf_table_add_dates(table, "t", DAYS, 1, NULL);
    bf_table_add_categories(table, "g", INDICES, 1, LEVELS, 3, NULL);
    bf_table_add_numbers(table, "y", NUMBERS + 3, 1, NULL);
    return table;
}

/* A model that was fitted must also save and load. Frees it; it may be NULL. */
static inline void check_reload(bf_model *model) {
    bf_model *loaded = NULL;
    void *saved = NULL;
    size_t size = 0;
    if (model != NULL && (bf_model_to_bytes(model, &saved, &size, NULL) != BF_OK ||
                          bf_model_from_bytes(saved, size, &loaded, NULL) != BF_OK)) {
        abort();
    }
    bf_free(saved);
    bf_model_free(loaded);
    bf_model_free(model);
}

#endif
