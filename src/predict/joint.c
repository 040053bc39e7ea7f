/* The joint distribution at many points: its covariance, and draws from it. */
#include "predict/predictor.h"

#include "base/student.h"
#include "common/memory.h"
#include "linalg/semidefinite.h"

#include <math.h>
#include <string.h>

typedef struct {
    bf_block points;
    bf_predictor predictor;
    bool is_log;
    bool is_noisy;
} joint;

static bf_predictor_request request_of(const bf_call *call, size_t capacity) {
    return (bf_predictor_request){.capacity = capacity,
                                  .from_prior = bf_option_flag(call->options, "from_prior"),
                                  .wants_spread = true};
}

static bf_status prepare(bf_call *call, const bf_model *model, const bf_table *table, joint *j) {
    bf_rows rows;
    BF_TRY(bf_call_bind(call, model, table, BF_TO_PREDICT, &rows));
    BF_TRY(bf_call_read_all(call, &rows, &j->points));
    if (model->gp != NULL) {
        BF_TRY(bf_kernel_check_callbacks(&model->gp->kernel, j->points.inputs, call->error));
    }
    j->is_noisy = bf_option_flag(call->options, "noisy");
    j->is_log = bf_option_flag(model->definition, "log_target");
    return bf_predictor_new(model, request_of(call, j->points.inputs.rows), &call->scratch,
                            &j->predictor, call->error);
}

static bf_status run_member(bf_call *call, const bf_model *member, joint *j) {
    BF_TRY(bf_predictor_use(&j->predictor, member, call->error));
    return bf_predictor_run(&j->predictor, &j->points, BF_WHOLE_VIEW, true, call->error);
}

/* Writes the lower triangle. */
static bf_status member_covariance(joint *j, bf_matrix covariance, bf_error *error) {
    bf_predictor *p = &j->predictor;
    size_t count = covariance.rows;
    double inflation = pow(bf_student_sd(p->degrees), 2);
    bf_matrix_zero(covariance);
    BF_TRY(bf_predictor_process_covariance(p, j->points.inputs, covariance, error));
    bf_add_square(1, bf_part(p->loadings, 0, 0, p->rank, count), BF_TRANSPOSED, covariance);
    for (size_t column = 0; column < count; column++) {
        double noise = j->is_noisy ? bf_predictor_noise(p, &j->points, column) : 0;
        *bf_at(covariance, column, column) = p->variance[column] + noise * noise; /* exactly sd^2 */
        for (size_t row = column; row < count; row++) {
            *bf_at(covariance, row, column) *= inflation;
        }
    }
    return BF_OK;
}

/* From the moments of logs to those of their exponentials. Overwrites the means. */
static void exponentiate(double *means, bf_matrix covariance) {
    for (size_t i = 0; i < covariance.rows; i++) {
        means[i] = exp(means[i] + *bf_at(covariance, i, i) / 2);
    }
    for (size_t column = 0; column < covariance.rows; column++) {
        for (size_t row = column; row < covariance.rows; row++) {
            *bf_at(covariance, row, column) =
                means[row] * means[column] * expm1(*bf_at(covariance, row, column));
        }
    }
}

/* The members' mean covariance, plus the covariance of their means. Leaves the overall means
 * in the predictor. */
static bf_status mix_covariances(bf_call *call, const bf_model *model, joint *j,
                                 bf_matrix covariance) {
    size_t count = covariance.rows;
    bf_matrix own;
    bf_matrix means;
    BF_TRY(bf_require_memory(pow((double)count, 2), call->error, "the covariance of %zu points",
                             count));
    BF_TRY(bf_matrix_new(count, count, &call->scratch, &own, call->error));
    BF_TRY(bf_matrix_new(count, model->member_count + 1, &call->scratch, &means, call->error));
    double *overall = bf_at(means, 0, model->member_count);
    bf_matrix_zero(covariance);
    for (size_t k = 0; k < model->member_count; k++) {
        BF_TRY(run_member(call, &model->members[k], j));
        BF_TRY(member_covariance(j, own, call->error));
        for (size_t i = 0; i < count; i++) {
            bf_simd()->add_scaled(count - i, bf_member_weight(model, k), bf_at(own, i, i),
                                  bf_at(covariance, i, i));
            *bf_at(means, i, k) = j->predictor.mean[i];
            overall[i] += bf_member_weight(model, k) * j->predictor.mean[i];
        }
    }
    for (size_t k = 0; k < model->member_count; k++) {
        bf_simd()->add_scaled(count, -1, overall, bf_at(means, 0, k));
        bf_add_square(bf_member_weight(model, k), bf_columns(means, k, 1), BF_PLAIN, covariance);
    }
    memcpy(j->predictor.mean, overall, count * sizeof(double));
    return BF_OK;
}

