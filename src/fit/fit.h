/* The steps that fitting, updating and merging share. They work on the call's model and member. */
#ifndef BF_FIT_FIT_H
#define BF_FIT_FIT_H

#include "model/engine.h"

/* ---- absorb.c ---- */

/* Tells whether the call's member is not normal, or may turn out not to be, so that it would read
 * the rows many times. */
bool bf_fit_may_iterate(const bf_call *call, const bf_rows *rows);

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

/* Makes the row statistics anew from the same rows, whose targets now have another warp. */
bf_status bf_fit_sum_rows_anew(bf_call *call, bf_rows *rows);

/* ---- pool.c ---- */

/* Binds the rows to a table of an earlier normal GP's rows and those that are bound now, which are
 * in memory. The call's member goes back to the likelihood that its options ask for. */
bf_status bf_fit_pool_rows(bf_call *call, const bf_member *earlier, bf_rows *rows);

/* ---- fit.c ---- */

/* Starts the call's model as its options define it, up to the statistics of the rows. */
bf_status bf_fit_read(bf_call *call, const bf_table *data, bf_rows *rows);

/* Starts the call's model with the columns of `source`, and a member with the basis and settings of
 * one of its members, and no rows. */
bf_status bf_fit_start_like(bf_call *call, const bf_model *source, const bf_member *like);

/* Adds to a source the rows that the call has just read, and its sample of them. */
bf_status bf_fit_offer_rows(bf_call *call, bf_rows *rows, bf_fit_source *source);

/* ---- prepare.c ---- */

/* Gives the inputs of a new model their fills and any logs, and binds the rows anew. */
bf_status bf_fit_prepare_inputs(bf_call *call, bf_rows *rows);

/* Takes a filled input to cost all of the target's spread, until a fit says better. */
void bf_fit_doubt_fills(bf_call *call);

/* Sets that cost by what filling each input does to a member's function at its rows, or else at
 * the sample. */
bf_status bf_fit_measure_fills(bf_call *call, const bf_member *member, const bf_block *sample);

/* ---- family.c ---- */

/* Tells whether a member may choose a family with a link, on whose scale an offset or a known noise
 * would mean something else. */
static inline bool bf_fit_may_take_link(const bf_member *member, const bf_roles *roles) {
    return roles->columns[BF_OFFSET] == NULL && member->options->mean == NULL &&
           !member->spec.has_noise_column && member->spec.noise_kind == BF_NOISE_LEARNT;
}

/* Reads a target of words into the classes of the call's model. */
bf_status bf_fit_read_classes(bf_call *call, const bf_table *data);

/* Gives a new member the likelihood that its rows dictate: binomial for yes or no where it may
 * choose, and censoring where there are limits. */
bf_status bf_fit_settle_family(bf_call *call, const bf_rows *rows);

/* Does the same for a member that is like an earlier one. Where new rows rule out a family that was
 * chosen, a GP goes back to normal noise with a warning, and *must_refit is set. */
bf_status bf_fit_keep_family(bf_call *call, const bf_member *earlier, bf_rows *rows,
                             bool *must_refit);

/* ---- review/review.c ---- */

/* Fits the call's member, and warns of the outliers that it lists. */
bf_status bf_fit_and_warn(bf_call *call, const bf_fit_source *source);

/* Fits the call's member, and reviews it by its left-out rows. It may replace the call's model by
 * one of a family that predicts those better, or else warn that there is one. */
bf_status bf_fit_and_review(bf_call *call, const bf_fit_source *source);

/* ---- groups/review_groups.c ---- */

/* Gives a fitted model that has groups their warnings, and held-out scores of whole groups. */
bf_status bf_fit_review_groups(bf_call *call);

/* ---- linear_family.c ---- */

/* Fits a linear member whose rows are not normal. */
bf_status bf_fit_linear_family(bf_call *call, const bf_fit_source *source);

/* ---- fit_gp.c ---- */

/* Tells whether a member's sets of hyperparameters say too little of it with those rows added. */
bool bf_has_outgrown_nodes(const bf_member *like, const bf_rows *rows);

/* ---- The engines' `fit`, `fit_to_part`, `can_merge` and `difference`, which model/engine.h
 * describes ---- */

bf_status bf_fit_linear(bf_call *call, const bf_fit_source *source);
bf_status bf_fit_gp(bf_call *call, const bf_fit_source *source);
bf_status bf_fit_linear_to_part(bf_call *call, const bf_model *whole, const bf_member *member,
                                const bf_table *part);
bf_status bf_fit_gp_to_part(bf_call *call, const bf_model *whole, const bf_member *member,
                            const bf_table *part);
bool bf_gp_can_merge(const bf_member *member);
const char *bf_gp_difference(const bf_member *a, const bf_member *b);

#endif
