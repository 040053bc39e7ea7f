#include "select/kernels/proposer.h"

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

static void add_candidate(bf_proposer *p, const char *text, double noise, double least) {
    if (p->status == BF_OK) {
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
    if (p->kernel->summands < BF_MOST_CANDIDATE_TERMS) {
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
