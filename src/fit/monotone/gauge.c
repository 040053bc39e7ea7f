/* Under a warp, a link or a bound the mean of an observation follows the function's variance too,
 * so it may fall where the function does not. The search for falls therefore measures that mean. */
#include "fit/monotone/holding.h"

#include "likelihood/predictive.h"

#include <math.h>

enum {
    MOST_NEW_STEPS = 384 /* in one search */
};

/* Of the mean and the target's sd: a smaller change may be rounding alone. */
static const double ROUNDING = 1e-13;

/* Of the target's sd: the shift of the function by which a gain is measured. */
static const double NUDGE = 1e-4;

/* In sds of a step's rise: how far it is lifted beyond level, so that the mean does not dip beside
 * it. Where the lines cannot be listed, the next step is much farther away. */
static const double MARGIN_ON_A_LINE = 0.01;
static const double MARGIN_AMONG_LINES = 0.1;

bf_status bf_gauge_new(bf_holding *h, const bf_member *member, size_t capacity, bf_arena *arena,
                       bf_gauge *gauge) {
    bf_error *error = h->call->error;
    bf_predictor_request request = {
        .capacity = capacity, .wants_spread = !bf_likelihood_is_plain(&h->member->likelihood)};
    *gauge = (bf_gauge){.holding = h, .room = MOST_NEW_STEPS, .arena = arena};
    BF_TRY(bf_points_new(h->call->model, capacity, arena, &gauge->points, error));
    BF_TRY(BF_NEW(arena, gauge->means, capacity, error));
    BF_TRY(BF_NEW(arena, gauge->gains, capacity, error));
    return bf_member_marginals_new(member, request, arena, &gauge->marginals, error);
}

static double mean_at(const bf_gauge *gauge, size_t i) {
    bf_distribution distribution = bf_member_marginal(&gauge->marginals, i, false);
    return bf_predictive_mean(&(bf_predictive){.count = 1, .parts = &distribution});
}

static double gain_at(const bf_gauge *gauge, size_t i) {
    bf_matrix centers = gauge->marginals.centers;
    double nudge = NUDGE * gauge->holding->scale;
    for (size_t k = 0; k < centers.rows; k++) {
        *bf_at(centers, k, i) += nudge;
    }
    return (mean_at(gauge, i) - gauge->means[i]) / nudge;
}

bf_status bf_gauge_run(bf_gauge *gauge) {
    const bf_member *member = gauge->holding->member;
    bf_error *error = gauge->holding->call->error;
    bool is_plain = bf_likelihood_is_plain(&member->likelihood);
    BF_TRY(bf_finish_points(member->inputs, &gauge->points, error));
    BF_TRY(bf_member_marginals_run(&gauge->marginals, &gauge->points, BF_WHOLE_VIEW, true, error));
    for (size_t i = 0; i < gauge->points.inputs.rows; i++) {
        bf_mixture function = bf_member_marginal(&gauge->marginals, i, true).mixture;
        gauge->means[i] = is_plain ? bf_mixture_mean(&function) : mean_at(gauge, i);
        gauge->gains[i] = is_plain ? 1 : gain_at(gauge, i);
    }
    return BF_OK;
}

double bf_gauge_rise(const bf_gauge *gauge, size_t i) {
    double change = gauge->means[i + 1] - gauge->means[i];
    double gain = fmax(gauge->gains[i], gauge->gains[i + 1]);
    double rounding = ROUNDING * (fabs(gauge->means[i]) + gauge->holding->unit);
    return gain > 0 && fabs(change) > rounding ? change / gain : 0;
}

double bf_gauge_slope(const bf_gauge *gauge, const bf_axis *axis, size_t i) {
    const double *x = bf_at(gauge->points.inputs, i, axis->input);
    return x[1] != x[0] ? axis->sign * bf_gauge_rise(gauge, i) / (x[1] - x[0]) : 0;
}

void bf_note_fall(bf_gauge *gauge, const bf_axis *axis, const double *setting, size_t cell,
                  double slope) {
    bf_holding *h = gauge->holding;
    bf_range span = {axis->knots[cell], axis->knots[cell + 1]};
    double size = -slope * bf_axis_width(axis) / h->scale;
    size_t step = bf_step_count(h);
    if (size > h->remainders[axis->input].size) {
        h->remainders[axis->input] = (bf_fall){span, size};
    }
    if (gauge->room > 0 && step < BF_MOST_STEPS) {
        gauge->room--;
        h->lacks[step] = -slope * (span.high - span.low);
        h->margins[step] =
            axis->lines > 0 || axis->is_rough ? MARGIN_ON_A_LINE : MARGIN_AMONG_LINES;
        bf_add_step(axis, setting, span, &h->ends);
    }
}
