#include "select/hyperparameters/coordinates.h"

#include <math.h>

/* The largest logit whose correlation a double can tell from 1. */
static const double LOGIT_BELOW_ONE = 36;

double bf_coordinate_of(const bf_hyperparameters *h, size_t k, double value) {
    if (bf_free_parameter_at(h, k)->kind == BF_PARAMETER_CORRELATION) {
        double logit = log(value / (1 - value));
        return isinf(logit) ? copysign(BF_LARGEST_LOGIT, logit) : logit;
    }
    return h->free[k].unit != 0 ? value / h->free[k].unit : log(value);
}

static double value_of(const bf_hyperparameters *h, size_t k, double theta) {
    if (bf_free_parameter_at(h, k)->kind == BF_PARAMETER_CORRELATION) {
        return 1 / (1 + exp(-fmin(theta, LOGIT_BELOW_ONE)));
    }
    return h->free[k].unit != 0 ? theta * h->free[k].unit : exp(theta);
}

double bf_hyperparameter_given(const bf_hyperparameters *h, size_t k) {
    const bf_parameter *parameter = bf_free_parameter_at(h, k);
    bool is_forgotten = h->forgets_starts && (parameter->kind == BF_PARAMETER_LENGTH ||
                                              parameter->kind == BF_PARAMETER_SD);
    return is_forgotten ? NAN : bf_coordinate_of(h, k, parameter->value);
}

void bf_hyperparameters_apply(const bf_hyperparameters *h, const double *theta, double *values) {
    const bf_kernel *kernel = h->problem->kernel;
    for (size_t p = 0; p < kernel->parameter_count; p++) {
        values[p] = kernel->parameters[p].value;
    }
    for (size_t k = 0; k < h->kernel_count; k++) {
        const bf_parameter *parameter = bf_free_parameter_at(h, k);
        double value = value_of(h, k, theta[k]);
        /* Rounding must not carry a value past its bound; fmin and fmax ignore absent ones. */
        values[h->free[k].index] = fmin(fmax(value, parameter->low), parameter->high);
    }
}

void bf_hyperparameters_set(const bf_hyperparameters *h, const double *theta,
                            bf_gp_problem *problem) {
    bf_hyperparameters_apply(h, theta, problem->values);
    if (bf_noise_is_free(h)) {
        problem->noise = exp(theta[h->kernel_count]);
    }
    for (size_t k = h->kernel_count + 1; k < h->count; k++) {
        problem->noise_shape.weights[k - h->kernel_count - 1] = theta[k];
    }
}

bool bf_parameter_needs_guesses(const bf_parameter *parameter) {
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
         top += BF_TILE_ROWS * (1 + inputs.rows / BF_SIZING_SITES)) {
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
