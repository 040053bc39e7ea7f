/* The coefficients of a model's lead, in the data's units. */
#include "model/call.h"

#include <math.h>
#include <string.h>

/* In prior sds: the width of a prior that only gives a ridge its ends. */
static const double RIDGE_LENGTH = 100;

size_t bf_model_coefficient_count(const bf_model *model) {
    return bf_member_coefficient_count(bf_lead(model));
}

const char *bf_model_coefficient_name(const bf_model *model, size_t index) {
    const bf_member *member = bf_lead(model);
    if (index >= bf_member_coefficient_count(member)) {
        return NULL;
    }
    return member->resolved.basis.terms[bf_member_first_term(member) + index].name;
}

static bf_matrix coefficient_map(const bf_member *member) {
    return bf_columns(bf_final_weights(member)->plain, bf_member_first_term(member),
                      bf_member_coefficient_count(member));
}

static double coefficient_mean(const bf_member *member, size_t j) {
    double mean = 0;
    for (size_t k = 0; k < bf_node_count(member); k++) {
        bf_matrix map = coefficient_map(bf_node_at(member, k));
        mean += bf_node_weight(member, k) * *bf_at(map, map.rows - 1, j);
    }
    return mean;
}

/* Adds the covariance of the nodes' means to the lower triangle. */
static void add_disagreement(const bf_member *member, bf_matrix covariance) {
    for (size_t j = 0; member->node_count > 0 && j < covariance.rows; j++) {
        for (size_t i = j; i < covariance.rows; i++) {
            double means[2] = {coefficient_mean(member, i), coefficient_mean(member, j)};
            for (size_t k = 0; k < member->node_count; k++) {
                bf_matrix map = coefficient_map(&member->nodes[k]);
                *bf_at(covariance, i, j) += bf_node_weight(member, k) *
                                            (*bf_at(map, map.rows - 1, i) - means[0]) *
                                            (*bf_at(map, map.rows - 1, j) - means[1]);
            }
        }
    }
}

/* Adds a multiple of the coefficients' scale matrix to the lower triangle. */
static void add_scale(const bf_member *member, const bf_weights *weights, double multiple,
                      bf_matrix result) {
    size_t first = bf_member_first_term(member);
    bf_add_square(multiple, bf_part(weights->plain, 0, first, weights->plain.rows - 1, result.rows),
                  BF_TRANSPOSED, result);
    for (size_t j = 0; j < result.rows; j++) {
        *bf_at(result, j, j) += multiple * pow(bf_own_sd(weights, first + j), 2);
    }
}

static void write_posterior(const bf_member *member, double *mean, double *covariance) {
    size_t count = bf_member_coefficient_count(member);
    for (size_t j = 0; mean != NULL && j < count; j++) {
        mean[j] = coefficient_mean(member, j);
    }
    if (covariance == NULL) {
        return;
    }
    bf_runtime before = bf_runtime_enter(NULL);
    bf_matrix result = bf_matrix_of(covariance, count, count);
    bf_matrix_zero(result);
    for (size_t k = 0; k < bf_node_count(member); k++) {
        add_scale(member, bf_final_weights(bf_node_at(member, k)),
                  bf_node_weight(member, k) * pow(bf_member_sd_per_t_unit(member), 2), result);
    }
    add_disagreement(member, result);
    bf_matrix_mirror(result);
    bf_runtime_leave(before);
}

void bf_model_coefficients(const bf_model *model, double *mean, double *covariance) {
    write_posterior(bf_lead(model), mean, covariance);
}

/* Writes the centre and the scale matrix that a map of the weights stands for. */
static void write_moments(const bf_member *member, const bf_weights *weights, double *center,
                          double *scale) {
    size_t count = bf_member_coefficient_count(member);
    bf_matrix result = bf_matrix_of(scale, count, count);
    bf_matrix map = bf_columns(weights->plain, bf_member_first_term(member), count);
    for (size_t j = 0; j < count; j++) {
        center[j] = *bf_at(map, map.rows - 1, j);
    }
    bf_matrix_zero(result);
    add_scale(member, weights, 1, result);
    bf_matrix_mirror(result);
}

static double prior_reach(const bf_member *member) {
    bf_matrix map = member->posterior.prior.plain;
    double reach = 0;
    for (size_t j = 0; j < map.columns; j++) {
        reach = fmax(reach, sqrt(bf_simd()->dot(map.rows, bf_at(map, 0, j), bf_at(map, 0, j))));
    }
    return reach;
}

/* The likelihood is the posterior under a flat prior. */
static bf_status write_likelihood(bf_call *call, const bf_member *member, double *center,
                                  double *scale, double *degrees) {
    if (bf_member_has_kernel(member) || member->statistics.target.count == 0) {
        return BF_FAIL(call->error, BF_ERROR_USAGE,
                       "only a linear model with rows has a likelihood of its coefficients");
    }
    bf_row_statistics statistics = member->statistics;
    bf_linear_request request = {.prior = {.kind = BF_PRIOR_FLAT,
                                           .has_intercept = bf_member_has_intercept(member),
                                           .sd = NAN,
                                           .intercept_sd = NAN},
                                 .noise = member->posterior.noise_sd,
                                 .is_weighted = bf_spec_linear_request(&member->spec).is_weighted};
    if (!bf_member_is_normal(member)) {
        statistics = bf_working_statistics(&member->statistics, member->memory.gram);
        request.is_weighted = true;
    }
    bf_posterior flat;
    bf_status status = bf_linear_posterior(&request, &member->resolved.basis, &statistics,
                                           &call->scratch, &flat, call->error);
    *degrees = INFINITY;
    if (status == BF_ERROR_DATA) {
        *degrees = 0;
        request.prior.kind = BF_PRIOR_FIXED;
        request.prior.sd = RIDGE_LENGTH * prior_reach(member);
        status = bf_linear_posterior(&request, &member->resolved.basis, &statistics, &call->scratch,
                                     &flat, call->error);
    }
    if (status == BF_OK) {
        write_moments(member, &flat.weights, center, scale);
    }
    return status;
}

static bf_status write_source(bf_call *call, const bf_member *member, const char *source,
                              double *center, double *scale, double *degrees) {
    const bf_posterior *posterior = &member->posterior;
    bool is_prior = strcmp(source, "prior") == 0;
    if (strcmp(source, "likelihood") == 0) {
        return write_likelihood(call, member, center, scale, degrees);
    }
    if (!is_prior && strcmp(source, "posterior") != 0) {
        return BF_FAIL(call->error, BF_ERROR_USAGE,
                       "the source must be prior, likelihood or posterior, not '%.60s'", source);
    }
    if (is_prior && posterior->prior.centered.columns == 0) {
        return BF_FAIL(call->error, BF_ERROR_USAGE, "this model's prior is flat");
    }
    *degrees = posterior->degrees;
    if (!is_prior && member->node_count > 0) {
        write_posterior(member, center, scale);
    } else {
        write_moments(member, is_prior ? &posterior->prior : bf_final_weights(member), center,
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
    return bf_call_end(&call, write_source(&call, bf_lead(model), source, center, scale, degrees),
                       NULL);
}
