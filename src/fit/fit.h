/* The steps that fitting, updating and merging share. They work on the call's model and member. */
#ifndef BF_FIT_FIT_H
#define BF_FIT_FIT_H

#include "model/engine.h"

/* ---- absorb.c ---- */

/* Binds the rows to fit. A stream is first read into the call's table if the caller
 * `needs_them_again`, or if the member will hold every row and they fit in memory. */
bf_status bf_fit_bind(bf_call *call, const bf_table *data, bool needs_them_again, bf_rows *rows);

/* Gives the inputs all the rows' levels, in a pass of its own. Only before there is a basis. */
bf_status bf_fit_learn_levels(bf_call *call, bf_rows *rows);

/* Starts the row statistics of a member whose basis is resolved. */
bf_status bf_fit_start_statistics(bf_call *call);

/* Add to the row statistics the rows that `data` holds, or those of another model's member with the
 * same expression for a basis. New levels widen the inputs, the basis and the statistics. */
bf_status bf_fit_add_rows(bf_call *call, const bf_table *data, bf_rows *rows);
bf_status bf_fit_add_model(bf_call *call, const bf_model *part, const bf_member *member);

/* ---- fit.c ---- */

/* Starts the call's model as its options define it, up to the statistics of the rows. */
bf_status bf_fit_read(bf_call *call, const bf_table *data, bf_rows *rows);

/* Starts the call's model with the columns of `source`, and a member with the basis and settings of
 * one of its members, and no rows. */
bf_status bf_fit_start_like(bf_call *call, const bf_model *source, const bf_member *like);

/* ---- The engines' `fit`, `can_merge` and `difference`, which model/engine.h describes ---- */

bf_status bf_fit_linear(bf_call *call, const bf_fit_source *source);
bf_status bf_fit_gp(bf_call *call, const bf_fit_source *source);
bool bf_gp_can_merge(const bf_member *member);
const char *bf_gp_difference(const bf_member *a, const bf_member *b);

#endif
