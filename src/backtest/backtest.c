/* Plans a backtest's origins, and makes its forecasts. */
#include "backtest/backtest.h"

#include "assess/outcomes.h"
#include "base/sort.h"
#include "base/threads.h"
#include "common/names.h"
#include "model/components.h"

#include <math.h>
#include <stdlib.h>

enum {
    USUAL_ORIGINS = 5,
    FEWEST_TIMES = 6, /* before the first origin */
    MOST_NAMED_FAILURES = 5
};

/* One origin of one series. */
typedef struct {
    size_t part;
    size_t known;        /* times of its history */
    bf_matrix forecasts; /* a column each */
    const char *failure; /* NULL unless it has none */
} origin;

typedef struct {
    bf_call *call;
    bf_options *definition;
    bf_split split;
    size_t time; /* these two are columns of the table */
    size_t target;
    size_t steps;
    bf_history *histories; /* by part */
    origin *origins;
    size_t origin_count;
    size_t most_origins; /* of one series */
    bf_strings failures;
} backtest;

static double cell_of(const backtest *b, size_t column, size_t row) {
    return bf_cell(&b->split.table->columns[column], row);
}

static bf_status read_history(backtest *b, size_t part, bf_history *history) {
    bf_arena *scratch = &b->call->scratch;
    const size_t *rows = bf_rows_of_part(&b->split, part);
    size_t count = b->split.starts[part + 1] - b->split.starts[part];
    size_t *order = NULL;
    double *keys = NULL;
    BF_TRY(BF_NEW(scratch, keys, 3 * count, b->call->error));
    *history = (bf_history){0, keys + count, keys + 2 * count};
    for (size_t i = 0; i < count; i++) {
        bool is_whole = isfinite(cell_of(b, b->time, rows[i]) + cell_of(b, b->target, rows[i]));
        keys[i] = is_whole ? cell_of(b, b->time, rows[i]) : INFINITY;
    }
    BF_TRY(bf_sort_order(keys, count, scratch, &order, b->call->error));
    for (size_t i = 0, repeats = 0; i < count && isfinite(keys[order[i]]); i++) {
        repeats = i > 0 && keys[order[i]] == keys[order[i - 1]] ? repeats + 1 : 1;
        history->count += repeats == 1;
        double *mean = &history->values[history->count - 1];
        history->times[history->count - 1] = keys[order[i]];
        *mean += (cell_of(b, b->target, rows[order[i]]) - *mean) / (double)repeats;
    }
    return BF_OK;
}

/* Origins lie a whole forecast apart, or closer, so that the first has half of the times before it.
 */
static bf_status plan_origins(backtest *b, size_t part, bf_error *error) {
    size_t total = b->histories[part].count;
    bool is_given = bf_option_given(b->call->options, "origins");
    size_t count =
        is_given ? bf_min(bf_option_whole(b->call->options, "origins"), UINT32_MAX) : USUAL_ORIGINS;
    size_t needed = FEWEST_TIMES + b->steps + (is_given ? count - 1 : 0);
    if (total < needed) {
        return BF_FAIL(error, BF_ERROR_DATA,
                       "a backtest of --ahead %zu from %zu %s needs rows at %zu times or more, and "
                       "there are %zu; give more rows, or a lower --ahead%s",
                       b->steps, is_given ? count : 1, is_given && count > 1 ? "origins" : "origin",
                       needed, total, is_given && count > 1 ? " or --origins" : "");
    }
    size_t last = total - b->steps;
    size_t room = last - bf_min(last, bf_max(FEWEST_TIMES, total / 2));
    count = is_given ? count : bf_min(count, room + 1);
    size_t spacing = bf_max(1, bf_min(b->steps, room / bf_max(1, count - 1)));
    for (size_t k = count; k-- > 0;) {
        BF_TRY(BF_MAKE_ROOM(&b->call->scratch, b->origins, b->origin_count, error));
        b->origins[b->origin_count++] = (origin){.part = part, .known = last - k * spacing};
    }
    b->most_origins = bf_max(b->most_origins, count);
    return BF_OK;
}

static bf_status note_failure(backtest *b, size_t part, bf_error *cause) {
    bf_blame_part(&b->split.column, part, BF_ERROR_DATA, cause);
    return bf_strings_add(&b->failures, &b->call->scratch, b->call->error, "%s", cause->message);
}

