/* The steps that make a model's summary. */
#ifndef BF_EXPLAIN_EXPLAIN_H
#define BF_EXPLAIN_EXPLAIN_H

#include "model/model.h"

#include "summary/summary.h"

/* Writes the text of a model's summary, whose JSON is complete. */
void bf_describe_model(const bf_model *model, bf_summary *summary);

/* A GP's lines, the rest of its line on the noise, and its tables. */
void bf_describe_gp(const bf_model *model, bf_summary *summary);
void bf_describe_varying_noise(const bf_model *model, bf_summary *summary);
void bf_describe_gp_tables(const bf_model *model, bf_summary *summary);

bf_status bf_summary_put_findings(const bf_model *model, bf_arena *scratch, bf_summary *summary,
                                  bf_error *error);
void bf_summary_put_hyperparameters(const bf_model *model, double level, bf_summary *summary);
void bf_summary_put_runners_up(const bf_runners_up *rivals, bf_summary *summary);

typedef struct {
    double value;
    double lower;
    double upper;
    bf_measure measure;
} bf_estimate_row;

/* Of a kernel's parameter, or after those of the noise. False if it was not estimated. */
bool bf_hyperparameter_at(const bf_model *model, size_t index, double level, bf_text *name,
                          bf_estimate_row *row);

/* Turns a log density of the values that were modelled into one of the target's own. */
static inline double bf_in_target_units(const bf_model *model, double log_density) {
    return log_density - model->summary.log_target;
}

static inline double bf_model_integrated_evidence(const bf_model *model) {
    return bf_in_target_units(model, model->posterior.log_evidence) +
           model->posterior.log_occam_factor + model->resolved.log_occam_factor;
}

#endif
