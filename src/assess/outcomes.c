#include "assess/outcomes.h"

#include "base/threads.h"
#include "gp/row_finder.h"
#include "gp/rows.h"

#include <math.h>

typedef struct {
    uint64_t sum;
    char padding[64]; /* keeps threads off one cache line */
} target_hash;

typedef struct {
    bf_outcome_pass *pass;
    bool leaves_out;
    double degrees;
    double half_width;
    bf_forecast *forecasts;
    target_hash *hashes;
    /* For a GP that leaves out its own rows; see mixture_without. */
    bf_matrix results;
    bf_matrix work;
    bf_row_finder finder;
    size_t found; /* rows, by the finder */
} visitor;

/* With leverage h, leaving a row out divides its miss by 1 - h, and takes miss^2 / (1 - h) from
 * the sum of squares behind an estimated noise. */
static bf_status leave_out(const bf_predictor *p, const bf_block *block, size_t i, double *miss,
                           double *scale, bf_error *error) {
    const bf_posterior *posterior = &p->model->posterior;
    const double *loadings = bf_at(p->loadings, 0, i);
    double noise = hypot(p->noise, block->values[BF_NOISE][i]);
    double weighting = isnan(p->model->resolved.common_noise) ? 1 : noise;
    double relative_variance = bf_simd()->dot(p->loadings.rows, loadings, loadings) /
                               pow(posterior->map_noise * weighting, 2);
    double removed = fmin(1, block->values[BF_COUNT][i]);
    double kept = 1 - removed * relative_variance;
    if (!(kept > 1e-13)) {
        return BF_FAIL(error, BF_ERROR_DATA,
                       "%s %zu alone determines part of the model, so it cannot be left out",
                       block->place_word, block->places[i]);
    }
    if (posterior->square_count > removed) {
        double rest = fmax(0, posterior->squares - removed * *miss * *miss / kept);
        noise *= sqrt(rest / posterior->squares * posterior->square_count /
                      (posterior->square_count - removed));
    }
    *miss /= kept;
    *scale = noise * sqrt(1 + (p->rank > 0 ? relative_variance / kept : 0));
    return BF_OK;
}

/* The same for a sparse GP's regression on its features. The variance that they miss stays. */
static void leave_out_of_sparse(const bf_predictor *p, const bf_block *block, size_t i,
                                double *miss, double *scale) {
    const double *loadings = bf_at(p->loadings, 0, i);
    double fitted = p->model->gp->problem.solver->streaming->fitted_variance(&p->query, i) +
                    bf_simd()->dot(p->rank, loadings, loadings);
    double leverage = fitted / pow(bf_predictor_noise(p, block, i), 2);
    double kept = fmax(BF_LEAST_PIVOT, 1 - fmin(1, block->values[BF_COUNT][i]) * leverage);
    *miss /= kept;
    *scale = sqrt(*scale * *scale + fitted * (1 / kept - 1));
}

static bf_status leave_out_of_forecast(bf_forecast *f, const bf_block *block, size_t i,
                                       bf_error *error) {
    double *center = bf_at(f->centers, 0, i);
    double *scale = bf_at(f->noisy_scales, 0, i);
    double miss = block->values[BF_TARGET][i] - *center;
    if (f->model->gp != NULL) {
        leave_out_of_sparse(&f->predictor, block, i, &miss, scale);
    } else {
        BF_TRY(leave_out(&f->predictor, block, i, &miss, scale, error));
    }
    *center = block->values[BF_TARGET][i] - miss;
    return BF_OK;
}

static bf_status hash_block(void *context, const bf_block *block, size_t worker, bf_error *error) {
    (void)error;
    ((visitor *)context)->hashes[worker].sum += bf_target_hash(block);
    return BF_OK;
}

static bf_status visit_block(void *context, const bf_block *block, size_t worker, bf_error *error) {
    const visitor *v = context;
    bf_forecast *f = &v->forecasts[worker];
    BF_TRY(bf_forecast_run(f, block, BF_WHOLE_VIEW, true, error));
    for (size_t i = 0; i < block->inputs.rows; i++) {
        bf_status status = v->leaves_out ? leave_out_of_forecast(f, block, i, error) : BF_OK;
        if (status != BF_OK && v->pass->skips_vital_rows) {
            continue;
        }
        BF_TRY(status);
        bf_outcome outcome = {.row = block->rows[i],
                              .count = block->values[BF_COUNT][i],
                              .value = bf_plain_target(block)[i],
                              .has_unseen_level = bf_first_unseen(&f->model->roles.inputs,
                                                                  block->inputs, i) != SIZE_MAX,
                              .predicted = bf_forecast_at(f, i, false),
                              .half_width = v->half_width};
        outcome.predicted.degrees = v->degrees;
        v->pass->visit(v->pass->context, worker, &outcome);
    }
    return hash_block(context, block, worker, error);
}

