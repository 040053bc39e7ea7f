#include "assess/left_out.h"

#include "gp/row_finder.h"
#include "gp/rows.h"
#include "model/engine.h"

#include <math.h>

/* The variance of a row that was passed over. */
static const double PASSED_OVER = -1;

typedef struct bf_member_left_out {
    const bf_member *member;
    double *targets; /* of the latest block, on the member's scale */

    /* For a member that corrects for leverage. */
    bf_member_marginals marginals;

    /* For one that uses the rows that it keeps; else `errors` has no columns. */
    bf_matrix errors; /* a row for each of those, and a column per node */
    bf_matrix variances;
    bf_matrix mixture; /* a row per node, with its weight, centre and scale */
    bf_row_finder finder;
    size_t *found; /* the kept row for each of the latest block's */
} member_left_out;

bool bf_member_holds_rows(const bf_member *member) {
    return member->engine->keeps_rows && !bf_gp_has_sample(member->gp);
}

bf_status bf_fail_with_other_rows(bf_error *error) {
    return BF_FAIL(error, BF_ERROR_DATA,
                   "--loo needs the rows that the model was fitted to, and these are others");
}

static bf_status leave_out_kept_rows(bf_call *call, member_left_out *m) {
    size_t rows = m->member->gp->rows.inputs.rows;
    size_t nodes = bf_node_count(m->member);
    size_t most = bf_option_given(call->options, "loo_rows")
                      ? bf_max(1, bf_option_whole(call->options, "loo_rows"))
                      : SIZE_MAX;
    BF_TRY(bf_matrix_new(rows, nodes, &call->scratch, &m->errors, call->error));
    BF_TRY(bf_matrix_new(rows, nodes, &call->scratch, &m->variances, call->error));
    BF_TRY(bf_matrix_new(nodes, 3, &call->scratch, &m->mixture, call->error));
    bf_matrix_fill(m->variances, PASSED_OVER);
    for (size_t k = 0; k < nodes; k++) {
        BF_TRY(bf_gp_leave_some_out(bf_node_at(m->member, k)->gp, most, bf_at(m->errors, 0, k),
                                    bf_at(m->variances, 0, k), call->error));
    }
    return BF_OK;
}

static bf_status open_member(bf_call *call, size_t capacity, member_left_out *m) {
    if (capacity == 0) {
        return leave_out_kept_rows(call, m);
    }
    BF_TRY(BF_NEW(&call->scratch, m->targets, capacity, call->error));
    if (!bf_member_holds_rows(m->member)) {
        bf_predictor_request request = {.capacity = capacity, .wants_spread = true};
        return bf_member_marginals_new(m->member, request, &call->scratch, &m->marginals,
                                       call->error);
    }
    BF_TRY(leave_out_kept_rows(call, m));
    BF_TRY(BF_NEW(&call->scratch, m->found, capacity, call->error));
    return bf_row_finder_new(&m->member->gp->rows, &call->scratch, &m->finder, call->error);
}

static bool uses_kept_rows(const member_left_out *m) {
    return m->errors.columns > 0;
}

/* A Student-t loses a degree of freedom with the row. */
static double degrees_without_a_row(const member_left_out *m) {
    bool is_flat = m->member->posterior.prior.centered.columns == 0;
    return uses_kept_rows(m)
               ? INFINITY
               : fmax(m->marginals.predictor.degrees - 1, is_flat ? 0 : BF_LEAST_DEGREES);
}

bf_status bf_left_out_new(bf_call *call, const bf_model *model, size_t capacity,
                          bf_left_out *left_out) {
    *left_out = (bf_left_out){.model = model};
    BF_TRY(bf_member_weights(model, &call->scratch, &left_out->weights, call->error));
    BF_TRY(BF_NEW(&call->scratch, left_out->members, model->member_count, call->error));
    BF_TRY(BF_NEW(&call->scratch, left_out->parts, model->member_count, call->error));
    for (size_t k = 0; k < model->member_count; k++) {
        left_out->members[k].member = model->members[k];
        BF_TRY(open_member(call, capacity, &left_out->members[k]));
    }
    left_out->degrees = degrees_without_a_row(left_out->members);
    return BF_OK;
}

