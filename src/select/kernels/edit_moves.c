/* Moves that change or drop one part of the parent. */
#include "select/kernels/moves.h"

#include "gp/groups.h"
#include "gp/solver.h"

#include <math.h>

enum {
    /* With more, the rows can show that there is nothing but the trend and the groups. */
    SITES_TO_RULE_OUT_A_CURVE = 500
};

static const char *write_without(bf_proposer *p, const bf_kernel_node *node,
                                 const bf_kernel_node *dropped) {
    const char *text = "";
    for (const bf_kernel_node *child = node->first; child != NULL; child = child->next) {
        if (child != dropped) {
            const char *joint = *text == '\0' ? "" : node->kind == BF_EXPR_SUM ? " + " : " * ";
            text = BF_WRITE(p, "%s%s%s", text, joint, bf_write_part(p, child));
        }
    }
    return text;
}

static bool may_drop(const bf_proposer *p, const bf_kernel_node *node,
                     const bf_kernel_node *child) {
    if (bf_node_is_change(node)) {
        return true;
    }
    /* More rows only confirm a part, unless it is a term too fine for a streaming solver. */
    if (p->set->is_second_round) {
        return p->set->whole->solver->streaming != NULL && node->kind == BF_EXPR_SUM &&
               bf_node_is_stationary(child) && bf_count_stationary_terms(p) > 1;
    }
    if (p->is_wide) {
        return true;
    }
    /* The short list drops a cycle or its drift, or the one term beside its cycles. It keeps a
     * smooth term beside a line, since few rows cannot show that there is nothing else. */
    if (node->kind == BF_EXPR_PRODUCT) {
        return bf_node_has(node, bf_node_is_cycle);
    }
    size_t cycles = bf_count_cycles(p);
    size_t groups = bf_count_group_terms(p->kernel);
    bool may_go_without =
        cycles > 0 || (groups > 0 && p->set->whole->sites.all.rows > SITES_TO_RULE_OUT_A_CURVE);
    return bf_node_has(child, bf_node_is_cycle)
               ? cycles > 1
               : may_go_without && p->kernel->summands == groups + cycles + 1;
}

static bool is_next_to(size_t index, double order) {
    return (index > 0 && BF_MATERN_ORDERS[index - 1] == order) ||
           (index + 1 < BF_LENGTH(BF_MATERN_ORDERS) && BF_MATERN_ORDERS[index + 1] == order);
}

static void propose_smoothnesses(bf_proposer *p, const bf_kernel_node *leaf, bool is_in_cycle) {
    /* Refitting two terms of many lengths each costs much, and gains little. */
    bool is_costly =
        leaf->column_count > 1 && !p->set->is_second_round && bf_count_stationary_terms(p) > 1;
    for (size_t k = 0; k < BF_LENGTH(BF_MATERN_ORDERS); k++) {
        bool is_on_short_list =
            !is_in_cycle && !is_costly && is_next_to(k, bf_node_traits(leaf).matern_order);
        /* A function that is rough everywhere is monotone nowhere. */
        bool is_ruled_out = p->set->estimation.spec->is_monotone && BF_MATERN_ORDERS[k] < 1;
        if ((!p->is_wide && !is_on_short_list) || is_ruled_out) {
            continue;
        }
        bf_kernel_node other = *leaf;
        other.type = bf_matern_type(BF_MATERN_ORDERS[k]);
        /* On dense rows, a rougher Matern's length is far too long for se. */
        bool starts_afresh = isinf(BF_MATERN_ORDERS[k]) && leaf->column_count == 1 && !is_in_cycle;
        bf_propose_replacing(
            p, leaf, starts_afresh ? bf_write_bare_part(p, &other) : bf_write_part(p, &other));
    }
}

static void edit_within(bf_proposer *p, const bf_kernel_node *node, bool is_in_cycle) {
    if (bf_node_traits(node).matern_order > 0) {
        propose_smoothnesses(p, node, is_in_cycle);
    }
    is_in_cycle |= node->kind == BF_EXPR_PRODUCT && bf_node_has(node, bf_node_is_cycle);
    for (const bf_kernel_node *child = node->first; child != NULL; child = child->next) {
        if (may_drop(p, node, child)) {
            bf_propose_replacing(p, node, write_without(p, node, child));
        }
        edit_within(p, child, is_in_cycle);
    }
}

void bf_propose_edits(bf_proposer *p) {
    edit_within(p, p->kernel->root, false);
}
