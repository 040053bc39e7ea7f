#include "linalg/semidefinite.h"

#include "linalg/cholesky.h"
#include "linalg/lapack.h"
#include "simd/simd.h"

#include <float.h>
#include <math.h>

/* What a caller's own rounding may do to a correlation. A posterior covariance is a small
 * difference of large numbers, so this is far above the precision of a double. */
static const double SLACK = 1e-6;

/* The lower triangle of the covariance over sds that are 1 where they would be 0. */
static bf_status correlation_of(bf_matrix covariance, const double *variances, bf_arena *arena,
                                bf_matrix *correlation, double **sds, bf_error *error) {
    size_t size = covariance.rows;
    BF_TRY(bf_matrix_new(size, size, arena, correlation, error));
    BF_TRY(BF_NEW(arena, *sds, size, error));
    for (size_t i = 0; i < size; i++) {
        double variance = variances != NULL ? variances[i] : *bf_at(covariance, i, i);
        (*sds)[i] = variance > 0 ? sqrt(variance) : 1;
    }
    for (size_t j = 0; j < size; j++) {
        for (size_t i = j; i < size; i++) {
            *bf_at(*correlation, i, j) = *bf_at(covariance, i, j) / (*sds)[i] / (*sds)[j];
        }
    }
    return BF_OK;
}

/* Past the true rank of a slightly indefinite matrix, tiny pivots would divide larger errors. So
 * stop at the first column that explains more than all of some variance. `explained` has room for
 * a value per row. */
static size_t sound_rank(bf_matrix factor, double *explained) {
    bf_matrix_zero(bf_matrix_of(explained, factor.rows, 1));
    for (size_t j = 0; j < factor.columns; j++) {
        for (size_t i = j; i < factor.rows; i++) {
            explained[i] += pow(*bf_at(factor, i, j), 2);
            if (explained[i] > 1 + 10 * SLACK) {
                return j;
            }
        }
    }
    return factor.columns;
}

bf_status bf_semidefinite_root(bf_matrix covariance, const double *magnitudes, bf_arena *arena,
                               bf_root *root, bf_error *error) {
    size_t size = covariance.rows;
    double *sds = NULL;
    double *work = NULL;
    int *pivots = NULL;
    BF_TRY(correlation_of(covariance, magnitudes, arena, &root->factor, &sds, error));
    BF_TRY(BF_NEW(arena, root->order, size, error));
    BF_TRY(BF_NEW(arena, work, 2 * size, error));
    BF_TRY(BF_NEW(arena, pivots, size, error));
    double tolerance = 4 * DBL_EPSILON * (double)(size + 1);
    int rank = 0;
    dpstrf_("L", INT(size), root->factor.data, STRIDE(root->factor), pivots, &rank, &tolerance,
            work, &(int){0}, 1);
    /* dpstrf takes its first pivot however small it is. */
    bool is_zero = rank > 0 && pow(root->factor.data[0], 2) <= tolerance;
    root->factor.columns = is_zero ? 0 : (size_t)rank;
    root->factor.columns = sound_rank(root->factor, work);
    for (size_t i = 0; i < size; i++) {
        root->order[i] = (size_t)pivots[i] - 1;
    }
    for (size_t j = 0; j < root->factor.columns; j++) {
        for (size_t i = j; i < size; i++) {
            *bf_at(root->factor, i, j) *= sds[root->order[i]];
        }
    }
    return BF_OK;
}

void bf_root_add(const bf_root *root, const double *z, double *work, double *values,
                 size_t stride) {
    bf_matrix factor = root->factor;
    bf_matrix_zero(bf_matrix_of(work, factor.rows, 1));
    for (size_t j = 0; j < factor.columns; j++) {
        bf_simd()->add_scaled(factor.rows - j, z[j], bf_at(factor, j, j), work + j);
    }
    for (size_t i = 0; i < factor.rows; i++) {
        values[root->order[i] * stride] += work[i];
    }
}

static bf_status check_entry(bf_matrix covariance, size_t i, size_t j, const char *what,
                             bf_error *error) {
    double entry = *bf_at(covariance, i, j);
    double mirrored = *bf_at(covariance, j, i);
    if (!isfinite(entry) || !isfinite(mirrored)) {
        return BF_FAIL(error, BF_ERROR_DATA, "%s is not finite between variables %zu and %zu", what,
                       j + 1, i + 1);
    }
    double largest = sqrt(*bf_at(covariance, i, i)) * sqrt(*bf_at(covariance, j, j));
    if (fabs(entry - mirrored) > SLACK * largest) {
        return BF_FAIL(error, BF_ERROR_DATA,
                       "%s is not symmetric: entry (%zu, %zu) is %.12g but (%zu, %zu) is %.12g",
                       what, j + 1, i + 1, entry, i + 1, j + 1, mirrored);
    }
    if (!(fabs(entry) <= (1 + SLACK) * largest)) {
        return BF_FAIL(
            error, BF_ERROR_DATA,
            "%s is indefinite, not positive semi-definite: entry (%zu, %zu) is %.12g, %s", what,
            j + 1, i + 1, entry, i == j ? "a negative variance" : "a correlation beyond 1");
    }
    return BF_OK;
}

bf_status bf_check_covariance(bf_matrix covariance, const char *what, bf_arena *scratch,
                              bf_error *error) {
    size_t size = covariance.rows;
    for (size_t i = 0; i < size; i++) {
        for (size_t j = i + 1; j-- > 0;) {
            BF_TRY(check_entry(covariance, i, j, what, error));
        }
    }
    bf_matrix correlation;
    double *sds = NULL;
    BF_TRY(correlation_of(covariance, NULL, scratch, &correlation, &sds, error));
    for (size_t i = 0; i < size; i++) {
        *bf_at(correlation, i, i) += 2 * SLACK;
    }
    if (!bf_cholesky(correlation)) {
        return BF_FAIL(error, BF_ERROR_DATA,
                       "%s is indefinite, not positive semi-definite: it has a negative eigenvalue",
                       what);
    }
    return BF_OK;
}
