#include "predict/joint.h"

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
