#include "model/monotone.h"

double bf_tilts_at(const bf_monotone *held, bf_matrix points, size_t i) {
    double sum = 0;
    for (size_t d = 0; d < held->tilts.rows; d++) {
        sum += *bf_at(held->tilts, d, BF_TILT_SLOPE) *
               (*bf_at(points, i, d) - *bf_at(held->tilts, d, BF_TILT_PLACE));
    }
    return sum;
}

bf_status bf_weights_means(const bf_weights *weights, bf_arena *arena, bf_matrix *means,
                           bf_error *error) {
    size_t last = weights->centered.rows - 1;
    BF_TRY(bf_matrix_new(weights->centered.columns, BF_MEANS_COLUMNS, arena, means, error));
    for (size_t t = 0; t < means->rows; t++) {
        *bf_at(*means, t, BF_CENTERED_MEANS) = *bf_at(weights->centered, last, t);
        *bf_at(*means, t, BF_PLAIN_MEANS) = *bf_at(weights->plain, last, t);
    }
    return BF_OK;
}

static bf_status map_with_means(bf_matrix map, const double *means, bf_arena *arena,
                                bf_matrix *copy, bf_error *error) {
    BF_TRY(bf_matrix_new(map.rows, map.columns, arena, copy, error));
    bf_matrix_copy(map, *copy);
    for (size_t t = 0; t < map.columns; t++) {
        *bf_at(*copy, map.rows - 1, t) = means[t];
    }
    return BF_OK;
}

bf_status bf_weights_with_means(const bf_weights *weights, bf_matrix means, bf_arena *arena,
                                bf_weights *copy, bf_error *error) {
    *copy = *weights;
    BF_TRY(map_with_means(weights->centered, bf_at(means, 0, BF_CENTERED_MEANS), arena,
                          &copy->centered, error));
    return map_with_means(weights->plain, bf_at(means, 0, BF_PLAIN_MEANS), arena, &copy->plain,
                          error);
}
