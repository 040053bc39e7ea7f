#include "gp/problem.h"

bf_scatter_terms bf_problem_scatter_terms(const bf_gp_problem *problem) {
    const bf_sites *sites = &problem->sites;
    bf_scatter_terms total = {0};
    for (size_t i = 0; i < sites->all.rows; i++) {
        bf_scatter_terms own =
            bf_site_scatter_terms(sites, i, bf_noise_at(problem, sites->inputs, i));
        total.log_density += own.log_density;
        total.gradient += own.gradient;
        total.information += own.information;
    }
    return total;
}
