/* The weights are estimated together with the kernel. Their prior is one of a few, from nearly
 * constant to rough, chosen by the evidence with the weights integrated out. */
#include "select/hyperparameters/varying_noise.h"

#include <math.h>
#include <string.h>

enum {
    MOST_WAVES = 16,
    WAVES_IN_ALL = 32,
    SITES_PER_WAVE = 6
};

/* The sd of a line's or a level's weight, and of wave j's, which is `wave` / j^`decay`. */
typedef struct {
    double line;
    double wave;
    double decay;
} roughness;

static const roughness CHOICES[] = {
    {0.1, 0.05, 2}, {0.8, 0.1, 2}, {0.8, 0.6, 1.5}, {1, 1, 1}, {1, 2.5, 1.5}};

static void set_priors(bf_hyperparameters *h, roughness r) {
    const bf_noise_shape *shape = &h->problem->noise_shape;
    bf_hyperprior *prior = h->priors + h->kernel_count + 1;
    double share = pow((double)shape->inputs->count, -0.25);
    for (size_t d = 0; d < shape->inputs->count; d++) {
        bool is_category = shape->inputs->items[d].type == BF_COLUMN_CATEGORY;
        for (size_t j = 0; j < bf_noise_term_count(shape, d); j++) {
            double sd = j == 0 || is_category ? r.line : r.wave / pow((double)j, r.decay);
            *prior++ = (bf_hyperprior){0, share * sd, -10, 10};
        }
    }
}

/* Each choice starts where the one before ended. */
static bf_status choose_roughness(bf_level *l, bf_arena *scratch, bf_optimum *best,
                                  bf_error *error) {
    bf_hyperparameters *h = l->hyperparameters;
    bf_optimum latest = *best;
    size_t chosen = 0;
    double highest = -INFINITY;
    l->objective.tolerance = 0.02;
    l->objective.ignores_priors = false;
    for (size_t k = 0; k < BF_LENGTH(CHOICES); k++) {
        set_priors(h, CHOICES[k]);
        const double *start = latest.theta;
        BF_TRY(BF_COPY(scratch, latest.theta, start, h->count, error));
        BF_TRY(bf_maximise(&l->objective, &latest, error));
        if (latest.log_evidence + latest.log_occam_factor > highest) {
            highest = latest.log_evidence + latest.log_occam_factor;
            chosen = k;
            *best = latest;
        }
    }
    set_priors(h, CHOICES[chosen]);
    return BF_OK;
}

static bf_status refine(bf_level *l, bf_arena *scratch, bf_optimum *best, bf_error *error) {
    l->objective.tolerance = bf_level_tolerance(l);
    return bf_level_climb(l, scratch, best, error);
}

bf_status bf_estimate_varying_noise(bf_gp_problem *problem, const bf_estimation *estimation,
                                    bf_hyperparameters *h, bf_arena *arena, bf_arena *scratch,
                                    bf_optimum *best, bf_error *error) {
    const bf_inputs *inputs = problem->kernel->inputs;
    size_t total = problem->sites.all.rows;
    size_t waves =
        bf_min(MOST_WAVES, bf_min(WAVES_IN_ALL, total / SITES_PER_WAVE) / bf_max(1, inputs->count));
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
    BF_TRY(bf_with_level(estimation, h, bf_min(total, BF_SMALL_SAMPLE), choose_roughness, scratch,
                         best, error));
    return bf_with_level(estimation, h, total, refine, scratch, best, error);
}
