#include "select/hyperparameters/coordinates.h"

#include "optimize/default_priors.h"

#include <math.h>
#include <string.h>

enum {
    SIZING_SITES = 4096 /* are enough to tell a term's size */
};

static const double LEAST_NOISE = 1e-8;
static const double LARGEST_LOGIT = 20;

static double to_theta(const bf_hyperparameters *h, size_t k, double value) {
    if (bf_free_parameter_at(h, k)->kind == BF_PARAMETER_CORRELATION) {
        double logit = log(value / (1 - value));
        return isinf(logit) ? copysign(LARGEST_LOGIT, logit) : logit;
    }
    return h->free[k].unit != 0 ? value / h->free[k].unit : log(value);
}

static double from_theta(const bf_hyperparameters *h, size_t k, double theta) {
    if (bf_free_parameter_at(h, k)->kind == BF_PARAMETER_CORRELATION) {
        return 1 / (1 + exp(-fmin(theta, 36))); /* which stays below 1 */
    }
    return h->free[k].unit != 0 ? theta * h->free[k].unit : exp(theta);
}

double bf_hyperparameter_given(const bf_hyperparameters *h, size_t k) {
    const bf_parameter *parameter = bf_free_parameter_at(h, k);
    bool is_forgotten = h->forgets_starts && (parameter->kind == BF_PARAMETER_LENGTH ||
                                              parameter->kind == BF_PARAMETER_SD);
    return is_forgotten ? NAN : to_theta(h, k, parameter->value);
}

void bf_hyperparameters_apply(const bf_hyperparameters *h, const double *theta, double *values) {
    const bf_kernel *kernel = h->problem->kernel;
    for (size_t p = 0; p < kernel->parameter_count; p++) {
        values[p] = kernel->parameters[p].value;
    }
    for (size_t k = 0; k < h->kernel_count; k++) {
        const bf_parameter *parameter = bf_free_parameter_at(h, k);
        double value = from_theta(h, k, theta[k]);
        /* Rounding must not carry a value past its bound; fmin and fmax ignore absent ones. */
        values[h->free[k].index] = fmin(fmax(value, parameter->low), parameter->high);
    }
}

void bf_hyperparameters_set(const bf_hyperparameters *h, const double *theta,
                            bf_gp_problem *problem) {
    bf_hyperparameters_apply(h, theta, problem->values);
    if (h->count > h->kernel_count) {
        problem->noise = exp(theta[h->kernel_count]);
    }
    for (size_t k = h->kernel_count + 1; k < h->count; k++) {
        problem->noise_shape.weights[k - h->kernel_count - 1] = theta[k];
    }
}

bool bf_parameter_is_sought(const bf_parameter *parameter) {
    return (parameter->kind == BF_PARAMETER_PERIOD || parameter->kind == BF_PARAMETER_PLACE) &&
           (isnan(parameter->value) || !isnan(parameter->low) || !isnan(parameter->log_sd));
}

static void add_variance(void *context, size_t parameter, const double *tile) {
    bf_hyperparameters *h = context;
    for (size_t i = 0; i < h->evaluator.a.rows; i++) {
        h->variances[parameter] += tile[i] / 2; /* the derivative by log sd is twice the term */
    }
}

void bf_hyperparameters_size_terms(bf_hyperparameters *h, double *theta) {
    bf_matrix inputs = h->problem->sites.inputs;
    bf_hyperparameters_apply(h, theta, h->values);
    for (size_t k = 0; k < h->kernel_count; k++) {
        h->variances[h->free[k].index] = 0;
        if (bf_free_parameter_at(h, k)->kind == BF_PARAMETER_SD) {
            h->values[h->free[k].index] = 1;
        }
    }
    size_t seen = 0;
    for (size_t top = 0; top < inputs.rows;
         top += BF_TILE_ROWS * (1 + inputs.rows / SIZING_SITES)) {
        bf_matrix some = bf_rows_of(inputs, top, bf_min(BF_TILE_ROWS, inputs.rows - top));
        seen += some.rows;
        bf_kernel_tile_derivatives(&h->evaluator, some, some, BF_PAIR_DIAGONAL, add_variance, h);
    }
    for (size_t k = 0; k < h->kernel_count; k++) {
        double variance = h->variances[h->free[k].index] / (double)seen;
        if (bf_free_parameter_at(h, k)->kind == BF_PARAMETER_SD) {
            theta[k] +=
                log(h->problem->target_scale) - (isnormal(variance) ? log(variance) / 2 : 0);
        }
    }
}

