/* Fits a family's own parameters to the rows under their cavities. Where the sites are matched,
 * that density has the same gradient as the evidence. */
#include "infer/propagation.h"

#include <string.h>

/* Of the central differences, in the log of each parameter. */
static const double STEP = 0.02;

/* In log density: a gain that is not worth a step. */
static const double NEGLIGIBLE_GAIN = 1e-7;

/* The differences may give an indefinite curvature, so the parameters' correlation is capped. */
static const double MOST_CORRELATION = 0.95;

enum {
    MOST_PARAMETERS = 2
};

typedef struct {
    const bf_propagation *propagation;
    bool learns_noise;
    size_t *sites;
    size_t count;
    double *log_masses;            /* by site, so that their sum repeats */
    double theta[MOST_PARAMETERS]; /* of the latest value */
    double value;
} climb;

static double density_at(const climb *c, const double *theta) {
    const bf_propagation *p = c->propagation;
    bf_gp_problem problem = *p->evidence->problem;
    bf_observations observations = *p->observations;
    bf_likelihood likelihood = *observations.likelihood;
    observations.likelihood = &likelihood;
    problem.noise = c->learns_noise ? exp(*theta++) : problem.noise;
    likelihood.degrees = observations.learns_degrees ? bf_degrees_at(*theta) : likelihood.degrees;
#pragma omp parallel for schedule(static) num_threads(bf_threads_for_rows(c->count))
    for (size_t k = 0; k < c->count; k++) {
        bf_site_rows site = bf_rows_at_site(&observations, &problem, c->sites[k]);
        c->log_masses[k] = bf_tilt(&site, p->cavities[c->sites[k]]).log_mass;
    }
    return (double)c->count * bf_moments_of(c->count, c->log_masses, NULL).mean;
}

static size_t parameter_count(const climb *c) {
    return (size_t)c->learns_noise + c->propagation->observations->learns_degrees;
}

static bf_status value(void *context, const double *theta, double *density, bf_error *error) {
    (void)error;
    climb *c = context;
    memcpy(c->theta, theta, parameter_count(c) * sizeof(double));
    *density = c->value = density_at(c, theta);
    return BF_OK;
}

static double gain_at(const climb *c, double first, double second) {
    return density_at(c, (double[]){c->theta[0] + first, c->theta[1] + second}) - c->value;
}

static bf_status derivatives(void *context, double *gradient, bf_matrix information,
                             bf_error *error) {
    (void)error;
    const climb *c = context;
    double ups[MOST_PARAMETERS] = {0};
    for (size_t k = 0; k < information.rows; k++) {
        ups[k] = gain_at(c, k == 0 ? STEP : 0, k == 1 ? STEP : 0);
        double down = gain_at(c, k == 0 ? -STEP : 0, k == 1 ? -STEP : 0);
        gradient[k] = (ups[k] - down) / (2 * STEP);
        *bf_at(information, k, k) = fmax(0, -(ups[k] + down) / (STEP * STEP));
    }
    if (information.rows == MOST_PARAMETERS) {
        double most =
            MOST_CORRELATION * sqrt(*bf_at(information, 0, 0) * *bf_at(information, 1, 1));
        double cross = (ups[0] + ups[1] - gain_at(c, STEP, STEP)) / (STEP * STEP);
        *bf_at(information, 0, 1) = *bf_at(information, 1, 0) = fmax(-most, fmin(most, cross));
    }
    return BF_OK;
}

static bf_status improve(climb *c, bf_parameter_step *step, bf_arena *scratch, bf_error *error) {
    const bf_observations *observations = c->propagation->observations;
    size_t count = parameter_count(c);
    size_t last = count - 1;
    size_t total = c->propagation->evidence->problem->sites.all.rows;
    double before = bf_degrees_coordinate(observations->likelihood->degrees);
    bf_hyperprior priors[] = {c->learns_noise ? *step->noise_prior : BF_DEGREES_PRIOR,
                              BF_DEGREES_PRIOR};
    double theta[] = {c->learns_noise ? log(step->noise) : before, before};
    double root[MOST_PARAMETERS * MOST_PARAMETERS] = {0};
    c->count = bf_min(total, BF_PARAMETER_SITES);
    BF_TRY(bf_spread_indices(c->count, total, 0, scratch, &c->sites, error));
    BF_TRY(BF_NEW(scratch, c->log_masses, c->count, error));
    bf_objective objective = {.count = count,
                              .priors = priors,
                              .ignores_priors = step->ignores_priors,
                              .tolerance = NEGLIGIBLE_GAIN,
                              .value = value,
                              .derivatives = derivatives,
                              .context = c,
                              .most_steps = step->most_steps};
    bf_optimum optimum = {.theta = theta, .root = bf_matrix_of(root, count, count)};
    BF_TRY(bf_maximise(&objective, &optimum, error));
    step->noise = c->learns_noise ? exp(theta[0]) : step->noise;
    if (observations->learns_degrees && optimum.root.rows > 0) {
        double sharpness = *bf_at(optimum.root, last, last);
        observations->likelihood->degrees = bf_degrees_at(theta[last]);
        step->gain = 0.5 * pow(sharpness * (theta[last] - before), 2);
        step->log_occam_factor = fmin(0, bf_hyperprior_log_density(BF_DEGREES_PRIOR, theta[last]) +
                                             0.5 * BF_LOG_TWO_PI - log(sharpness));
    }
    return BF_OK;
}

bf_status bf_improve_parameters(const bf_propagation *propagation, bf_parameter_step *step,
                                bf_error *error) {
    climb c = {.propagation = propagation, .learns_noise = step->noise_prior != NULL};
    step->noise = propagation->evidence->problem->noise;
    step->gain = 0;
    if (parameter_count(&c) == 0) {
        return BF_OK;
    }
    bf_arena scratch = {0};
    bf_status status = improve(&c, step, &scratch, error);
    bf_arena_free(&scratch);
    return status;
}
