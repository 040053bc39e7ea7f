/* The mean and its sd over two inputs. */
#include "io/pictures/figures/figures.h"

#include <math.h>

enum {
    COARSE_CELLS = 6400,
    FINE_CELLS = 19200,
    MOST_CELLS = 250000,
    MOST_DOTS = 1500,
    MANY_ROWS = 10000
};

const char *map_obstacle(const model_view *m) {
    return m->numeric_count < 2 ? "it needs two inputs that are numbers or dates" : NULL;
}

static bool is_called(const input_view *input, const char *names) {
    return span_is_among(span_of(input->axis.label), names, true);
}

static bool is_latitude(const input_view *input) {
    return is_called(input, "lat|latitude") && fabs(input->span.low) <= 90 &&
           fabs(input->span.high) <= 90;
}

/* Inputs of like extent are taken to share a unit, and keep their proportions. */
static double aspect_of(const input_view *x, const input_view *y) {
    double aspect = interval_width(y->span) / interval_width(x->span);
    if (is_latitude(y) && is_called(x, "lon|long|longitude")) {
        aspect /= cos((y->span.low + y->span.high) * M_PI / 360);
    }
    bool has_log = x->axis.has_log_spacing || y->axis.has_log_spacing;
    return aspect >= 0.4 && aspect <= 1.25 && !has_log ? aspect : 0.8;
}

static bf_status plane_new(const model_view *m, const size_t inputs[2], bool is_fine, plane *grid) {
    double aspect = aspect_of(&m->inputs[inputs[0]], &m->inputs[inputs[1]]);
    double across = sqrt((is_fine ? FINE_CELLS : COARSE_CELLS) / aspect);
    double *columns[2];
    for (size_t k = 0; k < 2; k++) {
        slice line;
        BF_TRY(slice_across(m, inputs[k], (size_t)(k == 0 ? across : across * aspect), &line));
        grid->inputs[k] = inputs[k];
        grid->counts[k] = line.count;
        grid->values[k] = line.columns[inputs[k]];
    }
    size_t count = grid->counts[0] * grid->counts[1];
    if (count > MOST_CELLS) {
        return BF_FAIL(m->ctx->error, BF_ERROR_USAGE,
                       "--grid asks for a map of %zu cells; the most is %d", count, MOST_CELLS);
    }
    BF_TRY(slice_new(m, count, &grid->points));
    for (size_t k = 0; k < 2; k++) {
        BF_TRY(BF_NEW(m->ctx->arena, columns[k], count, m->ctx->error));
        for (size_t i = 0; i < count; i++) {
            columns[k][i] = grid->values[k][k == 0 ? i % grid->counts[0] : i / grid->counts[0]];
        }
        grid->points.columns[inputs[k]] = columns[k];
    }
    return find_far_cells(grid);
}

bf_status plane_over(const model_view *m, size_t one, size_t other, bool is_fine, plane *grid) {
    size_t first = bf_min(one, other);
    size_t second = bf_max(one, other);
    bool is_swapped = is_latitude(&m->inputs[first]);
    return plane_new(m, (size_t[]){is_swapped ? second : first, is_swapped ? first : second},
                     is_fine, grid);
}

/* The grid's points are the cells' centres. */
static chart_axis axis_of(const plane *grid, size_t k) {
    return axis_of_cells(grid->points.of->inputs[grid->inputs[k]].axis, grid->counts[k],
                         grid->values[k]);
}

/* Far from the rows a model can reach values that would leave all the rest in one colour. */
static interval unfaded_range(size_t count, const double *values, const bool *is_faded) {
    interval range = interval_empty();
    for (size_t i = 0; is_faded != NULL && i < count; i++) {
        range = is_faded[i] ? range : interval_with(range, 1, &values[i]);
    }
    return range.low < range.high ? range : interval_with(range, count, values);
}

bf_status add_map(const plane *grid, figure *f, const char *title, const char *name,
                  const double *values, colormap colors, chart **added) {
    const model_view *m = grid->points.of;
    BF_TRY(figure_add(f, title, m->ctx->arena, added, m->ctx->error));
    chart *c = *added;
    /* Fading would make a large sd look small. */
    const bool *is_faded = colors != COLORMAP_SD ? grid->is_far : NULL;
    interval range = unfaded_range(grid->points.count, values, is_faded);
    double size = fmax(fabs(range.low), fabs(range.high));
    c->x = axis_of(grid, 0);
    c->y = axis_of(grid, 1);
    c->aspect = aspect_of(&m->inputs[grid->inputs[0]], &m->inputs[grid->inputs[1]]);
    c->heat =
        (heat_map){values, grid->counts[0], grid->counts[1], colors, {.range = range}, is_faded};
    if (colors != COLORMAP_SEQUENTIAL && range.low <= range.high) {
        c->heat.key.range = (interval){colors == COLORMAP_DIVERGING ? -size : 0, size};
    }
    c->hover = (readout){.rule = NEAREST_CELL, .count = grid->counts[0], .rows = grid->counts[1]};
    chart_add_readout(c, c->x.label, &c->x, grid->values[0]);
    chart_add_readout(c, c->y.label, &c->y, grid->values[1]);
    chart_add_readout(c, name, NULL, values);
    return BF_OK;
}

const char *fading_note(const figure *f) {
    for (const chart *c = f->first; c != NULL; c = c->next) {
        if (c->heat.is_faded != NULL) {
            return " Colours are faded where no row lies near, and values there may be off the "
                   "scale.";
        }
    }
    return "";
}

