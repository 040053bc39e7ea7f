#include "fit/monotone/axis.h"

#include "base/sort.h"
#include "frame/complete.h"
#include "model/components.h"

#include <math.h>

enum {
    /* No cell is wider than the range over this, and the rows' gaps share at least as many. */
    FINE_CELLS = 128,
    /* Many rows let the mean turn more quickly, so a sole line has up to so many. */
    FINEST_CELLS = 256,
    SITES_PER_CELL = 2,
    /* Where there are more lines than the first figure, each gets fewer cells. */
    FEW_LINES = 8,
    COARSE_CELLS = 32,
    /* Of the rows' values, at which a rough kernel has kinks. */
    MOST_KINKS = 2048,
    MOST_LISTED_LINES = 512
};

/* The levels that a setting may have. An absent group stands for the population. */
static size_t choices_of(const bf_inputs *inputs, size_t d) {
    return inputs->items[d].levels.count + bf_is_group(inputs, d);
}

static double level_of(const bf_inputs *inputs, size_t d, size_t choice) {
    if (!bf_is_group(inputs, d)) {
        return (double)choice;
    }
    return choice == 0 ? bf_unseen_gap(&inputs->items[d]) : (double)(choice - 1);
}

static bool kernel_reads(const bf_member *member, const bf_kernel_node *term, size_t input) {
    return bf_node_form_of(term, member->inputs, input, 0) != SIZE_MAX;
}

/* Tells whether one term of the kernel or the basis joins two inputs. */
static bool are_joined(const bf_member *member, size_t a, size_t b) {
    const bf_basis *basis = &member->resolved.basis;
    bool are = false;
    for (size_t k = 0; k < member->gp->kernel.summands; k++) {
        const bf_kernel_node *term = bf_kernel_summand(&member->gp->kernel, k);
        are |= !bf_node_is_linear(term) && kernel_reads(member, term, a) &&
               kernel_reads(member, term, b);
    }
    for (size_t t = 0; t < basis->term_count; t++) {
        are |= bf_term_reads(basis, t, a) && bf_term_reads(basis, t, b);
    }
    return are;
}

/* Unless the likelihood is plain the mean follows the variance too, in which all inputs join. */
static void count_lines(bf_axis *axis) {
    const bf_member *member = axis->member;
    double lines = 1;
    for (size_t d = 0; d < bf_setting_size(axis); d++) {
        bool is_category = member->inputs->items[d].type == BF_COLUMN_CATEGORY;
        axis->interacts[d] =
            d != axis->input && (is_category || axis->ranges[d].high > axis->ranges[d].low) &&
            (!bf_likelihood_is_plain(&member->likelihood) || are_joined(member, axis->input, d));
        if (axis->interacts[d]) {
            lines *= is_category ? (double)choices_of(member->inputs, d) : INFINITY;
        }
    }
    axis->lines = lines <= MOST_LISTED_LINES ? (size_t)lines : 0;
}

/* Lists rising values from one end of the range to the other: at most so many of the rows', or
 * without rows a geometric series, which suits a log. */
static bf_status list_marks(const bf_axis *axis, size_t most, bf_arena *arena, double **marks,
                            size_t *count, bf_error *error) {
    bf_matrix rows = axis->member->gp->rows.inputs;
    bf_range range = axis->ranges[axis->input];
    size_t wanted = rows.rows > 0 ? bf_min(most, rows.rows) : range.low > 0 ? most : 0;
    size_t *order = NULL;
    BF_TRY(BF_NEW(arena, *marks, wanted + 2, error));
    if (rows.rows > 0) {
        BF_TRY(bf_sort_order(bf_at(rows, 0, axis->input), rows.rows, arena, &order, error));
    }
    *count = 0;
    (*marks)[(*count)++] = range.low;
    for (size_t k = 0; k < wanted; k++) {
        double value = order != NULL
                           ? *bf_at(rows, order[k * rows.rows / wanted], axis->input)
                           : range.low * pow(range.high / range.low, (double)k / (double)wanted);
        if (value > (*marks)[*count - 1] && value < range.high) {
            (*marks)[(*count)++] = value;
        }
    }
    (*marks)[(*count)++] = range.high;
    return BF_OK;
}

static size_t least_cells(const bf_axis *axis) {
    size_t wanted = bf_member_site_count(axis->member) / SITES_PER_CELL;
    if (axis->lines == 1) {
        return bf_min(FINEST_CELLS, bf_max(FINE_CELLS, wanted));
    }
    return axis->lines <= FEW_LINES ? FINE_CELLS : COARSE_CELLS;
}

