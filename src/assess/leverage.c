#include "assess/leverage.h"

#include <math.h>

/* A leverage nearer to 1 than this is 1 but for rounding. */
static const double LEAST_KEPT = 1e-13;

/* With leverage h, leaving a row out divides its error by 1 - h, and takes error^2 / (1 - h) from
 * the sum of squares behind an estimated noise. */
bf_status bf_leave_out_of_linear(const bf_predictor *p, const bf_block *block, size_t i,
                                 bf_residual *residual, bf_error *error) {
    const bf_posterior *posterior = &p->member->posterior;
    const double *loadings = bf_at(p->loadings, 0, i);
    double noise = hypot(p->noise, block->values[BF_NOISE][i]);
    double weighting = isnan(p->member->resolved.common_noise) ? 1 : noise;
    double relative_variance = bf_simd()->dot(p->loadings.rows, loadings, loadings) /
                               pow(posterior->map_noise * weighting, 2);
    double removed = fmin(1, block->values[BF_COUNT][i]);
    double kept = 1 - removed * relative_variance;
    if (!(kept > LEAST_KEPT)) {
        return BF_FAIL(error, BF_ERROR_DATA,
                       "%s %zu alone determines part of the model, so it cannot be left out",
                       block->place_word, block->places[i]);
    }
    if (posterior->square_count > removed) {
        double rest =
            fmax(0, posterior->squares - removed * residual->error * residual->error / kept);
        noise *= sqrt(rest / posterior->squares * posterior->square_count /
                      (posterior->square_count - removed));
    }
    residual->error /= kept;
    residual->scale = noise * sqrt(1 + (p->rank > 0 ? relative_variance / kept : 0));
    return BF_OK;
}

/* A GP that streams its rows is a regression on features. The variance that they miss stays. */
bf_status bf_leave_out_of_streamed_gp(const bf_predictor *p, const bf_block *block, size_t i,
                                      bf_residual *residual, bf_error *error) {
    (void)error;
    const double *loadings = bf_at(p->loadings, 0, i);
    double fitted = p->member->gp->problem.solver->streaming->fitted_variance(&p->query, i) +
                    bf_simd()->dot(p->rank, loadings, loadings);
    double leverage = fitted / pow(bf_predictor_noise(p, block, i), 2);
    double kept = fmax(BF_LEAST_PIVOT, 1 - fmin(1, block->values[BF_COUNT][i]) * leverage);
    residual->error /= kept;
    residual->scale = sqrt(residual->scale * residual->scale + fitted * (1 / kept - 1));
    return BF_OK;
}