/* Gives the mean of the rows in each cell, outliers apart, and NaN in those with none. */
static bf_status average_rows(const plane *grid, double **means) {
    const model_view *m = grid->points.of;
    const row_set *rows = &m->training;
    chart_axis axes[2] = {axis_of(grid, 0), axis_of(grid, 1)};
    double *counts = NULL;
    BF_TRY(BF_NEW(m->ctx->arena, *means, grid->points.count, m->ctx->error));
    BF_TRY(BF_NEW(m->ctx->arena, counts, grid->points.count, m->ctx->error));
    for (size_t i = 0; i < rows->count; i++) {
        double across = axis_share(&axes[0], rows->inputs[grid->inputs[0]][i]);
        double up = axis_share(&axes[1], rows->inputs[grid->inputs[1]][i]);
        if (across >= 0 && across < 1 && up >= 0 && up < 1 && !isnan(rows->net_target[i]) &&
            rows->signs[i] != SIGN_OUTLIER) {
            size_t cell = (size_t)(up * (double)grid->counts[1]) * grid->counts[0] +
                          (size_t)(across * (double)grid->counts[0]);
            (*means)[cell] += rows->net_target[i];
            counts[cell]++;
        }
    }
    for (size_t cell = 0; cell < grid->points.count; cell++) {
        (*means)[cell] = counts[cell] > 0 ? (*means)[cell] / counts[cell] : NAN;
    }
    return BF_OK;
}

/* Adds the dots of the rows of one class: the events as triangles. */
static bf_status add_class_dots(const model_view *m, chart *c, layer dots, size_t index) {
    double *x = NULL;
    BF_TRY(BF_COPY(m->ctx->arena, x, dots.x, dots.count, m->ctx->error));
    for (size_t i = 0; i < dots.count; i++) {
        x[i] = m->training.target[i] == (double)index ? x[i] : NAN;
    }
    dots.x = x;
    dots.label =
        format_text(m->ctx, "%s = %s", bf_model_column(m->model, "target"), class_text(m, index));
    dots.color = index == 0 ? HUE_GREY : HUE_RED;
    dots.pattern = index;
    dots.thickness *= 1.3;
    chart_add(c, dots);
    return BF_OK;
}

static bf_status add_dots(const plane *grid, chart *c) {
    const model_view *m = grid->points.of;
    const row_set *rows = &m->training;
    if (rows->count == 0 || rows->count > MOST_DOTS) {
        return BF_OK;
    }
    layer dots = {.kind = MARK_POINTS,
                  .label = "data",
                  .color = HUE_GREY,
                  .thickness = rows->count > 200 ? 2.2 : 4,
                  .count = rows->count,
                  .x = rows->inputs[grid->inputs[0]],
                  .y = rows->inputs[grid->inputs[1]]};
    if (!m->family.is_binary) {
        return add_row_marks(m, c, dots, rows, NULL);
    }
    BF_TRY(add_class_dots(m, c, dots, 0));
    return add_class_dots(m, c, dots, 1);
}

static bf_status choose_plane(const model_view *m, plane *grid) {
    size_t inputs[2];
    size_t count = 0;
    BF_TRY(choose_axes(m, false, 2, inputs, &count));
    if (count < 2) {
        return BF_FAIL(m->ctx->error, BF_ERROR_USAGE, "--along needs two inputs for a map");
    }
    bool is_fine = m->input_count == 2 && m->training.count > MANY_ROWS;
    return io_option_text(m->ctx->options, "along") != NULL
               ? plane_new(m, inputs, is_fine, grid)
               : plane_over(m, inputs[0], inputs[1], is_fine, grid);
}

static const char *averages_note(const model_view *m) {
    bool has_limits = !has_bound(m) && bf_summary_number(m->summary, "rows_censored") > 0;
    return format_text(m->ctx, "%s%s", has_limits ? " A censored row counts as its limit." : "",
                       bf_summary_length(m->summary, "outliers") > 0 ? " Outliers are left out."
                                                                     : "");
}

bf_status draw_map(model_view *m, figure *f) {
    bool shows_rows = m->input_count == 2 && m->training.count > MOST_DOTS;
    plane grid;
    double *results[3];
    chart *rows = NULL;
    chart *c = NULL;
    BF_TRY(choose_plane(m, &grid));
    BF_TRY(slice_predict(&grid.points, 2, (const char *[]){"mean", "latent_sd"}, results));
    if (shows_rows) {
        BF_TRY(average_rows(&grid, &results[2]));
        BF_TRY(add_map(&grid, f, format_text(m->ctx, "Observed %s", m->target), "observed",
                       results[2], COLORMAP_SEQUENTIAL, &rows));
        rows->heat.is_faded = NULL;
    }
    BF_TRY(add_map(&grid, f,
                   m->family.is_binary ? m->target : format_text(m->ctx, "Mean of %s", m->target),
                   "mean", results[0], COLORMAP_SEQUENTIAL, &c));
    BF_TRY(add_dots(&grid, c));
    if (rows != NULL) {
        rows->heat.key.range = c->heat.key.range =
            interval_with(c->heat.key.range, grid.points.count, results[2]);
    }
    BF_TRY(add_map(&grid, f, "Its sd, noise excluded", "latent_sd", results[1], COLORMAP_SD, &c));
    BF_TRY(add_dots(&grid, c));
    f->title = "Map";
    f->columns = 2;
    f->caption = format_text(
        m->ctx, "The %s over %s and %s, and how unsure it is.%s%s%s%s%s", function_noun(m),
        c->x.label, c->y.label, fading_note(f),
        has_bound(m) ? format_text(m->ctx, " The mean allows for the %s, and the sd does not.",
                                   bounds_text(m))
                     : "",
        shows_rows ? " Observed values are averaged in each cell, and a blank cell has none." : "",
        shows_rows ? averages_note(m) : "", held_text(m, grid.inputs[0], grid.inputs[1]));
    return BF_OK;
}
