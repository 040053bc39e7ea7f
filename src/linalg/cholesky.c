/* Tile algorithms (Buttari, Langou, Kurzak and Dongarra, 2009): each step is a serial BLAS call
 * on square tiles, and OpenMP runs it as soon as the tiles that it reads are ready. */
#include "linalg/cholesky.h"

#include "base/threads.h"
#include "linalg/lapack.h"

#include <math.h>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

typedef struct {
    bf_matrix matrix;
    size_t width;
    size_t count;
    bool *failed;
} tiling;

static bf_matrix tile_at(tiling tiles, size_t i, size_t j) {
    size_t top = i * tiles.width;
    size_t left = j * tiles.width;
    return bf_part(tiles.matrix, top, left, bf_min(tiles.width, tiles.matrix.rows - top),
                   bf_min(tiles.width, tiles.matrix.rows - left));
}

/* Short length scales breed subnormal numbers, which some CPUs take 100 times longer over. */
static unsigned flush_subnormals(void) {
#if defined(__x86_64__)
    unsigned mode = _MM_GET_FLUSH_ZERO_MODE();
    _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
    return mode;
#else
    return 0;
#endif
}

static void restore_subnormals(unsigned mode) {
#if defined(__x86_64__)
    _MM_SET_FLUSH_ZERO_MODE(mode);
#else
    (void)mode;
#endif
}

/* b = L b, or L^T b. */
static void multiply_left(bf_matrix lower, const char *form, bf_matrix b) {
    dtrmm_("L", "L", form, "N", INT(b.rows), INT(b.columns), REAL(1), lower.data, STRIDE(lower),
           b.data, STRIDE(b), 1, 1, 1, 1);
}

/* Queues c += scale a b. On the diagonal a and b are one tile, and only half of c is needed. */
static void queue_product(double scale, bf_matrix a, bf_form a_form, bf_matrix b, bf_form b_form,
                          bf_matrix c) {
#pragma omp task depend(in : a.data[0], b.data[0]) depend(inout : c.data[0])
    if (a.data == b.data) {
        bf_add_square(scale, a, a_form, c);
    } else {
        bf_multiply(scale, a, a_form, b, b_form, 1, c);
    }
}

static void queue_factor(tiling tiles) {
    for (size_t k = 0; k < tiles.count; k++) {
        bf_matrix pivot = tile_at(tiles, k, k);
#pragma omp task depend(inout : pivot.data[0])
        {
            int info = 0;
            dpotrf_("L", INT(pivot.rows), pivot.data, STRIDE(pivot), &info, 1);
            *tiles.failed |= info != 0; /* the pivots' tasks run one after another */
        }
        for (size_t i = k + 1; i < tiles.count; i++) {
            bf_matrix tile = tile_at(tiles, i, k);
#pragma omp task depend(in : pivot.data[0]) depend(inout : tile.data[0])
            bf_solve_right(1, pivot, BF_TRANSPOSED, tile);
        }
        for (size_t j = k + 1; j < tiles.count; j++) {
            for (size_t i = j; i < tiles.count; i++) {
                queue_product(-1, tile_at(tiles, i, k), BF_PLAIN, tile_at(tiles, j, k),
                              BF_TRANSPOSED, tile_at(tiles, i, j));
            }
        }
    }
}

/* Queues the product of the pivot, or its transpose, with each tile to its left. */
static void queue_row_products(tiling tiles, size_t k, const char *form) {
    bf_matrix pivot = tile_at(tiles, k, k);
    for (size_t j = 0; j < k; j++) {
        bf_matrix tile = tile_at(tiles, k, j);
#pragma omp task depend(in : pivot.data[0]) depend(inout : tile.data[0])
        multiply_left(pivot, form, tile);
    }
}

static void queue_triangle_inverse(tiling tiles) {
    for (size_t k = 0; k < tiles.count; k++) {
        bf_matrix pivot = tile_at(tiles, k, k);
        for (size_t i = k + 1; i < tiles.count; i++) {
            bf_matrix tile = tile_at(tiles, i, k);
#pragma omp task depend(in : pivot.data[0]) depend(inout : tile.data[0])
            bf_solve_right(-1, pivot, BF_PLAIN, tile);
            for (size_t j = 0; j < k; j++) {
                queue_product(1, tile, BF_PLAIN, tile_at(tiles, k, j), BF_PLAIN,
                              tile_at(tiles, i, j));
            }
        }
#pragma omp task depend(inout : pivot.data[0])
        dtrtri_("L", "N", INT(pivot.rows), pivot.data, STRIDE(pivot), &(int){0}, 1, 1);
        queue_row_products(tiles, k, "N");
    }
}

/* With X = L^-1, the inverse is X^T X. */
static void queue_inverse(tiling tiles) {
    queue_triangle_inverse(tiles);
    for (size_t k = 0; k < tiles.count; k++) {
        for (size_t j = 0; j < k; j++) {
            for (size_t i = j; i < k; i++) {
                queue_product(1, tile_at(tiles, k, i), BF_TRANSPOSED, tile_at(tiles, k, j),
                              BF_PLAIN, tile_at(tiles, i, j));
            }
        }
        queue_row_products(tiles, k, "T");
        bf_matrix pivot = tile_at(tiles, k, k);
#pragma omp task depend(inout : pivot.data[0])
        dlauum_("L", INT(pivot.rows), pivot.data, STRIDE(pivot), &(int){0}, 1);
    }
}

/* Wide tiles multiply faster, and narrow ones share out better. The kernels of OpenBLAS work in
 * steps of 8 or 12, so the width is a multiple of both. */
static size_t tile_width(size_t size, size_t threads) {
    size_t usual = bf_max(48, bf_min(384, (size_t)(4 * sqrt((double)size))));
    return bf_round_up(bf_max(usual, bf_min(768, size / (4 * bf_max(2, threads)))), 24);
}

static bool run_tiled(bf_matrix matrix, void (*queue)(tiling)) {
    bool failed = false;
    size_t threads = (size_t)bf_threads_for_matrix(matrix.rows, pow((double)matrix.rows, 3) / 6);
    size_t width = tile_width(matrix.rows, threads);
    tiling tiles = {matrix, width, (matrix.rows + width - 1) / width, &failed};
    size_t busy = bf_max(1, tiles.count * tiles.count / 4); /* more would find no ready tile */
    size_t team = bf_min(busy, threads);
#pragma omp parallel num_threads((int)team)
    {
        unsigned mode = flush_subnormals();
        /* Not `single`: libgomp leaks the dependencies that any other thread queues. */
        if (bf_thread_index() == 0) {
            queue(tiles);
        }
#pragma omp barrier
        restore_subnormals(mode);
    }
    return !failed;
}

bool bf_cholesky(bf_matrix matrix) {
    /* Some builds of dpotrf let NaN through. */
    return run_tiled(matrix, queue_factor) && isfinite(bf_cholesky_log_determinant(matrix));
}

void bf_invert_lower(bf_matrix lower) {
    run_tiled(lower, queue_triangle_inverse);
}

void bf_cholesky_invert(bf_matrix lower) {
    run_tiled(lower, queue_inverse);
}

void bf_cholesky_solve(bf_matrix lower, bf_matrix b) {
    bf_solve_lower(lower, BF_PLAIN, b);
    bf_solve_lower(lower, BF_TRANSPOSED, b);
}

double bf_cholesky_log_determinant(bf_matrix lower) {
    double sum = 0;
    for (size_t i = 0; i < lower.rows; i++) {
        sum += 2 * log(fabs(*bf_at(lower, i, i)));
    }
    return sum;
}
