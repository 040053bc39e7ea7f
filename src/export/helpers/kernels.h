/* Helpers of exported code: kernels, and noise that varies. See ../helpers.h. */

/* A profile takes the squared distance in lengths. */
static double se_profile(double squares) {
    return exp(-0.5 * squares);
}

static double matern12_profile(double squares) {
    return exp(-sqrt(squares));
}

static double matern32_profile(double squares) {
    double s = sqrt(3 * squares);
    return isinf(s) ? 0 : (1 + s) * exp(-s);
}

static double matern52_profile(double squares) {
    double s = sqrt(5 * squares);
    return isinf(s) ? 0 : (1 + s + 5.0 / 3 * squares) * exp(-s);
}

static double rq_profile(double squares, double alpha) {
    return exp(-alpha * log1p(squares * (0.5 / alpha)));
}

/* Returns the angle of so many turns, less the whole ones. */
static double angle_of(double turns) {
    return 2 * pi * (turns - round(turns));
}

/* Returns the squared chord between two places, in degrees, on a sphere of radius 1. */
static double squared_chord(double lon_a, double lat_a, double lon_b, double lat_b) {
    double across = cos(angle_of(lat_a / 360)) * cos(angle_of(lat_b / 360)) *
                    square(sin(angle_of((lon_a - lon_b) / 720)));
    double along = square(sin(angle_of((lat_a - lat_b) / 720)));
    return fabs(lat_a) > 90 || fabs(lat_b) > 90 ? NAN : 4 * (across + along);
}

/* Returns the covariance of a level that wanders, at two distances from its origin. */
static double wandering_level(double a, double b) {
    return a * b > 0 ? fmin(fabs(a), fabs(b)) : 0;
}

/* Returns that of a level whose slope wanders. */
static double wandering_slope(double a, double b) {
    double shared = wandering_level(a, b);
    return shared * shared * (1.5 * (fabs(a) + fabs(b)) - 2 * shared);
}

/* Returns the weight of the kernel after a change at two points, or with a negative width that of
 * the kernel before it. */
static double gate(double a, double b, double at, double width) {
    return 1 / (1 + exp((at - a) / width)) / (1 + exp((at - b) / width));
}

/* Returns the variance that the uncertain weights of the terms add, given the kernel's values. */
static double trend_variance(int rank, int term_count, const double *loadings, const double *terms,
                             int site_count, const double *corrections, const double *cross) {
    double sum = 0;
    for (int j = 0; j < rank; j++, loadings += term_count, corrections += site_count) {
        sum += square(dot(term_count, loadings, terms) + dot(site_count, corrections, cross));
    }
    return sum;
}

/* Returns a weighted sum of a line and some half cosines over a range. */
static double number_effect(int count, const double *weights, double x, double low, double high) {
    double place = (x - low) / (high - low);
    double sum = weights[0] * (2 * clamp(place, -0.5, 1.5) - 1);
    for (int j = 1; j < count; j++) {
        sum += weights[j] * cos(j * pi * clamp(place, 0, 1));
    }
    return sum;
}

/* Returns the weight of a level, or 0 for a new one. */
static double level_effect(int count, const double *weights, double x) {
    return x < count ? weights[(int)x] : 0;
}

/* Returns the height of a broken line, which is level beyond its knots. The heights follow those.
 */
static double broken_line(int count, const double *knots, double x) {
    const double *heights = knots + count;
    int above = 0;
    while (above < count && knots[above] <= x) {
        above++;
    }
    if (above == 0 || above == count) {
        return heights[above == 0 ? 0 : count - 1];
    }
    double share = (x - knots[above - 1]) / (knots[above] - knots[above - 1]);
    return (1 - share) * heights[above - 1] + share * heights[above];
}

/* Returns the factor on a variance that left-out rows call for. `curves` has a broken line of the
 * mean and one of the sd. Variance beyond the most that those rows had is never narrowed. */
static double calibration(int knots, const double *curves, double mean, double variance,
                          double by_inputs) {
    double factor = exp(2 * (broken_line(knots, curves, mean) +
                             broken_line(knots, curves + 2 * knots, sqrt(variance)) + by_inputs));
    double tested = square(curves[3 * knots - 1]) / variance;
    return factor < 1 && tested < 1 ? tested * factor + 1 - tested : factor;
}
