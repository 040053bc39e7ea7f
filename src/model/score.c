/* How well a model predicts rows: new ones, or its own left out in turn. */
#include "model/forecast.h"
#include "model/gp_rows.h"
#include "model/summary.h"

#include "base/student.h"

#include <math.h>

/* Sums over rows, weighted by their counts. */
typedef struct {
    bf_moments target;
    uint64_t hash;
    double squares;
    double distance;
    double log_density;
    double crps;
    double covered;
    size_t unseen;
    char padding[64]; /* keeps threads' tallies off one cache line */
} tally;

typedef struct {
    const bf_model *model;
    bool leaves_out;
    double degrees;
    double half_width;
    bf_forecast *forecasts;
    tally *tallies;
} scoring;

static void set_degrees(scoring *s, double degrees, const bf_options *options) {
    s->degrees = degrees;
    s->half_width = bf_student_half_width(bf_option_number(options, "level"), degrees);
}

static void add_row(const scoring *s, double count, double outcome, const bf_mixture *mixture,
                    tally *sums) {
    double miss = outcome - bf_mixture_mean(mixture);
    double lower = bf_mixture_quantile(mixture, -s->half_width);
    double upper = bf_mixture_quantile(mixture, s->half_width);
    sums->squares += count * miss * miss;
    sums->distance += count * fabs(miss);
    sums->log_density += count * bf_mixture_log_density(mixture, outcome);
    sums->crps += count * bf_mixture_crps(mixture, outcome);
    sums->covered += isnan(upper) ? NAN : count * (outcome >= lower && outcome <= upper);
}

static void add_targets(const bf_block *block, tally *sums) {
    sums->hash += bf_target_hash(block);
    sums->target =
        bf_moments_merge(sums->target, bf_moments_of(block->inputs.rows, bf_plain_target(block),
                                                     block->values[BF_COUNT]));
}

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
    double fitted =
        bf_sparse_fitted_variance(&p->query, i) + bf_simd()->dot(p->rank, loadings, loadings);
    double leverage = fitted / pow(bf_predictor_noise(p, block, i), 2);
    double kept = fmax(BF_LEAST_PIVOT, 1 - fmin(1, block->values[BF_COUNT][i]) * leverage);
    *miss /= kept;
    *scale = sqrt(*scale * *scale + fitted * (1 / kept - 1));
}

static bf_status score_block(void *context, const bf_block *block, size_t worker, bf_error *error) {
    const scoring *s = context;
    bf_forecast *f = &s->forecasts[worker];
    BF_TRY(bf_forecast_run(f, block, BF_WHOLE_VIEW, true, error));
    add_targets(block, &s->tallies[worker]);
    for (size_t i = 0; i < block->inputs.rows; i++) {
        bf_mixture mixture = bf_forecast_at(f, i, false);
        if (s->leaves_out) {
            double miss = block->values[BF_TARGET][i] - *mixture.centers;
            double *scale = bf_at(f->noisy_scales, 0, i);
            if (s->model->gp != NULL) {
                leave_out_of_sparse(&f->predictor, block, i, &miss, scale);
            } else {
                BF_TRY(leave_out(&f->predictor, block, i, &miss, scale, error));
            }
            *bf_at(f->centers, 0, i) = block->values[BF_TARGET][i] - miss;
            mixture.degrees = s->degrees;
        }
        s->tallies[worker].unseen +=
            bf_first_unseen(&s->model->roles.inputs, block->inputs, i) != SIZE_MAX;
        add_row(s, block->values[BF_COUNT][i], bf_plain_target(block)[i], &mixture,
                &s->tallies[worker]);
    }
    return BF_OK;
}

static bf_status check_block(void *context, const bf_block *block, size_t worker, bf_error *error) {
    (void)error;
    add_targets(block, &((scoring *)context)->tallies[worker]);
    return BF_OK;
}

