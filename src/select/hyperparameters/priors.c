/* Gives each free hyperparameter its prior, and the facts about the data that its starts need. */
#include "select/hyperparameters/coordinates.h"

#include "optimize/default_priors.h"
#include "select/hyperparameters/change_places.h"
#include "select/spectrum/periodogram.h"

#include <math.h>
#include <string.h>

/* For the tilt of rotated axes. One sd stretches a diagonal 3.5 times as far as the other. */
static const bf_prior_shape TILT_PRIOR = {0, 1.25, 10};

/* The column whose gaps stand for a parameter's. Of a sphere that is the latitude, whose degrees
 * are equally long everywhere. */
static size_t column_of(const bf_parameter *parameter) {
    if (parameter->is_in_km) {
        return parameter->leaf->columns[parameter->leaf->longitude + 1];
    }
    return parameter->column != SIZE_MAX ? parameter->column : parameter->leaf->columns[0];
}

static bf_hyperprior around(double suggested, bf_prior_shape shape) {
    double mean = suggested + shape.shift;
    return (bf_hyperprior){mean, shape.sd, mean - shape.half_range, mean + shape.half_range};
}

static bf_status prepare_length(bf_hyperparameters *h, size_t k, double scale, bf_error *error) {
    const bf_parameter *parameter = bf_free_parameter_at(h, k);
    bf_gaps g;
    double unit = 1;
    if (parameter->is_in_km) {
        scale = bf_sphere_scale(parameter->leaf, h->problem->sites.inputs);
        unit = BF_KM_PER_DEGREE;
    }
    BF_TRY(bf_measure_gaps(&h->problem->sites, column_of(parameter), scale / unit, &g, error));
    g.median *= unit;
    h->free[k].dense_range =
        fmin(BF_RANGE_IN_SDS * scale, BF_RANGE_IN_MEDIAN_GAPS * g.median * g.count);
    h->priors[k] =
        around(log(scale) + BF_LENGTH_POWER_OF_COLUMNS * log((double)parameter->leaf->column_count),
               BF_LENGTH_PRIOR);
    h->priors[k].low = fmin(h->priors[k].low, log(g.median) - BF_LENGTH_BELOW_GAP);
    return BF_OK;
}

static bf_status prepare_period(bf_hyperparameters *h, size_t k, double scale, bf_error *error) {
    const bf_parameter *parameter = bf_free_parameter_at(h, k);
    bf_period_request request;
    bf_peaks peaks;
    BF_TRY(bf_period_request_new(&h->problem->sites, h->problem->kernel->inputs,
                                 column_of(parameter), scale, &request, error));
    h->priors[k] = around(log(scale), BF_PERIOD_PRIOR);
    h->priors[k].low = log(fmin(scale, BF_LEAST_PERIOD_GAPS * request.spacing));
    if (!bf_parameter_needs_guesses(parameter)) {
        return BF_OK;
    }
    request.low = parameter->low;
    request.high = parameter->high;
    bf_reach_below_spacing(&request, parameter->low);
    request.has_harmonics = bf_node_traits(parameter->leaf).has_harmonics;
    BF_TRY(bf_find_periods(&request, &peaks, error));
    memcpy(h->free[k].guesses, peaks.periods, sizeof peaks.periods);
    return BF_OK;
}

/* Sets the prior of a change's place, which lies among the rows, and guesses at it. */
static bf_status prepare_place(bf_hyperparameters *h, size_t k, bf_extent extent, double scale,
                               bf_arena *arena, bf_error *error) {
    _Static_assert((int)BF_PLACE_COUNT == (int)BF_PEAK_COUNT,
                   "places and periods share the guesses");
    h->free[k].unit = scale;
    h->priors[k] = (bf_hyperprior){extent.moments.mean / scale, BF_PLACE_PRIOR_SD,
                                   extent.range.low / scale, extent.range.high / scale};
    return bf_find_places(&h->problem->sites, bf_free_parameter_at(h, k)->column, arena,
                          h->free[k].guesses, error);
}

