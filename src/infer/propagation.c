#include "infer/propagation.h"

/* A site keeps at least this precision, over the target's scale squared, and lies at most the root
 * of the second figure of its own sds from the function. So rounding leaves its cavity some digits.
 */
static const double LEAST_PRECISION = 1e-8;
static const double FARTHEST_SQUARED = 1e4;

/* The share of the way that the first match goes under heavy tails, where one outlier spoils its
 * neighbours' cavities; and the least share at any time. */
static const double FIRST_SHARE_OF_HEAVY_TAILS = 0.7;
static const double LEAST_SHARE = 0.15;

/* Of a central difference in the log of the noise. Its error is then 1e-4, and the grid's is less.
 */
static const double NOISE_STEP = 0.01;

static const bf_gp_problem *problem_of(const bf_propagation *p) {
    return p->evidence->problem;
}

static size_t count_of(const bf_propagation *p) {
    return problem_of(p)->sites.all.rows;
}

static int threads_of(const bf_propagation *p) {
    return bf_threads_for_rows(p->observations->rows->inputs.rows);
}

bf_status bf_propagation_new(const bf_observations *observations, bf_evidence *evidence,
                             bf_arena *arena, bf_propagation *p, bf_error *error) {
    bool has_heavy_tails = bf_traits_of(observations->likelihood).has_degrees;
    *p = (bf_propagation){.observations = observations,
                          .evidence = evidence,
                          .share = has_heavy_tails ? FIRST_SHARE_OF_HEAVY_TAILS : 1,
                          .change = NAN};
    BF_TRY(BF_NEW(arena, p->cavities, count_of(p), error));
    BF_TRY(BF_NEW(arena, p->tilted, count_of(p), error));
    BF_TRY(BF_NEW(arena, p->errors, count_of(p), error));
    BF_TRY(BF_NEW(arena, p->variances, count_of(p), error));
    return BF_NEW(arena, p->misses, count_of(p), error);
}

bf_status bf_propagation_listen(bf_propagation *p, bf_error *error) {
    const bf_gp_problem *problem = problem_of(p);
    BF_TRY(problem->solver->value(p->evidence, error));
    if (!isfinite(p->evidence->log_evidence)) {
        return BF_FAIL(error, BF_ERROR_NUMERIC,
                       "the fit broke down under --family %s: check the kernel and the priors "
                       "against the scale of its link",
                       bf_likelihood_name(p->observations->likelihood));
    }
    BF_TRY(problem->solver->leave_each_out(p->evidence, p->errors, p->variances, error));
    double squares = 0;
    for (size_t i = 0; i < count_of(p); i++) {
        bf_belief before = p->cavities[i];
        bf_belief now = bf_cavity_of(problem, i, p->errors[i], p->variances[i]);
        double total = before.variance + now.variance;
        squares += 2 * pow(now.mean - before.mean, 2) / total +
                   pow((now.variance - before.variance) / total, 2);
        p->cavities[i] = now;
    }
    p->change = isnan(p->change) ? INFINITY : sqrt(squares / (double)count_of(p));
    return BF_OK;
}

/* A normal observation of the function, by its precision and its pull at the cavity's mean. */
typedef struct {
    double precision;
    double pull;
} stand_in;

static stand_in present_stand_in(const bf_propagation *p, size_t i) {
    const bf_sites *sites = &problem_of(p)->sites;
    double precision = 1 / bf_site_noise(problem_of(p), i, 0);
    return (stand_in){precision,
                      precision * (sites->residual[i] - (p->cavities[i].mean - sites->base[i]))};
}

static stand_in wanted_stand_in(const bf_propagation *p, size_t i) {
    bf_tilted own = p->tilted[i];
    double least = fmax(LEAST_PRECISION / pow(problem_of(p)->target_scale, 2),
                        own.slope * own.slope / FARTHEST_SQUARED);
    double variance = p->cavities[i].variance;
    /* A row that narrows its cavity may rightly be far from it. */
    double precision = own.precision * variance > 1 ? own.precision : fmax(own.precision, least);
    if (!isfinite(precision + own.slope + own.log_mass)) {
        return present_stand_in(p, i);
    }
    return (stand_in){precision, own.slope * (1 + precision * variance)};
}

/* How far the wanted stand-in would move the function's mean at its own site, in sds. */
static double miss_at(const bf_propagation *p, size_t i) {
    stand_in now = present_stand_in(p, i);
    stand_in wanted = wanted_stand_in(p, i);
    double prior = 1 / p->cavities[i].variance;
    return (wanted.pull / (prior + wanted.precision) - now.pull / (prior + now.precision)) *
           sqrt(prior + wanted.precision);
}

/* Sites that move together can overshoot. So the share follows Aitken's rule: it shrinks when the
 * misses have turned against the last ones, and grows back when they have not. */
