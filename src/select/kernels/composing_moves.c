/* The moves of `search` that build sums, products and change points along one input. */
#include "select/kernels/moves.h"

static size_t count_children(const bf_kernel_node *node) {
    size_t count = 0;
    for (const bf_kernel_node *child = node->first; child != NULL; child = child->next) {
        count++;
    }
    return count;
}

static void propose_products(bf_proposer *p, const bf_kernel_node *term, size_t column) {
    if (count_children(term) >= BF_MOST_CANDIDATE_FACTORS) {
        return;
    }
    const char *name = bf_write_column(p, column);
    const char *own = bf_write_part(p, term);
    /* A size that grows, from 0 somewhere before the rows. Higher powers than a square run wild. */
    if (!bf_node_has(term, bf_node_is_linear) || bf_node_is_linear(term)) {
        bf_range range = p->set->estimation.extents[column].range;
        double center = range.low - (range.high - range.low) / BF_SPANS_PER_LINE_LEAD;
        bf_propose_replacing(p, term,
                             BF_WRITE(p, "%s * linear(%s, center~%s)", own, name,
                                      bf_write_place(p, column, center)));
    }
    /* A term that changes slowly along the input. */
    if (!bf_node_has(term, bf_node_is_stationary) || !bf_node_has_column(term, column)) {
        bf_propose_replacing(p, term, BF_WRITE(p, "%s * se(%s)", own, name));
    }
    /* A term that changes with the phase of a cycle that the kernel already has. */
    const bf_kernel_node *cycle = bf_node_find(p->kernel->root, bf_node_is_cycle);
    if (cycle != NULL && cycle->columns[0] == column && !bf_node_has(term, bf_node_is_cycle)) {
        const char *period = bf_write_distance(
            p, column, p->parent->values[bf_leaf_index(cycle, BF_PARAMETER_PERIOD, 0)]);
        bf_propose_replacing(p, term,
                             BF_WRITE(p, "%s * periodic(%s, period~%s, length~%s)", own, name,
                                      period,
                                      bf_digits_of(BF_MODULATING_LENGTH, BF_START_DIGITS).text));
    }
}

void bf_propose_compositions(bf_proposer *p, size_t column) {
    const char *name = bf_write_column(p, column);
    bool is_axis = bf_is_axis(p->kernel->inputs, column);
    bf_propose_adding(p, BF_WRITE(p, "se(%s)", name));
    if (is_axis) {
        bf_propose_adding(p, BF_WRITE(p, "matern32(%s)", name));
        bf_propose_adding(p, BF_WRITE(p, "matern12(%s)", name));
    }
    bf_propose_adding_trend(p, BF_WRITE(p, "linear(%s)", name));
    for (size_t k = 0; k < p->kernel->summands; k++) {
        const bf_kernel_node *term = bf_kernel_summand(p->kernel, k);
        propose_products(p, term, column);
        if (is_axis && !bf_node_has(term, bf_node_is_change)) {
            const char *own = bf_write_part(p, term);
            bf_propose_replacing(p, term, BF_WRITE(p, "change(%s, %s, %s)", name, own, own));
        }
    }
    bf_propose_adding(p, BF_WRITE(p, "change(%s, constant(sd=0), constant)", name)); /* a step */
}
