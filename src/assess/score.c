/* How well a model predicts rows: new ones, or its own left out in turn. */
#include "assess/outcomes.h"
#include "diagnose/diagnose.h"
#include "gp/rows.h"

#include "assess/ranking.h"
#include "base/threads.h"

#include <math.h>

/* Sums over rows, weighted by their counts. */
typedef struct {
    bf_moments target; /* of the rows that are no limits, as the next two and the CRPS are */
    double squares;
    double distance;
    double log_density;
    double crps;
    double covered;
    double limits;
    size_t unseen;
    bool is_binary;
    double others; /* rows of a binary model that are neither 0 nor 1 */
    bf_ranking ranking;
    char padding[64]; /* keeps threads' tallies off one cache line */
} tally;

static void add_errors(tally *sums, const bf_outcome *row) {
    double mean = bf_predictive_mean(&row->predicted);
    double error = row->value - mean;
    sums->target = bf_moments_merge(sums->target, (bf_moments){row->count, row->value, 0});
    sums->squares += row->count * error * error;
    sums->distance += row->count * fabs(error);
    sums->crps += row->count * bf_predictive_crps(&row->predicted, row->value);
    if (sums->is_binary) {
        bf_rank rank = {mean, {row->value == 0 ? row->count : 0, row->value == 1 ? row->count : 0}};
        bf_ranking_add(&sums->ranking, rank);
        sums->others += row->count - rank.weights[0] - rank.weights[1];
    }
}

/* A limit counts as covered if some of the values beyond it are. */
static void add_row(void *context, size_t worker, const bf_outcome *row) {
    tally *sums = (tally *)context + worker;
    double lower = bf_predictive_quantile(&row->predicted, row->interval->lower);
    double upper = bf_predictive_quantile(&row->predicted, row->interval->upper);
    bool is_covered =
        (row->side > 0 || row->value >= lower) && (row->side < 0 || row->value <= upper);
    if (row->side == 0) {
        add_errors(sums, row);
    }
    sums->limits += row->side != 0 ? row->count : 0;
    sums->log_density += row->count * bf_outcome_log_density(row);
    sums->covered += isnan(upper) ? NAN : row->count * is_covered;
    sums->unseen += row->has_unseen_level;
}

static void add_tally(const tally *part, tally *total) {
    total->target = bf_moments_merge(total->target, part->target);
    total->squares += part->squares;
    total->distance += part->distance;
    total->log_density += part->log_density;
    total->crps += part->crps;
    total->covered += part->covered;
    total->limits += part->limits;
    total->unseen += part->unseen;
    total->others += part->others;
    total->ranking.has_failed |= part->ranking.has_failed;
    for (size_t i = 0; i < part->ranking.count; i++) {
        bf_ranking_add(&total->ranking, part->ranking.ranks[i]);
    }
}

/* Makes a copy of a linear member that plugs in the weights and noise of the options. */
static bf_status plug_in(bf_call *call, const bf_member *member, bf_member *copy) {
    const bf_basis *basis = &member->resolved.basis;
    double *values = NULL;
    size_t count = 0;
    BF_TRY(bf_option_numbers(call->options, "coefficients", &call->scratch, &values, &count,
                             call->error));
    if (count != bf_member_coefficient_count(member)) {
        return BF_FAIL(call->error, BF_ERROR_USAGE,
                       "--coefficients has %zu values, but the model has %zu coefficients%s", count,
                       bf_member_coefficient_count(member),
                       bf_member_has_intercept(member) ? " (the intercept comes first)" : "");
    }
    bf_precise map;
    BF_TRY(bf_precise_new(basis->term_count, 1, &call->scratch, &map, call->error));
    for (size_t k = 0; k < count; k++) {
        bf_precise_set(map, bf_member_first_term(member) + k, 0, bf_dd_of(values[k]));
    }
    BF_TRY(bf_convert_weights(basis, NULL, member->statistics.centers, &call->scratch, &map,
                              call->error));
    *copy = *member;
    copy->monotone = NULL;
    copy->posterior.weights = (bf_weights){.centered = bf_matrix_of(map.high, 1, map.rows)};
    copy->posterior.degrees = INFINITY;
    copy->posterior.map_noise = 1;
    if (bf_option_given(call->options, "noise")) {
        copy->posterior.noise_sd = bf_option_number(call->options, "noise");
    }
    return BF_OK;
}

