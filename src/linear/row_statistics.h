/* All that linear regression needs of the rows, in O(P^2) memory: the Gram matrix of the centred
 * terms and the target. A Gram matrix squares the condition number, so it is summed to 30 digits,
 * which keeps more than a QR factor in doubles would and merges by addition. Large, well
 * conditioned inputs take a shortcut.
 *
 * A category with many levels may be set apart. The Gram matrix is then that of the other terms and
 * the target, and has one more row for each level: their weighted sums over that level's rows. */
#ifndef BF_LINEAR_ROW_STATISTICS_H
#define BF_LINEAR_ROW_STATISTICS_H

#include "basis/basis.h"
#include "frame/time/tail.h"

typedef struct {
    /* Symmetric, with the target (less the offset) after the terms. A row's weight is its count,
     * divided by its noise variance where there is a noise column. */
    bf_precise gram;
    /* Only then, the same with counts alone: priors must not depend on which rows are precise. */
    bf_precise counted;
    bf_level_terms apart;
    double *centers;     /* by factor, then the target's: their means, where they can be centred */
    double log_noise;    /* the sum over rows of log noise sd, where there is a noise column */
    double log_jacobian; /* the sum of the blocks' */
    bf_moments target;
    uint64_t hash; /* of the target */
    bf_tail tail;  /* of the input that is time, if there is one */
} bf_row_statistics;

static inline bf_precise bf_row_statistics_counted(const bf_row_statistics *statistics) {
    return statistics->counted.rows > 0 ? statistics->counted : statistics->gram;
}

/* Returns a Gram matrix without the rows of its levels. */
static inline bf_precise bf_square_part(bf_precise gram) {
    gram.rows = gram.columns;
    return gram;
}

/* Returns the rows of its levels. */
static inline bf_precise bf_level_part(bf_precise gram) {
    bf_dd_row start = bf_precise_row(gram, gram.columns, 0);
    return (bf_precise){start.high, start.low, gram.rows - gram.columns, gram.columns};
}

/* Sets apart the terms of bf_basis_many_levels. */
bf_status bf_row_statistics_empty(const bf_basis *basis, bool is_weighted, bf_arena *arena,
                                  bf_row_statistics *statistics, bf_error *error);

/* One pass over the rows. `common_noise` is the sd that adds to the noise column's, or NaN to
 * ignore that column. */
bf_status bf_row_statistics_add_rows(const bf_basis *basis, bf_rows *rows, double common_noise,
                                     bf_row_statistics *statistics, bf_error *error);

/* Adds the rows of `part`, which has the same basis and weighting, and centres on the means. */
bf_status bf_row_statistics_merge(const bf_basis *basis, const bf_row_statistics *part,
                                  bf_row_statistics *statistics, bf_error *error);

/* The same rows in `wide`, which is the statistics' basis built with more levels. */
bf_status bf_row_statistics_widen(const bf_basis *basis, const bf_row_statistics *statistics,
                                  const bf_basis *wide, bf_arena *arena, bf_row_statistics *widened,
                                  bf_error *error);

/* The same rows with other levels set apart, or with none. It may share the statistics' memory. */
bf_status bf_row_statistics_regroup(const bf_basis *basis, const bf_row_statistics *statistics,
                                    bf_level_terms apart, bf_arena *arena,
                                    bf_row_statistics *regrouped, bf_error *error);

/* Moves the statistics to other centers. */
bf_status bf_row_statistics_shift(const bf_basis *basis, const double *centers,
                                  bf_row_statistics *statistics, bf_error *error);

/* Of one centred term, or of the target, with the rows weighted by their counts. */
bf_moments bf_row_statistics_moments(const bf_row_statistics *statistics, size_t column);

#endif
