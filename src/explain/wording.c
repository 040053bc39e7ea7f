/* A model's components in plain words. */
#include "explain/fitted_parts.h"

#include "common/calendar.h"

#include <math.h>
#include <string.h>

enum {
    DIGITS = 4,
    MOST_WITH_LENGTHS = 2
};

/* The shares of a part's variance that a line explains, above which the part is called straight, a
 * trend, and a bend in the trend of another part. */
static const double STRAIGHT_SHARE = 0.999;
static const double TREND_SHARE = 0.8;
static const double BEND_SHARE = 0.5;

/* A line is called straight if the other parts change its slope by less than this share. */
static const double SLOPE_TOLERANCE = 0.1;

/* In spans of the rows. They show nothing of a cycle's drift that is slower. */
static const double LONGEST_SEEN_DRIFT = 10;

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

static bool is_used(const bf_fitted_parts *fit, const bf_kernel_node *leaf, size_t d) {
    return fit->terms[leaf->summand].uses[fit->member->inputs->items[leaf->columns[d]].source];
}

static size_t count_used(const bf_fitted_parts *fit, const bf_kernel_node *leaf) {
    size_t count = 0;
    for (size_t d = 0; leaf != NULL && d < leaf->column_count; d++) {
        count += is_used(fit, leaf, d);
    }
    return count;
}

void bf_name_list_add(bf_name_list *names, const char *name) {
    if (names->count < BF_LENGTH(names->first)) {
        names->first[names->count] = name;
    }
    names->count++;
}

void bf_word_names(const bf_name_list *names, bf_text *text) {
    if (names->count > BF_LENGTH(names->first)) {
        bf_text_add(text, "%zu inputs", names->count);
        return;
    }
    for (size_t k = 0; k < names->count; k++) {
        const char *joint = k + 1 == names->count ? " and " : ", ";
        bf_text_add(text, "%s%s", k > 0 ? joint : "", names->first[k]);
    }
}

/* Names the columns of a leaf that its term uses. */
static void word_columns(const bf_fitted_parts *fit, const bf_kernel_node *leaf, bf_text *text) {
    bf_name_list names = {0};
    for (size_t d = 0; d < leaf->column_count; d++) {
        if (is_used(fit, leaf, d)) {
            bf_name_list_add(&names, fit->member->inputs->items[leaf->columns[d]].name);
        }
    }
    bf_word_names(&names, text);
}

static bf_line line_of(const bf_fitted_parts *fit, size_t index, size_t column) {
    return bf_line_through(fit->parts.rows, bf_at(fit->probe.points.inputs, 0, column),
                           bf_at(fit->parts, 0, index));
}

/* A change in an input, in which to give a slope. */
typedef struct {
    double size; /* in the form that the kernel reads */
    const char *words;
    const char *name;
} step;

static step step_of(const bf_fitted_parts *fit, size_t column) {
    static const char *const UNITS[][2] = {{"y", "year"},   {"d", "day"},
                                           {"h", "hour"},   {"min", "minute"},
                                           {"s", "second"}, {"ms", "millisecond"}};
    const bf_inputs *inputs = fit->member->inputs;
    const bf_input *input = &inputs->items[column];
    if (input->transform == &BF_LOG_TRANSFORM) {
        return (step){M_LN2, "doubling of ", inputs->items[input->source].name};
    }
    bf_range range =
        bf_range_of(fit->probe.points.inputs.rows, bf_at(fit->probe.points.inputs, 0, column));
    const bf_time_unit *unit =
        input->type == BF_COLUMN_DATE ? bf_time_unit_for((range.high - range.low) / 2) : NULL;
    for (size_t i = 0; unit != NULL && i < BF_LENGTH(UNITS); i++) {
        if (strcmp(unit->name, UNITS[i][0]) == 0) {
            return (step){bf_duration_days(1, unit), UNITS[i][1], ""};
        }
    }
    return (step){1, "unit of ", input->name};
}

/* A chosen warp or link keeps the target's units only there. */
void bf_word_typical(const bf_fitted_parts *fit, bf_text *text) {
    if (fit->member->likelihood.keeps_units && !bf_likelihood_is_plain(&fit->member->likelihood)) {
        bf_text_add(text, ", where the target is typical");
    }
}