static size_t column_of(const bf_parameter *parameter) {
    return parameter->column != SIZE_MAX ? parameter->column : parameter->leaf->columns[0];
}

static bf_hyperprior around(double mean, double sd, double reach) {
    return (bf_hyperprior){mean, sd, mean - reach, mean + reach};
}

/* Lengths grow with the root of the dimension, as distances between points do. */
static bf_status study_length(bf_hyperparameters *h, size_t k, double scale, bf_error *error) {
    const bf_parameter *parameter = bf_free_parameter_at(h, k);
    bf_gaps g;
    BF_TRY(bf_measure_gaps(&h->problem->sites, column_of(parameter), scale, &g, error));
    h->free[k].dense_range = fmin(3.5 * scale, 1.5 * g.median * g.count);
    h->priors[k] =
        around(log(scale) + 0.5 * log((double)parameter->leaf->column_count) + 0.5, 1.75, 16);
    h->priors[k].low = fmin(h->priors[k].low, log(g.median) - 3);
    return BF_OK;
}

static bf_status study_period(bf_hyperparameters *h, size_t k, double scale, bf_error *error) {
    const bf_parameter *parameter = bf_free_parameter_at(h, k);
    bf_period_search search;
    bf_peaks peaks;
    BF_TRY(bf_period_search_new(&h->problem->sites, h->problem->kernel->inputs,
                                column_of(parameter), scale, &search, error));
    h->priors[k] = around(log(scale) - 1, 2, 16);
    h->priors[k].low = log(fmin(scale, 1.9 * search.spacing));
    if (!bf_parameter_is_sought(parameter)) {
        return BF_OK;
    }
    search.low = parameter->low;
    search.high = parameter->high;
    search.has_harmonics = strcmp(bf_node_name(parameter->leaf), "periodic") == 0;
    BF_TRY(bf_find_periods(&search, &peaks, error));
    memcpy(h->free[k].guesses, peaks.periods, sizeof peaks.periods);
    return BF_OK;
}

/* A change lies among the rows. */
static bf_status study_place(bf_hyperparameters *h, size_t k, bf_extent extent, double scale,
                             bf_arena *arena, bf_error *error) {
    _Static_assert((int)BF_PLACE_COUNT == (int)BF_PEAK_COUNT,
                   "places and periods share the guesses");
    h->free[k].unit = scale;
    h->priors[k] = (bf_hyperprior){extent.moments.mean / scale, 1.2, extent.range.low / scale,
                                   extent.range.high / scale};
    return bf_find_places(&h->problem->sites, bf_free_parameter_at(h, k)->column, arena,
                          h->free[k].guesses, error);
}

