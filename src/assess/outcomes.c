#include "assess/outcomes.h"

#include "assess/folds.h"
#include "assess/left_out.h"
#include "frame/stream.h"
#include "gp/row_finder.h"
#include "model/by.h"

#include <math.h>

/* Of an input's range: how far the ends of the same rows may differ, once written and read. */
static const double RANGE_SLACK = 1e-9;

/* Each fold costs a fit. Beyond these, a fold of many groups lacks only a twentieth of the rows. */
enum {
    MOST_GROUPS_ALONE = 100,
    FOLDS = 20
};

typedef struct {
    uint64_t sum;
    char padding[64]; /* keeps threads off one cache line */
} target_hash;

/* The arrays go by worker. */
typedef struct {
    bf_outcome_pass *pass;
    bf_interval interval;
    bf_marginals *marginals; /* for new rows */
    bf_left_out *left_out;   /* for the model's own */
    target_hash *hashes;

    /* For recognising rows. */
    bf_row_finder finder;
    size_t found;
} visitor;

static void set_interval(visitor *v, const bf_options *options, double degrees) {
    v->interval = bf_central_interval(bf_option_number(options, "level"), degrees);
}

double bf_outcome_log_density(const bf_outcome *outcome) {
    return outcome->side != 0
               ? bf_predictive_log_beyond(&outcome->predicted, outcome->value, outcome->side)
               : bf_predictive_log_density(&outcome->predicted, outcome->value);
}

double bf_outcome_z_score(const bf_outcome *outcome) {
    bf_random random = bf_random_start(0, BF_STREAM_RESIDUAL, outcome->row);
    return bf_predictive_z_score(&outcome->predicted, outcome->value, outcome->side,
                                 bf_random_uniform(&random));
}

bf_outcome bf_outcome_of(const bf_model *model, const bf_block *block, size_t i) {
    const bf_likelihood *likelihood = &bf_lead(model)->likelihood;
    return (bf_outcome){
        .row = block->rows[i],
        .count = block->values[BF_COUNT][i],
        .value = block->observed != NULL
                     ? block->observed[i]
                     : bf_likelihood_unwarp(likelihood, block->values[BF_TARGET][i]),
        .side = likelihood->has_sizes ? 0 : block->values[BF_DETAIL][i],
        .has_unseen_level = bf_first_unseen(&model->roles.inputs, block->inputs, i) != SIZE_MAX};
}

static void visit_row(const visitor *v, size_t worker, const bf_block *block, size_t i,
                      bf_predictive predicted) {
    bf_outcome outcome = bf_outcome_of(v->pass->model, block, i);
    outcome.predicted = predicted;
    outcome.interval = &v->interval;
    v->pass->visit(v->pass->context, worker, &outcome);
}

static bf_left_out_request left_out_request(const bf_options *options, size_t capacity) {
    bool is_capped = bf_option_given(options, "loo_rows");
    return (bf_left_out_request){
        capacity, is_capped ? bf_max(1, bf_option_whole(options, "loo_rows")) : SIZE_MAX, false};
}

/* ---- Whether a table holds the model's rows ---- */

/* Other rows may have the same targets, as a second set of standards does. */
static bool have_own_ranges(const bf_outcome_pass *pass) {
    const bf_model *model = pass->model;
    bool have = true;
    for (size_t d = 0; d < model->roles.inputs.count; d++) {
        bf_range range = bf_screen_range(&pass->rows.census.screens[d]);
        double slack = RANGE_SLACK * (range.high - range.low);
        have &= model->roles.inputs.items[d].type == BF_COLUMN_CATEGORY ||
                (fabs(range.low - model->ranges[d].low) <= slack &&
                 fabs(range.high - model->ranges[d].high) <= slack);
    }
    return have;
}

/* Runs a pass whose visit adds each block to its worker's hash. */
static bf_status scan(bf_call *call, visitor *v, bf_pass pass, bool *are_own) {
    uint64_t hash = 0;
    pass.context = v;
    BF_TRY(BF_NEW(&call->scratch, v->hashes, pass.workers, call->error));
    BF_TRY(bf_rows_scan(&v->pass->rows, &pass, call->error));
    for (size_t w = 0; w < pass.workers; w++) {
        hash += v->hashes[w].sum;
    }
    *are_own = hash == bf_lead(v->pass->model)->statistics.hash && have_own_ranges(v->pass);
    return BF_OK;
}

static bf_status recognise_block(void *context, const bf_block *block, size_t worker,
                                 bf_error *error) {
    visitor *v = context;
    (void)error;
    for (size_t i = 0; v->finder.rows != NULL && i < block->inputs.rows; i++) {
        v->found += bf_find_row(&v->finder, block, i) != SIZE_MAX;
    }
    v->hashes[worker].sum += bf_target_hash(block);
    return BF_OK;
}

