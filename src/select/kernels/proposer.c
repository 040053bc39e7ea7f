#include "select/kernels/proposer.h"

#include "gp/groups.h"

#include <math.h>

const char *bf_write_text(bf_proposer *p, bf_text *text) {
    const char *result = "";
    if (p->status == BF_OK) {
        p->status = bf_text_finish(text, &result, p->set->error);
    }
    return p->status == BF_OK ? result : "";
}

static const char *write_node(bf_proposer *p, bf_kernel_printer printer,
                              const bf_kernel_node *node) {
    bf_text text = {.arena = &p->scratch};
    printer.digits = BF_START_DIGITS;
    printer.text = &text;
    bf_kernel_print_node(&printer, node, " + ");
    return bf_write_text(p, &text);
}

const char *bf_write_part_of(bf_proposer *p, const bf_kernel *kernel, const double *values,
                             const bf_kernel_node *node) {
    bf_kernel_printer printer = {.kernel = kernel, .values = values, .style = BF_PRINT_STARTS};
    return write_node(p, printer, node);
}

const char *bf_write_part(bf_proposer *p, const bf_kernel_node *node) {
    return bf_write_part_of(p, p->kernel, p->parent->values, node);
}

const char *bf_write_bare_part(bf_proposer *p, const bf_kernel_node *node) {
    if (bf_is_group_term(p->kernel, node)) {
        return bf_write_part(p, node);
    }
    return write_node(p, (bf_kernel_printer){.kernel = p->kernel, .style = BF_PRINT_SHAPE}, node);
}

const char *bf_write_column(bf_proposer *p, size_t column) {
    bf_text text = {.arena = &p->scratch};
    bf_expr_add_input(&text, p->kernel->inputs, column);
    return bf_write_text(p, &text);
}

static const char *write_value(bf_proposer *p, size_t column, double value, bool is_place) {
    bf_text text = {.arena = &p->scratch};
    bf_expr_add_point(&text, p->kernel->inputs, &column, 1, &value, is_place, BF_START_DIGITS);
    return bf_write_text(p, &text);
}

const char *bf_write_distance(bf_proposer *p, size_t column, double value) {
    return write_value(p, column, value, false);
}

const char *bf_write_place(bf_proposer *p, size_t column, double value) {
    return write_value(p, column, value, true);
}

static size_t count_varied_terms(const bf_kernel *kernel) {
    size_t count = 0;
    for (size_t k = 0; k < kernel->summands; k++) {
        count += bf_group_term_of(kernel, bf_kernel_summand(kernel, k)).varied != NULL;
    }
    return count;
}

/* Tells whether a move has dropped or changed one of the groups' terms. */
static bool spoils_groups(bf_proposer *p, const char *text) {
    bf_kernel_hints hints = {.extents = p->set->estimation.extents};
    bf_expr *expr = NULL;
    bf_kernel kernel;
    if (p->kernel->inputs->groups == 0) {
        return false;
    }
    bf_status status = bf_expr_parse(text, "a candidate kernel", &p->scratch, &expr, p->set->error);
    if (status == BF_OK) {
        status =
            bf_kernel_build(expr, p->kernel->inputs, hints, &p->scratch, &kernel, p->set->error);
    }
    p->status = status == BF_ERROR_MEMORY ? status : p->status;
    return status != BF_OK || bf_count_group_terms(&kernel) != bf_count_group_terms(p->kernel) ||
           count_varied_terms(&kernel) != count_varied_terms(p->kernel);
}

static void add_candidate(bf_proposer *p, const char *text, double noise, double least) {
    if (p->status == BF_OK && !spoils_groups(p, text)) {
        p->status = bf_candidates_add(p->set, text, noise, least);
    }
}

void bf_propose(bf_proposer *p, const char *text) {
    add_candidate(p, text, 0, -INFINITY);
}

void bf_propose_replacing(bf_proposer *p, const bf_kernel_node *node, const char *replacement) {
    bf_kernel_printer printer = {.kernel = p->kernel,
                                 .values = p->parent->values,
                                 .style = BF_PRINT_STARTS,
                                 .replaced = node,
                                 .replacement = replacement};
    add_candidate(p, write_node(p, printer, p->kernel->root), p->parent->noise, -INFINITY);
}

static void propose_sum(bf_proposer *p, const char *first, const char *second) {
    if (p->kernel->summands - bf_count_group_terms(p->kernel) < BF_MOST_CANDIDATE_TERMS) {
        add_candidate(p, BF_WRITE(p, "%s + %s", first, second), p->parent->noise,
                      p->parent->log_evidence + BF_GAIN_OF_A_SETTLED_SUM);
    }
}

void bf_propose_adding(bf_proposer *p, const char *term) {
    propose_sum(p, bf_write_part(p, p->kernel->root), term);
}

void bf_propose_adding_trend(bf_proposer *p, const char *term) {
    propose_sum(p, term, bf_write_part(p, p->kernel->root));
}

size_t bf_count_cycles(const bf_proposer *p) {
    size_t count = 0;
    for (size_t k = 0; k < p->kernel->summands; k++) {
        count += bf_node_has(bf_kernel_summand(p->kernel, k), bf_node_is_cycle);
    }
    return count;
}

size_t bf_count_stationary_terms(const bf_proposer *p) {
    size_t count = 0;
    for (size_t k = 0; k < p->kernel->summands; k++) {
        const bf_kernel_node *term = bf_kernel_summand(p->kernel, k);
        count += bf_node_has(term, bf_node_is_stationary) && !bf_node_has(term, bf_node_is_cycle);
    }
    return count;
}
