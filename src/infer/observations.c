#include "infer/observations.h"

#include "base/threads.h"

/* In floating-point operations: some dozens of exponentials. */
static const double WORK_PER_ROW = 3e4;

bf_site_rows bf_rows_at_site(const bf_observations *observations, const bf_gp_problem *problem,
                             size_t site) {
    const bf_block *rows = observations->rows;
    size_t first = (size_t)problem->sites.first_row[site];
    size_t end = bf_site_end(rows, first);
    return (bf_site_rows){.likelihood = observations->likelihood,
                          .rows = rows,
                          .first = first,
                          .end = end,
                          .noise = bf_noise_at(problem, problem->sites.inputs, site),
                          .left_out = SIZE_MAX,
                          .counts_once =
                              observations->discounts_copies && end == first + 1 &&
                              rows->values[BF_COUNT][first] > 1 &&
                              bf_side_of_row(observations->likelihood, rows, first) == 0};
}

bf_belief bf_cavity_of(const bf_gp_problem *problem, size_t site, double error, double variance) {
    const bf_sites *sites = &problem->sites;
    return (bf_belief){sites->base[site] + (sites->residual[site] - error),
                       fmax(variance - bf_site_noise(problem, site, 0), BF_LEAST_PIVOT * variance)};
}

int bf_threads_for_rows(size_t rows) {
    return bf_threads_for(WORK_PER_ROW * (double)rows);
}
