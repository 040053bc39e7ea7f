#include "assess/left_out.h"

#include "assess/held_monotone.h"
#include "gp/row_finder.h"
#include "gp/rows.h"
#include "infer/observations.h"
#include "model/engine.h"

#include <math.h>

enum {
    WEIGHT,
    CENTER,
    SCALE,
    NOISE,
    MIXTURE_COLUMNS
};

enum {
    ROWS_AT_A_TIME = 256 /* of those that a monotone member keeps */
};

/* Between neighbouring doubles: how far a warp and its inverse may move a target. */
static const int MOST_LOST_STEPS = 64;

/* The variance of a row that was passed over. */
static const double PASSED_OVER = -1;

typedef struct bf_member_left_out {
    const bf_member *member; /* its free posterior */
    const bf_member *whole;  /* as the model has it, which may be held monotone */
    double *targets;         /* of the latest block, on the member's scale */

    /* For a member that corrects for leverage. */
    bf_member_marginals marginals;
    bf_step_evidence steps;

    /* For one that uses the rows that it keeps; else `errors` has no columns. */
    bf_matrix errors; /* a row for each of those, and a column per node */
    bf_matrix
        variances;     /* both are the function's means and variances if the rows are not normal */
    bf_matrix shifts;  /* of the centres, by holding the member monotone */
    bf_matrix mixture; /* a row per node, with its weight, centre, scale and noise */
    bf_row_finder finder;
    double shaped[2 * BF_SHAPE_PARTS]; /* room for the mixture of a calibration */
    size_t *found;                     /* the kept row for each of the latest block's */
} member_left_out;

bool bf_member_holds_rows(const bf_member *member) {
    return member->engine->keeps_rows && !bf_gp_has_sample(member->gp);
}

bf_status bf_fail_with_other_rows(bf_error *error) {
    return BF_FAIL(error, BF_ERROR_DATA,
                   "--loo needs the rows that the model was fitted to, and these are others");
}

/* Returns what node k's free posterior believes of the function at a kept row, without that. */
static bf_belief belief_without(const member_left_out *m, size_t row, size_t k) {
    const bf_gp *gp = bf_node_at(m->member, k)->gp;
    bf_belief own = {*bf_at(m->errors, row, k), *bf_at(m->variances, row, k)};
    if (gp->has_stand_ins) {
        return own;
    }
    bf_plain_prediction plain = bf_left_out_prediction(gp, row, own.mean, fmax(0, own.variance));
    double noise = bf_noise_at(&gp->problem, gp->rows.inputs, row);
    return (bf_belief){plain.mean, plain.sd * plain.sd - noise * noise};
}

static bf_status find_shifts(member_left_out *m, size_t k, bf_arena *scratch, bf_error *error) {
    const bf_block *rows = &m->member->gp->rows;
    size_t total = rows->inputs.rows;
    bf_predictor_request request = {.capacity = bf_min(total, ROWS_AT_A_TIME),
                                    .wants_spread = true};
    bf_step_evidence steps;
    bf_predictor p;
    BF_TRY(bf_step_evidence_new(bf_node_at(m->whole, k), request.capacity, scratch, &steps, error));
    if (steps.lifts.rows == 0) {
        return BF_OK;
    }
    BF_TRY(bf_predictor_new(bf_node_at(m->member, k), request, scratch, &p, error));
    for (size_t first = 0; first < total; first += ROWS_AT_A_TIME) {
        bf_block part = bf_block_part(rows, first, bf_min(ROWS_AT_A_TIME, total - first));
        BF_TRY(bf_predictor_run(&p, &part, BF_WHOLE_VIEW, false, error));
        bf_step_evidence_run(&steps, &p, part.inputs);
        for (size_t i = 0; i < part.inputs.rows; i++) {
            *bf_at(m->shifts, first + i, k) =
                bf_left_out_shift(&steps, &p, i, belief_without(m, first + i, k));
        }
    }
    return BF_OK;
}

