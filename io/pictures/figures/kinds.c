/* The table of kinds, and what is common to making any figure. */
#include "io/pictures/figures/figures.h"

#include "common/spelling.h"

static const char *compare_obstacle(const model_view *m) {
    return m->ctx->count < 2            ? "it needs two or more models"
           : m->ctx->comparison == NULL ? m->ctx->why_no_comparison.message
                                        : NULL;
}

static const char *no_obstacle(const model_view *m) {
    (void)m;
    return NULL;
}

static const figure_kind KINDS[] = {
    {"fit", fit_obstacle, draw_fit, draw_overlay, false},
    {"draws", draws_obstacle, draw_draws, NULL, true},
    {"components", components_obstacle, draw_components, NULL, false},
    {"effects", effects_obstacle, draw_effects, NULL, true},
    {"map", map_obstacle, draw_map, NULL, true},
    {"coefficients", coefficients_obstacle, draw_coefficients, NULL, false},
    {"contours", contours_obstacle, draw_contours, NULL, true},
    {"covariance", covariance_obstacle, draw_covariance, NULL, false},
    {"residuals", diagnostics_obstacle, draw_residuals, NULL, true},
    {"calibration", diagnostics_obstacle, draw_calibration, NULL, false},
    {"compare", compare_obstacle, NULL, draw_comparison, false},
    {"graph", no_obstacle, draw_graph, NULL, false},
};

const figure_kind *kind_at(size_t index) {
    return index < BF_LENGTH(KINDS) ? &KINDS[index] : NULL;
}

bf_status kind_named(const char *name, const figure_kind **kind, bf_error *error) {
    bf_spelling spelling = bf_spelling_start(name);
    bf_error list = {""};
    for (*kind = KINDS; *kind < KINDS + BF_LENGTH(KINDS); ++*kind) {
        if (strcmp((*kind)->name, name) == 0) {
            return BF_OK;
        }
        bf_spelling_consider(&spelling, (*kind)->name);
        bf_set_message(&list, "%s%s%s", list.message, *kind > KINDS ? ", " : "", (*kind)->name);
    }
    return BF_FAIL(error, BF_ERROR_USAGE, "there is no picture '%.60s'%s; the kinds are %s", name,
                   bf_spelling_hint(&spelling), list.message);
}

/* Returns the first model to which the kind does not apply, or NULL. */
static const model_view *first_unsuited(const figure_kind *kind, const model_view *first,
                                        size_t count) {
    for (const model_view *m = first; m < first + count; m++) {
        if (kind->obstacle(m) != NULL) {
            return m;
        }
    }
    return NULL;
}

static bf_status check_kind(const figure_kind *kind, const model_view *first, size_t count) {
    picture_context *ctx = first->ctx;
    const model_view *unsuited = first_unsuited(kind, first, count);
    const char *list = "";
    if (unsuited == NULL) {
        return io_option_text(ctx->options, "along") == NULL || kind->takes_along
                   ? BF_OK
                   : BF_FAIL(
                         ctx->error, BF_ERROR_USAGE,
                         "--along is for draws, effects, map, contours and residuals, not for %s",
                         kind->name);
    }
    for (const figure_kind *other = KINDS; other < KINDS + BF_LENGTH(KINDS); other++) {
        if (first_unsuited(other, first, count) == NULL) {
            list = format_text(ctx, "%s%s%s", list, *list != '\0' ? ", " : "", other->name);
        }
    }
    return BF_FAIL(ctx->error, BF_ERROR_DATA, "'%s' does not apply to %.200s: %s; these do: %s",
                   kind->name, kind->draw != NULL || count == 1 ? unsuited->name : "these models",
                   kind->obstacle(unsuited), list);
}

/* Draws each model's charts, under its name. */
static bf_status draw_each(const figure_kind *kind, model_view *first, size_t count, figure *f) {
    picture_context *ctx = first->ctx;
    const char *captions = "";
    const char *previous = "";
    for (model_view *m = first; m < first + count; m++) {
        chart *before = f->last;
        BF_TRY(kind->draw(m, f));
        for (chart *c = before != NULL ? before->next : f->first; c != NULL; c = c->next) {
            c->title = c->title != NULL ? format_text(ctx, "%s: %s", m->name, c->title) : m->name;
        }
        if (strcmp(f->caption, previous) != 0) {
            captions = m == first ? f->caption
                                  : format_text(ctx, "%s %s: %s", captions, m->name, f->caption);
        }
        previous = f->caption;
    }
    f->caption = captions;
    f->columns = f->count == count ? 2 : f->columns;
    return BF_OK;
}

bf_status make_figure(const figure_kind *kind, model_view *first, size_t count, figure *f) {
    picture_context *ctx = first->ctx;
    *f = (figure){.kind = kind->name, .caption = "", .columns = 1};
    BF_TRY(check_kind(kind, first, count));
    if (count == 1) {
        BF_TRY(kind->draw(first, f));
    } else if (kind->draw == NULL ||
               (kind->draw_together != NULL && overlay_obstacle(ctx) == NULL)) {
        BF_TRY(kind->draw_together(ctx, f));
    } else {
        BF_TRY(draw_each(kind, first, count, f));
    }
    BF_TRY(figure_finish(f, ctx->arena, ctx->error));
    return context_check_texts(ctx);
}
