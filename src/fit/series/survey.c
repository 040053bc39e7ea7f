/* Tells whether the rows are a series, and surveys them. */
#include "fit/series/scout.h"

#include "base/sort.h"
#include "fit/fit.h"
#include "fit/review/review.h"
#include "frame/complete.h"
#include "likelihood/tilt.h"
#include "select/spectrum/spacing.h"

#include <string.h>

enum {
    FEWEST_TIMES = 6,
    /* Each member holds its rows and their terms, so a longer series gets one chosen kernel. */
    MOST_ROWS = 250000,
    MOST_FINDINGS = 10, /* of periods, steps and far outliers together; each costs a round */
    OUTLIER_ROUNDS = 3,
    CALENDAR_FORMS = 2
};

/* With more, the rows are repeated measures, or several series in one table. */
static const double MOST_ROWS_PER_TIME = 1.25;

/* In log likelihood, for each row and in all. Where time gives less beside other inputs, the rows
 * are a table that has a date, and the interplay of its inputs matters more. */
static const double LEAST_GAIN_PER_ROW = 0.05;
static const double LEAST_GAIN = 5;

/* Of the positive targets' geometric mean: a log counts lesser targets as this. */
static const double LEAST_TARGET = 0.01;

static bool may_be_series(const bf_call *call, const bf_fit_source *source, size_t time) {
    const bf_spec *spec = &call->member->spec;
    size_t rows = source->rows->census.kept;
    return spec->is_automatic && spec->kernel_choice == BF_KERNEL_AUTO && !spec->has_groups &&
           time != SIZE_MAX && bf_is_time(&call->member->inputs->items[time]) &&
           source->part_count == 0 && source->rows->table->next == NULL && rows >= FEWEST_TIMES &&
           rows <= MOST_ROWS && call->member->statistics.target.squares > 0;
}

/* Makes a copy of the inputs to which so many more can be added. */
static bf_status copy_with_room(const bf_inputs *inputs, size_t more, bf_arena *arena,
                                bf_inputs *copy, bf_error *error) {
    bf_input *items = NULL;
    BF_TRY(BF_NEW(arena, items, 2 * (inputs->count + more), error));
    memcpy(items, inputs->items, inputs->count * sizeof *items);
    *copy = *inputs;
    copy->items = items;
    return BF_OK;
}

/* Takes the distinct rows in order of time, with room for the calendar's terms. */
static bf_status read_rows(bf_scout *s, bf_rows *rows) {
    bf_call *call = s->call;
    bf_block all;
    bf_block distinct;
    size_t *order = NULL;
    BF_TRY(bf_call_read_all(call, rows, &all));
    BF_TRY(bf_distinct_rows(&all, &call->scratch, &distinct, call->error));
    s->count = distinct.inputs.rows;
    BF_TRY(bf_sort_order(bf_at(distinct.inputs, 0, s->series->time), s->count, &call->scratch,
                         &order, call->error));
    BF_TRY(bf_block_new(s->count, distinct.inputs.columns + CALENDAR_FORMS, &call->scratch,
                        &s->rows, call->error));
    bf_block narrow = s->rows;
    narrow.inputs.columns = distinct.inputs.columns;
    for (size_t i = 0; i < s->count; i++) {
        bf_block_copy_row(&distinct, order[i], &narrow, i);
    }
    s->rows.inputs.rows = s->count;
    s->times = bf_at(s->rows.inputs, 0, s->series->time);
    s->clock = bf_at(s->rows.inputs, 0, bf_clock_form(call->member->inputs, s->series->time));
    return BF_OK;
}

/* A number that is only named like a time may be any setting of an experiment. So beside other
 * inputs it must be evenly spaced. */
