/* Writes a kernel as a function with a statement for each leaf. The formulas are those of kernel/.
 *
 * Where a member has several nodes, the statements read their numbers from a table. They are then
 * made once for each node, and each time list that node's numbers in the same order. */
#include "export/export.h"

#include <math.h>

enum {
    DIGITS_IN_COMMENTS = 4
};

typedef struct {
    bf_coder *code;
    const bf_kernel *kernel;
    const double *values;
    bool is_final;   /* it is the pass whose text is kept */
    double *numbers; /* NULL if they are written as literals */
    size_t number_count;
    size_t leaf_count;
    bf_text body;
} kernel_writer;

static const char *expression_of(kernel_writer *w, const bf_kernel_node *node);

static const char *number(kernel_writer *w, double value) {
    size_t index = w->number_count++;
    if (w->numbers == NULL) {
        return bf_code_number(w->code, value);
    }
    w->numbers[index] = value;
    return bf_code_format(w->code, "v[%zu]", index);
}

static double value_of(const kernel_writer *w, const bf_kernel_node *leaf, bf_parameter_kind kind,
                       size_t d) {
    return w->values[bf_leaf_index(leaf, kind, d)];
}

/* Returns the difference between the two points along a column, times a number. */
static const char *scaled_gap(kernel_writer *w, size_t column, double scale) {
    return bf_code_format(w->code, "(a[%zu] - b[%zu]) * %s", column, column, number(w, scale));
}

/* Starts a new line of a sum or a product, unless this is its first item. */
static bf_text *next_item(bf_text *text, char sign) {
    return text->length > 0 ? bf_text_with(text, "\n        %c ", sign) : text;
}

static void add_rotated_squares(kernel_writer *w, const bf_kernel_node *leaf, bf_text *sum) {
    bf_rotation rotation = bf_leaf_rotation(leaf, w->values);
    for (size_t i = 0; i < leaf->column_count; i++) {
        bf_text_add(next_item(sum, '+'), "square(");
        for (size_t d = i; d < leaf->column_count; d++) {
            bf_text_add(sum, "%s%s", d > i ? "\n            + " : "",
                        scaled_gap(w, leaf->columns[d], rotation.axes[i][d]));
        }
        bf_text_add(sum, ")");
    }
}

static void add_squares(kernel_writer *w, const bf_kernel_node *leaf, bf_text *sum) {
    for (size_t d = 0; d < leaf->column_count; d++) {
        const size_t *column = &leaf->columns[d];
        double length = value_of(w, leaf, BF_PARAMETER_LENGTH, d);
        if (!bf_is_on_sphere(leaf, d)) {
            bf_text_add(next_item(sum, '+'), "square(%s)", scaled_gap(w, *column, 1 / length));
        } else if (d == leaf->longitude) {
            bf_text_add(next_item(sum, '+'), "squared_chord(a[%zu], a[%zu], b[%zu], b[%zu]) * %s",
                        column[0], column[1], column[0], column[1],
                        number(w, pow(BF_EARTH_RADIUS / length, 2)));
        }
    }
}

static void add_stationary(kernel_writer *w, const bf_kernel_node *leaf, bf_text *text) {
    bf_text sum = {.arena = w->code->arena};
    (bf_node_is_rotated(leaf) ? add_rotated_squares : add_squares)(w, leaf, &sum);
    if (bf_leaf_slot(leaf, BF_PARAMETER_ALPHA).count > 0) {
        bf_text_add(&sum, ", %s", number(w, value_of(w, leaf, BF_PARAMETER_ALPHA, 0)));
    }
    bf_text_add(text, "%s(\n        %s)", bf_code_helper(w->code, bf_node_name(leaf), "profile"),
                bf_code_take(w->code, &sum));
}

/* Returns the angle between the two points in a cycle, times `share`. */
static const char *angle_along(kernel_writer *w, const bf_kernel_node *leaf, size_t d,
                               double share) {
    size_t column = bf_clock_form(w->kernel->inputs, leaf->columns[d]);
    double period = value_of(w, leaf, BF_PARAMETER_PERIOD, d);
    return bf_code_format(w->code, "angle_of(%s)", scaled_gap(w, column, share / period));
}

