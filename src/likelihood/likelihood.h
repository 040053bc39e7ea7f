/* What an observation is. A model's function and noise live on the model's scale. A warp maps the
 * target to that scale, or a link maps its mean there, and a family says how observations scatter.
 * Code outside this folder calls the functions below, and never asks which family or warp it has.
 */
#ifndef BF_LIKELIHOOD_LIKELIHOOD_H
#define BF_LIKELIHOOD_LIKELIHOOD_H

#include "archive/archive.h"
#include "base/random.h"
#include "frame/rows.h"
#include "likelihood/mixture.h"
#include "summary/summary.h"

/* Of a Box-Cox warp. One that a fit chose has the slope 1 and no shift at a typical target, and
 * goes on as a line beyond the rows' targets, so that it takes any number. */
typedef struct {
    double exponent;
    double typical; /* 0 if the user gave the power, which is then neither scaled nor continued */
    bf_range range;
} bf_box_cox;

typedef struct {
    const struct bf_family *family;
    const struct bf_warp *warp; /* NULL if there is none; only normal noise has one */
    bf_box_cox box_cox;
    /* The link's value is shift + slope times that on the model's scale. */
    double shift;
    double slope;
    double degrees;   /* of heavy tails; else NaN */
    bf_range bounds;  /* the floor and the ceiling, in the target's units; else infinite */
    bool has_sizes;   /* the detail column holds exposures or trials, and not sides */
    bool has_limits;  /* some of the model's rows are censored by their side */
    bool is_chosen;   /* by a fit and not by the user, so no target is an error */
    bool keeps_units; /* an automatic fit chose it, so the model's scale is near the target's */
} bf_likelihood;

/* The distribution of one value in the target's units, which predictive.h gives statistics of. */
typedef struct {
    const bf_likelihood *likelihood;
    bf_mixture mixture;   /* on the model's scale: the function, plus any normal noise */
    const double *noises; /* by part of the mixture; read only if the noise is not normal */
    double detail;        /* the cell of the detail column */
    bool is_latent;       /* it is of the function itself, in the target's units */
} bf_distribution;

/* ---- Making one ---- */

/* Normal noise without a warp. */
extern const bf_likelihood BF_PLAIN_LIKELIHOOD;

/* Returns the likelihood that the options ask for or imply. Under auto that is only a start. */
bf_likelihood bf_likelihood_asked(const bf_options *options);

/* Tells whether the options leave the family open, if the fit is allowed to choose one. */
bool bf_likelihood_is_open(const bf_options *options);

/* Tells whether they leave room for a warp that the fit chooses. */
bool bf_likelihood_may_warp(const bf_options *options);

/* Tells whether they have one of the settings with which a fit is not automatic. */
bool bf_likelihood_makes_manual(const bf_options *options);

/* Fails on options that do not go with the likelihood that they ask for. */
bf_status bf_likelihood_check_options(const bf_options *options, bf_error *error);

/* Takes the options that choose a likelihood back to their defaults. */
bf_status bf_likelihood_unset(bf_options *options, bf_error *error);

/* The kinds of target for which a fit may choose a family. */
typedef enum {
    BF_YES_OR_NO,
    BF_COUNTS,
    BF_WIDE_COUNTS,
    BF_HEAVY_TAILS
} bf_target_kind;

/* Returns the likelihood for that kind of target. Unless `typical` is NaN, its link is scaled to
 * have the slope 1 and no shift at that target. */
bf_likelihood bf_likelihood_for(bf_target_kind kind, double typical);

/* Returns normal noise under a warp that a fit has chosen. */
bf_likelihood bf_likelihood_with_power(bf_box_cox box_cox);

/* ---- Asking one ---- */

typedef struct {
    /* Each row is the function plus normal noise on the model's scale, which the engines fit by
     * themselves. Any other likelihood needs infer/. */
    bool is_normal;
    bool adds_normal_noise; /* so it is, but for censoring */
    bool has_link;          /* other than the identity */
    bool has_bounds;
    bool has_noise; /* a scatter that the mean does not fix */
    bool has_degrees;
    bool is_discrete;
    bool is_binary; /* yes or no: a single trial */
} bf_likelihood_traits;

