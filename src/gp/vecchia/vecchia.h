/* The Vecchia solver. The evidence is a product of each site's density given its nearest earlier
 * ones in the max-min order (Guinness, 2018), with distances scaled by the kernel (Katzfuss,
 * Guinness and Lawrence, 2022). A point is predicted from its nearest sites. */
#ifndef BF_GP_VECCHIA_VECCHIA_H
#define BF_GP_VECCHIA_VECCHIA_H

#include "gp/gp.h"
#include "gp/neighbors/tree.h"
#include "gp/vecchia/sets.h"

enum {
    BF_USUAL_NEIGHBORS = 30
};

static inline size_t bf_vecchia_neighbors(const bf_gp_problem *problem) {
    return problem->neighbors > 0 ? problem->neighbors : BF_USUAL_NEIGHBORS;
}

/* Sites that are predicted as if they were new. */
typedef struct {
    const size_t *sites; /* NULL for all */
    size_t count;
    size_t hole; /* so many of the nearest sites are left out too */
    double *errors;
    double *variances;
    double *latents; /* unless NULL: the kernel's part of each variance, before any factor */
} bf_held_out_sites;

/* How a GP predicts: its `own`. */
typedef struct {
    bf_matrix metric;
    size_t prediction_neighbors;
    size_t gap_neighbors; /* at least as many, for points far from any site */
    size_t rings;
    bool has_cells; /* in gaps, the points of a cell share the neighbours of its centre */
    bf_held_out_sites held_out; /* by tuning, for the fit's later checks of the same sites */
} bf_vecchia_choices;

static inline bf_vecchia_choices *bf_vecchia_choices_of(const bf_gp *gp) {
    return gp->own;
}

/* ---- plan.c ---- */

/* Some of the conditional densities. Each has a row of `width` sites: its neighbours, and then
 * itself. */
typedef struct {
    size_t count;
    size_t width;
    double slack; /* of the search for them */
    uint32_t *members;
    uint32_t *sizes; /* of each row; less than the width among the earliest */
    double *weights; /* which sum to the count */
} bf_conditionals;

bf_status bf_conditionals_new(const bf_gp_problem *problem, size_t capacity, bf_arena *arena,
                              bf_conditionals *terms, bf_error *error);

/* Those of the slots listed in an ordered tree. It leaves the weights. */
bf_status bf_conditionals_find(const bf_tree *tree, const uint32_t *slots, size_t count,
                               bf_conditionals *terms, bf_error *error);

bf_status bf_vecchia_plan(const bf_gp_problem *problem, bf_effort effort, bf_arena *arena,
                          const void **plan, bf_error *error);

/* ---- evidence.c ---- */

bf_status bf_vecchia_open(bf_evidence *evidence, bf_arena *arena, bf_error *error);
bf_status bf_vecchia_value(bf_evidence *evidence, bf_error *error);
bf_status bf_vecchia_derivatives(bf_evidence *evidence, double *gradient, bf_matrix information,
                                 bf_error *error);

bf_status bf_vecchia_leave_each_out(bf_evidence *evidence, double *errors, double *variances,
                                    bf_error *error);

/* Sets the result's evidence and update, from every site of an ordered tree. */
bf_status bf_vecchia_whole_evidence(const bf_gp_problem *problem, const bf_tree *tree,
                                    const bf_conditioning *job, bf_conditioned *result,
                                    bf_error *error);

/* ---- predict.c ---- */

/* Predicts BF_PAD points at a time. Its results have a value for each. */
typedef struct {
    const bf_gp *gp;
    size_t neighbors;
    bf_search search;
    bf_sets sets;
    bf_matrix dual;   /* the GP's, or only its last column, which gives the mean */
    bf_matrix shifts; /* a column for each of those */
    double explained[BF_PAD];
} bf_local;

bf_status bf_local_new(const bf_gp *gp, const bf_tree *tree, size_t neighbors, bf_arena *arena,
                       bf_local *local, bf_error *error);

bf_status bf_vecchia_predict_left_out(const bf_gp *gp, const bf_tree *tree, size_t neighbors,
                                      const bf_held_out_sites *job, bf_error *error);

bf_status bf_vecchia_prepare(bf_query *query, bf_arena *arena, bf_error *error);
void bf_vecchia_predict(bf_query *query, bf_matrix points);

/* ---- tuning.c ---- */

/* Chooses how many neighbours predict, and the factor on their variances, on sites left out. */
bf_status bf_vecchia_tune(bf_gp *gp, const bf_conditioning *job, bf_error *error);

/* ---- joint.c ---- */

bf_status bf_vecchia_covariance(bf_query *query, bf_matrix points, bf_matrix covariance,
                                bf_error *error);
bf_status bf_vecchia_draw(bf_query *query, bf_matrix points, bf_matrix draws, bf_error *error);

/* ---- choices.c: the solver's part of the model file and the summary ---- */

size_t bf_vecchia_transfer(bf_archive *archive, bf_gp *gp, size_t dual_columns);
void bf_vecchia_put_summary(const bf_gp *gp, bf_summary *summary);
void bf_vecchia_describe(const bf_gp *gp, bf_text *text);

#endif
