/* The moves from a fitted kernel to similar ones, which start from its values. */
#ifndef BF_SELECT_KERNELS_MOVES_H
#define BF_SELECT_KERNELS_MOVES_H

#include "select/kernels/proposer.h"

/* Adds to the set the kernels that one kind of move reaches from the parent. */
bf_status bf_propose_moves(bf_candidates *set, const bf_candidate *parent, bf_moves moves);

/* ---- The moves that it draws on, each in a file of its own. ---- */

/* Proposes cycles at the peaks of the periodogram along an input. If it `tries_faint` peaks, it
 * adds each to the parent as it stands. Otherwise it takes only clear peaks, and the parent's terms
 * without a cycle start afresh. */
void bf_propose_cycles(bf_proposer *p, size_t column, bool tries_faint);

/* Proposes a second stationary term, and in a second round a third. */
void bf_propose_stationary_terms(bf_proposer *p);

/* Appends to the text of a second round's winner the first round's coarsest term, if that is far
 * coarser than one of its own. Such a term bridges wide gaps. Its lengths are fixed, since a local
 * solver's evidence comes from near rows, which draw every free term to their own scale. */
bf_status bf_add_bridging_term(bf_candidates *set, const bf_candidate *winner, bf_text *text);

/* Proposes the parent on a sphere, and with rotated axes, where its inputs suit those. */
void bf_propose_geometries(bf_proposer *p);

/* These return a term in all the numbers that suits the parent's geometry: a line that does not
 * tear its sphere, and a matern32 that measures distance as it does. */
const char *bf_write_new_line(bf_proposer *p);
const char *bf_write_new_matern(bf_proposer *p);

/* Proposes other smoothnesses for the parent's parts, and the parent without each part. */
void bf_propose_edits(bf_proposer *p);

/* Proposes sums, products and change points along an input that is a number or a date. */
void bf_propose_compositions(bf_proposer *p, size_t column);

#endif