static bf_status check_request(const bf_call *call, const bf_model *model, const bf_table *data) {
    bool has_weights = bf_option_given(call->options, "coefficients");
    bool leaves_out = bf_option_flag(call->options, "loo");
    bool is_capped = bf_option_given(call->options, "loo_rows");
    const bf_member *lead = bf_lead(model);
    bool is_linear = !bf_member_has_kernel(lead) && model->member_count == 1 && model->by == NULL;
    const char *fault = NULL;
    BF_TRY(bf_outcomes_check(call, model, data));
    if (has_weights && (lead->spec.has_groups || bf_option_given(call->options, "loo_by"))) {
        fault = "--coefficients cannot take groups";
    } else if (has_weights && (!is_linear || leaves_out)) {
        fault = "--coefficients is for linear models, without --loo";
    } else if (has_weights && bf_option_is(call->options, "noise", "varying")) {
        fault = "--coefficients needs a number for --noise";
    } else if (bf_option_given(call->options, "noise") &&
               bf_traits_of(&lead->likelihood).has_link) {
        fault = "--noise is for --family normal or student";
    } else if (!has_weights && bf_option_given(call->options, "noise")) {
        fault = "--noise goes with --coefficients; a fitted model has its own";
    } else if (is_capped && (!leaves_out || is_linear)) {
        fault = "--loo-rows goes with --loo and a GP";
    } else if (data == NULL && bf_gp_has_sample(lead->gp) && !is_capped) {
        return BF_FAIL(
            call->error, BF_ERROR_USAGE,
            "this %s GP keeps only a sample of its rows, so --loo needs them as the data, "
            "or --loo-rows",
            lead->gp->problem.solver->name);
    }
    return fault == NULL ? BF_OK : BF_FAIL(call->error, BF_ERROR_USAGE, "%s", fault);
}

typedef struct {
    const char *key;
    const char *label;
    double value;
} figure;

static void put_figures(const figure *figures, size_t count, bf_summary *summary) {
    for (size_t i = 0; i < count; i++) {
        bf_summary_put(summary, summary->root, figures[i].key, bf_json_number(figures[i].value));
        bf_text_add(&summary->text, "\n%-21s%s", figures[i].label,
                    bf_summary_digits(figures[i].value, 6).text);
    }
}

static void put_folds(const bf_outcome_pass *pass, bf_summary *summary) {
    if (pass->groups == 0) {
        return;
    }
    bf_summary_set(summary, "groups", bf_json_count((double)pass->groups));
    bf_summary_set(summary, "folds", bf_json_count((double)pass->folds));
    bf_text_add(&summary->text, ", in %zu groups, ", pass->groups);
    if (pass->folds == pass->groups) {
        bf_text_add(&summary->text, "each left out in turn");
    } else {
        bf_text_add(&summary->text, "left out in %zu folds", pass->folds);
    }
}

static void publish(const bf_call *call, tally *total, const bf_outcome_pass *pass,
                    bf_summary *summary) {
    size_t skipped = pass->rows.census.skipped;
    double exact = total->target.count;
    double rows = exact + total->limits;
    const figure of_classes[] = {
        {"log_loss", "Log loss", -total->log_density / rows},
        {"brier", "Brier score", total->squares / rows},
        {"auc", "AUC", bf_ranking_area(&total->ranking)},
    };
    const figure figures[] = {
        {"rmse", "RMSE", sqrt(total->squares / exact)},
        {"mae", "MAE", total->distance / exact},
        {"r_squared", "R squared", 1 - total->squares / total->target.squares},
        {"log_density", "Log density per row", total->log_density / rows},
        {"log_likelihood", "Log density in all", total->log_density},
        {"crps", "CRPS", total->crps / exact},
        {"coverage", "Coverage", total->covered / rows},
    };
    double level = bf_option_number(call->options, "level");
    bf_summary_put(summary, summary->root, "rows", bf_json_count(rows));
    bf_summary_put(summary, summary->root, "rows_skipped", bf_json_count((double)skipped));
    bf_summary_put(summary, summary->root, "rows_censored", bf_json_count(total->limits));
    bf_text_add(&summary->text, "%-21s%.12g%s", "Rows", rows,
                bf_option_flag(call->options, "loo") ? ", each left out in turn" : "");
    put_folds(pass, summary);
    if (total->limits > 0) {
        bf_text_add(&summary->text, "; the errors and the CRPS leave out %.12g censored",
                    total->limits);
    }
    put_figures(of_classes, total->is_binary && total->others == 0 ? BF_LENGTH(of_classes) : 0,
                summary);
    put_figures(figures, BF_LENGTH(figures), summary);
    bf_text_add(&summary->text, " of the %g%% interval\n", 100 * level);
    bf_summary_put(summary, summary->root, "level", json_real(level));
}

