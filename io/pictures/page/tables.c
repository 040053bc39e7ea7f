/* The report's tables: the worst outliers, and the models that are compared. */
#include "io/pictures/page/page.h"

#include <math.h>

enum {
    MOST_OUTLIERS = 8,
    MOST_INPUTS_SHOWN = 3
};

static void put_heads(FILE *out, const char *const *names, size_t count) {
    for (size_t j = 0; j < count; j++) {
        put_element(out, "th", names[j]);
    }
}

/* Returns how badly a scored row was predicted. For yes or no, z is mostly chance. */
static double miss_of(const model_view *m, size_t k) {
    const row_scores *scores = &m->scores;
    if (m->family.is_binary) {
        return fabs(scores->observed[k] - scores->mean[k]);
    }
    return may_be_outlier(m, scores, k) ? fabs(scores->z[k]) : NAN;
}

/* Lists the rows with the largest misses, the worst first, and returns how many. */
static size_t find_worst(const model_view *m, size_t worst[MOST_OUTLIERS + 1]) {
    size_t count = 0;
    for (size_t k = 0; k < m->scores.count; k++) {
        size_t place = count;
        for (; place > 0 && miss_of(m, k) > miss_of(m, worst[place - 1]); place--) {
            worst[place] = worst[place - 1];
        }
        worst[place] = k;
        count = bf_min(count + !isnan(miss_of(m, k)), MOST_OUTLIERS);
    }
    return count;
}

static void put_outcome_heads(const model_view *m, FILE *out) {
    picture_context *ctx = m->ctx;
    if (m->scores.rows->sizes != NULL) {
        put_element(out, "th", m->family.size_column);
    }
    put_element(out, "th", bf_model_column(m->model, "target"));
    if (m->family.is_binary) {
        put_element(out, "th", "Its predicted probability");
        return;
    }
    put_heads(out,
              (const char *[]){
                  "Predicted", format_text(ctx, "%s interval", percent(ctx, ctx->probability)),
                  has_quantile_residuals(m) ? "Quantile residual (z)" : "Residual (z)"},
              3);
}

static void put_outcome(const model_view *m, size_t k, FILE *out) {
    picture_context *ctx = m->ctx;
    const row_scores *scores = &m->scores;
    size_t row = scores->indices[k];
    point_sign sign = scores->rows->signs[row];
    double step = (scores->upper[k] - scores->lower[k]) / 50;
    double value_step = m->family.is_discrete ? 1 : step;
    if (m->family.is_binary) {
        put_element(out, "td", class_text(m, scores->observed[k] > 0));
        put_element(out, "td", format_text(ctx, "%.2g", 1 - miss_of(m, k)));
        return;
    }
    if (scores->rows->sizes != NULL) {
        put_element(out, "td", whole_number(ctx, scores->rows->sizes[row]));
    }
    put_element(out, "td",
                format_text(ctx, "%s%s",
                            sign == SIGN_BELOW   ? "<"
                            : sign == SIGN_ABOVE ? ">"
                                                 : "",
                            rounded(ctx, scores->observed[k], value_step)));
    put_element(out, "td", rounded(ctx, scores->mean[k], step));
    put_element(out, "td",
                format_text(ctx, "%s to %s", rounded(ctx, scores->lower[k], value_step),
                            rounded(ctx, scores->upper[k], value_step)));
    put_element(out, "td",
                format_text(ctx, fabs(scores->z[k]) < 1e4 ? "%.1f" : "%.2g", scores->z[k]));
}

static void put_outlier(const model_view *m, size_t k, FILE *out) {
    const row_set *rows = m->scores.rows;
    size_t row = m->scores.indices[k];
    fputs("<tr>", out);
    if (rows->lines != NULL) {
        fprintf(out, "<td>%zu</td>", rows->lines[row]);
    }
    for (size_t rank = 0; rank < bf_min(m->input_count, MOST_INPUTS_SHOWN); rank++) {
        size_t d = m->ranking[rank];
        put_element(out, "td", value_text(m->ctx, &m->inputs[d], rows->inputs[d][row]));
    }
    put_outcome(m, k, out);
    fputs("</tr>\n", out);
}

static const char *outliers_text(const model_view *m) {
    const row_scores *scores = &m->scores;
    double expected = scores->total * erfc(OUTLIER_Z * M_SQRT1_2);
    double found = scores->outliers;
    if (m->family.is_binary) {
        return format_text(m->ctx, "Of %s, these were the least expected.", scored_rows_text(m));
    }
    return format_text(
        m->ctx, "Of %s, %s more than %d sds from the prediction%s. Chance would give about %s.",
        scored_rows_text(m),
        found == 0 ? "none lies"
                   : format_text(m->ctx, "%s %s", whole_number(m->ctx, found),
                                 found == 1 ? "lies" : "lie"),
        OUTLIER_Z, has_quantile_residuals(m) ? ", by quantile residuals" : "",
        rounded(m->ctx, expected, fmin(1, expected)));
}

