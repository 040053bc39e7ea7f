/* Sends each row to its level's model. A row that lacks its level, or whose level has no model,
 * gets missing results. */
#include "by/split.h"

#include "assess/outcomes.h"
#include "base/random.h"
#include "base/threads.h"

#include <math.h>
#include <string.h>

typedef struct dispatch dispatch;

/* One level's share of the rows, with memory that lasts as long as it does. */
typedef struct {
    const bf_model *model;
    bf_table *table;
    const size_t *rows; /* in the whole table */
    size_t level;
    const bf_options *options;
    bf_error *error;
} share;

struct dispatch {
    bf_status (*work)(const dispatch *d, share s);
    size_t count; /* of results, or of draws */
    const char *const *names;
    double *const *outputs;
    bf_outcome_pass *pass;

    const bf_by *by;
    bf_split split;
    size_t *levels;
};

static bf_status work_on_part(void *context, size_t part, const bf_options *options,
                              bf_error *error) {
    const dispatch *d = context;
    bf_model *model = NULL;
    share s = {.rows = bf_rows_of_part(&d->split, part),
               .level = d->levels[part],
               .options = options,
               .error = error};
    if (d->by->models[s.level].size == 0) {
        return BF_OK;
    }
    bf_status status = bf_open_level(d->by, s.level, &model, error);
    status = status == BF_OK ? bf_table_of_part(&d->split, part, &s.table, error) : status;
    s.model = model;
    status = status == BF_OK ? d->work(d, s) : status;
    bf_table_free(s.table);
    bf_model_free(model);
    return bf_blame_part(&d->split.column, part, status, error);
}

static bf_status open_dispatch(bf_call *call, const bf_model *model, const bf_table *data,
                               bf_purpose purpose, bf_rows *rows, dispatch *d) {
    d->by = model->by;
    BF_TRY(bf_split_for_model(call, model, data, purpose, rows, &d->split));
    return bf_match_parts(call, model->by, &d->split, &d->levels);
}

static bf_status dispatch_points(bf_call *call, const bf_model *model, const bf_table *points,
                                 dispatch *d) {
    bf_rows rows;
    BF_TRY(open_dispatch(call, model, points, BF_TO_PREDICT, &rows, d));
    return bf_for_each_part(call, call->options, d->split.column.levels.count, BF_AS_THEY_COME,
                            "predicting each level", work_on_part, d);
}

static bf_status predict_share(const dispatch *d, share s) {
    size_t rows = s.table->rows;
    double **outputs = NULL;
    BF_TRY(BF_NEW(&s.table->arena, outputs, d->count, s.error));
    for (size_t k = 0; k < d->count; k++) {
        BF_TRY(BF_NEW(&s.table->arena, outputs[k], rows, s.error));
    }
    BF_TRY(bf_predict(s.model, s.table, s.options, d->count, d->names, outputs, s.error));
    for (size_t k = 0; k < d->count; k++) {
        for (size_t i = 0; i < rows; i++) {
            d->outputs[k][s.rows[i]] = outputs[k][i];
        }
    }
    return BF_OK;
}

bf_status bf_by_predict(bf_call *call, const bf_model *model, const bf_table *points, size_t count,
                        const char *const *names, double *const *outputs) {
    for (size_t k = 0; k < count; k++) {
        BF_TRY(BF_REQUIRE(names[k] != NULL && outputs[k] != NULL, call->error));
        if (strncmp(names[k], "component_", strlen("component_")) == 0) {
            return bf_require_one_model(model, "predicting components", call->error);
        }
        bf_matrix_fill(bf_matrix_of(outputs[k], points->rows, 1), NAN);
    }
    return dispatch_points(
        call, model, points,
        &(dispatch){.work = predict_share, .count = count, .names = names, .outputs = outputs});
}

static bf_status covary_share(const dispatch *d, share s) {
    size_t rows = s.table->rows;
    double *own = NULL;
    BF_TRY(BF_NEW(&s.table->arena, own, rows * rows, s.error));
    BF_TRY(bf_predict_covariance(s.model, s.table, s.options, own, s.error));
    for (size_t k = 0; k < rows * rows; k++) {
        (*d->outputs)[s.rows[k / rows] * d->count + s.rows[k % rows]] = own[k];
    }
    return BF_OK;
}