static bf_status recognise(bf_call *call, bf_outcome_pass *pass, bool *answer, size_t *kept) {
    const bf_member *lead = bf_lead(pass->model);
    visitor v = {.pass = pass};
    BF_TRY(bf_outcomes_check(call, pass->model, pass->data));
    BF_TRY(bf_call_bind(call, pass->model, pass->data, BF_TO_SCORE, &pass->rows));
    if (bf_model_kept_row_count(pass->model) > 0) {
        BF_TRY(bf_row_finder_new(&lead->gp->rows, lead->spec.has_noise_column, &call->scratch,
                                 &v.finder, call->error));
    }
    BF_TRY(scan(call, &v,
                (bf_pass){.visit = recognise_block, .workers = 1, .block_rows = BF_BLOCK_ROWS},
                answer));
    if (kept != NULL) {
        *kept = v.found;
    }
    return BF_OK;
}

bf_status bf_model_was_fitted_to(const bf_model *model, const bf_table *data, bool *answer,
                                 size_t *kept, bf_error *error) {
    BF_TRY(BF_REQUIRE(model != NULL && data != NULL && answer != NULL, error));
    BF_TRY(bf_require_one_model(model, "recognising rows", error));
    bf_call call = bf_call_begin(NULL, error);
    bf_outcome_pass pass = {.model = model, .data = data};
    return bf_call_end(&call, recognise(&call, &pass, answer, kept), NULL);
}

/* ---- New rows ---- */

static bf_status visit_new_block(void *context, const bf_block *block, size_t worker,
                                 bf_error *error) {
    const visitor *v = context;
    bf_marginals *marginals = &v->marginals[worker];
    BF_TRY(bf_marginals_run(marginals, block, BF_WHOLE_VIEW, true, error));
    for (size_t i = 0; i < block->inputs.rows; i++) {
        visit_row(v, worker, block, i, bf_marginal(marginals, i, false));
    }
    return BF_OK;
}

static bf_status visit_new_rows(bf_call *call, visitor *v) {
    bf_rows *rows = &v->pass->rows;
    bf_pass pass = {.visit = visit_new_block, .context = v};
    BF_TRY(bf_call_bind(call, v->pass->model, v->pass->data, BF_TO_SCORE, rows));
    BF_TRY(bf_marginals_for_pass(call, v->pass->model, rows,
                                 (bf_predictor_request){.wants_spread = true}, &pass,
                                 &v->marginals));
    set_interval(v, call->options, v->marginals->members->predictor.degrees);
    return bf_rows_scan(rows, &pass, call->error);
}

bf_status bf_visit_new_rows(bf_call *call, bf_outcome_pass *pass) {
    return visit_new_rows(call, &(visitor){.pass = pass});
}

/* ---- The model's rows, from a table ---- */

static bf_status leave_out_block(void *context, const bf_block *block, size_t worker,
                                 bf_error *error) {
    const visitor *v = context;
    BF_TRY(bf_left_out_run(&v->left_out[worker], block, error));
    for (size_t i = 0; i < block->inputs.rows; i++) {
        bf_predictive predicted;
        bf_status status = bf_left_out_at(&v->left_out[worker], block, i, &predicted, error);
        if (status != BF_OK && !v->pass->skips_vital_rows) {
            return status;
        }
        if (status == BF_OK && predicted.count > 0) {
            visit_row(v, worker, block, i, predicted);
        }
    }
    v->hashes[worker].sum += bf_target_hash(block);
    return BF_OK;
}

static bf_status leave_out_given_rows(bf_call *call, visitor *v) {
    const bf_model *model = v->pass->model;
    bf_pass pass = {.visit = leave_out_block};
    BF_TRY(bf_call_bind(call, model, v->pass->data, BF_TO_FIT, &v->pass->rows));
    bf_size_prediction_pass(model, &v->pass->rows, &(bf_predictor_request){.wants_spread = true},
                            &pass);
    for (size_t k = 0; k < model->member_count; k++) {
        pass.workers = bf_member_holds_rows(model->members[k]) ? 1 : pass.workers;
    }
    BF_TRY(BF_NEW(&call->scratch, v->left_out, pass.workers, call->error));
    for (size_t w = 0; w < pass.workers; w++) {
        BF_TRY(bf_left_out_new(call, model, left_out_request(call->options, pass.block_rows),
                               &v->left_out[w]));
    }
    set_interval(v, call->options, v->left_out->degrees);
    bool are_own = false;
    BF_TRY(scan(call, v, pass, &are_own));
    return are_own ? BF_OK : bf_fail_with_other_rows(call->error);
}

