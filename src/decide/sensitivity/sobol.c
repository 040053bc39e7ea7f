/* Estimates the indices from two samples A and B of the inputs, and from A with one input taken
 * from B: by Saltelli's sum for the first order, and Jansen's for the total.
 *
 * Drawing a GP jointly at enough points for those sums would cost too much. So they are taken for
 * the posterior mean on a large sample, and each draw adds what it changes in them on a small one.
 * All this is done several times, each with its own samples, under nodes that are spread by their
 * weights. So the intervals hold the error of the sums, and the doubt between nodes, too. */
#include "decide/sensitivity/sensitivity.h"

#include "base/quasi_random.h"
#include "base/threads.h"

#include <math.h>

enum {
    REPLICATES = 8,
    DRAWS = 128, /* in each; together they put 26 beyond each end of a 95% interval */
    BATCH = 256,
    MOST_MEAN_ROWS = 2048, /* in each; more would take longer than the draws */
    FEWEST_MEAN_ROWS = 256,
    MOST_JOINT_ROWS = 160, /* of a GP: three times as many points factor in about 5 ms */
    MOST_LINEAR_ROWS = 1024,
    FEWEST_JOINT_ROWS = 32
};

/* About a second's worth: of kernel values for means, and of operations for covariances. */
static const double MEAN_BUDGET = 3e8;
static const double SPREAD_BUDGET = 5e10;

/* The parts of the function's variance. */
typedef struct {
    double first_order;
    double total;
    double whole;
} variances;

typedef struct {
    const bf_variations *variations;
    const bf_options *options;
    size_t mean_rows;
    size_t joint_rows;
    size_t output_rows;
} plan;

typedef struct {
    const plan *plan;
    const bf_member *node;
    bool reports; /* it runs on the caller's thread */
    bf_random random;
    variances *of_mean; /* by input */
    variances *changes; /* by input, and then by draw */
    double *outputs;
    double doubt; /* the mean square by which the outputs differ from the mean function's */
    bf_status status;
    bf_error error;

    bf_arena arena;
    bf_matrix sample; /* a column for each row: the inputs of A, those of B, and a probability */
    bf_batch batch;
    double *point;
} replicate;

/* Besides an input's index, these say which of the samples a point is from. */
static const size_t FROM_A = SIZE_MAX;
static const size_t FROM_B = SIZE_MAX - 1;

static void add_point(replicate *r, size_t row, size_t source) {
    const bf_variations *v = r->plan->variations;
    for (size_t j = 0; j < v->count; j++) {
        bool is_from_b = source == FROM_B || source == j;
        r->point[v->items[j].input] = *bf_at(r->sample, is_from_b ? v->count + j : j, row);
    }
    bf_batch_add(&r->batch, r->point);
}

static bf_status load_rows(replicate *r, size_t first, size_t count, const size_t *sources,
                           size_t source_count) {
    bf_batch_clear(&r->batch);
    for (size_t k = 0; k < source_count; k++) {
        for (size_t i = first; i < first + count; i++) {
            add_point(r, i, sources[k]);
        }
    }
    return bf_batch_complete(&r->batch, &r->error);
}

static variances variances_of(const double *a, const double *b, const double *mixed, size_t count) {
    bf_moments moments =
        bf_moments_merge(bf_moments_of(count, a, NULL), bf_moments_of(count, b, NULL));
    variances sums = {.whole = moments.squares / moments.count};
    for (size_t i = 0; i < count; i++) {
        double change = mixed[i] - a[i];
        sums.first_order += (b[i] - moments.mean) * change / (double)count;
        sums.total += change * change / (double)(2 * count);
    }
    return sums;
}

static bf_status report(replicate *r) {
    return r->reports ? bf_options_report(r->plan->options, "varying the inputs", &r->error)
                      : BF_OK;
}

static bf_status predict_means(replicate *r, bf_predictor *p, size_t source, double *values) {
    BF_TRY(report(r));
    for (size_t first = 0; first < r->plan->mean_rows; first += BATCH) {
        size_t count = bf_min(BATCH, r->plan->mean_rows - first);
        BF_TRY(load_rows(r, first, count, &source, 1));
        BF_TRY(bf_predictor_run(p, &r->batch.block, BF_WHOLE_VIEW, true, &r->error));
        for (size_t i = 0; i < count; i++) {
            values[first + i] = bf_expected_target(p, &r->batch.block, i, p->mean[i]);
        }
    }
    return BF_OK;
}

static bf_status sum_means(replicate *r) {
    size_t rows = r->plan->mean_rows;
    bf_predictor p;
    double *values = NULL;
    BF_TRY(bf_predictor_new(r->node, (bf_predictor_request){.capacity = BATCH}, &r->arena, &p,
                            &r->error));
    BF_TRY(BF_NEW(&r->arena, values, 3 * rows, &r->error));
    BF_TRY(predict_means(r, &p, FROM_A, values));
    BF_TRY(predict_means(r, &p, FROM_B, values + rows));
    for (size_t j = 0; j < r->plan->variations->count; j++) {
        BF_TRY(predict_means(r, &p, j, values + 2 * rows));
        r->of_mean[j] = variances_of(values, values + rows, values + 2 * rows, rows);
    }
    return BF_OK;
}

