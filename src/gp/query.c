/* The steps of predicting that several solvers share. */
#include "common/memory.h"
#include "gp/gp.h"

bf_status bf_query_size_vectors(bf_query *query, size_t rows, bool differ, bf_arena *arena,
                                bf_error *error) {
    if (rows > query->left.stride) {
        BF_TRY(bf_require_memory((double)query->capacity * (double)rows * (differ ? 2 : 1), error,
                                 "predicting %zu points together", query->capacity));
        BF_TRY(bf_matrix_new(rows, query->capacity, arena, &query->left, error));
        query->right = query->left;
        if (differ) {
            BF_TRY(bf_matrix_new(rows, query->capacity, arena, &query->right, error));
        }
    }
    query->left.rows = query->right.rows = rows;
    return BF_OK;
}

/* Point by point, so that none depends on the batch. */
static void add_loadings(bf_query *query, size_t count) {
    bf_matrix dual = query->gp->dual;
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k + 1 < dual.columns; k++) {
            *bf_at(query->loadings, k, i) +=
                query->evaluator->simd->dot(dual.rows, bf_at(dual, 0, k), bf_at(query->left, 0, i));
        }
    }
}

void bf_query_add_products(bf_query *query, bf_matrix points, bf_matrix centers,
                           const double *weights) {
    for (size_t left = 0; left < points.rows; left += BF_TILE_COLUMNS) {
        bf_matrix some = bf_rows_of(points, left, bf_min(BF_TILE_COLUMNS, points.rows - left));
        for (size_t top = 0; top < centers.rows; top += BF_TILE_ROWS) {
            size_t height = bf_min(BF_TILE_ROWS, centers.rows - top);
            bf_matrix tile =
                bf_kernel_tile(query->evaluator, bf_rows_of(centers, top, height), some);
            for (size_t j = 0; j < some.rows; j++) {
                query->mean[left + j] +=
                    query->evaluator->simd->dot(height, bf_at(tile, 0, j), weights + top);
            }
            if (query->wants_spread) {
                bf_matrix_copy(tile, bf_part(query->left, top, left, height, some.rows));
            }
        }
    }
}

void bf_query_add_dual(bf_query *query, bf_matrix points, bf_matrix centers) {
    bf_matrix dual = query->gp->dual;
    bf_query_add_products(query, points, centers, bf_at(dual, 0, dual.columns - 1));
    if (query->wants_spread) {
        add_loadings(query, points.rows);
    }
}
