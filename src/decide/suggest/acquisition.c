/* The log of the expected improvement (Ament and others, 2023), which still ranks points where the
 * improvement itself would underflow.
 *
 * Each node improves on its own record: the best posterior mean at a run that is done. Open runs
 * may set a new record, and tell about their surroundings, so the score is averaged over imagined
 * outcomes of those. Exploring scores the variance that the open runs will leave. */
#include "decide/suggest/suggest.h"

#include "base/sort.h"
#include "linalg/cholesky.h"

#include <float.h>
#include <string.h>

enum {
    MOST_NODES = 8,         /* of up to a hundred, each of which costs as much as a whole model */
    IMAGINED_OUTCOMES = 32, /* shared among the nodes, in mirrored pairs */
    MOST_CONDITIONS = 128,  /* the latest open runs; earlier ones are only kept away from */
    BATCH = 64,
    MOST_RECORD_RUNS = 1024,
    LEADERS = 3
};

/* Of the target's scale: an sd below this is rounding error. */
static const double LEAST_SD = 1e-7;

/* Of the open runs' variance. It is added to that, since they may all but fix each other. */
static const double NUGGET = 1e-8;

/* Of a point's gain without the open runs. Where those leave nothing to gain, a run beside the best
 * is of more use than a far one whose chance is merely the least remote. */
static const double SHARE_DESPITE_OPEN_RUNS = 1e-3;

/* Beyond this z the closed form underflows, and its series is exact to 1e-6. */
static const double FAR_TAIL = -25;

static double direction_of(const bf_campaign *c) {
    return c->goal == BF_MINIMIZE ? -1 : 1;
}

static double least_sd(const bf_predictor *p) {
    return LEAST_SD * bf_moments_scale(bf_member_moments(p->member), false);
}

/* Returns the log of the mean of max(0, z + e) for a standard normal e. */
static double log_gain(double z) {
    if (z > FAR_TAIL) {
        return log(exp(-0.5 * (z * z + BF_LOG_TWO_PI)) + 0.5 * z * erfc(-z * M_SQRT1_2));
    }
    double inverse = 1 / (z * z);
    return -0.5 * (z * z + BF_LOG_TWO_PI) + log(inverse * (1 - inverse * (3 - 15 * inverse)));
}

/* Returns the log of the target's slope by the node's scale, from a value to one a step away. */
static double log_slope(const bf_predictor *p, double value, double step) {
    const bf_likelihood *likelihood = &p->member->likelihood;
    if (bf_likelihood_is_plain(likelihood)) {
        return 0;
    }
    double rise = bf_likelihood_from_scale(likelihood, value + step) -
                  bf_likelihood_from_scale(likelihood, value);
    return log(fmax(rise / step, DBL_MIN));
}

/* The gain is put in the target's units by the slope over about the mean excess. */
static double log_improvement(const bf_predictor *p, double direction, double mean, double sd,
                              double record) {
    double z = direction * (mean - record) / sd;
    double excess = sd * (z + sqrt(z * z + 4)) / 2;
    return log(sd) + log_gain(z) + log_slope(p, record, direction * fmax(excess, least_sd(p)));
}

/* The improvement on a miss is a triangle about the aim, which is a sum of three ramps. Where it
 * is narrow they cancel, and its area times the density serves. */
static double log_closing(const bf_predictor *p, double aim, double mean, double sd, double miss) {
    static const double NARROW = 1e-3;
    double z = -fabs(mean - aim) / sd;
    double width = miss / sd;
    double gain = 2 * log(width) - 0.5 * (z * z + BF_LOG_TWO_PI);
    if (width * (1 - z) > NARROW) {
        double first = log_gain(z + width);
        gain = first + log1p(exp(log_gain(z - width) - first) - 2 * exp(log_gain(z) - first));
    }
    return log(sd) + gain + log_slope(p, aim, miss);
}

static double aim_on_scale(const bf_campaign *c, const bf_predictor *p) {
    return bf_likelihood_to_scale(&p->member->likelihood, c->aim);
}

/* Returns how good a run is, on a node's scale. Higher is better, so a miss is negative. */
static double merit_of(const bf_campaign *c, const bf_predictor *p, double mean, double variance) {
    if (c->goal != BF_AIM) {
        return direction_of(c) * mean;
    }
    return -hypot(mean - aim_on_scale(c, p), fmax(sqrt(variance), least_sd(p)));
}