static bf_status measure_spacing(bf_scout *s, bool *is_series) {
    const bf_member *member = s->call->member;
    const bf_input *time = &member->inputs->items[s->series->time];
    bf_gaps gaps;
    BF_TRY(bf_measure_gaps(&(bf_sites){.inputs = s->rows.inputs}, s->series->time, 1, &gaps,
                           s->call->error));
    s->is_even = gaps.is_even;
    s->series->rows = s->count;
    s->series->step = gaps.median;
    s->series->span = s->times[s->count - 1] - *s->times;
    *is_series = gaps.count + 1 >= FEWEST_TIMES &&
                 member->statistics.target.count <= MOST_ROWS_PER_TIME * (gaps.count + 1) &&
                 (gaps.is_even || time->type == BF_COLUMN_DATE || time->is_named_as_time ||
                  bf_own_count(member->inputs) == 1);
    return BF_OK;
}

static bf_status derive_calendar(bf_scout *s) {
    bf_call *call = s->call;
    BF_TRY(copy_with_room(call->member->inputs, CALENDAR_FORMS, &call->scratch, &s->inputs,
                          call->error));
    if (bf_may_show_weekdays(s)) {
        BF_TRY(bf_inputs_derive(&s->inputs, s->series->time, &BF_WEEKDAY_TRANSFORM, NAN,
                                &call->scratch, call->error));
        BF_TRY(bf_inputs_derive(&s->inputs, s->series->time, &BF_MONTHDAY_TRANSFORM, NAN,
                                &call->scratch, call->error));
    }
    s->inputs.prefers_logs = true;
    BF_TRY(bf_derive_inputs(&s->inputs, &s->rows, call->error));
    bf_pad_points(s->rows.inputs);
    return BF_OK;
}

static bf_status open_tests(bf_scout *s) {
    bf_call *call = s->call;
    const bf_member *member = call->member;
    double *gaps = NULL;
    BF_TRY(BF_NEW(&call->scratch, gaps, 4 * s->count, call->error));
    s->targets = gaps + s->count;
    s->residuals = s->targets + s->count;
    s->errors = s->residuals + s->count;
    BF_TRY(
        bf_matrix_new(s->count, BF_MOST_TESTED_COLUMNS, &call->scratch, &s->tested, call->error));
    BF_TRY(bf_whitener_new(s->count, gaps, BF_MOST_TESTED_COLUMNS, &call->scratch, &s->whitener,
                           call->error));
    for (size_t i = 0; i < s->count; i++) {
        gaps[i] = i > 0 ? (s->times[i] - s->times[i - 1]) / s->series->step : 0;
        s->targets[i] = bf_member_is_normal(member)
                            ? s->rows.values[BF_TARGET][i]
                            : bf_row_start(&member->likelihood, &s->rows, i);
        s->whitener.noises[i] = 1 / s->rows.values[BF_COUNT][i];
        *bf_at(s->tested, i, 0) = 1;
        *bf_at(s->tested, i, 1) = (s->times[i] - *s->times) / s->series->span - 0.5;
    }
    return BF_OK;
}

static void center(size_t count, double *values) {
    double mean = bf_moments_of(count, values, NULL).mean;
    for (size_t i = 0; i < count; i++) {
        values[i] -= mean;
    }
}

static void refit(bf_scout *s, bool is_thorough) {
    s->score = bf_whitener_fit(&s->whitener, bf_test_of(s, 0), is_thorough);
}

/* Goes on with the log of the targets if that suits them better. It is scaled to their units. */
static void choose_scale(bf_scout *s, double typical) {
    double log_jacobian = 0;
    for (size_t i = 0; typical > 0 && i < s->count; i++) {
        double share = fmax(s->targets[i] / typical, LEAST_TARGET);
        s->errors[i] = typical * log(share);
        log_jacobian += log(share);
    }
    center(s->count, s->targets);
    center(s->count, s->errors);
    bf_scout logged = *s;
    logged.residuals = s->errors;
    memcpy(s->residuals, s->targets, s->count * sizeof(double));
    refit(s, true);
    s->series->log_gain = NAN;
    if (typical > 0) {
        logged.whitener.values = s->whitener.values;
        refit(&logged, false);
        s->series->log_gain = logged.score - log_jacobian - s->score;
    }
    if (s->series->log_gain > 0) {
        memcpy(s->targets, s->errors, s->count * sizeof(double));
        memcpy(s->residuals, s->errors, s->count * sizeof(double));
        s->whitener.values = logged.whitener.values;
        s->score = logged.score;
    }
    memset(s->errors, 0, s->count * sizeof(double));
}

