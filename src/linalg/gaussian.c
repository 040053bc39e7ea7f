/* The public multivariate Gaussian. Everything goes through a pivoted Cholesky factor, so a
 * singular covariance needs no special case. */
#include "base/random.h"
#include "base/student.h"
#include "linalg/cholesky.h"
#include "linalg/orthogonal.h"
#include "linalg/runtime.h"
#include "linalg/semidefinite.h"
#include "simd/simd.h"

#include <math.h>

struct bf_gaussian {
    bf_arena arena;
    size_t dimension;
    double *mean;
    bf_matrix covariance; /* dense */
    double *magnitudes;   /* the variances before any conditioning, to judge rounding by */
    bf_root root;
    double log_determinant; /* within the support */
};

/* A construction in progress, and everything that it must release. */
typedef struct {
    bf_runtime runtime;
    bf_arena scratch;
    bf_gaussian *result;
} construction;

void bf_gaussian_free(bf_gaussian *gaussian) {
    if (gaussian != NULL) {
        bf_arena_free(&gaussian->arena);
    }
}

static bf_status allocate(size_t dimension, bf_gaussian **result, bf_error *error) {
    bf_arena arena = {0};
    BF_TRY(BF_NEW(&arena, *result, 1, error));
    bf_gaussian *gaussian = *result;
    *gaussian = (bf_gaussian){.arena = arena, .dimension = dimension};
    gaussian->covariance = bf_matrix_of(NULL, dimension, dimension);
    BF_TRY(BF_NEW(&gaussian->arena, gaussian->mean, dimension, error));
    BF_TRY(BF_NEW(&gaussian->arena, gaussian->magnitudes, dimension, error));
    return BF_NEW(&gaussian->arena, gaussian->covariance.data, dimension * dimension, error);
}

static bf_status factorise(bf_gaussian *gaussian, bf_arena *scratch, bf_error *error) {
    BF_TRY(bf_semidefinite_root(gaussian->covariance, gaussian->magnitudes, &gaussian->arena,
                                &gaussian->root, error));
    bf_matrix triangle = gaussian->root.factor;
    if (triangle.columns < triangle.rows) {
        double *work = NULL;
        BF_TRY(bf_matrix_new(triangle.rows, triangle.columns, scratch, &triangle, error));
        BF_TRY(BF_NEW(scratch, work, BF_QR_WORK * triangle.columns, error));
        bf_matrix_copy(gaussian->root.factor, triangle);
        bf_qr(triangle, work);
    }
    gaussian->log_determinant =
        bf_cholesky_log_determinant(bf_rows_of(triangle, 0, triangle.columns));
    return BF_OK;
}

static bf_status finish(construction *work, bf_status status, bf_gaussian **gaussian,
                        bf_error *error) {
    if (status == BF_OK) {
        status = factorise(work->result, &work->scratch, error);
    }
    if (status == BF_OK) {
        *gaussian = work->result;
    } else {
        bf_gaussian_free(work->result);
    }
    bf_arena_free(&work->scratch);
    bf_runtime_leave(work->runtime);
    return status;
}

static bf_status check_finite(const double *values, size_t count, const char *what,
                              bf_error *error) {
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(values[i])) {
            return BF_FAIL(error, BF_ERROR_DATA, "%s is not finite at index %zu", what, i);
        }
    }
    return BF_OK;
}

static bf_status copy_in(size_t dimension, const double *mean, const double *covariance,
                         construction *work, bf_error *error) {
    bf_matrix given = bf_matrix_of((double *)covariance, dimension, dimension);
    BF_TRY(check_finite(mean, dimension, "the mean", error));
    BF_TRY(bf_check_covariance(given, "the covariance", &work->scratch, error));
    BF_TRY(allocate(dimension, &work->result, error));
    bf_matrix_copy(given, work->result->covariance);
    bf_matrix_mirror(work->result->covariance);
    for (size_t i = 0; i < dimension; i++) {
        work->result->mean[i] = mean[i];
        work->result->magnitudes[i] = *bf_at(given, i, i);
    }
    return BF_OK;
}

bf_status bf_gaussian_new(size_t dimension, const double *mean, const double *covariance,
                          bf_gaussian **gaussian, bf_error *error) {
    BF_TRY(BF_REQUIRE(mean != NULL && covariance != NULL && gaussian != NULL, error));
    construction work = {.runtime = bf_runtime_enter(NULL)};
    return finish(&work, copy_in(dimension, mean, covariance, &work, error), gaussian, error);
}

