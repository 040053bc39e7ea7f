/* The Kalman filter and smoother. chain.h has the recursions, and simd.h what each loop does. */
#ifndef BF_SIMD_CHAIN_LOOPS_H
#define BF_SIMD_CHAIN_LOOPS_H

#include "simd/vector.h"

/* Any rate that matters has decayed to 0 by then, and the gap's powers stay finite. */
static const double LONGEST_GAP = 1e20;
static const double LEAST_VARIANCE = 1e-14; /* of the prior's */

enum {
    PLAIN_BATCH = 128,
    /* Many targets are filtered side by side, so many at a time, if the state is no larger. */
    BUNDLE = 32,
    MOST_BUNDLED_STATES = 128,
    FEWEST_BUNDLED = 8 /* of targets, and of sites, to be worth the change of layout */
};

typedef struct {
    double powers[BF_MOST_ORDERS]; /* gap^k / k! */
    double *decay;                 /* by feature */
} transition;

INLINE size_t padded(size_t width) {
    return (width + BF_PAD - 1) / BF_PAD * BF_PAD;
}

INLINE double bounded(double gap) {
    return gap < LONGEST_GAP ? gap : LONGEST_GAP;
}

INLINE transition transition_over(const bf_chain *c, double gap, double *decay) {
    transition t = {{1, bounded(gap)}, decay};
    for (size_t k = 2; k < c->orders; k++) {
        t.powers[k] = t.powers[k - 1] * t.powers[1] / (double)k;
    }
    for (size_t w = 0; w < c->widths[0]; w += LANES) {
        store(decay + w, vec_exp(vec_of(-t.powers[1]) * load(c->rates + w)));
    }
    return t;
}

// NOLINTBEGIN(bugprone-macro-parentheses): these arguments are names to declare
/* Visits each part of a vector that holds anything. `w` is its first feature. */
#define EACH_PART(c, at, w)                                                                        \
    for (size_t order_ = 0, start_ = 0; order_ < (c)->orders;                                      \
         start_ += padded((c)->widths[order_++]))                                                  \
        for (size_t w = 0, at = start_; (w) < (c)->widths[order_]; (w) += LANES, (at) += LANES)

/* Visits the state's first vectors, with each one's feature and its place within a vector. */
#define EACH_STATE(c, index, w, place)                                                             \
    for (size_t level_ = 0, top_ = 0, index = 0; level_ < (c)->orders;                             \
         top_ += padded((c)->widths[level_++]))                                                    \
        for (size_t w = 0, place = top_; (w) < (c)->widths[level_]; (w)++, (place)++, (index)++)
// NOLINTEND(bugprone-macro-parentheses)

/* y += scale x */
INLINE void add_vector(const bf_chain *c, double scale, const double *x, double *y) {
    EACH_PART(c, at, w) {
        store(y + at, multiply_add(vec_of(scale), load(x + at), load(y + at)));
    }
}

INLINE double dot_features(const bf_chain *c, const double *features, const double *x) {
    if (c->widths[0] == 1) {
        return features[0] * x[0];
    }
    vec sum = vec_of(0);
    for (size_t w = 0; w < c->widths[0]; w += LANES) {
        sum = multiply_add(load(features + w), load(x + w), sum);
    }
    return lane_sum(sum);
}

/* x = A x */
INLINE void advance_vector(const bf_chain *c, const transition *t, double *x) {
    for (size_t j = 0; j < c->orders; x += padded(c->widths[j++])) {
        for (size_t w = 0; w < c->widths[j]; w += LANES) {
            vec sum = load(x + w);
            const double *higher = x + w + padded(c->widths[j]);
            for (size_t k = j + 1; k < c->orders && w < c->widths[k];
                 higher += padded(c->widths[k++])) {
                sum = multiply_add(vec_of(t->powers[k - j]), load(higher), sum);
            }
            store(x + w, sum * load(t->decay + w));
        }
    }
}

/* x = A^T x. Only the lanes of features that have the higher order may receive anything. */
INLINE void retreat_vector(const bf_chain *c, const transition *t, double *x) {
    static const double RAMP[BF_PAD] = {0, 1, 2, 3, 4, 5, 6, 7};
    x += c->height;
    for (size_t j = c->orders; j-- > 0;) {
        x -= padded(c->widths[j]);
        for (size_t w = 0; w < c->widths[j]; w += LANES) {
            vec sum = load(x + w);
            const double *lower = x + w;
            for (size_t k = j; k-- > 0;) {
                lower -= padded(c->widths[k]);
                sum = multiply_add(vec_of(t->powers[j - k]), load(lower), sum);
            }
            vec is_used = vec_of((double)(c->widths[j] - w)) - load(RAMP);
            store(x + w, where_positive(is_used, sum * load(t->decay + w)));
        }
    }
}

