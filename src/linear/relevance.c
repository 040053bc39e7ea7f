/* Automatic relevance determination, after Tipping and Faul (2003).
 *
 * Given the other terms, the evidence depends on one term's prior sd tau only through its
 * estimate and the precision of that estimate. So terms are rescaled, pruned and restored one at a
 * time, each with a rank-one update of the posterior. Plain maximum evidence would keep a third of
 * all useless terms; here a term must raise the evidence with tau integrated out, by enough to pay
 * for having been picked from many.
 *
 * During the search a pruned term keeps a negligible sd, so that it still has an estimate. */
#include "linear/scales.h"

#include "base/student.h"
#include "optimize/default_priors.h"
#include "optimize/scalar.h"

#include <math.h>

enum {
    MOST_SWEEPS = 80,
    SWEEPS_BEFORE_PRUNING = 3
};

typedef struct {
    const bf_linear_system *system;
    bf_weight_prior prior;
    bf_scales scales;
    size_t first;
    size_t rank;
    bf_hyperprior hyperprior;
    double *sds; /* tau, by column */
    bool *is_kept;
    size_t kept;
    double score;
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
    double log_odds; /* of the evidence with the term to that without */
} term_view;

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
    double precision = fmax(1 / variance - 1 / pow(r->sds[j], 2), 1e-13 / variance);
    term_view view = {.precision = precision,
                      .estimate = r->mean[j] * r->units[j] / variance / precision,
                      .hyperprior = r->hyperprior};
    double center = r->hyperprior.mean;
    bf_scalar_problem problem = {term_score, &view, center - 12, center + 12, 13, 1e-5};
    double log_sd = center;
    bf_maximise_scalar(&problem, &log_sd, &(double){0}, NULL);
    view.sd = exp(log_sd);
    double ratio = precision * view.sd * view.sd;
    double determined = ratio / (1 + ratio);
    double curvature = 2 * determined * determined + 1 / pow(r->hyperprior.sd, 2);
    view.log_occam_factor =
        bf_hyperprior_log_density(r->hyperprior, log_sd) + 0.5 * (BF_LOG_TWO_PI - log(curvature));
    view.log_odds = 0.5 * (precision * pow(view.estimate, 2) * determined - log1p(ratio)) +
                    view.log_occam_factor;
    return view;
}

/* The prior odds of keeping one more term beside `kept` others. Up to half of them, every number
 * of terms is equally likely, and so is every choice of that many. */
static double log_prior_odds(const relevance *r, size_t kept) {
    return fmin(0, log((double)(kept + 1) / (double)(r->rank - r->first - kept)));
}

static double log_prior_of_choice(const relevance *r) {
    size_t terms = r->rank - r->first;
    double log_choice = 0;
    double mass = 1; /* of all the choices of k terms together */
    double total = 1;
    for (size_t k = 0; k < terms; k++) {
        log_choice += k < r->kept ? log_prior_odds(r, k) : 0;
        mass *= exp(log_prior_odds(r, k)) * (double)(terms - k) / (double)(k + 1);
        total += mass;
    }
    return log_choice - log(total);
}

static double negligible_sd(const relevance *r) {
    double weight = bf_precise_get(r->system->statistics->gram, 0, 0).high;
    return 1e-3 * r->scales.noise / sqrt(weight);
}

/* Changes one column's prior sd by Sherman and Morrison's formula. */
static void rescale(relevance *r, size_t j, double sd) {
    double added = pow(r->units[j], 2) * (1 / (sd * sd) - 1 / pow(r->sds[j], 2));
    double gain = 1 / (1 / added + *bf_at(r->covariance, j, j));
    bf_matrix column = bf_matrix_of(r->work, r->rank, 1);
    bf_matrix_copy(bf_columns(r->covariance, j, 1), column);
    bf_simd()->add_scaled(r->rank, -gain * r->mean[j], r->work, r->mean);
    bf_multiply(-gain, column, BF_PLAIN, column, BF_TRANSPOSED, 1, r->covariance);
    r->sds[j] = sd;
}

/* Rounding in the updates can spoil a variance until the next refresh. */
static bool has_variance(const relevance *r, size_t j) {
    return *bf_at(r->covariance, j, j) > 0;
}

/* Returns the largest change in a log sd. */
static double rescale_kept(relevance *r) {
    double largest = 0;
    for (size_t j = r->first; j < r->rank; j++) {
        if (r->is_kept[j] && has_variance(r, j)) {
            double sd = view_of(r, j).sd;
            largest = fmax(largest, fabs(log(sd / r->sds[j])));
            rescale(r, j, sd);
        }
    }
    return largest;
}

/* Prunes or restores the term that gains most, if any gains. One at a time, because two terms
 * that can stand in for each other both look useless, or both useful. */