/* The variables that `indices` leaves out, in order. */
static bf_status complement(const bf_gaussian *gaussian, size_t count, const size_t *indices,
                            bf_arena *scratch, size_t **others, bf_error *error) {
    bool *is_listed = NULL;
    BF_TRY(BF_NEW(scratch, is_listed, gaussian->dimension, error));
    BF_TRY(BF_NEW(scratch, *others, gaussian->dimension, error));
    for (size_t i = 0; i < count; i++) {
        if (indices[i] >= gaussian->dimension) {
            return BF_FAIL(error, BF_ERROR_USAGE, "index %zu is beyond a Gaussian of dimension %zu",
                           indices[i], gaussian->dimension);
        }
        if (is_listed[indices[i]]) {
            return BF_FAIL(error, BF_ERROR_USAGE, "index %zu is listed twice", indices[i]);
        }
        is_listed[indices[i]] = true;
    }
    for (size_t i = 0, found = 0; i < gaussian->dimension; i++) {
        if (!is_listed[i]) {
            (*others)[found++] = i;
        }
    }
    return BF_OK;
}

static bf_status select_variables(const bf_gaussian *gaussian, size_t count, const size_t *indices,
                                  construction *work, bf_error *error) {
    size_t *others = NULL;
    BF_TRY(complement(gaussian, count, indices, &work->scratch, &others, error));
    BF_TRY(allocate(count, &work->result, error));
    for (size_t j = 0; j < count; j++) {
        work->result->mean[j] = gaussian->mean[indices[j]];
        work->result->magnitudes[j] = gaussian->magnitudes[indices[j]];
        for (size_t i = 0; i < count; i++) {
            *bf_at(work->result->covariance, i, j) =
                *bf_at(gaussian->covariance, indices[i], indices[j]);
        }
    }
    return BF_OK;
}

bf_status bf_gaussian_marginal(const bf_gaussian *gaussian, size_t count, const size_t *indices,
                               bf_gaussian **marginal, bf_error *error) {
    BF_TRY(
        BF_REQUIRE(gaussian != NULL && (indices != NULL || count == 0) && marginal != NULL, error));
    construction work = {.runtime = bf_runtime_enter(NULL)};
    return finish(&work, select_variables(gaussian, count, indices, &work, error), marginal, error);
}

/* Solves x = mean + F z for z, the first `rank` values of `whitened`. False if there is none. */
static bool whiten(const bf_gaussian *gaussian, const double *x, double *whitened) {
    bf_matrix factor = gaussian->root.factor;
    bool is_supported = true;
    for (size_t i = 0; i < gaussian->dimension; i++) {
        size_t variable = gaussian->root.order[i];
        double rest = x[variable] - gaussian->mean[variable];
        for (size_t j = 0; j < bf_min(i, factor.columns); j++) {
            rest -= *bf_at(factor, i, j) * whitened[j];
        }
        if (i < factor.columns) {
            whitened[i] = rest / *bf_at(factor, i, i);
        } else {
            /* An sd that the factor dropped is at most about 1e-7 of the variable's. */
            is_supported &= fabs(rest) <=
                            1e-5 * sqrt(gaussian->magnitudes[variable]) + 1e-12 * fabs(x[variable]);
        }
    }
    return is_supported;
}

/* A difference of covariances can round to an indefinite matrix, but its root's square cannot. */
static bf_status remove_rounding(bf_gaussian *gaussian, bf_arena *scratch, bf_error *error) {
    bf_root root;
    bf_matrix ordered;
    BF_TRY(bf_semidefinite_root(gaussian->covariance, gaussian->magnitudes, scratch, &root, error));
    BF_TRY(bf_matrix_new(gaussian->dimension, root.factor.columns, scratch, &ordered, error));
    for (size_t j = 0; j < ordered.columns; j++) {
        for (size_t i = j; i < ordered.rows; i++) {
            *bf_at(ordered, root.order[i], j) = *bf_at(root.factor, i, j);
        }
    }
    bf_matrix_zero(gaussian->covariance);
    bf_add_square(1, ordered, BF_PLAIN, gaussian->covariance);
    bf_matrix_mirror(gaussian->covariance);
    return BF_OK;
}

