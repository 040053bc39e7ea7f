#include "likelihood/tilt.h"

#include "likelihood/grid.h"
#include "likelihood/statistics.h"

enum {
    PREPARED_ROWS = 16, /* a site's further rows are prepared at each use */
    MOST_NEWTON_STEPS = 200,
    MOST_HALVINGS = 60,
    MOST_POINTS = 2000 /* each way */
};

/* In sds: the grid need only be centred this near the mode. */
static const double NEAR_MODE = 0.5;

/* The grid ends where a point's mass is this share of the sum so far: 6 sds out in a normal. */
static const double NEGLIGIBLE_MASS = 1e-8;

/* In sds of the belief: how far the grid looks for a second mode, which heavy tails can give. */
static const double SECOND_MODE_REACH = 5;

/* A normal observation that stands for a row lies at most the root of this many of its own sds from
 * the function. Any further, and a kernel could gain evidence by chasing it. At 16, a t with 4
 * degrees of freedom gets 3% more precision than it should have. */
static const double FARTHEST_SQUARED = 16;

/* In noise sds. A row further from the function than this is kept out of a normal fit. */
static const double OUTLYING = 4;

/* A working row has at least this share of the information at the usual value. Its pull over a tiny
 * information would be a spike that swamps a periodogram. */
static const double LEAST_INFORMATION_SHARE = 0.1;

/* The variance that one row may take from a belief, as a share. More is rounding, or a row that
 * alone determines it. */
static const double MOST_LEVERAGE = 1 - 1e-9;

/* A site's rows and a belief, on the link's scale. */
typedef struct {
    const bf_family *family;
    const bf_site_rows *site; /* NULL if all are prepared */
    size_t count;
    bf_observation prepared[PREPARED_ROWS];
    double offsets[PREPARED_ROWS];
    double copies[PREPARED_ROWS];
    bf_belief belief;
} product;

static double copies_of(const bf_site_rows *site, size_t row) {
    double copies = site->counts_once ? 1 : site->rows->values[BF_COUNT][row];
    return row == site->left_out ? fmax(0, copies - 1) : copies;
}

static double offset_of(const bf_site_rows *site, size_t row) {
    return site->likelihood->slope * site->rows->values[BF_OFFSET][row];
}

static void add_terms(bf_log_terms *sum, double copies, bf_log_terms own) {
    sum->value += copies * own.value;
    sum->slope += copies * own.slope;
    sum->curvature += copies * own.curvature;
}

/* The rows' log density, at a distance from the belief's mean. */
static bf_log_terms rows_at(const product *p, double distance) {
    double f = p->belief.mean + distance;
    bf_log_terms sum = {0};
    for (size_t k = 0; k < bf_min(p->count, PREPARED_ROWS); k++) {
        add_terms(&sum, p->copies[k], p->family->log_density(&p->prepared[k], f + p->offsets[k]));
    }
    for (size_t k = PREPARED_ROWS; k < p->count; k++) {
        const bf_site_rows *site = p->site;
        size_t row = site->first + k;
        bf_observation own = bf_observation_at(site->likelihood, site->rows, row, site->noise);
        add_terms(&sum, copies_of(site, row),
                  p->family->log_density(&own, f + offset_of(site, row)));
    }
    return sum;
}

typedef struct {
    double distance; /* from the belief's mean */
    bf_log_terms rows;
    double height; /* the log of the product, but for the belief's constant */
} point;

static point point_at(const product *p, double distance) {
    bf_log_terms rows = rows_at(p, distance);
    return (point){distance, rows, rows.value - 0.5 * distance * distance / p->belief.variance};
}

static double precision_at(const product *p, point at) {
    return fmax(0, at.rows.curvature) + 1 / p->belief.variance;
}

static double newton_step(const product *p, point at) {
    return (at.rows.slope - at.distance / p->belief.variance) / precision_at(p, at);
}

static bool is_near_mode(const product *p, point at) {
    return fabs(newton_step(p, at)) * sqrt(precision_at(p, at)) < NEAR_MODE;
}

static point climb(const product *p, point at) {
    for (int steps = 0; steps < MOST_NEWTON_STEPS && !is_near_mode(p, at); steps++) {
        double step = newton_step(p, at);
        point next = point_at(p, at.distance + step);
        for (int halvings = 0; !(next.height > at.height) && halvings < MOST_HALVINGS; halvings++) {
            step /= 2;
            next = point_at(p, at.distance + step);
        }
        if (!(next.height > at.height)) {
            break;
        }
        at = next;
    }
    return at;
}

/* The distance of the value that a prepared row alone points to. */
static double start_of(const product *p, size_t k) {
    return p->prepared[k].start - p->offsets[k] - p->belief.mean;
}

/* Climbs from the belief's mean, or from where a row points if that is higher. */
static point find_mode(const product *p) {
    point best = point_at(p, 0);
    if (p->family->is_log_concave && is_near_mode(p, best)) {
        return best;
    }
    for (size_t k = 0; k < bf_min(p->count, PREPARED_ROWS); k++) {
        point own = point_at(p, start_of(p, k));
        best = own.height > best.height || isnan(best.height) ? own : best;
    }
    return climb(p, best);
}