static bf_status find_covariance(bf_call *call, const bf_model *model, const bf_table *table,
                                 double *output) {
    joint j;
    BF_TRY(prepare(call, model, table, &j));
    size_t count = j.points.inputs.rows;
    bf_matrix whole = bf_matrix_of(output, table->rows, table->rows);
    bf_matrix covariance = bf_part(whole, 0, 0, count, count);
    if (model->member_count > 0) {
        BF_TRY(mix_covariances(call, model, &j, covariance));
    } else {
        BF_TRY(run_member(call, model, &j));
        BF_TRY(member_covariance(&j, covariance, call->error));
    }
    if (j.is_log) {
        exponentiate(j.predictor.mean, covariance);
    }
    bf_matrix_mirror(covariance);
    bf_spread_matrix(&j.points, &j.points, whole);
    return BF_OK;
}

bf_status bf_predict_covariance(const bf_model *model, const bf_table *points,
                                const bf_options *options, double *covariance, bf_error *error) {
    BF_TRY(BF_REQUIRE(model != NULL && points != NULL && covariance != NULL, error));
    bf_call call = bf_call_begin(options, error);
    return bf_call_end(&call, find_covariance(&call, model, points, covariance), NULL);
}

static size_t member_of_draw(const bf_model *model, uint64_t seed, size_t draw) {
    bf_random random = bf_random_start(seed, BF_STREAM_MEMBER, draw);
    double rest = bf_random_uniform(&random);
    size_t k = 0;
    while (k + 1 < model->member_count && (rest -= bf_member_weight(model, k)) > 0) {
        k++;
    }
    return k;
}

/* Draws the weights' normals times the draw's random scale, and returns that scale. */
static double draw_normals(const bf_predictor *p, uint64_t seed, size_t draw, double *normals) {
    double scale = 1;
    if (isfinite(p->degrees)) {
        bf_random random = bf_random_start(seed, BF_STREAM_SCALE, draw);
        scale = sqrt(p->degrees / bf_random_chi_squared(&random, p->degrees));
    }
    bf_random random = bf_random_start(seed, BF_STREAM_WEIGHTS, draw);
    for (size_t k = 0; k < p->rank; k++) {
        normals[k] = scale * bf_random_normal(&random);
    }
    return scale;
}

static bf_status check_drawable(const bf_predictor *p, bool is_noisy, bf_error *error) {
    if (!(p->degrees > 0)) {
        return BF_FAIL(
            error, BF_ERROR_DATA,
            "a flat prior with as many coefficients as rows has no posterior to draw from");
    }
    if (is_noisy && isnan(p->noise)) {
        return BF_FAIL(error, BF_ERROR_USAGE, "--noisy needs --noise where there are no rows");
    }
    return BF_OK;
}

/* The root of the covariance of the GP's own part and of unseen levels. Without either it has no
 * columns. */
static bf_status process_root(bf_call *call, joint *j, bf_arena *arena, bf_root *root) {
    const double *novelty = j->predictor.novelty;
    bool is_gp = j->predictor.model->gp != NULL;
    size_t count = j->points.inputs.rows;
    count = is_gp || bf_simd()->dot(count, novelty, novelty) > 0 ? count : 0;
    bf_matrix covariance;
    double *prior_variances = NULL;
    BF_TRY(bf_require_memory(2 * pow((double)count, 2), call->error,
                             "drawing jointly at %zu points", count));
    BF_TRY(bf_matrix_new(count, count, arena, &covariance, call->error));
    BF_TRY(BF_NEW(arena, prior_variances, count, call->error));
    if (count > 0) {
        BF_TRY(bf_predictor_process_covariance(&j->predictor, j->points.inputs, covariance,
                                               call->error));
    }
    if (count > 0 && is_gp) {
        bf_kernel_diagonal(&j->predictor.evaluator, j->points.inputs, prior_variances);
    }
    for (size_t i = 0; i < count; i++) {
        prior_variances[i] += novelty[i] * novelty[i];
    }
    return bf_semidefinite_root(covariance, prior_variances, arena, root, call->error);
}

static void add_noise(const joint *j, bf_random random, double scale, double *values) {
    for (size_t i = 0; i < j->points.inputs.rows; i++) {
        values[i] +=
            scale * bf_predictor_noise(&j->predictor, &j->points, i) * bf_random_normal(&random);
    }
}

static bool has_fast_draws(const joint *j) {
    const bf_model *model = j->predictor.model;
    bool has = j->predictor.uses_rows && model->gp->problem.solver->draw != NULL;
    for (size_t i = 0; has && i < j->points.inputs.rows; i++) {
        has = bf_first_unseen(&model->roles.inputs, j->points.inputs, i) == SIZE_MAX;
    }
    return has && j->points.inputs.rows > 0;
}

/* Turns each column of standard normals into a draw of g. */
static bf_status draw_process(bf_call *call, joint *j, bf_arena *arena, bf_matrix values) {
    if (has_fast_draws(j)) {
        return j->predictor.model->gp->problem.solver->draw(&j->predictor.query, j->points.inputs,
                                                            values, call->error);
    }
    bf_root root;
    bf_matrix work;
    BF_TRY(process_root(call, j, arena, &root));
    BF_TRY(bf_matrix_new(values.rows, 2, arena, &work, call->error));
    for (size_t k = 0; k < values.columns; k++) {
        bf_matrix_copy(bf_columns(values, k, 1), work);
        bf_matrix_zero(bf_columns(values, k, 1));
        bf_root_add(&root, work.data, bf_at(work, 0, 1), bf_at(values, 0, k), 1);
    }
    return BF_OK;
}