/* Writes a slope times `sign`, with the digits that tell the ends of its interval apart. */
static void word_signed_slope(const bf_fitted_parts *fit, const bf_slope *slope, double sign,
                              bf_text *text) {
    step per = step_of(fit, slope->form);
    double scale = sign * per.size;
    int digits =
        (int)fmin(6, fmax(3, 2.5 + log10(fabs(slope->mean) / (slope->upper - slope->lower))));
    bf_text_add(text, "%s per %s%s (%g%% interval: %s to %s)",
                bf_digits_of(scale * slope->mean, digits).text, per.words, per.name,
                100 * fit->probability,
                bf_digits_of(fmin(scale * slope->lower, scale * slope->upper), digits).text,
                bf_digits_of(fmax(scale * slope->lower, scale * slope->upper), digits).text);
}

void bf_word_slope(const bf_fitted_parts *fit, const bf_slope *slope, bf_text *text) {
    word_signed_slope(fit, slope, 1, text);
    bf_word_typical(fit, text);
}

/* `line` is the slope of the trend's linear term, or NULL if that is not known. */
static void word_trend(const bf_fitted_parts *fit, size_t column, const char *shape, double slope,
                       const bf_slope *line, bf_text *text) {
    bool is_straight = strcmp(shape, "straight ") == 0;
    double sign = (is_straight && line != NULL ? line->mean : slope) > 0 ? 1 : -1;
    step per = step_of(fit, column);
    if (fit->member->spec.is_series && line != NULL && line->lower < 0 && line->upper > 0) {
        bf_text_add(text, "no sure trend: the lasting slope is ");
        bf_word_slope(fit, line, text);
        return;
    }
    bf_text_add(text, "a %strend, which %s by ", shape, sign > 0 ? "rises" : "falls");
    if (!is_straight || line == NULL) {
        bf_text_add(text, "%s per %s%s%s%s", bf_digits_of(fabs(slope) * per.size, 3).text,
                    per.words, per.name, is_straight ? "" : " on average",
                    line != NULL ? ", of which a straight line gives " : "");
    }
    if (line != NULL) {
        word_signed_slope(fit, line, sign, text);
    }
    bf_word_typical(fit, text);
}

static bool has_columns(const bf_kernel_node *node) {
    return node->column_count > 0 && !bf_node_is_category(node);
}

static bool shows_drift(const bf_fitted_parts *fit, const bf_kernel_node *drift) {
    bf_range rows = fit->model->ranges[*drift->columns];
    double length = fit->member->gp->problem.values[bf_leaf_index(drift, BF_PARAMETER_LENGTH, 0)];
    return !(length > LONGEST_SEEN_DRIFT * (rows.high - rows.low));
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
        *drift->columns == *cycle->columns && shows_drift(fit, drift)) {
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
    if (count_used(fit, leaf) > MOST_WITH_LENGTHS) {
        bf_text_add(text, " together");
        return;
    }
    const char *joint = ", over lengths of about ";
    for (size_t d = 0; d < lengths.count; d++) {
        if (lengths.count != leaf->column_count || is_used(fit, leaf, d)) {
            bf_text_add(text, "%s", joint);
            add_parameter(fit, text, lengths.first + d);
            joint = " and ";
        }
    }
}

/* A wandering level moves with the root of the time, so its size is given over its own length. */
static void word_wandering(const bf_fitted_parts *fit, const bf_kernel_node *leaf, bf_text *text) {
    double sd = fit->member->gp->problem.values[bf_leaf_index(leaf, BF_PARAMETER_SD, 0)];
    bf_text_add(text, "a %s that wanders with %s and does not return",
                bf_node_traits(leaf).wandering_order == 1 ? "level" : "slope",
                first_column(fit, leaf));
    if (bf_kernel_summand(&fit->member->gp->kernel, leaf->summand) == leaf) {
        bf_text_add(text, ", moving the target by about %s over ", bf_digits_of(sd, 2).text);
        add_value(fit, text, leaf, BF_PARAMETER_LINEAR_LENGTH);
    }
}

