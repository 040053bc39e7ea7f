/* Seeded random numbers: SplitMix64 (Steele, Lea and Flood, 2014). */
#ifndef BF_BASE_RANDOM_H
#define BF_BASE_RANDOM_H

#include "common/arena.h"

typedef struct {
    uint64_t state;
} bf_random;

/* Each purpose and index has a stream of its own, so that a draw's weights do not depend on how
 * many points or other draws were asked for. */
typedef enum {
    BF_STREAM_WEIGHTS,
    BF_STREAM_SCALE,
    BF_STREAM_FUNCTION,
    BF_STREAM_NOISE,
    BF_STREAM_SUBSAMPLE,
    BF_STREAM_HYPERPARAMETERS,
    BF_STREAM_MEMBER,
    BF_STREAM_RESIDUAL
} bf_stream;

bf_random bf_random_start(uint64_t seed, bf_stream purpose, uint64_t index);

/* Scrambles bits; also serves as a hash. */
uint64_t bf_mix_bits(uint64_t bits);

/* In (0, 1). */
double bf_random_uniform(bf_random *random);
double bf_random_normal(bf_random *random);
void bf_random_normals(bf_random *random, size_t count, double *values);
double bf_random_chi_squared(bf_random *random, double degrees);

/* One index from each of `count` equal stretches of `total`. Another salt gives others. */
bf_status bf_spread_indices(size_t count, size_t total, uint64_t salt, bf_arena *arena,
                            size_t **indices, bf_error *error);

#endif
