/* The report's opening, in plain words. */
#include "io/pictures/page/page.h"

#include <math.h>

enum {
    MOST_NAMED = 3,
    MOST_STATEMENTS = 6,
    MOST_SLOPES = 12,
    FEWEST_TO_JUDGE = 20
};

static const char *target_of(const model_view *m) {
    return bf_model_column(m->model, "target");
}

const char *headline_of(const model_view *m) {
    const char *inputs = "";
    for (size_t d = 0; m->input_count <= MOST_NAMED && d < m->input_count; d++) {
        inputs = list_with(m->ctx, inputs, m->inputs[d].axis.label, d, m->input_count);
    }
    return m->input_count == 0
               ? target_of(m)
               : format_text(m->ctx, "How %s depends on %s", target_of(m),
                             *inputs != '\0' ? inputs
                                             : format_text(m->ctx, "%zu inputs", m->input_count));
}

static const char *rows_text(const model_view *m) {
    double rows = bf_summary_number(m->summary, "rows");
    return format_text(m->ctx, "%s %s", whole_number(m->ctx, rows), rows == 1 ? "row" : "rows");
}

static bool is_irrelevant(const model_view *m, const char *name) {
    return list_at_has(m->summary, "irrelevant_inputs", 0, name);
}

static const char *strongest_text(const model_view *m) {
    size_t irrelevant = bf_summary_length(m->summary, "irrelevant_inputs");
    size_t count = bf_min(bf_min(MOST_NAMED, m->input_count - 1), m->input_count - irrelevant);
    const char *strong = "";
    const char *weak = "";
    if (m->input_count < 2 || !(m->inputs[m->ranking[0]].strength > 0)) {
        return "";
    }
    for (size_t rank = 0, k = 0; k < count; rank++) {
        const char *name = m->inputs[m->ranking[rank]].axis.label;
        if (!is_irrelevant(m, name)) {
            strong = list_with(m->ctx, strong, name, k++, count);
        }
    }
    for (size_t k = 0; k < irrelevant; k++) {
        weak =
            list_with(m->ctx, weak, text_at(m->summary, "irrelevant_inputs.%zu", k), k, irrelevant);
    }
    return format_text(
        m->ctx, "%s%s",
        count > 0 ? format_text(m->ctx, "Across the rows, it moves most with %s. ", strong) : "",
        irrelevant > 0 ? format_text(m->ctx, "No effect of %s stands out from the noise. ", weak)
                       : "");
}

static bool is_of_kind(const model_view *m, size_t component, const char *kind) {
    return strcmp(text_at(m->summary, "components.%zu.kind", component), kind) == 0;
}

/* Tells whether a component is worth a line. Of several negligible ones, only the last is. */
static bool is_listed(const model_view *m, size_t component) {
    for (size_t k = component + 1; k < bf_model_component_count(m->model); k++) {
        if (is_of_kind(m, component, "negligible") && is_of_kind(m, k, "negligible")) {
            return false;
        }
    }
    return !is_remainder_component(m, component) &&
           (!is_intercept_component(m, component) || component == 0);
}

/* A trend's lone slope is in its description. */
static void put_component_slopes(const model_view *m, size_t component, FILE *out) {
    const char *path = format_text(m->ctx, "components.%zu.slopes", component);
    size_t count = bf_summary_length(m->summary, path);
    if (count == 0 || (count == 1 && is_of_kind(m, component, "trend"))) {
        return;
    }
    fputs("<ul>\n", out);
    for (size_t k = 0; k < bf_min(count, MOST_SLOPES); k++) {
        put_element(
            out, "li",
            bf_summary_string(m->summary, format_text(m->ctx, "%s.%zu.description", path, k)));
    }
    fputs(count > MOST_SLOPES ? "<li>...</li></ul>\n" : "</ul>\n", out);
}

static void put_components(const model_view *m, FILE *out) {
    put_element(out, "p",
                format_text(m->ctx, "In %s, a Gaussian process finds that %s has:", rows_text(m),
                            scaled_target_text(m)));
    fputs("<ol>\n", out);
    for (size_t k = 0; k < bf_model_component_count(m->model); k++) {
        const char *words = text_at(m->summary, "components.%zu.description", k);
        double sd = number_at(m->summary, "components.%zu.sd", k);
        if (is_listed(m, k)) {
            fprintf(out, "<li value=\"%zu\">", k + 1);
            put_escaped(out,
                        sd > 0 ? format_text(m->ctx, "%s (sd %s)", words, short_number(m->ctx, sd))
                               : words);
            put_component_slopes(m, k, out);
            fputs("</li>\n", out);
        }
    }
    fputs("</ol>\n", out);
    const char *doubt = bf_summary_string(m->summary, "noise_doubt");
    if (doubt != NULL) {
        put_element(out, "p", format_text(m->ctx, "In these rows, %s.", doubt));
    }
}

