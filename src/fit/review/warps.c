/* The choice of --warp auto. */
#include "fit/review/review.h"

/* Finer steps gain next to nothing, and these are easy to read. */
static const double EXPONENTS[] = {0, 0.25, 0.5, 0.75};

/* Of the rows. More zeros are a pile, which no power straightens. */
static const double MOST_ZEROS = 0.05;

/* Of the least target. Without zeros the power goes on so far down, which keeps limits positive. */
static const double REACH_BELOW = 0.1;

/* A warp that gains so much log density for each row is kept even if it raises the RMSE. That is
 * the gain of intervals a quarter narrower, which outweighs a few large errors. */
static const double DECISIVE_GAIN_PER_ROW = 0.3;

/* In log density, for each row. A calibration evens the scatter out by itself, so only a warp that
 * promises so much is likely to mend the mean too. */
static const double PROMISE_BESIDE_CALIBRATION = 0.2;

bf_box_cox bf_scale_of_warp(const bf_block *rows) {
    bf_box_cox b = {.range = {INFINITY, 0}};
    bf_moments logs = {0};
    double zeros = 0;
    for (size_t i = 0; i < rows->inputs.rows; i++) {
        double y = rows->values[BF_TARGET][i];
        double count = rows->values[BF_COUNT][i];
        zeros += y == 0 ? count : y < 0 ? INFINITY : 0;
        if (y > 0) {
            b.range = bf_range_merge(b.range, (bf_range){y, y});
            logs = bf_moments_merge(logs, (bf_moments){count, log(y), 0});
        }
    }
    bool is_possible = zeros <= MOST_ZEROS * logs.count && b.range.low < b.range.high;
    b.typical = is_possible ? fmax(b.range.low, fmin(b.range.high, exp(logs.mean))) : 0;
    return b;
}

/* Returns the left-out rows' log density, but for a constant, if they scattered evenly around their
 * predictions on that scale. A prediction below every target is the fault of the plain scale, and
 * would count against the others, so its row is passed over. */
static double density_on_scale(const bf_held_rows *held, const bf_likelihood *likelihood,
                               double least) {
    double count = 0;
    double squares = 0;
    double log_jacobian = 0;
    for (const bf_held_row *row = held->items; row < held->items + held->count; row++) {
        if (row->mean > least) {
            double value = bf_likelihood_warp(likelihood, row->value);
            count += row->count;
            squares += row->count * pow(value - bf_likelihood_warp(likelihood, row->mean), 2);
            log_jacobian += row->count * bf_likelihood_log_jacobian(likelihood, value);
        }
    }
    return -0.5 * count * log(squares) - log_jacobian;
}

bf_likelihood bf_warp_for(const bf_block *rows, double exponent) {
    bf_box_cox scale = bf_scale_of_warp(rows);
    scale.exponent = exponent;
    bf_likelihood likelihood = bf_likelihood_with_power(scale);
    bool has_zero = bf_range_of(rows->inputs.rows, rows->values[BF_TARGET]).low == 0;
    likelihood.box_cox.range.low *= has_zero ? 1 : REACH_BELOW;
    return likelihood;
}

bf_status bf_try_warp(bf_reviewing *r, bf_box_cox scale) {
    bf_likelihood best = BF_PLAIN_LIKELIHOOD;
    double count = bf_held_out_scores(&r->first.held).count;
    double most = density_on_scale(&r->first.held, &best, scale.range.low) +
                  (bf_first_is_calibrated(r) ? PROMISE_BESIDE_CALIBRATION * count : BF_CLEAR_GAIN);
    for (size_t k = 0; k < BF_LENGTH(EXPONENTS); k++) {
        scale.exponent = EXPONENTS[k];
        bf_likelihood likelihood = bf_likelihood_with_power(scale);
        double density = density_on_scale(&r->first.held, &likelihood, scale.range.low);
        best = density > most ? likelihood : best;
        most = fmax(most, density);
    }
    if (!bf_is_warped(&best)) {
        return BF_OK;
    }
    best = bf_warp_for(bf_reviewed_rows(r), best.box_cox.exponent);
    bf_rival rival;
    BF_TRY(bf_try_rival(r, best, bf_layered_guide(r), &rival));
    rival.is_decisive = rival.model != NULL && rival.gain > DECISIVE_GAIN_PER_ROW * count;
    if (bf_first_is_calibrated(r) && !rival.is_decisive &&
        !(bf_held_rmse(&rival.held) <= bf_held_rmse(&r->first.held))) {
        rival.gain = NAN;
    }
    bf_status status = bf_confirm_on_groups(r, &rival);
    bf_judge_rival(r, rival, BF_CLEAR_GAIN, "the scatter is even on the warped scale");
    return status;
}
