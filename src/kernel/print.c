/* Writes a kernel as an expression that builds it again. */
#include "kernel/geometry.h"

/* A correlation must not be rounded up to 1, which is not allowed. A place gets more digits, since
 * it may lie far from 0 compared with its width. */
static int digits_for(const bf_kernel_printer *p, bf_parameter_kind kind, double value) {
    if (p->digits == BF_EXACT_DIGITS) {
        return p->digits;
    }
    if (kind == BF_PARAMETER_CORRELATION && value > 0.999) {
        return value < 1 - 1e-10 ? 10 : BF_EXACT_DIGITS;
    }
    return p->digits + (kind == BF_PARAMETER_PLACE ? 2 : 0);
}

static void print_value(const bf_kernel_printer *p, size_t index) {
    const bf_parameter *parameter = &p->kernel->parameters[index];
    bf_expr_add_value(p->text, p->values[index], bf_parameter_measure(p->kernel, parameter),
                      digits_for(p, parameter->kind, p->values[index]));
}

static bool is_printed(const bf_kernel_printer *p, const bf_kernel_node *leaf, size_t slot) {
    size_t first = leaf->slots[slot].first;
    bool is_free = p->kernel->parameters[first].is_free;
    if (p->style == BF_PRINT_SHAPE) {
        return false;
    }
    bool may_go_unsaid = slot == 0 && (p->style == BF_PRINT_STARTS || leaf->first != NULL);
    return !may_go_unsaid || is_free || p->values[first] != 1;
}

static void print_leaf(const bf_kernel_printer *p, const bf_kernel_node *leaf) {
    const char *name = bf_node_name(leaf);
    if (p->style == BF_PRINT_SHAPE && leaf->type->operands == BF_TAKES_NOTHING) {
        bf_text_add(p->text, "%s", name);
        return;
    }
    bf_leaf_open_call(p->kernel->inputs, leaf, p->text);
    if (leaf->basis != NULL) {
        bf_text_add(p->text, "%s", leaf->basis->text);
    }
    for (const bf_kernel_node *side = leaf->first; side != NULL; side = side->next) {
        bf_text_add(p->text, ", ");
        bf_kernel_print_node(p, side, " + ");
    }
    for (size_t s = 0; s < leaf->slot_count; s++) {
        bf_slot slot = leaf->slots[s];
        const bf_parameter *first = &p->kernel->parameters[slot.first];
        bool is_first = s == 0 && leaf->type->operands == BF_TAKES_NOTHING;
        if (!is_printed(p, leaf, s)) {
            continue;
        }
        bf_text_add(p->text, "%s%s%s", is_first ? "" : ", ", first->key,
                    p->style == BF_PRINT_STARTS && first->is_free ? "~" : "=");
        for (size_t k = slot.first; k < slot.first + slot.count; k++) {
            bf_text_add(p->text, "%s", k > slot.first ? ", " : slot.count > 1 ? "[" : "");
            print_value(p, k);
        }
        bf_text_add(p->text, "%s", slot.count > 1 ? "]" : "");
    }
    bf_text_add(p->text, ")");
}

void bf_kernel_print_node(const bf_kernel_printer *p, const bf_kernel_node *node,
                          const char *plus) {
    if (node == p->replaced) {
        bf_text_add(p->text, "%s", p->replacement);
        return;
    }
    if (node->kind == BF_EXPR_CALL) {
        print_leaf(p, node);
        return;
    }
    for (const bf_kernel_node *child = node->first; child != NULL; child = child->next) {
        bool is_grouped = child->kind >= node->kind;
        if (child != node->first) {
            bf_text_add(p->text, "%s", node->kind == BF_EXPR_SUM ? plus : " * ");
        }
        bf_text_add(p->text, "%s", is_grouped ? "(" : "");
        bf_kernel_print_node(p, child, " + ");
        bf_text_add(p->text, "%s", is_grouped ? ")" : "");
    }
}

void bf_kernel_print(const bf_kernel *kernel, const double *values, int digits, const char *plus,
                     bf_text *text) {
    bf_kernel_print_node(
        &(bf_kernel_printer){kernel, values, digits, BF_PRINT_FIXED, text, NULL, NULL},
        kernel->root, plus);
}