/* Gives the sums of the mean function, plus `scale` times the departures. It overwrites those. */
static variances sum_draw(replicate *r, const bf_predictor *p, double scale, double *departures) {
    size_t rows = r->plan->joint_rows;
    for (size_t i = 0; i < 3 * rows; i++) {
        departures[i] =
            bf_expected_target(p, &r->batch.block, i, p->mean[i] + scale * departures[i]);
    }
    return variances_of(departures, departures + rows, departures + 2 * rows, rows);
}

static bf_status sum_draws(replicate *r, bf_predictor *p, size_t input, bf_matrix draws) {
    BF_TRY(report(r));
    BF_TRY(load_rows(r, 0, r->plan->joint_rows, (const size_t[]){FROM_A, FROM_B, input}, 3));
    BF_TRY(
        bf_draw_departures(p, &r->batch.block, &r->random, bf_columns(draws, 0, DRAWS), &r->error));
    variances mean = sum_draw(r, p, 0, bf_at(draws, 0, DRAWS));
    for (size_t k = 0; k < DRAWS; k++) {
        double scale = isfinite(p->degrees)
                           ? sqrt(p->degrees / bf_random_chi_squared(&r->random, p->degrees))
                           : 1;
        variances own = sum_draw(r, p, scale, bf_at(draws, 0, k));
        r->changes[input * DRAWS + k] = (variances){own.first_order - mean.first_order,
                                                    own.total - mean.total, own.whole - mean.whole};
    }
    return BF_OK;
}

/* Each output is the function at one row of A, moved by that row's own share of the doubt. */
static bf_status draw_outputs(replicate *r, bf_predictor *p) {
    size_t rows = r->plan->output_rows;
    for (size_t first = 0; first < rows; first += BATCH) {
        size_t count = bf_min(BATCH, rows - first);
        BF_TRY(load_rows(r, first, count, &FROM_A, 1));
        BF_TRY(bf_predictor_run(p, &r->batch.block, BF_WHOLE_VIEW, true, &r->error));
        for (size_t i = 0; i < count; i++) {
            double place = *bf_at(r->sample, r->sample.rows - 1, first + i);
            double departure = sqrt(p->variance[i]) * bf_standard_quantile(place, p->degrees);
            double output = bf_expected_target(p, &r->batch.block, i, p->mean[i] + departure);
            r->outputs[first + i] = output;
            r->doubt += pow(output - bf_expected_target(p, &r->batch.block, i, p->mean[i]), 2) /
                        (double)rows;
        }
    }
    return BF_OK;
}

static bf_status make_sample(replicate *r) {
    const bf_variations *v = r->plan->variations;
    r->sample = bf_matrix_of(NULL, 2 * v->count + 1, r->plan->mean_rows);
    BF_TRY(BF_NEW(&r->arena, r->sample.data, r->sample.rows * r->sample.columns, &r->error));
    bf_quasi_random_points(&r->random, r->sample.columns, r->sample.rows, r->sample.data);
    for (size_t i = 0; i < r->sample.columns; i++) {
        for (size_t j = 0; j < 2 * v->count; j++) {
            double *cell = bf_at(r->sample, j, i);
            *cell = bf_variation_quantile(&v->items[j % v->count], *cell);
        }
    }
    return BF_COPY(&r->arena, r->point, v->held, bf_cell_count(&v->model->roles), &r->error);
}

static bf_status run_replicate(replicate *r) {
    const bf_variations *v = r->plan->variations;
    bf_predictor_request request = {.capacity = bf_max(BATCH, 3 * r->plan->joint_rows),
                                    .wants_spread = true};
    bf_predictor p;
    bf_matrix draws;
    BF_TRY(make_sample(r));
    BF_TRY(bf_batch_new(v->model, request.capacity, &r->arena, &r->batch, &r->error));
    BF_TRY(sum_means(r));
    BF_TRY(bf_predictor_new(r->node, request, &r->arena, &p, &r->error));
    BF_TRY(bf_matrix_new(3 * r->plan->joint_rows, DRAWS + 1, &r->arena, &draws, &r->error));
    for (size_t j = 0; j < v->count; j++) {
        BF_TRY(sum_draws(r, &p, j, draws));
    }
    return draw_outputs(r, &p);
}

static size_t rows_within(double affordable, size_t fewest, size_t most) {
    return (size_t)fmax((double)fewest, fmin(affordable, (double)most));
}

