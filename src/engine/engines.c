/* The engines. model/engine.h describes each entry. */
#include "assess/leverage.h"
#include "explain/explain.h"
#include "fit/fit.h"
#include "store/format.h"

static const bf_engine LINEAR = {
    .name = "linear",
    .fit = bf_fit_linear,
    .fit_to_part = bf_fit_linear_to_part,
    .can_merge = bf_member_is_normal,
    .leave_out_row = bf_leave_out_of_linear,
    .title = bf_linear_title,
    .describe = bf_describe_linear,
    .transfer = bf_transfer_linear,
};

static const bf_engine GP = {
    .name = "gp",
    .keeps_rows = true,
    .fit = bf_fit_gp,
    .fit_to_part = bf_fit_gp_to_part,
    .can_merge = bf_gp_can_merge,
    .difference = bf_gp_difference,
    .leave_out_row = bf_leave_out_of_streamed_gp,
    .put_summary = bf_put_gp_summary,
    .title = bf_gp_title,
    .describe = bf_describe_gp,
    .describe_tables = bf_describe_gp_tables,
    .transfer = bf_transfer_gp,
};

/* A linear model with groups is computed as a GP whose kernel has only their terms. */
static const bf_engine GROUPED_LINEAR = {
    .name = "linear",
    .keeps_rows = true,
    .fit = bf_fit_gp,
    .fit_to_part = bf_fit_gp_to_part,
    .can_merge = bf_gp_can_merge,
    .difference = bf_gp_difference,
    .leave_out_row = bf_leave_out_of_streamed_gp,
    .put_summary = bf_put_gp_summary,
    .title = bf_grouped_linear_title,
    .describe = bf_describe_grouped_linear,
    .transfer = bf_transfer_gp,
};

const bf_engine *bf_engine_of(const bf_spec *spec) {
    if (spec->kind == BF_MODEL_GP) {
        return &GP;
    }
    return spec->has_groups ? &GROUPED_LINEAR : &LINEAR;
}
