/* The table of the chosen runs, with what the model expects of each, and their summary. */
#include "decide/suggest/suggest.h"

#include "frame/run_columns.h"
#include "predict/marginals.h"

enum {
    BATCH = 64,
    INTEGRAL_STEPS = 64, /* Simpson's rule then has an improvement to about five digits */
    MOST_DRAWN_INPUTS = 6,
    MOST_DRAWN_ROWS = 500
};

/* In the order of BF_RUN_RESULTS. */
enum {
    MEAN,
    SD,
    LOWER,
    UPPER,
    IMPROVEMENT
};

/* In sds of the function, beyond which it has no probability worth adding. */
static const double REACH = 8;

typedef struct {
    const bf_campaign *c;
    bf_batch batch;
    bf_marginals marginals;
    bf_interval interval;
    double record; /* the leader's value of the function, or its root mean square miss */
    double *results[BF_RUN_RESULT_COUNT];
} report;

static bf_status predict(report *r, bf_matrix points) {
    BF_TRY(bf_batch_load(&r->batch, points, r->c->call->error));
    return bf_marginals_run(&r->marginals, &r->batch.block, BF_WHOLE_VIEW, true, r->c->call->error);
}

static bf_status open_report(report *r) {
    const bf_campaign *c = r->c;
    bf_call *call = c->call;
    bf_predictor_request request = {.capacity = BATCH, .wants_spread = true};
    BF_TRY(bf_batch_new(c->model, BATCH, &call->scratch, &r->batch, call->error));
    BF_TRY(bf_marginals_new(c->model, request, &call->scratch, &r->marginals, call->error));
    r->interval = bf_central_interval(bf_option_number(call->options, "level"),
                                      r->marginals.members->predictor.degrees);
    if (c->leaders.columns > 0) {
        BF_TRY(predict(r, bf_columns(c->leaders, 0, 1)));
        bf_predictive function = bf_marginal(&r->marginals, 0, true);
        double mean = bf_predictive_mean(&function);
        r->record = c->goal == BF_AIM ? hypot(mean - c->aim, bf_predictive_sd(&function)) : mean;
    }
    return BF_OK;
}

/* Returns the probability that the function improves on the record by more than that. */
static double chance_of_gain(const report *r, const bf_predictive *function, double gain) {
    const bf_campaign *c = r->c;
    if (c->goal != BF_AIM) {
        double side = c->goal == BF_MINIMIZE ? -1 : 1;
        return bf_predictive_tail(function, r->record + side * gain, side);
    }
    double miss = r->record - gain;
    return bf_predictive_tail(function, c->aim - miss, 1) -
           bf_predictive_tail(function, c->aim + miss, 1);
}

/* It is the integral of that probability, which is 1 up to `sure` and 0 from `most` on. */
static double expected_improvement(const report *r, const bf_predictive *function) {
    const bf_campaign *c = r->c;
    double mean = bf_predictive_mean(function);
    double sd = bf_predictive_sd(function);
    double usual = c->goal == BF_AIM        ? r->record - fabs(mean - c->aim)
                   : c->goal == BF_MINIMIZE ? r->record - mean
                                            : mean - r->record;
    double sure = fmax(0, usual - REACH * sd);
    double most = fmin(fmax(0, usual) + REACH * sd, c->goal == BF_AIM ? r->record : INFINITY);
    double step = (most - sure) / INTEGRAL_STEPS;
    double sum = 0;
    for (size_t k = 0; k <= INTEGRAL_STEPS; k++) {
        double weight = k == 0 || k == INTEGRAL_STEPS ? 1 : k % 2 == 1 ? 4 : 2;
        sum += weight * chance_of_gain(r, function, sure + (double)k * step);
    }
    return sure + sum * step / 3;
}