INLINE void scale_vector(const bf_chain *c, double scale, double *x) {
    EACH_PART(c, at, w) {
        store(x + at, vec_of(scale) * load(x + at));
    }
}

/* [G m] = A [G A^T, m] */
INLINE void advance_state(const bf_chain *c, const transition *t, double *state) {
    double *own = state;
    for (size_t j = 0; j < c->orders; j++) {
        for (size_t w = 0; w < c->widths[j]; w++, own += c->height) {
            const double *higher = own + c->widths[j] * c->height;
            for (size_t k = j + 1; k < c->orders && w < c->widths[k];
                 higher += c->widths[k++] * c->height) {
                add_vector(c, t->powers[k - j], higher, own);
            }
            scale_vector(c, t->decay[w], own);
            advance_vector(c, t, own);
        }
    }
    for (size_t k = 0; k < c->targets; k++) {
        advance_vector(c, t, own + k * c->height);
    }
}

/* [N r] = A^T [N A, r] */
INLINE void retreat_state(const bf_chain *c, const transition *t, double *state) {
    double *own = state + c->size * c->height;
    for (size_t k = 0; k < c->targets; k++) {
        retreat_vector(c, t, own + k * c->height);
    }
    for (size_t j = c->orders; j-- > 0;) {
        for (size_t w = c->widths[j]; w-- > 0;) {
            own -= c->height;
            const double *lower = own;
            for (size_t k = j; k-- > 0;) {
                lower -= c->widths[k] * c->height;
                add_vector(c, t->powers[j - k], lower, own);
            }
            scale_vector(c, t->decay[w], own);
            retreat_vector(c, t, own);
        }
    }
}

/* out += weights * features - G features, and returns what the first part adds to h^T out. */
INLINE double add_cross(const bf_chain *c, const double *weights, const double *features,
                        const double *state, const double *h, double *out) {
    double before = dot_features(c, h, out);
    EACH_PART(c, at, w) {
        store(out + at, multiply_add(load(weights + at), load(features + w), load(out + at)));
    }
    double prior = dot_features(c, h, out) - before;
    for (size_t w = 0; w < c->widths[0]; w++) {
        add_vector(c, -features[w], state + w * c->height, out);
    }
    return prior;
}

/* Returns the weights at site i, which it writes to `grown` if they are not the fixed ones. */
INLINE const double *weights_at(const bf_chain *c, const bf_chain_steps *run, size_t i,
                                const double *weights, double *grown) {
    if (run->growths == NULL) {
        return weights;
    }
    EACH_PART(c, at, w) {
        store(grown + at, load(weights + at) * load(run->growths + i * c->height + at));
    }
    return grown;
}

INLINE void zero_vector(const bf_chain *c, double *x) {
    EACH_PART(c, at, w) {
        store(x + at, vec_of(0));
    }
}

/* A's derivative is -gap rate' A, feature by feature. `state` is already advanced. */
INLINE void advance_tangent(const bf_chain *c, const transition *t, const double *state,
                            const bf_chain_tangent *d) {
    advance_state(c, t, d->state);
    vec gap = vec_of(-t->powers[1]);
    for (size_t j = 0, first = 0; j <= c->orders; j++) {
        size_t count = j < c->orders ? c->widths[j] : c->targets;
        for (size_t v = 0; v < count; v++, first += c->height) {
            vec own = vec_of(j < c->orders ? d->rates[v] : 0);
            EACH_PART(c, at, w) {
                store(d->state + first + at,
                      multiply_add(gap * (own + load(d->rates + w)), load(state + first + at),
                                   load(d->state + first + at)));
            }
        }
    }
}

