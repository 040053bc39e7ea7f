/* Warnings: what a user should know of the rows, and of a fit, before trusting it. */
#ifndef BF_DIAGNOSE_DIAGNOSE_H
#define BF_DIAGNOSE_DIAGNOSE_H

#include "model/call.h"

/* ---- table_warnings.c ---- */

/* Adds what the table's reader, and a pass over its rows, found doubtful. `target` has the moments
 * of those rows' targets. */
bf_status bf_warn_of_table(const bf_table *table, const bf_rows *rows, bf_moments target,
                           bf_strings *warnings, bf_arena *arena, bf_error *error);

/* Adds "3 rows were skipped for a missing value (a: 2, b: 1)", if any were. */
bf_status bf_warn_of_skipped(const bf_roles *roles, double skipped, const double *missing,
                             bf_strings *warnings, bf_arena *arena, bf_error *error);

/* Writes "a: 2, b: 1". */
void bf_text_add_missing(bf_text *text, const bf_roles *roles, const double *missing);

/* Warns of the columns that the call's model left out, and of those that copy its target. */
bf_status bf_warn_of_columns(bf_call *call, const bf_table *table, const bf_rows *rows);

/* ---- labels.c ---- */

/* Warns, in a fit without groups, of a column that looks like their label. */
bf_status bf_warn_of_labels(bf_call *call, const bf_table *table, const bf_rows *rows);

/* Warns of what the groups of the call's fitted member cannot show. */
bf_status bf_warn_of_groups(bf_call *call);

/* ---- fit_warnings.c ---- */

/* Warn of what the rows could not teach the call's member. */
bf_status bf_warn_of_linear_fit(bf_call *call);
bf_status bf_warn_of_gp_fit(bf_call *call);

/* ---- residuals.c ---- */

/* Warns of what the residuals and periods of the call's GP say against it; or, if it `kept_values`
 * in an update, against keeping its hyperparameters. Outliers it only lists in the review. */
bf_status bf_warn_of_residuals(bf_call *call, bool kept_values);

#endif
