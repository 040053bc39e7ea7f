/* Normal noise on the model's scale. The engines model such noise themselves, so a distribution's
 * mixture has it already, and only a warp is left to undo.
 *
 * The exponential of a t has no moments, and those of a mixture's follow its widest part. So under
 * a warp the mean, the sd and the CRPS are those of the normal with the mixture's mean and sd. */
#include "likelihood/statistics.h"
#include "likelihood/warp.h"

#include <math.h>

static double on_scale(const bf_distribution *d, double value) {
    return bf_likelihood_warp(d->likelihood, value);
}

static double mean(const bf_distribution *d) {
    const bf_warp *warp = d->likelihood->warp;
    double center = bf_mixture_mean(&d->mixture);
    return warp != NULL ? warp->mean(&d->likelihood->box_cox, center, bf_mixture_sd(&d->mixture))
                        : center;
}

static double sd(const bf_distribution *d) {
    const bf_warp *warp = d->likelihood->warp;
    double spread = bf_mixture_sd(&d->mixture);
    return warp != NULL ? warp->sd(&d->likelihood->box_cox, bf_mixture_mean(&d->mixture), spread)
                        : spread;
}

static double quantile(const bf_distribution *d, bf_quantile wanted) {
    return bf_likelihood_unwarp(d->likelihood, bf_mixture_quantile(&d->mixture, wanted));
}

static bool is_below_domain(double value, double z) {
    return isfinite(value) && !(z > -INFINITY);
}

static double tail(const bf_distribution *d, double value, double side) {
    double z = on_scale(d, value);
    return is_below_domain(value, z) ? side > 0 : bf_mixture_tail(&d->mixture, z, side);
}

static double log_density(const bf_distribution *d, double value) {
    double z = on_scale(d, value);
    if (is_below_domain(value, z)) {
        return -INFINITY;
    }
    return bf_mixture_log_density(&d->mixture, z) - bf_likelihood_log_jacobian(d->likelihood, z);
}

static double crps(const bf_distribution *d, double value) {
    const bf_warp *warp = d->likelihood->warp;
    return warp != NULL ? warp->crps(&d->likelihood->box_cox, bf_mixture_mean(&d->mixture),
                                     bf_mixture_sd(&d->mixture), value)
                        : bf_mixture_crps(&d->mixture, value);
}

const bf_statistics BF_CLOSED_FORM = {mean, sd, quantile, tail, log_density, crps};