/* Other rows may have the same targets, as a second set of standards does. */
static bool have_own_ranges(const bf_outcome_pass *pass) {
    const bf_model *model = pass->model;
    bool have = true;
    for (size_t d = 0; d < model->roles.inputs.count; d++) {
        bf_range range = bf_screen_range(&pass->rows.census.screens[d]);
        double slack = 1e-9 * (range.high - range.low);
        have &= model->roles.inputs.items[d].type == BF_COLUMN_CATEGORY ||
                (fabs(range.low - model->ranges[d].low) <= slack &&
                 fabs(range.high - model->ranges[d].high) <= slack);
    }
    return have;
}

static bf_status scan(bf_call *call, visitor *v, bf_pass pass, bool *are_own) {
    uint64_t hash = 0;
    pass.context = v;
    BF_TRY(BF_NEW(&call->scratch, v->hashes, pass.workers, call->error));
    BF_TRY(bf_rows_scan(&v->pass->rows, &pass, call->error));
    for (size_t w = 0; w < pass.workers; w++) {
        hash += v->hashes[w].sum;
    }
    *are_own = hash == v->pass->model->summary.hash && have_own_ranges(v->pass);
    return BF_OK;
}

static bf_status fail_with_others(bf_error *error) {
    return BF_FAIL(error, BF_ERROR_DATA,
                   "--loo needs the rows that the model was fitted to, and these are others");
}

static bf_status scan_own(bf_call *call, visitor *v, bf_pass pass) {
    bool are_own = false;
    BF_TRY(scan(call, v, pass, &are_own));
    if (v->leaves_out && !are_own) {
        return fail_with_others(call->error);
    }
    return BF_OK;
}

static bf_pass serial_pass(bf_status (*visit)(void *, const bf_block *, size_t, bf_error *)) {
    return (bf_pass){.visit = visit, .workers = 1, .block_rows = BF_BLOCK_ROWS};
}

static void set_degrees(visitor *v, double degrees, const bf_options *options) {
    v->degrees = degrees;
    v->half_width = bf_student_half_width(bf_option_number(options, "level"), degrees);
}

static bf_status visit_given_rows(bf_call *call, visitor *v) {
    const bf_model *model = v->pass->model;
    bf_pass pass = {.visit = visit_block};
    BF_TRY(bf_forecasts_for_pass(call, model, &v->pass->rows,
                                 (bf_predictor_request){.wants_spread = true}, &pass,
                                 &v->forecasts));
    double degrees = v->forecasts->predictor.degrees;
    if (v->leaves_out) {
        bool is_flat = model->posterior.prior.centered.columns == 0;
        degrees = fmax(degrees - 1, is_flat ? 0 : BF_LEAST_DEGREES);
    }
    set_degrees(v, degrees, call->options);
    return scan_own(call, v, pass);
}

/* Without the row, each member's weight is divided by the density that it gave the row. `results`
 * has a column of errors and one of variances for each member, and `work` three columns. */
static bf_mixture mixture_without(const bf_model *model, bf_matrix results, size_t row,
                                  bf_matrix work) {
    const bf_block *rows = &model->gp->rows;
    double *weights = bf_at(work, 0, 0);
    double removed = fmin(1, rows->values[BF_COUNT][row]);
    for (size_t k = 0; k < work.rows; k++) {
        double error = *bf_at(results, row, 2 * k);
        double sd = sqrt(*bf_at(results, row, 2 * k + 1));
        double surprise = work.rows > 1 && sd > 0 ? pow(error / sd, 2) / 2 + log(sd) : 0;
        weights[k] = log(bf_member_weight(model, k)) + removed * surprise;
        *bf_at(work, k, 1) = rows->values[BF_TARGET][row] - error;
        *bf_at(work, k, 2) = sd;
    }
    bf_weights_from_logs(work.rows, weights, 1);
    return (bf_mixture){work.rows,         weights,
                        bf_at(work, 0, 1), bf_at(work, 0, 2),
                        INFINITY,          bf_option_flag(model->definition, "log_target")};
}

static bf_status leave_out_own_rows(bf_call *call, visitor *v) {
    const bf_model *model = v->pass->model;
    size_t members = bf_member_count(model);
    size_t most = bf_option_given(call->options, "loo_rows")
                      ? bf_max(1, bf_option_whole(call->options, "loo_rows"))
                      : SIZE_MAX;
    BF_TRY(bf_matrix_new(bf_model_kept_row_count(model), 2 * members, &call->scratch, &v->results,
                         call->error));
    BF_TRY(bf_matrix_new(members, 3, &call->scratch, &v->work, call->error));
    bf_matrix_fill(bf_columns(v->results, 1, 1), -1);
    for (size_t k = 0; k < members; k++) {
        BF_TRY(bf_gp_leave_some_out(bf_member(model, k)->gp, most, bf_at(v->results, 0, 2 * k),
                                    bf_at(v->results, 0, 2 * k + 1), call->error));
    }
    set_degrees(v, INFINITY, call->options);
    return BF_OK;
}

