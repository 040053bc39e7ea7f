/* Warns of what a GP's residuals and periods say against it, and of what to do. */
#include "diagnose/diagnose.h"

#include "base/sort.h"
#include "diagnose/departures.h"

#include <math.h>

enum {
    BINS = 4,
    FEWEST_IN_A_BIN = 12,
    ENOUGH_BESIDE_AN_OUTLIER = 500 /* sites, to tell varying noise from its pull on the fit */
};

/* In sds: a residual counts for at most this in a spread, so that an outlier is no varying noise.
 */
static const double CLIPPED = 3;
/* In standard errors: a contrast of spreads that chance gives to none of the many pairs of bins. */
static const double CLEAR_CONTRAST = 4.5;
/* Weights whose squares sum to more amount to fewer than four nodes. */
static const double CONCENTRATED = 0.25;
static const double ENOUGH_CYCLES = 2.9;

/* By site whose residual is known. A residual is over its noise sd, and is somewhat too small where
 * the fit follows it. */
typedef struct {
    bf_call *call;
    size_t count;
    double *residuals;
    double *fitted;
    double *work;
    double *keys;
    size_t *sites;
    size_t *places;
} diagnosis;

/* After an update that kept the hyperparameters. The earlier rows have no places. */
static bf_status warn_of_stale_values(const diagnosis *d) {
    const bf_member *member = d->call->member;
    double added = 0;
    double squares = 0;
    double concentration = 0;
    for (size_t i = 0; i < d->count; i++) {
        added += d->places[i] != 0;
        squares += d->places[i] != 0 ? d->residuals[i] * d->residuals[i] : 0;
    }
    for (size_t k = 0; k < member->node_count; k++) {
        concentration += pow(bf_node_weight(member, k), 2);
    }
    if (squares > 3 * added + 20) {
        return BF_WARN(d->call, "the new rows lie much further from the fit than its noise allows; "
                                "check them, or give --refit");
    }
    return concentration > CONCENTRATED
               ? BF_WARN(d->call, "the new rows rule out nearly all of the earlier "
                                  "hyperparameters; give --refit")
               : BF_OK;
}

/* The ratio of the largest spread of residuals to the least, among the quarters of `key`; 1 if
 * chance could give it. It is below 1 if the least comes later. */
static double spread_ratio(const diagnosis *d, const double *key) {
    double counts[BINS] = {0};
    double squares[BINS] = {0};
    for (size_t i = 0; i < d->count; i++) {
        d->work[i] = key[i];
    }
    double edges[BINS];
    for (size_t bin = 1; bin < BINS; bin++) {
        edges[bin] = bf_select_number(d->work, d->count, bin * d->count / BINS);
    }
    for (size_t i = 0; i < d->count; i++) {
        size_t bin = 0;
        while (bin + 1 < BINS && key[i] >= edges[bin + 1]) {
            bin++;
        }
        counts[bin]++;
        squares[bin] += pow(fmin(fabs(d->residuals[i]), CLIPPED), 2);
    }
    double strongest = 0;
    for (size_t a = 0; a < BINS; a++) {
        for (size_t b = 0; b < a && counts[a] >= FEWEST_IN_A_BIN; b++) {
            double contrast = 0.5 * log(squares[a] / counts[a] / (squares[b] / counts[b]));
            double chance = CLEAR_CONTRAST * sqrt(0.5 / counts[a] + 0.5 / counts[b]);
            bool is_clear = counts[b] >= FEWEST_IN_A_BIN && isfinite(contrast) &&
                            fabs(contrast) > fmax(chance, M_LN2);
            strongest = is_clear && fabs(contrast) > fabs(strongest) ? contrast : strongest;
        }
    }
    return exp(strongest);
}

