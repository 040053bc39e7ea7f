/* First stand-ins, from a guess at the function. */
#include "infer/observations.h"

#include "base/sort.h"
#include "gp/neighbors/metric.h"
#include "gp/neighbors/tree.h"

enum {
    /* Their median survives two outliers side by side. */
    NEIGHBORS = 5,
    /* With more sites times inputs, finding neighbours can take longer than a fit, and one outlier
     * no longer decides the kernel. */
    MOST_SEARCHED_CELLS = 50000
};

/* The first guess at the noise, as a share of the function's spread. */
static const double NOISE_SHARE = 0.3;

static const double SD_PER_MEDIAN = 1.4826; /* of the absolute value of a normal */

/* The value of the function at which counts have the rows' own mean. */
static double pooled_level(const bf_observations *observations) {
    const bf_block *rows = observations->rows;
    const bf_likelihood *likelihood = observations->likelihood;
    size_t count = rows->inputs.rows;
    const double *counts = rows->values[BF_COUNT];
    bf_moments target = bf_moments_of(count, rows->values[BF_TARGET], counts);
    double size =
        likelihood->has_sizes ? bf_moments_of(count, rows->values[BF_DETAIL], counts).mean : 1;
    double rate = (target.count * target.mean + 0.5) / (target.count * size + 1);
    return bf_likelihood_to_scale(likelihood, rate) -
           bf_moments_of(count, rows->values[BF_OFFSET], counts).mean;
}

static double mean_start(const bf_site_rows *site) {
    bf_moments starts = {0};
    for (size_t row = site->first; row < site->end; row++) {
        bf_moments own = {site->rows->values[BF_COUNT][row],
                          bf_row_start(site->likelihood, site->rows, row), 0};
        starts = bf_moments_merge(starts, own);
    }
    return starts.mean;
}

/* A small count says little, so its guess is drawn towards the level of all the rows. */
bf_status bf_guess_from_rows(const bf_observations *observations, const bf_gp_problem *problem,
                             bf_moments function, bf_arena *arena, bf_guess *guess,
                             bf_error *error) {
    size_t count = problem->sites.all.rows;
    bf_likelihood_traits traits = bf_traits_of(observations->likelihood);
    double spread = bf_moments_scale(function, false);
    bf_belief anywhere = {traits.is_discrete ? pooled_level(observations) : 0, spread * spread};
    guess->noise = traits.has_noise ? NOISE_SHARE * spread : 0;
    BF_TRY(BF_NEW(arena, guess->functions, count, error));
#pragma omp parallel for schedule(static) num_threads(bf_threads_for_rows(count))
    for (size_t i = 0; i < count; i++) {
        bf_site_rows site = bf_rows_at_site(observations, problem, i);
        site.noise = NOISE_SHARE * guess->noise;
        guess->functions[i] =
            traits.is_discrete ? bf_tilt(&site, anywhere).moments.mean : mean_start(&site);
    }
    return BF_OK;
}

/* Each number counts in its sds, and another level as 2 of those. */
static bf_status plain_metric(const bf_inputs *inputs, const bf_extent *extents, bf_arena *arena,
                              bf_matrix *metric, bf_error *error) {
    BF_TRY(bf_matrix_new(BF_METRIC_FIELDS, inputs->count, arena, metric, error));
    for (size_t d = 0; d < inputs->count; d++) {
        bool is_category = inputs->items[d].type == BF_COLUMN_CATEGORY;
        double *fields = bf_at(*metric, 0, d);
        fields[BF_METRIC_INPUT] = (double)d;
        fields[BF_METRIC_CENTER] = extents[d].moments.mean;
        fields[BF_METRIC_SCALE] = is_category ? 2 : 1 / bf_moments_scale(extents[d].moments, false);
        fields[BF_METRIC_CAP] = is_category ? 4 : INFINITY;
    }
    return BF_OK;
}

