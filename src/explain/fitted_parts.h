/* A look at a GP's posterior mean on some of its rows, with the most probable hyperparameters. */
#ifndef BF_EXPLAIN_FITTED_PARTS_H
#define BF_EXPLAIN_FITTED_PARTS_H

#include "explain/explain.h"
#include "model/components.h"
#include "predict/predictor.h"

typedef struct {
    const bf_model *model;
    bf_summary *summary;
    bf_block points;
    bf_predictor predictor;
    bf_matrix parts;   /* a column of means for each term of the kernel */
    double negligible; /* an sd that chance alone could give a fitted part */
    bf_arena *scratch;
    bf_error *error;
} bf_study;

/* Words a term of the kernel, and returns its kind. */
const char *bf_word_term(const bf_study *s, size_t index, bf_text *text);

void bf_word_basis(const bf_model *model, size_t component, bf_text *text);

#endif
