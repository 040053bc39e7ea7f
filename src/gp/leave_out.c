/* Predicts a GP's own rows as if each were new. */
#include "gp/gp.h"

#include "base/student.h"

#include <math.h>

/* From how the other sites predict this site's mean. The site's remaining rows are then added
 * back. */
static void leave_out_site(const bf_gp *gp, size_t site, size_t first, double site_error,
                           double site_variance, double *errors, double *variances) {
    const bf_block *rows = &gp->rows;
    const double *counts = rows->values[BF_COUNT];
    size_t end = bf_site_end(rows, first);
    double total = gp->problem.sites.count[site];
    double noise = pow(bf_noise_at(&gp->problem, rows->inputs, first), 2) +
                   gp->problem.sites.known_variance[site];
    double latent = fmax(0, site_variance - noise / total);
    double mean_shift = 0;
    for (size_t row = first; row < end; row++) {
        mean_shift += counts[row] / total * (bf_row_value(rows, row) - bf_row_value(rows, first));
    }
    for (size_t row = first; row < end; row++) {
        double removed = fmin(1, counts[row]);
        double rest = total - removed;
        double deviation = bf_row_value(rows, row) - bf_row_value(rows, first) - mean_shift;
        double gain = rest > 0 ? latent / (latent + noise / rest) : 0;
        double rest_error = rest > 0 ? site_error - deviation * removed / rest : 0;
        errors[row] = site_error + deviation - gain * rest_error;
        variances[row] = (1 - gain) * latent + noise;
    }
}

static bf_status leave_sites_out(const bf_gp *gp, size_t count, bf_arena *scratch, size_t **sites,
                                 bf_matrix *results, bf_error *error) {
    BF_TRY(bf_spread_indices(count, gp->problem.sites.all.rows, 3, scratch, sites, error));
    BF_TRY(bf_matrix_new(count, 2, scratch, results, error));
    return gp->problem.solver->leave_out(gp, *sites, count, bf_at(*results, 0, 0),
                                         bf_at(*results, 0, 1), error);
}

bf_status bf_gp_leave_some_out(const bf_gp *gp, size_t most, double *errors, double *variances,
                               bf_error *error) {
    size_t count = bf_min(most, gp->problem.sites.all.rows);
    bf_arena scratch = {0};
    size_t *sites = NULL;
    bf_matrix results;
    bf_status status = leave_sites_out(gp, count, &scratch, &sites, &results, error);
    for (size_t k = 0, site = 0, first = 0; status == BF_OK && k < count; site++) {
        if (sites[k] == site) {
            leave_out_site(gp, site, first, *bf_at(results, k, 0), *bf_at(results, k, 1), errors,
                           variances);
            k++;
        }
        first = bf_site_end(&gp->rows, first);
    }
    bf_arena_free(&scratch);
    return status;
}

bf_status bf_gp_hold_out(bf_gp *gp, bf_arena *scratch, bf_error *error) {
    const bf_sites *all = &gp->problem.sites;
    size_t count = bf_min(BF_HELD_OUT_SITES, all->all.rows);
    double reach = bf_student_half_width(0.95, INFINITY);
    size_t *sites = NULL;
    bf_matrix results;
    BF_TRY(leave_sites_out(gp, count, scratch, &sites, &results, error));
    double squares = 0;
    double covered = 0;
    for (size_t k = 0; k < count; k++) {
        double miss = *bf_at(results, k, 0);
        double variance = *bf_at(results, k, 1);
        squares += miss * miss + all->scatter[sites[k]] / all->count[sites[k]];
        covered += fabs(miss) <= reach * sqrt(variance);
        gp->misses[sites[k]] = miss * bf_site_noise(&gp->problem, sites[k], 0) / variance;
    }
    gp->approximation.held_out =
        (bf_held_out){(double)count, sqrt(squares / (double)count), covered / (double)count};
    return BF_OK;
}
