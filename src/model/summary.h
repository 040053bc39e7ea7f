/* Named results, held as JSON, with a text for people. */
#ifndef BF_MODEL_SUMMARY_H
#define BF_MODEL_SUMMARY_H

#include "model/model.h"

#include <jansson.h>

struct bf_summary {
    bf_arena arena;
    json_t *root;
    bf_text text;
    /* The value of "covariance", kept as doubles since it can be large; no data if there is none.
     */
    bf_matrix covariance;
    bool failed; /* some value could not be allocated */
};

bf_status bf_summary_new(bf_summary **summary, bf_error *error);

/* Hands the summary to *result if all went well, and otherwise frees it. */
bf_status bf_summary_finish(bf_summary *summary, bf_status status, bf_summary **result,
                            bf_error *error);

/* Adds a value to an object, or with a NULL key to an array, and returns it or NULL. A failure is
 * remembered until bf_summary_finish. */
json_t *bf_summary_put(bf_summary *summary, json_t *parent, const char *key, json_t *value);

/* Null for a number that is not finite, and for a NULL text. */
json_t *bf_json_number(double value);
json_t *bf_json_count(double count);
json_t *bf_json_text(const char *text);

/* Text to release with free, or NULL. */
char *bf_json_dump(const json_t *root, size_t flags);

void bf_summary_put_strings(bf_summary *summary, const char *key, const bf_strings *strings);

/* The number for a table, or "-" if there is none. */
bf_digits bf_summary_digits(double value, int digits);

/* Adds text padded to `width` characters. */
void bf_summary_add_padded(bf_summary *summary, const char *text, size_t width);
size_t bf_text_width(const char *text);

/* Writes the text of a model's summary, whose JSON is complete. */
void bf_describe_model(const bf_model *model, bf_summary *summary);

/* Writes a label in the text's first column. */
void bf_summary_start_line(bf_summary *summary, const char *label);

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
