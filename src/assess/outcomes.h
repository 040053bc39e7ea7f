/* Pairs each row's target with the distribution that the model predicts for it: as for a new row,
 * or under the option `loo` with that row left out, or under `loo_by` with its whole group. */
#ifndef BF_ASSESS_OUTCOMES_H
#define BF_ASSESS_OUTCOMES_H

#include "predict/marginals.h"

typedef struct {
    size_t row; /* in its table, or among the GP's own */
    double count;
    double value;
    double side; /* -1 or 1 if the value is only a limit */
    bool has_unseen_level;
    bf_predictive predicted;
    const bf_interval *interval; /* at the option `level` */
} bf_outcome;

/* Returns the log density of the row's value, or of lying beyond it if that is a limit. */
double bf_outcome_log_density(const bf_outcome *outcome);

/* Returns a z-score that is standard normal if the model is right. Where the value spans a range of
 * probabilities, a random number of the row's own picks one. */
double bf_outcome_z_score(const bf_outcome *outcome);

/* Returns the outcome of row i of a block, but for its prediction and its interval. */
bf_outcome bf_outcome_of(const bf_model *model, const bf_block *block, size_t i);

typedef struct bf_outcome_pass {
    const bf_model *model;
    const bf_table *data; /* NULL for a GP's own rows, which are then left out */
    /* Passes over a row that cannot be left out, because it alone determines a coefficient. If
     * this is false, such a row is an error. */
    bool skips_vital_rows;
    /* `worker` is below bf_threads_for(INFINITY), and no two threads have the same one at once. */
    void (*visit)(void *context, size_t worker, const bf_outcome *outcome);
    void *context;

    bf_rows rows;  /* of the data, after the pass */
    size_t groups; /* that were left out, under `loo_by` */
    size_t folds;
} bf_outcome_pass;

/* Fails if there are no rows to visit. */
bf_status bf_outcomes_check(const bf_call *call, const bf_model *model, const bf_table *data);

/* Visits the data as new rows, whatever the options. */
bf_status bf_visit_new_rows(bf_call *call, bf_outcome_pass *pass);

/* Calls the pass's `visit` for each row. Under `loo` or `loo_by`, the data must be the model's
 * rows. */
bf_status bf_outcomes_visit(bf_call *call, bf_outcome_pass *pass);

#endif