static bool has_role(const model_view *m, size_t coefficient, const char *role) {
    return strcmp(text_at(m->summary, "coefficients.%zu.role", coefficient), role) == 0;
}

static bool is_of_input(const model_view *m, size_t coefficient, const input_view *input) {
    return list_at_has(m->summary, "coefficients.%zu.inputs", coefficient, input->axis.label);
}

/* Returns whether each coefficient of the input can be read alone: as its one slope, or as the step
 * to a level from the first, which the intercept stands for. */
static bool has_only_main_effect(const model_view *m, const input_view *input) {
    bool is_category = input->axis.type == BF_COLUMN_CATEGORY;
    for (size_t k = 0; k < bf_model_coefficient_count(m->model); k++) {
        if (is_of_input(m, k, input) && !has_role(m, k, is_category ? "level" : "slope")) {
            return false;
        }
    }
    return !is_category || has_role(m, 0, "intercept");
}

/* Returns the sentence on a main effect, or NULL if it has no interval. */
static const char *slope_text(const model_view *m, const input_view *input, size_t term) {
    picture_context *ctx = m->ctx;
    double mean = number_at(m->summary, "coefficients.%zu.mean", term);
    interval range = {number_at(m->summary, "coefficients.%zu.lower", term),
                      number_at(m->summary, "coefficients.%zu.upper", term)};
    double step = interval_width(range) / 20;
    if (isnan(step)) {
        return NULL;
    }
    const char *cause =
        input->axis.type == BF_COLUMN_CATEGORY
            ? format_text(ctx, "From %s = %s to %s", input->axis.label, input->axis.levels[0],
                          text_at(m->summary, "coefficients.%zu.level", term))
            : format_text(ctx, "With each %s of %s",
                          input->axis.type == BF_COLUMN_DATE ? "day" : "unit", input->axis.label);
    return format_text(ctx, "%s, %s changes by %s (%s interval: %s to %s)%s.", cause,
                       scaled_target_text(m), rounded(ctx, mean, step),
                       percent(ctx, ctx->probability), rounded(ctx, range.low, step),
                       rounded(ctx, range.high, step),
                       range.low < 0 && range.high > 0 ? ", so there may be no effect" : "");
}

static void put_slopes(const model_view *m, FILE *out) {
    size_t count = bf_model_coefficient_count(m->model);
    double share = bf_summary_number(m->summary, "r_squared");
    size_t stated = 0;
    put_element(
        out, "p",
        format_text(
            m->ctx, "A linear model of %zu %s was fitted to %s%s.", count,
            count == 1 ? "coefficient" : "coefficients", rows_text(m),
            share >= 0
                ? format_text(m->ctx, ", and explains %s%% of the variance of %s in them",
                              rounded(m->ctx, 100 * share, fmax(0.01, fmin(1, 10 * (1 - share)))),
                              scaled_target_text(m))
                : ""));
    for (size_t rank = 0; rank < m->input_count && stated < MOST_STATEMENTS; rank++) {
        const input_view *input = &m->inputs[m->ranking[rank]];
        bool is_simple = has_only_main_effect(m, input);
        for (size_t k = 0; is_simple && k < count && stated < MOST_STATEMENTS; k++) {
            const char *text = is_of_input(m, k, input) ? slope_text(m, input, k) : NULL;
            fputs(text != NULL && stated++ == 0 ? "<ul>\n" : "", out);
            if (text != NULL) {
                put_element(out, "li", text);
            }
        }
    }
    fputs(stated > 0 ? "</ul>\n" : "", out);
}

static const char *noise_text(const model_view *m) {
    double noise = bf_summary_number(m->summary, "noise_sd");
    bool is_in_doubt = bf_summary_string(m->summary, "noise_doubt") != NULL;
    if (!(noise > 0) || !m->family.is_normal || is_in_doubt) {
        return "";
    }
    return format_text(m->ctx, "The %snoise has an sd of %s%s%s. ",
                       bf_model_column(m->model, "noise_column") != NULL ? "common " : "",
                       bf_summary_number(m->summary, "noise_varies") == 1 ? "typically " : "",
                       short_number(m->ctx, noise), scale_units_text(m));
}

