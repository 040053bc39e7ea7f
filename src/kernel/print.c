/* Writes a kernel as an expression that builds it again. */
#include "kernel/types.h"

typedef struct {
    const bf_kernel *kernel;
    const double *values;
    int digits;
    bf_text *text;
} printer;

/* A correlation is not rounded up to 1, which is not allowed. */
static void print_value(const printer *p, size_t index) {
    const bf_parameter *parameter = &p->kernel->parameters[index];
    bool is_near_one = parameter->kind == BF_PARAMETER_CORRELATION && p->values[index] > 0.999;
    bf_expr_add_value(p->text, p->values[index], bf_parameter_measure(p->kernel, parameter),
                      is_near_one && p->digits != BF_EXACT_DIGITS ? 10 : p->digits);
}

static void print_leaf(const printer *p, const bf_kernel_node *leaf) {
    const char *name = leaf->callback != NULL ? leaf->callback->name : leaf->type->name;
    bf_expr_open_call(p->text, name, p->kernel->inputs, leaf->columns, leaf->column_count);
    if (leaf->basis != NULL) {
        bf_text_add(p->text, "%s", leaf->basis->text);
    }
    for (size_t s = 0; s <= leaf->type->slot_count; s++) {
        bf_slot slot = leaf->slots[s];
        bool is_first = s == 0 && leaf->type->operands == BF_TAKES_NOTHING;
        bf_text_add(p->text, "%s%s=", is_first ? "" : ", ", p->kernel->parameters[slot.first].key);
        for (size_t k = slot.first; k < slot.first + slot.count; k++) {
            bf_text_add(p->text, "%s", k > slot.first ? ", " : slot.count > 1 ? "[" : "");
            print_value(p, k);
        }
        bf_text_add(p->text, "%s", slot.count > 1 ? "]" : "");
    }
    bf_text_add(p->text, ")");
}

static void print_node(const printer *p, const bf_kernel_node *node, const char *plus) {
    if (node->kind == BF_EXPR_CALL) {
        print_leaf(p, node);
    }
    for (const bf_kernel_node *child = node->first; child != NULL; child = child->next) {
        bool is_grouped = child->kind >= node->kind;
        if (child != node->first) {
            bf_text_add(p->text, "%s", node->kind == BF_EXPR_SUM ? plus : " * ");
        }
        bf_text_add(p->text, "%s", is_grouped ? "(" : "");
        print_node(p, child, " + ");
        bf_text_add(p->text, "%s", is_grouped ? ")" : "");
    }
}

void bf_kernel_print(const bf_kernel *kernel, const double *values, int digits, const char *plus,
                     bf_text *text) {
    print_node(&(printer){kernel, values, digits, text}, kernel->root, plus);
}