/* Integrals of the product over its height at the mode, with distances from the mode. */
typedef struct {
    double mass;
    double distance;
    double square;
    double slope; /* of the rows' log density, less that at the mode */
    double slope_square;
    double curvature;
} integrals;

/* Goes along the grid at least as far as `reach`, and then until nothing is left. */
static void integrate_along(const product *p, point mode, bf_grid grid, double reach,
                            integrals *sums) {
    for (int k = 0; k < MOST_POINTS; k++, bf_grid_advance(&grid)) {
        double x = bf_grid_point(&grid);
        point at = point_at(p, mode.distance + x);
        double mass = bf_grid_weight(&grid) * exp(at.height - mode.height);
        if (mass > 0) {
            double slope = at.rows.slope - mode.rows.slope;
            sums->mass += mass;
            sums->distance += mass * x;
            sums->square += mass * x * x;
            sums->slope += mass * slope;
            sums->slope_square += mass * slope * slope;
            sums->curvature += mass * at.rows.curvature;
        }
        if (!(mass > NEGLIGIBLE_MASS * sums->mass) && !(fabs(x) < reach)) {
            return;
        }
    }
}

static integrals integrate(const product *p, point mode) {
    double sd = 1 / sqrt(precision_at(p, mode));
    double belief_sd = sqrt(p->belief.variance);
    double feature = start_of(p, 0) - mode.distance;
    double width = p->prepared->width;
    if (p->count > 1 || p->copies[0] > 1) {
        /* Together, rows are sharpest at their own mode. */
        feature = 0;
        width = fmin(width, BF_WIDTH_IN_SDS * sd);
    }
    double farthest = BF_GRID_FARTHEST_FEATURE * sd;
    bf_range reach = {0, 0};
    if (p->family->has_heavy_tails && width < BF_WIDTH_IN_SDS * belief_sd &&
        fabs(start_of(p, 0)) < BF_GRID_FARTHEST_FEATURE * belief_sd) {
        farthest = BF_GRID_FARTHEST_FEATURE * belief_sd;
        reach = (bf_range){fmin(feature, -SECOND_MODE_REACH * belief_sd - mode.distance),
                           fmax(feature, SECOND_MODE_REACH * belief_sd - mode.distance)};
    }
    integrals sums = {0};
    bf_grid grid = bf_grid_new(sd, feature, width, farthest);
    integrate_along(p, mode, grid, reach.high, &sums);
    integrate_along(p, mode, bf_grid_turned(grid), -reach.low, &sums);
    return sums;
}

/* The precision is a difference, so it is taken from the moments where the rows narrow the belief
 * much, and else from the derivatives of their log density. */
static bf_tilted tilt(const product *p) {
    double prior = p->belief.variance;
    if (!(p->belief.mean + sqrt(prior) > p->belief.mean)) {
        bf_log_terms rows = rows_at(p, 0);
        return (bf_tilted){rows.value, p->belief, rows.slope, rows.curvature};
    }
    point mode = find_mode(p);
    integrals sums = integrate(p, mode);
    double shift = sums.distance / sums.mass;
    double variance = sums.square / sums.mass - shift * shift;
    bf_tilted result = {mode.height + log(sums.mass) - 0.5 * (BF_LOG_TWO_PI + log(prior)),
                        {p->belief.mean + (mode.distance + shift), variance},
                        (mode.distance + shift) / prior,
                        1 / variance - 1 / prior};
    if (fabs(variance - prior) < 0.1 * prior) {
        double slope = sums.slope / sums.mass;
        double curvature = (sums.curvature - sums.slope_square) / sums.mass + slope * slope;
        result.slope = mode.rows.slope + slope;
        result.precision = curvature / (1 - curvature * prior);
    }
    return result;
}

static bf_belief on_link(const bf_likelihood *likelihood, bf_belief belief) {
    return (bf_belief){bf_on_link(likelihood, belief.mean),
                       likelihood->slope * likelihood->slope * belief.variance};
}

bf_tilted bf_tilt(const bf_site_rows *site, bf_belief belief) {
    const bf_likelihood *likelihood = site->likelihood;
    product p; /* too large to clear for every row */
    p.family = likelihood->family;
    p.site = site;
    p.count = bf_max(1, site->end - site->first);
    p.belief = on_link(likelihood, belief);
    for (size_t k = 0; k < bf_min(p.count, PREPARED_ROWS); k++) {
        p.prepared[k] = bf_observation_at(likelihood, site->rows, site->first + k, site->noise);
        p.offsets[k] = offset_of(site, site->first + k);
        p.copies[k] = copies_of(site, site->first + k);
    }
    bf_tilted result = tilt(&p);
    double slope = likelihood->slope;
    return (bf_tilted){
        result.log_mass,
        {bf_off_link(likelihood, result.moments.mean), result.moments.variance / (slope * slope)},
        slope * result.slope,
        bf_usable_precision(likelihood, slope * result.slope, slope * slope * result.precision)};
}

