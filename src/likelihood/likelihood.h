/* What an observation is. A model's function and noise live on the model's scale. A warp maps the
 * target to that scale, and a family says how observations scatter there. Code outside this folder
 * calls the functions below, and never asks which family or warp it has. */
#ifndef BF_LIKELIHOOD_LIKELIHOOD_H
#define BF_LIKELIHOOD_LIKELIHOOD_H

#include "archive/archive.h"
#include "base/random.h"
#include "frame/rows.h"
#include "likelihood/mixture.h"
#include "summary/summary.h"

typedef struct {
    const struct bf_family *family;
    const struct bf_warp *warp; /* NULL if the model's scale is the target's own */
} bf_likelihood;

/* The distribution of one value in the target's units, which predictive.h gives statistics of. */
typedef struct {
    bf_likelihood likelihood;
    bf_mixture mixture; /* on the model's scale: the function, plus any normal noise */
} bf_distribution;

/* ---- Making one ---- */

/* Returns the likelihood of normal noise without a warp. */
bf_likelihood bf_plain_likelihood(void);

/* Returns the likelihood that the options ask for. */
bf_likelihood bf_likelihood_asked(const bf_options *options);

/* Takes the options that choose a likelihood back to their defaults. */
bf_status bf_likelihood_unset(bf_options *options, bf_error *error);

/* Returns the likelihood under which an observation is the function itself, in the target's units.
 */
bf_likelihood bf_likelihood_latent(bf_likelihood likelihood);

/* Tells whether the target is simply the function plus normal noise. If not, even its mean depends
 * on the function's spread. */
bool bf_likelihood_is_plain(bf_likelihood likelihood);

/* Tells whether two likelihoods put the target on the same scale. */
bool bf_likelihoods_share_scale(bf_likelihood a, bf_likelihood b);

/* Names the option in which two likelihoods differ; NULL if they are the same. */
const char *bf_likelihood_difference(bf_likelihood a, bf_likelihood b);

/* ---- Between the target's units and the model's scale ---- */

/* Returns the step that checks each block of a pass, and puts its targets on the model's scale.
 * The likelihood must outlive the pass. */
bf_observer bf_likelihood_observer(const bf_likelihood *likelihood);

/* Convert a target to the model's scale, and back. Outside the domain the result is not finite. */
double bf_likelihood_to_scale(bf_likelihood likelihood, double target);
double bf_likelihood_from_scale(bf_likelihood likelihood, double value);

/* Draws an observation, given the function's value and the sd of its normal noise. */
double bf_likelihood_draw(bf_likelihood likelihood, double function, double noise_sd,
                          bf_random *random);

/* Turns the means and the lower triangle of the covariance of jointly normal values on the model's
 * scale into those in the target's units. */
void bf_likelihood_convert_moments(bf_likelihood likelihood, double *means, bf_matrix covariance);

/* The joint moments, on the model's scale, of the function and its slope at one point. */
typedef struct {
    double mean;
    double variance;
    double noise_variance;
    double slope_mean;
    double slope_sd;
    double covariance; /* of the function and its slope */
} bf_slope_moments;

/* Gives the mean and the sd of the slope of an observation's mean, in the target's units. Only for
 * a likelihood that is not plain. */
void bf_likelihood_convert_slope(bf_likelihood likelihood, const bf_slope_moments *moments,
                                 double *mean, double *sd);

/* ---- Words, the summary and the file ---- */

/* Name the model's scale ("log"), and values on it ("logs"). Both are "" for the target's own. */
const char *bf_likelihood_scale(bf_likelihood likelihood);
const char *bf_likelihood_units(bf_likelihood likelihood);

/* Adds the formula for the target without its offset, given the names of both: "y / exp(o)". */
void bf_likelihood_name_net_target(bf_likelihood likelihood, const char *target, const char *offset,
                                   bf_text *text);

/* Returns a flag to advise if the scatter grows with a target whose least value on the model's
 * scale is `least`; NULL if there is none. */
const char *bf_likelihood_advice_on_growth(bf_likelihood likelihood, double least);

/* Sets the fields that describe the likelihood in one of a summary's objects. */
void bf_likelihood_put_summary(bf_likelihood likelihood, bf_summary *summary, json_t *object);

/* Writes or reads the likelihood, and the log Jacobian of the rows under it. A file that names no
 * family or warp leaves those that its options ask for. */
void bf_likelihood_transfer(bf_archive *archive, bf_likelihood *likelihood, double *log_jacobian);

#endif
