/* Splits a table by the levels of one column, and works on the parts in parallel. */
#ifndef BF_BY_SPLIT_H
#define BF_BY_SPLIT_H

#include "model/by.h"

/* Lives in a call's scratch. */
typedef struct {
    const bf_table *table; /* in memory */
    const bool *wanted;    /* the columns that the parts have values for */
    bf_input column;       /* its levels that have rows, sorted */
    size_t *rows;          /* level by level, in the table's order */
    size_t *starts;        /* of each level's, and then their end */
} bf_split;

/* Splits by the column of that name, and passes over rows that lack it. A stream is first read into
 * the call's table, in that column and the wanted ones. With no name, all the rows are one part. */
bf_status bf_split_table(bf_call *call, const bf_table *data, const char *name, bool *wanted,
                         bf_split *split);

/* Does the same for the rows that a model with `by` reads for that purpose, and binds them. */
bf_status bf_split_for_model(bf_call *call, const bf_model *model, const bf_table *data,
                             bf_purpose purpose, bf_rows *rows, bf_split *split);

/* Does the same for a fit, and starts the call's model with the columns of the whole table. Then
 * *options, which the caller frees, make each part take those same columns. */
bf_status bf_split_for_fit(bf_call *call, const bf_table *data, bf_options **options,
                           bf_split *split);

static inline const size_t *bf_rows_of_part(const bf_split *split, size_t part) {
    return split->rows + split->starts[part];
}

/* Makes a table of one part's rows. The caller frees it, even after a failure. */
bf_status bf_table_of_part(const bf_split *split, size_t part, bf_table **table, bf_error *error);

/* Puts the part's level before a message. */
bf_status bf_blame_part(const bf_input *column, size_t part, bf_status status, bf_error *error);

/* Works on one part. `options` are the call's, but for progress and threads. */
typedef bf_status (*bf_part_work)(void *context, size_t part, const bf_options *options,
                                  bf_error *error);

/* Which thread gets which part. */
typedef enum {
    BF_AS_THEY_COME, /* the next that is free */
    BF_IN_TURN       /* always the same, so that sums over a thread's parts repeat */
} bf_dealing;

/* Does the work on each of so many parts, and stops at a failure. Of several, the earliest part's
 * is returned. */
bf_status bf_for_each_part(const bf_call *call, const bf_options *options, size_t count,
                           bf_dealing dealing, const char *stage, bf_part_work work, void *context);

/* Finds the model's level for each part, and fails if it has none. */
bf_status bf_match_parts(bf_call *call, const bf_by *by, const bf_split *split, size_t **levels);

/* Tells whether a part's failure is its own, so that the others may go on. */
static inline bool bf_is_own_failure(bf_status status) {
    return status == BF_ERROR_DATA || status == BF_ERROR_NUMERIC;
}

#endif