static plan make_plan(const bf_options *options, const bf_variations *variations) {
    const bf_member *lead = bf_lead(variations->model);
    bool has_kernel = bf_member_has_kernel(lead);
    double inputs = (double)variations->count;
    double width = (double)lead->resolved.basis.term_count +
                   (has_kernel ? lead->gp->problem.solver->prediction_cost(lead->gp) : 0);
    double spread_rows = SPREAD_BUDGET / (REPLICATES * width * width);
    plan p = {variations, options,
              .mean_rows = rows_within(MEAN_BUDGET / (REPLICATES * (inputs + 2) * width),
                                       FEWEST_MEAN_ROWS, MOST_MEAN_ROWS)};
    p.joint_rows =
        rows_within(spread_rows / (3 * inputs), FEWEST_JOINT_ROWS,
                    bf_min(p.mean_rows, has_kernel ? MOST_JOINT_ROWS : MOST_LINEAR_ROWS));
    p.output_rows = rows_within(spread_rows, FEWEST_MEAN_ROWS, p.mean_rows);
    return p;
}

/* Replicates under one node share their sums for the mean function. Each keeps as much of its own
 * error as their average has. */
static variances pooled_sums(const replicate *all, size_t index, size_t input) {
    variances own = all[index].of_mean[input];
    variances offset = {0};
    double count = 0;
    for (const replicate *r = all; r < all + REPLICATES; r++) {
        if (r->node == all[index].node) {
            offset.first_order += r->of_mean[input].first_order - own.first_order;
            offset.total += r->of_mean[input].total - own.total;
            offset.whole += r->of_mean[input].whole - own.whole;
            count++;
        }
    }
    double pull = (1 - 1 / sqrt(count)) / count;
    return (variances){own.first_order + pull * offset.first_order, own.total + pull * offset.total,
                       own.whole + pull * offset.whole};
}

static double share_of(double part, double whole) {
    return whole > 0 ? fmax(0, fmin(part / whole, 1)) : 0;
}

static void gather(const replicate *all, bf_sobol *sobol) {
    for (size_t index = 0; index < REPLICATES; index++) {
        sobol->model_sd = hypot(sobol->model_sd, sqrt(all[index].doubt / REPLICATES));
        for (size_t j = 0; j < sobol->total.columns; j++) {
            variances base = pooled_sums(all, index, j);
            for (size_t k = 0; k < DRAWS; k++) {
                variances change = all[index].changes[j * DRAWS + k];
                double whole = base.whole + change.whole;
                double total = share_of(base.total + change.total, whole);
                *bf_at(sobol->total, index * DRAWS + k, j) = total;
                *bf_at(sobol->first_order, index * DRAWS + k, j) =
                    fmin(total, share_of(base.first_order + change.first_order, whole));
            }
        }
    }
}

/* A team at a time, so that a cancelled call ends soon. */
static bf_status run_replicates(replicate *all, bf_error *error) {
    size_t team = bf_min(REPLICATES, (size_t)bf_threads_for(INFINITY));
    for (size_t first = 0; first < REPLICATES; first += team) {
        size_t end = bf_min(REPLICATES, first + team);
#pragma omp parallel for schedule(static) num_threads((int)team)
        for (size_t k = first; k < end; k++) {
            all[k].reports = bf_thread_index() == 0;
            all[k].status = run_replicate(&all[k]);
            bf_arena_free(&all[k].arena);
        }
        for (size_t k = first; k < end; k++) {
            if (all[k].status != BF_OK) {
                return BF_FAIL_FROM(error, all[k].status, &all[k].error);
            }
        }
    }
    return BF_OK;
}

bf_status bf_estimate_sobol(bf_call *call, const bf_variations *variations, bf_sobol *sobol) {
    bf_arena *arena = &call->scratch;
    size_t inputs = variations->count;
    size_t draws = (size_t)REPLICATES * DRAWS;
    plan p = make_plan(call->options, variations);
    replicate *all = NULL;
    *sobol = (bf_sobol){.output_count = REPLICATES * p.output_rows};
    BF_TRY(bf_matrix_new(draws, inputs, arena, &sobol->first_order, call->error));
    BF_TRY(bf_matrix_new(draws, inputs, arena, &sobol->total, call->error));
    BF_TRY(BF_NEW(arena, sobol->outputs, sobol->output_count, call->error));
    BF_TRY(BF_NEW(arena, all, REPLICATES, call->error));
    for (size_t k = 0; k < REPLICATES; k++) {
        all[k].plan = &p;
        all[k].node = bf_model_node_at(variations->model, NULL, ((double)k + 0.5) / REPLICATES);
        all[k].random =
            bf_random_start(bf_option_whole(call->options, "seed"), BF_STREAM_FUNCTION, k);
        all[k].outputs = sobol->outputs + k * p.output_rows;
        BF_TRY(BF_NEW(arena, all[k].of_mean, inputs, call->error));
        BF_TRY(BF_NEW(arena, all[k].changes, inputs * DRAWS, call->error));
    }
    BF_TRY(run_replicates(all, call->error));
    gather(all, sobol);
    return BF_OK;
}
