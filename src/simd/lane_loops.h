/* Small linear algebra on BF_PAD matrices at once, one in each lane. simd.h says what each loop
 * computes. */
#ifndef BF_SIMD_LANE_LOOPS_H
#define BF_SIMD_LANE_LOOPS_H

#include "simd/vector.h"

enum {
    BLOCK = BF_LANE_BLOCK,
    PANEL = 24,           /* a square of so many entries fills most of the nearest cache */
    SWEPT = REGISTERS / 8 /* columns whose sums fit in the registers beside a block's rows */
};

static const double LEAST_LANE_PIVOT = 1e-14;

/* The block of rows at column `left`, less their products with a block of the factor over the
 * columns from `start` to `end`. */
INLINE void reduce_block(const double *rows, const double *factor, size_t stride, size_t left,
                         size_t start, size_t end, vec block[BLOCK][BLOCK]) {
    for (size_t first = 0; first < BLOCK; first += SWEPT) {
        vec sums[BLOCK][SWEPT];
        for (size_t r = 0; r < BLOCK; r++) {
            for (size_t c = 0; c < SWEPT; c++) {
                sums[r][c] = -load(rows + r * stride + (left + first + c) * BF_PAD);
            }
        }
        for (size_t k = start * BF_PAD; k < end * BF_PAD; k += BF_PAD) {
            for (size_t r = 0; r < BLOCK; r++) {
                vec own = load(rows + r * stride + k);
                for (size_t c = 0; c < SWEPT; c++) {
                    sums[r][c] =
                        multiply_add(own, load(factor + (first + c) * stride + k), sums[r][c]);
                }
            }
        }
        for (size_t r = 0; r < BLOCK; r++) {
            for (size_t c = 0; c < SWEPT; c++) {
                block[r][first + c] = -sums[r][c];
            }
        }
    }
}

/* Solves a block of rows against the factor's rows from `start` to `end`. It is reduced by the
 * earlier ones already. */
static void solve_rows(const double *factor, size_t stride, size_t start, size_t end,
                       double *rows) {
    for (size_t left = start; left < end; left += BLOCK) {
        const double *corner = factor + left * stride + left * BF_PAD;
        vec block[BLOCK][BLOCK];
        reduce_block(rows, factor + left * stride, stride, left, start, left, block);
#pragma GCC unroll 4
        for (size_t c = 0; c < BLOCK; c++) {
#pragma GCC unroll 4
            for (size_t r = 0; r < BLOCK; r++) {
                for (size_t k = 0; k < c; k++) {
                    block[r][c] = multiply_add(block[r][k], -load(corner + c * stride + k * BF_PAD),
                                               block[r][c]);
                }
                block[r][c] *= load(corner + c * stride + c * BF_PAD);
                store(rows + r * stride + (left + c) * BF_PAD, block[r][c]);
            }
        }
    }
}

static void factor_corner(double *rows, size_t stride, size_t start, size_t left) {
    double *corner = rows + left * BF_PAD;
    vec block[BLOCK][BLOCK];
    reduce_block(rows, rows, stride, left, start, left, block);
    for (size_t c = 0; c < BLOCK; c++) {
        for (size_t r = c; r < BLOCK; r++) {
            double *entry = corner + r * stride + c * BF_PAD;
            vec value = block[r][c];
            for (size_t k = 0; k < c; k++) {
                value = multiply_add(block[r][k], -block[c][k], value);
            }
            if (r == c) {
                vec margin = value - vec_of(LEAST_LANE_PIVOT) * load(entry);
                block[c][c] = vec_of(1) / vec_sqrt(where_positive(margin, value));
            } else {
                block[r][c] = value * block[c][c];
            }
            store(entry, block[r][c]);
        }
    }
}

/* Reduces a panel of rows, in its columns from `first` on, by the PANEL columns before those. The
 * blocks on the diagonal are left whole, since their pivots are judged against them. */
static void reduce_panel(double *matrix, size_t stride, size_t top, size_t bottom, size_t first) {
    for (size_t left = first; left < bottom; left += BLOCK) {
        for (size_t row = top > left ? top : left + BLOCK; row < bottom; row += BLOCK) {
            double *rows = matrix + row * stride;
            vec block[BLOCK][BLOCK];
            reduce_block(rows, matrix + left * stride, stride, left, first - PANEL, first, block);
            for (size_t r = 0; r < BLOCK; r++) {
                for (size_t c = 0; c < BLOCK; c++) {
                    store(rows + r * stride + (left + c) * BF_PAD, block[r][c]);
                }
            }
        }
    }
}

