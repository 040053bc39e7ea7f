#include "gp/problem.h"

#include <math.h>

double bf_safe_jitter(size_t size) {
    return BF_LEAST_PIVOT * fmax(100, (double)size);
}

/* The derivatives of the log of the noise sd, times `scale`. */
static void write_noise_terms(const bf_gp_problem *problem, size_t site, double scale,
                              double *terms, size_t stride) {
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
    write_noise_terms(problem, site, 2 * noise * noise / problem->sites.count[site], slopes,
                      stride);
}

static bool is_single(const bf_sites *sites, size_t i) {
    return sites->count[i] == 1 && sites->scatter[i] == 0;
}

static bf_scatter_terms scatter_at(const bf_gp_problem *problem, size_t i) {
    const bf_sites *sites = &problem->sites;
    return bf_site_scatter_terms(sites, i, bf_noise_at(problem, sites->inputs, i));
}

bf_scatter_terms bf_problem_scatter_terms(const bf_gp_problem *problem) {
    bf_scatter_terms total = {0};
    for (size_t i = 0; i < problem->sites.all.rows; i++) {
        if (!is_single(&problem->sites, i)) {
            bf_scatter_terms own = scatter_at(problem, i);
            total.log_density += own.log_density;
            total.gradient += own.gradient;
            total.information += own.information;
        }
    }
    return total;
}

bf_status bf_problem_add_scatter_derivatives(const bf_gp_problem *problem, double share,
                                             double *gradient, bf_matrix information,
                                             bf_arena *scratch, bf_error *error) {
    size_t count = bf_noise_parameter_count(problem);
    size_t first = information.rows - count;
    double *terms = NULL;
    BF_TRY(BF_NEW(scratch, terms, count, error));
    for (size_t i = 0; i < problem->sites.all.rows; i++) {
        if (is_single(&problem->sites, i)) {
            continue;
        }
        bf_scatter_terms own = scatter_at(problem, i);
        write_noise_terms(problem, i, 1, terms, 1);
        for (size_t j = 0; j < count; j++) {
            gradient[first + j] += share * own.gradient * terms[j];
            bf_simd()->add_scaled(count, share * own.information * terms[j], terms,
                                  bf_at(information, first, first + j));
        }
    }
    return BF_OK;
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