/* Before the state takes in site i, whose c is `cross`. */
INLINE void update_tangent(const bf_chain *c, const bf_chain_steps *run, size_t i,
                           const double *state, const double *cross, const bf_chain_tangent *d,
                           double *work) {
    const double *h = run->features + i * run->feature_stride;
    const double *dh = d->features != NULL ? d->features + i * run->feature_stride : NULL;
    const double *gain = run->gains + i * c->height;
    double *change = work;
    zero_vector(c, change);
    const double *weights = weights_at(c, run, i, d->weights, work + c->height);
    double variance = run->jitter * add_cross(c, weights, h, d->state, h, change);
    if (dh != NULL) {
        weights = weights_at(c, run, i, c->weights, work + c->height);
        variance += 2 * run->jitter * add_cross(c, weights, dh, state, h, change) +
                    dot_features(c, dh, cross);
    }
    variance += dot_features(c, h, change) + (d->noises != NULL ? d->noises[i] : 0);
    d->variances[i] = variance;
    add_vector(c, -0.5 * variance, gain, change);
    EACH_STATE(c, index, w, place) {
        double *column = d->state + index * c->height;
        add_vector(c, gain[place], change, column);
        add_vector(c, change[place], gain, column);
    }
    add_vector(c, -0.5 * variance, gain, change); /* now S times the gain's derivative */
    for (size_t k = 0; k < c->targets; k++) {
        size_t first = (c->size + k) * c->height;
        double innovation = -dot_features(c, h, d->state + first) -
                            (dh != NULL ? dot_features(c, dh, state + first) : 0);
        d->innovations[i * c->targets + k] = innovation;
        add_vector(c, run->innovations[i * c->targets + k] / run->variances[i], change,
                   d->state + first);
        add_vector(c, innovation, gain, d->state + first);
    }
}

INLINE void filter_sites(const bf_chain *c, const bf_chain_steps *given, double *state,
                         const bf_chain_tangent *d, double *work) {
    const bf_chain_steps run = *given;
    double *cross = work + c->height;
    for (size_t i = 0; i < run.count; i++) {
        const double *h = run.features + i * run.feature_stride;
        double *gain = run.gains + i * c->height;
        double *innovations = run.innovations + i * c->targets;
        transition t = transition_over(c, run.gaps[i], work);
        advance_state(c, &t, state);
        zero_vector(c, cross);
        const double *weights = weights_at(c, &run, i, c->weights, work + 2 * c->height);
        double prior = add_cross(c, weights, h, state, h, cross);
        double variance = dot_features(c, h, cross) + (run.noises[i] + run.jitter * prior);
        run.variances[i] = variance > LEAST_VARIANCE * prior ? variance : 0;
        vec precision = vec_of(1 / variance);
        EACH_PART(c, at, w) {
            store(gain + at, precision * load(cross + at));
        }
        for (size_t k = 0; k < c->targets; k++) {
            innovations[k] = run.targets[i * c->targets + k] -
                             dot_features(c, h, state + (c->size + k) * c->height);
        }
        if (d != NULL) {
            advance_tangent(c, &t, state, d);
            update_tangent(c, &run, i, state, cross, d, work + 2 * c->height);
        }
        EACH_STATE(c, index, w, place) {
            add_vector(c, cross[place], gain, state + index * c->height);
        }
        for (size_t k = 0; k < c->targets; k++) {
            add_vector(c, innovations[k], gain, state + (c->size + k) * c->height);
        }
    }
}

/* x = A x for one feature of up to three orders. */
INLINE void advance_plain(size_t order, double gap, double decay, double *x, size_t stride) {
    double second = order > 1 ? x[stride] : 0;
    double third = order > 2 ? x[2 * stride] : 0;
    x[0] = decay * (order > 2   ? x[0] + gap * second + 0.5 * gap * gap * third
                    : order > 1 ? x[0] + gap * second
                                : x[0]);
    if (order > 1) {
        x[stride] = decay * (order > 2 ? second + gap * third : second);
    }
    if (order > 2) {
        x[2 * stride] = decay * third;
    }
}

/* One site of filter_sites for one feature, whose G is 3 by 3 and stays in registers. */
INLINE void filter_plain_site(size_t order, const bf_chain *c, const bf_chain_steps *run, size_t i,
                              double decay, double *restrict explained, double *restrict means) {
    double gap = bounded(run->gaps[i]);
    double h = run->features[i * run->feature_stride];
    double cross[3];
    double gain[3];
    for (size_t j = 0; j < order; j++) {
        advance_plain(order, gap, decay, explained + j, 3);
    }
    for (size_t j = 0; j < order; j++) {
        advance_plain(order, gap, decay, explained + 3 * j, 1);
        cross[j] = h * (c->weights[j * BF_PAD] - explained[j]);
    }
    double prior = h * h * c->weights[0];
    double variance = h * cross[0] + (run->noises[i] + run->jitter * prior);
    double precision = 1 / variance;
    run->variances[i] = variance > LEAST_VARIANCE * prior ? variance : 0;
    for (size_t j = 0; j < order; j++) {
        run->gains[(i * order + j) * BF_PAD] = gain[j] = precision * cross[j];
        for (size_t k = 0; k < order; k++) {
            explained[3 * k + j] += gain[j] * cross[k];
        }
    }
    for (size_t k = 0; k < c->targets; k++, means += order * BF_PAD) {
        advance_plain(order, gap, decay, means, BF_PAD);
        double innovation = run->targets[i * c->targets + k] - h * means[0];
        run->innovations[i * c->targets + k] = innovation;
        for (size_t j = 0; j < order; j++) {
            means[j * BF_PAD] += innovation * gain[j];
        }
    }
}

