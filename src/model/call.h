/* One call of a public function: what it was given, and what it must release. */
#ifndef BF_MODEL_CALL_H
#define BF_MODEL_CALL_H

#include "linalg/runtime.h"
#include "model/model.h"

typedef struct bf_call {
    const bf_options *options;
    bf_error *error;
    bf_runtime runtime;
    double started; /* by bf_clock */
    bf_arena scratch;
    bf_table *table;       /* one that the call made */
    bf_thinning *thinning; /* a sample of the rows that a linear fit has read; else NULL */
    bf_model *model;       /* the one being made */
    bf_member *member;     /* of that model: the one being made */
} bf_call;

bf_call bf_call_begin(const bf_options *options, bf_error *error);

/* Releases the call's resources, and returns `status`. On success the model, if any, goes to
 * *model. */
bf_status bf_call_end(bf_call *call, bf_status status, bf_model **model);

/* Starts the call's model with one member, which these options define. */
bf_status bf_call_new_model(bf_call *call, const bf_options *definition);

/* Prepares passes over a table by a model's columns. They give the targets on the lead's scale. */
bf_status bf_call_bind(bf_call *call, const bf_model *model, const bf_table *table,
                       bf_purpose purpose, bf_rows *rows);

/* Reads all the rows of a table in memory into one block. */
bf_status bf_call_read_all(bf_call *call, bf_rows *rows, bf_block *block);

/* Adds a warning, formatted as by printf, to the call's model. */
#define BF_WARN(call, ...)                                                                         \
    bf_strings_add(&(call)->model->warnings, &(call)->model->arena, (call)->error, __VA_ARGS__)

#endif
