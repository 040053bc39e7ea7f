/* Predictions at one point at a time, without allocating. */
#include "frame/complete.h"
#include "model/by.h"
#include "predict/arrays.h"
#include "predict/marginals.h"

#include <math.h>

struct bf_workspace {
    bf_arena arena;
    size_t *columns; /* of x, by input */
    double *inputs;
    bf_block point;
    bf_marginals marginals;
};

void bf_workspace_free(bf_workspace *workspace) {
    if (workspace != NULL) {
        bf_arena_free(&workspace->arena);
    }
}

static bf_status make_workspace(bf_call *call, const bf_model *model, size_t width,
                                bf_workspace **result) {
    bf_arena *arena = &call->scratch;
    bf_workspace *workspace = NULL;
    bf_predictor_request request = {.capacity = 1, .wants_spread = true};
    BF_TRY(BF_NEW(arena, workspace, 1, call->error));
    BF_TRY(bf_find_array_columns(call, model, width, &workspace->columns));
    BF_TRY(BF_NEW(arena, workspace->inputs, model->roles.inputs.count, call->error));
    BF_TRY(bf_block_new(1, model->roles.inputs.count, arena, &workspace->point, call->error));
    BF_TRY(bf_marginals_new(model, request, arena, &workspace->marginals, call->error));
    workspace->point.inputs.rows = 1;
    workspace->point.places[0] = 1;
    workspace->point.values[BF_DETAIL][0] = bf_neutral_value(&model->roles, BF_DETAIL);
    for (size_t d = bf_own_count(&model->roles.inputs); bf_is_group(&model->roles.inputs, d); d++) {
        *bf_at(workspace->point.inputs, 0, d) = bf_unseen_gap(&model->roles.inputs.items[d]);
    }
    workspace->arena = *arena;
    *arena = (bf_arena){0};
    *result = workspace;
    return BF_OK;
}

bf_status bf_workspace_new(const bf_model *model, size_t inputs, bf_workspace **workspace,
                           bf_error *error) {
    BF_TRY(BF_REQUIRE(model != NULL && workspace != NULL, error));
    BF_TRY(bf_require_one_model(model, "predicting one point at a time", error));
    bf_call call = bf_call_begin(NULL, error);
    return bf_call_end(&call, make_workspace(&call, model, inputs, workspace), NULL);
}

static bf_status take_point(bf_workspace *workspace, const double *x, bool *is_complete,
                            bf_error *error) {
    const bf_model *model = workspace->marginals.model;
    const bf_options *options = bf_lead(model)->options;
    bf_block *point = &workspace->point;
    *is_complete = true;
    for (size_t d = 0; d < bf_own_count(&model->roles.inputs); d++) {
        double value = x[workspace->columns[d]];
        const bf_input *input = &model->roles.inputs.items[d];
        bool lacks_level = input->type == BF_COLUMN_CATEGORY && !isnan(value) &&
                           !bf_is_level(input->levels.count, value);
        if (fabs(value) > BF_LARGEST_VALUE || lacks_level) {
            return BF_FAIL(error, BF_ERROR_DATA, "input '%s' is %g%s", input->name, value,
                           lacks_level ? ", which is not the index of one of its levels" : "");
        }
        *is_complete &= !isnan(value) || model->roles.inputs.fills;
        *bf_at(point->inputs, 0, d) = value;
    }
    if (!*is_complete) {
        return BF_OK;
    }
    point->values[BF_NOISE][0] = 0;
    bf_fill_row(&model->roles.inputs, point, 0);
    bf_limit_points(&model->roles.inputs, model->ranges, point);
    BF_TRY(bf_derive_inputs(&model->roles.inputs, point, error));
    bf_pad_points(point->inputs);
    if (options->mean != NULL) {
        bf_get_point(point->inputs, 0, workspace->inputs);
        point->values[BF_OFFSET][0] = options->mean(
            workspace->inputs, bf_own_count(&model->roles.inputs), options->mean_context);
    }
    return BF_OK;
}

bf_status bf_predict_point(bf_workspace *workspace, const double *x, double *mean, double *sd,
                           double *latent_sd, bf_error *error) {
    BF_TRY(BF_REQUIRE(workspace != NULL && x != NULL, error));
    bf_marginals *marginals = &workspace->marginals;
    bool is_complete = false;
    BF_TRY(take_point(workspace, x, &is_complete, error));
    if (is_complete) {
        bf_marginals_want_spread(marginals, sd != NULL || latent_sd != NULL ||
                                                !bf_model_is_plain(marginals->model));
        bf_runtime before = bf_runtime_enter(NULL);
        bf_status status =
            bf_marginals_run(marginals, &workspace->point, BF_WHOLE_VIEW, false, error);
        bf_runtime_leave(before);
        BF_TRY(status);
    }
    bf_predictive predictive = bf_marginal(marginals, 0, false);
    if (mean != NULL) {
        *mean = is_complete ? bf_predictive_mean(&predictive) : NAN;
    }
    if (sd != NULL) {
        *sd = is_complete ? bf_predictive_sd(&predictive) : NAN;
    }
    if (latent_sd != NULL) {
        predictive = bf_marginal(marginals, 0, true);
        *latent_sd = is_complete ? bf_predictive_sd(&predictive) : NAN;
    }
    return BF_OK;
}