static bf_status predict_runs(report *r) {
    bf_matrix runs = bf_chosen_runs(r->c);
    for (size_t i = 0; i < runs.columns; i++) {
        if (i % BATCH == 0) {
            BF_TRY(predict(r, bf_columns(runs, i, bf_min(BATCH, runs.columns - i))));
        }
        bf_predictive predictive = bf_marginal(&r->marginals, i % BATCH, false);
        r->results[MEAN][i] = bf_predictive_mean(&predictive);
        r->results[SD][i] = bf_predictive_sd(&predictive);
        r->results[LOWER][i] = bf_predictive_quantile(&predictive, r->interval.lower);
        r->results[UPPER][i] = bf_predictive_quantile(&predictive, r->interval.upper);
        predictive = bf_marginal(&r->marginals, i % BATCH, true);
        r->results[IMPROVEMENT][i] =
            r->c->goal != BF_EXPLORE ? r->c->size * expected_improvement(r, &predictive) : NAN;
    }
    return BF_OK;
}

/* A candidate may have levels that the model lacks, so its cells come from its own table. */
static bf_status add_input_column(const bf_campaign *c, size_t k) {
    const bf_table *candidates = c->candidates;
    bf_call *call = c->call;
    bf_matrix runs = bf_chosen_runs(c);
    const bf_roles *roles = c->space.roles;
    bf_input like = k < roles->inputs.count ? roles->inputs.items[k]
                                            : (bf_input){.name = bf_roles_column(roles, k)};
    bf_column source = {.values = bf_at(runs, k, 0), .stride = (ptrdiff_t)runs.stride};
    bool is_listed = candidates != NULL && bf_table_has(candidates, like.name);
    double *values = NULL;
    if (is_listed) {
        size_t index = 0;
        BF_TRY(bf_table_find(candidates, like.name, &index, call->error));
        source = candidates->columns[index];
        like.type = source.type;
        like.levels = (bf_strings){(const char **)source.levels, source.level_count};
    }
    BF_TRY(bf_add_result_column(call->table, &like, &values, call->error));
    for (size_t i = 0; i < runs.columns; i++) {
        values[i] = bf_cell(&source, is_listed ? c->chosen_rows[i] : i);
    }
    return BF_OK;
}

/* The inputs are followed by any other column that is held, and by the target, which is left to
 * fill in.
 */
static bf_status make_table(report *r) {
    const bf_campaign *c = r->c;
    bf_call *call = c->call;
    double *target = NULL;
    BF_TRY(bf_table_new(c->wanted, &call->table, call->error));
    for (size_t k = 0; k < bf_cell_count(c->space.roles); k++) {
        if (k < c->space.count || !isnan(c->held[k])) {
            BF_TRY(add_input_column(c, k));
        }
    }
    BF_TRY(bf_add_result_column(call->table,
                                &(bf_input){.name = c->space.roles->columns[BF_TARGET]}, &target,
                                call->error));
    for (size_t k = 0; k < BF_RUN_RESULT_COUNT; k++) {
        BF_TRY(bf_add_result_column(call->table, &(bf_input){.name = BF_RUN_RESULTS[k]},
                                    &r->results[k], call->error));
    }
    return BF_OK;
}

/* Adds the function along one input, through the first run. */
static bf_status put_slice(report *r, size_t input, bf_summary *summary, json_t *object) {
    const bf_campaign *c = r->c;
    const bf_dimension *d = &c->space.dimensions[input];
    size_t count = (size_t)fmin(BATCH, d->is_category ? bf_value_count(d) : BATCH);
    double values[4][BATCH];
    bf_matrix points;
    BF_TRY(bf_matrix_new(c->open.rows, count, &c->call->scratch, &points, c->call->error));
    for (size_t i = 0; i < count; i++) {
        bf_matrix_copy(bf_columns(c->open, c->first_chosen, 1), bf_columns(points, i, 1));
        values[0][i] = *bf_at(points, input, i) =
            d->is_category ? d->choices[i] : bf_value_at(d, (double)i / (BATCH - 1));
    }
    BF_TRY(predict(r, points));
    for (size_t i = 0; i < count; i++) {
        bf_predictive function = bf_marginal(&r->marginals, i, true);
        values[1][i] = c->size * bf_predictive_mean(&function);
        values[2][i] = c->size * bf_predictive_quantile(&function, r->interval.lower);
        values[3][i] = c->size * bf_predictive_quantile(&function, r->interval.upper);
    }
    static const char *const KEYS[] = {"x", "mean", "lower", "upper"};
    for (size_t k = 0; k < BF_LENGTH(KEYS); k++) {
        bf_put_numbers(summary, object, KEYS[k], values[k], count, 1);
    }
    return BF_OK;
}