/* Judges the coverage against chance, which moves it by its binomial sd. */
static const char *coverage_remark(const model_view *m, double coverage) {
    double probability = m->ctx->probability;
    double excess = coverage - probability;
    double chance = sqrt(probability * (1 - probability) / (double)m->scores.count);
    return m->scores.count < FEWEST_TO_JUDGE           ? "; so few rows say little about that"
           : fabs(excess) <= fmax(2.5 * chance, 0.015) ? ", about as they should"
           : excess < 0                                ? ", so they are too narrow"
                                                       : ", so they are somewhat wide";
}

/* An interval that ends on a whole number or a bound holds more than its level, so there the
 * residuals are judged instead. */
static const char *coverage_text(const model_view *m) {
    picture_context *ctx = m->ctx;
    const char *text = format_text(ctx, "The %s intervals hold %.1f%% of them",
                                   percent(ctx, ctx->probability), 100 * m->scores.coverage);
    if (!has_random_residuals(m)) {
        return format_text(ctx, "%s%s.", text, coverage_remark(m, m->scores.coverage));
    }
    double fair = coverage_at(&m->scores, ctx->probability);
    return format_text(ctx, "%s. Allowing for %s, they hold %.1f%%%s.", text,
                       m->family.is_discrete ? "ties among whole numbers" : "censored rows",
                       100 * fair, coverage_remark(m, fair));
}

/* A fit that shrugs off outliers still has their errors in its RMSE. */
static const char *robust_error_text(const model_view *m) {
    const row_scores *scores = &m->scores;
    double outliers = 0;
    double squares = 0;
    double others = 0;
    for (size_t k = 0; k < scores->count; k++) {
        point_sign sign = scores->rows->signs[scores->indices[k]];
        double weight = scored_weight(scores, k);
        outliers += sign == SIGN_OUTLIER ? weight : 0;
        others += sign == SIGN_NONE ? weight : 0;
        squares += sign == SIGN_NONE ? weight * pow(scores->observed[k] - scores->mean[k], 2) : 0;
    }
    if (outliers == 0 || m->family.is_normal) {
        return "";
    }
    return format_text(m->ctx, " Without the %s, they miss by %s.",
                       outliers == 1
                           ? "outlier"
                           : format_text(m->ctx, "%s outliers", whole_number(m->ctx, outliers)),
                       short_number(m->ctx, sqrt(squares / others)));
}

static const char *errors_text(const model_view *m) {
    const row_scores *scores = &m->scores;
    if (scores->limits == scores->total) {
        return format_text(m->ctx, "Of %s, all are censored.", scored_rows_text(m));
    }
    return format_text(m->ctx,
                       "On %s, predictions miss by %s (RMSE), where %s itself has an sd of %s%s.%s",
                       scored_rows_text(m), short_number(m->ctx, scores->rmse), target_of(m),
                       short_number(m->ctx, scores->spread),
                       scores->limits > 0 ? format_text(m->ctx, "; both leave out the %s censored",
                                                        whole_number(m->ctx, scores->limits))
                                          : "",
                       robust_error_text(m));
}

/* Sets the scores beside those of always predicting the rows' own share of events. */
static const char *class_scores_text(const model_view *m) {
    const row_scores *scores = &m->scores;
    double share = 0;
    for (size_t k = 0; k < scores->count; k++) {
        share += scored_weight(scores, k) * scores->observed[k];
    }
    share /= scores->total;
    const char *text = format_text(m->ctx, "On %s, the log loss is %.3f and the Brier score %.3f",
                                   scored_rows_text(m), scores->log_loss, scores->brier);
    if (!(share > 0 && share < 1)) {
        return format_text(m->ctx, "%s. They are all of one class, and so have no AUC.", text);
    }
    return format_text(m->ctx,
                       "%s, where one probability for all would get %.3f and %.3f; less is better. "
                       "The AUC is %.3f, where guessing gets 0.5 and a perfect ranking 1.",
                       text, -share * log(share) - (1 - share) * log1p(-share), share * (1 - share),
                       scores->auc);
}

