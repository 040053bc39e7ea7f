/* Measures how a member's function answers to its inputs, at some of its rows. */
#ifndef BF_PREDICT_PROBE_H
#define BF_PREDICT_PROBE_H

#include "predict/predictor.h"

typedef struct {
    bf_block points;
    bf_predictor predictor; /* of means, at first under the most probable hyperparameters */
    bf_view view;           /* at first the whole function */
    double *means;          /* at the points as they are */
    double *own;            /* room for one input's values */
} bf_probe;

/* Takes as many of the rows as it can afford to predict once for each input, up to `most`. */
bf_status bf_probe_new(const bf_member *member, const bf_block *rows, size_t most, bf_arena *arena,
                       bf_probe *probe, bf_error *error);

/* Turns to a view of the member, or of one of its nodes. */
bf_status bf_probe_turn(bf_probe *probe, const bf_member *node, bf_view view, bf_error *error);

/* Gives the root of the summed squares of the changes in the means, if an own input had those
 * values instead. */
bf_status bf_probe_change(bf_probe *probe, size_t input, const double *values, double *change,
                          bf_error *error);

#endif