/* Many points are thinned evenly. */
static void put_cells(bf_summary *summary, json_t *object, const char *key, bf_matrix points,
                      size_t input) {
    size_t step = 1 + points.columns / MOST_DRAWN_ROWS;
    bf_put_numbers(summary, object, key, bf_at(points, input, 0),
                   (points.columns + step - 1) / step, step * points.stride);
}

static bf_status put_curves(report *r, bf_summary *summary) {
    const bf_campaign *c = r->c;
    json_t *axes = bf_summary_set(summary, "axes", json_array());
    size_t varying = 0;
    for (size_t j = 0; j < c->space.count; j++) {
        const bf_dimension *d = &c->space.dimensions[j];
        if (bf_value_count(d) == 1 || varying++ >= MOST_DRAWN_INPUTS) {
            continue;
        }
        json_t *object = bf_summary_put(summary, axes, NULL, json_object());
        bf_put_axis(summary, object, &c->space.roles->inputs.items[j]);
        bf_summary_put(summary, object, "has_log_spacing", json_boolean(!isnan(d->origin)));
        put_cells(summary, object, "runs", bf_chosen_runs(c), j);
        put_cells(summary, object, "done", c->done, j);
        put_cells(summary, object, "pending", bf_columns(c->open, 0, c->first_chosen), j);
        if (c->model != NULL) {
            BF_TRY(put_slice(r, j, summary, object));
        }
    }
    bf_summary_set(summary, "varying_inputs", bf_json_count((double)varying));
    return BF_OK;
}

static void put_fields(const report *r, bf_summary *summary) {
    const bf_campaign *c = r->c;
    bf_put_heading(c->call, summary, "suggest", c->space.roles->columns[BF_TARGET]);
    bf_summary_set(summary, "goal",
                   bf_json_text(c->model != NULL ? BF_GOAL_OPTIONS[c->goal] : "design"));
    bf_summary_set(summary, "aim", bf_json_number(c->size * c->aim));
    bf_summary_set(
        summary, "best",
        bf_json_number(c->leaders.columns > 0 && c->goal != BF_AIM ? c->size * r->record : NAN));
    bf_summary_set(summary, "runs", bf_json_count((double)c->wanted));
    bf_summary_set(summary, "pending", bf_json_count((double)c->first_chosen));
    json_t *rows = bf_summary_set(summary, "candidate_rows", json_array());
    for (size_t i = 0; c->pool.rows != NULL && i < c->wanted; i++) {
        bf_summary_put(summary, rows, NULL, bf_json_count((double)c->chosen_rows[i] + 1));
    }
}

bf_status bf_report_runs(const bf_campaign *c, bf_strings warnings, bf_summary **summary) {
    report r = {.c = c};
    BF_TRY(make_table(&r));
    if (c->model != NULL) {
        BF_TRY(open_report(&r));
        BF_TRY(predict_runs(&r));
    }
    BF_TRY(bf_warn_of_runs(c, &warnings));
    BF_TRY(bf_summary_new(summary, c->call->error));
    put_fields(&r, *summary);
    bf_summary_put_strings(*summary, "warnings", &warnings);
    return bf_option_flag(c->call->options, "curves") ? put_curves(&r, *summary) : BF_OK;
}