static const char *scores_text(const model_view *m) {
    const row_scores *scores = &m->scores;
    if (!has_rows(m)) {
        return format_text(
            m->ctx,
            "A linear model keeps no rows. Give them as %s to see them, and to check the "
            "model against them.",
            data_source_text(m->ctx));
    }
    if (scores->count == 0 || isnan(m->family.is_binary ? scores->log_loss : scores->lower[0])) {
        return "There are too few rows to check it against.";
    }
    return m->family.is_binary ? class_scores_text(m)
                               : format_text(m->ctx, "%s %s", errors_text(m), coverage_text(m));
}

/* A row that is left out of a series has its neighbours, so it says little about forecasts. */
static const char *forecasts_text(const model_view *m) {
    double steps = bf_summary_number(m->summary, "held_out.steps");
    if (!(steps > 0)) {
        return "";
    }
    return format_text(m->ctx,
                       "Forecasts of the last %s fitted rows, up to %.0f %s ahead, miss by %s "
                       "(RMSE), and their 95%% intervals hold %.1f%% of them. ",
                       whole_number(m->ctx, bf_summary_number(m->summary, "held_out.rows")), steps,
                       steps == 1 ? "step" : "steps",
                       short_number(m->ctx, bf_summary_number(m->summary, "held_out.rmse")),
                       100 * bf_summary_number(m->summary, "held_out.coverage"));
}

/* Writes the prediction at the end of --ahead, or at the first point of --at. */
static bf_status put_prediction(const model_view *m, FILE *out) {
    picture_context *ctx = m->ctx;
    bool looks_ahead = io_option_text(ctx->options, "ahead") != NULL;
    const char *place = "";
    slice point;
    double *found[4];
    if (!looks_ahead && m->at_count == 0) {
        return BF_OK;
    }
    BF_TRY(slice_new(m, 1, &point));
    if (looks_ahead) {
        point.held[bf_model_time(m->model)] = m->inputs[bf_model_time(m->model)].span.high;
    }
    for (size_t d = 0; d < m->input_count; d++) {
        place = list_with(ctx, place,
                          format_text(ctx, "%s = %s", m->inputs[d].axis.label,
                                      value_text(ctx, &m->inputs[d], point.held[d])),
                          d, m->input_count);
    }
    bool is_latent = m->family.shows_function;
    const char *names[] = {"mean", is_latent ? "latent_lower" : "lower",
                           is_latent ? "latent_upper" : "upper", "median"};
    BF_TRY(slice_predict(&point, 4, names, found));
    if (has_nonlinear_scale(m) && !m->family.is_discrete && !is_latent) {
        put_element(
            out, "p",
            format_text(
                ctx,
                "At %s, it predicts a median %s of %s (%s interval: %s to %s), and a mean of %s.",
                place, m->target, short_number(ctx, *found[3]), percent(ctx, ctx->probability),
                short_number(ctx, *found[1]), short_number(ctx, *found[2]),
                short_number(ctx, *found[0])));
        return BF_OK;
    }
    double step = (*found[2] - *found[1]) / 50;
    double end_step = m->family.is_discrete && !is_latent ? 1 : step;
    put_element(out, "p",
                format_text(ctx, "At %s, it predicts a %s of %s (%s interval: %s to %s).", place,
                            m->target, rounded(ctx, *found[0], step),
                            percent(ctx, ctx->probability), rounded(ctx, *found[1], end_step),
                            rounded(ctx, *found[2], end_step)));
    return BF_OK;
}

bf_status put_overview(model_view *m, FILE *out) {
    BF_TRY(score_model(m));
    fputs("<section id=\"finding\">\n", out);
    (m->is_gp ? put_components : put_slopes)(m, out);
    put_family(m, out);
    put_element(out, "p",
                format_text(m->ctx, "%s%s%s%s", strongest_text(m), noise_text(m), forecasts_text(m),
                            scores_text(m)));
    BF_TRY(put_prediction(m, out));
    fputs("</section>\n", out);
    return BF_OK;
}

void put_best_model(picture_context *ctx, size_t best, FILE *out) {
    if (ctx->comparison == NULL) {
        put_element(out, "p",
                    format_text(ctx, "These models have no probabilities: %s.",
                                ctx->why_no_comparison.message));
        return;
    }
    double probability = number_at(ctx->comparison, "models.%zu.probability", best);
    put_element(out, "p",
                format_text(ctx,
                            "The rows %s %s, which has a probability of %s among these models.",
                            probability > 0.95   ? "clearly favour"
                            : probability > 0.75 ? "favour"
                                                 : "do not decide, but lean to",
                            ctx->models[best].name, probability_text(ctx, best)));
}