/* Visits one of the GP's own rows, if it was left out, as the caller's `row`. */
static void visit_own_row(const visitor *v, size_t own, size_t row, double count) {
    const bf_model *model = v->pass->model;
    if (*bf_at(v->results, own, 1) == -1) {
        return;
    }
    bf_outcome outcome = {.row = row,
                          .count = count,
                          .value = model->gp->rows.values[BF_TARGET][own],
                          .predicted = mixture_without(model, v->results, own, v->work),
                          .half_width = v->half_width};
    outcome.value = outcome.predicted.is_log ? exp(outcome.value) : outcome.value;
    v->pass->visit(v->pass->context, 0, &outcome);
}

static bf_status visit_own_rows(bf_call *call, visitor *v) {
    BF_TRY(leave_out_own_rows(call, v));
    for (size_t i = 0; i < v->results.rows; i++) {
        visit_own_row(v, i, i, v->pass->model->gp->rows.values[BF_COUNT][i]);
    }
    return BF_OK;
}

static bf_status visit_own_block(void *context, const bf_block *block, size_t worker,
                                 bf_error *error) {
    const visitor *v = context;
    for (size_t i = 0; i < block->inputs.rows; i++) {
        size_t own = bf_find_row(&v->finder, block, i);
        if (own == SIZE_MAX) {
            return fail_with_others(error);
        }
        visit_own_row(v, own, block->rows[i], block->values[BF_COUNT][i]);
    }
    return hash_block(context, block, worker, error);
}

bf_status bf_outcomes_check(const bf_call *call, const bf_model *model, const bf_table *data) {
    const char *fault = NULL;
    if (model->summary.target.count == 0) {
        fault = "this model is a prior, which has no target to score";
    } else if (data == NULL && !bf_option_flag(call->options, "loo")) {
        fault = "there are no rows to score: give them, or use --loo";
    } else if (data == NULL && model->gp == NULL) {
        fault = "a linear model keeps no rows, so --loo needs its training rows as the data";
    }
    return fault == NULL ? BF_OK : BF_FAIL(call->error, BF_ERROR_USAGE, "%s", fault);
}

bf_status bf_outcomes_visit(bf_call *call, bf_outcome_pass *pass) {
    const bf_model *model = pass->model;
    visitor v = {.pass = pass, .leaves_out = bf_option_flag(call->options, "loo")};
    if (pass->data == NULL) {
        return visit_own_rows(call, &v);
    }
    BF_TRY(
        bf_call_bind(call, model, pass->data, v.leaves_out ? BF_TO_FIT : BF_TO_SCORE, &pass->rows));
    if (!v.leaves_out || model->gp == NULL || bf_gp_has_sample(model->gp)) {
        return visit_given_rows(call, &v);
    }
    BF_TRY(leave_out_own_rows(call, &v));
    BF_TRY(bf_row_finder_new(&model->gp->rows, &call->scratch, &v.finder, call->error));
    return scan_own(call, &v, serial_pass(visit_own_block));
}

static bf_status find_block(void *context, const bf_block *block, size_t worker, bf_error *error) {
    visitor *v = context;
    for (size_t i = 0; v->finder.rows != NULL && i < block->inputs.rows; i++) {
        v->found += bf_find_row(&v->finder, block, i) != SIZE_MAX;
    }
    return hash_block(context, block, worker, error);
}

static bf_status recognise(bf_call *call, bf_outcome_pass *pass, bool *answer, size_t *kept) {
    const bf_model *model = pass->model;
    visitor v = {.pass = pass};
    BF_TRY(bf_outcomes_check(call, model, pass->data));
    BF_TRY(bf_call_bind(call, model, pass->data, BF_TO_SCORE, &pass->rows));
    BF_TRY(model->gp != NULL
               ? bf_row_finder_new(&model->gp->rows, &call->scratch, &v.finder, call->error)
               : BF_OK);
    BF_TRY(scan(call, &v, serial_pass(find_block), answer));
    if (kept != NULL) {
        *kept = v.found;
    }
    return BF_OK;
}

bf_status bf_model_was_fitted_to(const bf_model *model, const bf_table *data, bool *answer,
                                 size_t *kept, bf_error *error) {
    BF_TRY(BF_REQUIRE(model != NULL && data != NULL && answer != NULL, error));
    bf_call call = bf_call_begin(NULL, error);
    bf_outcome_pass pass = {.model = model, .data = data};
    return bf_call_end(&call, recognise(&call, &pass, answer, kept), NULL);
}
