/* Automatic relevance determination, after Tipping and Faul (2003).
 *
 * Given the other terms, the evidence depends on one term's prior sd tau only through its
 * estimate and the precision s of that estimate. So terms are rescaled one at a time, each with a
 * rank-one update of the posterior. Plain maximum evidence would keep a third of all useless
 * terms; here a term stays only if it raises the evidence with tau integrated out. */
#include "linear/scales.h"

#include "base/student.h"
#include "optimize/default_priors.h"
#include "optimize/scalar.h"

#include <math.h>

enum {
    MOST_SWEEPS = 60,
    SWEEPS_BEFORE_PRUNING = 3
};

typedef struct {
    size_t first;
    size_t rank;
    bf_hyperprior hyperprior;
    double *sds;        /* tau by column; 0 once pruned */
    double *log_shares; /* what each column adds to the Occam factor */
    /* The posterior of u, in the units that it had at the start of the sweep. */
    double *units;
    double *mean;
    bf_matrix covariance;
    double *work;
} relevance;

typedef struct {
    double precision;
    double estimate;
    bf_hyperprior hyperprior;
    /* Results. */
    double sd;
    double log_occam_factor;
    double log_odds; /* for keeping it */
} term_view;

static double evidence_gain(const term_view *view, double sd) {
    double ratio = view->precision * sd * sd;
    return 0.5 * (view->precision * pow(view->estimate, 2) * ratio / (1 + ratio) - log1p(ratio));
}

/* The gain without its constant part, which could swamp the rest, plus the log prior. */
static bf_status term_score(void *context, double log_sd, double *value, bf_error *error) {
    (void)error;
    const term_view *view = context;
    double ratio = view->precision * exp(2 * log_sd);
    *value = bf_hyperprior_log_density(view->hyperprior, log_sd) -
             0.5 * (view->precision * pow(view->estimate, 2) / (1 + ratio) + log1p(ratio));
    return BF_OK;
}

static term_view view_of(const relevance *r, size_t j) {
    double variance = *bf_at(r->covariance, j, j) * pow(r->units[j], 2);
    double precision = fmax(1 / variance - 1 / pow(r->sds[j], 2), 1e-12 / variance);
    term_view view = {
        precision, r->mean[j] * r->units[j] / variance / precision, r->hyperprior, 0, 0, 0};
    double center = r->hyperprior.mean;
    bf_scalar_problem problem = {term_score, &view, center - 12, center + 12, 13, 1e-5};
    double log_sd = center;
    bf_maximise_scalar(&problem, &log_sd, &(double){0}, NULL);
    view.sd = exp(log_sd);
    double determined = 1 - 1 / (1 + precision * view.sd * view.sd);
    double curvature = 2 * determined * determined + 1 / pow(r->hyperprior.sd, 2);
    view.log_occam_factor =
        bf_hyperprior_log_density(r->hyperprior, log_sd) + 0.5 * (BF_LOG_TWO_PI - log(curvature));
    view.log_odds = evidence_gain(&view, view.sd) + view.log_occam_factor;
    return view;
}

/* Changes one column's prior sd, possibly to 0, by Sherman and Morrison's formula. */
static void rescale(relevance *r, size_t j, double sd) {
    double added = pow(r->units[j], 2) * (1 / (sd * sd) - 1 / pow(r->sds[j], 2));
    double gain = 1 / (1 / added + *bf_at(r->covariance, j, j));
    bf_matrix column = bf_matrix_of(r->work, r->rank, 1);
    bf_matrix_copy(bf_columns(r->covariance, j, 1), column);
    bf_simd()->add_scaled(r->rank, -gain * r->mean[j], r->work, r->mean);
    bf_multiply(-gain, column, BF_PLAIN, column, BF_TRANSPOSED, 1, r->covariance);
    r->sds[j] = sd;
}

static bool is_active(const relevance *r, size_t j) {
    return r->sds[j] > 0 && *bf_at(r->covariance, j, j) > 0;
}

/* Returns the largest change in a log sd. */
static double rescale_all(relevance *r) {
    double largest = 0;
    for (size_t j = r->first; j < r->rank; j++) {
        if (is_active(r, j)) {
            term_view view = view_of(r, j);
            largest = fmax(largest, fabs(log(view.sd / r->sds[j])));
            r->log_shares[j] = view.log_occam_factor + log1p(exp(-fabs(view.log_odds))) - M_LN2;
            rescale(r, j, view.sd);
        }
    }
    return largest;
}

