/* Moves that add a stationary term whose lengths differ from the others'. */
#include "select/kernels/moves.h"

#include "gp/solver.h"

#include <math.h>

/* Returns the geometric mean of a stationary leaf's lengths. A sphere's counts in degrees. */
static double typical_length(const bf_kernel_node *leaf, const double *values) {
    double sum = 0;
    for (size_t d = 0; d < leaf->column_count; d++) {
        double unit = bf_is_on_sphere(leaf, d) ? BF_KM_PER_DEGREE : 1;
        sum += log(values[bf_leaf_index(leaf, BF_PARAMETER_LENGTH, d)] / unit);
    }
    return exp(sum / (double)leaf->column_count);
}

/* Tells whether adding the term would make a seam at the date line, in a kernel that has none. */
static bool tears_sphere(const bf_kernel_node *term, const bf_kernel *kernel) {
    return bf_node_has(kernel->root, bf_node_has_sphere) && !bf_node_has_sphere(term);
}

/* Tells whether there is room for a distinct length between two typical ones. */
static bool are_far_apart(double fine, double coarse) {
    return coarse >= BF_DISTINCT_LENGTH_RATIO * BF_DISTINCT_LENGTH_RATIO * fine;
}

/* Proposes a term with lengths between those of two that are far apart. More rows may shorten the
 * finer term, while the coarser stays where the thin sample put it. The coarser is kept too, since
 * it is what bridges wide gaps. */
static void propose_middle_term(bf_proposer *p, const bf_kernel_node *fine,
                                const bf_kernel_node *coarse) {
    const double *values = p->parent->values;
    if (p->status != BF_OK || !bf_node_is_stationary(fine) || !bf_node_is_stationary(coarse) ||
        !are_far_apart(typical_length(fine, values), typical_length(coarse, values))) {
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
    if (lost != NULL && kept != NULL && !tears_sphere(lost, p->kernel) &&
        typical_length(lost, earlier->values) >
            BF_DISTINCT_LENGTH_RATIO * typical_length(kept, p->parent->values)) {
        bf_propose_adding(p, bf_write_part_of(p, earlier->kernel, earlier->values, lost));
    }
}

/* Returns the first round's coarsest term if the winner has a far finer one, and else NULL. */
static const bf_kernel_node *bridging_term(const bf_gp_problem *earlier,
                                           const bf_candidate *winner) {
    const bf_kernel_node *coarse = coarsest_term(earlier->kernel, earlier->values);
    if (coarse == NULL || coarse->column_count > BF_MOST_COLUMNS_WITH_GAPS ||
        tears_sphere(coarse, &winner->kernel)) {
        return NULL;
    }
    for (size_t k = 0; k < winner->kernel.summands; k++) {
        const bf_kernel_node *fine = bf_kernel_summand(&winner->kernel, k);
        if (bf_node_is_stationary(fine) && are_far_apart(typical_length(fine, winner->values),
                                                         typical_length(coarse, earlier->values))) {
            return coarse;
        }
    }
    return NULL;
}

bf_status bf_add_bridging_term(bf_candidates *set, const bf_candidate *winner, bf_text *text) {
    bool applies =
        set->is_second_round && set->whole->solver->is_local && set->estimation.spec->is_automatic;
    const bf_kernel_node *term = applies ? bridging_term(set->whole, winner) : NULL;
    if (term == NULL) {
        return BF_OK;
    }
    bf_kernel held = *set->whole->kernel;
    BF_TRY(BF_COPY(&set->arena, held.parameters, set->whole->kernel->parameters,
                   held.parameter_count, set->error));
    for (size_t k = 0; k < held.parameter_count; k++) {
        held.parameters[k].is_free &= held.parameters[k].kind == BF_PARAMETER_SD;
    }
    bf_kernel_printer printer = {.kernel = &held,
                                 .values = set->whole->values,
                                 .digits = BF_START_DIGITS,
                                 .style = BF_PRINT_STARTS,
                                 .text = text};
    bf_text_add(text, " + ");
    bf_kernel_print_node(&printer, term, " + ");
    return BF_OK;
}

void bf_propose_stationary_terms(bf_proposer *p) {
    size_t terms = bf_count_stationary_terms(p);
    size_t numbers = bf_inputs_count_numbers(p->kernel->inputs);
    bool is_wide_table = p->set->estimation.spec->is_automatic && numbers > BF_MANY_LENGTHS &&
                         numbers > p->set->sample.sites.all.rows;
    if (terms < BF_USUAL_STATIONARY_TERMS && !(is_wide_table && terms > 0)) {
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