static bf_status plan(backtest *b) {
    bf_call *call = b->call;
    const bf_roles *roles = &call->model->roles;
    size_t time = bf_time_input(&roles->inputs);
    if (time == SIZE_MAX) {
        return BF_FAIL(call->error, BF_ERROR_USAGE,
                       "a backtest needs to know which input is time; name it with --time");
    }
    BF_TRY(bf_table_find(b->split.table, roles->inputs.items[time].name, &b->time, call->error));
    BF_TRY(bf_table_find(b->split.table, roles->columns[BF_TARGET], &b->target, call->error));
    if (b->split.table->columns[b->target].type != BF_COLUMN_NUMBER) {
        return BF_FAIL(call->error, BF_ERROR_DATA,
                       "a backtest needs a target of numbers; write its two words as 0 and 1");
    }
    BF_TRY(BF_NEW(&call->scratch, b->histories, b->split.column.levels.count, call->error));
    for (size_t part = 0; part < b->split.column.levels.count; part++) {
        bf_error cause = {""};
        BF_TRY(read_history(b, part, &b->histories[part]));
        bf_status status = plan_origins(b, part, &cause);
        BF_TRY(status == BF_ERROR_DATA ? note_failure(b, part, &cause)
               : status == BF_OK       ? BF_OK
                                       : BF_FAIL_FROM(call->error, status, &cause));
    }
    return BF_OK;
}

/* Makes a table of the series' rows whose times lie above `low`, and up to `high`. */
static bf_status table_between(const backtest *b, size_t part, bf_range times, bf_arena *arena,
                               bf_table **table, bf_error *error) {
    size_t ends[2] = {0, 0};
    bf_split within = b->split;
    within.starts = ends;
    BF_TRY(BF_NEW(arena, within.rows, b->split.starts[part + 1] - b->split.starts[part], error));
    for (const size_t *row = bf_rows_of_part(&b->split, part);
         row < bf_rows_of_part(&b->split, part + 1); row++) {
        double time = cell_of(b, b->time, *row);
        within.rows[ends[1]] = *row;
        ends[1] += time > times.low && time <= times.high;
    }
    return bf_table_of_part(&within, 0, table, error);
}

/* The work at one origin. */
typedef struct {
    backtest *b;
    origin *at;
    bf_call call;
    bf_table *past;
    bf_table *future;
    bf_model *model;
    bf_naive naive;
} trial;

/* A limit is no value to measure an error by. */
static void keep_forecast(void *context, size_t worker, const bf_outcome *row) {
    const trial *t = context;
    const bf_history *history = &t->b->histories[t->at->part];
    double *forecast = bf_at(t->at->forecasts, 0, row->row);
    double time = bf_cell(&t->future->columns[t->b->time], row->row);
    const double *place =
        bsearch(&time, history->times, history->count, sizeof time, bf_compare_numbers);
    (void)worker;
    if (row->side != 0 || place == NULL) {
        return;
    }
    forecast[BF_FORECAST_LEVEL] = (double)t->at->part;
    forecast[BF_FORECAST_ORIGIN] = history->times[t->at->known - 1];
    forecast[BF_FORECAST_TIME] = time;
    forecast[BF_FORECAST_STEP] = (double)(place - history->times) - (double)t->at->known + 1;
    forecast[BF_FORECAST_OBSERVED] = row->value;
    forecast[BF_FORECAST_MEAN] = bf_predictive_mean(&row->predicted);
    forecast[BF_FORECAST_SD] = bf_predictive_sd(&row->predicted);
    forecast[BF_FORECAST_LOWER] = bf_predictive_quantile(&row->predicted, row->interval->lower);
    forecast[BF_FORECAST_UPPER] = bf_predictive_quantile(&row->predicted, row->interval->upper);
    forecast[BF_FORECAST_CRPS] = bf_predictive_crps(&row->predicted, row->value);
    forecast[BF_FORECAST_COUNT] = row->count;
    bf_naive_forecast(&t->naive, forecast);
}

static bf_status forecast_from(trial *t) {
    backtest *b = t->b;
    bf_call *call = &t->call;
    bf_history history = b->histories[t->at->part];
    bf_range next = {history.times[t->at->known - 1], history.times[t->at->known - 1 + b->steps]};
    BF_TRY(table_between(b, t->at->part, (bf_range){-INFINITY, next.low}, &call->scratch, &t->past,
                         call->error));
    BF_TRY(table_between(b, t->at->part, next, &call->scratch, &t->future, call->error));
    BF_TRY(bf_fit(t->past, call->options, &t->model, call->error));
    history.count = t->at->known;
    BF_TRY(bf_naive_new(history, t->past->columns[b->time].type == BF_COLUMN_DATE,
                        bf_first_period(bf_lead(t->model)), &call->scratch, &t->naive,
                        call->error));
    bf_lock();
    bf_status status = bf_matrix_new(BF_FORECAST_FIELDS, t->future->rows, &b->call->scratch,
                                     &t->at->forecasts, call->error);
    bf_unlock();
    BF_TRY(status);
    return bf_visit_new_rows(
        call, &(bf_outcome_pass){
                  .model = t->model, .data = t->future, .visit = keep_forecast, .context = t});
}

