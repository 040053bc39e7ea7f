/* A kernel that the caller supplies as a function. */
#include "kernel/types.h"

#include "linalg/semidefinite.h"

#include <stdio.h>

/* The covariance test costs as much as a fit of this many rows. */
enum {
    MOST_CHECKED_POINTS = 1000
};

/* `room` holds two points. */
static double call(const bf_kernel_node *leaf, bf_matrix a, size_t i, bf_matrix b, size_t j,
                   double *room) {
    size_t count = leaf->column_count;
    for (size_t d = 0; d < count; d++) {
        room[d] = *bf_at(a, i, leaf->columns[d]);
        room[count + d] = *bf_at(b, j, leaf->columns[d]);
    }
    return leaf->callback->function(room, room + count, count, leaf->callback->context);
}

static void fill_callback(const bf_evaluator *e, const bf_kernel_node *leaf, double *scratch,
                          double *out) {
    (void)scratch;
    bf_tile_set(e, 0, out);
    for (size_t j = 0; j < e->size / e->rows; j++) {
        for (size_t i = 0; i < e->a.rows; i++) {
            out[i + j * e->rows] =
                bf_leaf_variance(e, leaf) *
                call(leaf, e->a, i, e->b, bf_partner(e->pairing, i, j), e->points);
        }
    }
}

const bf_kernel_type BF_CALLBACK_TYPE = {
    .name = "callback",
    .fill = fill_callback,
};

static bf_status check_leaf(const bf_kernel_node *leaf, bf_matrix points, bf_arena *scratch,
                            bf_error *error) {
    size_t count = bf_min(points.rows, MOST_CHECKED_POINTS);
    bf_matrix covariance;
    double *room = NULL;
    BF_TRY(bf_matrix_new(count, count, scratch, &covariance, error));
    BF_TRY(BF_NEW(scratch, room, 2 * leaf->column_count, error));
    for (size_t j = 0; j < count; j++) {
        for (size_t i = 0; i < count; i++) {
            *bf_at(covariance, i, j) =
                call(leaf, points, i * points.rows / count, points, j * points.rows / count, room);
        }
    }
    char what[128];
    snprintf(what, sizeof what, "the callback kernel '%.60s'", leaf->callback->name);
    return bf_check_covariance(covariance, what, scratch, error);
}

bf_status bf_kernel_check_callbacks(const bf_kernel *kernel, bf_matrix points, bf_error *error) {
    for (size_t p = 0; p < kernel->parameter_count; p++) {
        const bf_kernel_node *leaf = kernel->parameters[p].leaf;
        if (leaf->callback != NULL) {
            bf_arena scratch = {0};
            bf_status status = check_leaf(leaf, points, &scratch, error);
            bf_arena_free(&scratch);
            BF_TRY(status);
        }
    }
    return BF_OK;
}

bool bf_kernel_has_callback(const bf_kernel *kernel) {
    bool found = false;
    for (size_t p = 0; p < kernel->parameter_count; p++) {
        found |= kernel->parameters[p].leaf->callback != NULL;
    }
    return found;
}