/* A large factor outgrows the caches, so it is read once for each panel of rows, and the part of
 * the panel in use stays in the nearest cache. The sums keep their order. */
static void lane_cholesky(size_t size, double *matrix, size_t stride) {
    for (double *lanes = matrix; lanes < matrix + BF_PAD; lanes += LANES) {
        for (size_t top = 0; top < size; top += PANEL) {
            size_t bottom = top + PANEL < size ? top + PANEL : size;
            for (size_t start = 0; start < top; start += PANEL) {
                for (size_t row = top; row < bottom; row += BLOCK) {
                    solve_rows(lanes, stride, start, start + PANEL, lanes + row * stride);
                }
                reduce_panel(lanes, stride, top, bottom, start + PANEL);
            }
            for (size_t row = top; row < bottom; row += BLOCK) {
                solve_rows(lanes, stride, top, row, lanes + row * stride);
                factor_corner(lanes + row * stride, stride, 0, row);
            }
        }
    }
}

static void lane_solve(size_t size, const double *factor, size_t stride, size_t count,
                       double *rows) {
    for (size_t lane = 0; lane < BF_PAD; lane += LANES) {
        for (size_t top = 0; top < count; top += BLOCK) {
            solve_rows(factor + lane, stride, 0, size, rows + lane + top * stride);
        }
    }
}

static void lane_solve_back(size_t size, const double *factor, size_t stride,
                            double *restrict weights) {
    for (size_t lane = 0; lane < BF_PAD; lane += LANES) {
        for (size_t i = size; i-- > 0;) {
            const double *row = factor + i * stride + lane;
            vec own = load(weights + i * BF_PAD + lane) * load(row + i * BF_PAD);
            store(weights + i * BF_PAD + lane, own);
            for (size_t k = 0; k < i * BF_PAD; k += BF_PAD) {
                store(weights + k + lane,
                      multiply_add(-own, load(row + k), load(weights + k + lane)));
            }
        }
    }
}

static void lane_multiply(size_t top, size_t rows, size_t left, const double *tile,
                          const double *restrict x, double *restrict y) {
    for (size_t lane = 0; lane < BF_PAD; lane += LANES) {
        vec own[BLOCK];
        vec mirrored[BLOCK];
        for (size_t c = 0; c < BLOCK; c++) {
            own[c] = load(x + (left + c) * BF_PAD + lane);
            mirrored[c] = vec_of(0);
        }
        for (size_t i = 0; i < rows; i++) {
            size_t at = (top + i) * BF_PAD + lane;
            vec weight = top + i < left ? load(x + at) : vec_of(0);
            vec sum = load(y + at);
            for (size_t c = 0; c < BLOCK; c++) {
                vec entry = load(tile + (c * rows + i) * BF_PAD + lane);
                sum = multiply_add(entry, own[c], sum);
                mirrored[c] = multiply_add(entry, weight, mirrored[c]);
            }
            store(y + at, sum);
        }
        for (size_t c = 0; c < BLOCK; c++) {
            double *entry = y + (left + c) * BF_PAD + lane;
            store(entry, load(entry) + mirrored[c]);
        }
    }
}

static void lane_dot(size_t size, const double *a, const double *b, double *sums) {
    for (size_t lane = 0; lane < BF_PAD; lane += LANES) {
        vec sum = vec_of(0);
        for (size_t k = lane; k < size * BF_PAD; k += BF_PAD) {
            sum = multiply_add(load(a + k), load(b + k), sum);
        }
        store(sums + lane, sum);
    }
}

static void leaf_distances(size_t dimensions, const double *leaf, const double *point,
                           const double *caps, double *restrict squares) {
    vec sums[BF_LEAF_SIZE / LANES] = {0};
    for (size_t d = 0; d < dimensions; d++, leaf += BF_LEAF_SIZE) {
        for (size_t k = 0; k < BF_LEAF_SIZE / LANES; k++) {
            vec delta = load(leaf + k * LANES) - vec_of(point[d]);
            sums[k] += vec_min(delta * delta, vec_of(caps[d]));
        }
    }
    for (size_t k = 0; k < BF_LEAF_SIZE / LANES; k++) {
        store(squares + k * LANES, sums[k]);
    }
}

static uint32_t leaf_matches(const double *squares, bf_range range, const uint32_t *ranks,
                             uint32_t before) {
    uint32_t bits = 0;
    for (uint32_t i = 0; i < BF_LEAF_SIZE; i++) {
        uint32_t matches =
            (squares[i] >= range.low) & (squares[i] <= range.high) & (ranks[i] < before);
        bits |= matches << i;
    }
    return bits;
}

#endif
