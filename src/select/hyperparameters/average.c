/* Importance sampling from a mixture of the prior, a t around the mode, and a second t that is
 * fitted to the first draws. A few nodes are then resampled, evenly over the noise. Where few draws
 * carry the weight, Metropolis steps spread the nodes out. */
#include "select/hyperparameters/average.h"

#include "base/student.h"
#include "likelihood/mixture.h"
#include "linalg/cholesky.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    PRIOR,
    AROUND_MODE,
    ADAPTED,
    PROPOSALS
};

typedef struct {
    double *center;
    bf_matrix root; /* lower, of the precision */
    double log_constant;
    double degrees;
    size_t draws;
} proposal;

typedef struct {
    double key;
    size_t index;
} ranked;

typedef struct {
    bf_subsample *sample;
    size_t size; /* of theta */
    bf_random random;
    proposal proposals[PROPOSALS];
    size_t used; /* proposals */
    bf_matrix thetas;
    size_t count;
    double *scores;
    double *weights;
    double effective; /* the draws that the weights amount to; 0 if none has a score */
    ranked *order;
    double *work;
    bf_error *error;
} sampler;

/* Sets the log of the normalising constant of the proposal's density. */
static void set_constant(proposal *q, size_t size) {
    q->log_constant = 0.5 * (bf_cholesky_log_determinant(q->root) - (double)size * BF_LOG_TWO_PI);
    if (isfinite(q->degrees)) {
        /* Gamma((n + size) / 2) / Gamma(n / 2) / (n / 2)^(size / 2), two dimensions at a time. */
        q->log_constant +=
            size % 2 == 1 ? bf_student_log_density(0, q->degrees) + 0.5 * BF_LOG_TWO_PI : 0;
        for (size_t d = size % 2; d + 1 < size; d += 2) {
            q->log_constant += log1p((double)d / q->degrees);
        }
    }
}

static double log_proposal(const sampler *s, const proposal *q, const double *theta) {
    double squares = 0;
    for (size_t j = 0; j < s->size; j++) {
        double along = 0;
        for (size_t i = j; i < s->size; i++) {
            along += *bf_at(q->root, i, j) * (theta[i] - q->center[i]);
        }
        squares += along * along;
    }
    return q->log_constant -
           0.5 * (isinf(q->degrees) ? squares
                                    : (q->degrees + (double)s->size) * log1p(squares / q->degrees));
}

static void draw_around(sampler *s, const proposal *q, const double *center, double scale,
                        double *theta) {
    bf_random_normals(&s->random, s->size, theta);
    for (size_t j = s->size; j-- > 0;) {
        for (size_t i = j + 1; i < s->size; i++) {
            theta[j] -= *bf_at(q->root, i, j) * theta[i];
        }
        theta[j] /= *bf_at(q->root, j, j);
    }
    for (size_t i = 0; i < s->size; i++) {
        theta[i] = center[i] + scale * theta[i];
    }
}

/* Scores a draw, as -infinity if it is out of bounds. Bounds that meet only hold a value fixed. */
static bf_status score_of(const sampler *s, const double *theta, double *score) {
    const bf_objective *objective = &s->sample->objective;
    for (size_t i = 0; i < s->size; i++) {
        bf_hyperprior prior = objective->priors[i];
        if (prior.low < prior.high && (theta[i] < prior.low || theta[i] > prior.high)) {
            *score = -INFINITY;
            return BF_OK;
        }
    }
    memcpy(s->work, theta, s->size * sizeof(double));
    return bf_objective_score(objective, s->work, score, s->error);
}

static bf_status draw_from_next(sampler *s) {
    proposal *q = &s->proposals[s->used++];
    set_constant(q, s->size);
    for (size_t k = 0; k < q->draws; k++, s->count++) {
        double scale = isinf(q->degrees)
                           ? 1
                           : sqrt(q->degrees / bf_random_chi_squared(&s->random, q->degrees));
        draw_around(s, q, q->center, scale, bf_at(s->thetas, 0, s->count));
        BF_TRY(score_of(s, bf_at(s->thetas, 0, s->count), &s->scores[s->count]));
    }
    return BF_OK;
}