bf_status put_outliers(model_view *m, FILE *out) {
    size_t worst[MOST_OUTLIERS + 1];
    BF_TRY(score_model(m));
    size_t count = find_worst(m, worst);
    if (count == 0 || !(miss_of(m, worst[0]) > 0.05)) {
        return BF_OK;
    }
    fputs("<section id=\"outliers\">", out);
    put_element(out, "h2", m->family.is_binary ? "The most surprising rows" : "The worst outliers");
    put_element(out, "p", outliers_text(m));
    fputs("<div class=\"table\"><table>\n<tr>", out);
    fputs(m->scores.rows->lines != NULL ? "<th>Line</th>" : "", out);
    for (size_t rank = 0; rank < bf_min(m->input_count, MOST_INPUTS_SHOWN); rank++) {
        put_element(out, "th", m->inputs[m->ranking[rank]].axis.label);
    }
    put_outcome_heads(m, out);
    fputs("</tr>\n", out);
    for (size_t i = 0; i < count; i++) {
        put_outlier(m, worst[i], out);
    }
    fputs("</table></div>\n</section>\n", out);
    return BF_OK;
}

static void put_number_cell(picture_context *ctx, FILE *out, double value, double step,
                            const char *unit) {
    put_element(out, "td",
                isfinite(value) ? format_text(ctx, "%s%s", rounded(ctx, value, step), unit)
                                : "\u2013");
}

static bool are_all_binary(const picture_context *ctx) {
    bool are_binary = true;
    for (const model_view *m = ctx->models; m < ctx->models + ctx->count; m++) {
        are_binary &= m->family.is_binary;
    }
    return are_binary;
}

static const char *kind_text(const model_view *m) {
    const char *kind =
        model_option_is(m, "model", "gp")
            ? "GP"
            : format_text(m->ctx, "linear, %s", bf_summary_string(m->summary, "estimate"));
    return m->family.is_normal ? kind
                               : format_text(m->ctx, "%s, %s", kind, bf_model_family(m->model));
}

static void put_score_cells(const model_view *m, bool are_binary, FILE *out) {
    const row_scores *scores = &m->scores;
    bool is_scored = scores->count > 0;
    if (are_binary) {
        put_number_cell(m->ctx, out, is_scored ? scores->log_loss : NAN, 0.001, "");
        put_number_cell(m->ctx, out, is_scored ? scores->auc : NAN, 0.001, "");
    } else {
        put_number_cell(m->ctx, out, is_scored ? scores->rmse : NAN, scores->rmse / 100, "");
        put_number_cell(m->ctx, out, is_scored ? 100 * scores->coverage : NAN, 0.1, "%");
    }
}

bf_status put_model_table(picture_context *ctx, const size_t *order, FILE *out) {
    bool are_binary = are_all_binary(ctx);
    const char *heads[] = {"Model",
                           "Kind",
                           "Log evidence",
                           "Probability",
                           are_binary ? "Log loss" : "RMSE",
                           are_binary ? "AUC" : "Coverage"};
    fputs("<section id=\"models\"><div class=\"table\"><table>\n<tr>", out);
    put_heads(out, heads, BF_LENGTH(heads));
    fputs("</tr>\n", out);
    for (size_t k = 0; k < ctx->count; k++) {
        model_view *m = &ctx->models[order[k]];
        BF_TRY(score_model(m));
        fputs("<tr>", out);
        put_element(out, "td", m->name);
        put_element(out, "td", kind_text(m));
        put_number_cell(ctx, out, bf_summary_number(m->summary, "log_evidence_integrated"), 0.1,
                        "");
        put_element(out, "td",
                    ctx->comparison != NULL ? probability_text(ctx, order[k]) : "\u2013");
        put_score_cells(m, are_binary, out);
        fputs("</tr>\n", out);
    }
    fputs("</table></div>\n", out);
    put_element(out, "p class=\"note\"",
                format_text(ctx,
                            "%s are on the rows of %s, or else "
                            "on the model's own, each left out in turn.",
                            are_binary ? "Log loss and AUC"
                                       : format_text(ctx, "RMSE, and the coverage of %s intervals,",
                                                     percent(ctx, ctx->probability)),
                            data_source_text(ctx)));
    fputs("</section>\n", out);
    return BF_OK;
}