static double log_gain_over(const bf_campaign *c, const bf_predictor *p, double mean, double sd,
                            double record) {
    return c->goal == BF_AIM
               ? log_closing(p, aim_on_scale(c, p), mean, sd, -record)
               : log_improvement(p, direction_of(c), mean, sd, direction_of(c) * record);
}

/* One node at a batch, whose first `known` points are open runs. */
typedef struct {
    bf_acquisition *a;
    size_t node;
    bf_predictor *p;
    size_t known;
    size_t count;     /* of the other points */
    bf_matrix factor; /* of the open runs' covariance */
    bf_matrix links;  /* by which each other point follows their standardised outcomes */
} conditioning;

/* Exploring counts on the noise of the open runs. An improvement concerns the function there. */
static void factor_open_runs(conditioning *s, bf_matrix covariance) {
    bf_matrix own = bf_part(covariance, 0, 0, s->known, s->known);
    double noise = s->a->campaign->goal == BF_EXPLORE ? bf_member_typical_noise(s->p->member) : 0;
    double nugget = pow(least_sd(s->p), 2) + noise * noise;
    for (size_t i = 0; i < s->known; i++) {
        nugget = fmax(nugget, NUGGET * *bf_at(own, i, i));
    }
    s->factor = bf_part(s->a->covariance, 0, covariance.columns, s->known, s->known);
    do {
        bf_matrix_copy(own, s->factor);
        for (size_t i = 0; i < s->known; i++) {
            *bf_at(s->factor, i, i) += nugget;
        }
        nugget *= 100;
    } while (!bf_cholesky(s->factor) && isfinite(nugget));
}

/* Sets the variance that the open runs leave at each other point. */
static bf_status condition(conditioning *s, bf_error *error) {
    const bf_block *points = &s->a->batch.block;
    bf_predictor *p = s->p;
    size_t size = points->inputs.rows;
    bf_matrix covariance = bf_part(s->a->covariance, 0, 0, size, size);
    if (s->known == 0) {
        BF_TRY(bf_predictor_run(p, points, BF_WHOLE_VIEW, true, error));
    } else {
        BF_TRY(bf_run_jointly(p, points, covariance, error));
        bf_multiply(1, bf_part(p->loadings, 0, 0, p->rank, s->known), BF_TRANSPOSED,
                    bf_part(p->loadings, 0, 0, p->rank, size), BF_PLAIN, 1,
                    bf_rows_of(covariance, 0, s->known));
        factor_open_runs(s, covariance);
        s->links = bf_part(covariance, 0, s->known, s->known, s->count);
        bf_solve_lower(s->factor, BF_PLAIN, s->links);
    }
    for (size_t i = 0; i < s->count; i++) {
        const double *links = s->known > 0 ? bf_at(s->links, 0, i) : NULL;
        double explained = links != NULL ? bf_simd()->dot(s->known, links, links) : 0;
        s->a->variances[i] = fmax(p->variance[s->known + i] - explained, pow(least_sd(p), 2));
    }
    return BF_OK;
}

/* Returns the record after an outcome of the open runs. */
static double record_after(const conditioning *s, const double *normals) {
    double record = s->a->records[s->node];
    for (size_t i = 0; i < s->known; i++) {
        double value = s->p->mean[i];
        for (size_t k = 0; k <= i; k++) {
            value += *bf_at(s->factor, i, k) * normals[k];
        }
        record = fmax(record, merit_of(s->a->campaign, s->p, value, 0));
    }
    return record;
}

static void add_gain(double gain, double *score) {
    *score = isnan(gain) ? *score : bf_log_add(*score, gain);
}

static void add_gains_alone(const conditioning *s, double share, double *scores) {
    double log_weight = log(share * s->a->nodes.weights[s->node]);
    for (size_t i = 0; i < s->count; i++) {
        double sd = fmax(sqrt(s->p->variance[s->known + i]), least_sd(s->p));
        add_gain(log_weight + log_gain_over(s->a->campaign, s->p, s->p->mean[s->known + i], sd,
                                            s->a->records[s->node]),
                 &scores[i]);
    }
}