static bf_status place_knots(bf_axis *axis, bf_arena *arena, bf_error *error) {
    size_t least = least_cells(axis);
    double *marks = NULL;
    size_t count = 0;
    BF_TRY(list_marks(axis, axis->is_rough ? MOST_KINKS : least, arena, &marks, &count, error));
    BF_TRY(BF_NEW(arena, axis->knots, 2 * (least + count), error));
    double width = marks[count - 1] - marks[0];
    axis->knots[0] = marks[0];
    for (size_t k = 0; k + 1 < count; k++) {
        double gap = marks[k + 1] - marks[k];
        size_t pieces = (size_t)ceil((double)least * fmax(gap / width, 1 / (double)(count - 1)));
        for (size_t j = pieces; j-- > 0;) {
            double knot = marks[k + 1] - gap * (double)j / (double)pieces;
            if (knot > axis->knots[axis->cells]) {
                axis->knots[++axis->cells] = knot;
            }
        }
    }
    return BF_OK;
}

bf_status bf_axis_new(const bf_model *model, const bf_member *member, size_t input, double sign,
                      bf_arena *arena, bf_axis *axis, bf_error *error) {
    *axis = (bf_axis){.member = member,
                      .ranges = model->ranges,
                      .input = input,
                      .sign = sign,
                      .is_rough = bf_count_rough_terms(member, input) > 0};
    BF_TRY(BF_NEW(arena, axis->interacts, bf_setting_size(axis), error));
    count_lines(axis);
    return place_knots(axis, arena, error);
}

void bf_listed_setting(const bf_axis *axis, size_t line, double *setting) {
    const bf_inputs *inputs = axis->member->inputs;
    bf_matrix rows = axis->member->gp->rows.inputs;
    for (size_t d = 0; d < bf_setting_size(axis); d++) {
        if (inputs->items[d].type != BF_COLUMN_CATEGORY) {
            setting[d] = rows.rows > 0 ? *bf_at(rows, rows.rows / 2, d) : axis->ranges[d].high;
            continue;
        }
        size_t choices = axis->interacts[d] ? choices_of(inputs, d) : 1;
        setting[d] = level_of(inputs, d, line % choices);
        line /= choices;
    }
}

static size_t random_index(size_t count, bf_random *random) {
    return bf_min(count - 1, (size_t)(bf_random_uniform(random) * (double)count));
}

double bf_random_value(const bf_axis *axis, size_t d, bf_random *random) {
    const bf_inputs *inputs = axis->member->inputs;
    if (inputs->items[d].type == BF_COLUMN_CATEGORY) {
        return level_of(inputs, d, random_index(choices_of(inputs, d), random));
    }
    bf_range range = axis->ranges[d];
    return range.low + bf_random_uniform(random) * (range.high - range.low);
}

void bf_usual_setting(const bf_axis *axis, bf_random *random, double *setting) {
    bf_matrix rows = axis->member->gp->rows.inputs;
    size_t row = rows.rows > 0 ? random_index(rows.rows, random) : 0;
    for (size_t d = 0; d < bf_setting_size(axis); d++) {
        setting[d] = rows.rows > 0 ? *bf_at(rows, row, d) : bf_random_value(axis, d, random);
    }
}

void bf_add_point(const bf_axis *axis, const double *setting, double x, bf_block *points) {
    size_t row = points->inputs.rows++;
    for (size_t d = 0; d < bf_setting_size(axis); d++) {
        *bf_at(points->inputs, row, d) = d == axis->input ? x : setting[d];
    }
    points->values[BF_NOISE][row] = 0;
}

void bf_add_step(const bf_axis *axis, const double *setting, bf_range span, bf_block *ends) {
    bf_add_point(axis, setting, axis->sign > 0 ? span.low : span.high, ends);
    bf_add_point(axis, setting, axis->sign > 0 ? span.high : span.low, ends);
}

bf_status bf_points_new(const bf_model *model, size_t capacity, bf_arena *arena, bf_block *points,
                        bf_error *error) {
    BF_TRY(bf_block_new(capacity, model->roles.inputs.count, arena, points, error));
    points->place_word = "to hold the fit monotone between the rows, point";
    for (size_t i = 0; i < capacity; i++) {
        points->values[BF_DETAIL][i] = bf_neutral_value(&model->roles, BF_DETAIL);
        points->places[i] = i + 1;
    }
    return BF_OK;
}

bf_status bf_finish_points(const bf_inputs *inputs, bf_block *points, bf_error *error) {
    BF_TRY(bf_derive_inputs(inputs, points, error));
    bf_pad_points(points->inputs);
    return BF_OK;
}
