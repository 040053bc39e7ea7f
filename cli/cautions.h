/* Warns of predictions that deserve less trust than their intervals suggest. */
#ifndef BELLFIT_CLI_CAUTIONS_H
#define BELLFIT_CLI_CAUTIONS_H

#include "cli/session.h"

typedef enum {
    CAUTION_OUTSIDE,
    CAUTION_BETWEEN,
    CAUTION_ROUGH,
    CAUTION_KINDS
} caution_kind;

/* The rows so far that call for one kind of caution. */
typedef struct {
    size_t rows;
    size_t input; /* that the first of them names */
    bool has_other_inputs;
} caution;

/* Starts as {0}. */
typedef struct {
    caution kinds[CAUTION_KINDS];
    double *marks[CAUTION_KINDS]; /* scratch */
    size_t room;
} cautions;

/* Adds the rows of a batch to the counts, of which warn_of_cautions tells at the end. */
bf_status count_cautions(session *s, const bf_model *model, const bf_table *batch, cautions *found);
void warn_of_cautions(const session *s, const bf_model *model, const cautions *found);

#endif
