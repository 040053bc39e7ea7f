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
