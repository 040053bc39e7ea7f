/* Passes over a table's rows, a block at a time. A row with a missing value is skipped, unless
 * that is an input and the model fills those, or the group of a row that is not being fitted. */
#ifndef BF_FRAME_ROWS_H
#define BF_FRAME_ROWS_H

#include "frame/screen.h"
#include "frame/thinning.h"
#include "frame/unfinished.h"

enum {
    BF_BLOCK_ROWS = 512
};

typedef enum {
    BF_TO_FIT,    /* every role is needed */
    BF_TO_SCORE,  /* the noise, count and detail columns are used if present */
    BF_TO_PREDICT /* as that, but without target, counts or sides */
} bf_purpose;

/* What a pass met. The arrays go by column of a block. */
typedef struct {
    size_t kept;
    size_t skipped;
    size_t filled;
    bool has_limits; /* some row that was kept has a side */
    double *missing;
    bf_screen *screens;
    size_t last_place; /* of the last row that was kept */
    double last_target;
    const char *place_word;
} bf_census;

/* A step that checks a block's targets, which come from `column`, and replaces them with the values
 * that a model is fitted to. It also sets the block's log_jacobian. `observe` may be NULL. */
typedef struct {
    bf_status (*observe)(const void *context, const char *column, bf_block *block, bf_error *error);
    const void *context;
} bf_observer;

typedef struct {
    const bf_table *table;
    const bf_roles *roles;
    const bf_options *definition; /* for its mean function */
    const bf_options *options;    /* for progress */
    const char *reading;          /* of the rows that the model was fitted to; may be NULL */
    bf_purpose purpose;
    const bf_range *ranges; /* of the model's rows, if wild inputs are to be limited; else NULL */
    bf_observer observer;
    bf_thinning *thinning;     /* if not NULL, each pass adds its rows to this */
    bf_unfinished *unfinished; /* if not NULL, each pass adds its rows without a target to this */
    bf_arena *unfinished_arena;
    size_t *sources; /* the table's column for each input, then each role; SIZE_MAX for none */
    bool *wanted;    /* by column of the table */

    /* If set, a pass pauses before a batch in which a complete row has a level that the roles
     * lack. Once they have it, the next pass goes on from there. */
    bool pauses_at_new_levels;
    const bf_table *paused_at;
    size_t rows_passed;
    bf_census census;
} bf_rows;

typedef struct {
    /* `worker` is below `workers`, and no two threads have the same one at once. It may be NULL. */
    bf_status (*visit)(void *context, const bf_block *block, size_t worker, bf_error *error);
    void *context;
    size_t workers;    /* with 1, blocks come in order */
    size_t block_rows; /* a multiple of BF_PAD */
} bf_pass;

/* Tells whether a row that lacks so many of its own inputs is used. One without any says nothing,
 * and is mostly a total or a note. */
static inline bool bf_rows_take_gaps(const bf_rows *rows, size_t gaps) {
    const bf_inputs *inputs = &rows->roles->inputs;
    return gaps == 0 ||
           (inputs->fills && (gaps < bf_own_count(inputs) || rows->purpose == BF_TO_PREDICT));
}

/* ---- binding.c ---- */

/* Tells whether a pass would use a row of a table that has the columns of the one bound. */
bool bf_rows_use(const bf_rows *rows, const bf_table *batch, size_t row);

/* Finds the columns of a bf_rows whose members up to the observer are set. */
bf_status bf_rows_bind(bf_rows *rows, bf_arena *arena, bf_error *error);

/* Only reports which of the table's columns binding would use. */
bf_status bf_rows_columns_used(bf_rows *rows, bool *used, bf_error *error);

/* Finds a group's label, or else the same whole number with or without ".0": pandas writes that in
 * a column that has gaps. SIZE_MAX if there is neither. */
size_t bf_match_label(const bf_input *input, const char *label);

/* Makes a column of numbers or dates a category, with a level for each value. */
bf_status bf_label_numbers(bf_column *column, size_t rows, bf_arena *arena, bf_error *error);

/* Replaces the batch by a copy in which every group is a category, if some is not. */
bf_status bf_rows_label_groups(const bf_rows *rows, bf_arena *arena, const bf_table **batch,
                               bf_error *error);

/* For each column of a block that is a category, its value for each of the batch's levels; else
 * NULL. Fails if the batch was read in other units than the model's. */
bf_status bf_rows_translations(const bf_rows *rows, const bf_table *batch, bf_arena *arena,
                               double ***translations, bf_error *error);

/* For each input, the levels in the batch's complete rows that it lacks. *levels is NULL if there
 * are none at all. The texts are the batch's or the arena's. */
bf_status bf_rows_new_levels(const bf_rows *rows, const bf_table *batch, bf_arena *arena,
                             bf_strings **levels, bf_error *error);

bf_status bf_census_new(const bf_roles *roles, bf_arena *arena, bf_census *census, bf_error *error);

/* ---- rows.c ---- */

/* How many rows a pass may meet, for sizing it. */
double bf_rows_expected(const bf_rows *rows);

bool bf_rows_can_repeat(const bf_rows *rows);

/* Except for predicting, it is an error if no row can be used. */
bf_status bf_rows_scan(bf_rows *rows, const bf_pass *pass, bf_error *error);

/* Makes such a pass over the rows of a block. */
bf_status bf_block_scan(const bf_block *block, const bf_pass *pass, bf_error *error);

/* Appends all the rows of a table in memory to a block that has room for them. */
bf_status bf_rows_append(bf_rows *rows, bf_block *block, bf_error *error);

bf_status bf_rows_extents(bf_rows *rows, bf_arena *arena, bf_extent **extents, bf_error *error);

#endif
