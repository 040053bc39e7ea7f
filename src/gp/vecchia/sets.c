#include "gp/vecchia/sets.h"

#include "common/memory.h"

#include <math.h>

/* Of the variance. It leaves no trace in doubles, and its inverse is far from underflow. */
static const double SILENCING_NOISE = 1e40;

double bf_sets_memory(size_t points) {
    return BF_PAD * pow((double)points + BF_LANE_BLOCK, 2);
}

bf_status bf_sets_new(const bf_gp_problem *problem, size_t points, size_t sides, bf_arena *arena,
                      bf_sets *sets, bf_error *error) {
    size_t size = bf_set_size_for(points);
    *sets = (bf_sets){.problem = problem};
    BF_TRY(
        bf_require_memory(bf_sets_memory(points), error, "conditioning on %zu neighbors", points));
    BF_TRY(bf_evaluator_new(problem->kernel, problem->values, arena, &sets->evaluator, error));
    BF_TRY(
        bf_matrix_new(size * BF_PAD, problem->sites.inputs.columns, arena, &sets->points, error));
    BF_TRY(BF_NEW(arena, sets->is_read, sets->points.columns, error));
    for (size_t d = 0; d < sets->points.columns; d++) {
        sets->is_read[d] = bf_node_has_column(problem->kernel->root, d);
    }
    BF_TRY(BF_NEW(arena, sets->sites, size * BF_PAD, error));
    BF_TRY(BF_NEW(arena, sets->weights, size * BF_PAD, error));
    BF_TRY(bf_matrix_new(size * BF_PAD, size, arena, &sets->factor, error));
    return bf_matrix_new(size * BF_PAD, bf_round_up(sides, BF_LANE_BLOCK), arena, &sets->sides,
                         error);
}

void bf_sets_begin(bf_sets *sets, size_t points) {
    sets->size = bf_set_size_for(points);
    sets->points.rows = sets->factor.rows = sets->sides.rows = sets->size * BF_PAD;
}

void bf_sets_put_sites(bf_sets *sets, size_t lane, const uint32_t *sites, size_t count,
                       size_t after, bf_matrix targets) {
    bf_matrix inputs = sets->problem->sites.inputs;
    size_t empty = sets->size - after - count;
    for (size_t i = 0; i < empty + count; i++) {
        sets->sites[i * BF_PAD + lane] = i < empty ? BF_NO_SITE : sites[i - empty];
    }
    for (size_t j = 0; j < inputs.columns + targets.columns; j++) {
        bool is_input = j < inputs.columns;
        if (is_input && !sets->is_read[j]) {
            continue;
        }
        const double *from = is_input ? bf_at(inputs, 0, j) : bf_at(targets, 0, j - inputs.columns);
        double *to =
            is_input ? bf_at(sets->points, lane, j) : bf_at(sets->sides, lane, j - inputs.columns);
        for (size_t i = 0; i < empty; i++) {
            to[i * BF_PAD] = is_input ? from[0] : 0;
        }
        for (size_t i = 0; i < count; i++) {
            to[(empty + i) * BF_PAD] = from[sites[i]];
        }
    }
}

void bf_sets_put_latent(bf_sets *sets, size_t lane, size_t place, bf_matrix points, size_t point) {
    sets->sites[place * BF_PAD + lane] = BF_LATENT;
    for (size_t d = 0; d < points.columns; d++) {
        *bf_at(sets->points, place * BF_PAD + lane, d) = *bf_at(points, point, d);
    }
}

static void add_noise(bf_sets *sets, double jitter) {
    bf_gp_problem problem = *sets->problem;
    problem.jitter = jitter;
    for (size_t at = 0; at < sets->size * BF_PAD; at++) {
        double *diagonal = bf_at(sets->factor, at, at / BF_PAD);
        uint32_t site = sets->sites[at];
        if (site < BF_LATENT) {
            *diagonal += bf_site_noise(&problem, site, *diagonal);
        } else if (site == BF_LATENT) {
            *diagonal += bf_jitter_at(&problem, *diagonal);
        } else {
            *diagonal = SILENCING_NOISE * (*diagonal + problem.target_scale * problem.target_scale);
        }
    }
}

void bf_sets_factor(bf_sets *sets, double jitter) {
    for (size_t left = 0; left < sets->size; left += BF_LANE_BLOCK) {
        for (size_t top = 0; top < left + BF_LANE_BLOCK; top += BF_SET_TILE_ROWS) {
            size_t rows = bf_min(BF_SET_TILE_ROWS, left + BF_LANE_BLOCK - top);
            bf_matrix tile = bf_kernel_lanes(&sets->evaluator, bf_sets_part(sets, top, rows),
                                             bf_sets_part(sets, left, BF_LANE_BLOCK));
            bf_matrix_copy(tile,
                           bf_part(sets->factor, top * BF_PAD, left, tile.rows, tile.columns));
        }
    }
    add_noise(sets, jitter);
    bf_simd()->lane_cholesky(sets->size, sets->factor.data, sets->factor.stride);
}

void bf_sets_solve(bf_sets *sets, size_t first, size_t count) {
    size_t whole = bf_round_up(count, BF_LANE_BLOCK);
    bf_matrix_zero(bf_columns(sets->sides, first + count, whole - count));
    bf_simd()->lane_solve(sets->size, sets->factor.data, sets->factor.stride, whole,
                          bf_at(sets->sides, 0, first));
}

void bf_sets_find_last_row(bf_sets *sets) {
    for (size_t at = 0; at < sets->size * BF_PAD; at++) {
        sets->weights[at] = at / BF_PAD + 1 == sets->size;
    }
    bf_simd()->lane_solve_back(sets->size, sets->factor.data, sets->factor.stride, sets->weights);
}
