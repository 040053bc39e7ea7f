/* Draws of the function at many points, and of the coefficients. Each draw has its own random
 * streams, so it does not depend on how many others are made. */
#include "predict/joint.h"

#include "common/memory.h"
#include "likelihood/predictive.h"
#include "model/by.h"
#include "predict/monotone_draws.h"

#include <math.h>

static double place_of_draw(uint64_t seed, size_t draw) {
    bf_random random = bf_random_start(seed, BF_STREAM_MEMBER, draw);
    return bf_random_uniform(&random);
}

/* Returns the random scale that makes a draw Student-t; 1 if it is normal. */
static double scale_of_draw(const bf_predictor *p, uint64_t seed, size_t draw) {
    bf_random random = bf_random_start(seed, BF_STREAM_SCALE, draw);
    return isfinite(p->degrees) ? sqrt(p->degrees / bf_random_chi_squared(&random, p->degrees)) : 1;
}

/* Draws the weights' normals times the draw's random scale. */
static void draw_normals(const bf_predictor *p, uint64_t seed, size_t draw, double *normals) {
    double scale = scale_of_draw(p, seed, draw);
    bf_random random = bf_random_start(seed, BF_STREAM_WEIGHTS, draw);
    for (size_t k = 0; k < p->rank; k++) {
        normals[k] = scale * bf_random_normal(&random);
    }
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

static bool has_fast_draws(const bf_joint *j) {
    const bf_member *node = j->predictor.member;
    bool has = j->predictor.uses_rows && node->gp->problem.solver->draw != NULL &&
               node->inputs->groups == 0;
    for (size_t i = 0; has && i < j->points.inputs.rows; i++) {
        has = bf_first_unseen(node->inputs, j->points.inputs, i) == SIZE_MAX;
    }
    const bf_kernel *kernel = &node->gp->kernel;
    for (size_t p = 0; has && p < kernel->parameter_count; p++) {
        const bf_parameter *one = &kernel->parameters[p];
        has = one->kind != BF_PARAMETER_ORIGIN ||
              bf_range_of(j->points.inputs.rows, bf_at(j->points.inputs, 0, one->column)).low >=
                  one->value;
    }
    return has && j->points.inputs.rows > 0;
}

static bf_status draw_by_solver(bf_joint *j, bf_matrix values) {
    bf_predictor *p = &j->predictor;
    BF_TRY(
        p->member->gp->problem.solver->draw(&p->query, j->points.inputs, values, j->call->error));
    for (size_t k = 0; k < values.columns; k++) {
        for (size_t i = 0; i < values.rows; i++) {
            *bf_at(values, i, k) *= p->widths[i];
        }
    }
    return BF_OK;
}

/* Turns each column of standard normals into a draw of g. */
static bf_status draw_process(bf_joint *j, bf_arena *arena, bf_matrix values) {
    bf_error *error = j->call->error;
    if (has_fast_draws(j)) {
        return draw_by_solver(j, values);
    }
    bf_root root;
    bf_matrix work;
    BF_TRY(bf_process_root(&j->predictor, j->points.inputs, arena, &root, error));
    BF_TRY(bf_matrix_new(values.rows, 2, arena, &work, error));
    for (size_t k = 0; k < values.columns; k++) {
        bf_matrix_copy(bf_columns(values, k, 1), work);
        bf_matrix_zero(bf_columns(values, k, 1));
        bf_root_add(&root, work.data, bf_at(work, 0, 1), bf_at(values, 0, k), 1);
    }
    return BF_OK;
}

/* Picks one of the shape's normals for the noise, which moves the value and changes the sd. */
static void shape_noise(const bf_calibration *calibration, bf_random *random, double *value,
                        double *noise) {
    double room[2 * BF_SHAPE_PARTS];
    bf_mixture shape = bf_calibrated_mixture(calibration, *value, *noise, room);
    double place = bf_random_uniform(random);
    size_t k = 0;
    while (k + 1 < shape.count && (place -= shape.weights[k]) > 0) {
        k++;
    }
    *value = shape.centers[k];
    *noise = shape.scales[k];
}

/* Adds the weights' part to a draw of g. `normals` is scratch for the weights. */
static void add_weights(const bf_joint *j, size_t draw, double *normals, double *values) {
    const bf_predictor *p = &j->predictor;
    draw_normals(p, bf_option_whole(j->call->options, "seed"), draw, normals);
    for (size_t i = 0; i < j->points.inputs.rows; i++) {
        values[i] += p->mean[i] + bf_simd()->dot(p->rank, bf_at(p->loadings, 0, i), normals);
    }
}

/* Adds any noise to a draw of the function, and writes it in the target's units to that row of the
 * output. */
static void finish_draw(const bf_joint *j, size_t draw, const double *function, bf_matrix output) {
    uint64_t seed = bf_option_whole(j->call->options, "seed");
    const bf_predictor *p = &j->predictor;
    const bf_likelihood *likelihood = &p->member->likelihood;
    bf_random random = bf_random_start(seed, BF_STREAM_NOISE, draw);
    double scale = scale_of_draw(p, seed, draw);
    for (size_t i = 0; i < j->points.inputs.rows; i++) {
        double value = function[i];
        double gap = bf_predictor_gap_sd(p, &j->points, i, j->is_noisy);
        value += gap > 0 ? scale * gap * bf_random_normal(&random) : 0;
        double noise = j->is_noisy ? scale * bf_predictor_noise(p, &j->points, i) : 0;
        if (noise > 0 && bf_predictor_calibration(p) != NULL) {
            shape_noise(bf_predictor_calibration(p), &random, &value, &noise);
        }
        bf_distribution given = {.likelihood = likelihood,
                                 .mixture = {1, &(double){1}, &value, &(double){0}, INFINITY},
                                 .noises = &noise,
                                 .detail = j->points.values[BF_DETAIL][i]};
        *bf_at(output, draw, j->points.rows[i]) = j->is_noisy
                                                      ? bf_distribution_draw(&given, &random)
                                                      : bf_likelihood_from_scale(likelihood, value);
    }
}

/* Makes the draws that fall to one node. `output` has a row per draw. */
static bf_status draw_from_node(bf_joint *j, const bf_model *model, const bf_member *node,
                                bf_arena *arena, bf_matrix output) {
    bf_error *error = j->call->error;
    uint64_t seed = bf_option_whole(j->call->options, "seed");
    size_t *draws = NULL;
    size_t count = 0;
    BF_TRY(BF_NEW(arena, draws, output.rows + 1, error));
    for (size_t draw = 0; draw < output.rows; draw++) {
        draws[count] = draw;
        count += bf_model_node_at(model, NULL, place_of_draw(seed, draw)) == node;
    }
    if (count == 0) {
        return BF_OK;
    }
    bf_matrix values;
    double *normals = NULL;
    BF_TRY(bf_require_memory((double)count * (double)j->points.inputs.rows, error,
                             "making %zu draws", count));
    BF_TRY(bf_matrix_new(j->points.inputs.rows, count, arena, &values, error));
    BF_TRY(BF_NEW(arena, normals, j->predictor.rank, error));
    BF_TRY(bf_joint_run(j, node));
    for (size_t k = 0; k < count; k++) {
        bf_random random = bf_random_start(seed, BF_STREAM_FUNCTION, draws[k]);
        bf_random_normals(&random, values.rows, bf_at(values, 0, k));
    }
    BF_TRY(draw_process(j, arena, values));
    for (size_t k = 0; k < count; k++) {
        add_weights(j, draws[k], normals, bf_at(values, 0, k));
    }
    if (node->monotone != NULL && !j->predictor.from_prior) {
        BF_TRY(bf_make_draws_monotone(model, &j->points, values, arena, error));
    }
    for (size_t k = 0; k < count; k++) {
        finish_draw(j, draws[k], bf_at(values, 0, k), output);
    }
    return BF_OK;
}

static bf_status draw_from_member(bf_joint *j, const bf_model *model, const bf_member *member,
                                  bf_matrix output) {
    BF_TRY(bf_joint_take_member(j, member));
    BF_TRY(check_drawable(&j->predictor, j->is_noisy, j->call->error));
    for (size_t k = 0; k < bf_node_count(member); k++) {
        bf_arena arena = {0};
        bf_status status = draw_from_node(j, model, bf_node_at(member, k), &arena, output);
        bf_arena_free(&arena);
        BF_TRY(status);
    }
    return BF_OK;
}

static bf_status draw_functions(bf_call *call, const bf_model *model, const bf_table *table,
                                size_t draws, double *values) {
    bf_joint j;
    bf_matrix output = bf_matrix_of(values, draws, table->rows);
    BF_TRY(bf_joint_open(call, model, table, &j));
    bf_matrix_fill(output, NAN);
    for (size_t k = 0; k < model->member_count; k++) {
        BF_TRY(draw_from_member(&j, model, model->members[k], output));
    }
    return BF_OK;
}

bf_status bf_sample(const bf_model *model, const bf_table *points, const bf_options *options,
                    size_t draws, double *values, bf_error *error) {
    BF_TRY(BF_REQUIRE(model != NULL && points != NULL && values != NULL, error));
    bf_call call = bf_call_begin(options, error);
    return bf_call_end(
        &call,
        (model->by != NULL ? bf_by_sample : draw_functions)(&call, model, points, draws, values),
        NULL);
}

static bf_status draw_weights(bf_call *call, const bf_member *member, size_t draws,
                              double *output) {
    bf_predictor_request request = {.from_prior = bf_option_flag(call->options, "from_prior")};
    bf_predictor p;
    double *normals = NULL;
    BF_TRY(bf_predictor_new(member, request, &call->scratch, &p, call->error));
    BF_TRY(check_drawable(&p, false, call->error));
    BF_TRY(BF_NEW(&call->scratch, normals, p.rank, call->error));
    uint64_t seed = bf_option_whole(call->options, "seed");
    for (size_t draw = 0; draw < draws; draw++) {
        const bf_member *node = bf_node_at_place(member, place_of_draw(seed, draw));
        const bf_weights *weights = bf_weights_in_use(node, request.from_prior);
        size_t shared = weights->plain.rows - 1;
        draw_normals(&p, seed, draw, normals);
        for (size_t k = 0; k < bf_member_coefficient_count(member); k++) {
            size_t t = bf_member_first_term(member) + k;
            const double *column = bf_at(weights->plain, 0, t);
            double weight =
                column[shared] + bf_simd()->dot(bf_min(p.rank, shared), column, normals);
            if (p.rank > 0 && bf_is_among_levels(weights->apart, t)) {
                weight += bf_own_sd(weights, t) * normals[shared + t - weights->apart.first];
            }
            output[k * draws + draw] = weight;
        }
    }
    return BF_OK;
}

bf_status bf_sample_weights(const bf_model *model, const bf_options *options, size_t draws,
                            double *weights, bf_error *error) {
    BF_TRY(BF_REQUIRE(model != NULL && weights != NULL, error));
    BF_TRY(bf_require_one_model(model, "drawing weights", error));
    bf_call call = bf_call_begin(options, error);
    return bf_call_end(&call, draw_weights(&call, bf_lead(model), draws, weights), NULL);
}