static bf_status check_cancel(const sampler *s) {
    return bf_objective_check_cancel(&s->sample->objective, s->error);
}

/* Sets the importance weights, and the effective number of draws. */
static bf_status weigh(sampler *s) {
    for (size_t k = 0; k < s->count; k++) {
        BF_TRY(check_cancel(s));
        double own = log_proposal(s, &s->proposals[AROUND_MODE], bf_at(s->thetas, 0, k));
        double density = 0;
        for (const proposal *q = s->proposals; q < s->proposals + s->used; q++) {
            density += (double)q->draws * exp(log_proposal(s, q, bf_at(s->thetas, 0, k)) - own);
        }
        s->weights[k] = s->scores[k] - own - log(density);
    }
    bool has_any = bf_weights_from_logs(s->count, s->weights, 1);
    s->effective = has_any ? 1 / bf_simd()->dot(s->count, s->weights, s->weights) : 0;
    return BF_OK;
}

/* Fits the last proposal to the draws so far, whose moments count as far as there are enough. */
static bf_status adapt(sampler *s) {
    const proposal *first = &s->proposals[AROUND_MODE];
    proposal *next = &s->proposals[ADAPTED];
    BF_TRY(weigh(s));
    double share_of_draws =
        s->effective / (s->effective + BF_FIRST_PROPOSAL_WEIGHT * (double)s->size);
    bf_matrix_copy(first->root, next->root);
    bf_cholesky_invert(next->root);
    for (size_t i = 0; i < s->size; i++) {
        BF_TRY(check_cancel(s));
        next->center[i] = first->center[i];
        for (size_t k = 0; k < s->count; k++) {
            next->center[i] +=
                share_of_draws * s->weights[k] * (*bf_at(s->thetas, i, k) - first->center[i]);
        }
        for (size_t j = 0; j <= i; j++) {
            double *entry = bf_at(next->root, i, j);
            *entry *= 1 - share_of_draws;
            for (size_t k = 0; k < s->count; k++) {
                *entry += share_of_draws * s->weights[k] *
                          (*bf_at(s->thetas, i, k) - next->center[i]) *
                          (*bf_at(s->thetas, j, k) - next->center[j]);
            }
        }
    }
    bool is_sound = bf_cholesky(next->root);
    if (is_sound) {
        bf_cholesky_invert(next->root);
    }
    if (!is_sound || !bf_cholesky(next->root)) {
        bf_matrix_copy(first->root, next->root);
    }
    return BF_OK;
}

static bf_status start_proposals(sampler *s, const bf_optimum *mode, bf_averaging_effort effort,
                                 bf_arena *scratch) {
    const size_t draws[PROPOSALS] = {effort.from_prior, effort.around_mode, effort.adapted};
    for (size_t k = 0; k < PROPOSALS; k++) {
        proposal *q = &s->proposals[k];
        *q = (proposal){.degrees = k == PRIOR ? INFINITY : BF_PROPOSAL_DEGREES, .draws = draws[k]};
        BF_TRY(BF_COPY(scratch, q->center, mode->theta, s->size, s->error));
        BF_TRY(bf_matrix_new(s->size, s->size, scratch, &q->root, s->error));
    }
    bf_matrix precision = s->proposals[AROUND_MODE].root;
    bf_add_square(1 / (BF_PROPOSAL_WIDENING * BF_PROPOSAL_WIDENING), mode->root, BF_PLAIN,
                  precision);
    for (size_t i = 0; i < s->size; i++) {
        bf_hyperprior prior = s->sample->objective.priors[i];
        s->proposals[PRIOR].center[i] = prior.mean;
        *bf_at(s->proposals[PRIOR].root, i, i) = 1 / prior.sd;
        *bf_at(precision, i, i) += pow(
            BF_PROPOSAL_SDS_WITHIN_BOUNDS / fmax(BF_NARROWEST_BOUNDS, prior.high - prior.low), 2);
    }
    return bf_cholesky(precision) ? BF_OK
                                  : BF_FAIL(s->error, BF_ERROR_NUMERIC,
                                            "the hyperparameters' posterior has no shape to "
                                            "average over; use --hyper map");
}

