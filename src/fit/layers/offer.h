/* Groups of basis terms, among which forward selection chooses. */
#ifndef BF_FIT_LAYERS_OFFER_H
#define BF_FIT_LAYERS_OFFER_H

#include "linalg/forward.h"
#include "model/call.h"

enum {
    BF_MOST_BROAD_LEVELS = 100 /* of a category that gets an effect for each */
};

typedef struct {
    size_t source; /* the own input that it is about */
    const char *text;
} bf_effect;

/* Lives in the call's scratch. */
typedef struct {
    bf_call *call;
    const bf_inputs *inputs;
    bf_matrix points;
    bf_effect *effects;
    bf_column_group *groups; /* of each effect; the first is the constant */
    size_t count;
} bf_offer;

/* Starts an offer with the constant alone. */
bf_status bf_offer_new(bf_call *call, const bf_inputs *inputs, bf_matrix points, bf_offer *o);

/* Adds an effect of so many terms, unless the offer is full. One that `widens` the effect before
 * has that one's terms first among its own. */
bf_status bf_offer_add(bf_offer *o, size_t source, size_t terms, bool widens, bf_text *text);

/* Counts the terms of an input's plain effect: a line, or an effect for each level. */
size_t bf_offer_plain_terms(const bf_offer *o, size_t source);

/* Adds the plain effect of every own input but one, which may be SIZE_MAX, and curves of those that
 * are numbers. */
bf_status bf_offer_inputs(bf_offer *o, size_t except);

/* Writes the sum of the effects that were taken. */
bf_status bf_offer_write_taken(const bf_offer *o, bf_arena *arena, const char **sum);

/* Builds the basis of all the effects, and centers at which its lines are well conditioned. */
bf_status bf_offer_basis(const bf_offer *o, bf_basis *basis, double **centers);

#endif
