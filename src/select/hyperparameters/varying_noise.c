/* The weights are estimated together with the kernel. Their prior is one of a few, from nearly
 * constant to rough, chosen by the evidence with the weights integrated out. */
#include "select/hyperparameters/varying_noise.h"

#include <math.h>
#include <string.h>

static void set_priors(bf_hyperparameters *h, bf_noise_roughness r) {
    const bf_noise_shape *shape = &h->problem->noise_shape;
    bf_hyperprior *prior = h->priors + h->kernel_count + 1;
    double share = pow((double)bf_own_count(shape->inputs), BF_NOISE_SD_POWER_OF_INPUTS);
    for (size_t d = 0; d < shape->inputs->count; d++) {
        bool is_category = shape->inputs->items[d].type == BF_COLUMN_CATEGORY;
        for (size_t j = 0; j < bf_noise_term_count(shape, d); j++) {
            double sd = j == 0 || is_category ? r.line : r.wave / pow((double)j, r.decay);
            *prior++ =
                (bf_hyperprior){0, share * sd, -BF_LARGEST_NOISE_WEIGHT, BF_LARGEST_NOISE_WEIGHT};
        }
    }
}

/* Keeps the prior of the highest integrated evidence. Each climb starts where the last ended. */
static bf_status choose_roughness(bf_subsample *sample, bf_arena *scratch, bf_optimum *best,
                                  bf_error *error) {
    bf_hyperparameters *h = sample->hyperparameters;
    bf_optimum latest = *best;
    size_t chosen = 0;
    double highest = -INFINITY;
    sample->objective.tolerance = bf_care_of(sample->estimation->spec).noise_shape_gain;
    sample->objective.ignores_priors = false;
    for (size_t k = 0; k < BF_LENGTH(BF_NOISE_ROUGHNESSES); k++) {
        set_priors(h, BF_NOISE_ROUGHNESSES[k]);
        const double *start = latest.theta;
        BF_TRY(BF_COPY(scratch, latest.theta, start, h->count, error));
        BF_TRY(bf_maximise(&sample->objective, &latest, error));
        if (latest.log_evidence + latest.log_occam_factor > highest) {
            highest = latest.log_evidence + latest.log_occam_factor;
            chosen = k;
            *best = latest;
        }
    }
    set_priors(h, BF_NOISE_ROUGHNESSES[chosen]);
    return BF_OK;
}

static bf_status refine(bf_subsample *sample, bf_arena *scratch, bf_optimum *best,
                        bf_error *error) {
    sample->objective.tolerance = bf_final_tolerance(sample);
    return bf_subsample_climb(sample, scratch, best, error);
}

bf_status bf_estimate_varying_noise(bf_gp_problem *problem, const bf_estimation *estimation,
                                    bf_hyperparameters *h, bf_arena *arena, bf_arena *scratch,
                                    bf_optimum *best, bf_error *error) {
    const bf_inputs *inputs = problem->kernel->inputs;
    size_t total = problem->sites.all.rows;
    size_t waves = bf_min(BF_MOST_NOISE_WAVES_PER_INPUT,
                          bf_min(BF_MOST_NOISE_WAVES, total / BF_SITES_PER_NOISE_WAVE) /
                              bf_max(1, bf_own_count(inputs)));
    BF_TRY(bf_noise_shape_new(inputs, estimation->extents, waves, arena, &problem->noise_shape,
                              error));
    size_t count = h->count + problem->noise_shape.count;
    bf_hyperprior *priors = NULL;
    double *theta = NULL;
    BF_TRY(BF_NEW(scratch, priors, count, error));
    BF_TRY(BF_NEW(scratch, theta, count, error));
    h->priors = memcpy(priors, h->priors, h->count * sizeof *priors);
    *best = (bf_optimum){.theta = memcpy(theta, best->theta, h->count * sizeof *theta)};
    h->count = count;
    BF_TRY(bf_with_subsample(estimation, h, bf_min(total, BF_SMALL_SAMPLE), choose_roughness,
                             scratch, best, error));
    return bf_with_subsample(estimation, h, total, refine, scratch, best, error);
}
