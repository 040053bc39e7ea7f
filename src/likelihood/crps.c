/* The continuous ranked probability score where it has no closed form. It is the integral of the
 * squared probability below x, up to the outcome, and of that above x from there on. */
#include "likelihood/statistics.h"
#include "likelihood/warp.h"

enum {
    MOST_PANELS = 1000,    /* each way */
    MOST_SUMMED_COUNTS = 8 /* a wider panel of counts is integrated as if they were continuous */
};

/* A panel's width: this share of the spread, or further out of its distance from the centre; but
 * at most the second figure on the scale of a link or a log, whose inverse grows fast. */
static const double PANEL_SHARE = 0.8;
static const double WIDEST_LINKED_PANEL = 1;

/* A panel that adds less than this share of the score is the last. */
static const double NEGLIGIBLE = 1e-6;

double bf_outline_value(const bf_outline *outline, double place) {
    const bf_distribution *d = outline->distribution;
    double value = bf_size_of(d) * bf_likelihood_from_scale(d->likelihood, place);
    return fmax(outline->support.low, fmin(outline->support.high, value));
}

static bool is_discrete(const bf_outline *outline) {
    return outline->distribution->likelihood->family->is_discrete;
}

/* Integrates the squared probability on one side, from `low` to `high`. */
static double integrate(const bf_outline *outline, double low, double high, double side) {
    double sum = 0;
    if (is_discrete(outline) && high - low <= MOST_SUMMED_COUNTS) {
        for (int k = 0; k < high - low; k++) {
            sum += pow(outline->tail(outline->distribution, low + k, side), 2);
        }
        return sum;
    }
    double half = (high - low) / 2;
    double middle = low + half - (is_discrete(outline) ? 0.5 : 0);
    for (size_t j = 0; half > 0 && j < BF_LENGTH(BF_GAUSS_PLACES); j++) {
        double tail =
            outline->tail(outline->distribution, middle + half * BF_GAUSS_PLACES[j], side);
        sum += half * BF_GAUSS_WEIGHTS[j] * tail * tail;
    }
    return sum;
}

static double panel_between(const bf_outline *outline, double a, double b, double outcome) {
    double low = fmin(a, b);
    double high = fmax(a, b);
    double split = fmax(low, fmin(high, outcome));
    return integrate(outline, low, split, -1) + integrate(outline, split, high, 1);
}

static double edge_at(const bf_outline *outline, double place) {
    double value = bf_outline_value(outline, place);
    return is_discrete(outline) ? round(value) : value;
}

/* Adds panels from the centre to one side, until they have passed the outcome and add nothing. */
static double add_panels(const bf_outline *outline, double outcome, double side, double score) {
    const bf_likelihood *likelihood = outline->distribution->likelihood;
    bool is_curved = likelihood->warp == &BF_LOG_WARP || bf_traits_of(likelihood).has_link;
    double widest = is_curved ? WIDEST_LINKED_PANEL / likelihood->slope : INFINITY;
    double end = side < 0 ? outline->support.low : outline->support.high;
    double distance = 0;
    double edge = edge_at(outline, outline->center);
    for (int k = 0; k < MOST_PANELS && edge != end; k++) {
        distance += fmin(widest, PANEL_SHARE * fmax(outline->spread, distance / 2));
        double next = edge_at(outline, outline->center + side * distance);
        double own = panel_between(outline, edge, next, outcome);
        score += own;
        if (next != edge && side * (edge - outcome) >= 0 && !(own > NEGLIGIBLE * score)) {
            break;
        }
        edge = next;
    }
    return score;
}

double bf_outline_crps(const bf_outline *outline, double value) {
    double outcome = fmax(outline->support.low, fmin(outline->support.high, value));
    if (is_discrete(outline) && outcome != floor(outcome)) {
        double share = outcome - floor(outcome); /* between two counts, the score is a line */
        return (1 - share) * bf_outline_crps(outline, floor(outcome)) +
               share * bf_outline_crps(outline, ceil(outcome));
    }
    if (!(outline->spread > 0)) {
        return fabs(value - edge_at(outline, outline->center));
    }
    return add_panels(outline, outcome, 1, add_panels(outline, outcome, -1, fabs(value - outcome)));
}
