/* Which sections a report has, and the page around them. */
#include "io/pictures/page/page.h"

#include <math.h>

/* Each figure is drawn at both widths, and page.css shows the one that suits the screen. */
enum {
    WIDE = 880,
    NARROW = 360
};

void put_element(FILE *out, const char *tag, const char *text) {
    fprintf(out, "<%s>", tag);
    put_escaped(out, text);
    fprintf(out, "</%.*s>\n", (int)strcspn(tag, " "), tag);
}

static bf_status put_section(picture_context *ctx, FILE *out, figure *f) {
    const canvas paper = {out, ctx->arena, ctx->error};
    if (f->count == 0) {
        return BF_OK;
    }
    fprintf(out, "<section id=\"%s\">\n", f->kind);
    put_element(out, "h2", f->title);
    fputs("<figure>\n", out);
    BF_TRY(put_svg_element(&paper, f, figure_width(f, WIDE), "wide"));
    BF_TRY(put_svg_element(&paper, f, NARROW, "narrow"));
    put_element(out, "figcaption", f->caption);
    fputs("<script type=\"application/json\">", out);
    put_readouts(out, f);
    fputs("</script>\n</figure>\n</section>\n", out);
    return BF_OK;
}

/* Writes the section of a kind of picture, if that applies to the model. */
static bf_status put_kind(model_view *m, FILE *out, const char *name) {
    const figure_kind *kind = NULL;
    figure f;
    BF_TRY(kind_named(name, &kind, m->ctx->error));
    if (kind->obstacle(m) != NULL) {
        return BF_OK;
    }
    BF_TRY(make_figure(kind, m, 1, &f));
    return put_section(m->ctx, out, &f);
}

static bf_status put_joint_section(picture_context *ctx, FILE *out, const char *id,
                                   bf_status (*draw)(picture_context *, figure *)) {
    figure f = {.kind = id, .caption = "", .columns = 1};
    BF_TRY(draw(ctx, &f));
    BF_TRY(figure_finish(&f, ctx->arena, ctx->error));
    return put_section(ctx, out, &f);
}

static void put_warning_list(FILE *out, const bf_summary *summary) {
    for (size_t i = 0; i < bf_summary_length(summary, "warnings"); i++) {
        put_element(out, "li", text_at(summary, "warnings.%zu", i));
    }
}

static void put_warnings(FILE *out, const bf_summary *summary) {
    if (summary != NULL && bf_summary_length(summary, "warnings") > 0) {
        fputs("<aside><strong>Take care</strong><ul>\n", out);
        put_warning_list(out, summary);
        fputs("</ul></aside>\n", out);
    }
}

/* Writes the summary's text with a span to each line, so that long ones wrap under their own text.
 */
static void put_summary(const model_view *m, FILE *out) {
    fputs("<section id=\"summary\"><h2>The model in full</h2>\n<pre class=\"table\">", out);
    for (const char *line = bf_summary_text(m->summary); *line != '\0';) {
        size_t length = strcspn(line, "\n");
        length += line[length] == '\n';
        fputs("<span>", out);
        put_escaped_part(out, line, length);
        fputs("</span>", out);
        line += length;
    }
    fputs("</pre>\n</section>\n", out);
}

/* Tells whether a GP's basis is so flexible that its coefficients mean little. The summary measures
 * only such a basis as a whole. */
static bool has_broad_trend(const model_view *m) {
    bool has = false;
    for (size_t k = 0; k < bf_model_component_count(m->model); k++) {
        has |= strcmp(text_at(m->summary, "components.%zu.role", k), "basis") == 0 &&
               !isnan(number_at(m->summary, "components.%zu.sd", k));
    }
    return has;
}

static bf_status put_model(model_view *m, FILE *out) {
    BF_TRY(score_model(m));
    bool is_curve = form_of_fit(m) == FIT_CURVE;
    bool is_map = form_of_fit(m) == FIT_MAP;
    bool has_terms = !m->is_gp || (bf_model_coefficient_count(m->model) > 1 && !has_broad_trend(m));
    const struct {
        const char *kind;
        bool suits;
    } sections[] = {
        {"fit", true},
        {"components",
         varying_components(m) > 1 && (m->is_gp || is_curve) && (is_map || m->numeric_count == 1)},
        {"effects", !is_curve},
        {"map", !is_map && m->numeric_count == 2},
        {"coefficients", has_terms},
        {"residuals", !m->family.is_binary},
        {"calibration", m->scores.count > 1},
    };
    BF_TRY(put_overview(m, out));
    put_warnings(out, m->summary);
    for (size_t k = 0; k < BF_LENGTH(sections); k++) {
        if (sections[k].suits) {
            BF_TRY(put_kind(m, out, sections[k].kind));
        }
    }
    BF_TRY(put_outliers(m, out));
    BF_TRY(put_kind(m, out, "draws"));
    if (!m->is_gp && bf_model_coefficient_count(m->model) == 2) {
        BF_TRY(put_kind(m, out, "contours"));
    }
    put_summary(m, out);
    return BF_OK;
}

static bf_status put_comparison(picture_context *ctx, FILE *out, const size_t *order) {
    put_best_model(ctx, order[0], out);
    put_warnings(out, ctx->comparison);
    BF_TRY(put_model_table(ctx, order, out));
    if (ctx->comparison != NULL) {
        BF_TRY(put_joint_section(ctx, out, "probabilities", draw_probabilities));
    }
    if (overlay_obstacle(ctx) == NULL) {
        BF_TRY(put_joint_section(ctx, out, "together", draw_overlay));
    }
    BF_TRY(put_joint_section(ctx, out, "compare", draw_side_by_side));
    put_element(out, "h2 class=\"part\"",
                format_text(ctx, "%s in detail", ctx->models[order[0]].name));
    return BF_OK;
}

static void put_head(FILE *out, const char *headline) {
    fputs(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; "
        "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
        "<link rel=\"icon\" href=\"data:,\">\n",
        out);
    put_element(out, "title", headline);
    fprintf(out, "<style>\n%s%s</style>\n</head>\n<body>\n<main>\n", PAGE_CSS, FIGURE_CSS);
    put_element(out, "h1", headline);
}

bf_status put_report(picture_context *ctx, FILE *out) {
    size_t *order = NULL;
    BF_TRY(rank_models(ctx, &order));
    model_view *best = &ctx->models[order[0]];
    put_head(out, ctx->count == 1 ? headline_of(best)
                                  : format_text(ctx, "%zu models of %s", ctx->count,
                                                bf_model_column(best->model, "target")));
    if (ctx->count > 1) {
        BF_TRY(put_comparison(ctx, out, order));
    }
    BF_TRY(put_model(best, out));
    BF_TRY(put_commands(ctx, out));
    fprintf(out, "<footer>Made by Bellfit %s</footer>\n", bf_version());
    fprintf(out, "</main>\n<script>\n%s</script>\n</body>\n</html>\n", PAGE_JS);
    return context_check_texts(ctx);
}
