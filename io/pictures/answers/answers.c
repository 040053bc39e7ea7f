#include "io/pictures/answers/answers.h"

#include <string.h>

static const struct {
    const char *kind;
    const char *needed; /* a list that it must have, which for some the option `curves` adds */
    bf_status (*draw)(picture_context *ctx, const bf_summary *summary, figure *f);
} DRAWERS[] = {{"backtest", "steps", draw_backtest},
               {"suggest", "axes", draw_suggestion},
               {"invert", "curve.x", draw_inversion},
               {"sensitivity", "histogram.shares", draw_sensitivity}};

bf_status draw_summary(picture_context *ctx, const bf_summary *summary, figure *f) {
    const char *kind = bf_summary_string(summary, "kind");
    for (size_t k = 0; kind != NULL && k < BF_LENGTH(DRAWERS); k++) {
        if (strcmp(DRAWERS[k].kind, kind) != 0) {
            continue;
        }
        if (bf_summary_length(summary, DRAWERS[k].needed) == 0) {
            return BF_FAIL(ctx->error, BF_ERROR_USAGE,
                           "this summary has nothing to draw: no input varies, or it was made "
                           "without the option curves");
        }
        *f = (figure){.kind = DRAWERS[k].kind, .columns = 2};
        ctx->probability = bf_summary_number(summary, "level");
        BF_TRY(DRAWERS[k].draw(ctx, summary, f));
        BF_TRY(figure_finish(f, ctx->arena, ctx->error));
        return context_check_texts(ctx);
    }
    return BF_FAIL(ctx->error, BF_ERROR_USAGE,
                   "this picture needs the summary of a backtest, a suggestion, an inversion or a "
                   "sensitivity");
}

bf_status numbers_in(picture_context *ctx, const bf_summary *summary, const char *object,
                     const char *key, number_list *list) {
    const char *path = format_text(ctx, "%s.%s", object, key);
    list->count = bf_summary_length(summary, path);
    BF_TRY(BF_NEW(ctx->arena, list->values, list->count, ctx->error));
    for (size_t i = 0; i < list->count; i++) {
        list->values[i] = bf_summary_number(summary, format_text(ctx, "%s.%zu", path, i));
    }
    return context_check_texts(ctx);
}

bf_status axis_in(picture_context *ctx, const bf_summary *summary, const char *object,
                  chart_axis *axis) {
    const char *type = text_at(summary, format_text(ctx, "%s.type", object), 0);
    const char *path = format_text(ctx, "%s.levels", object);
    const char **levels = NULL;
    *axis = (chart_axis){
        .label = text_at(summary, format_text(ctx, "%s.name", object), 0),
        .type = strcmp(type, "category") == 0 ? BF_COLUMN_CATEGORY
                : strcmp(type, "date") == 0   ? BF_COLUMN_DATE
                                              : BF_COLUMN_NUMBER,
        .level_count = bf_summary_length(summary, path),
        .range = interval_empty(),
        .has_log_spacing =
            bf_summary_number(summary, format_text(ctx, "%s.has_log_spacing", object)) == 1};
    BF_TRY(BF_NEW(ctx->arena, levels, axis->level_count, ctx->error));
    for (size_t k = 0; k < axis->level_count; k++) {
        levels[k] = text_at(summary, format_text(ctx, "%s.%zu", path, k), 0);
    }
    axis->levels = levels;
    return context_check_texts(ctx);
}
