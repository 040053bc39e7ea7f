/* How each input is drawn: over what span, at what value it is held, and in what order. */
#include "io/pictures/context.h"

#include "common/names.h"
#include "common/spelling.h"
#include "io/point_set.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_FOR_A_MEDIAN = 10001,
    PROBES = 12,
    MOST_PROBED_INPUTS = 200
};

/* A series goes on past its end by this share of its length. */
static const double EXTENSION_SHARE = 0.12;

static int compare_numbers(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

void sort_numbers(double *values, size_t count) {
    qsort(values, count, sizeof *values, compare_numbers);
}

/* Holds the input at its median, or a category at its commonest level. */
static bf_status find_typical(picture_context *ctx, const row_set *rows, size_t d,
                              input_view *input) {
    size_t most = bf_min(rows->count, MOST_FOR_A_MEDIAN);
    size_t count = 0;
    double *values = NULL;
    BF_TRY(BF_NEW(ctx->arena, values, most + 1, ctx->error));
    for (size_t k = 0; k < most; k++) {
        values[count] = rows->inputs[d][k * rows->count / most];
        count += !isnan(values[count]);
    }
    sort_numbers(values, count);
    input->held = count > 0 ? values[count / 2] : input->held;
    for (size_t i = 0, run = 0, longest = 0; input->axis.type == BF_COLUMN_CATEGORY && i < count;
         i++) {
        run = i > 0 && values[i] == values[i - 1] ? run + 1 : 1;
        input->held = run > longest ? values[i] : input->held;
        longest = bf_max(longest, run);
    }
    return BF_OK;
}

/* Rounds the held value to as few digits as a caption shows, so that `predict --at` gives the same.
 */
static void round_held(picture_context *ctx, input_view *input) {
    double width = interval_width(input->observed);
    double unit = width > 30 ? 1 : BF_DAY_SECONDS;
    double value = input->axis.type == BF_COLUMN_DATE
                       ? round(input->held * unit) / unit
                       : strtod(rounded(ctx, input->held, width / 200), NULL);
    if (width > 0 && value > input->observed.low && value < input->observed.high) {
        input->held = value;
    }
}

/* A lone value gets room around it, on its own side of 0 for the sake of logs and roots. */
static interval widened(interval range, bool is_date) {
    double size = fmax(fabs(range.low), fabs(range.high));
    if (interval_width(range) > 2e-13 * size) {
        return range;
    }
    double reach = is_date ? 1 : size / 2;
    return size > 1e-200 ? (interval){range.low - reach, range.high + reach} : (interval){0, 1};
}

static bf_status list_levels(const model_view *m, size_t d, chart_axis *axis) {
    const char **levels = NULL;
    while (bf_model_input_level(m->model, d, axis->level_count) != NULL) {
        axis->level_count++;
    }
    BF_TRY(BF_NEW(m->ctx->arena, levels, axis->level_count, m->ctx->error));
    for (size_t i = 0; i < axis->level_count; i++) {
        levels[i] = bf_model_input_level(m->model, d, i);
    }
    axis->levels = levels;
    return BF_OK;
}

static bf_status view_input(model_view *m, size_t d) {
    input_view *input = &m->inputs[d];
    const row_set *rows = m->training.count > 0 ? &m->training : &m->new_rows;
    double range[3];
    bf_model_input_range(m->model, d, range);
    input->axis = (chart_axis){.label = bf_model_input_name(m->model, d),
                               .type = bf_model_input_type(m->model, d),
                               .range = interval_empty()};
    input->held = isnan(range[1]) ? 0 : range[1];
    BF_TRY(find_typical(m->ctx, rows, d, input));
    if (input->axis.type == BF_COLUMN_CATEGORY) {
        return list_levels(m, d, &input->axis);
    }
    m->numeric_count++;
    input->observed = interval_with(interval_empty(), 3, range);
    input->span = m->new_rows.count > 0
                      ? interval_with(input->observed, m->new_rows.count, m->new_rows.inputs[d])
                      : input->observed;
    input->span = widened(input->span, input->axis.type == BF_COLUMN_DATE);
    round_held(m->ctx, input);
    return BF_OK;
}

static bf_status find_name(picture_context *ctx, const char *option_name, const char *const *names,
                           size_t count, const char *name, size_t *index) {
    bf_spelling spelling = bf_spelling_start(name);
    const char *list = "";
    *index = bf_match_name(names, count, name).index;
    for (size_t i = 0; *index == SIZE_MAX && i < count; i++) {
        bf_spelling_consider(&spelling, names[i]);
        list = i < 20 ? list_with(ctx, list, names[i], i, count) : list;
    }
    if (*index != SIZE_MAX) {
        return BF_OK;
    }
    bf_set_message(ctx->error, "--%s: the model has no '%.100s'", option_name, name);
    bf_append_message(ctx->error, "%s; it has %s", bf_spelling_hint(&spelling), list);
    return BF_ERROR_USAGE;
}

static bf_status input_names(const model_view *m, const char ***names) {
    BF_TRY(BF_NEW(m->ctx->arena, *names, m->input_count, m->ctx->error));
    for (size_t d = 0; d < m->input_count; d++) {
        (*names)[d] = m->inputs[d].axis.label;
    }
    return BF_OK;
}

static bf_status find_input(const model_view *m, const char *option_name, const char *name,
                            size_t *index) {
    const char **names = NULL;
    BF_TRY(input_names(m, &names));
    return find_name(m->ctx, option_name, names, m->input_count, name, index);
}

static bf_status read_at_value(const model_view *m, const point_set *set, const input_view *input,
                               const char *text, double *value) {
    const chart_axis *axis = &input->axis;
    if (axis->type == BF_COLUMN_CATEGORY) {
        size_t level = 0;
        BF_TRY(find_name(m->ctx, "at", axis->levels, axis->level_count, text, &level));
        *value = (double)level;
    } else if (!point_set_value(set, text, axis->type == BF_COLUMN_DATE, value)) {
        return BF_FAIL(m->ctx->error, BF_ERROR_USAGE, "--at: '%.60s' is no value of '%.100s'", text,
                       axis->label);
    }
    return BF_OK;
}

/* Reads the points of --at. The first also says where inputs are held. */
static bf_status take_at_points(model_view *m) {
    point_set set;
    BF_TRY(point_set_read(m->ctx->options, m->model, "at", m->ctx->arena, &set, m->ctx->error));
    m->at_count = point_set_listed(&set);
    BF_TRY(BF_NEW(m->ctx->arena, m->at_points, m->input_count, m->ctx->error));
    for (size_t j = 0; j < set.listed_width; j++) {
        size_t d = 0;
        BF_TRY(find_input(m, "at", set.names.items[j], &d));
        input_view *input = &m->inputs[d];
        BF_TRY(BF_NEW(m->ctx->arena, m->at_points[d], m->at_count, m->ctx->error));
        for (size_t i = 0; i < m->at_count; i++) {
            BF_TRY(read_at_value(m, &set, input, set.listed.items[i * set.listed_width + j],
                                 &m->at_points[d][i]));
        }
        input->held = m->at_points[d][0];
        input->span = interval_with(input->span, m->at_count, m->at_points[d]);
    }
    return BF_OK;
}

static bf_status take_grids(model_view *m) {
    point_set set;
    BF_TRY(point_set_read(m->ctx->options, m->model, "grid ahead", m->ctx->arena, &set,
                          m->ctx->error));
    bool looks_ahead = io_option_text(m->ctx->options, "ahead") != NULL;
    for (size_t a = 0; a < set.axis_count; a++) {
        const grid_axis *grid = &set.axes[a];
        size_t d = 0;
        BF_TRY(find_input(m, "grid", set.names.items[a], &d));
        input_view *input = &m->inputs[d];
        if (looks_ahead) {
            input->span = interval_with(input->span, grid->count, grid->values);
            continue;
        }
        input->span = (interval){grid->values[0], grid->values[grid->count - 1]};
        if (input->axis.type == BF_COLUMN_CATEGORY || !(interval_width(input->span) > 0)) {
            return BF_FAIL(
                m->ctx->error, BF_ERROR_USAGE,
                "--grid must give '%.100s' two or more numbers or dates, from low to high",
                input->axis.label);
        }
        input->grid = grid->values;
        input->grid_count = grid->count;
    }
    return BF_OK;
}

static void extend_series(model_view *m) {
    for (input_view *input = m->inputs; m->numeric_count == 1 && input < m->inputs + m->input_count;
         input++) {
        bool is_series = input->axis.type == BF_COLUMN_DATE ||
                         (input->axis.type == BF_COLUMN_NUMBER && !isnan(shortest_period(m)));
        if (is_series && input->span.high == input->observed.high &&
            io_option_text(m->ctx->options, "ahead") == NULL) {
            input->span.high += EXTENSION_SHARE * interval_width(input->observed);
        }
    }
}

/* The points of --grid are evenly spaced, and so keep a linear axis. */
static void choose_log_axes(model_view *m) {
    for (size_t k = 0; k < bf_summary_length(m->summary, "logged_inputs"); k++) {
        const char *name = text_at(m->summary, "logged_inputs.%zu", k);
        for (input_view *input = m->inputs; input < m->inputs + m->input_count; input++) {
            input->axis.has_log_spacing |=
                strcmp(input->axis.label, name) == 0 && input->span.low > 0 && input->grid == NULL;
        }
    }
}

/* Measures how far the median prediction moves along the input alone. */
static bf_status probe(const model_view *m, size_t d, double *strength) {
    slice points;
    double *means = NULL;
    BF_TRY(slice_along(m, d, m->inputs[d].span, PROBES, &points));
    BF_TRY(slice_predict(&points, 1, (const char *[]){"median"}, &means));
    *strength = interval_width(interval_with(interval_empty(), points.count, means));
    return BF_OK;
}

static bf_status rank_inputs(model_view *m) {
    BF_TRY(BF_NEW(m->ctx->arena, m->ranking, m->input_count, m->ctx->error));
    for (size_t d = 0; d < m->input_count; d++) {
        input_view *input = &m->inputs[d];
        input->strength =
            bf_summary_number(m->summary, format_text(m->ctx, "effects.%s", input->axis.label));
        if (isnan(input->strength) && m->input_count > 1 && m->input_count <= MOST_PROBED_INPUTS) {
            BF_TRY(probe(m, d, &input->strength));
            input->strength /= sqrt(12); /* the sd of an even spread, to match the summary's */
        }
        size_t place = d;
        for (; place > 0 && m->inputs[m->ranking[place - 1]].strength < input->strength; place--) {
            m->ranking[place] = m->ranking[place - 1];
        }
        m->ranking[place] = d;
    }
    return BF_OK;
}

bf_status view_inputs(model_view *m) {
    BF_TRY(BF_NEW(m->ctx->arena, m->inputs, m->input_count, m->ctx->error));
    for (size_t d = 0; d < m->input_count; d++) {
        BF_TRY(view_input(m, d));
    }
    extend_series(m);
    BF_TRY(take_at_points(m));
    BF_TRY(take_grids(m));
    choose_log_axes(m);
    return rank_inputs(m);
}

/* A name may hold commas, so the longest that matches is taken. */
static const char *next_name(picture_context *ctx, const char *const *names, size_t count,
                             const char **text) {
    const char *start = *text;
    const char *end = start + strcspn(start, ",");
    for (const char *later = end; *later != '\0';) {
        later += 1 + strcspn(later + 1, ",");
        const char *longer = format_text(ctx, "%.*s", (int)(later - start), start);
        end = bf_match_name(names, count, longer).index != SIZE_MAX ? later : end;
    }
    *text = *end == ',' ? end + 1 : NULL;
    return format_text(ctx, "%.*s", (int)(end - start), start);
}

bf_status read_along(picture_context *ctx, const char *const *names, size_t name_count, size_t most,
                     size_t *chosen, size_t *count) {
    const char *text = io_option_text(ctx->options, "along");
    for (*count = 0; text != NULL; ++*count) {
        if (*count == most) {
            return BF_FAIL(ctx->error, BF_ERROR_USAGE,
                           "--along takes at most %zu %s for this picture", most,
                           most == 1 ? "name" : "names");
        }
        const char *name = next_name(ctx, names, name_count, &text);
        BF_TRY(context_check_texts(ctx));
        BF_TRY(find_name(ctx, "along", names, name_count, name, &chosen[*count]));
        for (size_t k = 0; k < *count; k++) {
            if (chosen[k] == chosen[*count]) {
                return BF_FAIL(ctx->error, BF_ERROR_USAGE, "--along names '%.100s' twice", name);
            }
        }
    }
    return BF_OK;
}

bf_status choose_axes(const model_view *m, bool takes_levels, size_t most, size_t *chosen,
                      size_t *count) {
    const char **names = NULL;
    BF_TRY(input_names(m, &names));
    BF_TRY(read_along(m->ctx, names, m->input_count, most, chosen, count));
    for (size_t k = 0; k < *count; k++) {
        if (!takes_levels && m->inputs[chosen[k]].axis.type == BF_COLUMN_CATEGORY) {
            return BF_FAIL(m->ctx->error, BF_ERROR_USAGE,
                           "--along needs a number or a date here, and '%.100s' is a category",
                           names[chosen[k]]);
        }
    }
    bool is_given = *count > 0;
    for (size_t k = 0; !is_given && k < m->input_count && *count < most; k++) {
        chosen[*count] = m->ranking[k];
        *count += takes_levels || m->inputs[m->ranking[k]].axis.type != BF_COLUMN_CATEGORY;
    }
    return BF_OK;
}
