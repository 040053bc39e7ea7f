/* A model's components in plain words. */
#include "explain/fitted_parts.h"

#include "common/calendar.h"

#include <math.h>
#include <string.h>

enum {
    DIGITS = 4,
    MOST_NAMED = 2
};

/* The shares of a part's variance that a line explains, above which the part is called straight, a
 * trend, and a bend in the trend of another part. */
static const double STRAIGHT_SHARE = 0.999;
static const double TREND_SHARE = 0.8;
static const double BEND_SHARE = 0.5;

/* A line is called straight if the other parts change its slope by less than this share. */
static const double SLOPE_TOLERANCE = 0.1;

static void add_parameter(const bf_fitted_parts *fit, bf_text *text, size_t index) {
    const bf_kernel *kernel = &fit->member->gp->kernel;
    const bf_parameter *parameter = &kernel->parameters[index];
    bf_expr_add_value(
        text, fit->member->gp->problem.values[index], bf_parameter_measure(kernel, parameter),
        parameter->kind == BF_PARAMETER_LENGTH ? 2 : DIGITS + 2 * bf_is_position(parameter->kind));
}

static void add_value(const bf_fitted_parts *fit, bf_text *text, const bf_kernel_node *leaf,
                      bf_parameter_kind kind) {
    add_parameter(fit, text, bf_leaf_index(leaf, kind, 0));
}

static const char *first_column(const bf_fitted_parts *fit, const bf_kernel_node *leaf) {
    return fit->member->inputs->items[*leaf->columns].name;
}

static void word_columns(const bf_fitted_parts *fit, const bf_kernel_node *leaf, bf_text *text) {
    if (leaf->column_count > MOST_NAMED) {
        bf_text_add(text, "%zu inputs", leaf->column_count);
        return;
    }
    for (size_t d = 0; d < leaf->column_count; d++) {
        bf_text_add(text, "%s%s", d > 0 ? " and " : "",
                    fit->member->inputs->items[leaf->columns[d]].name);
    }
}

static bf_line line_of(const bf_fitted_parts *fit, size_t index, size_t column) {
    return bf_line_through(fit->parts.rows, bf_at(fit->probe.points.inputs, 0, column),
                           bf_at(fit->parts, 0, index));
}

static void word_trend(const bf_fitted_parts *fit, size_t column, const char *shape, double slope,
                       bf_text *text) {
    static const char *const UNITS[][2] = {{"y", "year"},   {"d", "day"},
                                           {"h", "hour"},   {"min", "minute"},
                                           {"s", "second"}, {"ms", "millisecond"}};
    const bf_input *input = &fit->member->inputs->items[column];
    bf_range range =
        bf_range_of(fit->probe.points.inputs.rows, bf_at(fit->probe.points.inputs, 0, column));
    const bf_time_unit *unit =
        input->type == BF_COLUMN_DATE ? bf_time_unit_for((range.high - range.low) / 2) : NULL;
    bf_text_add(text, "a %strend, which %s by %s per ", shape, slope > 0 ? "rises" : "falls",
                bf_digits_of(fabs(slope) * (unit != NULL ? bf_duration_days(1, unit) : 1), 3).text);
    for (size_t i = 0; unit != NULL && i < BF_LENGTH(UNITS); i++) {
        bf_text_add(text, "%s", strcmp(unit->name, UNITS[i][0]) == 0 ? UNITS[i][1] : "");
    }
    bf_text_add(text, "%s%s%s", unit == NULL ? "unit of " : "", unit == NULL ? input->name : "",
                strcmp(shape, "straight ") == 0 ? "" : " on average");
    if (fit->member->likelihood.keeps_units && !bf_likelihood_is_plain(&fit->member->likelihood)) {
        bf_text_add(text, ", where the target is typical");
    }
}

static bool has_columns(const bf_kernel_node *node) {
    return node->column_count > 0 && !bf_node_is_category(node);
}

static void word_cycle(const bf_fitted_parts *fit, const bf_kernel_node *term, bf_text *text) {
    const bf_kernel_node *cycle = bf_node_find(term, bf_node_is_cycle);
    const bf_kernel_node *drift = bf_node_find(term, bf_node_is_stationary);
    bf_text_add(text, "a cycle in %s with a period of ", first_column(fit, cycle));
    add_value(fit, text, cycle, BF_PARAMETER_PERIOD);
    if (bf_node_find(term, bf_node_is_linear) != NULL) {
        bf_text_add(text, ", whose size has a trend");
    }
    if (drift != NULL && term->kind == BF_EXPR_PRODUCT && drift->column_count == 1 &&
        *drift->columns == *cycle->columns) {
        bf_text_add(text, ", whose shape drifts over about ");
        add_value(fit, text, drift, BF_PARAMETER_LENGTH);
    }
}

static void word_variation(const bf_fitted_parts *fit, const bf_kernel_node *leaf, bf_text *text) {
    double order = bf_node_traits(leaf).matern_order;
    bf_slot lengths = bf_leaf_slot(leaf, BF_PARAMETER_LENGTH);
    bf_text_add(text, "%svariation",
                !bf_node_is_stationary(leaf) ? ""
                : order == 0.5               ? "rough "
                : order == 1.5               ? "fairly smooth "
                                             : "smooth ");
    bf_text_add(text, " with ");
    word_columns(fit, leaf, text);
    if (leaf->column_count > MOST_NAMED) {
        bf_text_add(text, " together");
        return;
    }
    for (size_t d = 0; d < lengths.count; d++) {
        bf_text_add(text, d == 0 ? ", over lengths of about " : " and ");
        add_parameter(fit, text, lengths.first + d);
    }
}

