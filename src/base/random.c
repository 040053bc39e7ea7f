#include "base/random.h"

#include <math.h>

static const uint64_t GOLDEN_STEP = 0x9E3779B97F4A7C15U;

uint64_t bf_mix_bits(uint64_t bits) {
    bits += GOLDEN_STEP;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBU;
    return bits ^ (bits >> 31);
}

bf_random bf_random_start(uint64_t seed, bf_stream purpose, uint64_t index) {
    return (bf_random){bf_mix_bits(bf_mix_bits(bf_mix_bits(seed) + purpose) + index)};
}

double bf_random_uniform(bf_random *random) {
    random->state += GOLDEN_STEP;
    return ((double)(bf_mix_bits(random->state) >> 12) + 0.5) * 0x1p-52;
}

/* Box and Muller's transform. */
double bf_random_normal(bf_random *random) {
    double radius = sqrt(-2 * log(bf_random_uniform(random)));
    return radius * cos(2 * M_PI * bf_random_uniform(random));
}

void bf_random_normals(bf_random *random, size_t count, double *values) {
    for (size_t i = 0; i < count; i++) {
        values[i] = bf_random_normal(random);
    }
}

/* Marsaglia and Tsang's rejection method (2000), which needs a shape of at least 1. */
static double random_gamma(bf_random *random, double shape) {
    double offset = shape - 1.0 / 3;
    for (;;) {
        double normal = bf_random_normal(random);
        double cube = pow(1 + normal / sqrt(9 * offset), 3);
        if (cube > 0 && log(bf_random_uniform(random)) <
                            normal * normal / 2 + offset * (1 - cube + log(cube))) {
            return offset * cube;
        }
    }
}

double bf_random_chi_squared(bf_random *random, double degrees) {
    /* Gamma(a) is Gamma(a + 1) U^(1/a), for any a > 0. */
    double boosted = random_gamma(random, degrees / 2 + 1);
    return 2 * boosted * pow(bf_random_uniform(random), 2 / degrees);
}

bf_status bf_spread_indices(size_t count, size_t total, uint64_t salt, bf_arena *arena,
                            size_t **indices, bf_error *error) {
    BF_TRY(BF_NEW(arena, *indices, count, error));
    for (size_t i = 0; i < count; i++) {
        size_t first = i * total / count;
        (*indices)[i] = first + bf_mix_bits(i + (salt << 40)) % ((i + 1) * total / count - first);
    }
    return BF_OK;
}
