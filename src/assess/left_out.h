/* What a model would predict for each of its rows, had it been fitted without that row. The
 * hyperparameters and the members' weights stay as they are. */
#ifndef BF_ASSESS_LEFT_OUT_H
#define BF_ASSESS_LEFT_OUT_H

#include "predict/marginals.h"

/* For one thread. */
typedef struct {
    const bf_model *model;
    struct bf_member_left_out *members;
    double *weights;
    bf_distribution *parts; /* of the latest predictive distribution */
    double degrees;         /* of the lead's */
} bf_left_out;

/* Tells whether a member holds all its rows. Its solver then leaves them all out at once, which is
 * too costly to repeat for each thread. Other members predict a row, and correct for its leverage.
 */
bool bf_member_holds_rows(const bf_member *member);

typedef struct {
    size_t capacity;  /* of a block; 0 for bf_left_out_own alone */
    size_t most;      /* of the sites of a member that holds its rows */
    bool by_leverage; /* even such a member corrects for leverage, which suits very many rows */
} bf_left_out_request;

bf_status bf_left_out_new(bf_call *call, const bf_model *model, bf_left_out_request request,
                          bf_left_out *left_out);

/* Takes a block of the model's rows. Fails if it can tell that they are others. */
bf_status bf_left_out_run(bf_left_out *left_out, const bf_block *block, bf_error *error);

/* Gives the distribution for row i of the latest run, which lasts until the next call. It has no
 * parts if that row is not among the most that were asked for. */
bf_status bf_left_out_at(bf_left_out *left_out, const bf_block *block, size_t i,
                         bf_predictive *predictive, bf_error *error);

/* Returns the same for one of the rows that every member keeps, in the same order. */
bf_predictive bf_left_out_own(bf_left_out *left_out, size_t row);

/* Fails, saying that the rows given are not those that the model was fitted to. */
bf_status bf_fail_with_other_rows(bf_error *error);

#endif
