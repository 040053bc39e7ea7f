/* Points that options and tables name, and that the decisions make up.
 *
 * A point has a cell for each column of a block: the inputs, and then the roles. A list of points
 * is a matrix with a column for each. */
#ifndef BF_DECIDE_POINTS_H
#define BF_DECIDE_POINTS_H

#include "model/call.h"

static inline size_t bf_cell_count(const bf_roles *roles) {
    return roles->inputs.count + BF_ROLE_COUNT;
}

/* ---- option_values.c ---- */

typedef struct {
    const char *name;
    const char *value;
} bf_assignment;

typedef struct {
    bf_assignment *items;
    size_t count;
} bf_assignments;

/* Reads an option such as "x=1,z=2". A message about its form shows the example. */
bf_status bf_read_assignments(bf_call *call, const char *option, const char *example,
                              bf_assignments *list);

/* Finds the own input that an option names. */
bf_status bf_find_own_input(const bf_inputs *inputs, const char *option, const char *name,
                            size_t *index, bf_error *error);

/* Reads a number, a date or a level, as the input's type demands. */
bf_status bf_read_input_value(const bf_input *input, const char *option, const char *text,
                              double *value, bf_error *error);

/* Splits "a|b|c" into its parts, without the spaces around them. */
bf_status bf_split_choices(bf_call *call, const char *text, bf_strings *parts);

/* Reads such a list as distinct values of the input, in rising order. */
bf_status bf_read_choices(bf_call *call, const bf_input *input, const char *option,
                          const char *text, double **values, size_t *count);

/* Lists the indices of a category's levels, but for the one that stands for a missing cell. */
bf_status bf_list_levels(bf_call *call, const bf_input *input, double **values, size_t *count);

/* Reads "low:high", whose ends are numbers or dates. */
bf_status bf_read_range(bf_call *call, const bf_input *input, const char *option, const char *text,
                        bf_range *range);

/* Makes the point of an option such as `at`, with NaN in the cells that it leaves open. Besides the
 * inputs it may name groups, and the columns of the offset, the noise, the exposure or the trials.
 */
bf_status bf_read_point(bf_call *call, const bf_roles *roles, const char *option, double **point);

/* Writes a value of an input for people to read. */
void bf_text_add_value(bf_text *text, const bf_input *input, double value);

/* ---- points.c ---- */

/* Gives a point's open groups and roles the values that they have where a table lacks them. */
void bf_default_other_cells(const bf_roles *roles, double *point);

/* Reads a table's rows as points. Where it lacks a column, or a row lacks its group or a role, the
 * cell is that of `base`. */
bf_status bf_read_points(bf_call *call, const bf_roles *roles, const bf_table *table,
                         const double *base, bf_matrix *points);

/* Returns the first own input that is NaN at the point; SIZE_MAX if none is. */
size_t bf_first_open_input(const bf_roles *roles, const double *point);

/* Values are spread over a range evenly, or evenly in the log of their distance from an origin
 * below it. The origin is NaN for the first. This returns the one that suits a model's input: 0
 * where it reads the log, and -1 for log1p. */
double bf_log_origin_of(const bf_model *model, size_t input);

/* Convert between a value and its place, which is 0 and 1 at the ends of the range. */
double bf_place_in(bf_range range, double origin, double value);
double bf_value_in(bf_range range, double origin, double place);

/* Points on their way to a model's predictors. */
typedef struct {
    const bf_model *model;
    bf_block block;
    double *own; /* room for one point's inputs */
} bf_batch;

bf_status bf_batch_new(const bf_model *model, size_t capacity, bf_arena *arena, bf_batch *batch,
                       bf_error *error);

static inline void bf_batch_clear(bf_batch *batch) {
    batch->block.inputs.rows = 0;
}

/* Appends a point, and returns its row. */
size_t bf_batch_add(bf_batch *batch, const double *point);

/* Does to the points what `predict` does to a table's. Call it once, after the last is added. */
bf_status bf_batch_complete(bf_batch *batch, bf_error *error);

/* Replaces the batch's points by these, and completes them. */
bf_status bf_batch_load(bf_batch *batch, bf_matrix points, bf_error *error);

/* ---- results.c ---- */

/* Adds to a table a column of the input's type, which the table owns, and gives its values: all NaN
 * so far. A name that the table has already gets an underscore. */
bf_status bf_add_result_column(bf_table *table, const bf_input *like, double **values,
                               bf_error *error);

/* Returns values of an input as JSON: dates as days, and categories as the indices of levels. */
json_t *bf_put_numbers(bf_summary *summary, json_t *parent, const char *key, const double *values,
                       size_t count, size_t stride);

/* Sets the fields "name", "type" and "levels", by which a picture draws an input's axis. */
void bf_put_axis(bf_summary *summary, json_t *object, const bf_input *input);

/* Sets the fields "kind", "target" and "level" that every decision's summary has. */
void bf_put_heading(bf_call *call, bf_summary *summary, const char *kind, const char *target);

/* Ends a call that makes a summary and a table, and hands over those that the caller wants. */
bf_status bf_end_decision(bf_call *call, bf_status status, bf_summary *made, bf_summary **summary,
                          bf_table **table);

#endif