static bf_status find_warnings(bf_call *call, const tally *total, const bf_rows *rows,
                               bf_strings *warnings) {
    bf_arena *arena = &call->scratch;
    const char *noise = rows->roles->columns[BF_NOISE];
    const bf_inputs *inputs = &rows->roles->inputs;
    size_t unseen = total->unseen;
    BF_TRY(bf_warn_of_table(rows->table, rows, total->target, warnings, arena, call->error));
    BF_TRY(bf_warn_of_skipped(rows->roles, (double)rows->census.skipped, rows->census.missing,
                              warnings, arena, call->error));
    if (unseen > 0) {
        BF_TRY(bf_strings_add(warnings, arena, call->error,
                              "%zu %s a %s that the model has not seen", unseen,
                              unseen == 1 ? "row has" : "rows have",
                              inputs->groups > 0 ? "group or level" : "category"));
    }
    for (size_t d = bf_own_count(inputs); bf_is_group(inputs, d); d++) {
        if (rows->sources[d] == SIZE_MAX) {
            BF_TRY(bf_strings_add(warnings, arena, call->error,
                                  "there is no column '%s', so the rows count as a new group's",
                                  inputs->items[d].name));
        }
    }
    const char *detail = rows->roles->columns[BF_DETAIL];
    if (detail != NULL && !bf_table_has(rows->table, detail)) {
        BF_TRY(bf_strings_add(warnings, arena, call->error,
                              "there is no column '%s', so every row counts as %s", detail,
                              bf_detail_is_size(rows->roles->detail) ? "1" : "exact"));
    }
    if (noise == NULL || bf_table_has(rows->table, noise)) {
        return BF_OK;
    }
    return bf_strings_add(warnings, arena, call->error,
                          "there is no column '%s', so the intervals hold only the common noise",
                          noise);
}

/* Leaves the sums over all the rows in the first tally. */
static bf_status add_up(bf_call *call, bf_outcome_pass *pass, tally *tallies, size_t workers) {
    for (size_t w = 0; w < workers; w++) {
        tallies[w].is_binary = bf_traits_of(&bf_lead(pass->model)->likelihood).is_binary;
    }
    pass->context = tallies;
    BF_TRY(bf_outcomes_visit(call, pass));
    for (size_t w = 1; w < workers; w++) {
        add_tally(&tallies[w], tallies);
    }
    return tallies->ranking.has_failed ? BF_FAIL_MEMORY(call->error) : BF_OK;
}

static bf_status score(bf_call *call, const bf_model *model, const bf_table *data,
                       bf_summary **summary) {
    bf_outcome_pass pass = {.model = model, .data = data, .visit = add_row};
    size_t workers = (size_t)bf_threads_for(INFINITY);
    tally *tallies = NULL;
    bf_member member;
    bf_member *members[] = {&member};
    bf_model plugged = *model;
    BF_TRY(check_request(call, model, data));
    if (bf_option_given(call->options, "coefficients")) {
        BF_TRY(plug_in(call, bf_lead(model), &member));
        plugged.members = members;
        pass.model = &plugged;
    }
    BF_TRY(BF_NEW(&call->scratch, tallies, workers, call->error));
    BF_TRY(bf_summary_new(summary, call->error));
    bf_status status = add_up(call, &pass, tallies, workers);
    if (status == BF_OK) {
        publish(call, tallies, &pass, *summary);
    }
    for (size_t w = 0; w < workers; w++) {
        bf_arena_free(&tallies[w].ranking.arena);
    }
    BF_TRY(status);
    bf_strings warnings = {0};
    if (data != NULL) {
        BF_TRY(find_warnings(call, tallies, &pass.rows, &warnings));
    }
    bf_summary_put_strings(*summary, "warnings", &warnings);
    return BF_OK;
}

bf_status bf_score(const bf_model *model, const bf_table *data, const bf_options *options,
                   bf_summary **summary, bf_error *error) {
    BF_TRY(BF_REQUIRE(model != NULL && summary != NULL, error));
    bf_call call = bf_call_begin(options, error);
    bf_summary *made = NULL;
    bf_status status = bf_call_end(&call, score(&call, model, data, &made), NULL);
    return bf_summary_finish(made, status, summary, error);
}
