/* The first fit of a series, and the members that join it. */
#include "fit/review/review.h"

#include "common/calendar.h"

#include <string.h>

/* In log likelihood. Below the first gain, near rows may not be alike at all. Above the second, the
 * level is clearly smooth. */
static const double FAINT_DEPENDENCE = 1;
static const double CLEAR_SMOOTHNESS = 8;

/* For each row: a gain or a loss by which one scale is plainly the better. */
static const double DECISIVE_SCALE = 0.3;

/* Of the targets' sd. With this spread around a line in the log, they may double by that law. */
static const double CLEAN_SPREAD = 0.035;

/* In log evidence: the price of a period that was sought in the rows. */
static const double PRICE_OF_A_CYCLE = 5;

static bf_status write_kernel(const bf_reviewing *r, const bf_series *series, bf_movement movement,
                              const char **kernel) {
    return bf_write_series_kernel(series, r->call->member->inputs, movement, &r->call->scratch,
                                  kernel, r->call->error);
}

static bool is_smooth(const bf_series *series) {
    return series->smoothness > CLEAR_SMOOTHNESS;
}

/* A fit with one member takes the likeliest. */
static bf_movement first_movement(const bf_reviewing *r) {
    if (r->call->member->spec.most_members > 1) {
        return BF_RETURNS;
    }
    return is_smooth(r->series)                       ? BF_CURVES
           : r->series->dependence > FAINT_DEPENDENCE ? BF_WANDERS
                                                      : BF_RETURNS;
}

static bf_status warn_of_clock(const bf_reviewing *r) {
    const bf_model *model = r->call->model;
    const bf_input *time = &model->roles.inputs.items[r->series->time];
    bool has_offsets = model->reading != NULL && strstr(model->reading, "offsets=") != NULL;
    if (!has_offsets || time->type != BF_COLUMN_DATE || model->roles.inputs.zone.count > 0) {
        return BF_OK;
    }
    return BF_WARN(
        r->call,
        "the times in '%s' have offsets from UTC, but cycles and steps ahead follow UTC, so they "
        "slip when the clocks change; name the clock, as in --zone Europe/Berlin",
        time->name);
}

static bf_status warn_of_aliases(const bf_reviewing *r) {
    bf_call *call = r->call;
    const bf_series *series = r->series;
    bf_text text = {.arena = &call->scratch};
    const char *words = NULL;
    if (series->alias_count == 0) {
        return BF_OK;
    }
    bf_expr_add_point(&text, call->member->inputs, &series->time, 1, &series->cycles->period, false,
                      5);
    bf_text_add(&text, " may be an alias of ");
    for (size_t k = 0; k < series->alias_count; k++) {
        bf_text_add(&text, "%s", k > 0 ? " or " : "");
        bf_expr_add_point(&text, call->member->inputs, &series->time, 1, &series->aliases[k].period,
                          false, 5);
        bf_text_add(&text, " (%.0f%% likely)", 100 * series->aliases[k].probability);
    }
    BF_TRY(bf_text_finish(&text, &words, call->error));
    return BF_WARN(call,
                   "the period %s, which the rows' times can hardly tell from it; rows at other "
                   "times of day would",
                   words);
}

static bf_status warn_of_unseen_cycle(const bf_reviewing *r) {
    const bf_series *series = r->series;
    double period = series->unseen_period;
    bf_text term = {.arena = &r->call->scratch};
    const char *words = NULL;
    if (period == 0 || series->cycle_count > 0) {
        return BF_OK;
    }
    const char *unit = period == 1 ? "day" : period == BF_YEAR_DAYS ? "year" : "week";
    bf_expr_open_call(&term, "fourier", r->call->member->inputs, &series->time, 1);
    bf_text_add(&term, ", period=");
    bf_expr_add_point(&term, r->call->member->inputs, &series->time, 1, &period, false, 4);
    BF_TRY(bf_text_finish(&term, &words, r->call->error));
    return BF_WARN(r->call,
                   "the rows are too few to show a cycle of a %s, so forecasts have none; if there "
                   "is one, give rows from two %ss, or name it with --basis '%s)'",
                   unit, unit, words);
}