static void add_improvements(const conditioning *s, double *scores) {
    const bf_acquisition *a = s->a;
    double weight = a->nodes.weights[s->node];
    size_t outcomes = 2 * (size_t)ceil(weight * IMAGINED_OUTCOMES / 2);
    double log_weight = log(weight / (double)outcomes);
    add_gains_alone(s, s->known > 0 ? SHARE_DESPITE_OPEN_RUNS : 1, scores);
    for (size_t k = 0; s->known > 0 && k < outcomes; k++) {
        const double *normals = bf_at(a->normals, 0, (2 * s->node + k) % IMAGINED_OUTCOMES);
        double record = record_after(s, normals);
        for (size_t i = 0; i < s->count; i++) {
            double shift = bf_simd()->dot(s->known, bf_at(s->links, 0, i), normals);
            double gain = log_gain_over(a->campaign, s->p, s->p->mean[s->known + i] + shift,
                                        sqrt(a->variances[i]), record);
            add_gain(log_weight + gain, &scores[i]);
        }
    }
}

/* What exploring sums over the nodes, for each point. */
typedef struct {
    bf_moments function; /* in the target's units */
    double share_left;   /* of the variance, after the open runs */
} doubt;

static void add_doubts(const conditioning *s, doubt *doubts) {
    double weight = s->a->nodes.weights[s->node];
    for (size_t i = 0; i < s->count; i++) {
        double mean = s->p->mean[s->known + i];
        double sd = fmax(sqrt(s->p->variance[s->known + i]), least_sd(s->p));
        double variance = sd * sd * exp(2 * log_slope(s->p, mean - sd, 2 * sd));
        bf_moments own = {weight, bf_likelihood_from_scale(&s->p->member->likelihood, mean),
                          weight * variance};
        doubts[i].function = bf_moments_merge(doubts[i].function, own);
        doubts[i].share_left += weight * s->a->variances[i] / (sd * sd);
    }
}

static bf_status score_batch(bf_acquisition *a, bf_matrix points, double *scores) {
    const bf_campaign *c = a->campaign;
    size_t known = bf_min(c->open.columns, MOST_CONDITIONS);
    doubt doubts[BATCH] = {0};
    bf_batch_clear(&a->batch);
    for (size_t i = c->open.columns - known; i < c->open.columns; i++) {
        bf_batch_add(&a->batch, bf_at(c->open, 0, i));
    }
    for (size_t i = 0; i < points.columns; i++) {
        bf_batch_add(&a->batch, bf_at(points, 0, i));
        scores[i] = -INFINITY;
    }
    BF_TRY(bf_batch_complete(&a->batch, c->call->error));
    for (size_t k = 0; k < a->nodes.count; k++) {
        conditioning s = {a, k, &a->nodes.predictors[k], known, .count = points.columns};
        BF_TRY(condition(&s, c->call->error));
        if (c->goal == BF_EXPLORE) {
            add_doubts(&s, doubts);
        } else {
            add_improvements(&s, scores);
        }
    }
    for (size_t i = 0; c->goal == BF_EXPLORE && i < points.columns; i++) {
        scores[i] = log(doubts[i].function.squares * doubts[i].share_left);
    }
    return BF_OK;
}

bf_status bf_score_points(bf_acquisition *a, bf_matrix points, double *scores) {
    for (size_t first = 0; first < points.columns; first += BATCH) {
        BF_TRY(score_batch(a, bf_columns(points, first, bf_min(BATCH, points.columns - first)),
                           scores + first));
    }
    return BF_OK;
}

/* Lists the runs that may hold the record: the done ones, of which many are cut down to those with
 * the best targets, moved into the space. A model that keeps none has the pool's instead. */
static bf_status list_record_runs(const bf_campaign *c, bf_matrix *runs) {
    bf_call *call = c->call;
    const bf_member *lead = bf_lead(c->model);
    double *keys = NULL;
    size_t *order = NULL;
    BF_TRY(BF_NEW(&call->scratch, keys, c->done.columns, call->error));
    for (size_t i = 0; i < c->done.columns; i++) {
        double target =
            bf_likelihood_unwarp(&lead->likelihood, lead->gp->rows.values[BF_TARGET][i]);
        keys[i] = c->goal == BF_AIM ? fabs(target - c->aim) : -direction_of(c) * target;
    }
    BF_TRY(bf_sort_order(keys, c->done.columns, &call->scratch, &order, call->error));
    size_t count = bf_min(c->done.columns, MOST_RECORD_RUNS);
    BF_TRY(bf_matrix_new(c->done.rows, count, &call->scratch, runs, call->error));
    runs->columns = 0;
    for (size_t i = 0; i < count; i++) {
        double *point = bf_at(*runs, 0, runs->columns);
        memcpy(point, bf_at(c->done, 0, order[i]), runs->rows * sizeof *point);
        runs->columns += bf_settle(&c->space, point, SIZE_MAX, false);
    }
    *runs = runs->columns > 0 ? *runs : c->pool.points;
    return BF_OK;
}

