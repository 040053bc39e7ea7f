/* The covariance of predictions at many points. Only lower triangles are kept until the end. */
#include "predict/joint.h"

#include "common/memory.h"
#include "likelihood/convert.h"
#include "model/by.h"

#include <math.h>

typedef bf_joint_moments moments;

/* Writes the moments and the weight of part k of a mixture, which `whole` describes. */
typedef bf_status part_moments(bf_joint *j, const void *whole, size_t k, moments result,
                               double *weight);

/* Writes the moments of a mixture: its covariance is its parts' mean covariance, plus the
 * covariance of their means. */
static bf_status mix(bf_joint *j, part_moments *find_part, const void *whole, size_t parts,
                     moments result) {
    bf_call *call = j->call;
    size_t count = result.covariance.rows;
    double *weights = NULL;
    BF_TRY(BF_NEW(&call->scratch, weights, parts, call->error));
    if (parts == 1) {
        return find_part(j, whole, 0, result, weights);
    }
    bf_matrix own;
    bf_matrix means;
    BF_TRY(bf_require_memory(pow((double)count, 2), call->error, "the covariance of %zu points",
                             count));
    BF_TRY(bf_matrix_new(count, count, &call->scratch, &own, call->error));
    double *noises = NULL;
    BF_TRY(BF_NEW(&call->scratch, noises, count, call->error));
    BF_TRY(bf_matrix_new(count, parts, &call->scratch, &means, call->error));
    bf_matrix_zero(result.covariance);
    bf_matrix_zero(bf_matrix_of(result.means, count, 1));
    bf_matrix_zero(bf_matrix_of(result.noise_variances, count, 1));
    for (size_t k = 0; k < parts; k++) {
        BF_TRY(find_part(j, whole, k, (moments){bf_at(means, 0, k), own, noises}, &weights[k]));
        bf_simd()->add_scaled(count, weights[k], noises, result.noise_variances);
        bf_simd()->add_scaled(count, weights[k], bf_at(means, 0, k), result.means);
        for (size_t i = 0; i < count; i++) {
            bf_simd()->add_scaled(count - i, weights[k], bf_at(own, i, i),
                                  bf_at(result.covariance, i, i));
        }
    }
    for (size_t k = 0; k < parts; k++) {
        bf_simd()->add_scaled(count, -1, result.means, bf_at(means, 0, k));
        bf_add_square(weights[k], bf_columns(means, k, 1), BF_PLAIN, result.covariance);
    }
    return BF_OK;
}

static bf_status convert(bf_joint *j, const bf_member *member, moments result) {
    return bf_likelihood_convert_moments(&member->likelihood, j->is_noisy,
                                         j->points.values[BF_DETAIL], result, &j->call->scratch,
                                         j->call->error);
}

static bool converts_after_mixing(const bf_joint *j, const bf_member *member) {
    return bf_converts_mixed_moments(&member->likelihood, j->is_noisy);
}

/* Writes the moments of a member's node k. They stay on the member's scale if the likelihood
 * converts them after mixing. */
static bf_status node_moments(bf_joint *j, const void *member, size_t k, moments result,
                              double *weight) {
    bf_predictor *p = &j->predictor;
    bf_matrix covariance = result.covariance;
    size_t count = covariance.rows;
    double inflation = pow(bf_student_sd(p->degrees), 2);
    *weight = bf_node_weight(member, k);
    BF_TRY(bf_joint_run(j, bf_node_at(member, k)));
    bf_matrix_zero(covariance);
    BF_TRY(bf_predictor_process_covariance(p, j->points.inputs, covariance, j->call->error));
    bf_add_square(1, bf_part(p->loadings, 0, 0, p->rank, count), BF_TRANSPOSED, covariance);
    for (size_t column = 0; column < count; column++) {
        double noise = j->is_noisy ? bf_predictor_noise(p, &j->points, column) : 0;
        double gap = bf_predictor_gap_sd(p, &j->points, column, j->is_noisy);
        result.means[column] = p->mean[column];
        *bf_at(covariance, column, column) = p->variance[column] + gap * gap; /* exactly sd^2 */
        result.noise_variances[column] = inflation * noise * noise;
        for (size_t row = column; row < count; row++) {
            *bf_at(covariance, row, column) *= inflation;
        }
    }
    return converts_after_mixing(j, member) ? BF_OK : convert(j, member, result);
}

/* Writes the moments of a model's member k, in the target's units. */
static bf_status member_moments(bf_joint *j, const void *model, size_t k, moments result,
                                double *weight) {
    const bf_member *member = ((const bf_model *)model)->members[k];
    *weight = member->weight;
    BF_TRY(bf_joint_take_member(j, member));
    BF_TRY(mix(j, node_moments, member, bf_node_count(member), result));
    return converts_after_mixing(j, member) ? convert(j, member, result) : BF_OK;
}

static bf_status find_covariance(bf_call *call, const bf_model *model, const bf_table *table,
                                 double *output) {
    bf_joint j;
    BF_TRY(bf_joint_open(call, model, table, &j));
    size_t count = j.points.inputs.rows;
    bf_matrix whole = bf_matrix_of(output, table->rows, table->rows);
    moments result = {.covariance = bf_part(whole, 0, 0, count, count)};
    BF_TRY(BF_NEW(&call->scratch, result.means, count, call->error));
    BF_TRY(BF_NEW(&call->scratch, result.noise_variances, count, call->error));
    BF_TRY(mix(&j, member_moments, model, model->member_count, result));
    bf_matrix_mirror(result.covariance);
    bf_spread_matrix(&j.points, &j.points, whole);
    return BF_OK;
}

bf_status bf_predict_covariance(const bf_model *model, const bf_table *points,
                                const bf_options *options, double *covariance, bf_error *error) {
    BF_TRY(BF_REQUIRE(model != NULL && points != NULL && covariance != NULL, error));
    bf_call call = bf_call_begin(options, error);
    return bf_call_end(
        &call,
        (model->by != NULL ? bf_by_covariance : find_covariance)(&call, model, points, covariance),
        NULL);
}