/* Adds all the rest to a draw of g. */
static void finish_draw(const bf_call *call, const joint *j, size_t draw, double *normals,
                        double *values) {
    uint64_t seed = bf_option_whole(call->options, "seed");
    const bf_predictor *p = &j->predictor;
    double scale = draw_normals(p, seed, draw, normals);
    for (size_t i = 0; i < j->points.inputs.rows; i++) {
        values[i] += p->mean[i] + bf_simd()->dot(p->rank, bf_at(p->loadings, 0, i), normals);
    }
    if (bf_option_flag(call->options, "noisy")) {
        add_noise(j, bf_random_start(seed, BF_STREAM_NOISE, draw), scale, values);
    }
}

/* The draws that fall to one member. `output` has a row per draw. */
static bf_status draw_from_member(bf_call *call, const bf_model *model, size_t member, joint *j,
                                  bf_arena *arena, bf_matrix output) {
    uint64_t seed = bf_option_whole(call->options, "seed");
    size_t *draws = NULL;
    size_t count = 0;
    BF_TRY(BF_NEW(arena, draws, output.rows + 1, call->error));
    for (size_t draw = 0; draw < output.rows; draw++) {
        draws[count] = draw;
        count += member_of_draw(model, seed, draw) == member;
    }
    if (count == 0) {
        return BF_OK;
    }
    bf_matrix values;
    double *normals = NULL;
    BF_TRY(bf_require_memory((double)count * (double)j->points.inputs.rows, call->error,
                             "making %zu draws", count));
    BF_TRY(bf_matrix_new(j->points.inputs.rows, count, arena, &values, call->error));
    BF_TRY(BF_NEW(arena, normals, j->predictor.rank, call->error));
    BF_TRY(run_member(call, bf_member(model, member), j));
    for (size_t k = 0; k < count; k++) {
        bf_random random = bf_random_start(seed, BF_STREAM_FUNCTION, draws[k]);
        bf_random_normals(&random, values.rows, bf_at(values, 0, k));
    }
    BF_TRY(draw_process(call, j, arena, values));
    for (size_t k = 0; k < count; k++) {
        double *own = bf_at(values, 0, k);
        finish_draw(call, j, draws[k], normals, own);
        for (size_t i = 0; i < values.rows; i++) {
            *bf_at(output, draws[k], j->points.rows[i]) = j->is_log ? exp(own[i]) : own[i];
        }
    }
    return BF_OK;
}

static bf_status draw_functions(bf_call *call, const bf_model *model, const bf_table *table,
                                size_t draws, double *output) {
    joint j;
    BF_TRY(prepare(call, model, table, &j));
    BF_TRY(check_drawable(&j.predictor, bf_option_flag(call->options, "noisy"), call->error));
    bf_matrix_fill(bf_matrix_of(output, draws, table->rows), NAN);
    for (size_t k = 0; k < bf_member_count(model); k++) {
        bf_arena arena = {0};
        bf_status status =
            draw_from_member(call, model, k, &j, &arena, bf_matrix_of(output, draws, table->rows));
        bf_arena_free(&arena);
        BF_TRY(status);
    }
    return BF_OK;
}

bf_status bf_sample(const bf_model *model, const bf_table *points, const bf_options *options,
                    size_t draws, double *values, bf_error *error) {
    BF_TRY(BF_REQUIRE(model != NULL && points != NULL && values != NULL, error));
    bf_call call = bf_call_begin(options, error);
    return bf_call_end(&call, draw_functions(&call, model, points, draws, values), NULL);
}

static bf_status draw_weights(bf_call *call, const bf_model *model, size_t draws, double *output) {
    bf_predictor_request request = request_of(call, 0);
    request.wants_spread = false;
    bf_predictor p;
    double *normals = NULL;
    BF_TRY(bf_predictor_new(model, request, &call->scratch, &p, call->error));
    BF_TRY(check_drawable(&p, false, call->error));
    BF_TRY(BF_NEW(&call->scratch, normals, p.rank, call->error));
    uint64_t seed = bf_option_whole(call->options, "seed");
    for (size_t draw = 0; draw < draws; draw++) {
        const bf_posterior *posterior =
            &bf_member(model, member_of_draw(model, seed, draw))->posterior;
        bf_matrix map = request.from_prior ? posterior->prior.plain : posterior->weights.plain;
        draw_normals(&p, seed, draw, normals);
        for (size_t k = 0; k < bf_model_coefficient_count(model); k++) {
            const double *column = bf_at(map, 0, bf_model_first_term(model) + k);
            output[k * draws + draw] =
                column[map.rows - 1] + bf_simd()->dot(p.rank, column, normals);
        }
    }
    return BF_OK;
}

bf_status bf_sample_weights(const bf_model *model, const bf_options *options, size_t draws,
                            double *weights, bf_error *error) {
    BF_TRY(BF_REQUIRE(model != NULL && weights != NULL, error));
    bf_call call = bf_call_begin(options, error);
    return bf_call_end(&call, draw_weights(&call, model, draws, weights), NULL);
}