/* One feature would waste the lanes, so they find the decays of several sites instead. */
INLINE void filter_plain(size_t order, const bf_chain *c, const bf_chain_steps *given,
                         double *state) {
    const bf_chain_steps run = *given;
    double explained[9] = {0};
    double decays[PLAIN_BATCH];
    for (size_t k = 0; k < order * order; k++) {
        explained[k / order * 3 + k % order] = state[k * BF_PAD];
    }
    for (size_t first = 0; first < run.count; first += PLAIN_BATCH) {
        size_t count = run.count - first < PLAIN_BATCH ? run.count - first : PLAIN_BATCH;
        for (size_t k = 0; k < padded(count); k++) {
            decays[k] = k < count ? -c->rates[0] * bounded(run.gaps[first + k]) : 0;
        }
        for (size_t k = 0; k < count; k += LANES) {
            store(decays + k, vec_exp(load(decays + k)));
        }
        for (size_t k = 0; k < count; k++) {
            filter_plain_site(order, c, &run, first + k, decays[k], explained,
                              state + order * order * BF_PAD);
        }
    }
    for (size_t k = 0; k < order * order; k++) {
        state[k * BF_PAD] = explained[k / order * 3 + k % order];
    }
}

/* With its sizes known, the compiler unrolls the filter of a plain Matern. */
#define DEFINE_PLAIN_FILTER(order)                                                                 \
    static void filter_order_##order(const bf_chain *c, const bf_chain_steps *run, double *state,  \
                                     const bf_chain_tangent *d, double *work) {                    \
        const bf_chain plain = {order,      {1, 1, 1}, order,     (size_t)(order)*BF_PAD,          \
                                c->targets, c->rates,  c->weights};                                \
        if (d != NULL) {                                                                           \
            filter_sites(&plain, run, state, d, work);                                             \
        } else {                                                                                   \
            filter_plain(order, &plain, run, state);                                               \
        }                                                                                          \
    }

DEFINE_PLAIN_FILTER(1)
DEFINE_PLAIN_FILTER(2)
DEFINE_PLAIN_FILTER(3)

/* The means of some targets, a row for each of the state's entries. */
typedef struct {
    vec rows[MOST_BUNDLED_STATES][BUNDLE / LANES];
    size_t first;
    size_t count;
} bundle;

#define EACH_LANE_GROUP(g) for (size_t g = 0; (g) < BUNDLE / LANES; (g)++) // NOLINT: a name

/* m = A m */
INLINE void advance_bundle(const bf_chain *c, const transition *t, bundle *b) {
    for (size_t j = 0, own = 0; j < c->orders; j++) {
        for (size_t w = 0; w < c->widths[j]; w++, own++) {
            for (size_t k = j + 1, higher = own + c->widths[j]; k < c->orders && w < c->widths[k];
                 higher += c->widths[k++]) {
                EACH_LANE_GROUP(g) {
                    b->rows[own][g] += vec_of(t->powers[k - j]) * b->rows[higher][g];
                }
            }
            EACH_LANE_GROUP(g) {
                b->rows[own][g] *= vec_of(t->decay[w]);
            }
        }
    }
}

/* Takes site i, whose gain is known, into the means. */
INLINE void update_bundle(const bf_chain *c, const bf_chain_steps *run, size_t i, bundle *b) {
    const double *h = run->features + i * run->feature_stride;
    vec innovations[BUNDLE / LANES] = {0};
    memcpy(innovations, run->targets + i * c->targets + b->first, b->count * sizeof(double));
    for (size_t w = 0; w < c->widths[0]; w++) {
        EACH_LANE_GROUP(g) {
            innovations[g] = multiply_add(vec_of(-h[w]), b->rows[w][g], innovations[g]);
        }
    }
    EACH_STATE(c, index, w, place) {
        vec gain = vec_of(run->gains[i * c->height + place]);
        EACH_LANE_GROUP(g) {
            b->rows[index][g] = multiply_add(gain, innovations[g], b->rows[index][g]);
        }
    }
    memcpy(run->innovations + i * c->targets + b->first, innovations, b->count * sizeof(double));
}