/* Sets each node's record, and averages minus the merit of each run over the nodes. */
static bf_status find_records(bf_acquisition *a, bf_matrix runs, double *demerits) {
    bf_error *error = a->campaign->call->error;
    bf_matrix_fill(bf_matrix_of(a->records, a->nodes.count, 1), -INFINITY);
    for (size_t first = 0; first < runs.columns; first += BATCH) {
        size_t count = bf_min(BATCH, runs.columns - first);
        BF_TRY(bf_batch_load(&a->batch, bf_columns(runs, first, count), error));
        for (size_t k = 0; k < a->nodes.count; k++) {
            bf_predictor *p = &a->nodes.predictors[k];
            BF_TRY(bf_predictor_run(p, &a->batch.block, BF_WHOLE_VIEW, true, error));
            for (size_t i = 0; i < count; i++) {
                double merit = merit_of(a->campaign, p, p->mean[i], p->variance[i]);
                a->records[k] = fmax(a->records[k], merit);
                demerits[first + i] -= a->nodes.weights[k] * merit;
            }
        }
    }
    return BF_OK;
}

static bf_status find_leaders(bf_campaign *c, bf_acquisition *a) {
    bf_call *call = c->call;
    bf_matrix runs;
    double *demerits = NULL;
    size_t *order = NULL;
    BF_TRY(list_record_runs(c, &runs));
    BF_TRY(BF_NEW(&call->scratch, demerits, runs.columns, call->error));
    BF_TRY(find_records(a, runs, demerits));
    BF_TRY(bf_sort_order(demerits, runs.columns, &call->scratch, &order, call->error));
    BF_TRY(bf_matrix_new(runs.rows, bf_min(runs.columns, LEADERS), &call->scratch, &c->leaders,
                         call->error));
    for (size_t k = 0; k < c->leaders.columns; k++) {
        bf_matrix_copy(bf_columns(runs, order[k], 1), bf_columns(c->leaders, k, 1));
    }
    return BF_OK;
}

/* A model's weights are nearly even, since stiff members keep its intervals honest. But they blur
 * the place of an optimum: weighing by the evidence too cut the regret on Branin's function about
 * tenfold. Exploring keeps every doubt. */
static bf_status weigh_members(const bf_campaign *c, double **weights) {
    const bf_model *model = c->model;
    bool is_sharpened = c->goal != BF_EXPLORE;
    BF_TRY(BF_NEW(&c->call->scratch, *weights, model->member_count, c->call->error));
    for (size_t k = 0; k < model->member_count; k++) {
        const bf_member *member = model->members[k];
        (*weights)[k] =
            log(member->weight) + (is_sharpened ? bf_member_integrated_evidence(member) : 0);
    }
    if (!bf_weights_from_logs(model->member_count, *weights, 1)) {
        **weights = 1;
    }
    return BF_OK;
}

bf_status bf_acquisition_new(bf_campaign *c, bf_acquisition *a) {
    bf_arena *arena = &c->call->scratch;
    bf_error *error = c->call->error;
    size_t known = bf_min(c->open.columns + c->wanted - 1, MOST_CONDITIONS);
    size_t size = known + BATCH;
    *a = (bf_acquisition){.campaign = c};
    double *weights = NULL;
    BF_TRY(weigh_members(c, &weights));
    BF_TRY(bf_nodes_new(c->model, weights, MOST_NODES, size, arena, &a->nodes, error));
    BF_TRY(bf_batch_new(c->model, size, arena, &a->batch, error));
    BF_TRY(BF_NEW(arena, a->records, a->nodes.count, error));
    BF_TRY(BF_NEW(arena, a->variances, BATCH, error));
    BF_TRY(bf_matrix_new(size, size + known, arena, &a->covariance, error));
    BF_TRY(bf_matrix_new(known, IMAGINED_OUTCOMES, arena, &a->normals, error));
    for (size_t k = 0; k < IMAGINED_OUTCOMES; k += 2) {
        bf_random_normals(&c->random, known, bf_at(a->normals, 0, k));
        bf_simd()->add_scaled(known, -1, bf_at(a->normals, 0, k), bf_at(a->normals, 0, k + 1));
    }
    return c->goal != BF_EXPLORE ? find_leaders(c, a) : BF_OK;
}