bf_likelihood_traits bf_traits_of(const bf_likelihood *likelihood);

/* Tells whether the target's mean is simply the function. If not, it depends on the function's
 * spread too. */
bool bf_likelihood_is_plain(const bf_likelihood *likelihood);

/* Tells whether two likelihoods put the target on the same scale. */
bool bf_likelihoods_share_scale(const bf_likelihood *a, const bf_likelihood *b);

/* Names the option in which two likelihoods differ; NULL if they are the same. */
const char *bf_likelihood_difference(const bf_likelihood *a, const bf_likelihood *b);

/* Returns the sd of the normal that has the same quartiles as heavy-tailed noise of scale 1. */
double bf_usual_sd_per_scale(const bf_likelihood *likelihood);

/* Put a target through the warp, which gives the value that a model keeps of it, and back. Outside
 * the domain the result is not finite. */
double bf_likelihood_warp(const bf_likelihood *likelihood, double target);
double bf_likelihood_unwarp(const bf_likelihood *likelihood, double value);

/* Returns the log of the slope of a target by its warped value. */
double bf_likelihood_log_jacobian(const bf_likelihood *likelihood, double value);

/* Convert a value of the function from the target's units to the model's scale, and back. */
double bf_likelihood_to_scale(const bf_likelihood *likelihood, double target);
double bf_likelihood_from_scale(const bf_likelihood *likelihood, double value);

/* ---- observation.c ---- */

/* Returns the step that checks each block of a pass, and warps its targets. The likelihood must
 * outlive the pass. */
bf_observer bf_likelihood_observer(const bf_likelihood *likelihood);

/* Returns the first of the block's warped rows that the likelihood rules out; else SIZE_MAX. */
size_t bf_first_impossible_row(const bf_likelihood *likelihood, const bf_block *rows);

/* Returns -1 or 1 if a block's row is censored from below or above, by its side or at a bound. */
double bf_side_of_row(const bf_likelihood *likelihood, const bf_block *rows, size_t row);

/* ---- words.c: words, the summary and the file ---- */

/* Names the family, such as "poisson". */
const char *bf_likelihood_name(const bf_likelihood *likelihood);

/* Name the model's scale ("log"), and values on it ("logs"). Both are "" for the target's own, and
 * for one that is near it. */
const char *bf_likelihood_scale(const bf_likelihood *likelihood);
const char *bf_likelihood_units(const bf_likelihood *likelihood);

/* Adds what the model's scale is of the target: ", modelled by its log", or nothing. */
void bf_likelihood_describe_scale(const bf_likelihood *likelihood, bf_text *text);

/* Tells whether the target goes through a warp. */
static inline bool bf_is_warped(const bf_likelihood *likelihood) {
    return likelihood->warp != NULL;
}

/* Adds the family with its link, bounds and parameters, given the noise on the model's scale. */
void bf_likelihood_describe(const bf_likelihood *likelihood, double noise, bf_text *text);

/* Adds the formula for the target without its offset, given the names of both: "y / exp(o)". */
void bf_likelihood_name_net_target(const bf_likelihood *likelihood, const char *target,
                                   const char *offset, bf_text *text);

/* Returns a flag to advise if the scatter grows with a target whose least value on the model's
 * scale is `least`; NULL if there is none. */
const char *bf_likelihood_advice_on_growth(const bf_likelihood *likelihood, double least);

/* Returns the sd of an observation, whose mean in the target's units is `typical` if that matters.
 * NaN where it has none, or where that differs with the exposure or the trials. */
double bf_likelihood_typical_sd(const bf_likelihood *likelihood, double noise, double typical);

/* Sets the fields that describe the likelihood in one of a summary's objects. */
void bf_likelihood_put_summary(const bf_likelihood *likelihood, double noise, bf_summary *summary,
                               json_t *object);

/* Writes or reads the likelihood, and the log Jacobian of the rows under it. What a file does not
 * name stays as its options ask. */
void bf_likelihood_transfer(bf_archive *archive, bf_likelihood *likelihood, double *log_jacobian);

#endif
