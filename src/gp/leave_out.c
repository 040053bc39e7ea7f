/* Predicts a GP's own rows as if each were new. */
#include "gp/gp.h"

#include "base/student.h"

#include <math.h>

/* Takes a distinct row's target less its prediction, and the variance of that. */
typedef struct {
    void (*take)(void *context, size_t row, double error, double variance);
    void *context;
} receiver;

/* From how the other sites predict this site's mean. The site's remaining rows are then added
 * back. */
static void leave_out_site(const bf_gp *gp, size_t site, size_t first, double site_error,
                           double site_variance, receiver to) {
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
        to.take(to.context, row, site_error + deviation - gain * rest_error,
                (1 - gain) * latent + noise);
    }
}

/* Sets any of the sites' `residuals` that are not known. */
static bf_status leave_sites_out(const bf_gp *gp, size_t most, receiver to, double *residuals,
                                 bf_arena *scratch, bf_error *error) {
    size_t count = bf_min(most, gp->problem.sites.all.rows);
    size_t *sites = NULL;
    double *errors = NULL;
    BF_TRY(bf_spread_indices(count, gp->problem.sites.all.rows, BF_LEFT_OUT_SALT, scratch, &sites,
                             error));
    BF_TRY(BF_NEW(scratch, errors, 2 * count, error));
    double *variances = errors + count;
    BF_TRY(gp->problem.solver->leave_out(gp, sites, count, errors, variances, error));
    for (size_t k = 0, site = 0, first = 0; k < count;
         site++, first = bf_site_end(&gp->rows, first)) {
        if (sites[k] != site) {
            continue;
        }
        leave_out_site(gp, site, first, errors[k], variances[k], to);
        if (residuals != NULL && isnan(residuals[site])) {
            residuals[site] = errors[k] * bf_site_noise(&gp->problem, site, 0) / variances[k];
        }
        k++;
    }
    return BF_OK;
}

static void write_row(void *context, size_t row, double error, double variance) {
    double **columns = context;
    columns[0][row] = error;
    columns[1][row] = variance;
}

bf_status bf_gp_leave_some_out(const bf_gp *gp, size_t most, double *errors, double *variances,
                               bf_error *error) {
    bf_arena scratch = {0};
    receiver to = {write_row, (double *[]){errors, variances}};
    bf_status status = leave_sites_out(gp, most, to, NULL, &scratch, error);
    bf_arena_free(&scratch);
    return status;
}

bf_plain_prediction bf_left_out_prediction(const bf_gp *gp, size_t row, double error,
                                           double variance) {
    double known = gp->rows.values[BF_NOISE][row];
    return (bf_plain_prediction){gp->rows.values[BF_TARGET][row] - error,
                                 sqrt(fmax(0, variance - known * known))};
}

typedef struct {
    const double *counts;
    double reach; /* of a 95% interval, in sds */
    double count;
    double squares;
    double covered;
} tally;

static void count_row(void *context, size_t row, double error, double variance) {
    tally *t = context;
    t->count += t->counts[row];
    t->squares += t->counts[row] * error * error;
    t->covered += t->counts[row] * (fabs(error) <= t->reach * sqrt(variance));
}

bf_status bf_gp_hold_out(bf_gp *gp, bf_arena *scratch, bf_error *error) {
    tally t = {.counts = gp->rows.values[BF_COUNT], .reach = bf_student_half_width(0.95, INFINITY)};
    BF_TRY(leave_sites_out(gp, BF_HELD_OUT_SITES, (receiver){count_row, &t}, gp->residuals, scratch,
                           error));
    gp->held_out = (bf_held_out){t.count, sqrt(t.squares / t.count), t.covered / t.count, 0, 0};
    return BF_OK;
}
