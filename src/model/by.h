/* A model with the option `by`: a separate model for each level of one column. The caller holds the
 * first of them, which answers for the columns and options that they share. It carries all of them
 * as the bytes of their files, since thousands of open models would not fit in memory.
 *
 * Public functions hand such a model to those below, which by/ defines. */
#ifndef BF_MODEL_BY_H
#define BF_MODEL_BY_H

#include "model/call.h"

/* What is known of a level without opening its model. */
typedef struct {
    double rows;
    double held_out_rows;
    double rmse;
    double coverage;
    double warnings;
} bf_level_facts;

typedef struct {
    const void *bytes;
    size_t size; /* 0 if its fit failed */
} bf_packed_model;

/* The arrays go by level. */
typedef struct bf_by {
    bf_input column;
    bf_packed_model *models;
    bf_level_facts *facts;
    bf_strings notes;    /* why its fit failed; else its first warning, or "" */
    bf_strings warnings; /* of the whole */
} bf_by;

/* Fails, saying that `what` needs one model, if there is one for each level. */
bf_status bf_require_one_model(const bf_model *model, const char *what, bf_error *error);

/* Fails, saying what to do, if the level is not among the model's. */
bf_status bf_find_by_level(const bf_by *by, const char *level, size_t *index, bf_error *error);

/* Opens a level's model, or fails as its fit did. */
bf_status bf_open_level(const bf_by *by, size_t level, bf_model **model, bf_error *error);

/* Does as bf_model_from_bytes, and takes a model with `by` for damage. */
bf_status bf_load_plain_model(const void *bytes, size_t size, bf_model **model, bf_error *error);

/* Writes or reads all but the first model itself. Reading makes *by in the archive's arena. */
void bf_transfer_by(bf_archive *archive, bf_by **by);

/* Opens the first model, and hands it `by` and the arena that holds that. */
bf_status bf_by_finish(bf_by *by, bf_arena *arena, bf_model **model, bf_error *error);

/* ---- Each does as the public function of its name ---- */

bf_status bf_by_fit(const bf_table *data, const bf_options *options, bf_model **model,
                    bf_error *error);
bf_status bf_by_update(const bf_model *model, const bf_table *data, const bf_options *options,
                       bf_model **updated, bf_error *error);
bf_status bf_by_merge(const bf_model *const *models, size_t count, const bf_options *options,
                      bf_model **merged, bf_error *error);
bf_status bf_by_predict(bf_call *call, const bf_model *model, const bf_table *points, size_t count,
                        const char *const *names, double *const *outputs);
bf_status bf_by_covariance(bf_call *call, const bf_model *model, const bf_table *points,
                           double *covariance);
bf_status bf_by_sample(bf_call *call, const bf_model *model, const bf_table *points, size_t draws,
                       double *values);

/* Replaces the fields and the text of the first model's summary by those of the whole. */
bf_status bf_by_summarise(bf_call *call, const bf_model *model, bf_summary *summary);

/* Does as bf_outcomes_visit. */
struct bf_outcome_pass;
bf_status bf_by_visit_outcomes(bf_call *call, struct bf_outcome_pass *pass);

#endif
