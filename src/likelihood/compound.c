/* The statistics of an observation whose noise is not normal: the family's own, averaged over the
 * function's values. */
#include "likelihood/grid.h"
#include "likelihood/statistics.h"

enum {
    MOST_QUANTILE_STEPS = 100
};

/* A quantile is found when its z-score is this near. The grid's error is about as large. */
static const double QUANTILE_TOLERANCE = 1e-8;

/* On the link's scale. A rare count has a far greater sd than mean, but is seldom above 1. */
static const double WIDEST_LINKED_SPREAD = 1.5;

static const bf_family *family_of(const bf_distribution *d) {
    return d->likelihood->family;
}

static bf_observation observation_of(const bf_distribution *d, double value, double noise) {
    return bf_observation_of(d->likelihood, value, d->likelihood->has_sizes ? d->detail : 0, noise);
}

static bf_range support_of(const bf_distribution *d) {
    const bf_link *link = family_of(d)->link;
    double size = bf_size_of(d);
    return (bf_range){link->lowest, size > 0 ? size * link->highest : 0};
}

static double pooled_noise(const bf_distribution *d) {
    double variance = 0;
    for (size_t k = 0; k < d->mixture.count; k++) {
        variance += d->mixture.weights[k] * d->noises[k] * d->noises[k];
    }
    return sqrt(variance);
}

static void add_part(const bf_distribution *d, double weight, bf_rate rate, double noise,
                     bf_moments *moments) {
    bf_observation o = observation_of(d, 0, noise);
    double variance = family_of(d)->variance(&o, rate) + o.size * o.size * rate.variance;
    *moments =
        bf_moments_merge(*moments, (bf_moments){weight, o.size * rate.mean, weight * variance});
}

static bf_moments moments_of(const bf_distribution *d) {
    const bf_mixture *m = &d->mixture;
    bf_moments moments = {0};
    if (bf_pools_parts(d->likelihood, false)) {
        add_part(d, 1, bf_rate_of(d->likelihood, bf_mixture_mean(m), bf_mixture_sd(m)),
                 pooled_noise(d), &moments);
        return moments;
    }
    for (size_t k = 0; k < m->count; k++) {
        add_part(d, m->weights[k], bf_rate_of(d->likelihood, m->centers[k], m->scales[k]),
                 d->noises[k], &moments);
    }
    return moments;
}

static double mean(const bf_distribution *d) {
    return moments_of(d).mean;
}

static double sd(const bf_distribution *d) {
    bf_moments moments = moments_of(d);
    return sqrt(moments.squares / moments.count);
}

typedef struct {
    const bf_family *family;
    bf_observation threshold;
    double side;
} question;

static double tail_given(const void *context, double f) {
    const question *q = context;
    return q->family->tail(&q->threshold, f, q->side);
}

/* As bf_outline's. */
static double inner_tail(const bf_distribution *d, double value, double side) {
    const bf_likelihood *likelihood = d->likelihood;
    const bf_mixture *m = &d->mixture;
    double tail = 0;
    for (size_t k = 0; k < m->count; k++) {
        question q = {family_of(d), observation_of(d, value, d->noises[k]), side};
        q.family->prepare(&q.threshold);
        tail +=
            m->weights[k] * bf_normal_mean_of(tail_given, &q, bf_on_link(likelihood, m->centers[k]),
                                              likelihood->slope * m->scales[k], q.threshold.start,
                                              q.threshold.width);
    }
    return tail;
}

/* Returns the probability above any value if `side` is 1, and else the rest. */
static double split_at(const bf_distribution *d, double value, double side) {
    bf_range support = support_of(d);
    bool is_below = family_of(d)->is_discrete ? value < support.low : value <= support.low;
    if (is_below || value >= support.high) {
        return is_below == (side > 0);
    }
    return inner_tail(d, value, side);
}

static double tail(const bf_distribution *d, double value, double side) {
    if (family_of(d)->is_discrete) {
        value = side > 0 ? floor(value) : ceil(value) - 1;
    }
    return split_at(d, value, side);
}

static bf_outline outline_of(const bf_distribution *d) {
    const bf_likelihood *likelihood = d->likelihood;
    const bf_link *link = family_of(d)->link;
    double center = bf_mixture_mean(&d->mixture);
    double scatter = pooled_noise(d);
    if (link != &BF_IDENTITY_LINK) {
        double f = bf_on_link(likelihood, center);
        bf_observation o = observation_of(d, 0, scatter);
        double own = sqrt(family_of(d)->variance(&o, (bf_rate){link->from_scale(f), 0})) /
                     (o.size * link->slope(f));
        scatter =
            (own > 0 ? fmin(own, WIDEST_LINKED_SPREAD) : WIDEST_LINKED_SPREAD) / likelihood->slope;
    }
    return (bf_outline){d, center, hypot(bf_mixture_sd(&d->mixture), scatter), support_of(d),
                        inner_tail};
}

