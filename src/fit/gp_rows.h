/* The rows that a GP is fitted to: those of earlier models, and new ones. */
#ifndef BF_FIT_GP_ROWS_H
#define BF_FIT_GP_ROWS_H

#include "fit/fit.h"

/* Gives the call's GP the rows; or, if its solver is sparse, a sample of them. The first `kept`
 * stay in their order. Under --solver auto, rows that do not fit in memory make it sparse. */
bf_status bf_gp_take_rows(bf_call *call, const bf_gp_source *source, size_t kept,
                          const bf_trend *trend);

/* Only reads them, into the arena of the GP's rows, where bf_gp_set_rows will free them. */
bf_status bf_gp_read_rows(bf_call *call, const bf_gp_source *source, bf_block *rows);

/* Makes a sparse GP's summary, and cuts its own rows down to a sample. */
bf_status bf_gp_summarise_rows(bf_call *call, const bf_gp_source *source, const bf_trend *trend);

/* Whether the GP has only a sample of its rows. */
bool bf_model_has_sample(const bf_model *model);

/* What keeps two sparse GPs from being merged, or NULL. */
const char *bf_sparse_difference(const bf_model *a, const bf_model *b);

#endif