static void add_periodic(kernel_writer *w, const bf_kernel_node *leaf, bf_text *text) {
    bf_text sum = {.arena = w->code->arena};
    for (size_t d = 0; d < leaf->column_count; d++) {
        const char *scale = number(w, 2 / value_of(w, leaf, BF_PARAMETER_PERIODIC_LENGTH, d));
        bf_text_add(next_item(&sum, '+'), "square(%s * sin(%s))", scale,
                    angle_along(w, leaf, d, 0.5));
    }
    bf_text_add(text, "se_profile(\n        %s)", bf_code_take(w->code, &sum));
}

static void add_cosine(kernel_writer *w, const bf_kernel_node *leaf, bf_text *text) {
    for (size_t d = 0; d < leaf->column_count; d++) {
        bf_text_add(next_item(text, '*'), "cos(%s)", angle_along(w, leaf, d, 1));
    }
}

static void add_linear(kernel_writer *w, const bf_kernel_node *leaf, bf_text *text) {
    bf_text sum = {.arena = w->code->arena};
    for (size_t d = 0; d < leaf->column_count; d++) {
        size_t column = leaf->columns[d];
        const char *center = number(w, value_of(w, leaf, BF_PARAMETER_CENTER, d));
        double length = value_of(w, leaf, BF_PARAMETER_LINEAR_LENGTH, d);
        bf_text_add(next_item(&sum, '+'), "(a[%zu] - %s) * (b[%zu] - %s) * %s", column, center,
                    column, center, number(w, pow(length, -2)));
    }
    bf_text_add(text, "(\n        %s)", bf_code_take(w->code, &sum));
}

static void add_wandering(kernel_writer *w, const bf_kernel_node *leaf, bf_text *text) {
    size_t column = *leaf->columns;
    const char *origin = number(w, value_of(w, leaf, BF_PARAMETER_ORIGIN, 0));
    const char *rate = number(w, 1 / value_of(w, leaf, BF_PARAMETER_LINEAR_LENGTH, 0));
    bf_text_add(text, "wandering_%s(\n        (a[%zu] - %s) * %s,\n        (b[%zu] - %s) * %s)",
                bf_node_traits(leaf).wandering_order == 1 ? "level" : "slope", column, origin, rate,
                column, origin, rate);
}

static void add_category(kernel_writer *w, const bf_kernel_node *leaf, bf_text *text) {
    for (size_t d = 0; d < leaf->column_count; d++) {
        bf_text_add(next_item(text, '*'), "(a[%zu] == b[%zu] ? 1 : %s)", leaf->columns[d],
                    leaf->columns[d], number(w, value_of(w, leaf, BF_PARAMETER_CORRELATION, d)));
    }
}

static void add_change(kernel_writer *w, const bf_kernel_node *leaf, bf_text *text) {
    size_t column = *leaf->columns;
    const char *at = number(w, value_of(w, leaf, BF_PARAMETER_PLACE, 0));
    const char *width = number(w, value_of(w, leaf, BF_PARAMETER_WIDTH, 0));
    bf_text sum = {.arena = w->code->arena};
    for (const bf_kernel_node *side = leaf->first; side != NULL; side = side->next) {
        bf_text_add(next_item(&sum, '+'), "gate(a[%zu], b[%zu], %s, %s%s) * (%s)", column, column,
                    at, side == leaf->first ? "-" : "", width, expression_of(w, side));
    }
    bf_text_add(text, "(\n        %s)", bf_code_take(w->code, &sum));
}

/* The constant term of the basis is no feature. */
static void add_features(kernel_writer *w, const bf_kernel_node *leaf, bf_text *text) {
    size_t count = leaf->basis->term_count;
    size_t id = w->leaf_count + 1;
    if (!w->is_final) {
        return;
    }
    const char *name = bf_code_format(w->code, "features_%zu_%zu", w->code->member, id);
    bf_write_basis(w->code, name, leaf->basis, NULL);
    bf_text_add(&w->body, "    double a%zu[%zu];\n    double b%zu[%zu];\n", id, count, id, count);
    bf_text_add(&w->body, "    %s(a, a%zu);\n    %s(b, b%zu);\n", name, id, name, id);
    bf_text_add(text, "dot(%zu, a%zu + 1, b%zu + 1)", count - 1, id, id);
    w->code->locals += 2 * count;
}