static bf_status find_medians(const bf_gp_problem *problem, const bf_extent *extents,
                              const double *values, double *medians, bf_arena *scratch,
                              bf_error *error) {
    bf_matrix points = problem->sites.inputs;
    bf_matrix metric;
    bf_tree tree;
    bf_search search;
    BF_TRY(plain_metric(problem->kernel->inputs, extents, scratch, &metric, error));
    BF_TRY(bf_tree_new(metric, points, scratch, &tree, error));
    BF_TRY(bf_search_new(&tree, NEIGHBORS, scratch, &search, error));
    for (size_t i = 0; i < points.rows; i++) {
        double near[NEIGHBORS];
        bf_metric_place(metric, points, i, search.point);
        search.skipped = (uint32_t)i;
        bf_search_run(&search);
        for (size_t k = 0; k < search.count; k++) {
            near[k] = values[search.found[k]];
        }
        medians[i] = bf_select_number(near, search.count, search.count / 2);
    }
    return BF_OK;
}

static bf_status guess_from_neighbors(const bf_gp_problem *problem, const bf_extent *extents,
                                      bf_guess *guess, bf_arena *scratch, bf_error *error) {
    bf_matrix points = problem->sites.inputs;
    size_t count = points.rows;
    double *values = NULL;
    BF_TRY(BF_COPY(scratch, values, guess->functions, count, error));
    if (count > NEIGHBORS && points.columns > 0 && count * points.columns <= MOST_SEARCHED_CELLS) {
        BF_TRY(find_medians(problem, extents, values, guess->functions, scratch, error));
    } else {
        bf_matrix_fill(bf_matrix_of(guess->functions, count, 1),
                       bf_select_number(guess->functions, count, count / 2));
    }
    for (size_t i = 0; i < count; i++) {
        values[i] = fabs(values[i] - guess->functions[i]);
    }
    double noise = SD_PER_MEDIAN * bf_select_number(values, count, count / 2);
    guess->noise = noise > 0 ? noise : guess->noise;
    return BF_OK;
}

bf_status bf_guess_from_neighbors(const bf_gp_problem *problem, const bf_extent *extents,
                                  bf_guess *guess, bf_error *error) {
    bf_arena scratch = {0};
    bf_status status = guess_from_neighbors(problem, extents, guess, &scratch, error);
    bf_arena_free(&scratch);
    return status;
}

/* Returns how many of its rows were set aside. The others then give the site its mean. */
static size_t set_working_site(const bf_site_rows *site, const bf_sites *sites, size_t i,
                               double function, double usual) {
    bool may_set_aside = bf_traits_of(site->likelihood).has_degrees;
    bf_moments values[2] = {{0, 0, 0},
                            {0, 0, 0}}; /* of the rows that count, and of those set aside */
    double rows[2] = {0, 0};
    double noise_variance = fmax(site->noise * site->noise, 1 / BF_LARGEST_VALUE);
    size_t aside = 0;
    for (size_t row = site->first; row < site->end; row++) {
        double count = site->rows->values[BF_COUNT][row];
        bf_belief own =
            bf_working_row(site->likelihood, site->rows, row, function, usual, site->noise);
        size_t k = may_set_aside && own.variance > 0;
        double weight = count / (own.variance + noise_variance);
        values[k] = bf_moments_merge(values[k], (bf_moments){weight, own.mean, 0});
        rows[k] += count;
        aside += k;
    }
    size_t k = rows[0] == 0;
    double variance = rows[k] / values[k].count; /* of one row */
    sites->residual[i] = values[k].mean - sites->base[i];
    sites->count[i] = rows[k];
    sites->known_variance[i] =
        fmax(0, variance - noise_variance) + pow(site->rows->values[BF_NOISE][site->first], 2);
    sites->scatter[i] = values[k].squares * variance;
    sites->anchor[i] = NAN;
    return aside;
}

size_t bf_set_working_sites(const bf_observations *observations, const bf_gp_problem *problem,
                            bf_guess guess) {
    size_t count = problem->sites.all.rows;
    double usual = bf_moments_of(count, guess.functions, NULL).mean;
    size_t aside = 0;
#pragma omp parallel for schedule(static) reduction(+ : aside) num_threads(bf_threads_for_rows(count / 16))
    for (size_t i = 0; i < count; i++) {
        bf_site_rows site = bf_rows_at_site(observations, problem, i);
        site.noise = guess.noise;
        aside += set_working_site(&site, &problem->sites, i, guess.functions[i], usual);
    }
    return aside;
}
