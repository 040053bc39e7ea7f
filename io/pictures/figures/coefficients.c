/* The coefficients with their intervals, a row each. */
#include "io/pictures/figures/figures.h"

#include <math.h>

enum {
    MOST_COEFFICIENTS = 40
};

/* Sizes further apart than this would leave the small ones a speck on a common scale. */
static const double COMPARABLE = 25;

/* The arrays run from the bottom row up. */
typedef struct {
    size_t count;
    const char **names;
    const char **notes;
    double *places;
    double *values[3]; /* the mean, and the interval's ends */
    double *drawn[3];
} coefficient_rows;

const char *coefficients_obstacle(const model_view *m) {
    return bf_model_coefficient_count(m->model) == 0
               ? "the model has neither an intercept nor a basis"
               : NULL;
}

static double size_of(const coefficient_rows *rows, size_t i) {
    return fmax(fabs(rows->values[0][i]), fmax(fabs(rows->values[1][i]), fabs(rows->values[2][i])));
}

static bf_status list_rows(const model_view *m, coefficient_rows *rows) {
    static const char *const PATHS[] = {"coefficients.%zu.mean", "coefficients.%zu.lower",
                                        "coefficients.%zu.upper"};
    picture_context *ctx = m->ctx;
    size_t count = rows->count = bf_min(bf_model_coefficient_count(m->model), MOST_COEFFICIENTS);
    BF_TRY(BF_NEW(ctx->arena, rows->names, 2 * count, ctx->error));
    BF_TRY(BF_NEW(ctx->arena, rows->places, 7 * count, ctx->error));
    rows->notes = rows->names + count;
    for (size_t j = 0; j < 3; j++) {
        rows->values[j] = rows->places + (1 + j) * count;
        rows->drawn[j] = rows->places + (4 + j) * count;
    }
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < 3; j++) {
            rows->values[j][i] = number_at(m->summary, PATHS[j], count - 1 - i);
        }
        double step = (rows->values[2][i] - rows->values[1][i]) / 20;
        rows->places[i] = (double)i - 0.22;
        rows->names[i] = bf_model_coefficient_name(m->model, count - 1 - i);
        rows->notes[i] =
            isnan(step) ? rounded(ctx, rows->values[0][i], 0)
                        : format_text(ctx, "%s (%s to %s)", rounded(ctx, rows->values[0][i], step),
                                      rounded(ctx, rows->values[1][i], step),
                                      rounded(ctx, rows->values[2][i], step));
    }
    return BF_OK;
}

/* Returns whether the rows share a scale. */
static bool normalize_rows(coefficient_rows *rows) {
    interval sizes = interval_empty();
    for (size_t i = 0; i < rows->count; i++) {
        sizes = interval_with(sizes, size_of(rows, i) > 0, (double[]){size_of(rows, i)});
    }
    bool is_shared = !(sizes.high > COMPARABLE * sizes.low);
    for (size_t i = 0; i < rows->count; i++) {
        for (size_t j = 0; j < 3; j++) {
            rows->drawn[j][i] =
                rows->values[j][i] / (is_shared || size_of(rows, i) == 0 ? 1 : size_of(rows, i));
        }
    }
    return is_shared;
}

/* Zero is marked within each row, since a line through them all would cross the names. */
static bf_status add_zero_marks(const model_view *m, chart *c, const coefficient_rows *rows) {
    double *zeros = NULL;
    BF_TRY(BF_NEW(m->ctx->arena, zeros, 3 * rows->count, m->ctx->error));
    for (size_t i = 0; i < rows->count; i++) {
        zeros[rows->count + i] = (double)i - 0.5;
        zeros[2 * rows->count + i] = (double)i + 0.02;
    }
    chart_add(c, (layer){.kind = MARK_RANGES,
                         .opacity = 0.7,
                         .thickness = 1,
                         .count = rows->count,
                         .x = zeros,
                         .y = zeros + rows->count,
                         .end = zeros + 2 * rows->count});
    return BF_OK;
}

bf_status draw_coefficients(model_view *m, figure *f) {
    coefficient_rows rows;
    chart *c = NULL;
    BF_TRY(list_rows(m, &rows));
    bool is_shared = normalize_rows(&rows);
    BF_TRY(figure_add(f, NULL, m->ctx->arena, &c, m->ctx->error));
    c->x.shows_only_zero = !is_shared;
    c->x.label = m->family.link != NULL ? scaled_target_text(m) : NULL;
    c->y =
        (chart_axis){.type = BF_COLUMN_CATEGORY, .levels = rows.names, .level_count = rows.count};
    c->row_notes = rows.notes;
    BF_TRY(add_zero_marks(m, c, &rows));
    chart_add(c, (layer){.kind = MARK_SPANS,
                         .color = HUE_BLUE,
                         .count = rows.count,
                         .x = rows.drawn[1],
                         .y = rows.places,
                         .end = rows.drawn[2]});
    chart_add(c, (layer){.kind = MARK_POINTS,
                         .color = HUE_BLUE,
                         .thickness = 8,
                         .count = rows.count,
                         .x = rows.drawn[0],
                         .y = rows.places});
    c->hover = (readout){.rule = NEAREST_Y, .count = rows.count};
    chart_add_readout(c, "", NULL, rows.drawn[0]);
    chart_add_readout(c, "coefficient", &c->y, rows.places);
    chart_add_readout(c, "mean", NULL, rows.values[0]);
    chart_add_readout(c, "lower", NULL, rows.values[1]);
    chart_add_readout(c, "upper", NULL, rows.values[2]);
    size_t total = bf_model_coefficient_count(m->model);
    f->title = "Coefficients";
    f->caption =
        format_text(m->ctx, "Each with its %s interval, in %s. The upright mark is zero.%s%s%s",
                    percent(m->ctx, m->ctx->probability),
                    has_nonlinear_scale(m) ? format_text(m->ctx, "%s units", scale_text(m))
                                           : "the data's units",
                    scaled_link_note(m),
                    is_shared ? "" : " Their sizes differ widely, so each row has its own scale.",
                    rows.count < total
                        ? format_text(m->ctx, " These are the first %zu of %zu.", rows.count, total)
                        : "");
    return BF_OK;
}