static bf_status try_origin(void *context, size_t index, const bf_options *options,
                            bf_error *error) {
    backtest *b = context;
    bf_error cause = {""};
    trial t = {.b = b, .at = &b->origins[index], .call = bf_call_begin(options, &cause)};
    bf_status status = bf_call_end(&t.call, forecast_from(&t), NULL);
    bf_table_free(t.past);
    bf_table_free(t.future);
    bf_model_free(t.model);
    if (!bf_is_own_failure(status)) {
        return status == BF_OK ? BF_OK : BF_FAIL_FROM(error, status, &cause);
    }
    t.at->forecasts.columns = 0;
    bf_lock();
    status = BF_COPY_TEXT(&b->call->scratch, t.at->failure, cause.message, error);
    bf_unlock();
    return status;
}

/* A row that got no forecast has the step 0. */
static bf_status append_by_step(backtest *b, bf_matrix forecasts, bf_matrix *all) {
    double *steps = NULL;
    size_t *order = NULL;
    BF_TRY(BF_NEW(&b->call->scratch, steps, forecasts.columns, b->call->error));
    for (size_t i = 0; i < forecasts.columns; i++) {
        steps[i] = *bf_at(forecasts, BF_FORECAST_STEP, i);
    }
    BF_TRY(bf_sort_order(steps, forecasts.columns, &b->call->scratch, &order, b->call->error));
    for (size_t i = 0; i < forecasts.columns; i++) {
        if (steps[order[i]] > 0) {
            bf_matrix_copy(bf_columns(forecasts, order[i], 1), bf_columns(*all, all->columns++, 1));
        }
    }
    return BF_OK;
}

/* Gathers the forecasts in the table's memory, and lists the origins that failed. */
static bf_status gather(backtest *b, bf_table *table, bf_matrix *all) {
    size_t room = 0;
    for (size_t k = 0; k < b->origin_count; k++) {
        room += b->origins[k].forecasts.columns;
    }
    BF_TRY(bf_matrix_new(BF_FORECAST_FIELDS, room, &table->arena, all, b->call->error));
    all->columns = 0;
    for (size_t k = 0; k < b->origin_count; k++) {
        const origin *at = &b->origins[k];
        BF_TRY(append_by_step(b, at->forecasts, all));
        if (at->failure != NULL) {
            bf_error cause;
            bf_set_message(&cause, "the fit to the first %zu times failed: %s", at->known,
                           at->failure);
            BF_TRY(note_failure(b, at->part, &cause));
        }
    }
    table->rows = all->columns;
    if (all->columns > 0) {
        return BF_OK;
    }
    return BF_FAIL(b->call->error, BF_ERROR_DATA, "%s",
                   b->failures.count > 0 ? *b->failures.items : "there is no row to forecast");
}

/* A column of the user's gives way to a result of the same name. */
static bf_status make_name_distinct(const backtest *b, const char **names, size_t count, size_t k) {
    for (size_t j = 0; (k == BF_FORECAST_LEVEL || k == BF_FORECAST_TIME) && j < count; j++) {
        if (j != k && bf_are_same_name(names[j], names[k])) {
            bf_text name = {.arena = &b->call->scratch};
            bf_text_add(&name, "%s_", names[k]);
            BF_TRY(bf_text_finish(&name, &names[k], b->call->error));
        }
    }
    return BF_OK;
}

static bf_status name_columns(const backtest *b, bf_matrix all, bf_table *table) {
    const char *names[] = {b->split.column.name,
                           "origin",
                           b->split.table->names.items[b->time],
                           "step",
                           "observed",
                           "mean",
                           "sd",
                           "lower",
                           "upper",
                           "naive"};
    bf_strings levels = {0};
    BF_TRY(bf_strings_add_all(&levels, &b->split.column.levels, &table->arena, b->call->error));
    for (size_t k = **names == '\0'; k < BF_LENGTH(names); k++) {
        bf_column column = {.values = bf_at(all, k, 0), .stride = (ptrdiff_t)all.stride};
        if (k == BF_FORECAST_LEVEL) {
            column = (bf_column){column.values, column.stride, BF_COLUMN_CATEGORY,
                                 levels.items,  levels.count,  NULL};
        } else if (k == BF_FORECAST_ORIGIN || k == BF_FORECAST_TIME) {
            column.type = b->split.table->columns[b->time].type;
        }
        BF_TRY(make_name_distinct(b, names, BF_LENGTH(names), k));
        BF_TRY(bf_table_add(table, names[k], column, b->call->error));
    }
    return BF_OK;
}

