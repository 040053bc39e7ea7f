/* Leaves out together the rows that share a value of one column. For each fold of such groups, the
 * members are fitted again to the other rows. Kernels, hyperparameters and the members' weights
 * stay as they are. */
#ifndef BF_ASSESS_FOLDS_H
#define BF_ASSESS_FOLDS_H

#include "assess/outcomes.h"

typedef struct {
    const char *column;
    size_t most_alone;  /* up to so many groups, each is a fold */
    size_t folds;       /* into which more are dealt */
    size_t enough_rows; /* after which no other fold is begun, if they are of many groups */
} bf_fold_request;

/* Fits each member again to a part of its rows. `reader` is the model, or its twin that reads a
 * table of its kept rows. *rest is the caller's to free, even after a failure. */
bf_status bf_fit_members_to_part(const bf_call *call, const bf_model *reader, const bf_model *model,
                                 const bf_table *part, bf_model **rest);

/* Visits the rows of the pass's data, which is in memory and has the model's rows, or else those
 * that the model keeps. It sets the pass's `groups` and `folds`. */
bf_status bf_visit_folds(bf_call *call, bf_fold_request request, bf_outcome_pass *pass);

#endif
