/* Gives a GP its rows: those of earlier GPs, and new ones. */
#ifndef BF_GP_ROWS_H
#define BF_GP_ROWS_H

#include "gp/gp.h"

/* Fails if the GP's solver holds every row, and the source's rows do not fit in memory. */
bf_status bf_gp_require_room(const bf_gp *gp, const bf_gp_source *source, bf_error *error);

/* Reads the source's parts and table; or, if the solver streams, a sample of them. The block lives
 * until the next bf_gp_set_rows. */
bf_status bf_gp_read_rows(bf_gp *gp, const bf_gp_source *source, bf_block *rows, bf_error *error);

/* Checks the rows against the problem's kernel and noise, and reduces them to its sites. The
 * first `kept` rows are those of an earlier GP, and stay as they are. They may be its own. */
bf_status bf_gp_set_rows(bf_gp *gp, const bf_block *rows, size_t kept, const bf_trend *trend,
                         bf_error *error);

/* Reads the source's rows, and sets them. */
bf_status bf_gp_take_rows(bf_gp *gp, const bf_gp_source *source, size_t kept, const bf_trend *trend,
                          bf_error *error);

/* Makes a row of each site that stands in for others, with all its noise as known. */
bf_status bf_rows_of_stand_ins(const bf_gp_problem *problem, bf_arena *arena, bf_block *rows,
                               bf_error *error);

/* Tells whether the GP keeps sums in place of its rows. Sites that stand in need them all. */
static inline bool bf_gp_streams(const bf_gp *gp) {
    return gp->problem.solver->streaming != NULL && !gp->has_stand_ins;
}

/* Tells whether the GP has only a sample of its rows. */
bool bf_gp_has_sample(const bf_gp *gp);

/* Copies a GP's rows, with their levels numbered as `inputs` has them. */
bf_status bf_gp_copy_rows(const bf_gp *part, const bf_inputs *inputs, bf_arena *arena,
                          bf_block *rows, bf_error *error);

/* Numbers the levels in the points as `to` has them, which has every level of `from`. */
void bf_renumber_levels(const bf_inputs *from, const bf_inputs *to, bf_matrix points);

/* Fails as a damaged model unless there are points, all finite and with levels that exist. */
void bf_check_saved_points(bf_archive *archive, const bf_inputs *inputs, bf_matrix points,
                           const char *key);

#endif
