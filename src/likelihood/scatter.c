#include "likelihood/scatter.h"

#include "base/student.h"

#include <math.h>

bf_scatter_terms bf_normal_scatter(double count, double squares, double noise,
                                   double known_variance) {
    double variance = noise * noise + known_variance;
    double extra = count - 1;
    if (variance == 0 || (extra == 0 && squares == 0)) {
        return (bf_scatter_terms){0}; /* without noise, a copy is certain */
    }
    double share = noise * noise / variance;
    double standardised = squares / variance;
    return (bf_scatter_terms){
        .log_density = -0.5 * (extra * (BF_LOG_TWO_PI + log(variance)) + log(count) + standardised),
        .gradient = share * (standardised - extra),
        .information = 2 * share * share * fmax(0, extra)};
}

bf_scatter_terms bf_matched_terms(double log_ratio, double pull, double extra, double change) {
    if (change == 0) {
        return (bf_scatter_terms){log_ratio, pull, 2 * extra};
    }
    double faded = tanh(change);
    double excess = extra > 0 ? expm1(-2 * change) : 0;
    return (bf_scatter_terms){log_ratio + pull * faded - extra * (change + excess / 2),
                              pull * (1 - faded * faded) + extra * excess, 2 * extra};
}