static void word_side(const bf_fitted_parts *fit, const bf_kernel_node *side, bf_text *text) {
    const bf_kernel_node *leaf = bf_node_find(side, has_columns);
    if (bf_node_find(side, bf_node_is_cycle) != NULL) {
        word_cycle(fit, side, text);
    } else if (count_used(fit, leaf) > 0) {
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

/* Returns a term's slope by that column, or NULL if it has none. */
static const bf_slope *slope_by(const bf_fitted_parts *fit, size_t index, size_t column) {
    const bf_term_finding *term = &fit->terms[index];
    for (size_t k = 0; k < term->slope_count; k++) {
        if (term->slopes[k].form == column) {
            return &term->slopes[k];
        }
    }
    return NULL;
}

/* A line and the smooth terms beside it may partly cancel, so the line gives the slope of them all.
 */
static bool word_as_trend(const bf_fitted_parts *fit, size_t index, size_t column, bf_text *text) {
    const bf_kernel *kernel = &fit->member->gp->kernel;
    bf_line own = line_of(fit, index, column);
    const bf_slope *line = slope_by(fit, index, column);
    size_t straight = SIZE_MAX;
    double total = 0;
    for (size_t k = 0; k < kernel->summands; k++) {
        const bf_kernel_node *term = bf_kernel_summand(kernel, k);
        const bf_kernel_node *leaf = bf_node_find(term, has_columns);
        const bf_slope *known = slope_by(fit, k, column);
        if (known != NULL || (leaf != NULL && leaf->column_count == 1 && *leaf->columns == column &&
                              !bf_node_has(term, bf_node_is_cycle))) {
            total += known != NULL ? known->mean : line_of(fit, k, column).slope;
            straight = bf_node_is_linear(term) ? k : straight;
        }
    }
    if (straight == index) {
        double gap = fabs((line != NULL ? line->mean : own.slope) - total);
        word_trend(fit, column, gap < SLOPE_TOLERANCE * fabs(total) ? "straight " : "", total, line,
                   text);
    } else if (straight != SIZE_MAX && own.share > BEND_SHARE) {
        bool has_several = bf_inputs_count_numbers(fit->member->inputs) > 1;
        bf_text_add(text, "a slow bend in the trend%s%s", has_several ? " with " : "",
                    has_several ? fit->member->inputs->items[column].name : "");
    } else if (own.share > TREND_SHARE) {
        word_trend(fit, column, own.share > STRAIGHT_SHARE ? "straight " : "curved ", own.slope,
                   NULL, text);
    }
    return text->length > 0;
}

/* Returns the leaf by which to describe a node: one with numbers that are used, and stationary if
 * it can be. NULL if there is none. */
static const bf_kernel_node *main_leaf(const bf_fitted_parts *fit, const bf_kernel_node *node) {
    const bf_kernel_node *best = has_columns(node) && count_used(fit, node) > 0 ? node : NULL;
    for (const bf_kernel_node *child = node->first; child != NULL; child = child->next) {
        const bf_kernel_node *own = main_leaf(fit, child);
        if (best == NULL ||
            (own != NULL && bf_node_is_stationary(own) && !bf_node_is_stationary(best))) {
            best = own;
        }
    }
    return best;
}

static const char *word_shape(const bf_fitted_parts *fit, size_t index, const bf_kernel_node *term,
                              bf_text *text) {
    const bf_kernel_node *change = bf_node_find(term, bf_node_is_change);
    const bf_kernel_node *leaf = main_leaf(fit, term);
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
    if (bf_node_is_wandering(leaf)) {
        word_wandering(fit, leaf, text);
        return "variation";
    }
    const bf_term_finding *found = &fit->terms[index];
    size_t column = found->slope_count == 1 ? found->slopes->form : *leaf->columns;
    if ((leaf->column_count == 1 || found->slope_count == 1) &&
        word_as_trend(fit, index, column, text)) {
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
    category = count_used(fit, category) > 0 ? category : NULL;
    if (category != NULL && main_leaf(fit, term) == NULL) {
        bf_text_add(text, "differences between the levels of ");
        word_columns(fit, category, text);
        return "variation";
    }
    const char *kind = word_shape(fit, index, term, text);
    if (category != NULL) {
        bf_text_add(text, ", and differences by ");
        word_columns(fit, category, text);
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
