/* The points of predict, sample and kernel. */
#ifndef BELLFIT_CLI_POINTS_H
#define BELLFIT_CLI_POINTS_H

#include "cli/session.h"

/* Opens the points of `path`, or if that is NULL, those of --at, --grid or --ahead. `model` may be
 * NULL. */
bf_status open_points(session *s, const char *path, const bf_model *model, table_reader **reader);

/* Returns whether --at, --grid or --ahead is given. */
bool has_generated_points(const session *s);

/* Opens the points of those options as a table. `future_path` may name a file with the other
 * inputs' values at each step of --ahead. */
bf_status generate_points(session *s, const char *future_path, const bf_model *model,
                          table_reader **reader);

/* Marks the columns that the model reads, and warns if its noise column is not among them. */
bf_status find_used_columns(session *s, const bf_model *model, const table_reader *reader,
                            bool wants_noise, bool **used);

/* Warns of rows whose first result is NaN, given their number. */
void warn_of_missing_inputs(const session *s, size_t count);

/* Counts the NaNs among results[0], results[stride], ... */
size_t count_missing(const double *results, size_t rows, size_t stride);

/* The rows so far that have a level which is new to the model. Starts as {0}. */
typedef struct {
    size_t count;
    bf_error first; /* the first such level, in words */
    bool is_group;  /* of the first */
    double *inputs; /* scratch for the result "unseen" */
    size_t room;
} unseen_levels;

/* Adds the rows of a batch to the count, of which warn_of_unseen tells at the end. */
bf_status count_unseen(session *s, const bf_model *model, const table_reader *reader,
                       const bf_table *batch, unseen_levels *unseen);
void warn_of_unseen(const session *s, const unseen_levels *unseen);

#endif