static bf_status put_warnings(const backtest *b, const bf_table *data, bf_summary *summary) {
    bf_call *call = b->call;
    bf_strings warnings = {0};
    size_t count = b->failures.count;
    BF_TRY(bf_strings_add_all(&warnings, &data->warnings, &call->scratch, call->error));
    BF_TRY(bf_strings_add_all(&warnings,
                              &(bf_strings){b->failures.items, bf_min(count, MOST_NAMED_FAILURES)},
                              &call->scratch, call->error));
    if (count > MOST_NAMED_FAILURES) {
        BF_TRY(bf_strings_add(&warnings, &call->scratch, call->error,
                              "%zu more series or origins are left out; the JSON says why",
                              count - MOST_NAMED_FAILURES));
    }
    bf_summary_put_strings(summary, "failures", &b->failures);
    bf_summary_put_strings(summary, "warnings", &warnings);
    return BF_OK;
}

static void put_plan(const backtest *b, bf_summary *summary) {
    const bf_roles *roles = &b->call->model->roles;
    const char *target = roles->columns[BF_TARGET];
    size_t series = 0;
    for (size_t k = 0, latest = SIZE_MAX; k < b->origin_count; k++) {
        series += b->origins[k].failure == NULL && b->origins[k].part != latest;
        latest = b->origins[k].failure == NULL ? b->origins[k].part : latest;
    }
    bf_summary_set(summary, "kind", json_string("backtest"));
    bf_summary_set(summary, "target", json_string(target));
    bf_summary_set(summary, "time", json_string(b->split.table->names.items[b->time]));
    bf_summary_set(summary, "ahead", bf_json_count((double)b->steps));
    bf_summary_set(summary, "origins", bf_json_count((double)b->most_origins));
    bf_summary_set(summary, "series", bf_json_count((double)series));
    bf_text_add(&summary->text, "Backtest of %s, %zu %s ahead, fitted anew at %zu %s", target,
                b->steps, b->steps == 1 ? "step" : "steps", b->most_origins,
                b->most_origins == 1 ? "origin" : "origins");
    if (*b->split.column.name != '\0') {
        bf_text_add(&summary->text, " in each of %zu series", series);
    }
    bf_text_add(&summary->text, "\n%s",
                bf_own_count(&roles->inputs) > 1
                    ? "The other inputs have their real values, which a true forecast may lack.\n"
                    : "");
}

static bf_status run(backtest *b, const bf_table *data, bf_summary **summary, bf_table **table) {
    bf_call *call = b->call;
    bf_matrix all;
    b->steps = bf_min(bf_option_whole(call->options, "ahead"), UINT32_MAX);
    if (b->steps == 0 || bf_option_number(call->options, "origins") == 0) {
        return BF_FAIL(call->error, BF_ERROR_USAGE,
                       "a backtest needs --ahead N, the steps to forecast; --ahead and --origins "
                       "must be at least 1");
    }
    BF_TRY(bf_split_for_fit(call, data, &b->definition, &b->split));
    BF_TRY(plan(b));
    BF_TRY(bf_for_each_part(call, b->definition, b->origin_count, BF_AS_THEY_COME,
                            "fitting at each origin", try_origin, b));
    BF_TRY(bf_table_new(0, table, call->error));
    BF_TRY(gather(b, *table, &all));
    BF_TRY(name_columns(b, all, *table));
    BF_TRY(bf_summary_new(summary, call->error));
    put_plan(b, *summary);
    BF_TRY(bf_score_forecasts(call, all, b->steps, *summary));
    return put_warnings(b, data, *summary);
}

bf_status bf_backtest(const bf_table *data, const bf_options *options, bf_summary **summary,
                      bf_table **forecasts, bf_error *error) {
    BF_TRY(BF_REQUIRE(data != NULL && summary != NULL, error));
    bf_call call = bf_call_begin(options, error);
    backtest b = {.call = &call};
    bf_summary *made = NULL;
    bf_table *table = NULL;
    bf_status status = bf_call_end(&call, run(&b, data, &made, &table), NULL);
    bf_options_free(b.definition);
    status = bf_summary_finish(made, status, summary, error);
    if (status == BF_OK && forecasts != NULL) {
        *forecasts = table;
    } else {
        bf_table_free(table);
    }
    return status;
}
