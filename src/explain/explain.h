/* The steps that make a model's summary: first its JSON, and then its text. */
#ifndef BF_EXPLAIN_EXPLAIN_H
#define BF_EXPLAIN_EXPLAIN_H

#include "model/engine.h"
#include "summary/summary.h"

/* ---- findings.c ---- */

/* Sets the components, and for a GP with rows how much each input matters. It follows the
 * coefficients. */
bf_status bf_put_findings(bf_call *call, const bf_model *model, bf_summary *summary);

/* ---- broad_basis.c ---- */

/* Tells whether the fit chose a flexible basis, whose coefficients mean little one by one. */
bool bf_has_broad_basis(const bf_member *member);

/* ---- gp_summary.c ---- */

/* Sets the fields on a GP's solver. With NULL it gives them the values that they have without one.
 */
void bf_put_solver(const bf_gp *gp, bf_summary *summary);

/* Sets the field held_out, which is null if no row was. */
void bf_put_held_out(bf_held_out scores, bf_summary *summary);

typedef struct {
    double value;
    double lower;
    double upper;
    bf_measure measure;
} bf_estimate_row;

/* Names a kernel's parameter, or after those the noise, and gives its interval. Returns false if it
 * was not estimated. */
bool bf_hyperparameter_at(const bf_member *member, size_t index, double probability, bf_text *name,
                          bf_estimate_row *row);

/* ---- groups.c ---- */

/* Sets the field `groups`, after the components. */
void bf_put_groups(const bf_member *member, bf_summary *summary);

/* Writes that field as a table of text. */
void bf_describe_groups(bf_summary *summary);

/* ---- group_slopes.c ---- */

/* Sets the field `average_slopes`, after `level`. */
bf_status bf_put_average_slopes(bf_call *call, const bf_member *member, bf_summary *summary);

void bf_describe_average_slopes(bf_summary *summary);

/* ---- describe.c ---- */

/* Writes the text of a model's summary, whose JSON is complete. */
void bf_describe_model(const bf_model *model, bf_summary *summary);

/* Writes the line on the noise, where that is constant. */
void bf_describe_noise(const bf_member *member, bf_summary *summary);

/* ---- The engines' entries for the summary, which model/engine.h describes ---- */

const char *bf_linear_title(const bf_member *member);
void bf_describe_linear(const bf_member *member, bf_summary *summary);

const char *bf_grouped_linear_title(const bf_member *member);
void bf_describe_grouped_linear(const bf_member *member, bf_summary *summary);

bf_status bf_put_gp_summary(bf_call *call, const bf_member *member, bf_summary *summary);
const char *bf_gp_title(const bf_member *member);
void bf_describe_gp(const bf_member *member, bf_summary *summary);
void bf_describe_gp_tables(const bf_member *member, bf_summary *summary);

/* ---- directions.c ---- */

/* Set the fields `increasing` and `decreasing`, and write the text's line on them, if it has one.
 */
void bf_put_directions(const bf_member *member, bf_summary *summary);
void bf_describe_directions(const bf_member *member, bf_summary *summary);

#endif
