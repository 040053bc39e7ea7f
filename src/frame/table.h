/* Named columns that belong to the caller, in memory or as a stream of batches. */
#ifndef BF_FRAME_TABLE_H
#define BF_FRAME_TABLE_H

#include "base/text.h"

typedef struct {
    const double *values;
    ptrdiff_t stride;
    bf_column_type type;
    const char *const *levels;
    size_t level_count;
    const double *censoring; /* see bf_table_set_censoring; NULL if every cell is exact */
} bf_column;

struct bf_table {
    bf_arena arena;
    size_t rows; /* in a stream, those of its preview */
    bf_strings names;
    bf_column *columns;
    const size_t *lines;
    bool counts_rows; /* its lines are the numbers of its rows in a larger table */
    bf_strings warnings;
    const char *reading;
    const char *origin;
    bf_next_function next; /* NULL unless it is a stream */
    bf_rewind_function rewind;
    void *context;
};

static inline double bf_cell(const bf_column *column, size_t row) {
    return column->values[(ptrdiff_t)row * column->stride];
}

/* Whether a category's cell is the index of one of its levels. */
static inline bool bf_is_level(size_t level_count, double value) {
    return value >= 0 && value < (double)level_count && value == (double)(size_t)value;
}

/* Fails on a cell that is neither that nor missing. */
bf_status bf_table_check_levels(const bf_table *table, size_t column, bf_error *error);

bf_status bf_table_add(bf_table *table, const char *name, bf_column column, bf_error *error);

/* Fails, suggesting the nearest name, unless exactly one column is called `name`. */
bf_status bf_table_find(const bf_table *table, const char *name, size_t *index, bf_error *error);

/* The same for a name from the user, who may give a position instead. */
bf_status bf_table_choose(const bf_table *table, const char *name, size_t *index, bf_error *error);

bool bf_table_has(const bf_table *table, const char *name);

#endif