/* Tells whether a count is the quantile or above it. `wanted` is the probability on that side. */
static bool reaches(const bf_distribution *d, double count, double wanted, double side) {
    return side * (wanted - split_at(d, count, side)) >= 0;
}

/* Strides away from a guess until it has passed the quantile, and then halves the gap. */
static double discrete_quantile(const bf_distribution *d, double guess, double wanted,
                                double side) {
    double low = -1;
    double high = support_of(d).high;
    double count = round(guess);
    double stride = fmax(1, floor(sqrt(guess) / 4 + QUANTILE_TOLERANCE * guess));
    while (count > low && count < high) {
        *(reaches(d, count, wanted, side) ? &high : &low) = count;
        double middle = floor(low / 2 + high / 2);
        count = count == high ? fmax(middle, high - stride) : fmin(middle, low + stride);
        stride *= 2;
    }
    return high;
}

/* The z-score of a value rises almost in a line along the outline's coordinate, so secants find the
 * quantile in a few steps. Halving takes over where one would leave the bracket. */
static double continuous_quantile(const bf_outline *outline, double z, double side) {
    bf_range bracket = {-INFINITY, INFINITY};
    double place = outline->center + z * outline->spread;
    double earlier[2] = {NAN, NAN}; /* a place, and its miss */
    for (int step = 0; step < MOST_QUANTILE_STEPS; step++) {
        double beyond = split_at(outline->distribution, bf_outline_value(outline, place), side);
        double miss =
            (beyond < 1 ? bf_z_score_of_tail(beyond, side, side * INFINITY) : -side * INFINITY) - z;
        if (!(fabs(miss) > QUANTILE_TOLERANCE)) {
            break;
        }
        *(miss < 0 ? &bracket.low : &bracket.high) = place;
        double run = step > 0 ? (place - earlier[0]) / (miss - earlier[1]) : outline->spread;
        double next = place - miss * run;
        if (!(next > bracket.low && next < bracket.high)) {
            double stride = fmax(outline->spread, fabs(place - outline->center));
            next = fmax(place - stride, fmin(place + stride, bracket.low / 2 + bracket.high / 2));
        }
        if (next == place) {
            break;
        }
        earlier[0] = place;
        earlier[1] = miss;
        place = next;
    }
    return bf_outline_value(outline, place);
}

static double quantile(const bf_distribution *d, bf_quantile wanted) {
    bf_outline outline = outline_of(d);
    double beyond = (1 - wanted.probability) / 2;
    double z = bf_z_score_of_tail(beyond, wanted.side, wanted.side * BF_GRID_FARTHEST_FEATURE);
    if (isnan(outline.spread)) {
        return NAN;
    }
    if (!family_of(d)->is_discrete) {
        return continuous_quantile(&outline, z, wanted.side);
    }
    double guess = bf_outline_value(&outline, outline.center + z * outline.spread);
    return discrete_quantile(d, fmin(round(guess), outline.support.high - 1), beyond, wanted.side);
}

/* A family that the user did not name must not make a target impossible, so such a value gets the
 * density of a normal with the same moments. */
static double log_density_outside(const bf_distribution *d, double value) {
    if (!d->likelihood->is_chosen) {
        return -INFINITY;
    }
    double spread = fmax(sd(d), 1 / BF_LARGEST_VALUE);
    return fmax(-BF_LARGEST_VALUE,
                bf_student_log_density((value - mean(d)) / spread, INFINITY) - log(spread));
}

static double log_density(const bf_distribution *d, double value) {
    const bf_family *family = family_of(d);
    const bf_mixture *m = &d->mixture;
    double total = -INFINITY;
    for (size_t k = 0; k < m->count; k++) {
        bf_observation o = observation_of(d, value, d->noises[k]);
        if (family->fault != NULL && family->fault(&o) != NULL) {
            return log_density_outside(d, value);
        }
        family->prepare(&o);
        total = bf_log_add(total, log(m->weights[k]) + bf_log_mass_of(d->likelihood, &o,
                                                                      m->centers[k], m->scales[k]));
    }
    return total;
}

static double crps(const bf_distribution *d, double value) {
    bf_outline outline = outline_of(d);
    return bf_outline_crps(&outline, value);
}

const bf_statistics BF_COMPOUND = {mean, sd, quantile, tail, log_density, crps};
