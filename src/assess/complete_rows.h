/* The evidence of a model that fills missing inputs, for those of its rows that lack none. That
 * compares with the evidence of a model that skips the others. */
#ifndef BF_ASSESS_COMPLETE_ROWS_H
#define BF_ASSESS_COMPLETE_ROWS_H

#include "model/call.h"

/* An integrated log evidence, and the rows that it is of. */
typedef struct {
    double value;
    double count;
    uint64_t hash; /* of the targets; 0 if that is not known */
} bf_rows_evidence;

bf_rows_evidence bf_evidence_of_all_rows(const bf_model *model);

/* The hyperparameters keep their values. It gives that of all the rows if none was filled, or if
 * the model does not keep them. */
bf_status bf_evidence_of_complete_rows(bf_call *call, const bf_model *model,
                                       bf_rows_evidence *evidence);

#endif