/* With B = F F^T for the given variables and W = F^-1 C^T: N(a + W^T z, A - W^T W). */
static bf_status condition(const bf_gaussian *joint, const bf_gaussian *given,
                           const size_t *indices, const double *values, construction *work,
                           bf_error *error) {
    size_t rank = given->root.factor.columns;
    size_t remaining = joint->dimension - given->dimension;
    size_t *others = NULL;
    double *whitened = NULL;
    bf_matrix cross;
    BF_TRY(check_finite(values, given->dimension, "the condition", error));
    BF_TRY(complement(joint, given->dimension, indices, &work->scratch, &others, error));
    BF_TRY(BF_NEW(&work->scratch, whitened, rank, error));
    BF_TRY(bf_matrix_new(rank, remaining, &work->scratch, &cross, error));
    if (!whiten(given, values, whitened)) {
        return BF_FAIL(error, BF_ERROR_DATA,
                       "the values to condition on are impossible under their singular covariance");
    }
    BF_TRY(select_variables(joint, remaining, others, work, error));
    for (size_t j = 0; j < remaining; j++) {
        for (size_t i = 0; i < rank; i++) {
            *bf_at(cross, i, j) =
                *bf_at(joint->covariance, indices[given->root.order[i]], others[j]);
        }
    }
    bf_solve_lower(given->root.factor, BF_PLAIN, cross);
    bf_matrix covariance = work->result->covariance;
    bf_add_square(-1, cross, BF_TRANSPOSED, covariance);
    for (size_t j = 0; j < remaining; j++) {
        work->result->mean[j] += bf_simd()->dot(rank, bf_at(cross, 0, j), whitened);
    }
    return remove_rounding(work->result, &work->scratch, error);
}

bf_status bf_gaussian_conditional(const bf_gaussian *gaussian, size_t count, const size_t *indices,
                                  const double *values, bf_gaussian **conditional,
                                  bf_error *error) {
    BF_TRY(BF_REQUIRE((values != NULL || count == 0) && conditional != NULL, error));
    bf_gaussian *given = NULL;
    BF_TRY(bf_gaussian_marginal(gaussian, count, indices, &given, error));
    construction work = {.runtime = bf_runtime_enter(NULL)};
    bf_status status = condition(gaussian, given, indices, values, &work, error);
    bf_gaussian_free(given);
    return finish(&work, status, conditional, error);
}

bf_status bf_gaussian_log_density(const bf_gaussian *gaussian, const double *x, double *log_density,
                                  bf_error *error) {
    BF_TRY(BF_REQUIRE(gaussian != NULL && x != NULL && log_density != NULL, error));
    BF_TRY(check_finite(x, gaussian->dimension, "x", error));
    size_t rank = gaussian->root.factor.columns;
    bf_arena scratch = {0};
    double *whitened = NULL;
    BF_TRY(BF_NEW(&scratch, whitened, rank, error));
    *log_density = -INFINITY;
    if (whiten(gaussian, x, whitened)) {
        *log_density = -0.5 * ((double)rank * BF_LOG_TWO_PI + gaussian->log_determinant +
                               bf_simd()->dot(rank, whitened, whitened));
    }
    bf_arena_free(&scratch);
    return BF_OK;
}

bf_status bf_gaussian_sample(const bf_gaussian *gaussian, uint64_t seed, size_t draws,
                             double *values, bf_error *error) {
    BF_TRY(BF_REQUIRE(gaussian != NULL && values != NULL, error));
    size_t dimension = gaussian->dimension;
    bf_arena scratch = {0};
    double *work = NULL;
    BF_TRY(BF_NEW(&scratch, work, 2 * dimension, error));
    for (size_t draw = 0; draw < draws; draw++) {
        bf_random random = bf_random_start(seed, BF_STREAM_FUNCTION, draw);
        bf_random_normals(&random, gaussian->root.factor.columns, work);
        for (size_t i = 0; i < dimension; i++) {
            values[i * draws + draw] = gaussian->mean[i];
        }
        bf_root_add(&gaussian->root, work, work + dimension, values + draw, draws);
    }
    bf_arena_free(&scratch);
    return BF_OK;
}

size_t bf_gaussian_dimension(const bf_gaussian *gaussian) {
    return gaussian->dimension;
}

const double *bf_gaussian_mean(const bf_gaussian *gaussian) {
    return gaussian->mean;
}

const double *bf_gaussian_covariance(const bf_gaussian *gaussian) {
    return gaussian->covariance.data;
}