static int by_key(const void *a, const void *b) {
    const ranked *first = a;
    const ranked *second = b;
    int order = bf_compare_numbers(&first->key, &second->key);
    return order != 0 ? order : (first->index > second->index) - (first->index < second->index);
}

static void sort_by(sampler *s, size_t i) {
    for (size_t k = 0; k < s->count; k++) {
        s->order[k] = (ranked){*bf_at(s->thetas, i, k), k};
    }
    qsort(s->order, s->count, sizeof *s->order, by_key);
}

/* Returns the draw at a weighted quantile of the coordinate that was last sorted by. */
static ranked draw_at(const sampler *s, double probability) {
    size_t k = 0;
    for (double below = s->weights[s->order[0].index]; below < probability && k + 1 < s->count;) {
        below += s->weights[s->order[++k].index];
    }
    return s->order[k];
}

static size_t spread_column(const bf_hyperparameters *h, size_t k) {
    return k < h->kernel_count ? h->free[k].index : h->problem->kernel->parameter_count;
}

static void set_spread(const bf_hyperparameters *h, size_t k, const double fields[BF_SPREAD_FIELDS],
                       bf_matrix spreads) {
    double unit = k < h->kernel_count && h->free[k].unit != 0 ? h->free[k].unit : 1;
    for (size_t i = 0; i < BF_SPREAD_FIELDS; i++) {
        *bf_at(spreads, i, spread_column(h, k)) = unit * fields[i];
    }
}

bf_status bf_spread_hyperparameters(const bf_hyperparameters *h, const bf_optimum *mode,
                                    bf_arena *arena, bf_uncertainty *uncertainty, bf_error *error) {
    bf_matrix covariance;
    BF_TRY(bf_matrix_new(BF_SPREAD_FIELDS, h->problem->kernel->parameter_count + 1, arena,
                         &uncertainty->spreads, error));
    bf_matrix_fill(uncertainty->spreads, NAN);
    if (mode->root.rows == 0) {
        return BF_OK;
    }
    BF_TRY(bf_matrix_new(h->count, h->count, arena, &covariance, error));
    bf_matrix_copy(mode->root, covariance);
    bf_cholesky_invert(covariance);
    for (size_t k = 0; k < bf_min(h->count, h->kernel_count + 1); k++) {
        double sd = sqrt(*bf_at(covariance, k, k));
        set_spread(h, k, (double[]){mode->theta[k], sd, sd}, uncertainty->spreads);
    }
    return BF_OK;
}

static void refine_spreads(sampler *s, bf_matrix spreads) {
    const bf_hyperparameters *h = s->sample->hyperparameters;
    double normal_quantile = bf_student_half_width(1 - 2 * BF_SPREAD_TAIL, INFINITY);
    for (size_t k = 0; k < bf_min(h->count, h->kernel_count + 1); k++) {
        sort_by(s, k);
        double median = draw_at(s, 0.5).key;
        set_spread(h, k,
                   (double[]){median, (median - draw_at(s, BF_SPREAD_TAIL).key) / normal_quantile,
                              (draw_at(s, 1 - BF_SPREAD_TAIL).key - median) / normal_quantile},
                   spreads);
    }
}