/* A copy of a linear model that plugs in the weights and noise of the options. */
static bf_status plug_in(bf_call *call, const bf_model *model, bf_model *copy) {
    const bf_basis *basis = &model->resolved.basis;
    double *values = NULL;
    size_t count = 0;
    BF_TRY(bf_option_numbers(call->options, "coefficients", &call->scratch, &values, &count,
                             call->error));
    if (count != bf_model_coefficient_count(model)) {
        return BF_FAIL(call->error, BF_ERROR_USAGE,
                       "--coefficients has %zu values, but the model has %zu coefficients%s", count,
                       bf_model_coefficient_count(model),
                       bf_model_has_intercept(model) ? " (the intercept comes first)" : "");
    }
    bf_precise map;
    BF_TRY(bf_precise_new(basis->term_count, 1, &call->scratch, &map, call->error));
    for (size_t k = 0; k < count; k++) {
        bf_precise_set(map, bf_model_first_term(model) + k, 0, bf_dd_of(values[k]));
    }
    BF_TRY(
        bf_convert_weights(basis, NULL, model->summary.centers, &call->scratch, &map, call->error));
    *copy = *model;
    copy->posterior.weights.centered = bf_matrix_of(map.high, 1, map.rows);
    copy->posterior.degrees = INFINITY;
    if (bf_option_given(call->options, "noise")) {
        copy->posterior.noise_sd = bf_option_number(call->options, "noise");
    }
    return BF_OK;
}

static bf_status check_request(const bf_call *call, const scoring *s, const bf_table *data) {
    bool has_weights = bf_option_given(call->options, "coefficients");
    const char *fault = NULL;
    if (s->model->summary.target.count == 0) {
        fault = "this model is a prior, which has no target to score";
    } else if (has_weights && (s->model->gp != NULL || s->leaves_out)) {
        fault = "--coefficients is for linear models, without --loo";
    } else if (has_weights && bf_option_is(call->options, "noise", "varying")) {
        fault = "--coefficients needs a number for --noise";
    } else if (!has_weights && !isnan(bf_option_number(call->options, "noise"))) {
        fault = "--noise goes with --coefficients; a fitted model has its own";
    } else if (data == NULL && !s->leaves_out) {
        fault = "there are no rows to score: give them, or use --loo";
    } else if (data == NULL && s->model->gp == NULL) {
        fault = "a linear model keeps no rows, so --loo needs its training rows as the data";
    } else if (data == NULL && bf_model_has_sample(s->model)) {
        fault = "this sparse GP keeps only a sample of its rows, so --loo needs them as the data";
    }
    return fault == NULL ? BF_OK : BF_FAIL(call->error, BF_ERROR_USAGE, "%s", fault);
}

/* Leaves the total in the first tally. */
static bf_status scan(bf_call *call, scoring *s, bf_rows *rows, const bf_pass *pass) {
    BF_TRY(BF_NEW(&call->scratch, s->tallies, pass->workers, call->error));
    BF_TRY(bf_rows_scan(rows, pass, call->error));
    tally *total = &s->tallies[0];
    for (const tally *part = total + 1; part < total + pass->workers; part++) {
        total->target = bf_moments_merge(total->target, part->target);
        total->hash += part->hash;
        total->squares += part->squares;
        total->distance += part->distance;
        total->log_density += part->log_density;
        total->crps += part->crps;
        total->covered += part->covered;
        total->unseen += part->unseen;
    }
    if (s->leaves_out && total->hash != s->model->summary.hash) {
        return BF_FAIL(call->error, BF_ERROR_DATA,
                       "--loo needs the rows that the model was fitted to, and these are others");
    }
    return BF_OK;
}