static bf_status set_default_prior(bf_hyperparameters *h, size_t k, const bf_extent *extents,
                                   bf_arena *arena, bf_error *error) {
    const bf_parameter *parameter = bf_free_parameter_at(h, k);
    double scale = parameter->leaf->column_count > 0 ? bf_parameter_scale(parameter, extents) : 1;
    switch (parameter->kind) {
    case BF_PARAMETER_LENGTH:
        return prepare_length(h, k, scale, error);
    case BF_PARAMETER_PERIOD:
        return prepare_period(h, k, scale, error);
    case BF_PARAMETER_CENTER:
        h->free[k].unit = scale;
        h->priors[k] = around(extents[parameter->column].moments.mean / scale, BF_CENTER_PRIOR);
        break;
    case BF_PARAMETER_PLACE:
        return prepare_place(h, k, extents[parameter->column], scale, arena, error);
    case BF_PARAMETER_WIDTH:
        h->priors[k] = around(log(scale), BF_WIDTH_PRIOR);
        break;
    case BF_PARAMETER_LINEAR_LENGTH:
        h->priors[k] = around(log(scale), BF_LINEAR_LENGTH_PRIOR);
        break;
    case BF_PARAMETER_CORRELATION:
        h->priors[k] = (bf_hyperprior){BF_CORRELATION_PRIOR_MEAN, BF_CORRELATION_PRIOR_SD,
                                       -BF_LARGEST_LOGIT, BF_LARGEST_LOGIT};
        break;
    case BF_PARAMETER_TILT:
        h->free[k].unit = 1;
        h->priors[k] = around(0, TILT_PRIOR);
        break;
    case BF_PARAMETER_SD:
        h->priors[k] = bf_signal_prior(1); /* centred below, once the others have their means */
        break;
    default:
        h->priors[k] = around(0, BF_UNITLESS_PRIOR);
    }
    return BF_OK;
}

/* Lets the expression's start, prior and bounds override the defaults. */
static void apply_given(const bf_hyperparameters *h, size_t k) {
    const bf_parameter *parameter = bf_free_parameter_at(h, k);
    bf_hyperprior *prior = &h->priors[k];
    double given = bf_hyperparameter_given(h, k);
    if (!isnan(given)) {
        prior->low = given < prior->low ? given - BF_ROOM_BEYOND_START : prior->low;
        prior->high = given > prior->high ? given + BF_ROOM_BEYOND_START : prior->high;
    }
    if (!isnan(parameter->log_sd)) {
        prior->mean = given;
        prior->sd = parameter->log_sd;
    }
    if (!isnan(parameter->low)) {
        prior->low = bf_coordinate_of(h, k, parameter->low);
        prior->high = bf_coordinate_of(h, k, parameter->high);
    }
}

static bf_status set_priors(bf_hyperparameters *h, const bf_extent *extents, bf_arena *arena,
                            bf_error *error) {
    double *means = NULL;
    BF_TRY(BF_NEW(arena, means, h->kernel_count, error));
    for (size_t k = 0; k < h->kernel_count; k++) {
        BF_TRY(set_default_prior(h, k, extents, arena, error));
        means[k] = h->priors[k].mean;
    }
    bf_hyperparameters_size_terms(h, means);
    /* A term that shares the target with others may be much smaller than the whole. */
    bool is_alone = h->problem->kernel->summands == 1 && h->problem->sites.trend.columns <= 1;
    for (size_t k = 0; k < h->kernel_count; k++) {
        if (bf_free_parameter_at(h, k)->kind == BF_PARAMETER_SD) {
            h->priors[k] = bf_signal_prior(exp(means[k]));
            h->priors[k].sd *= is_alone ? 1 : BF_SHARED_SD_WIDENING;
        }
        apply_given(h, k);
    }
    h->priors[h->kernel_count] = bf_noise_prior(h->problem->target_scale, BF_LEAST_NOISE);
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