/* ---- The rows that the model keeps ---- */

static bf_status leave_out_kept_rows(bf_call *call, visitor *v) {
    const bf_member *lead = bf_lead(v->pass->model);
    const bf_block *rows = &lead->gp->rows;
    bf_left_out left_out;
    BF_TRY(bf_left_out_new(call, v->pass->model, left_out_request(call->options, 0), &left_out));
    set_interval(v, call->options, left_out.degrees);
    for (size_t i = 0; i < rows->inputs.rows; i++) {
        bf_outcome outcome = bf_outcome_of(v->pass->model, rows, i);
        outcome.row = i;
        outcome.predicted = bf_left_out_own(&left_out, i);
        outcome.interval = &v->interval;
        if (outcome.predicted.count > 0) {
            v->pass->visit(v->pass->context, 0, &outcome);
        }
    }
    return BF_OK;
}

/* ---- Whole groups ---- */

/* Reads the data into memory with the groups' column, and checks that they are the model's rows. */
static bf_status read_own_rows(bf_call *call, visitor *v, const char *column) {
    bf_outcome_pass *pass = v->pass;
    size_t index = 0;
    bool are_own = false;
    BF_TRY(bf_call_bind(call, pass->model, pass->data, BF_TO_FIT, &pass->rows));
    BF_TRY(bf_table_choose(pass->data, column, &index, call->error));
    if (pass->data->next != NULL) {
        pass->rows.wanted[index] = true;
        BF_TRY(bf_table_collect(pass->data, pass->rows.wanted, &call->table, call->error));
        pass->rows.table = call->table;
    }
    BF_TRY(scan(call, v,
                (bf_pass){.visit = recognise_block, .workers = 1, .block_rows = BF_BLOCK_ROWS},
                &are_own));
    return are_own ? BF_OK
                   : BF_FAIL(call->error, BF_ERROR_DATA,
                             "--loo-by needs the rows that the model was fitted to, and these are "
                             "others");
}

static bf_status leave_out_groups(bf_call *call, visitor *v) {
    bf_outcome_pass *pass = v->pass;
    const bf_table *given = pass->data;
    bf_fold_request request = {bf_option_text(call->options, "loo_by"), MOST_GROUPS_ALONE, FOLDS,
                               SIZE_MAX};
    if (given != NULL) {
        BF_TRY(read_own_rows(call, v, request.column));
        pass->data = pass->rows.table;
    }
    bf_status status = bf_visit_folds(call, request, pass);
    pass->data = pass->rows.table = given; /* which has the reader's warnings */
    return status;
}

bf_status bf_outcomes_check(const bf_call *call, const bf_model *model, const bf_table *data) {
    const char *fault = NULL;
    bool has_folds = bf_option_given(call->options, "loo_by");
    if (bf_model_row_count(model) == 0) {
        fault = "this model is a prior, which has no target to score";
    } else if (has_folds && (bf_option_flag(call->options, "loo") ||
                             bf_option_given(call->options, "loo_rows"))) {
        fault = "--loo leaves out rows and --loo-by whole groups: give one";
    } else if (has_folds && data == NULL &&
               (bf_model_kept_row_count(model) == 0 || !bf_member_holds_rows(bf_lead(model)))) {
        fault = "this model does not keep its rows, so --loo-by needs them as the data";
    } else if (data == NULL && !has_folds && !bf_option_flag(call->options, "loo")) {
        fault = "there are no rows to score: give them, or use --loo";
    } else if (data == NULL && bf_model_kept_row_count(model) == 0) {
        fault = model->member_count == 1
                    ? "a linear model keeps no rows, so --loo needs its training rows as the data"
                    : "this model's members keep different rows, so --loo needs its training rows "
                      "as the data";
    }
    return fault == NULL ? BF_OK : BF_FAIL(call->error, BF_ERROR_USAGE, "%s", fault);
}

bf_status bf_outcomes_visit(bf_call *call, bf_outcome_pass *pass) {
    visitor v = {.pass = pass};
    if (pass->model->by != NULL) {
        return bf_by_visit_outcomes(call, pass);
    }
    if (bf_option_given(call->options, "loo_by")) {
        return leave_out_groups(call, &v);
    }
    if (pass->data == NULL) {
        return leave_out_kept_rows(call, &v);
    }
    return bf_option_flag(call->options, "loo") ? leave_out_given_rows(call, &v)
                                                : visit_new_rows(call, &v);
}
