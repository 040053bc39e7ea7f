/* What a GP keeps under the sparse solver: its `own`. */
#ifndef BF_GP_SPARSE_FIT_H
#define BF_GP_SPARSE_FIT_H

#include "gp/gp.h"
#include "gp/sparse/statistics.h"

typedef struct {
    bf_sparse_statistics statistics;
    bf_matrix remainders; /* at the sites, which may be a sample of the rows */
} bf_sparse_fit;

static inline bf_sparse_fit *bf_sparse_fit_of(const bf_gp *gp) {
    return gp->own;
}

/* ---- absorb.c: see bf_streaming ---- */

bf_status bf_sparse_absorb(bf_gp *gp, const bf_gp_source *source, const bf_trend *trend,
                           bf_strings *warnings, bf_arena *arena, bf_error *error);
const char *bf_sparse_difference(const bf_gp *a, const bf_gp *b);

/* ---- fit.c: the solver's part of the model file and the summary ---- */

size_t bf_sparse_transfer(bf_archive *archive, bf_gp *gp, size_t dual_columns);
void bf_sparse_put_summary(const bf_gp *gp, bf_summary *summary);
void bf_sparse_describe(const bf_gp *gp, bf_text *text);

#endif