double bf_log_mass_of(const bf_likelihood *likelihood, const bf_observation *observation,
                      double center, double sd) {
    product p = {.family = likelihood->family,
                 .count = 1,
                 .prepared = {*observation},
                 .copies = {1},
                 .belief = on_link(likelihood, (bf_belief){center, sd * sd})};
    return tilt(&p).log_mass;
}

bf_log_terms bf_row_log_density(const bf_likelihood *likelihood, const bf_block *rows, size_t row,
                                double function, double noise) {
    bf_observation observation = bf_observation_at(likelihood, rows, row, noise);
    bf_log_terms terms =
        likelihood->family->log_density(&observation, bf_on_link(likelihood, function));
    double slope = likelihood->slope;
    return (bf_log_terms){terms.value, slope * terms.slope, slope * slope * terms.curvature};
}

typedef struct {
    const bf_family *family;
    bf_observation observation;
} prepared_row;

static double log_density_given(const void *context, double f) {
    const prepared_row *row = context;
    return row->family->log_density(&row->observation, f).value;
}

double bf_loss_from_spread(const bf_likelihood *likelihood, const bf_block *rows, size_t row,
                           double noise, bf_belief belief) {
    prepared_row own = {likelihood->family, bf_observation_at(likelihood, rows, row, noise)};
    belief = on_link(likelihood, belief);
    return log_density_given(&own, belief.mean) -
           bf_normal_mean_of(log_density_given, &own, belief.mean, sqrt(belief.variance),
                             own.observation.start, own.observation.width);
}

double bf_usable_precision(const bf_likelihood *likelihood, double slope, double curvature) {
    double least = likelihood->family->is_log_concave ? 0 : slope * slope / FARTHEST_SQUARED;
    return curvature > least ? curvature : least;
}

bf_belief bf_belief_without_row(const bf_likelihood *likelihood, const bf_block *rows, size_t row,
                                double noise, bf_belief belief) {
    bf_log_terms own = bf_row_log_density(likelihood, rows, row, belief.mean, noise);
    double removed = fmin(1, rows->values[BF_COUNT][row]);
    double leverage =
        removed * bf_usable_precision(likelihood, own.slope, own.curvature) * belief.variance;
    double variance = belief.variance / (1 - fmin(leverage, MOST_LEVERAGE));
    return (bf_belief){belief.mean - removed * own.slope * variance, variance};
}

double bf_row_center(const bf_likelihood *likelihood, const bf_block *rows, size_t row,
                     double function) {
    double size = likelihood->has_sizes ? rows->values[BF_DETAIL][row] : 1;
    double center = size * likelihood->family->link->from_scale(bf_on_link(likelihood, function));
    return fmax(bf_likelihood_warp(likelihood, likelihood->bounds.low), /* may be NaN */
                fmin(bf_likelihood_warp(likelihood, likelihood->bounds.high), center));
}

double bf_row_start(const bf_likelihood *likelihood, const bf_block *rows, size_t row) {
    double start = bf_observation_at(likelihood, rows, row, 1).start;
    return bf_off_link(likelihood, start) - rows->values[BF_OFFSET][row];
}

/* The expected information on the link's scale, were the variance that of the mean alone. */
static double information_at(const bf_family *family, const bf_observation *o, double f) {
    double speed = o->size * family->link->slope(f);
    double variance = family->variance(o, (bf_rate){family->link->from_scale(f), 0});
    return variance > 0 ? speed * speed / variance : 0;
}

static bf_belief linked_working_row(const bf_likelihood *likelihood, bf_observation o, double f,
                                    double usual) {
    const bf_family *family = likelihood->family;
    if (!family->is_discrete) {
        return (bf_belief){o.start, 0};
    }
    o.size = fmax(o.size, 1 / BF_LARGEST_VALUE);
    double information = fmax(information_at(family, &o, f),
                              LEAST_INFORMATION_SHARE * fmin(1, information_at(family, &o, usual)));
    double value = f + family->log_density(&o, f).slope / information;
    return (bf_belief){value, fmax(0, 1 / information - o.noise * o.noise)};
}

bf_belief bf_working_row(const bf_likelihood *likelihood, const bf_block *rows, size_t row,
                         double function, double usual, double noise) {
    const bf_family *family = likelihood->family;
    double offset = rows->values[BF_OFFSET][row];
    bf_observation o = bf_observation_at(likelihood, rows, row, noise);
    double f = bf_on_link(likelihood, function + offset);
    bf_belief working = {o.value, 0};
    if (family->link != &BF_IDENTITY_LINK) {
        working = linked_working_row(likelihood, o, f, bf_on_link(likelihood, usual + offset));
    } else if (o.side != 0) {
        working.mean = f + family->log_density(&o, f).slope * o.noise * o.noise;
    } else if (family->has_heavy_tails && fabs(o.value - f) > OUTLYING * o.noise) {
        working = (bf_belief){f, pow(o.value - f, 2)};
    }
    return (bf_belief){bf_off_link(likelihood, working.mean) - offset,
                       working.variance / (likelihood->slope * likelihood->slope)};
}