/* The levels are independent. */
bf_status bf_by_covariance(bf_call *call, const bf_model *model, const bf_table *points,
                           double *covariance) {
    size_t count = points->rows;
    bf_matrix whole = bf_matrix_of(covariance, count, count);
    bf_matrix_zero(whole);
    for (size_t i = 0; i < count; i++) {
        *bf_at(whole, i, i) = NAN;
    }
    BF_TRY(
        dispatch_points(call, model, points,
                        &(dispatch){.work = covary_share, .count = count, .outputs = &covariance}));
    for (size_t i = 0; i < count; i++) {
        if (isnan(*bf_at(whole, i, i))) {
            bf_matrix_fill(bf_columns(whole, i, 1), NAN);
            bf_matrix_fill(bf_rows_of(whole, i, 1), NAN);
        }
    }
    return BF_OK;
}

/* Each level has a seed of its own, or all would draw the same normals. */
static bf_status draw_share(const dispatch *d, share s) {
    size_t draws = d->count;
    double *own = NULL;
    bf_options *options = NULL;
    BF_TRY(BF_NEW(&s.table->arena, own, s.table->rows * draws, s.error));
    uint32_t seed =
        (uint32_t)bf_mix_bits(bf_mix_bits(bf_option_whole(s.options, "seed")) + s.level);
    bf_status status = bf_options_copy(s.options, &options, s.error);
    status = status == BF_OK ? bf_options_set_number(options, "seed", seed, s.error) : status;
    status = status == BF_OK ? bf_sample(s.model, s.table, options, draws, own, s.error) : status;
    bf_options_free(options);
    for (size_t i = 0; status == BF_OK && i < s.table->rows; i++) {
        memcpy(*d->outputs + s.rows[i] * draws, own + i * draws, draws * sizeof *own);
    }
    return status;
}

bf_status bf_by_sample(bf_call *call, const bf_model *model, const bf_table *points, size_t draws,
                       double *values) {
    bf_matrix_fill(bf_matrix_of(values, points->rows * draws, 1), NAN);
    return dispatch_points(call, model, points,
                           &(dispatch){.work = draw_share, .count = draws, .outputs = &values});
}

typedef struct {
    bf_outcome_pass *whole;
    const size_t *rows;
    size_t worker;
} relay;

static void relay_outcome(void *context, size_t worker, const bf_outcome *outcome) {
    const relay *r = context;
    bf_outcome own = *outcome;
    own.row = r->rows[outcome->row];
    r->whole->visit(r->whole->context, r->worker + worker, &own);
}

static void add_census(const bf_rows *part, bf_rows *whole) {
    size_t inputs = whole->roles->inputs.count;
    whole->census.kept += part->census.kept;
    for (size_t d = 0; d < bf_own_count(&whole->roles->inputs); d++) {
        whole->census.missing[d] += part->census.missing[d];
    }
    for (bf_role role = BF_TARGET; role < BF_ROLE_COUNT; role++) {
        whole->census.missing[inputs + role] +=
            part->census.missing[part->roles->inputs.count + role];
    }
}

static bool has_target(const bf_model *model, const bf_table *table) {
    size_t j = 0;
    bool has = bf_table_find(table, model->roles.columns[BF_TARGET], &j, NULL) != BF_OK;
    for (size_t i = 0; !has && i < table->rows; i++) {
        has = !isnan(bf_cell(&table->columns[j], i));
    }
    return has;
}

static bf_status visit_share(const dispatch *d, share s) {
    relay r = {d->pass, s.rows, bf_thread_index()};
    bf_outcome_pass own = {.model = s.model,
                           .data = s.table,
                           .skips_vital_rows = d->pass->skips_vital_rows,
                           .visit = relay_outcome,
                           .context = &r};
    if (!has_target(s.model, s.table)) {
        return BF_OK;
    }
    bf_call call = bf_call_begin(s.options, s.error);
    bf_status status = bf_outcomes_visit(&call, &own);
    if (status == BF_OK) {
        bf_lock();
        add_census(&own.rows, &d->pass->rows);
        bf_unlock();
    }
    return bf_call_end(&call, status, NULL);
}

bf_status bf_by_visit_outcomes(bf_call *call, bf_outcome_pass *pass) {
    dispatch d = {.work = visit_share, .pass = pass};
    if (pass->data == NULL) {
        return BF_FAIL(call->error, BF_ERROR_USAGE,
                       "with a model for each level, leaving rows out needs them as the data");
    }
    BF_TRY(open_dispatch(call, pass->model, pass->data, BF_TO_SCORE, &pass->rows, &d));
    BF_TRY(bf_for_each_part(call, call->options, d.split.column.levels.count, BF_IN_TURN,
                            "scoring each level", work_on_part, &d));
    pass->rows.census.skipped = d.split.table->rows - pass->rows.census.kept;
    return pass->rows.census.kept > 0
               ? BF_OK
               : BF_FAIL(call->error, BF_ERROR_DATA,
                         "no row has both a target and a level with a model");
}
