/* The parts of a GP's posterior mean at some of its rows, under its most probable hyperparameters.
 * The summary's findings are measured on these, and worded from them. */
#ifndef BF_EXPLAIN_FITTED_PARTS_H
#define BF_EXPLAIN_FITTED_PARTS_H

#include "explain/explain.h"
#include "model/components.h"
#include "predict/probe.h"

typedef struct {
    const bf_member *member;
    bf_summary *summary;
    bf_probe probe;
    bf_matrix parts;   /* a column of means for each term of the kernel */
    double noise;      /* a typical sd, on the member's scale */
    double negligible; /* an sd that chance alone could give a fitted part */
    bf_arena *scratch;
    bf_error *error;
} bf_fitted_parts;

/* Describes a term of the kernel in words, and returns its kind. */
const char *bf_word_term(const bf_fitted_parts *fit, size_t index, bf_text *text);

/* Describes a component of the basis in words. */
void bf_word_basis(const bf_member *member, size_t component, bf_text *text);

#endif
