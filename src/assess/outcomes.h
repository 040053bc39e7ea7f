/* Pairs each row's target with the distribution that the model predicts for it: as for a new row,
 * or under the option `loo` with that row left out. */
#ifndef BF_ASSESS_OUTCOMES_H
#define BF_ASSESS_OUTCOMES_H

#include "predict/marginals.h"

typedef struct {
    size_t row; /* in its table, or among the GP's own */
    double count;
    double value;
    bool has_unseen_level;
    bf_predictive predicted;
    const bf_interval *interval; /* at the option `level` */
} bf_outcome;

typedef struct {
    const bf_model *model;
    const bf_table *data; /* NULL for a GP's own rows, which are then left out */
    /* Passes over a row that cannot be left out, because it alone determines a coefficient. If
     * this is false, such a row is an error. */
    bool skips_vital_rows;
    /* `worker` is below bf_threads_for(INFINITY), and no two threads have the same one at once. */
    void (*visit)(void *context, size_t worker, const bf_outcome *outcome);
    void *context;

    bf_rows rows; /* of the data, after the pass */
} bf_outcome_pass;

/* Fails if there are no rows to visit. */
bf_status bf_outcomes_check(const bf_call *call, const bf_model *model, const bf_table *data);

/* Calls the pass's `visit` for each row. Under `loo`, the data must be the model's rows. */
bf_status bf_outcomes_visit(bf_call *call, bf_outcome_pass *pass);

#endif
