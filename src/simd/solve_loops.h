/* Forward substitution in which every column takes the same steps in the same order, whatever
 * others are solved with it. A variance is a small difference of such results, so with BLAS, whose
 * order depends on the shape, a point alone and in a batch would differ in the eighth digit. */
#ifndef BF_SIMD_SOLVE_LOOPS_H
#define BF_SIMD_SOLVE_LOOPS_H

#include "simd/vector.h"

#define UNROLLED _Pragma("GCC unroll 24")

/* A tile of b stays in registers while a panel of L, which fits the first cache, passes over it. */
enum {
    SOLVE_VECTORS = 3,
    SOLVE_ROWS = SOLVE_VECTORS * LANES,
    SOLVE_COLUMNS = REGISTERS / 4,
    SOLVE_DEPTH = LANES == 8 ? 144 : 240,
    UNPACKED_DEPTH = 24
};

/* The part of L that one band of SOLVE_ROWS rows takes in at a time. */
typedef struct {
    const double *panel;
    size_t stride;
    size_t depth;
    bool ends_band; /* the panel reaches the diagonal, and the rest is set */
    double inverses[SOLVE_ROWS];
    double multipliers[SOLVE_ROWS][SOLVE_ROWS]; /* by column: -L[i][k] / L[k][k] for i > k, or 0 */
} band_step;

static void load_diagonal(const double *lower, size_t stride, band_step *step) {
    memset(step->multipliers, 0, sizeof step->multipliers);
    for (size_t k = 0; k < SOLVE_ROWS; k++, lower += stride) {
        double inverse = step->inverses[k] = 1 / lower[k];
        for (size_t i = k + 1; i < SOLVE_ROWS; i++) {
            step->multipliers[k][i] = -inverse * lower[i];
        }
    }
}

INLINE void end_band(size_t columns, const band_step *step, vec tile[][SOLVE_VECTORS]) {
    UNROLLED for (size_t k = 0; k + 1 < SOLVE_ROWS; k++) {
        UNROLLED for (size_t j = 0; j < columns; j++) {
            vec pivot = vec_of(tile[j][k / LANES][k % LANES]);
            UNROLLED for (size_t v = (k + 1) / LANES; v < SOLVE_VECTORS; v++) {
                tile[j][v] =
                    multiply_add(load(step->multipliers[k] + v * LANES), pivot, tile[j][v]);
            }
        }
    }
    UNROLLED for (size_t j = 0; j < columns; j++) {
        UNROLLED for (size_t v = 0; v < SOLVE_VECTORS; v++) {
            tile[j][v] *= load(step->inverses + v * LANES);
        }
    }
}

/* band -= panel solved. The tile holds the negative, so that the inner loop only adds. */
INLINE void step_tile(size_t columns, const band_step *step, const double *solved, double *band,
                      size_t stride) {
    vec tile[SOLVE_COLUMNS][SOLVE_VECTORS];
    UNROLLED for (size_t j = 0; j < columns; j++) {
        UNROLLED for (size_t v = 0; v < SOLVE_VECTORS; v++) {
            tile[j][v] = -load(band + j * stride + v * LANES);
            __builtin_prefetch(band + j * stride + v * LANES + SOLVE_ROWS, 1, 2);
        }
    }
    const double *panel = step->panel;
    for (size_t k = 0; k < step->depth; k++, panel += step->stride) {
        UNROLLED for (size_t j = 0; j < columns; j++) {
            vec known = vec_of(solved[j * stride + k]);
            UNROLLED for (size_t v = 0; v < SOLVE_VECTORS; v++) {
                tile[j][v] = multiply_add(load(panel + v * LANES), known, tile[j][v]);
            }
        }
    }
    if (step->ends_band) {
        end_band(columns, step, tile);
    }
    UNROLLED for (size_t j = 0; j < columns; j++) {
        UNROLLED for (size_t v = 0; v < SOLVE_VECTORS; v++) {
            store(band + j * stride + v * LANES, vec_of(0) - tile[j][v]);
        }
    }
}

static void step_band(band_step *step, size_t count, const double *solved, double *band,
                      size_t stride) {
    vec packed[SOLVE_DEPTH][SOLVE_VECTORS];
    size_t j = 0;
    if (count >= SOLVE_COLUMNS) {
        for (size_t k = 0; k < step->depth; k++) {
            memcpy(packed[k], step->panel + k * step->stride, sizeof packed[k]);
        }
        step->panel = (const double *)packed;
        step->stride = SOLVE_ROWS;
    }
    for (; j + SOLVE_COLUMNS <= count; j += SOLVE_COLUMNS) {
        step_tile(SOLVE_COLUMNS, step, solved + j * stride, band + j * stride, stride);
    }
    for (; j < count; j++) {
        step_tile(1, step, solved + j * stride, band + j * stride, stride);
    }
    step->panel = NULL;
}

static void solve_head(size_t size, const double *lower, size_t lower_stride, size_t count,
                       double *b, size_t stride) {
    for (size_t k = 0; k < size; k++, lower += lower_stride) {
        for (size_t j = 0; j < count; j++) {
            double *x = b + j * stride;
            double known = x[k] /= lower[k];
            for (size_t i = k + 1; i < size; i++) {
                x[i] -= lower[i] * known;
            }
        }
    }
}

/* The rows that fill no band come first. */
static void solve_lower(size_t size, const double *lower, size_t lower_stride, size_t count,
                        double *b, size_t stride) {
    size_t head = size % SOLVE_ROWS;
    size_t depth = count >= SOLVE_COLUMNS ? SOLVE_DEPTH : UNPACKED_DEPTH;
    band_step step;
    solve_head(head, lower, lower_stride, count, b, stride);
    for (size_t left = 0, right = head; left < size; left = right, right += depth) {
        for (size_t top = left > head ? left : head; top < size; top += SOLVE_ROWS) {
            step.panel = lower + top + left * lower_stride;
            step.stride = lower_stride;
            step.ends_band = top < right;
            step.depth = (step.ends_band ? top : right) - left;
            if (step.ends_band) {
                load_diagonal(lower + top + top * lower_stride, lower_stride, &step);
            }
            step_band(&step, count, b + left, b + top, stride);
        }
    }
}

#endif
