/* Moves that add a scale: a stationary term whose lengths differ from the others'. */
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

/* When more rows shorten the finer of two scales, the coarser stays where the thin sample put it,
 * and may miss all that lies between them. It is kept too, since it is what bridges wide gaps. */
static void propose_middle_scale(bf_proposer *p, const bf_kernel_node *fine,
                                 const bf_kernel_node *coarse) {
    const double *values = p->parent->values;
    if (p->status != BF_OK || !bf_node_is_stationary(fine) || !bf_node_is_stationary(coarse) ||
        typical_length(coarse, values) <
            BF_SCALE_STEP * BF_SCALE_STEP * typical_length(fine, values)) {
        return;
    }
    double *stretched = NULL;
    p->status = BF_COPY(&p->scratch, stretched, values, p->kernel->parameter_count, p->set->error);
    if (p->status != BF_OK) {
        return;
    }
    bf_slot lengths = bf_leaf_slot(fine, BF_PARAMETER_LENGTH);
    for (size_t k = 0; k < lengths.count; k++) {
        stretched[lengths.first + k] *= BF_SCALE_STEP;
    }
    bf_propose_adding(p, bf_write_part_of(p, p->kernel, stretched, fine));
}

static const bf_kernel_node *coarsest_scale(const bf_kernel *kernel, const double *values) {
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

/* The coarser scale may instead follow the finer one down, and leave nothing where the first round
 * had it. */
static void propose_lost_scale(bf_proposer *p) {
    const bf_gp_problem *earlier = p->set->whole;
    const bf_kernel_node *lost = coarsest_scale(earlier->kernel, earlier->values);
    const bf_kernel_node *kept = coarsest_scale(p->kernel, p->parent->values);
    if (lost != NULL && kept != NULL &&
        typical_length(lost, earlier->values) >
            BF_SCALE_STEP * typical_length(kept, p->parent->values)) {
        bf_propose_adding(p, bf_write_part_of(p, earlier->kernel, earlier->values, lost));
    }
}

void bf_propose_scales(bf_proposer *p) {
    size_t scales = bf_count_scales(p);
    if (scales < 2) {
        bf_propose_adding(p, "matern32");
    }
    if (scales != 2 || !p->set->is_second_round) {
        return;
    }
    propose_lost_scale(p);
    for (size_t i = 0; i < p->kernel->summands; i++) {
        for (size_t k = 0; k < p->kernel->summands; k++) {
            propose_middle_scale(p, bf_kernel_summand(p->kernel, i),
                                 bf_kernel_summand(p->kernel, k));
        }
    }
}