static double score_under(const bf_scout *s, bf_whitening values) {
    bf_whitener other = s->whitener;
    other.values = values;
    return bf_whitened_score(&other, bf_test_of(s, 0));
}

static bf_status choose_and_refit(bf_scout *s) {
    BF_TRY(bf_choose_series_terms(s, true));
    refit(s, true);
    return BF_OK;
}

/* A period is sought before the calendar's terms can take a part of it, and again after. */
static bf_status find_terms(bf_scout *s) {
    bool has_found = false;
    BF_TRY(bf_seek_period(s, &has_found));
    BF_TRY(choose_and_refit(s));
    for (size_t round = 0; round == 0 || (has_found && round <= MOST_FINDINGS); round++) {
        BF_TRY(choose_and_refit(s));
        has_found = false;
        BF_TRY(bf_seek_period(s, &has_found));
        if (!has_found) {
            BF_TRY(bf_seek_break(s, &has_found));
            refit(s, has_found);
        }
    }
    for (size_t round = 0; round < OUTLIER_ROUNDS; round++) {
        bool has_changed = false;
        BF_TRY(bf_judge_outliers(s, &has_changed));
        if (!has_changed) {
            break;
        }
        refit(s, true);
        BF_TRY(choose_and_refit(s));
    }
    return BF_OK;
}

/* Gives the score of the other inputs and a line alone. */
static bf_status score_as_table(const bf_scout *s, double *score) {
    bf_scout table = *s;
    table.whitener.values = BF_NO_WHITENING;
    table.found_count = table.step_count = 0;
    BF_TRY(BF_NEW(&s->call->scratch, table.residuals, s->count, s->call->error));
    BF_TRY(bf_choose_series_terms(&table, false));
    *score = score_under(&table, BF_NO_WHITENING);
    return BF_OK;
}

static void measure_movement(bf_scout *s) {
    bf_series *series = s->series;
    bf_moments changes = {0};
    bf_moments values = {0};
    for (size_t i = 0, before = SIZE_MAX; i < s->count; i++) {
        if (s->errors[i] == 0) {
            double change = before != SIZE_MAX ? s->residuals[i] - s->residuals[before] : 0;
            changes = bf_moments_merge(changes, (bf_moments){before != SIZE_MAX, change, 0});
            values = bf_moments_merge(values, (bf_moments){1, s->residuals[i], 0});
            before = i;
        }
    }
    series->size = bf_moments_scale(bf_moments_of(s->count, s->targets, NULL), false);
    double least = BF_NEGLIGIBLE_NOISE * series->size;
    series->change = fmax(least, sqrt(changes.squares / changes.count));
    series->spread = fmax(least, sqrt(values.squares / values.count));
    series->dependence = s->score - score_under(s, BF_NO_WHITENING);
    bf_whitener rough = s->whitener;
    rough.values.items[BF_SLOPE_NOISE] = -INFINITY;
    series->smoothness = s->score - bf_whitener_fit(&rough, bf_test_of(s, 0), false);
}

/* An outlier gets noise as large as its error, on the target's scale or the log's. */
static bf_status list_doubts(const bf_scout *s, double typical) {
    bf_doubts *doubts = &s->series->doubts;
    doubts->input = s->series->time;
    for (size_t i = 0; s->call->member->spec.chooses_family && i < s->count; i++) {
        double target = s->rows.values[BF_TARGET][i];
        double error = s->errors[i];
        if (error != 0) {
            double plain = s->series->log_gain > 0
                               ? fmax(target, LEAST_TARGET * typical) * expm1(-error / typical)
                               : 0;
            BF_TRY(BF_MAKE_ROOM(&s->call->scratch, doubts->items, doubts->count, s->call->error));
            doubts->items[doubts->count++] =
                (bf_doubt){s->times[i], fmax(fabs(error), fabs(plain))};
        }
    }
    return BF_OK;
}

