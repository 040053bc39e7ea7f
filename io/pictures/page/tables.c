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

/* Lists the rows with the largest |z|, the worst first, and returns how many. */
static size_t find_worst(const row_scores *scores, size_t worst[MOST_OUTLIERS + 1]) {
    size_t count = 0;
    for (size_t k = 0; k < scores->count; k++) {
        size_t place = count;
        for (; place > 0 && fabs(scores->z[k]) > fabs(scores->z[worst[place - 1]]); place--) {
            worst[place] = worst[place - 1];
        }
        worst[place] = k;
        count = bf_min(count + !isnan(scores->z[k]), MOST_OUTLIERS);
    }
    return count;
}

static void put_outlier(const model_view *m, size_t k, FILE *out) {
    picture_context *ctx = m->ctx;
    const row_scores *scores = &m->scores;
    size_t row = scores->indices[k];
    double step = (scores->upper[k] - scores->lower[k]) / 50;
    fputs("<tr>", out);
    if (scores->rows->lines != NULL) {
        fprintf(out, "<td>%zu</td>", scores->rows->lines[row]);
    }
    for (size_t rank = 0; rank < bf_min(m->input_count, MOST_INPUTS_SHOWN); rank++) {
        size_t d = m->ranking[rank];
        put_element(out, "td", value_text(ctx, &m->inputs[d], scores->rows->inputs[d][row]));
    }
    put_element(out, "td", rounded(ctx, scores->observed[k], step));
    put_element(out, "td", rounded(ctx, scores->mean[k], step));
    put_element(out, "td",
                format_text(ctx, "%s to %s", rounded(ctx, scores->lower[k], step),
                            rounded(ctx, scores->upper[k], step)));
    put_element(out, "td",
                format_text(ctx, fabs(scores->z[k]) < 1e4 ? "%.1f" : "%.2g", scores->z[k]));
    fputs("</tr>\n", out);
}

static const char *outliers_text(const model_view *m) {
    const row_scores *scores = &m->scores;
    double expected = scores->total * erfc(OUTLIER_Z * M_SQRT1_2);
    double found = scores->outliers;
    return format_text(
        m->ctx, "Of %s, %s more than %d sds from the prediction. Chance would give about %s.",
        scored_rows_text(m),
        found == 0 ? "none lies"
                   : format_text(m->ctx, "%s %s", whole_number(m->ctx, found),
                                 found == 1 ? "lies" : "lie"),
        OUTLIER_Z, rounded(m->ctx, expected, fmin(1, expected)));
}

bf_status put_outliers(model_view *m, FILE *out) {
    size_t worst[MOST_OUTLIERS + 1];
    BF_TRY(score_model(m));
    size_t count = find_worst(&m->scores, worst);
    if (count == 0 || !(fabs(m->scores.z[worst[0]]) > 0.05)) {
        return BF_OK;
    }
    fputs("<section id=\"outliers\"><h2>The worst outliers</h2>\n", out);
    put_element(out, "p", outliers_text(m));
    fputs("<div class=\"table\"><table>\n<tr>", out);
    fputs(m->scores.rows->lines != NULL ? "<th>Line</th>" : "", out);
    for (size_t rank = 0; rank < bf_min(m->input_count, MOST_INPUTS_SHOWN); rank++) {
        put_element(out, "th", m->inputs[m->ranking[rank]].axis.label);
    }
    put_heads(
        out,
        (const char *[]){bf_model_column(m->model, "target"), "Predicted",
                         format_text(m->ctx, "%s interval", percent(m->ctx, m->ctx->probability)),
                         "Residual (z)"},
        4);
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

bf_status put_model_table(picture_context *ctx, const size_t *order, FILE *out) {
    static const char *const HEADS[] = {"Model",       "Kind", "Log evidence",
                                        "Probability", "RMSE", "Coverage"};
    fputs("<section id=\"models\"><div class=\"table\"><table>\n<tr>", out);
    put_heads(out, HEADS, BF_LENGTH(HEADS));
    fputs("</tr>\n", out);
    for (size_t k = 0; k < ctx->count; k++) {
        model_view *m = &ctx->models[order[k]];
        BF_TRY(score_model(m));
        bool is_scored = m->scores.count > 0;
        fputs("<tr>", out);
        put_element(out, "td", m->name);
        put_element(
            out, "td",
            m->is_gp ? "GP"
                     : format_text(ctx, "linear, %s", bf_summary_string(m->summary, "estimate")));
        put_number_cell(ctx, out, bf_summary_number(m->summary, "log_evidence_integrated"), 0.1,
                        "");
        put_element(out, "td",
                    ctx->comparison != NULL ? probability_text(ctx, order[k]) : "\u2013");
        put_number_cell(ctx, out, is_scored ? m->scores.rmse : NAN, m->scores.rmse / 100, "");
        put_number_cell(ctx, out, is_scored ? 100 * m->scores.coverage : NAN, 0.1, "%");
        fputs("</tr>\n", out);
    }
    fputs("</table></div>\n", out);
    put_element(
        out, "p class=\"note\"",
        format_text(ctx,
                    "RMSE, and the coverage of %s intervals, are on the rows of %s, or else "
                    "on the model's own, each left out in turn.",
                    percent(ctx, ctx->probability), data_source_text(ctx)));
    fputs("</section>\n", out);
    return BF_OK;
}