static bf_status leave_out_kept_rows(bf_call *call, size_t most, member_left_out *m) {
    size_t rows = m->member->gp->rows.inputs.rows;
    size_t nodes = bf_node_count(m->member);
    BF_TRY(bf_matrix_new(rows, nodes, &call->scratch, &m->errors, call->error));
    BF_TRY(bf_matrix_new(rows, nodes, &call->scratch, &m->variances, call->error));
    BF_TRY(bf_matrix_new(rows, nodes, &call->scratch, &m->shifts, call->error));
    BF_TRY(bf_matrix_new(nodes, MIXTURE_COLUMNS, &call->scratch, &m->mixture, call->error));
    bf_matrix_fill(m->variances, PASSED_OVER);
    for (size_t k = 0; k < nodes; k++) {
        const bf_gp *gp = bf_node_at(m->member, k)->gp;
        double *errors = bf_at(m->errors, 0, k);
        double *variances = bf_at(m->variances, 0, k);
        if (gp->has_stand_ins) {
            BF_TRY(bf_leave_observations_out(gp, &m->member->likelihood, most, errors, variances,
                                             call->error));
        } else {
            BF_TRY(bf_gp_leave_some_out(gp, most, errors, variances, call->error));
        }
        bf_arena scratch = {0};
        bf_status status = find_shifts(m, k, &scratch, call->error);
        bf_arena_free(&scratch);
        BF_TRY(status);
    }
    return BF_OK;
}

