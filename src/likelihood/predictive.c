#include "likelihood/predictive.h"

#include "base/student.h"
#include "frame/statistics.h"
#include "likelihood/statistics.h"

#include <float.h>
#include <math.h>

enum {
    MOST_QUANTILE_STEPS = 100,
    MOST_PARTS_WITH_KNOTS = 16
};

static const double KNOT_SCORES[] = {-12, -6, -3, -1.5, 0, 1.5, 3, 6, 12};

/* Of the distance between the parts' own quantiles. */
static const double QUANTILE_TOLERANCE = 1e-12;

static const bf_statistics *statistics_of(const bf_predictive *p, size_t k) {
    return bf_statistics_of(&p->parts[k]);
}

static double weight_of(const bf_predictive *p, size_t k) {
    return p->count > 1 ? p->weights[k] : 1;
}

double bf_predictive_mean(const bf_predictive *p) {
    double first = statistics_of(p, 0)->mean(p->parts);
    double shift = 0;
    for (size_t k = 1; k < p->count; k++) {
        shift += p->weights[k] * (statistics_of(p, k)->mean(&p->parts[k]) - first);
    }
    return first + shift;
}

double bf_predictive_sd(const bf_predictive *p) {
    if (p->count == 1) {
        return statistics_of(p, 0)->sd(p->parts);
    }
    double mean = bf_predictive_mean(p);
    double variance = 0;
    for (size_t k = 0; k < p->count; k++) {
        variance += p->weights[k] * (pow(statistics_of(p, k)->sd(&p->parts[k]), 2) +
                                     pow(statistics_of(p, k)->mean(&p->parts[k]) - mean, 2));
    }
    return sqrt(variance);
}

double bf_predictive_tail(const bf_predictive *p, double value, double side) {
    double tail = 0;
    for (size_t k = 0; k < p->count; k++) {
        tail += weight_of(p, k) * statistics_of(p, k)->tail(&p->parts[k], value, side);
    }
    return tail;
}

double bf_predictive_log_density(const bf_predictive *p, double value) {
    if (p->count == 1) {
        return statistics_of(p, 0)->log_density(p->parts, value);
    }
    double total = -INFINITY;
    for (size_t k = 0; k < p->count; k++) {
        total = bf_log_add(total, log(p->weights[k]) +
                                      statistics_of(p, k)->log_density(&p->parts[k], value));
    }
    return total;
}

/* Returns the least count from `low` to `high` that has the quantile's share at or below it. */
static double bisect_counts(const bf_predictive *p, bf_quantile quantile, double low, double high) {
    double wanted = (1 - quantile.probability) / 2;
    for (int step = 0; step < MOST_QUANTILE_STEPS && low < high; step++) {
        double middle = floor((low + high) / 2);
        bool is_enough = quantile.side > 0 ? bf_predictive_tail(p, middle, 1) <= wanted
                                           : bf_predictive_tail(p, middle + 1, -1) >= wanted;
        high = is_enough ? middle : high;
        low = is_enough ? low : middle + 1;
    }
    return high;
}

/* The quantile lies between those of the parts. Newton's method on the log of its tail finds it,
 * with bisection wherever a step would leave that range, and at a part that is a single point. */
double bf_predictive_quantile(const bf_predictive *p, bf_quantile quantile) {
    double x = statistics_of(p, 0)->quantile(p->parts, quantile);
    if (p->count == 1) {
        return x;
    }
    double low = x;
    double high = x;
    for (size_t k = 1; k < p->count; k++) {
        double own = statistics_of(p, k)->quantile(&p->parts[k], quantile);
        low = fmin(low, own);
        high = fmax(high, own);
    }
    const bf_likelihood *likelihood = p->parts->likelihood;
    if (likelihood->family->is_discrete && !p->parts->is_latent) {
        return bisect_counts(p, quantile, low, high);
    }
    double wanted = (1 - quantile.probability) / 2;
    double tolerance = QUANTILE_TOLERANCE * (high - low);
    for (int step = 0; step < MOST_QUANTILE_STEPS && high - low > tolerance; step++) {
        double tail = bf_predictive_tail(p, x, quantile.side);
        *((tail > wanted) == (quantile.side > 0) ? &low : &high) = x;
        double density = exp(bf_predictive_log_density(p, x));
        double move = isfinite(density) ? quantile.side * log(tail / wanted) * tail / density : NAN;
        x = x + move >= low && x + move <= high ? x + move : (low + high) / 2;
        if (fabs(move) < tolerance) {
            break;
        }
    }
    /* A pile at a bound is approached, but never reached. */
    bf_range bounds = likelihood->bounds;
    double bound = fabs(x - bounds.low) < fabs(x - bounds.high) ? bounds.low : bounds.high;
    return fabs(x - bound) <= tolerance ? bound : x;
}

