/* One member of a model: on its likelihood's scale, target = offset + basis w + f + noise, where w
 * are the weights and f is a GP.
 *
 * A linear member is the case in which the kernel has no terms, and the GP no rows; or, with
 * groups, in which it has only their terms. So most code need not know which kind it has, and the
 * rest calls the member's engine. */
#ifndef BF_MODEL_MEMBER_H
#define BF_MODEL_MEMBER_H

#include "base/student.h"
#include "gp/gp.h"
#include "infer/linear_step.h"
#include "linear/resolve.h"
#include "model/monotone.h"
#include "model/review.h"
#include "select/kernels/choose.h"
#include "spec/spec.h"

typedef struct bf_member bf_member;

struct bf_member {
    double weight;       /* among the members of its model, or the nodes of its member */
    bf_options *options; /* that define it */
    bf_spec spec;        /* the same, parsed */
    const struct bf_engine *engine;
    bf_likelihood likelihood; /* in use, where the spec has the one that was asked for */
    const bf_inputs *inputs;  /* the model's */

    bf_resolved resolved;         /* the basis */
    bf_row_statistics statistics; /* of no rows in a prior */
    bf_posterior posterior;       /* at the most probable hyperparameters, as the GP is */
    bf_gp *gp;
    bf_monotone *monotone; /* NULL unless it is held monotone, which is the last step of a fit */
    bf_runners_up runners_up;
    bf_review review;
    bool varies_noise; /* by the fit's own choice */
    bool has_partners; /* other members, from when its components were numbered */

    /* Only if its rows are not normal. */
    bf_moments function;     /* on its scale, in place of the target's: they scale the priors */
    bf_linear_memory memory; /* of a linear member */

    /* A member that averages over its hyperparameters has a node for each set of values. A node is
     * a member that shares all but its GP, its posterior and `monotone` with this one. */
    bf_member *nodes;
    size_t node_count;

    size_t *shape_components; /* see components.h */
    size_t component_count;
};

/* ---- Making one ---- */

/* Makes a member without a basis, kernel or rows, from a copy of the options that define a model.
 * Release it before the arena, even after a failure. */
bf_status bf_member_new(const bf_options *options, const bf_inputs *inputs, bf_arena *arena,
                        bf_member **member, bf_error *error);
void bf_member_release(bf_member *member);

/* Sets the spec, the engine and the solver from the member's options, after a
 * change to those. */
void bf_member_parse_options(bf_member *member);

/* Sets the likelihood, and all that follows from it. */
void bf_member_take_likelihood(bf_member *member, bf_likelihood likelihood);

/* Builds the kernel, and leaves its values unset. The extents, which may be NULL, give defaults. */
bf_status bf_member_build_kernel(bf_member *member, const bf_expr *kernel, const bf_extent *extents,
                                 bf_arena *arena, bf_error *error);

/* Builds the kernel in `text`, which fixes every value. */
bf_status bf_member_read_kernel(bf_member *member, const char *text, bf_arena *arena,
                                bf_error *error);

/* Writes the kernel with every value exact. */
bf_status bf_member_kernel_text(const bf_member *member, bf_arena *arena, const char **text,
                                bf_error *error);

/* Makes a node for each set of values in the GP's uncertainty, without a posterior of its own. */
bf_status bf_member_make_nodes(bf_member *member, bf_arena *arena, bf_error *error);

/* ---- Asking one ---- */

/* Counts the nodes that predictions mix. A member that does not average is its own only node. */
static inline size_t bf_node_count(const bf_member *member) {
    return bf_max(1, member->node_count);
}

static inline const bf_member *bf_node_at(const bf_member *member, size_t index) {
    return member->node_count > 0 ? &member->nodes[index] : member;
}

static inline double bf_node_weight(const bf_member *member, size_t index) {
    return member->node_count > 0 ? member->nodes[index].weight : 1;
}

/* Count and list all the posteriors that a member holds: its nodes', and last its own. */
static inline size_t bf_posterior_count(const bf_member *member) {
    return member->node_count + 1;
}

static inline bf_member *bf_posterior_at(bf_member *member, size_t index) {
    return index < member->node_count ? &member->nodes[index] : member;
}

/* Returns the node in whose share of the unit interval `place` lies. */
const bf_member *bf_node_at_place(const bf_member *member, double place);

static inline bool bf_member_has_kernel(const bf_member *member) {
    return member->gp->kernel.root != NULL;
}

/* Returns the posterior of the weights that predictions and coefficients have. */
static inline const bf_weights *bf_final_weights(const bf_member *member) {
    return member->monotone != NULL ? &member->monotone->weights : &member->posterior.weights;
}

/* Tells whether each row is the function plus normal noise, on the member's scale. */
static inline bool bf_member_is_normal(const bf_member *member) {
    return !member->gp->has_stand_ins;
}

/* Returns the moments of the target on the member's scale, which scale its priors. */
static inline bf_moments bf_member_moments(const bf_member *member) {
    return bf_member_is_normal(member) ? member->statistics.target : member->function;
}

/* Returns the factor by which an uncertain noise widens the weights' sds and the noise itself.
 * Other members are Student-t, or have nodes, to the same end. */
static inline double bf_member_widening(const bf_member *member) {
    return bf_member_is_normal(member) || bf_member_has_kernel(member)
               ? 1
               : member->posterior.map_noise;
}

/* Returns the sd on the member's scale of the noise that is not known, or of what stands for it. */
double bf_member_typical_noise(const bf_member *member);

static inline size_t bf_member_site_count(const bf_member *member) {
    return member->gp->problem.sites.all.rows;
}

static inline bool bf_member_has_intercept(const bf_member *member) {
    return member->spec.prior.has_intercept;
}

/* Returns the index of the first term that has a coefficient. */
static inline size_t bf_member_first_term(const bf_member *member) {
    return bf_member_has_intercept(member) ? 0 : 1;
}

static inline size_t bf_member_coefficient_count(const bf_member *member) {
    return member->resolved.basis.term_count - bf_member_first_term(member);
}

/* Tells whether it predicts from a point estimate of the weights. */
static inline bool bf_member_plugs_in(const bf_member *member) {
    return member->spec.estimate != BF_ESTIMATE_BAYES;
}

/* Returns a coefficient's sd, in units of the t distribution that gives its interval. Under mle it
 * is 1, since both are the standard error. */
static inline double bf_member_sd_per_t_unit(const bf_member *member) {
    return bf_member_plugs_in(member) ? 1 : bf_student_sd(member->posterior.degrees);
}

/* Turns a log density of the member's rows on its scale into one in the target's units. */
static inline double bf_in_target_units(const bf_member *member, double log_density) {
    return log_density - member->statistics.log_jacobian;
}

/* Returns the log evidence with the hyperparameters integrated out, in the target's units. */
static inline double bf_member_integrated_evidence(const bf_member *member) {
    return bf_in_target_units(member, member->posterior.log_evidence) +
           member->posterior.log_occam_factor + member->resolved.log_occam_factor;
}

/* Fails where a row is outside the domain of one of the member's bases. */
bf_status bf_member_check_domain(const bf_member *member, const bf_block *block, bf_error *error);

#endif