static void word_levels(const bf_fitted_parts *fit, const bf_kernel_node *category, bf_text *text) {
    for (size_t d = 0; d < category->column_count; d++) {
        bf_text_add(text, "%s%s", d > 0 ? ", " : "",
                    fit->member->inputs->items[category->columns[d]].name);
    }
}

static void word_side(const bf_fitted_parts *fit, const bf_kernel_node *side, bf_text *text) {
    const bf_kernel_node *leaf = bf_node_find(side, has_columns);
    if (bf_node_find(side, bf_node_is_cycle) != NULL) {
        word_cycle(fit, side, text);
    } else if (leaf != NULL) {
        word_variation(fit, leaf, text);
    } else {
        bf_text_add(text, "a constant level");
    }
}

static void word_change(const bf_fitted_parts *fit, size_t index, const bf_kernel_node *change,
                        bf_text *text) {
    bool is_step = bf_node_find(change->first, has_columns) == NULL &&
                   bf_node_find(change->first->next, has_columns) == NULL;
    bf_range range = bf_range_of(fit->parts.rows, bf_at(fit->parts, 0, index));
    if (is_step) {
        bf_text_add(text, "a step %s by %s",
                    line_of(fit, index, *change->columns).slope > 0 ? "up" : "down",
                    bf_digits_of(range.high - range.low, 3).text);
    }
    bf_text_add(text, "%s at %s = ", is_step ? "" : "a change", first_column(fit, change));
    add_value(fit, text, change, BF_PARAMETER_PLACE);
    for (const bf_kernel_node *side = change->first; !is_step && side != NULL; side = side->next) {
        bf_text_add(text, side == change->first ? ", from " : "; to ");
        word_side(fit, side, text);
    }
}

/* A line and the smooth terms beside it may partly cancel, so the line gives the slope of them all.
 */
static bool word_as_trend(const bf_fitted_parts *fit, size_t index, size_t column, bf_text *text) {
    const bf_kernel *kernel = &fit->member->gp->kernel;
    bf_line own = line_of(fit, index, column);
    size_t straight = SIZE_MAX;
    double total = 0;
    for (size_t k = 0; k < kernel->summands; k++) {
        const bf_kernel_node *term = bf_kernel_summand(kernel, k);
        const bf_kernel_node *leaf = bf_node_find(term, has_columns);
        if (leaf != NULL && leaf->column_count == 1 && *leaf->columns == column &&
            bf_node_find(term, bf_node_is_cycle) == NULL) {
            total += line_of(fit, k, column).slope;
            straight = bf_node_is_linear(term) ? k : straight;
        }
    }
    if (straight == index) {
        word_trend(fit, column,
                   fabs(own.slope - total) < SLOPE_TOLERANCE * fabs(total) ? "straight " : "",
                   total, text);
    } else if (straight != SIZE_MAX && own.share > BEND_SHARE) {
        bf_text_add(text, "a slow bend in the trend");
    } else if (own.share > TREND_SHARE) {
        word_trend(fit, column, own.share > STRAIGHT_SHARE ? "straight " : "curved ", own.slope,
                   text);
    }
    return text->length > 0;
}

static const char *word_shape(const bf_fitted_parts *fit, size_t index, const bf_kernel_node *term,
                              bf_text *text) {
    const bf_kernel_node *change = bf_node_find(term, bf_node_is_change);
    const bf_kernel_node *leaf = bf_node_find(term, bf_node_is_stationary);
    leaf = leaf != NULL ? leaf : bf_node_find(term, has_columns);
    if (change != NULL) {
        word_change(fit, index, change, text);
        return "change";
    }
    if (bf_node_find(term, bf_node_is_cycle) != NULL) {
        word_cycle(fit, term, text);
        return "cycle";
    }
    if (leaf == NULL) {
        bf_text_add(text, "%s",
                    bf_node_traits(term).models == BF_KERNEL_FEATURES ? "the kernel's features"
                                                                      : "a constant level");
        return "variation";
    }
    if (leaf->column_count == 1 && word_as_trend(fit, index, *leaf->columns, text)) {
        return "trend";
    }
    if (bf_node_is_linear(term)) {
        bf_text_add(text, "a straight trend in ");
        word_columns(fit, leaf, text);
        return "trend";
    }
    word_variation(fit, leaf, text);
    return "variation";
}

const char *bf_word_term(const bf_fitted_parts *fit, size_t index, bf_text *text) {
    const bf_kernel_node *term = bf_kernel_summand(&fit->member->gp->kernel, index);
    const bf_kernel_node *category = bf_node_find(term, bf_node_is_category);
    if (category != NULL && bf_node_find(term, has_columns) == NULL) {
        bf_text_add(text, "differences between the levels of ");
        word_levels(fit, category, text);
        return "variation";
    }
    const char *kind = word_shape(fit, index, term, text);
    if (category != NULL) {
        bf_text_add(text, ", and differences by ");
        word_levels(fit, category, text);
    }
    return kind;
}

void bf_word_basis(const bf_member *member, size_t component, bf_text *text) {
    const bf_basis *basis = &member->resolved.basis;
    const char *names[4];
    size_t count = 0;
    for (size_t t = 1; t < basis->term_count; t++) {
        if (bf_component_of_term(member, t) == component) {
            names[bf_min(count, BF_LENGTH(names) - 1)] = basis->terms[t].name;
            count++;
        }
    }
    bool has_intercept =
        bf_member_has_intercept(member) && bf_component_of_term(member, 0) == component;
    bf_text_add(text, "%s%s%s", has_intercept ? "the mean level" : "",
                has_intercept && count > 0 ? " and " : "",
                count == 0   ? ""
                : count == 1 ? "the term "
                             : "the terms ");
    bf_text_add_names(text, names, count, BF_LENGTH(names) - 1);
}