static bf_status default_prior(bf_hyperparameters *h, size_t k, const bf_extent *extents,
                               bf_arena *arena, bf_error *error) {
    const bf_parameter *parameter = bf_free_parameter_at(h, k);
    double scale = parameter->leaf->column_count > 0 ? bf_parameter_scale(parameter, extents) : 1;
    switch (parameter->kind) {
    case BF_PARAMETER_LENGTH:
        return study_length(h, k, scale, error);
    case BF_PARAMETER_PERIOD:
        return study_period(h, k, scale, error);
    case BF_PARAMETER_CENTER:
        h->free[k].unit = scale;
        h->priors[k] = around(extents[parameter->column].moments.mean / scale, 3, 1e6);
        break;
    case BF_PARAMETER_PLACE:
        return study_place(h, k, extents[parameter->column], scale, arena, error);
    case BF_PARAMETER_WIDTH:
        h->priors[k] = around(log(scale) - 3, 1.5, 10);
        break;
    case BF_PARAMETER_LINEAR_LENGTH:
        h->priors[k] = around(log(scale), 1.75, 16);
        break;
    case BF_PARAMETER_CORRELATION:
        /* 1 - correlation acts as an inverse squared length does, so it has about twice the sd. */
        h->priors[k] = (bf_hyperprior){1.5, 3, -LARGEST_LOGIT, LARGEST_LOGIT};
        break;
    case BF_PARAMETER_SD:
        h->priors[k] = bf_signal_prior(1); /* centred below, once the others have their means */
        break;
    default:
        h->priors[k] = around(0, 1.5, 12);
    }
    return BF_OK;
}

static void apply_given(const bf_hyperparameters *h, size_t k) {
    const bf_parameter *parameter = bf_free_parameter_at(h, k);
    bf_hyperprior *prior = &h->priors[k];
    double given = bf_hyperparameter_given(h, k);
    if (!isnan(given)) {
        prior->low = given < prior->low ? given - 3 : prior->low;
        prior->high = given > prior->high ? given + 3 : prior->high;
    }
    if (!isnan(parameter->log_sd)) {
        prior->mean = given;
        prior->sd = parameter->log_sd;
    }
    if (!isnan(parameter->low)) {
        prior->low = to_theta(h, k, parameter->low);
        prior->high = to_theta(h, k, parameter->high);
    }
}

static bf_status set_priors(bf_hyperparameters *h, const bf_extent *extents, bf_arena *arena,
                            bf_error *error) {
    double *means = NULL;
    BF_TRY(BF_NEW(arena, means, h->kernel_count, error));
    for (size_t k = 0; k < h->kernel_count; k++) {
        BF_TRY(default_prior(h, k, extents, arena, error));
        means[k] = h->priors[k].mean;
    }
    bf_hyperparameters_size_terms(h, means);
    /* A term that shares the target with others may be much smaller than the whole. */
    bool is_alone = h->problem->kernel->summands == 1 && h->problem->sites.trend.columns <= 1;
    for (size_t k = 0; k < h->kernel_count; k++) {
        if (bf_free_parameter_at(h, k)->kind == BF_PARAMETER_SD) {
            h->priors[k] = bf_signal_prior(exp(means[k]));
            h->priors[k].sd *= is_alone ? 1 : 2;
        }
        apply_given(h, k);
    }
    h->priors[h->kernel_count] = bf_noise_prior(h->problem->target_scale, LEAST_NOISE);
    return BF_OK;
}

bf_status bf_hyperparameters_new(const bf_gp_problem *problem, bool learns_noise,
                                 const bf_extent *extents, bf_arena *arena, bf_hyperparameters *h,
                                 bf_error *error) {
    const bf_kernel *kernel = problem->kernel;
    *h = (bf_hyperparameters){.problem = problem};
    BF_TRY(BF_NEW(arena, h->free, kernel->parameter_count, error));
    BF_TRY(BF_NEW(arena, h->priors, kernel->parameter_count + 1, error));
    BF_TRY(BF_NEW(arena, h->variances, kernel->parameter_count, error));
    BF_TRY(BF_NEW(arena, h->values, kernel->parameter_count, error));
    BF_TRY(bf_evaluator_new(kernel, h->values, arena, &h->evaluator, error));
    for (size_t p = 0; p < kernel->parameter_count; p++) {
        if (kernel->parameters[p].is_free) {
            h->free[h->kernel_count++].index = p;
        }
    }
    h->count = h->kernel_count + learns_noise;
    return set_priors(h, extents, arena, error);
}
