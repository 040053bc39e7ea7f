/* All that a sparse GP keeps of its rows, in O(M^2) memory. Rows stream into it, and statistics
 * with the same inducing points and values merge. */
#ifndef BF_GP_SPARSE_STATISTICS_H
#define BF_GP_SPARSE_STATISTICS_H

#include "frame/rows.h"
#include "gp/sparse/sparse.h"

typedef struct {
    bf_matrix inducing;
    /* The other columns are the basis's terms and the target. They hold no prior, and their centers
     * never move, so that parts add up. */
    bf_sparse_sums sums;
    double *centers; /* by factor, then the target's */
} bf_sparse_statistics;

/* Without rows. It copies the points and the centers. */
bf_status bf_sparse_statistics_new(bf_matrix inducing, const bf_basis *basis, const double *centers,
                                   bf_arena *arena, bf_sparse_statistics *statistics,
                                   bf_error *error);

/* Adds the rows of the block, and then those of `rows` in one pass. Either may be NULL, and so may
 * `missed_rows`, which starts empty. */
bf_status bf_sparse_statistics_add_rows(const bf_gp_problem *problem, const bf_basis *basis,
                                        const bf_block *block, bf_rows *rows,
                                        bf_missed_rows *missed_rows,
                                        bf_sparse_statistics *statistics, bf_error *error);

/* `part` is in the basis `narrow`, which is `basis` with fewer levels. Its inducing points may be
 * only the first ones. Its rows then have no share in the further features, which is right to
 * within the variance that they were missed by. */
bf_status bf_sparse_statistics_merge(const bf_basis *narrow, const bf_sparse_statistics *part,
                                     const bf_basis *basis, bf_sparse_statistics *statistics,
                                     bf_error *error);

#endif