static bool switch_best(relevance *r) {
    size_t best = SIZE_MAX;
    double best_gain = 0.01;
    for (size_t j = r->first; j < r->rank; j++) {
        double log_odds = view_of(r, j).log_odds + log_prior_odds(r, r->kept - r->is_kept[j]);
        double gain = r->is_kept[j] ? -log_odds : log_odds;
        if (has_variance(r, j) && gain > best_gain) {
            best = j;
            best_gain = gain;
        }
    }
    if (best == SIZE_MAX) {
        return false;
    }
    r->is_kept[best] = !r->is_kept[best];
    r->kept = r->is_kept[best] ? r->kept + 1 : r->kept - 1;
    rescale(r, best, r->is_kept[best] ? view_of(r, best).sd : negligible_sd(r));
    return true;
}

/* Brings the prior up to date with the sds, and learns the noise again. */
static bf_status apply_sds(relevance *r, double pruned_sd, bf_error *error) {
    for (size_t j = r->first; j < r->rank; j++) {
        r->sds[j] = r->is_kept[j] ? r->sds[j] : pruned_sd;
        bf_weight_prior_scale(&r->prior, j, r->sds[j] / r->units[j]);
        r->units[j] = r->sds[j];
    }
    return bf_learn_scales(r->system, &r->prior, &r->scales, error);
}

/* Computes the posterior, and the log evidence up to a constant, in full precision. */
static bf_status refresh(relevance *r, bf_error *error) {
    double noise = r->scales.noise;
    bf_arena scratch = {0};
    bf_linear_solution solution;
    bf_status status = bf_linear_solve(r->system, &r->prior, noise, &scratch, &solution, error);
    if (status == BF_OK) {
        bf_matrix transposed = bf_matrix_of(solution.update.high, r->rank + 1, r->rank);
        bf_matrix root = bf_rows_of(transposed, 0, r->rank);
        bf_multiply(noise * noise, root, BF_TRANSPOSED, root, BF_PLAIN, 0, r->covariance);
        for (size_t j = 0; j < r->rank; j++) {
            r->mean[j] = *bf_at(transposed, r->rank, j);
        }
        r->score = ((double)r->rank - r->system->statistics->target.count) * log(noise) -
                   0.5 * (solution.log_determinant + solution.squares / (noise * noise));
    }
    bf_arena_free(&scratch);
    return status;
}

static bf_status search(relevance *r, bf_error *error) {
    bool is_settled = false;
    for (int sweep = r->kept == 0 ? SWEEPS_BEFORE_PRUNING : 0; sweep < MOST_SWEEPS && !is_settled;
         sweep++) {
        BF_TRY(apply_sds(r, negligible_sd(r), error));
        BF_TRY(refresh(r, error));
        bool may_switch = sweep >= SWEEPS_BEFORE_PRUNING;
        is_settled = rescale_kept(r) < 1e-3 && may_switch;
        for (size_t moves = 0; may_switch && moves <= r->rank / 8 && switch_best(r); moves++) {
            is_settled = false;
        }
    }
    double log_occam_factor = log_prior_of_choice(r);
    for (size_t j = r->first; j < r->rank; j++) {
        log_occam_factor += r->is_kept[j] ? view_of(r, j).log_occam_factor : 0;
    }
    BF_TRY(apply_sds(r, 0, error));
    BF_TRY(refresh(r, error));
    r->scales.converged &= is_settled;
    r->scales.log_occam_factor += log_occam_factor;
    r->score += r->scales.log_occam_factor;
    return BF_OK;
}

/* Completes a state whose first three members are set, and searches from it. */
static bf_status search_from(relevance *r, bool keeps_all, bf_arena *arena, bf_error *error) {
    r->first = r->prior.first_scaled;
    r->rank = bf_prior_rank(&r->prior);
    r->kept = keeps_all ? r->rank - r->first : 0;
    r->hyperprior = bf_signal_prior(r->scales.target_scale);
    BF_TRY(bf_precise_copy(r->prior.map, arena, &r->prior.map, error));
    BF_TRY(BF_NEW(arena, r->sds, r->rank, error));
    BF_TRY(BF_NEW(arena, r->is_kept, r->rank, error));
    BF_TRY(BF_NEW(arena, r->units, r->rank, error));
    BF_TRY(BF_NEW(arena, r->mean, r->rank, error));
    BF_TRY(BF_NEW(arena, r->work, r->rank, error));
    BF_TRY(bf_matrix_new(r->rank, r->rank, arena, &r->covariance, error));
    for (size_t j = 0; j < r->rank; j++) {
        r->sds[j] = r->scales.signal;
        r->units[j] = r->scales.signal;
        r->is_kept[j] = keeps_all;
    }
    r->scales.learns_signal = false;
    return search(r, error);
}

/* Building up finds a few terms among many; paring down finds terms that only work together. */
bf_status bf_learn_relevance(const bf_linear_system *system, bf_weight_prior *prior,
                             bf_scales *scales, bf_arena *arena, bf_error *error) {
    relevance built = {.system = system, .prior = *prior, .scales = *scales};
    relevance pared = built;
    BF_TRY(search_from(&built, false, arena, error));
    BF_TRY(search_from(&pared, true, arena, error));
    const relevance *best = pared.score > built.score + 0.01 ? &pared : &built;
    *prior = best->prior;
    *scales = best->scales;
    return BF_OK;
}