static bf_status take_metropolis_steps(sampler *s, double *theta, double *proposed) {
    double score = 0;
    BF_TRY(score_of(s, theta, &score));
    size_t steps = bf_min(BF_MOST_METROPOLIS_STEPS, BF_METROPOLIS_STEPS_PER_COORDINATE * s->size);
    for (size_t step = 0; step < steps; step++) {
        double proposed_score = 0;
        draw_around(s, &s->proposals[ADAPTED], theta,
                    BF_METROPOLIS_STEP_SIZE / sqrt((double)s->size), proposed);
        BF_TRY(score_of(s, proposed, &proposed_score));
        if (log(bf_random_uniform(&s->random)) < proposed_score - score) {
            memcpy(theta, proposed, s->size * sizeof(double));
            score = proposed_score;
        }
    }
    return BF_OK;
}

static bf_status choose_nodes(sampler *s, const bf_optimum *mode, bf_matrix nodes,
                              bf_arena *scratch) {
    const bf_hyperparameters *h = s->sample->hyperparameters;
    double *theta = NULL;
    BF_TRY(BF_NEW(scratch, theta, 2 * s->size, s->error));
    sort_by(s, bf_min(h->kernel_count, s->size - 1));
    for (size_t k = 0; k < nodes.columns; k++) {
        size_t index = draw_at(s, ((double)k + 0.5) / (double)nodes.columns).index;
        memcpy(theta, s->effective > 0 ? bf_at(s->thetas, 0, index) : mode->theta,
               s->size * sizeof(double));
        if (s->effective < (double)nodes.columns) {
            BF_TRY(take_metropolis_steps(s, theta, theta + s->size));
        }
        double *node = bf_at(nodes, 0, k);
        bf_gp_problem problem = *h->problem;
        node[BF_NODE_NOISE] = problem.noise;
        bf_problem_use_node(&problem, node);
        bf_hyperparameters_set(h, theta, &problem);
        node[BF_NODE_WEIGHT] = 1 / (double)nodes.columns;
        node[BF_NODE_NOISE] = problem.noise;
    }
    return BF_OK;
}

bf_status bf_average_hyperparameters(bf_subsample *sample, const bf_optimum *mode, bf_arena *arena,
                                     bf_arena *scratch, bf_uncertainty *uncertainty,
                                     bf_error *error) {
    bf_care care = bf_care_of(sample->estimation->spec);
    bf_averaging_effort effort = bf_subsample_size(sample) > care.fully_averaged_sites
                                     ? care.reduced_averaging
                                     : care.full_averaging;
    size_t most = effort.from_prior + effort.around_mode + effort.adapted;
    sampler s = {.sample = sample,
                 .size = sample->objective.count,
                 .error = error,
                 .random =
                     bf_random_start(sample->estimation->spec->seed, BF_STREAM_HYPERPARAMETERS, 0)};
    BF_TRY(bf_matrix_new(bf_node_size(&sample->problem), effort.nodes, arena, &uncertainty->nodes,
                         error));
    BF_TRY(bf_solver_require_memory(&sample->problem, bf_subsample_size(sample), effort.nodes + 1,
                                    error));
    BF_TRY(bf_matrix_new(s.size, most, scratch, &s.thetas, error));
    BF_TRY(BF_NEW(scratch, s.scores, most, error));
    BF_TRY(BF_NEW(scratch, s.weights, most, error));
    BF_TRY(BF_NEW(scratch, s.order, most, error));
    BF_TRY(BF_NEW(scratch, s.work, s.size, error));
    BF_TRY(start_proposals(&s, mode, effort, scratch));
    BF_TRY(draw_from_next(&s));
    BF_TRY(draw_from_next(&s));
    BF_TRY(adapt(&s));
    BF_TRY(draw_from_next(&s));
    BF_TRY(weigh(&s));
    if (s.effective >= BF_DRAWS_FOR_QUANTILES) {
        refine_spreads(&s, uncertainty->spreads);
    }
    return choose_nodes(&s, mode, uncertainty->nodes, scratch);
}
