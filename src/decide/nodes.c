#include "decide/nodes.h"

#include "model/by.h"
#include "predict/joint.h"

#include <math.h>

static bf_status add_node(const bf_member *node, double weight, size_t capacity, bf_arena *arena,
                          bf_nodes *nodes, bf_error *error) {
    if (nodes->count > 0 && nodes->predictors[nodes->count - 1].member == node) {
        nodes->weights[nodes->count - 1] += weight;
        return BF_OK;
    }
    bf_predictor_request request = {.capacity = capacity, .wants_spread = true};
    nodes->weights[nodes->count] = weight;
    return bf_predictor_new(node, request, arena, &nodes->predictors[nodes->count++], error);
}

bf_status bf_nodes_new(const bf_model *model, const double *weights, size_t most, size_t capacity,
                       bf_arena *arena, bf_nodes *nodes, bf_error *error) {
    size_t total = 0;
    for (size_t m = 0; m < model->member_count; m++) {
        total += bf_node_count(model->members[m]);
    }
    *nodes = (bf_nodes){0};
    BF_TRY(BF_NEW(arena, nodes->weights, bf_min(total, most), error));
    BF_TRY(BF_NEW(arena, nodes->predictors, bf_min(total, most), error));
    for (size_t k = 0; total > most && k < most; k++) {
        const bf_member *node = bf_model_node_at(model, weights, ((double)k + 0.5) / (double)most);
        BF_TRY(add_node(node, 1 / (double)most, capacity, arena, nodes, error));
    }
    for (size_t m = 0; total <= most && m < model->member_count; m++) {
        const bf_member *member = model->members[m];
        for (size_t k = 0; k < bf_node_count(member); k++) {
            BF_TRY(add_node(bf_node_at(member, k), weights[m] * bf_node_weight(member, k), capacity,
                            arena, nodes, error));
        }
    }
    return BF_OK;
}

bf_status bf_require_posterior(const bf_model *model, const char *what, bf_error *error) {
    const bf_member *lead = bf_lead(model);
    BF_TRY(bf_require_one_model(model, what, error));
    if (bf_model_row_count(model) == 0) {
        return BF_FAIL(error, BF_ERROR_USAGE, "%s needs a model that was fitted to rows", what);
    }
    if (bf_member_plugs_in(lead)) {
        return BF_FAIL(error, BF_ERROR_DATA,
                       "%s needs to know how uncertain the coefficients are, which --estimate mle "
                       "and map leave out; for least squares, fit with --prior flat instead",
                       what);
    }
    if (!(lead->posterior.degrees > 0)) {
        return BF_FAIL(error, BF_ERROR_DATA,
                       "%s needs more rows than coefficients under a flat prior", what);
    }
    return BF_OK;
}

bf_status bf_run_jointly(bf_predictor *predictor, const bf_block *points, bf_matrix covariance,
                         bf_error *error) {
    BF_TRY(bf_predictor_run(predictor, points, BF_WHOLE_VIEW, true, error));
    bf_matrix_zero(covariance);
    BF_TRY(bf_predictor_process_covariance(predictor, points->inputs, covariance, error));
    bf_matrix_mirror(covariance);
    return BF_OK;
}

static bf_status draw_normals(size_t rows, size_t columns, bf_random *random, bf_arena *arena,
                              bf_matrix *normals, bf_error *error) {
    BF_TRY(bf_matrix_new(rows, columns, arena, normals, error));
    for (size_t k = 0; k < columns; k++) {
        bf_random_normals(random, rows, bf_at(*normals, 0, k));
    }
    return BF_OK;
}

/* Adds a draw of g to each column. */
static bf_status add_process(bf_predictor *predictor, const bf_block *points, bf_random *random,
                             bf_arena *arena, bf_matrix draws, bf_error *error) {
    size_t count = draws.rows;
    bf_matrix normals;
    bf_matrix pivoted;
    bf_root root;
    BF_TRY(bf_process_root(predictor, points->inputs, arena, &root, error));
    if (root.factor.columns == 0) {
        return BF_OK;
    }
    BF_TRY(draw_normals(root.factor.columns, draws.columns, random, arena, &normals, error));
    BF_TRY(bf_matrix_new(count, draws.columns, arena, &pivoted, error));
    bf_multiply(1, root.factor, BF_PLAIN, normals, BF_PLAIN, 0, pivoted);
    for (size_t k = 0; k < draws.columns; k++) {
        for (size_t i = 0; i < count; i++) {
            *bf_at(draws, root.order[i], k) += *bf_at(pivoted, i, k);
        }
    }
    return BF_OK;
}

