/* The steps of bf_export. Exported code takes the path of predict/point.c, a function for each
 * step: it completes the point, finds each node's function there, and mixes the members'
 * observations. Each step here that writes a function returns its name. */
#ifndef BF_EXPORT_EXPORT_H
#define BF_EXPORT_EXPORT_H

#include "export/code.h"
#include "model/call.h"

/* Of the target's spread: the most by which exported code may differ from the library. */
#define BF_EXPORT_TOLERANCE 1e-8

/* Returns that spread, on a member's scale. */
static inline double bf_member_target_scale(const bf_member *member) {
    return bf_moments_scale(bf_member_moments(member), false);
}

/* ---- posterior.c ---- */

/* A member's posterior as tables, with a column for each node. Matrices in them go by rows. */
typedef struct {
    size_t terms;
    size_t rank;  /* the normals that the weights share */
    size_t sites; /* or inducing points; 0 if the rows do not reach a point through the kernel */
    bf_matrix weights;
    bf_matrix loadings; /* rank by terms */
    bf_matrix own_sds;  /* by term; no rows if none has a normal of its own */
    /* As in bf_dense_form. The roots are packed. */
    bf_matrix centers;
    bf_matrix dual;
    bf_matrix corrections; /* to the loadings: the dual's other columns */
    bf_matrix root;
    bf_matrix doubt_root;
    /* As in bf_monotone; no rows unless the kernel has a part in holding the mean monotone. */
    bf_matrix lift_centers;
    bf_matrix lift_dual;
} bf_posterior_tables;

/* Counts the sites that the member's tables have. */
size_t bf_exported_sites(const bf_member *member);

bf_status bf_tabulate_posterior(const bf_member *member, bf_arena *arena,
                                bf_posterior_tables *tables, bf_error *error);

/* ---- rounding.c ---- */

/* Gives the rough size of the rounding errors in a member's mean, over the target's spread. */
bf_status bf_estimate_rounding(const bf_model *model, const bf_member *member,
                               const bf_posterior_tables *tables, bf_arena *arena, double *rounding,
                               bf_error *error);

/* ---- refusals.c, agreement.c: each fails with the cause and a remedy ---- */

/* Fails on a model whose kind or size rules it out. */
bf_status bf_check_exportable(const bf_model *model, bf_error *error);

/* Fails if predictions from a node's dense form may stray from the library's own. */
bf_status bf_check_agreement(const bf_member *node, const bf_dense_form *form, bf_arena *scratch,
                             bf_error *error);

/* ---- inputs.c, basis.c, kernel.c, function.c, member.c ---- */

/* int f(const double *given, double *x, double *doubt) writes every form of the inputs, and adds
 * the variance that filling and limiting them costs. It returns 0 if there is no prediction. */
const char *bf_write_completion(bf_coder *code, const bf_model *model);

/* void f(const double *x, double *terms). `centers` may be NULL. */
const char *bf_write_basis(bf_coder *code, const char *name, const bf_basis *basis,
                           const double *centers);

/* double f([int k,] const double *a, const double *b). */
bf_status bf_write_kernel(bf_coder *code, const bf_member *member, const char **name,
                          bf_error *error);

/* moments f([int k,] const double *x, int wants_sd, double *work), on the member's scale. */
bf_status bf_write_function(bf_coder *code, const bf_member *member,
                            const bf_posterior_tables *tables, const char **name, bf_error *error);

/* moments f(const double *x, double doubt, int wants_sd, double *work), of a new observation. */
bf_status bf_write_member(bf_coder *code, const bf_member *member,
                          const bf_posterior_tables *tables, const char **name, bf_error *error);

/* ---- preface.c ---- */

/* Writes all that comes before the helpers, once the rest is written. */
void bf_write_preface(bf_coder *code, const bf_model *model, const char *name, bf_text *text);

#endif
