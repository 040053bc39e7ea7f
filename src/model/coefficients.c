/* A model's coefficients, in the data's units. */
#include "model/definition.h"

#include <math.h>
#include <string.h>

/* In prior sds: the width of a prior that only gives a ridge its ends. */
static const double RIDGE_LENGTH = 100;

size_t bf_model_coefficient_count(const bf_model *model) {
    return model->resolved.basis.term_count - bf_model_first_term(model);
}

const char *bf_model_coefficient_name(const bf_model *model, size_t index) {
    if (index >= bf_model_coefficient_count(model)) {
        return NULL;
    }
    return model->resolved.basis.terms[bf_model_first_term(model) + index].name;
}

static bf_matrix coefficient_map(const bf_model *model) {
    return bf_columns(model->posterior.weights.plain, bf_model_first_term(model),
                      bf_model_coefficient_count(model));
}

static double coefficient_mean(const bf_model *model, size_t j) {
    double mean = 0;
    for (size_t k = 0; k < bf_member_count(model); k++) {
        bf_matrix map = coefficient_map(bf_member(model, k));
        mean += bf_member_weight(model, k) * *bf_at(map, map.rows - 1, j);
    }
    return mean;
}

/* What the differences between members' means add to the lower triangle. */
static void add_disagreement(const bf_model *model, bf_matrix covariance) {
    for (size_t j = 0; model->member_count > 0 && j < covariance.rows; j++) {
        for (size_t i = j; i < covariance.rows; i++) {
            double means[2] = {coefficient_mean(model, i), coefficient_mean(model, j)};
            for (size_t k = 0; k < model->member_count; k++) {
                bf_matrix map = coefficient_map(&model->members[k]);
                *bf_at(covariance, i, j) += bf_member_weight(model, k) *
                                            (*bf_at(map, map.rows - 1, i) - means[0]) *
                                            (*bf_at(map, map.rows - 1, j) - means[1]);
            }
        }
    }
}

void bf_model_coefficients(const bf_model *model, double *mean, double *covariance) {
    size_t count = bf_model_coefficient_count(model);
    for (size_t j = 0; mean != NULL && j < count; j++) {
        mean[j] = coefficient_mean(model, j);
    }
    if (covariance == NULL) {
        return;
    }
    bf_runtime before = bf_runtime_enter(NULL);
    bf_matrix result = bf_matrix_of(covariance, count, count);
    bf_matrix_zero(result);
    for (size_t k = 0; k < bf_member_count(model); k++) {
        bf_matrix map = coefficient_map(bf_member(model, k));
        bf_add_square(bf_member_weight(model, k) * pow(bf_model_sd_per_scale(model), 2),
                      bf_rows_of(map, 0, map.rows - 1), BF_TRANSPOSED, result);
    }
    add_disagreement(model, result);
    bf_matrix_mirror(result);
    bf_runtime_leave(before);
}

/* From a map of the weights. */
static void write_moments(const bf_model *model, bf_matrix map, double *center, double *scale) {
    size_t count = bf_model_coefficient_count(model);
    bf_matrix result = bf_matrix_of(scale, count, count);
    map = bf_columns(map, bf_model_first_term(model), count);
    for (size_t j = 0; j < count; j++) {
        center[j] = *bf_at(map, map.rows - 1, j);
    }
    bf_matrix_zero(result);
    bf_add_square(1, bf_rows_of(map, 0, map.rows - 1), BF_TRANSPOSED, result);
    bf_matrix_mirror(result);
}

static double prior_reach(const bf_model *model) {
    bf_matrix map = model->posterior.prior.plain;
    double reach = 0;
    for (size_t j = 0; j < map.columns; j++) {
        reach = fmax(reach, sqrt(bf_simd()->dot(map.rows, bf_at(map, 0, j), bf_at(map, 0, j))));
    }
    return reach;
}

/* The likelihood is the posterior under a flat prior. */
static bf_status write_likelihood(bf_call *call, const bf_model *model, double *center,
                                  double *scale, double *degrees) {
    if (model->gp != NULL || model->summary.target.count == 0) {
        return BF_FAIL(call->error, BF_ERROR_USAGE,
                       "only a linear model with rows has a likelihood of its coefficients");
    }
    bf_linear_request request = {.prior = {.kind = BF_PRIOR_FLAT,
                                           .has_intercept = bf_model_has_intercept(model),
                                           .sd = NAN,
                                           .intercept_sd = NAN},
                                 .noise = model->posterior.noise_sd,
                                 .is_weighted =
                                     bf_definition_request(model->definition).is_weighted};
    bf_posterior flat;
    bf_status status = bf_linear_posterior(&request, &model->resolved.basis, &model->summary,
                                           &call->scratch, &flat, call->error);
    *degrees = INFINITY;
    if (status == BF_ERROR_DATA) {
        *degrees = 0;
        request.prior.kind = BF_PRIOR_FIXED;
        request.prior.sd = RIDGE_LENGTH * prior_reach(model);
        status = bf_linear_posterior(&request, &model->resolved.basis, &model->summary,
                                     &call->scratch, &flat, call->error);
    }
    if (status == BF_OK) {
        write_moments(model, flat.weights.plain, center, scale);
    }
    return status;
}

static bf_status write_source(bf_call *call, const bf_model *model, const char *source,
                              double *center, double *scale, double *degrees) {
    const bf_posterior *posterior = &model->posterior;
    bool is_prior = strcmp(source, "prior") == 0;
    if (strcmp(source, "likelihood") == 0) {
        return write_likelihood(call, model, center, scale, degrees);
    }
    if (!is_prior && strcmp(source, "posterior") != 0) {
        return BF_FAIL(call->error, BF_ERROR_USAGE,
                       "the source must be prior, likelihood or posterior, not '%.60s'", source);
    }
    if (is_prior && posterior->prior.centered.columns == 0) {
        return BF_FAIL(call->error, BF_ERROR_USAGE, "this model's prior is flat");
    }
    *degrees = posterior->degrees;
    if (!is_prior && model->member_count > 0) {
        bf_model_coefficients(model, center, scale);
    } else {
        write_moments(model, is_prior ? posterior->prior.plain : posterior->weights.plain, center,
                      scale);
    }
    return BF_OK;
}

bf_status bf_model_coefficients_from(const bf_model *model, const char *source, double *center,
                                     double *scale, double *degrees, bf_error *error) {
    BF_TRY(BF_REQUIRE(model != NULL && source != NULL && center != NULL && scale != NULL &&
                          degrees != NULL,
                      error));
    bf_call call = bf_call_begin(NULL, error);
    return bf_call_end(&call, write_source(&call, model, source, center, scale, degrees), NULL);
}