static bf_status run_member(member_left_out *m, const bf_block *block, bf_error *error) {
    for (size_t i = 0; i < block->inputs.rows; i++) {
        m->targets[i] =
            bf_likelihood_to_scale(m->member->likelihood, bf_observed_targets(block)[i]);
    }
    if (!uses_kept_rows(m)) {
        BF_TRY(bf_member_marginals_run(&m->marginals, block, BF_WHOLE_VIEW, true, error));
        m->marginals.shape.mixture.degrees = degrees_without_a_row(m);
        return BF_OK;
    }
    bf_block on_scale = *block;
    on_scale.values[BF_TARGET] = m->targets;
    for (size_t i = 0; i < block->inputs.rows; i++) {
        m->found[i] = bf_find_row(&m->finder, &on_scale, i);
        if (m->found[i] == SIZE_MAX) {
            return bf_fail_with_other_rows(error);
        }
    }
    return BF_OK;
}

bf_status bf_left_out_run(bf_left_out *left_out, const bf_block *block, bf_error *error) {
    for (size_t k = 0; k < left_out->model->member_count; k++) {
        BF_TRY(run_member(&left_out->members[k], block, error));
    }
    return BF_OK;
}

/* Gives the distribution for a kept row, and returns false if that was passed over. Without the
 * row, each node's weight is divided by the density that it gave the row. */
static bool without_kept_row(const member_left_out *m, size_t row, bf_distribution *distribution) {
    const bf_block *rows = &m->member->gp->rows;
    if (*bf_at(m->variances, row, 0) == PASSED_OVER) {
        return false;
    }
    size_t nodes = m->mixture.rows;
    double *weights = bf_at(m->mixture, 0, 0);
    double *centers = bf_at(m->mixture, 0, 1);
    double *sds = bf_at(m->mixture, 0, 2);
    double removed = fmin(1, rows->values[BF_COUNT][row]);
    for (size_t k = 0; k < nodes; k++) {
        double error = *bf_at(m->errors, row, k);
        centers[k] = rows->values[BF_TARGET][row] - error;
        sds[k] = sqrt(*bf_at(m->variances, row, k));
        double surprise = nodes > 1 && sds[k] > 0 ? pow(error / sds[k], 2) / 2 + log(sds[k]) : 0;
        weights[k] = log(bf_node_weight(m->member, k)) + removed * surprise;
    }
    bf_weights_from_logs(nodes, weights, 1);
    *distribution =
        (bf_distribution){m->member->likelihood, {nodes, weights, centers, sds, INFINITY}};
    return true;
}

/* Gives the distribution for row i from the fit that includes it. Members that need this have no
 * nodes. */
static bf_status correct_for_leverage(member_left_out *m, const bf_block *block, size_t i,
                                      bf_distribution *distribution, bf_error *error) {
    double *center = bf_at(m->marginals.centers, 0, i);
    double *scale = bf_at(m->marginals.noisy_scales, 0, i);
    bf_residual residual = {m->targets[i] - *center, *scale};
    BF_TRY(m->member->engine->leave_out_row(&m->marginals.predictor, block, i, &residual, error));
    *center = m->targets[i] - residual.error;
    *scale = residual.scale;
    *distribution = bf_member_marginal(&m->marginals, i, false);
    return BF_OK;
}

bf_status bf_left_out_at(bf_left_out *left_out, const bf_block *block, size_t i,
                         bf_predictive *predictive, bf_error *error) {
    *predictive =
        (bf_predictive){left_out->model->member_count, left_out->weights, left_out->parts};
    for (size_t k = 0; k < predictive->count; k++) {
        member_left_out *m = &left_out->members[k];
        if (!uses_kept_rows(m)) {
            BF_TRY(correct_for_leverage(m, block, i, &left_out->parts[k], error));
        } else if (!without_kept_row(m, m->found[i], &left_out->parts[k])) {
            predictive->count = 0;
        }
    }
    return BF_OK;
}

bf_predictive bf_left_out_own(bf_left_out *left_out, size_t row) {
    bf_predictive predictive = {left_out->model->member_count, left_out->weights, left_out->parts};
    for (size_t k = 0; k < predictive.count; k++) {
        if (!without_kept_row(&left_out->members[k], row, &left_out->parts[k])) {
            predictive.count = 0;
        }
    }
    return predictive;
}