static void choose_share(bf_propagation *p) {
    double along = 0;
    double squares = 0;
    for (size_t i = 0; i < count_of(p); i++) {
        double miss = miss_at(p, i);
        along += p->misses[i] * (p->misses[i] - miss);
        squares += pow(p->misses[i] - miss, 2);
        p->misses[i] = miss;
    }
    if (along != 0 && squares > 0) {
        p->share = along < 0 ? p->share : fmax(LEAST_SHARE, fmin(1, p->share * along / squares));
    }
}

/* Gives a site that variance. As much of it as its rows' noise could be follows the noise. */
static void set_variance(const bf_sites *sites, size_t i, const bf_site_rows *site,
                         double variance) {
    double rows = 0;
    for (size_t row = site->first; row < site->end; row++) {
        rows += site->counts_once ? 1 : site->rows->values[BF_COUNT][row];
    }
    double noise_variance = site->noise * site->noise;
    sites->count[i] = fmax(rows, noise_variance / variance);
    sites->known_variance[i] = fmax(0, sites->count[i] * variance - noise_variance);
}

/* Sets the slope and the curvature by the log noise that the normal site lacks. `excess` is its
 * squared distance from the cavity in sds, less 1, and `total` their joint variance. */
static void follow_noise(const bf_propagation *p, size_t i, bf_site_rows site, double excess,
                         double total) {
    const bf_sites *sites = &problem_of(p)->sites;
    double noise = site.noise;
    site.noise = noise * exp(NOISE_STEP);
    double above = bf_tilt(&site, p->cavities[i]).log_mass - p->tilted[i].log_mass;
    site.noise = noise * exp(-NOISE_STEP);
    double below = bf_tilt(&site, p->cavities[i]).log_mass - p->tilted[i].log_mass;
    if (!isfinite(above + below)) {
        return;
    }
    bool has_repeats = site.end > site.first + 1 ||
                       (site.rows->values[BF_COUNT][site.first] > 1 && !site.counts_once);
    sites->pull[i] =
        (above - below) / (2 * NOISE_STEP) - noise * noise / sites->count[i] * excess / total;
    sites->scatter[i] = has_repeats ? fmax(0, -(above + below) / (2 * NOISE_STEP * NOISE_STEP)) : 0;
}

/* Minus the log density of a normal site at that distance from its cavity. */
static double surprise_of(double distance, double variance) {
    return 0.5 * (BF_LOG_TWO_PI + log(variance) + distance * distance / variance);
}

static void move_site(const bf_propagation *p, size_t i, bool follows_noise) {
    const bf_gp_problem *problem = problem_of(p);
    const bf_sites *sites = &problem->sites;
    bf_site_rows site = bf_rows_at_site(p->observations, problem, i);
    stand_in now = present_stand_in(p, i);
    stand_in wanted = wanted_stand_in(p, i);
    double variance = 1 / ((1 - p->share) * now.precision + p->share * wanted.precision);
    double distance = variance * ((1 - p->share) * now.pull + p->share * wanted.pull);
    double total = variance + p->cavities[i].variance;
    sites->residual[i] = (p->cavities[i].mean - sites->base[i]) + distance;
    set_variance(sites, i, &site, fmax(variance - bf_jitter_at(problem, 0), variance / 2));
    sites->anchor[i] = site.noise;
    sites->log_ratio[i] = p->tilted[i].log_mass + surprise_of(distance, total);
    sites->pull[i] = 0;
    sites->scatter[i] = 0;
    if (follows_noise && site.noise > 0) {
        follow_noise(p, i, site, distance * distance / total - 1, total);
    }
}

void bf_propagation_match(bf_propagation *p, bool follows_noise) {
    size_t count = count_of(p);
#pragma omp parallel for schedule(static) num_threads(threads_of(p))
    for (size_t i = 0; i < count; i++) {
        bf_site_rows site = bf_rows_at_site(p->observations, problem_of(p), i);
        p->tilted[i] = bf_tilt(&site, p->cavities[i]);
    }
    choose_share(p);
#pragma omp parallel for schedule(static) num_threads(threads_of(p))
    for (size_t i = 0; i < count; i++) {
        move_site(p, i, follows_noise);
    }
}

bf_status bf_propagation_evidence(bf_propagation *p, double *log_evidence, bf_error *error) {
    const bf_gp_problem *problem = problem_of(p);
    BF_TRY(problem->solver->value(p->evidence, error));
    *log_evidence = p->evidence->log_evidence;
    if (!isfinite(*log_evidence)) {
        return BF_OK;
    }
    BF_TRY(problem->solver->leave_each_out(p->evidence, p->errors, p->variances, error));
    double ratio = 0;
    for (size_t i = 0; i < count_of(p); i++) {
        bf_site_rows site = bf_rows_at_site(p->observations, problem, i);
        bf_belief cavity = bf_cavity_of(problem, i, p->errors[i], p->variances[i]);
        ratio += bf_tilt(&site, cavity).log_mass + surprise_of(p->errors[i], p->variances[i]);
    }
    *log_evidence +=
        isnan(ratio) ? -INFINITY : fmin(ratio, bf_problem_scatter_terms(problem).log_density);
    return BF_OK;
}
