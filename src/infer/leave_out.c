/* Predicts the function at a GP's own rows as if each were new, where sites stand in for them. */
#include "infer/observations.h"

enum {
    /* Leaving out each row of a site costs the square of their number. Beyond this, each has so
     * little effect that a normal stands for it well. */
    MOST_ROWS_INTEGRATED = 16
};

/* `cavity` is what the other sites say. The site's remaining rows are added back to it. */
static void leave_out_site(bf_site_rows site, bf_belief cavity, double *means, double *variances) {
    const bf_block *rows = site.rows;
    size_t count = site.end - site.first;
    bool is_crowded = count > MOST_ROWS_INTEGRATED;
    bf_belief with_all = is_crowded ? bf_tilt(&site, cavity).moments : cavity;
    for (size_t row = site.first; row < site.end; row++) {
        bf_belief belief = with_all;
        if (!is_crowded && (count > 1 || rows->values[BF_COUNT][row] > 1)) {
            site.left_out = row;
            belief = bf_tilt(&site, cavity).moments;
        }
        belief.mean += rows->values[BF_OFFSET][row];
        if (is_crowded) {
            belief = bf_belief_without_row(site.likelihood, rows, row, site.noise, belief);
        }
        means[row] = belief.mean;
        variances[row] = belief.variance;
    }
}

static bf_status leave_out(const bf_gp *gp, const bf_observations *observations, size_t count,
                           double *means, double *variances, bf_arena *scratch, bf_error *error) {
    const bf_gp_problem *problem = &gp->problem;
    size_t *sites = NULL;
    double *errors = NULL;
    BF_TRY(bf_spread_indices(count, problem->sites.all.rows, BF_LEFT_OUT_SALT, scratch, &sites,
                             error));
    BF_TRY(BF_NEW(scratch, errors, 2 * count, error));
    double *totals = errors + count;
    BF_TRY(problem->solver->leave_out(gp, sites, count, errors, totals, error));
    for (size_t k = 0; k < count; k++) {
        leave_out_site(bf_rows_at_site(observations, problem, sites[k]),
                       bf_cavity_of(problem, sites[k], errors[k], totals[k]), means, variances);
    }
    return BF_OK;
}

bf_status bf_leave_observations_out(const bf_gp *gp, const bf_likelihood *likelihood, size_t most,
                                    double *means, double *variances, bf_error *error) {
    bf_likelihood own = *likelihood;
    bf_observations observations = {.likelihood = &own, .rows = &gp->rows};
    bf_arena scratch = {0};
    bf_status status = leave_out(gp, &observations, bf_min(most, gp->problem.sites.all.rows), means,
                                 variances, &scratch, error);
    bf_arena_free(&scratch);
    return status;
}
