#include "predict/reach.h"

#include <math.h>

/* How far beyond the rows' range a value may lie, in widths of that range. A long tail throws new
 * rows farther, so the reach is one width where the last row is USUAL_TAIL sds from the mean, and
 * in proportion otherwise. A forecast gets the most. */
static const double LEAST_REACH = 0.5;
static const double MOST_REACH = 3;
static const double USUAL_TAIL = 3;

/* In the same widths. Beyond it a value is more likely a mistake than a question. */
static const double WIDEST_MARGIN = 10;

/* Of the gap between two levels. A value so near to one of them is that level, rounded. */
static const double LEVEL_TOLERANCE = 0.02;

bool bf_has_two_values(const bf_member *member, size_t input) {
    bf_matrix rows = member->gp->rows.inputs;
    double second = NAN;
    for (size_t i = 1; i < rows.rows; i++) {
        double value = *bf_at(rows, i, input);
        if (value != *bf_at(rows, 0, input) && value != second) {
            if (!isnan(second)) {
                return false;
            }
            second = value;
        }
    }
    return !isnan(second);
}

static bool runs_in_time(const bf_member *member, size_t input) {
    const bf_kernel *kernel = &member->gp->kernel;
    bool is_time = bf_is_time(&member->inputs->items[input]);
    for (size_t p = 0; p < kernel->parameter_count; p++) {
        const bf_kernel_node *leaf = kernel->parameters[p].leaf;
        is_time |= bf_node_is_cycle(leaf) && bf_node_has_column(leaf, input);
    }
    return is_time;
}

enum {
    LONGITUDE,
    LATITUDE,
    POLE = 90,
    FULL_TURN = 360
};

static bool is_on_sphere(const bf_model *model, size_t input, size_t coordinate) {
    const bf_kernel_node *root = bf_lead(model)->gp->kernel.root;
    const bf_kernel_node *leaf = root != NULL ? bf_node_find(root, bf_node_has_sphere) : NULL;
    return leaf != NULL && leaf->columns[leaf->longitude + coordinate] == input;
}

/* The better a model predicts, the farther its lines are followed. A sole number gets the most,
 * since its curve is often fitted in order to be extended. A time has no margin. */
void bf_set_margins(bf_model *model) {
    bf_inputs *inputs = &model->roles.inputs;
    double trust = model->held_out.spread / model->held_out.rmse;
    double widths = bf_inputs_count_numbers(inputs) > 1
                        ? fmin(WIDEST_MARGIN, LEAST_REACH * fmax(1, trust))
                        : WIDEST_MARGIN;
    for (size_t d = 0; d < bf_own_count(inputs); d++) {
        bool is_free = inputs->items[d].type == BF_COLUMN_CATEGORY;
        for (size_t k = 0; k < model->member_count; k++) {
            is_free |= runs_in_time(model->members[k], d);
        }
        bf_range range = model->ranges[d];
        double margin = widths * (range.high - range.low);
        if (is_on_sphere(model, d, LATITUDE)) {
            margin = fmin(margin, POLE - fmax(-range.low, range.high));
        }
        inputs->items[d].margin = is_free || is_on_sphere(model, d, LONGITUDE) ? 0 : margin;
    }
}

static double reach_of_tail(double tail) {
    return fmin(MOST_REACH, fmax(LEAST_REACH, tail / USUAL_TAIL));
}

