/* The model, y = offset + basis w + f + noise, and what its public entry points share. */
#ifndef BF_MODEL_MODEL_H
#define BF_MODEL_MODEL_H

#include "base/student.h"
#include "gp/gp.h"
#include "linalg/runtime.h"
#include "linear/resolve.h"
#include "select/kernels/choose.h"

struct bf_model {
    bf_arena arena;
    bf_arena level_arena;   /* for what is made anew when a category gains levels */
    bf_options *definition; /* the options that it was fitted with */
    bf_roles roles;
    bf_resolved resolved;
    bf_row_summary summary; /* of no rows in a prior */
    bf_posterior posterior;
    bf_gp *gp;         /* NULL in a linear model */
    bf_model *members; /* none unless it averages over hyperparameters */
    size_t member_count;
    bf_runners_up runners_up;
    size_t *shape_components; /* see components.h */
    size_t component_count;
    bf_strings warnings;
    const char *reading; /* may be NULL */
    bf_strings origins;
    bf_range *ranges; /* by input */
    double skipped;   /* rows */
    double *missing;  /* cells, by column of a block */
};

static inline bool bf_model_has_intercept(const bf_model *model) {
    return !bf_option_flag(model->definition, "no_intercept");
}

/* The index of the first term that has a coefficient. */
static inline size_t bf_model_first_term(const bf_model *model) {
    return bf_model_has_intercept(model) ? 0 : 1;
}

/* Whether it predicts from a point estimate of the weights. */
static inline bool bf_model_plugs_in(const bf_model *model) {
    return !bf_option_is(model->definition, "estimate", "bayes");
}

/* A coefficient's sd over the scale of its interval. Under mle both are the standard error. */
static inline double bf_model_sd_per_scale(const bf_model *model) {
    return bf_model_plugs_in(model) ? 1 : bf_student_sd(model->posterior.degrees);
}

static inline size_t bf_model_site_count(const bf_model *model) {
    return model->gp != NULL ? model->gp->problem.sites.all.rows : 0;
}

/* A model that does not average is its own only member. */
static inline size_t bf_member_count(const bf_model *model) {
    return bf_max(1, model->member_count);
}

static inline const bf_model *bf_member(const bf_model *model, size_t index) {
    return model->member_count > 0 ? &model->members[index] : model;
}

double bf_member_weight(const bf_model *model, size_t index);

/* Numbers the components, once the basis and the kernel are final. */
bf_status bf_model_group_terms(bf_model *model, bf_error *error);

/* One public call: what it was given, and what it must release. */
typedef struct {
    const bf_options *options;
    bf_error *error;
    bf_runtime runtime;
    bf_arena scratch;
    bf_table *table; /* one that the call made */
    bf_model *model; /* the one being made */
} bf_call;

bf_call bf_call_begin(const bf_options *options, bf_error *error);

/* Releases the call's resources, and returns `status`. On success the model, if any, goes to
 * *model. */
bf_status bf_call_end(bf_call *call, bf_status status, bf_model **model);

/* Starts the call's model, with a copy of the options that define it. */
bf_status bf_call_new_model(bf_call *call, const bf_options *definition);

/* Prepares passes over a table by a model's columns. */
bf_status bf_call_bind(bf_call *call, const bf_model *model, const bf_table *table,
                       bf_purpose purpose, bf_rows *rows);

/* Reads all the rows of a table in memory into one block. */
bf_status bf_call_read_all(bf_call *call, bf_rows *rows, bf_block *block);

/* Fails where a row is outside the domain of one of the model's bases. */
bf_status bf_model_check_domain(const bf_model *model, const bf_block *block, bf_error *error);

/* Adds what the rows' reader, and a pass over them, found doubtful. `target` is that of the rows.
 */
bf_status bf_warn_of_table(const bf_table *table, const bf_rows *rows, bf_moments target,
                           bf_strings *warnings, bf_arena *arena, bf_error *error);

/* Adds "3 rows were skipped for a missing value (a: 2, b: 1)", if any were. */
bf_status bf_warn_of_skipped(const bf_roles *roles, double skipped, const double *missing,
                             bf_strings *warnings, bf_arena *arena, bf_error *error);

/* Writes "a: 2, b: 1". */
void bf_text_add_missing(bf_text *text, const bf_roles *roles, const double *missing);

/* Adds to the model's warnings the columns that it left out, and those that copy its target. */
bf_status bf_model_warn_of_columns(bf_model *model, const bf_table *table, const bf_rows *rows,
                                   bf_error *error);

/* Adds to the model's warnings what the data could not teach it. */
bf_status bf_model_add_warnings(bf_model *model, bf_error *error);

/* And what speaks against a GP; after an update, against keeping its hyperparameters. */
bf_status bf_model_add_doubts(bf_model *model, bool is_update, bf_arena *scratch, bf_error *error);

#endif
