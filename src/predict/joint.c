#include "predict/joint.h"

#include "common/memory.h"

#include <math.h>

bf_status bf_joint_open(bf_call *call, const bf_model *model, const bf_table *table,
                        bf_joint *joint) {
    bf_rows rows;
    *joint = (bf_joint){.call = call, .is_noisy = bf_option_flag(call->options, "noisy")};
    BF_TRY(bf_call_bind(call, model, table, BF_TO_PREDICT, &rows));
    return bf_call_read_all(call, &rows, &joint->points);
}

bf_status bf_joint_take_member(bf_joint *joint, const bf_member *member) {
    bf_call *call = joint->call;
    bf_predictor_request request = {.capacity = joint->points.inputs.rows,
                                    .from_prior = bf_option_flag(call->options, "from_prior"),
                                    .wants_spread = true};
    BF_TRY(bf_kernel_check_callbacks(&member->gp->kernel, joint->points.inputs, call->error));
    return bf_predictor_new(member, request, &call->scratch, &joint->predictor, call->error);
}

bf_status bf_joint_run(bf_joint *joint, const bf_member *node) {
    bf_error *error = joint->call->error;
    BF_TRY(bf_predictor_use(&joint->predictor, node, error));
    return bf_predictor_run(&joint->predictor, &joint->points, BF_WHOLE_VIEW, true, error);
}

bf_status bf_process_root(bf_predictor *p, bf_matrix points, bf_arena *arena, bf_root *root,
                          bf_error *error) {
    const double *unseen_sd = p->unseen_sd;
    bool has_kernel = bf_member_has_kernel(p->member);
    size_t count = points.rows;
    count = has_kernel || bf_simd()->dot(count, unseen_sd, unseen_sd) > 0 ? count : 0;
    bf_matrix covariance;
    double *prior_variances = NULL;
    BF_TRY(bf_require_memory(2 * pow((double)count, 2), error, "drawing jointly at %zu points",
                             count));
    BF_TRY(bf_matrix_new(count, count, arena, &covariance, error));
    BF_TRY(BF_NEW(arena, prior_variances, count, error));
    if (count > 0) {
        BF_TRY(bf_predictor_process_covariance(p, points, covariance, error));
    }
    if (count > 0 && has_kernel) {
        bf_kernel_diagonal(&p->evaluator, points, prior_variances);
    }
    for (size_t i = 0; i < count; i++) {
        prior_variances[i] += unseen_sd[i] * unseen_sd[i];
        prior_variances[i] *= pow(p->widths[i], 2);
    }
    return bf_semidefinite_root(covariance, prior_variances, arena, root, error);
}
