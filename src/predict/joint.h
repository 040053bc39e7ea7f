/* What the covariance at many points and the draws there share. */
#ifndef BF_PREDICT_JOINT_H
#define BF_PREDICT_JOINT_H

#include "linalg/semidefinite.h"
#include "predict/predictor.h"

typedef struct {
    bf_call *call;
    bf_block points; /* the table's complete rows */
    bool is_noisy;
    bf_predictor predictor; /* of the member in hand */
} bf_joint;

/* Reads the points, and the call's options. */
bf_status bf_joint_open(bf_call *call, const bf_model *model, const bf_table *table,
                        bf_joint *joint);

/* Makes the predictor for a member. */
bf_status bf_joint_take_member(bf_joint *joint, const bf_member *member);

/* Runs the predictor at all the points, for one of that member's nodes. */
bf_status bf_joint_run(bf_joint *joint, const bf_member *node);

/* Finds a root of the covariance of g at the latest run's points, which is the GP's own part and
 * that of unseen levels. Without either it has no columns. */
bf_status bf_process_root(bf_predictor *p, bf_matrix points, bf_arena *arena, bf_root *root,
                          bf_error *error);

#endif
