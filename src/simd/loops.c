/* The table of one vector path. The build compiles this file once per instruction set. */
#include "simd/array_loops.h"
#include "simd/chain_loops.h"
#include "simd/double_double_loops.h"
#include "simd/gram_loops.h"
#include "simd/kernel_loops.h"
#include "simd/lane_loops.h"
#include "simd/solve_loops.h"

#define JOIN(a, b) a##b
#define TABLE_OF(path) JOIN(bf_loops_, path)
#define QUOTE(word) #word
#define NAME_OF(path) QUOTE(path)

const bf_simd_loops TABLE_OF(PATH) = {
    .name = NAME_OF(PATH),
    .profiles =
        {
            [BF_PROFILE_SE] = se_loop,
            [BF_PROFILE_MATERN12] = matern12_loop,
            [BF_PROFILE_MATERN32] = matern32_loop,
            [BF_PROFILE_MATERN52] = matern52_loop,
            [BF_PROFILE_RQ] = rq_loop,
        },
    .add_squares = add_squares,
    .weigh_squares = weigh_squares,
    .add_mixed_squares = add_mixed_squares,
    .weigh_mixed_products = weigh_mixed_products,
    .add_products = add_products,
    .weigh_matches = weigh_matches,
    .waves = waves,
    .rq_shape_slope = rq_shape_slope,
    .contract = contract,
    .substitute = substitute,
    .solve_lower = solve_lower,
    .lane_cholesky = lane_cholesky,
    .lane_solve = lane_solve,
    .lane_solve_back = lane_solve_back,
    .lane_multiply = lane_multiply,
    .lane_dot = lane_dot,
    .leaf_distances = leaf_distances,
    .leaf_matches = leaf_matches,
    .chain_filter = chain_filter,
    .chain_smooth = chain_smooth,
    .chain_retreat = chain_retreat,
    .chain_move = chain_move,
    .multiply = multiply,
    .add_scaled = add_scaled,
    .harmonic = harmonic,
    .dot = dot,
    .range = range,
    .dd_shift = dd_shift,
    .dd_multiply = dd_multiply,
    .dd_add_scaled = dd_add_scaled,
    .dd_rotate = dd_rotate,
    .dd_add_gram = dd_add_gram,
    .add_plain_gram = add_plain_gram,
};