static bf_status score_rows(bf_call *call, scoring *s, bf_rows *rows) {
    bf_pass pass = {.visit = score_block, .context = s};
    BF_TRY(bf_forecasts_for_pass(call, s->model, rows, (bf_predictor_request){.wants_spread = true},
                                 &pass, &s->forecasts));
    double degrees = s->forecasts->predictor.degrees;
    if (s->leaves_out) {
        bool is_flat = s->model->posterior.prior.centered.columns == 0;
        degrees = fmax(degrees - 1, is_flat ? 0 : BF_LEAST_DEGREES);
    }
    set_degrees(s, degrees, call->options);
    return scan(call, s, rows, &pass);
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

/* A GP has its own rows; any that are given are only checked to be the same. */
static bf_status score_own_rows(bf_call *call, scoring *s, bf_rows *given) {
    const bf_block *rows = &s->model->gp->rows;
    size_t members = bf_member_count(s->model);
    bf_matrix results;
    bf_matrix work;
    if (given != NULL) {
        bf_pass pass = {
            .visit = check_block, .context = s, .workers = 1, .block_rows = BF_BLOCK_ROWS};
        BF_TRY(scan(call, s, given, &pass));
    }
    BF_TRY(BF_NEW(&call->scratch, s->tallies, 1, call->error));
    BF_TRY(bf_matrix_new(rows->inputs.rows, 2 * members, &call->scratch, &results, call->error));
    BF_TRY(bf_matrix_new(members, 3, &call->scratch, &work, call->error));
    for (size_t k = 0; k < members; k++) {
        BF_TRY(bf_gp_leave_one_out(bf_member(s->model, k)->gp, bf_at(results, 0, 2 * k),
                                   bf_at(results, 0, 2 * k + 1), call->error));
    }
    set_degrees(s, INFINITY, call->options);
    for (size_t i = 0; i < results.rows; i++) {
        bf_mixture mixture = mixture_without(s->model, results, i, work);
        double outcome =
            mixture.is_log ? exp(rows->values[BF_TARGET][i]) : rows->values[BF_TARGET][i];
        s->tallies->target = bf_moments_merge(s->tallies->target,
                                              (bf_moments){rows->values[BF_COUNT][i], outcome, 0});
        add_row(s, rows->values[BF_COUNT][i], outcome, &mixture, s->tallies);
    }
    return BF_OK;
}

static void publish(const bf_call *call, const scoring *s, size_t skipped, bf_summary *summary) {
    const tally *total = s->tallies;
    double rows = total->target.count;
    const struct {
        const char *key;
        const char *label;
        double value;
    } scores[] = {
        {"rmse", "RMSE", sqrt(total->squares / rows)},
        {"mae", "MAE", total->distance / rows},
        {"r_squared", "R squared", 1 - total->squares / total->target.squares},
        {"log_density", "Log density per row", total->log_density / rows},
        {"log_likelihood", "Log density in all", total->log_density},
        {"crps", "CRPS", total->crps / rows},
        {"coverage", "Coverage", total->covered / rows},
    };
    double level = bf_option_number(call->options, "level");
    bf_summary_put(summary, summary->root, "rows", bf_json_count(rows));
    bf_summary_put(summary, summary->root, "rows_skipped", bf_json_count((double)skipped));
    bf_text_add(&summary->text, "%-21s%.12g%s", "Rows", rows,
                s->leaves_out ? ", each left out in turn" : "");
    for (size_t i = 0; i < BF_LENGTH(scores); i++) {
        bf_summary_put(summary, summary->root, scores[i].key, bf_json_number(scores[i].value));
        bf_text_add(&summary->text, "\n%-21s%s", scores[i].label,
                    bf_summary_digits(scores[i].value, 6).text);
    }
    bf_text_add(&summary->text, " of the %g%% interval\n", 100 * level);
    bf_summary_put(summary, summary->root, "level", json_real(level));
}

static bf_status find_warnings(bf_call *call, const scoring *s, const bf_rows *rows,
                               bf_strings *warnings) {
    bf_arena *arena = &call->scratch;
    const char *noise = rows->roles->columns[BF_NOISE];
    size_t unseen = s->tallies->unseen;
    BF_TRY(bf_warn_of_table(rows->table, rows, s->tallies->target, warnings, arena, call->error));
    BF_TRY(bf_warn_of_skipped(rows->roles, (double)rows->census.skipped, rows->census.missing,
                              warnings, arena, call->error));
    if (unseen > 0) {
        BF_TRY(bf_strings_add(warnings, arena, call->error,
                              "%zu %s a category that the model has not seen", unseen,
                              unseen == 1 ? "row has" : "rows have"));
    }
    if (noise == NULL || bf_table_has(rows->table, noise)) {
        return BF_OK;
    }
    return bf_strings_add(warnings, arena, call->error,
                          "there is no column '%s', so the intervals hold only the common noise",
                          noise);
}

static bf_status score(bf_call *call, const bf_model *model, const bf_table *data,
                       bf_summary **summary) {
    scoring s = {.model = model, .leaves_out = bf_option_flag(call->options, "loo")};
    bf_model plugged;
    bf_rows rows = {0};
    BF_TRY(check_request(call, &s, data));
    if (bf_option_given(call->options, "coefficients")) {
        BF_TRY(plug_in(call, model, &plugged));
        s.model = &plugged;
    }
    if (data != NULL) {
        BF_TRY(bf_call_bind(call, model, data, s.leaves_out ? BF_TO_FIT : BF_TO_SCORE, &rows));
    }
    bool has_rows = model->gp != NULL && !bf_model_has_sample(model);
    BF_TRY(s.leaves_out && has_rows ? score_own_rows(call, &s, data != NULL ? &rows : NULL)
                                    : score_rows(call, &s, &rows));
    BF_TRY(bf_summary_new(summary, call->error));
    publish(call, &s, rows.census.skipped, *summary);
    bf_strings warnings = {0};
    if (data != NULL) {
        BF_TRY(find_warnings(call, &s, &rows, &warnings));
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