static bf_status open_member(bf_call *call, bf_left_out_request asked, member_left_out *m) {
    size_t capacity = asked.capacity;
    if (capacity == 0) {
        return leave_out_kept_rows(call, asked.most, m);
    }
    BF_TRY(BF_NEW(&call->scratch, m->targets, capacity, call->error));
    if (asked.by_leverage || !bf_member_holds_rows(m->member)) {
        bf_predictor_request request = {.capacity = capacity, .wants_spread = true};
        BF_TRY(bf_step_evidence_new(m->whole, capacity, &call->scratch, &m->steps, call->error));
        return bf_member_marginals_new(m->member, request, &call->scratch, &m->marginals,
                                       call->error);
    }
    BF_TRY(leave_out_kept_rows(call, asked.most, m));
    BF_TRY(BF_NEW(&call->scratch, m->found, capacity, call->error));
    return bf_row_finder_new(&m->member->gp->rows, m->member->spec.has_noise_column, &call->scratch,
                             &m->finder, call->error);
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

bf_status bf_left_out_new(bf_call *call, const bf_model *model, bf_left_out_request request,
                          bf_left_out *left_out) {
    *left_out = (bf_left_out){.model = model};
    BF_TRY(bf_member_weights(model, &call->scratch, &left_out->weights, call->error));
    BF_TRY(BF_NEW(&call->scratch, left_out->members, model->member_count, call->error));
    BF_TRY(BF_NEW(&call->scratch, left_out->parts, model->member_count, call->error));
    for (size_t k = 0; k < model->member_count; k++) {
        member_left_out *m = &left_out->members[k];
        m->whole = model->members[k];
        BF_TRY(bf_free_posterior(m->whole, &call->scratch, &m->member, call->error));
        BF_TRY(open_member(call, request, m));
    }
    left_out->degrees = degrees_without_a_row(left_out->members);
    return BF_OK;
}

/* Finds row i among the kept ones. A target that came back through a warp may have lost its last
 * digits, so its neighbours are tried too. */
static size_t find_kept_row(member_left_out *m, const bf_block *on_scale, size_t i, double target) {
    size_t found = bf_find_row(&m->finder, on_scale, i);
    double beside[] = {target, target};
    for (int step = 0; found == SIZE_MAX && step < 2 * MOST_LOST_STEPS; step++) {
        beside[step % 2] = nextafter(beside[step % 2], step % 2 == 0 ? INFINITY : -INFINITY);
        m->targets[i] = bf_likelihood_warp(&m->member->likelihood, beside[step % 2]);
        found = bf_find_row(&m->finder, on_scale, i);
    }
    return found;
}

static bf_status run_member(member_left_out *m, const bf_block *block, bf_error *error) {
    for (size_t i = 0; i < block->inputs.rows; i++) {
        m->targets[i] = bf_likelihood_warp(&m->member->likelihood, bf_observed_targets(block)[i]);
    }
    if (!uses_kept_rows(m)) {
        BF_TRY(bf_member_marginals_run(&m->marginals, block, BF_WHOLE_VIEW, true, error));
        bf_step_evidence_run(&m->steps, &m->marginals.predictor, block->inputs);
        m->marginals.shape.mixture.degrees = degrees_without_a_row(m);
        return BF_OK;
    }
    bf_block on_scale = *block;
    on_scale.values[BF_TARGET] = m->targets;
    for (size_t i = 0; i < block->inputs.rows; i++) {
        m->found[i] = find_kept_row(m, &on_scale, i, bf_observed_targets(block)[i]);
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

/* Returns what the straight lines of a monotone member add at row i. */
static double tilt_at(const member_left_out *m, const bf_block *rows, size_t i) {
    return m->whole->monotone != NULL ? bf_tilts_at(m->whole->monotone, rows->inputs, i) : 0;
}

/* Sets node k's centre and scale for a kept row, and its noise unless the scale includes that. */
static void place_node(const member_left_out *m, size_t row, size_t k) {
    const bf_gp *gp = bf_node_at(m->member, k)->gp;
    double own = *bf_at(m->errors, row, k);
    double shift = tilt_at(m, &gp->rows, row) + *bf_at(m->shifts, row, k);
    double scale = sqrt(*bf_at(m->variances, row, k));
    if (!gp->has_stand_ins) {
        *bf_at(m->mixture, k, CENTER) = gp->rows.values[BF_TARGET][row] - own + shift;
        *bf_at(m->mixture, k, SCALE) = scale;
        return;
    }
    double noise =
        hypot(bf_noise_at(&gp->problem, gp->rows.inputs, row), gp->rows.values[BF_NOISE][row]);
    bool adds_noise = bf_traits_of(&m->member->likelihood).adds_normal_noise;
    *bf_at(m->mixture, k, CENTER) = own + shift;
    *bf_at(m->mixture, k, SCALE) = adds_noise ? hypot(scale, noise) : scale;
    *bf_at(m->mixture, k, NOISE) = noise;
}

/* Returns minus the log density that node k gives a kept row, but for a constant. */
static double surprise_of(const member_left_out *m, size_t row, size_t k) {
    const bf_gp *gp = bf_node_at(m->member, k)->gp;
    double own = *bf_at(m->errors, row, k);
    double variance = *bf_at(m->variances, row, k);
    if (!gp->has_stand_ins) {
        return variance > 0 ? (own * own / variance + log(variance)) / 2 : 0;
    }
    bf_site_rows alone = {&m->member->likelihood,
                          &gp->rows,
                          row,
                          row + 1,
                          bf_noise_at(&gp->problem, gp->rows.inputs, row),
                          SIZE_MAX,
                          true};
    return -bf_tilt(&alone, (bf_belief){own - gp->rows.values[BF_OFFSET][row], variance}).log_mass;
}

static bf_mixture calibrated_without(member_left_out *m, size_t row) {
    const bf_gp *gp = m->member->gp;
    bf_plain_prediction plain =
        bf_left_out_prediction(gp, row, *bf_at(m->errors, row, 0), *bf_at(m->variances, row, 0));
    double width = bf_calibrated_width(&gp->calibration, plain, gp->rows.inputs, row);
    return bf_calibrated_mixture(&gp->calibration, *bf_at(m->mixture, 0, CENTER),
                                 hypot(width * plain.sd, gp->rows.values[BF_NOISE][row]),
                                 m->shaped);
}

/* Gives the distribution for a kept row, and returns false if that was passed over. Without the
 * row, each node's weight is divided by the density that it gave the row. */
static bool without_kept_row(member_left_out *m, size_t row, bf_distribution *distribution) {
    const bf_block *rows = &m->member->gp->rows;
    if (*bf_at(m->variances, row, 0) == PASSED_OVER) {
        return false;
    }
    size_t nodes = m->mixture.rows;
    double *weights = bf_at(m->mixture, 0, WEIGHT);
    double removed = fmin(1, rows->values[BF_COUNT][row]);
    for (size_t k = 0; k < nodes; k++) {
        place_node(m, row, k);
        weights[k] =
            nodes > 1 ? log(bf_node_weight(m->member, k)) + removed * surprise_of(m, row, k) : 0;
    }
    bf_weights_from_logs(nodes, weights, 1);
    *distribution = (bf_distribution){.likelihood = &m->member->likelihood,
                                      .mixture = {nodes, weights, bf_at(m->mixture, 0, CENTER),
                                                  bf_at(m->mixture, 0, SCALE), INFINITY},
                                      .noises = bf_at(m->mixture, 0, NOISE),
                                      .detail = rows->values[BF_DETAIL][row]};
    if (bf_is_calibrated(&m->member->gp->calibration)) {
        distribution->mixture = calibrated_without(m, row);
    }
    return true;
}

/* Takes row i out of the function's distribution there, where the rows are not normal. Returns the
 * variance that is left. */
static double remove_observation(member_left_out *m, const bf_block *block, size_t i) {
    const bf_member *member = m->member;
    const bf_predictor *p = &m->marginals.predictor;
    const double *loadings = bf_at(p->loadings, 0, i);
    bool plugs_in = bf_member_plugs_in(member);
    double widening = bf_member_widening(member);
    double variance =
        plugs_in ? bf_simd()->dot(p->loadings.rows, loadings, loadings) : p->variance[i];
    double noise = member->posterior.noise_sd *
                   bf_noise_factor(&member->gp->problem.noise_shape, block->inputs, i);
    bf_block on_scale = *block;
    on_scale.values[BF_TARGET] = m->targets;
    bf_belief belief =
        bf_belief_without_row(&member->likelihood, &on_scale, i, noise,
                              (bf_belief){p->mean[i], variance / (widening * widening)});
    double scale = plugs_in ? 0 : widening * sqrt(belief.variance);
    bool adds_noise = bf_traits_of(&member->likelihood).adds_normal_noise;
    *bf_at(m->marginals.centers, 0, i) = belief.mean;
    *bf_at(m->marginals.noisy_scales, 0, i) =
        adds_noise ? hypot(scale, bf_predictor_noise(p, block, i)) : scale;
    return scale * scale;
}

/* Gives the distribution for row i from the fit that includes it. Members that need this have no
 * nodes. */
static bf_status correct_for_leverage(member_left_out *m, const bf_block *block, size_t i,
                                      bf_distribution *distribution, bf_error *error) {
    double *center = bf_at(m->marginals.centers, 0, i);
    double *scale = bf_at(m->marginals.noisy_scales, 0, i);
    const bf_predictor *p = &m->marginals.predictor;
    bf_residual residual = {m->targets[i] - *center, *scale};
    double variance = 0; /* of the function, without the row */
    if (bf_member_is_normal(m->member)) {
        BF_TRY(m->member->engine->leave_out_row(p, block, i, &residual, error));
        *center = m->targets[i] - residual.error;
        *scale = residual.scale;
        double removed = fmin(1, block->values[BF_COUNT][i]);
        double leverage = removed * p->variance[i] / pow(bf_predictor_noise(p, block, i), 2);
        variance = p->variance[i] / pow(p->widths[i], 2) / (1 - leverage);
    } else {
        variance = remove_observation(m, block, i);
    }
    bf_belief without = {*center, variance};
    *center += tilt_at(m, block, i) + bf_left_out_shift(&m->steps, p, i, without);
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
