/* The parts of the lead's posterior mean at some of its rows, under its most probable
 * hyperparameters, and how far the whole posterior supports them. The summary's findings are
 * measured on these, and worded from them. */
#ifndef BF_EXPLAIN_FITTED_PARTS_H
#define BF_EXPLAIN_FITTED_PARTS_H

#include "explain/explain.h"
#include "model/components.h"
#include "predict/probe.h"

/* The share of the posterior that a claim needs. */
#define BF_MAJORITY 0.5

/* Of a linear term, on the member's scale, per unit of one form of an input. */
typedef struct {
    size_t form;
    double mean;
    double lower;
    double upper;
} bf_slope;

/* What is known of one term of the kernel, or of a broad basis. */
typedef struct {
    double sd;           /* of its means at the rows */
    bool *uses;          /* by own input; if it `is_unsupported`, all that it reads */
    bool is_unsupported; /* it reads inputs, and none has an effect through it */
    bool reads_one_input;
    bool mimics_noise;
    bool is_ambiguous; /* it is linear, and other parts could stand in for each of its slopes */
    bf_slope *slopes;  /* by the inputs that it uses, where it is straight in them */
    size_t slope_count;
} bf_term_finding;

typedef struct {
    const bf_model *model;
    const bf_member *member; /* the lead */
    bf_summary *summary;
    bf_probe probe;
    bf_matrix parts;        /* a column of means for each term of the kernel */
    double noise;           /* a typical sd, on the member's scale */
    double negligible;      /* an sd that chance alone could give a fitted part */
    double spare_sds;       /* the standard errors by which an effect must exceed chance */
    bf_term_finding *terms; /* by component: the kernel's terms, and then a broad basis */
    double *effects;        /* by own input: the mean of the members' */
    double *support;        /* by own input: the share of the posterior in which it has an effect */
    double probability;     /* within intervals */
    bf_arena *scratch;
    bf_error *error;
} bf_fitted_parts;

/* ---- support.c ---- */

/* Tells whether a member is noise alone, about a level or about its groups' levels. */
bool bf_reads_no_input(const bf_member *member);

/* Sets the effects, their support, and the sd that is negligible. */
bf_status bf_weigh_effects(bf_fitted_parts *fit);

static inline bool bf_is_relevant(const bf_fitted_parts *fit, size_t input) {
    return fit->support[input] > BF_MAJORITY;
}

/* Finds the inputs that a term uses. The probe must be turned to it. */
bf_status bf_find_used_inputs(bf_fitted_parts *fit, size_t index);

/* ---- slopes.c ---- */

/* Finds a linear term's slopes by the inputs that it uses, where that is affordable. It gives up
 * an input whose slope may be 0 and which another part uses, so every term's inputs must be known.
 */
bf_status bf_find_slopes(bf_fitted_parts *fit, size_t index);

/* ---- noise_doubt.c ---- */

/* Tells whether rows were left out, and predicted clearly better than by their mean. */
bool bf_beats_plain_mean(const bf_model *model);

/* Returns the low and the high end of a member's plausible noise sds. */
bf_range bf_plausible_noise(const bf_model *model, const bf_member *member);

/* Tells whether so wide a range leaves open how much of the target's variance is noise. */
bool bf_is_noise_in_doubt(const bf_member *member, bf_range noise);

/* Finds whether a term is so short that, at the rows, it is much like noise. */
bf_status bf_check_for_mimicry(bf_fitted_parts *fit, size_t index);

/* Sets the field noise_doubt to a sentence, if the rows cannot tell signal from noise. */
bf_status bf_put_noise_doubt(const bf_fitted_parts *fit);

/* ---- wording.c ---- */

/* Inputs to name in a sentence. Starts as {0}. */
typedef struct {
    const char *first[5]; /* any more are only counted */
    size_t count;
} bf_name_list;

void bf_name_list_add(bf_name_list *names, const char *name);

/* Writes "a, b and c", or "9 inputs". */
void bf_word_names(const bf_name_list *names, bf_text *text);

/* Writes "1.5 per unit of x (95% interval: 1.2 to 1.8)". */
void bf_word_slope(const bf_fitted_parts *fit, const bf_slope *slope, bf_text *text);

/* Describes a term of the kernel in words, and returns its kind. */
const char *bf_word_term(const bf_fitted_parts *fit, size_t index, bf_text *text);

/* Describes a component of the basis in words. */
void bf_word_basis(const bf_member *member, size_t component, bf_text *text);

/* Writes ", where the target is typical" if a size holds only there. */
void bf_word_typical(const bf_fitted_parts *fit, bf_text *text);

/* ---- series_parts.c ---- */

/* Tells whether a component is a step or a cycle in a series' basis. */
static inline bool bf_is_series_part(const bf_member *member, size_t index) {
    return member->spec.is_series && index >= member->gp->kernel.summands &&
           index < bf_component_of_term(member, 0);
}

bf_status bf_examine_series_part(const bf_fitted_parts *fit, bf_term_finding *found);

/* Describes one in words, and returns its kind. */
const char *bf_word_series_part(const bf_fitted_parts *fit, size_t index, bf_text *text);

/* Returns the period of any component, or NaN. */
double bf_period_of_component(const bf_member *member, size_t index);

/* ---- broad_basis.c ---- */

/* Counts the terms that share the intercept's component. */
size_t bf_count_broad_terms(const bf_member *member);

/* Counts the terms of the basis that read an own input. */
size_t bf_count_reading_terms(const bf_member *member, size_t input);

/* Finds the inputs that a broad basis uses, and its slopes, which are among the summary's
 * coefficients. */
bf_status bf_examine_broad_basis(const bf_fitted_parts *fit, bf_term_finding *found);

/* Describes a broad basis by the shape that it gives each input that it uses. */
void bf_word_broad_basis(const bf_fitted_parts *fit, const bf_term_finding *found, bf_text *text);

#endif