/* The probability of exactly that value, which only counts and piles at a bound have. */
static double mass_at(const bf_predictive *p, double value) {
    double mass = 0;
    for (size_t k = 0; k < p->count; k++) {
        const bf_likelihood *likelihood = p->parts[k].likelihood;
        bool is_pile = bf_side_of_bound(likelihood, value) != 0;
        if (is_pile || (likelihood->family->is_discrete && value == floor(value))) {
            mass += weight_of(p, k) * exp(statistics_of(p, k)->log_density(&p->parts[k], value));
        }
    }
    return mass;
}

double bf_predictive_log_beyond(const bf_predictive *p, double limit, double side) {
    return log(fmax(DBL_MIN, bf_predictive_tail(p, limit, side) + mass_at(p, limit)));
}

double bf_predictive_z_score(const bf_predictive *p, double value, double side, double uniform) {
    const bf_distribution *first = p->parts;
    if (p->count == 1 && side == 0 && bf_statistics_of(first) == &BF_CLOSED_FORM) {
        return bf_mixture_z_score(&first->mixture, bf_likelihood_warp(first->likelihood, value));
    }
    double below = bf_predictive_tail(p, value, -1);
    double above = bf_predictive_tail(p, value, 1);
    double mass = mass_at(p, value) + (side < 0 ? below : side > 0 ? above : 0);
    below = (side < 0 ? 0 : below) + uniform * mass;
    above = (side > 0 ? 0 : above) + (1 - uniform) * mass;
    double tail = fmin(below, above);
    double far = tail > DBL_EPSILON ? 0 : (value - bf_predictive_mean(p)) / bf_predictive_sd(p);
    return bf_z_score_of_tail(fmin(tail, 0.5), below < above ? -1 : 1, far);
}

double bf_distribution_draw(const bf_distribution *distribution, bf_random *random) {
    if (distribution->likelihood->family == &BF_NORMAL_FAMILY) {
        double value =
            distribution->mixture.centers[0] + distribution->noises[0] * bf_random_normal(random);
        value = bf_likelihood_unwarp(distribution->likelihood, value);
        bf_range bounds = distribution->likelihood->bounds;
        return value < bounds.low ? bounds.low : value > bounds.high ? bounds.high : value;
    }
    double place = 2 * bf_random_uniform(random) - 1;
    return BF_COMPOUND.quantile(distribution,
                                (bf_quantile){fabs(place), copysign(1, place), NAN, NAN});
}

/* The variance, among the parts, of their probabilities below x. */
static double disagreement_at(const bf_predictive *p, double x) {
    double mean = 0;
    double square = 0;
    for (size_t k = 0; k < p->count; k++) {
        double below = statistics_of(p, k)->tail(&p->parts[k], x, -1);
        mean += p->weights[k] * below;
        square += p->weights[k] * below * below;
    }
    return fmax(0, square - mean * mean);
}

/* Writes, in order, the heaviest parts' quantiles at those values of t, and returns how many.
 * Between two such points every part's distribution function is smooth enough for a short rule. */
static size_t place_knots(const bf_predictive *p, double *knots) {
    size_t count = 0;
    for (size_t k = 0; k < bf_min(p->count, MOST_PARTS_WITH_KNOTS); k++) {
        double degrees = p->parts[k].mixture.degrees;
        for (size_t j = 0; j < BF_LENGTH(KNOT_SCORES); j++) {
            double t = fabs(KNOT_SCORES[j]);
            bf_quantile at = {1 - 2 * bf_student_tail(t, degrees), copysign(1, KNOT_SCORES[j]),
                              degrees, t};
            knots[count] = statistics_of(p, k)->quantile(&p->parts[k], at);
            count += isfinite(knots[count]) != 0;
        }
    }
    bf_sort_numbers(knots, count);
    return count;
}

/* A mixture's score is the mean of its parts' scores, less the integral of their disagreement. That
 * is taken from knot to knot by the four-point Gauss-Legendre rule. */
double bf_predictive_crps(const bf_predictive *p, double value) {
    if (p->count == 1) {
        return statistics_of(p, 0)->crps(p->parts, value);
    }
    double score = 0;
    for (size_t k = 0; k < p->count; k++) {
        score += p->weights[k] * statistics_of(p, k)->crps(&p->parts[k], value);
    }
    double knots[MOST_PARTS_WITH_KNOTS * BF_LENGTH(KNOT_SCORES)];
    size_t count = place_knots(p, knots);
    for (size_t k = 1; k < count; k++) {
        double middle = (knots[k - 1] + knots[k]) / 2;
        double half = (knots[k] - knots[k - 1]) / 2;
        for (size_t j = 0; half > 0 && j < BF_LENGTH(BF_GAUSS_PLACES); j++) {
            score -=
                half * BF_GAUSS_WEIGHTS[j] * disagreement_at(p, middle + half * BF_GAUSS_PLACES[j]);
        }
    }
    return score;
}