/* Prunes the least supported term, if any lacks support. One at a time, because two terms that
 * can stand in for each other both look useless. */
static bool prune_weakest(relevance *r) {
    size_t weakest = SIZE_MAX;
    double least = 0;
    for (size_t j = r->first; j < r->rank; j++) {
        double log_odds = is_active(r, j) ? view_of(r, j).log_odds : 0;
        weakest = log_odds < least ? j : weakest;
        least = fmin(least, log_odds);
    }
    if (weakest != SIZE_MAX) {
        r->log_shares[weakest] = log1p(exp(least)) - M_LN2;
        rescale(r, weakest, 0);
    }
    return weakest != SIZE_MAX;
}

static bf_status refresh(const bf_linear_system *system, const bf_weight_prior *prior, double noise,
                         relevance *r, bf_error *error) {
    bf_arena scratch = {0};
    bf_linear_solution solution;
    bf_status status = bf_linear_solve(system, prior, noise, &scratch, &solution, error);
    if (status == BF_OK) {
        bf_matrix transposed = bf_matrix_of(solution.update.high, r->rank + 1, r->rank);
        bf_matrix root = bf_rows_of(transposed, 0, r->rank);
        bf_multiply(noise * noise, root, BF_TRANSPOSED, root, BF_PLAIN, 0, r->covariance);
        for (size_t j = 0; j < r->rank; j++) {
            r->mean[j] = *bf_at(transposed, r->rank, j);
            r->units[j] = r->sds[j];
        }
    }
    bf_arena_free(&scratch);
    return status;
}

static bf_status sweep(const bf_linear_system *system, bf_weight_prior *prior, bf_scales *scales,
                       relevance *r, bool may_prune, bool *is_settled, bf_error *error) {
    BF_TRY(refresh(system, prior, scales->noise, r, error));
    *is_settled = rescale_all(r) < 1e-3 && may_prune;
    for (size_t pruned = 0; may_prune && pruned <= r->rank / 8 && prune_weakest(r); pruned++) {
        *is_settled = false;
    }
    for (size_t j = r->first; j < r->rank; j++) {
        bf_weight_prior_scale(prior, j, r->sds[j] > 0 ? r->sds[j] / r->units[j] : 0);
    }
    return bf_learn_scales(system, prior, scales, error);
}

static bf_status learn(const bf_linear_system *system, bf_weight_prior *prior, bf_scales *scales,
                       bf_arena *scratch, bf_error *error) {
    relevance r = {.first = prior->first_scaled, .rank = bf_prior_rank(prior)};
    r.hyperprior = bf_signal_prior(scales->target_scale);
    BF_TRY(BF_NEW(scratch, r.sds, r.rank, error));
    BF_TRY(BF_NEW(scratch, r.log_shares, r.rank, error));
    BF_TRY(BF_NEW(scratch, r.units, r.rank, error));
    BF_TRY(BF_NEW(scratch, r.mean, r.rank, error));
    BF_TRY(BF_NEW(scratch, r.work, r.rank, error));
    BF_TRY(bf_matrix_new(r.rank, r.rank, scratch, &r.covariance, error));
    for (size_t j = 0; j < r.rank; j++) {
        r.sds[j] = scales->signal;
    }
    scales->learns_signal = false;
    scales->log_occam_factor = 0;
    bool is_settled = false;
    for (int round = 0; round < MOST_SWEEPS && !is_settled; round++) {
        BF_TRY(
            sweep(system, prior, scales, &r, round >= SWEEPS_BEFORE_PRUNING, &is_settled, error));
    }
    scales->converged &= is_settled;
    for (size_t j = r.first; j < r.rank; j++) {
        scales->log_occam_factor += r.log_shares[j];
    }
    return BF_OK;
}

bf_status bf_learn_relevance(const bf_linear_system *system, bf_weight_prior *prior,
                             bf_scales *scales, bf_error *error) {
    bf_arena scratch = {0};
    bf_status status = learn(system, prior, scales, &scratch, error);
    bf_arena_free(&scratch);
    return status;
}