static bf_status draw_departures(bf_predictor *predictor, const bf_block *points, bf_random *random,
                                 bf_arena *arena, bf_matrix departures, bf_error *error) {
    bf_matrix first = {departures.data, departures.rows, (departures.columns + 1) / 2,
                       2 * departures.stride};
    bf_matrix normals;
    BF_TRY(bf_predictor_run(predictor, points, BF_WHOLE_VIEW, true, error));
    BF_TRY(draw_normals(predictor->rank, first.columns, random, arena, &normals, error));
    bf_matrix_zero(departures);
    bf_multiply(1, bf_part(predictor->loadings, 0, 0, predictor->rank, first.rows), BF_TRANSPOSED,
                normals, BF_PLAIN, 0, first);
    BF_TRY(add_process(predictor, points, random, arena, first, error));
    for (size_t k = 1; k < departures.columns; k += 2) {
        bf_simd()->add_scaled(first.rows, -1, bf_at(departures, 0, k - 1), bf_at(departures, 0, k));
    }
    return BF_OK;
}

bf_status bf_draw_departures(bf_predictor *predictor, const bf_block *points, bf_random *random,
                             bf_matrix departures, bf_error *error) {
    bf_arena arena = {0};
    bf_status status = draw_departures(predictor, points, random, &arena, departures, error);
    bf_arena_free(&arena);
    return status;
}

/* By the trapezoid rule, which errs by 0.002 of the noise at a bound. */
static double mean_within_bounds(const bf_likelihood *likelihood, double value, double noise) {
    static const double STEP = 0.25;
    static const int STEPS = 16; /* on each side */
    double sum = 0;
    double total = 0;
    for (int k = 0; k <= STEPS; k++) {
        double weight = exp(-0.5 * pow(k * STEP, 2)) / (k == 0 ? 2 : 1);
        for (int side = -1; side <= 1; side += 2) {
            double target = bf_likelihood_unwarp(likelihood, value + side * k * STEP * noise);
            sum += weight * (target < likelihood->bounds.low    ? likelihood->bounds.low
                             : target > likelihood->bounds.high ? likelihood->bounds.high
                                                                : target);
            total += weight;
        }
    }
    return sum / total;
}

double bf_expected_target(const bf_predictor *predictor, const bf_block *points, size_t i,
                          double value) {
    const bf_likelihood *likelihood = &predictor->member->likelihood;
    bf_likelihood_traits traits = bf_traits_of(likelihood);
    if (!traits.has_bounds && !bf_is_warped(likelihood)) {
        return bf_likelihood_from_scale(likelihood, value);
    }
    double noise = predictor->noise *
                   bf_noise_factor(&predictor->member->gp->problem.noise_shape, points->inputs, i);
    if (traits.has_bounds) {
        return mean_within_bounds(likelihood, value, noise);
    }
    /* A warp is smooth, so the three-point Gauss-Hermite rule averages the noise well enough. */
    double step = sqrt(3) * noise;
    return (bf_likelihood_unwarp(likelihood, value - step) +
            4 * bf_likelihood_unwarp(likelihood, value) +
            bf_likelihood_unwarp(likelihood, value + step)) /
           6;
}

double bf_standard_quantile(double probability, double degrees) {
    return isinf(degrees) ? bf_z_score_of_tail(probability, -1, -INFINITY)
                          : copysign(bf_student_half_width(fabs(2 * probability - 1), degrees),
                                     probability - 0.5);
}

double bf_sorted_quantile(const double *values, size_t count, double probability) {
    double place = fmax(0, fmin(probability * (double)count - 0.5, (double)count - 1));
    size_t below = (size_t)place;
    size_t above = bf_min(below + 1, count - 1);
    return values[below] + (place - (double)below) * (values[above] - values[below]);
}
