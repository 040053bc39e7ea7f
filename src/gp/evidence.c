#include "gp/evidence.h"

#include <math.h>

static bool is_single(const bf_sites *sites, size_t i) {
    return sites->count[i] == 1 && sites->scatter[i] == 0 && !bf_sites_are_matched(sites);
}

static bf_scatter_terms scatter_at(const bf_gp_problem *problem, size_t i) {
    const bf_sites *sites = &problem->sites;
    double noise = bf_noise_at(problem, sites->inputs, i);
    if (bf_sites_are_matched(sites)) {
        return bf_matched_terms(sites->log_ratio[i], sites->pull[i], sites->scatter[i],
                                noise != sites->anchor[i] ? log(noise / sites->anchor[i]) : 0);
    }
    return bf_normal_scatter(sites->count[i], sites->scatter[i], noise, sites->known_variance[i]);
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

/* The noise's parameters come last in the gradient and the information. */
static bf_status add_scatter_derivatives(const bf_gp_problem *problem, double share,
                                         double *gradient, bf_matrix information, bf_arena *scratch,
                                         bf_error *error) {
    size_t count = bf_noise_parameter_count(problem);
    size_t first = information.rows - count;
    double *terms = NULL;
    BF_TRY(BF_NEW(scratch, terms, count, error));
    for (size_t i = 0; i < problem->sites.all.rows; i++) {
        if (is_single(&problem->sites, i)) {
            continue;
        }
        bf_scatter_terms own = scatter_at(problem, i);
        bf_log_noise_slopes(problem, i, 1, terms, 1);
        for (size_t j = 0; j < count; j++) {
            gradient[first + j] += share * own.gradient * terms[j];
            bf_simd()->add_scaled(count, share * own.information * terms[j], terms,
                                  bf_at(information, first, first + j));
        }
    }
    return BF_OK;
}

/* A solver that samples the sites counts only its share of their scatter. */
static double share_of_sites(const bf_evidence *evidence) {
    return evidence->count / (double)evidence->problem->sites.all.rows;
}

bf_status bf_evidence_open(const bf_gp_problem *problem, bf_arena *arena, bf_evidence *evidence,
                           bf_error *error) {
    *evidence = (bf_evidence){.problem = problem, .arena = arena};
    return problem->solver->open(evidence, arena, error);
}

bf_status bf_evidence_value(bf_evidence *evidence, bf_error *error) {
    BF_TRY(evidence->problem->solver->value(evidence, error));
    if (isfinite(evidence->log_evidence)) {
        evidence->log_evidence +=
            share_of_sites(evidence) * bf_problem_scatter_terms(evidence->problem).log_density;
    }
    return BF_OK;
}

bf_status bf_evidence_derivatives(bf_evidence *evidence, double *gradient, bf_matrix information,
                                  bf_error *error) {
    BF_TRY(evidence->problem->solver->derivatives(evidence, gradient, information, error));
    bf_arena scratch = {0};
    bf_status status = add_scatter_derivatives(evidence->problem, share_of_sites(evidence),
                                               gradient, information, &scratch, error);
    bf_arena_free(&scratch);
    return status;
}