/* Returns the values of a form of an input that are not far outside the rows. */
static bf_range near_range(const bf_model *model, size_t form) {
    const bf_member *lead = bf_lead(model);
    const bf_block *rows = &lead->gp->rows;
    bf_range range = model->ranges[form];
    bf_range tails = {USUAL_TAIL, USUAL_TAIL};
    if (rows->inputs.rows > 0) {
        bf_moments moments = bf_moments_of(rows->inputs.rows, bf_at(rows->inputs, 0, form), NULL);
        double sd = bf_moments_scale(moments, false);
        tails = (bf_range){(moments.mean - range.low) / sd, (range.high - moments.mean) / sd};
    }
    double width = range.high - range.low;
    bool is_time = runs_in_time(lead, lead->inputs->items[form].source);
    double margin = lead->inputs->items[form].margin;
    double most = margin > 0 ? margin : INFINITY;
    return (bf_range){range.low - fmin(most, width * reach_of_tail(tails.low)),
                      range.high +
                          fmin(most, width * (is_time ? MOST_REACH : reach_of_tail(tails.high)))};
}

/* Tells whether the rows give the input a range, and the points have its column. */
static bool has_range(const bf_model *model, const bf_rows *points, size_t input) {
    return bf_model_row_count(model) > 0 && points->sources[input] != SIZE_MAX &&
           model->roles.inputs.items[input].type != BF_COLUMN_CATEGORY &&
           model->ranges[input].high > model->ranges[input].low;
}

/* Only a value beyond the least reach costs a look at the rows. */
static void mark_form(const bf_model *model, const bf_rows *points, size_t form, double *marks) {
    const bf_input *input = &model->roles.inputs.items[form];
    const bf_column *column = &points->table->columns[points->sources[input->source]];
    bf_range range = model->ranges[form];
    double reach = LEAST_REACH * (range.high - range.low);
    bf_range near = {range.low - reach, range.high + reach};
    double middle = (range.low + range.high) / 2;
    bool wraps = is_on_sphere(model, form, LONGITUDE);
    bool is_final = false;
    for (size_t i = 0; i < points->table->rows; i++) {
        double cell = bf_cell(column, i);
        double value = input->transform == NULL ? cell : input->transform->value(cell);
        value = wraps ? middle + remainder(value - middle, FULL_TURN) : value;
        if (!is_final && (value < near.low || value > near.high)) {
            near = near_range(model, form);
            is_final = true;
        }
        if (marks[i] == 0 && !isnan(cell) && !(value >= near.low && value <= near.high)) {
            marks[i] = (double)(input->source + 1);
        }
    }
}

/* A value must be near as it is, and in each form that the lead's kernel reads, such as its log. */
void bf_mark_outside(const bf_model *model, const bf_rows *points, double *marks) {
    const bf_inputs *inputs = &model->roles.inputs;
    const bf_kernel_node *kernel = bf_lead(model)->gp->kernel.root;
    bf_matrix_zero(bf_matrix_of(marks, points->table->rows, 1));
    for (size_t d = 0; d < bf_own_count(inputs); d++) {
        for (size_t form = d; form != SIZE_MAX && has_range(model, points, d);
             form = bf_node_form_of(kernel, inputs, d, form + 1)) {
            if (form == d || inputs->items[form].type == BF_COLUMN_NUMBER) {
                mark_form(model, points, form, marks);
            }
        }
    }
}

static void mark_gap(const bf_model *model, const bf_rows *points, size_t input, double *marks) {
    const bf_column *column = &points->table->columns[points->sources[input]];
    bf_range range = model->ranges[input];
    double margin = LEVEL_TOLERANCE * (range.high - range.low);
    bool is_checked = false;
    for (size_t i = 0; i < points->table->rows; i++) {
        double value = bf_cell(column, i);
        if (marks[i] == 0 && value > range.low + margin && value < range.high - margin) {
            if (!is_checked && !bf_has_two_values(bf_lead(model), input)) {
                return;
            }
            is_checked = true;
            marks[i] = (double)(input + 1);
        }
    }
}

void bf_mark_between(const bf_model *model, const bf_rows *points, double *marks) {
    bf_matrix_zero(bf_matrix_of(marks, points->table->rows, 1));
    for (size_t d = 0; d < bf_own_count(&model->roles.inputs); d++) {
        if (has_range(model, points, d)) {
            mark_gap(model, points, d, marks);
        }
    }
}