static bf_status warn_of_varying_noise(const diagnosis *d) {
    const bf_member *member = d->call->member;
    const bf_block *rows = &member->gp->rows;
    const char *advice = bf_likelihood_advice_on_growth(
        &member->likelihood, bf_range_of(rows->inputs.rows, rows->values[BF_TARGET]).low);
    double growth = spread_ratio(d, d->fitted);
    if (growth > 1 && advice != NULL) {
        d->call->member->review.has_uneven_noise = true;
        return BF_WARN(
            d->call,
            "the scatter grows about %.0f-fold with the target, so intervals are too wide in "
            "places and too narrow in others; try %s or --noise varying",
            growth, advice);
    }
    double strongest = 1;
    const char *name = NULL;
    for (size_t j = 0; j < bf_own_count(member->inputs); j++) {
        for (size_t i = 0; i < d->count; i++) {
            d->keys[i] = *bf_at(member->gp->problem.sites.inputs, d->sites[i], j);
        }
        double ratio = spread_ratio(d, d->keys);
        name = fmax(ratio, 1 / ratio) > strongest ? member->inputs->items[j].name : name;
        strongest = fmax(strongest, fmax(ratio, 1 / ratio));
    }
    if (name == NULL) {
        return BF_OK;
    }
    d->call->member->review.has_uneven_noise = true;
    return BF_WARN(d->call,
                   "the scatter changes about %.0f-fold with '%s', so intervals are too "
                   "wide in places and too narrow in others; try --noise varying",
                   strongest, name);
}

static bf_status warn_of_long_cycles(bf_call *call) {
    const bf_gp_problem *problem = &call->member->gp->problem;
    for (size_t p = 0; p < problem->kernel->parameter_count; p++) {
        const bf_parameter *parameter = &problem->kernel->parameters[p];
        if (parameter->kind != BF_PARAMETER_PERIOD || !parameter->is_free ||
            parameter->column == SIZE_MAX) {
            continue;
        }
        bf_range range = bf_range_of(problem->sites.all.rows,
                                     bf_at(problem->sites.inputs, 0, parameter->column));
        double cycles = (range.high - range.low) / problem->values[p];
        if (cycles < ENOUGH_CYCLES) {
            return BF_WARN(
                call,
                "the rows hold only %.1f repeats of a cycle, so it may be chance; if none is "
                "expected, give a kernel such as --kernel matern52",
                cycles);
        }
    }
    return BF_OK;
}

static bf_status open_diagnosis(diagnosis *d, bf_arena *scratch) {
    const bf_gp *gp = d->call->member->gp;
    const bf_sites *sites = &gp->problem.sites;
    size_t known = 0;
    for (size_t site = 0; site < sites->all.rows; site++) {
        known += !isnan(gp->residuals[site]);
    }
    BF_TRY(BF_NEW(scratch, d->residuals, 4 * known, d->call->error));
    BF_TRY(BF_NEW(scratch, d->sites, 2 * known, d->call->error));
    d->fitted = d->residuals + known;
    d->work = d->fitted + known;
    d->keys = d->work + known;
    d->places = d->sites + known;
    for (size_t site = 0, row = 0; site < sites->all.rows;
         site++, row = bf_site_end(&gp->rows, row)) {
        if (!isnan(gp->residuals[site])) {
            d->residuals[d->count] =
                gp->residuals[site] / sqrt(bf_site_noise(&gp->problem, site, 0));
            d->fitted[d->count] = sites->residual[site] - gp->residuals[site];
            d->places[d->count] = gp->rows.places[row];
            d->sites[d->count++] = site;
        }
    }
    return BF_OK;
}

bf_status bf_warn_of_residuals(bf_call *call, bool kept_values) {
    const bf_member *member = call->member;
    const bf_gp_problem *problem = &member->gp->problem;
    diagnosis d = {.call = call};
    BF_TRY(warn_of_long_cycles(call));
    if (bf_has_negligible_noise(problem) || !bf_spec_learns_noise(&member->spec) ||
        !bf_member_is_normal(member)) {
        return BF_OK;
    }
    BF_TRY(open_diagnosis(&d, &call->scratch));
    if (kept_values) {
        return warn_of_stale_values(&d);
    }
    if (member->spec.is_series) {
        return BF_OK; /* its survey lists the outliers, and a member takes the log */
    }
    bf_review *review = &call->member->review;
    bf_distances distances = {d.count, d.residuals, d.places};
    BF_TRY(bf_list_outliers(distances, true, &call->scratch, review, call->error));
    bool has_outlier = review->outlier_count > 0;
    if (bf_is_calibrated(&member->gp->calibration)) {
        return BF_OK; /* its intervals follow uneven scatter already */
    }
    if (member->spec.noise_kind != BF_NOISE_VARYING &&
        (!has_outlier || d.count >= ENOUGH_BESIDE_AN_OUTLIER)) {
        BF_TRY(warn_of_varying_noise(&d));
    }
    return has_outlier || review->has_uneven_noise
               ? BF_OK
               : bf_list_outliers(distances, false, &call->scratch, review, call->error);
}