bf_status bf_begin_series(bf_reviewing *r) {
    bf_member *member = r->call->member;
    BF_TRY(bf_survey_series(r->call, &r->source, &r->series));
    if (r->series == NULL) {
        return BF_OK;
    }
    member->spec.is_series = true;
    member->spec.kernel_choice = BF_KERNEL_GIVEN;
    r->source.doubts = r->series->doubts;
    memcpy(member->review.outliers, r->series->review.outliers, sizeof member->review.outliers);
    member->review.outlier_count = r->series->review.outlier_count;
    BF_TRY(warn_of_clock(r));
    BF_TRY(warn_of_aliases(r));
    BF_TRY(warn_of_unseen_cycle(r));
    r->table_warnings = r->call->model->warnings.count;
    return bf_write_series_kernel(r->series, member->inputs, first_movement(r),
                                  &r->call->model->arena, &member->spec.kernel, r->call->error);
}

bf_status bf_try_loose_cycle(bf_reviewing *r) {
    bf_call *call = r->call;
    bf_series trial = *r->series;
    bf_variant variant = {.likelihood = call->member->likelihood};
    bf_model *model = NULL;
    if (trial.loose_period == 0 || trial.cycle_count == BF_MOST_CYCLES) {
        return BF_OK;
    }
    trial.cycles[trial.cycle_count++] =
        (bf_cycle){trial.loose_period, trial.spread, 1, .is_measured = true, .is_loose = true};
    BF_TRY(write_kernel(r, &trial, first_movement(r), &variant.kernel));
    BF_TRY(bf_fit_variant(r, variant, &model));
    if (model != NULL && bf_model_integrated_evidence(model) >
                             bf_model_integrated_evidence(call->model) + PRICE_OF_A_CYCLE) {
        (*model->members)->review = call->member->review;
        bf_adopt_model(call, model);
        r->first.model = model;
        *r->series = trial;
    } else {
        bf_model_free(model);
    }
    return BF_OK;
}

/* Growth by shares seldom lasts, so beyond the greatest target a log goes on as a line. Only rows
 * that keep closely to a line in the log are followed further. */
static double log_reach(const bf_series *series) {
    double cleanness = series->log_gain > 0 ? CLEAN_SPREAD * series->size / series->spread : 0;
    return 1 + cleanness * cleanness;
}

static bf_status add_structure(const bf_reviewing *r, const bf_series *series, bf_movement movement,
                               bool is_logged, bf_structures *list) {
    bf_structure *one = &list->items[list->count++];
    *one = (bf_structure){.claim = movement == BF_STAYS_LEVEL       ? BF_ONLY_NOISE
                                   : movement == BF_KEEPS_TO_A_LINE ? BF_STRAIGHT
                                                                    : BF_FLEXIBLE,
                          .log_reach = is_logged ? log_reach(series) : 0};
    return write_kernel(r, series, movement, &one->kernel);
}

/* An alias shares its weight between two movements, as the likelier period does, and so seldom
 * leads. */
static bf_status add_alias(const bf_reviewing *r, const bf_series *series, double probability,
                           bool is_logged, bf_structures *list) {
    bf_movement other = series->dependence < FAINT_DEPENDENCE ? BF_STAYS_LEVEL : BF_WANDERS;
    BF_TRY(add_structure(r, series, BF_RETURNS, is_logged, list));
    BF_TRY(add_structure(r, series, other, is_logged, list));
    list->items[list->count - 2].share = list->items[list->count - 1].share = probability / 2;
    return BF_OK;
}

/* A level that wanders mostly does so by shares of itself, so it takes the log unless that is
 * plainly worse. The others take the log only where it is plainly better. */
bf_status bf_list_series_structures(const bf_reviewing *r, bf_structures *list) {
    const bf_series *series = r->series;
    double gain =
        bf_member_is_normal(r->call->member) ? series->log_gain / (double)series->rows : NAN;
    bool is_logged = gain > DECISIVE_SCALE;
    list->count = 0;
    BF_TRY(add_structure(r, series, BF_WANDERS, gain > -DECISIVE_SCALE, list));
    if (is_logged) {
        BF_TRY(add_structure(r, series, BF_RETURNS, true, list));
    }
    if (is_smooth(series) || bf_has_joint_term(series, r->call->member->inputs)) {
        BF_TRY(add_structure(r, series, BF_CURVES, is_logged, list));
    }
    if (series->dependence < FAINT_DEPENDENCE) {
        BF_TRY(add_structure(r, series, BF_KEEPS_TO_A_LINE, is_logged, list));
        BF_TRY(add_structure(r, series, BF_STAYS_LEVEL, is_logged, list));
    }
    for (size_t k = 0; k < series->alias_count; k++) {
        bf_series other = *series;
        other.cycles->period = series->aliases[k].period;
        BF_TRY(add_alias(r, &other, series->aliases[k].probability, is_logged, list));
    }
    return BF_OK;
}
