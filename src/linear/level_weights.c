#include "linear/level_weights.h"

#include <math.h>

static bf_status new_effects(const bf_linear_system *system, bf_arena *arena,
                             bf_split_weights *split, bf_error *error) {
    BF_TRY(BF_NEW(arena, split->own_sds, system->apart.levels, error));
    return bf_precise_new(system->apart.levels, split->map.columns, arena, &split->effects, error);
}

/* An effect is its rows' share of the level's mean residual under the other terms. */
bf_status bf_level_posterior(const bf_linear_system *system, const bf_weight_prior *prior,
                             double noise, double scale, bf_arena *arena, bf_split_weights *split,
                             bf_error *error) {
    BF_TRY(new_effects(system, arena, split, error));
    if (system->apart.levels == 0) {
        return BF_OK;
    }
    bf_linear_system sums = *system;
    bf_precise reduced;
    sums.factor = system->level_sums;
    BF_TRY(bf_linear_reduce(&sums, &(bf_weight_prior){.map = split->map}, arena, &reduced, error));
    for (size_t level = 0; level < system->apart.levels; level++) {
        bf_level_share share = bf_level_share_of(system, prior, noise, level);
        double variance = share.of_rows > 0 ? share.of_rows / bf_level_weight(system, level)
                                            : share.of_prior * pow(prior->level_sd / noise, 2);
        variance = level > 0 || prior->has_reference_effect ? variance : 0;
        split->own_sds[level] = scale * sqrt(variance);
        for (size_t j = 0; j < reduced.columns; j++) {
            double gain = j + 1 < reduced.columns ? -variance : variance;
            bf_precise_set(split->effects, level, j,
                           bf_dd_multiply(bf_precise_get(reduced, level, j), bf_dd_of(gain)));
        }
    }
    return BF_OK;
}

bf_status bf_level_prior(const bf_linear_system *system, const bf_weight_prior *prior,
                         bf_arena *arena, bf_split_weights *split, bf_error *error) {
    split->map = prior->map;
    BF_TRY(new_effects(system, arena, split, error));
    for (size_t level = !prior->has_reference_effect; level < system->apart.levels; level++) {
        split->own_sds[level] = prior->level_sd;
    }
    return BF_OK;
}

/* Adds a multiple of the first level's effect to a row whose first normal is that level's own. */
static void add_reference(const bf_split_weights *split, double sign, bf_precise map, size_t row) {
    bf_precise_set(map, row, 0, bf_dd_of(sign * split->own_sds[0]));
    bf_simd()->dd_add_scaled(split->effects.columns, bf_dd_of(sign),
                             bf_precise_row(split->effects, 0, 0), bf_precise_row(map, row, 1));
}

/* Copies the rows after a new first column. */
static bf_status with_one_more_normal(bf_precise map, bf_arena *arena, bf_precise *wider,
                                      bf_error *error) {
    BF_TRY(bf_precise_new(map.rows, map.columns + 1, arena, wider, error));
    for (size_t i = 0; i < map.rows; i++) {
        bf_simd()->dd_add_scaled(map.columns, bf_dd_of(1), bf_precise_row(map, i, 0),
                                 bf_precise_row(*wider, i, 1));
    }
    return BF_OK;
}

static bf_status insert_levels(bf_level_terms apart, bf_precise levels, bf_matrix rest,
                               bf_arena *arena, bf_matrix *whole, bf_error *error) {
    *whole = bf_matrix_of(NULL, rest.rows, rest.columns + apart.count);
    BF_TRY(BF_NEW(arena, whole->data, whole->rows * whole->columns, error));
    bf_matrix_copy(bf_matrix_of(bf_precise_row(levels, 1, 0).high, rest.rows, apart.count),
                   bf_columns(*whole, apart.first, apart.count));
    for (size_t t = 0; t < rest.columns; t++) {
        bf_matrix_copy(bf_columns(rest, t, 1),
                       bf_columns(*whole, bf_index_with_levels(apart, t), 1));
    }
    return BF_OK;
}

bf_status bf_join_weights(const bf_linear_system *system, const bf_split_weights *split,
                          bf_arena *scratch, bf_arena *arena, bf_weights *weights,
                          bf_error *error) {
    bf_level_terms apart = system->apart;
    if (apart.levels == 0) {
        return bf_weights_of(split->map, system->basis, system->statistics, arena, weights, error);
    }
    bf_precise map;
    bf_precise levels;
    BF_TRY(with_one_more_normal(split->map, scratch, &map, error));
    BF_TRY(with_one_more_normal(split->effects, scratch, &levels, error));
    add_reference(split, 1, map, 0);
    for (size_t level = 1; level < apart.levels; level++) {
        add_reference(split, -1, levels, level);
    }
    bf_weights rest;
    BF_TRY(bf_weights_of(map, system->basis, system->statistics, scratch, &rest, error));
    weights->apart = apart;
    BF_TRY(BF_COPY(arena, weights->own_sds, split->own_sds + 1, apart.count, error));
    BF_TRY(insert_levels(apart, levels, rest.centered, arena, &weights->centered, error));
    return insert_levels(apart, levels, rest.plain, arena, &weights->plain, error);
}
