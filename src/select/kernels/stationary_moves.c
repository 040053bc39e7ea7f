/* Moves that add a stationary term whose lengths differ from the others'. */
#include "select/kernels/moves.h"

#include <math.h>

/* Returns the geometric mean of a stationary leaf's lengths. */
static double typical_length(const bf_kernel_node *leaf, const double *values) {
    bf_slot lengths = bf_leaf_slot(leaf, BF_PARAMETER_LENGTH);
    double sum = 0;
    for (size_t k = 0; k < lengths.count; k++) {
        sum += log(values[lengths.first + k]);
    }
    return exp(sum / (double)lengths.count);
}

/* Proposes a term with lengths between those of two that are far apart. More rows may shorten the
 * finer term, while the coarser stays where the thin sample put it. The coarser is kept too, since
 * it is what bridges wide gaps. */
static void propose_middle_term(bf_proposer *p, const bf_kernel_node *fine,
                                const bf_kernel_node *coarse) {
    const double *values = p->parent->values;
    if (p->status != BF_OK || !bf_node_is_stationary(fine) || !bf_node_is_stationary(coarse) ||
        typical_length(coarse, values) <
            BF_DISTINCT_LENGTH_RATIO * BF_DISTINCT_LENGTH_RATIO * typical_length(fine, values)) {
        return;
    }
    double *stretched = NULL;
    p->status = BF_COPY(&p->scratch, stretched, values, p->kernel->parameter_count, p->set->error);
    if (p->status != BF_OK) {
        return;
    }
    bf_slot lengths = bf_leaf_slot(fine, BF_PARAMETER_LENGTH);
    for (size_t k = 0; k < lengths.count; k++) {
        stretched[lengths.first + k] *= BF_DISTINCT_LENGTH_RATIO;
    }
    bf_propose_adding(p, bf_write_part_of(p, p->kernel, stretched, fine));
}

static const bf_kernel_node *coarsest_term(const bf_kernel *kernel, const double *values) {
    const bf_kernel_node *found = NULL;
    for (size_t k = 0; k < kernel->summands; k++) {
        const bf_kernel_node *term = bf_kernel_summand(kernel, k);
        if (bf_node_is_stationary(term) &&
            (found == NULL || typical_length(term, values) > typical_length(found, values))) {
            found = term;
        }
    }
    return found;
}

/* Proposes the first round's coarsest term again, if more rows have shortened every term. */
static void propose_lost_term(bf_proposer *p) {
    const bf_gp_problem *earlier = p->set->whole;
    const bf_kernel_node *lost = coarsest_term(earlier->kernel, earlier->values);
    const bf_kernel_node *kept = coarsest_term(p->kernel, p->parent->values);
    if (lost != NULL && kept != NULL && bf_node_has_sphere(lost) == bf_node_has_sphere(kept) &&
        typical_length(lost, earlier->values) >
            BF_DISTINCT_LENGTH_RATIO * typical_length(kept, p->parent->values)) {
        bf_propose_adding(p, bf_write_part_of(p, earlier->kernel, earlier->values, lost));
    }
}

void bf_propose_stationary_terms(bf_proposer *p) {
    size_t terms = bf_count_stationary_terms(p);
    if (terms < BF_USUAL_STATIONARY_TERMS) {
        bf_propose_adding(p, bf_write_new_matern(p));
    }
    if (terms != BF_USUAL_STATIONARY_TERMS || !p->set->is_second_round) {
        return;
    }
    propose_lost_term(p);
    for (size_t i = 0; i < p->kernel->summands; i++) {
        for (size_t k = 0; k < p->kernel->summands; k++) {
            propose_middle_term(p, bf_kernel_summand(p->kernel, i),
                                bf_kernel_summand(p->kernel, k));
        }
    }
}