/* Gives the model one of the scout's calendar terms, if the basis has it. */
static bf_status adopt_form(const bf_scout *s, const bf_basis *basis, size_t form) {
    bf_call *call = s->call;
    bf_model *model = call->model;
    bf_inputs *inputs = &model->roles.inputs;
    const bf_transform *transform = s->inputs.items[form].transform;
    size_t count = inputs->count;
    bool is_used = false;
    for (size_t f = 0; f < basis->factor_count; f++) {
        is_used |= bf_factor_has_column(&basis->factors[f], form);
    }
    if (!is_used) {
        return BF_OK;
    }
    double *missing = NULL;
    bf_range *ranges = NULL;
    BF_TRY(copy_with_room(inputs, 1, &model->arena, inputs, call->error));
    BF_TRY(bf_inputs_derive(inputs, s->series->time, transform, NAN, &model->arena, call->error));
    BF_TRY(BF_NEW(&model->arena, missing, count + 1 + BF_ROLE_COUNT, call->error));
    BF_TRY(BF_NEW(&model->arena, ranges, count + 1, call->error));
    memcpy(missing, model->missing, count * sizeof *missing);
    memcpy(missing + count + 1, model->missing + count, BF_ROLE_COUNT * sizeof *missing);
    memcpy(ranges, model->ranges, count * sizeof *ranges);
    ranges[count] = bf_range_of(s->count, bf_at(s->rows.inputs, 0, form));
    model->missing = missing;
    model->ranges = ranges;
    return BF_OK;
}

static bf_status adopt_basis(const bf_scout *s, bf_rows *rows) {
    bf_call *call = s->call;
    bf_member *member = call->member;
    bf_basis basis;
    BF_TRY(bf_basis_from_text(s->basis, &s->inputs, true, &call->scratch, &basis, call->error));
    for (size_t form = member->inputs->count; form < s->inputs.count; form++) {
        BF_TRY(adopt_form(s, &basis, form));
    }
    if (basis.term_count == 1 && member->resolved.basis.term_count == 1) {
        return BF_OK;
    }
    BF_TRY(bf_basis_from_text(s->basis, member->inputs, true, &call->model->arena,
                              &member->resolved.basis, call->error));
    BF_TRY(bf_call_bind(call, call->model, rows->table, BF_TO_FIT, rows));
    return bf_fit_sum_rows_anew(call, rows);
}

static bf_status survey(bf_scout *s, bool *is_series) {
    const bf_member *member = s->call->member;
    bool may_log = member->spec.chooses_warp && bf_member_is_normal(member) &&
                   !bf_is_warped(&member->likelihood);
    double typical = may_log ? bf_scale_of_warp(&s->rows).typical : 0;
    double as_table = -INFINITY;
    BF_TRY(derive_calendar(s));
    BF_TRY(open_tests(s));
    bf_list_calendar_periods(s);
    choose_scale(s, typical);
    BF_TRY(find_terms(s));
    if (bf_own_count(member->inputs) > 1 &&
        !member->inputs->items[s->series->time].is_named_as_time) {
        BF_TRY(score_as_table(s, &as_table));
    }
    *is_series = s->score - as_table > LEAST_GAIN + LEAST_GAIN_PER_ROW * (double)s->count;
    measure_movement(s);
    BF_TRY(bf_list_cycles(s));
    return list_doubts(s, typical);
}

bf_status bf_survey_series(bf_call *call, const bf_fit_source *source, bf_series **series) {
    bf_scout s = {.call = call};
    size_t time = bf_time_input(call->member->inputs);
    bool is_series = may_be_series(call, source, time);
    if (is_series) {
        BF_TRY(BF_NEW(&call->scratch, s.series, 1, call->error));
        s.series->time = time;
        BF_TRY(read_rows(&s, source->rows));
        BF_TRY(measure_spacing(&s, &is_series));
    }
    if (is_series) {
        BF_TRY(survey(&s, &is_series));
    }
    *series = is_series ? s.series : NULL;
    return is_series ? adopt_basis(&s, source->rows) : BF_OK;
}
