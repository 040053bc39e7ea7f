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

static inline double bf_model_integrated_evidence(const bf_model *model) {
    return model->posterior.log_evidence + model->posterior.log_occam_factor +
           model->resolved.log_occam_factor;
}

#endif