/* Adds the leaf's value for an sd of 1, or nothing if that is 1. */
static void add_correlation(kernel_writer *w, const bf_kernel_node *leaf, bf_text *text) {
    bf_kernel_traits traits = bf_node_traits(leaf);
    switch (traits.models) {
    case BF_KERNEL_STATIONARY:
        add_stationary(w, leaf, text);
        break;
    case BF_KERNEL_WANDERING:
        add_wandering(w, leaf, text);
        break;
    case BF_KERNEL_CYCLE:
        (traits.has_harmonics ? add_periodic : add_cosine)(w, leaf, text);
        break;
    case BF_KERNEL_LINEAR:
        add_linear(w, leaf, text);
        break;
    case BF_KERNEL_FEATURES:
        add_features(w, leaf, text);
        break;
    case BF_KERNEL_CATEGORY:
        add_category(w, leaf, text);
        break;
    case BF_KERNEL_CHANGE:
        add_change(w, leaf, text);
        break;
    case BF_KERNEL_CONSTANT:
        break;
    case BF_KERNEL_OTHER:
        w->code->unknown = bf_node_name(leaf);
    }
}

/* Writes the leaf's statement, and returns its variable. */
static const char *variable_of(kernel_writer *w, const bf_kernel_node *leaf) {
    const char *variance = number(w, pow(value_of(w, leaf, BF_PARAMETER_SD, 0), 2));
    bf_text correlation = {.arena = w->code->arena};
    add_correlation(w, leaf, &correlation);
    const char *variable = bf_code_format(w->code, "k%zu", ++w->leaf_count);
    bf_text_add(&w->body, "    double %s = %s%s%s;\n", variable, variance,
                correlation.length > 0 ? " * " : "", bf_code_take(w->code, &correlation));
    return variable;
}

static const char *expression_of(kernel_writer *w, const bf_kernel_node *node) {
    if (node->kind == BF_EXPR_CALL) {
        return variable_of(w, node);
    }
    bf_text text = {.arena = w->code->arena};
    const char *sign = node->kind == BF_EXPR_SUM ? " + " : " * ";
    for (const bf_kernel_node *child = node->first; child != NULL; child = child->next) {
        bool is_sum = child->kind == BF_EXPR_SUM;
        bf_text_add(&text, "%s%s%s%s", child != node->first ? sign : "", is_sum ? "(" : "",
                    expression_of(w, child), is_sum ? ")" : "");
    }
    return bf_code_take(w->code, &text);
}

static const char *comment_on(bf_coder *code, const bf_gp *gp) {
    bf_text text = {.arena = code->arena};
    bf_kernel_print(&gp->kernel, gp->problem.values, DIGITS_IN_COMMENTS, " + ", &text);
    return bf_code_quote(code, bf_code_take(code, &text));
}

static kernel_writer writer_for(bf_coder *code, const bf_member *node, double *numbers) {
    return (kernel_writer){code, &node->gp->kernel, node->gp->problem.values, .numbers = numbers,
                           .body = {.arena = code->arena}};
}

/* Lists the numbers with a column for each node, after a pass that counts them. */
static bf_status list_numbers(bf_coder *code, const bf_member *member, bf_matrix *numbers,
                              bf_error *error) {
    kernel_writer w = writer_for(code, member, NULL);
    expression_of(&w, w.kernel->root);
    BF_TRY(bf_matrix_new(w.number_count, member->node_count, code->arena, numbers, error));
    for (size_t k = 0; k < member->node_count; k++) {
        w = writer_for(code, &member->nodes[k], bf_at(*numbers, 0, k));
        expression_of(&w, w.kernel->root);
    }
    return BF_OK;
}

bf_status bf_write_kernel(bf_coder *code, const bf_member *member, const char **name,
                          bf_error *error) {
    kernel_writer w = writer_for(code, bf_node_at(member, 0), NULL);
    if (member->node_count > 1) {
        bf_matrix numbers;
        BF_TRY(list_numbers(code, member, &numbers, error));
        bf_text_add(
            &w.body, "    const double *v = %s;\n",
            bf_code_table(code, "kernel_values", "The numbers in the kernel's formula.", numbers));
        w.numbers = numbers.data;
    }
    w.is_final = true;
    const char *value = expression_of(&w, w.kernel->root);
    bf_text_add(&w.body, "    return %s;\n", value);
    bf_signature signature = {
        comment_on(code, member->gp), "static double", bf_code_name(code, "kernel"),
        bf_code_format(code, "%sconst double *a, const double *b", code->node_parameter)};
    *name = bf_code_function(code, signature, &w.body);
    return BF_OK;
}
