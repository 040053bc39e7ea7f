/* The report's tables: the worst outliers, and rival models. */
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

/* The worst first. Returns how many. */
static size_t find_worst(const row_checks *checks, size_t worst[MOST_OUTLIERS + 1]) {
    size_t count = 0;
    for (size_t k = 0; k < checks->count; k++) {
        size_t place = count;
        for (; place > 0 && fabs(checks->z[k]) > fabs(checks->z[worst[place - 1]]); place--) {
            worst[place] = worst[place - 1];
        }
        worst[place] = k;
        count = bf_min(count + !isnan(checks->z[k]), MOST_OUTLIERS);
    }
    return count;
}

static void put_outlier(const subject *m, size_t k, FILE *out) {
    studio *st = m->st;
    const row_checks *checks = &m->checks;
    size_t row = checks->indices[k];
    double step = (checks->upper[k] - checks->lower[k]) / 50;
    fputs("<tr>", out);
    if (checks->rows->lines != NULL) {
        fprintf(out, "<td>%zu</td>", checks->rows->lines[row]);
    }
    for (size_t rank = 0; rank < bf_min(m->input_count, MOST_INPUTS_SHOWN); rank++) {
        size_t d = m->ranking[rank];
        put_element(out, "td", value_text(st, &m->inputs[d], checks->rows->inputs[d][row]));
    }
    put_element(out, "td", rounded(st, checks->observed[k], step));
    put_element(out, "td", rounded(st, checks->mean[k], step));
    put_element(out, "td",
                phrase(st, "%s to %s", rounded(st, checks->lower[k], step),
                       rounded(st, checks->upper[k], step)));
    put_element(out, "td", phrase(st, fabs(checks->z[k]) < 1e4 ? "%.1f" : "%.2g", checks->z[k]));
    fputs("</tr>\n", out);
}

static const char *outliers_text(const subject *m) {
    const row_checks *checks = &m->checks;
    double expected = checks->total * erfc(FAR_OUT * M_SQRT1_2);
    double found = checks->far_out;
    return phrase(m->st,
                  "Of %s, %s more than %d sds from the prediction. Chance would give about %s.",
                  checked_rows_text(m),
                  found == 0 ? "none lies"
                             : phrase(m->st, "%s %s", whole_number(m->st, found),
                                      found == 1 ? "lies" : "lie"),
                  FAR_OUT, rounded(m->st, expected, fmin(1, expected)));
}

bf_status put_outliers(subject *m, FILE *out) {
    size_t worst[MOST_OUTLIERS + 1];
    BF_TRY(subject_check(m));
    size_t count = find_worst(&m->checks, worst);
    if (count == 0 || !(fabs(m->checks.z[worst[0]]) > 0.05)) {
        return BF_OK;
    }
    fputs("<section id=\"outliers\"><h2>The worst outliers</h2>\n", out);
    put_element(out, "p", outliers_text(m));
    fputs("<div class=\"table\"><table>\n<tr>", out);
    fputs(m->checks.rows->lines != NULL ? "<th>Line</th>" : "", out);
    for (size_t rank = 0; rank < bf_min(m->input_count, MOST_INPUTS_SHOWN); rank++) {
        put_element(out, "th", m->inputs[m->ranking[rank]].axis.label);
    }
    put_heads(out,
              (const char *[]){bf_model_column(m->model, "target"), "Predicted",
                               phrase(m->st, "%s interval", percent(m->st, m->st->level)),
                               "Residual (z)"},
              4);
    fputs("</tr>\n", out);
    for (size_t i = 0; i < count; i++) {
        put_outlier(m, worst[i], out);
    }
    fputs("</table></div>\n</section>\n", out);
    return BF_OK;
}

static void put_figure_cell(studio *st, FILE *out, double value, double step, const char *unit) {
    put_element(out, "td",
                isfinite(value) ? phrase(st, "%s%s", rounded(st, value, step), unit) : "\u2013");
}

bf_status put_rivals(studio *st, const size_t *order, FILE *out) {
    static const char *const HEADS[] = {"Model",       "Kind", "Log evidence",
                                        "Probability", "RMSE", "Coverage"};
    fputs("<section id=\"models\"><div class=\"table\"><table>\n<tr>", out);
    put_heads(out, HEADS, BF_LENGTH(HEADS));
    fputs("</tr>\n", out);
    for (size_t k = 0; k < st->count; k++) {
        subject *m = &st->subjects[order[k]];
        BF_TRY(subject_check(m));
        bool is_checked = m->checks.count > 0;
        fputs("<tr>", out);
        put_element(out, "td", m->name);
        put_element(out, "td",
                    m->is_gp ? "GP"
                             : phrase(st, "linear, %s", bf_summary_string(m->summary, "estimate")));
        put_figure_cell(st, out, bf_summary_number(m->summary, "log_evidence_integrated"), 0.1, "");
        put_element(out, "td", st->comparison != NULL ? probability_text(st, order[k]) : "\u2013");
        put_figure_cell(st, out, is_checked ? m->checks.rmse : NAN, m->checks.rmse / 100, "");
        put_figure_cell(st, out, is_checked ? 100 * m->checks.coverage : NAN, 0.1, "%");
        fputs("</tr>\n", out);
    }
    fputs("</table></div>\n", out);
    put_element(out, "p class=\"note\"",
                phrase(st,
                       "RMSE, and the coverage of %s intervals, are on the rows of %s, or else "
                       "on the model's own, each left out in turn.",
                       percent(st, st->level), data_source_text(st)));
    fputs("</section>\n", out);
    return BF_OK;
}
