#include "gp/groups.h"

#include "frame/statistics.h"

#include <math.h>

static bool may_vary(const bf_kernel_node *node) {
    return (bf_node_is_linear(node) && node->column_count == 1) ||
           bf_node_traits(node).models == BF_KERNEL_FEATURES;
}

bf_group_term bf_group_term_of(const bf_kernel *kernel, const bf_kernel_node *term) {
    bool is_product = term->kind == BF_EXPR_PRODUCT;
    bf_group_term parts = {is_product ? term->first : term, is_product ? term->first->next : NULL};
    bool is_group = bf_node_is_category(parts.levels) &&
                    bf_is_group(kernel->inputs, *parts.levels->columns) &&
                    (!is_product || (may_vary(parts.varied) && parts.varied->next == NULL));
    return is_group ? parts : (bf_group_term){0};
}

size_t bf_count_group_terms(const bf_kernel *kernel) {
    size_t count = 0;
    for (size_t k = 0; kernel->inputs->groups > 0 && k < kernel->summands; k++) {
        count += bf_is_group_term(kernel, bf_kernel_summand(kernel, k));
    }
    return count;
}

static void print_fixed(const bf_kernel *kernel, const bf_kernel_node *leaf, bf_parameter_kind kind,
                        bf_text *text) {
    const bf_parameter *parameter = &kernel->parameters[bf_leaf_index(leaf, kind, 0)];
    bf_text_add(text, ", %s=", parameter->key);
    bf_expr_add_value(text, parameter->value, bf_parameter_measure(kernel, parameter),
                      BF_EXACT_DIGITS);
}

void bf_print_group_term(const bf_kernel *kernel, bf_group_term parts, bf_text *text) {
    const bf_kernel_node *varied = parts.varied;
    bf_expr_open_call(text, "category", kernel->inputs, parts.levels->columns,
                      parts.levels->column_count);
    bf_text_add(text, ", correlation=0)%s", varied != NULL ? " * " : "");
    if (varied != NULL && bf_node_is_linear(varied)) {
        bf_expr_open_call(text, "linear", kernel->inputs, varied->columns, 1);
        print_fixed(kernel, varied, BF_PARAMETER_CENTER, text);
        print_fixed(kernel, varied, BF_PARAMETER_LINEAR_LENGTH, text);
        bf_text_add(text, ")");
    } else if (varied != NULL) {
        bf_text_add(text, "features(%s)", varied->basis->text);
    }
}

/* What groups have in common, by a correlation, is no departure. */
double bf_group_term_sd(bf_group_term term, const double *values) {
    double sd = values[bf_leaf_index(term.levels, BF_PARAMETER_SD, 0)] *
                sqrt(1 - values[bf_leaf_index(term.levels, BF_PARAMETER_CORRELATION, 0)]);
    if (term.varied == NULL) {
        return sd;
    }
    sd *= values[bf_leaf_index(term.varied, BF_PARAMETER_SD, 0)];
    return bf_node_is_linear(term.varied)
               ? sd / values[bf_leaf_index(term.varied, BF_PARAMETER_LINEAR_LENGTH, 0)]
               : sd;
}

void bf_add_slope_jumps(const bf_gp_problem *problem, double *jumps) {
    const bf_kernel *kernel = problem->kernel;
    bf_matrix sites = problem->sites.inputs;
    for (size_t k = 0; k < kernel->summands; k++) {
        bf_group_term term = bf_group_term_of(kernel, bf_kernel_summand(kernel, k));
        if (term.varied == NULL || !bf_node_is_linear(term.varied)) {
            continue;
        }
        bf_moments x = bf_moments_of(sites.rows, bf_at(sites, 0, *term.varied->columns), NULL);
        double center = problem->values[bf_leaf_index(term.varied, BF_PARAMETER_CENTER, 0)];
        double sd = bf_group_term_sd(term, problem->values) / problem->target_scale;
        jumps[*term.levels->columns] +=
            2 * sd * sd * (pow(x.mean - center, 2) + x.squares / x.count);
    }
}