/* The means' part of filter_sites, after that has found the gains. */
static void filter_bundles(const bf_chain *c, const bf_chain_steps *run, double *state,
                           double *work) {
    bundle b;
    for (b.first = 0; b.first < c->targets; b.first += BUNDLE) {
        double *means = state + (c->size + b.first) * c->height;
        b.count = c->targets - b.first < BUNDLE ? c->targets - b.first : BUNDLE;
        EACH_STATE(c, index, w, place) {
            for (size_t k = 0; k < BUNDLE; k++) {
                b.rows[index][k / LANES][k % LANES] =
                    k < b.count ? means[k * c->height + place] : 0;
            }
        }
        for (size_t i = 0; i < run->count; i++) {
            transition t = transition_over(c, run->gaps[i], work);
            advance_bundle(c, &t, &b);
            update_bundle(c, run, i, &b);
        }
        EACH_STATE(c, index, w, place) {
            for (size_t k = 0; k < b.count; k++) {
                means[k * c->height + place] = b.rows[index][k / LANES][k % LANES];
            }
        }
    }
}

static void chain_filter(const bf_chain *given, const bf_chain_steps *run, double *state,
                         const bf_chain_tangent *d, double *work) {
    bf_chain c = *given;
    bool is_bundled = d == NULL && c.targets >= FEWEST_BUNDLED && run->count >= FEWEST_BUNDLED &&
                      c.size <= MOST_BUNDLED_STATES;
    c.targets = is_bundled ? 0 : c.targets;
    if (c.widths[0] == 1 && c.orders <= 3 && run->growths == NULL) {
        (c.orders == 1   ? filter_order_1
         : c.orders == 2 ? filter_order_2
                         : filter_order_3)(&c, run, state, d, work);
    } else {
        filter_sites(&c, run, state, d, work);
    }
    if (is_bundled) {
        filter_bundles(given, run, state, work);
    }
}

INLINE double dot_vectors(const bf_chain *c, const double *x, const double *y) {
    vec sum = vec_of(0);
    EACH_PART(c, at, w) {
        sum = multiply_add(load(x + at), load(y + at), sum);
    }
    return lane_sum(sum);
}

INLINE void add_features(const bf_chain *c, double scale, const double *features, double *y) {
    for (size_t w = 0; w < c->widths[0]; w += LANES) {
        store(y + w, multiply_add(vec_of(scale), load(features + w), load(y + w)));
    }
}

/* With u = N g and p = 1 / S + g^T u: N += p h h^T - h u^T - u h^T, and r += h dual^T. */
static void chain_smooth(const bf_chain *given, const bf_chain_steps *run, size_t i, double *state,
                         double *precision, double *dual, double *work) {
    const bf_chain c = *given;
    const double *h = run->features + i * run->feature_stride;
    const double *gain = run->gains + i * c.height;
    double *u = work + c.height;
    zero_vector(&c, u);
    EACH_STATE(&c, index, w, place) {
        add_vector(&c, gain[place], state + index * c.height, u);
    }
    *precision = 1 / run->variances[i] + dot_vectors(&c, gain, u);
    add_features(&c, -0.5 * *precision, h, u);
    EACH_STATE(&c, index, w, place) {
        add_features(&c, -u[place], h, state + index * c.height);
        if (place == w) {
            add_vector(&c, -h[w], u, state + index * c.height);
        }
    }
    for (size_t k = 0; k < c.targets; k++) {
        double *r = state + (c.size + k) * c.height;
        dual[k] =
            run->innovations[i * c.targets + k] / run->variances[i] - dot_vectors(&c, gain, r);
        add_features(&c, dual[k], h, r);
    }
}

static void chain_retreat(const bf_chain *given, double gap, double *state, double *work) {
    const bf_chain c = *given;
    transition t = transition_over(&c, gap, work);
    retreat_state(&c, &t, state);
}

static void chain_move(const bf_chain *given, double gap, bool is_transposed, size_t count,
                       double *vectors, double *work) {
    const bf_chain c = *given;
    transition t = transition_over(&c, gap, work);
    for (size_t k = 0; k < count; k++) {
        if (is_transposed) {
            retreat_vector(&c, &t, vectors + k * c.height);
        } else {
            advance_vector(&c, &t, vectors + k * c.height);
        }
    }
}

#endif
