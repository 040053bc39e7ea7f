#include "gp/problem.h"

#include <math.h>

double bf_safe_jitter(size_t size) {
    return BF_LEAST_PIVOT * fmax(100, (double)size);
}

void bf_log_noise_slopes(const bf_gp_problem *problem, size_t site, double scale, double *terms,
                         size_t stride) {
    const bf_noise_shape *shape = &problem->noise_shape;
    terms[0] = scale;
    for (size_t d = 0, j = 1; j <= shape->count; d++) {
        double own[BF_MOST_NOISE_TERMS];
        bf_noise_terms(shape, d, *bf_at(problem->sites.inputs, site, d), own);
        for (size_t k = 0; k < bf_noise_term_count(shape, d); k++) {
            terms[stride * j++] = scale * own[k];
        }
    }
}

void bf_site_noise_slopes(const bf_gp_problem *problem, size_t site, double *slopes,
                          size_t stride) {
    double noise = bf_noise_at(problem, problem->sites.inputs, site);
    bf_log_noise_slopes(problem, site, 2 * noise * noise / problem->sites.count[site], slopes,
                        stride);
}

bf_status bf_free_positions(const bf_kernel *kernel, bf_arena *arena, size_t **positions,
                            bf_error *error) {
    BF_TRY(BF_NEW(arena, *positions, kernel->parameter_count, error));
    for (size_t p = 0, position = 0; p < kernel->parameter_count; p++) {
        (*positions)[p] = position;
        position += kernel->parameters[p].is_free;
    }
    return BF_OK;
}
