/* A GP's rows under a likelihood that is not normal. No solver sees them. Each of its sites is
 * instead a normal observation that stands in for the rows there. */
#ifndef BF_INFER_OBSERVATIONS_H
#define BF_INFER_OBSERVATIONS_H

#include "gp/gp.h"
#include "likelihood/tilt.h"

typedef struct bf_observations {
    bf_likelihood *likelihood; /* whose degrees of freedom may be learnt */
    const bf_block *rows;      /* distinct */
    bool learns_degrees;
    /* Exact repeats count once, since they would otherwise prove that there is no noise. */
    bool discounts_copies;
} bf_observations;

/* Returns the rows of one of the problem's sites, with its noise. */
bf_site_rows bf_rows_at_site(const bf_observations *observations, const bf_gp_problem *problem,
                             size_t site);

/* Returns a site's cavity: what the other sites say of the function there. `error` and `variance`
 * are those of the site when it is left out. */
bf_belief bf_cavity_of(const bf_gp_problem *problem, size_t site, double error, double variance);

/* Returns the threads that are worth starting to integrate over so many rows. */
int bf_threads_for_rows(size_t rows);

/* ---- scale.c ---- */

/* Widens the moments of the values that rows point to into those that the function's priors are
 * scaled by. `mean_target` is that of the rows. */
bf_moments bf_function_moments(const bf_likelihood *likelihood, bf_moments starts,
                               double mean_target);

/* Gives those for a block of rows. Under heavy tails, outliers play no part. */
bf_status bf_function_moments_of(const bf_likelihood *likelihood, const bf_block *rows,
                                 bf_moments *moments, bf_error *error);

/* ---- working.c ---- */

/* A guess at the function, with a value for each site, and at the noise. */
typedef struct {
    double *functions;
    double noise;
} bf_guess;

/* Guesses from each site's own rows. */
bf_status bf_guess_from_rows(const bf_observations *observations, const bf_gp_problem *problem,
                             bf_moments function, bf_arena *arena, bf_guess *guess,
                             bf_error *error);

/* Turns such a guess into the medians of each site's neighbours, which an outlier does not move. */
bf_status bf_guess_from_neighbors(const bf_gp_problem *problem, const bf_extent *extents,
                                  bf_guess *guess, bf_error *error);

/* Makes the sites normal ones that have the pull of their rows near the guess. They suit a search
 * for the kernel, with a free noise, and are where matching starts. Returns how many rows it set
 * aside as outliers. */
size_t bf_set_working_sites(const bf_observations *observations, const bf_gp_problem *problem,
                            bf_guess guess);

/* ---- leave_out.c ---- */

/* Leaves out one copy of each distinct row of at most so many sites, spread evenly. Writes the mean
 * and the variance of the function there, with the offset. Other rows' entries stay as they are. */
bf_status bf_leave_observations_out(const bf_gp *gp, const bf_likelihood *likelihood, size_t most,
                                    double *means, double *variances, bf_error *error);

#endif
