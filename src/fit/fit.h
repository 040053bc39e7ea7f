/* The steps that fitting, updating and merging share. They work on the call's model. */
#ifndef BF_FIT_FIT_H
#define BF_FIT_FIT_H

#include "model/definition.h"

/* Where a fit's rows and hyperparameters come from. */
typedef struct {
    const bf_model *like;         /* NULL to estimate what the definition leaves free */
    const bf_model *const *parts; /* whose rows come first */
    size_t part_count;
    bf_rows *rows; /* after a pass over them; NULL only in a merge */
} bf_fit_source;

/* ---- absorb.c ---- */

/* Binds the rows to fit. A GP's stream is first read into memory, unless it can be read again and
 * the solver is sparse or it does not fit. */
bf_status bf_fit_bind(bf_call *call, const bf_table *data, bf_rows *rows);

/* Gives the inputs all the rows' levels, in a pass of its own. Only before there is a basis. */
bf_status bf_fit_learn_levels(bf_call *call, bf_rows *rows);

/* Starts the summary of a model whose basis is resolved. */
bf_status bf_fit_start_summary(bf_call *call);

/* Adds to the summary the rows, which `data` holds, or those of a model with the same expression
 * for a basis. New levels widen the inputs, the basis and the summary. */
bf_status bf_fit_add_rows(bf_call *call, const bf_table *data, bf_rows *rows);
bf_status bf_fit_add_model(bf_call *call, const bf_model *part);

/* ---- fit.c ---- */

/* Starts the call's model as its options define it, up to the summary of the rows. */
bf_status bf_fit_read(bf_call *call, const bf_table *data, bf_rows *rows);

/* Fits a linear model to its summary. */
bf_status bf_fit_linear(bf_call *call);

/* ---- fit_gp.c ---- */

/* Gives a model whose summary is made a GP with its rows and kernel, and no values yet. */
bf_status bf_gp_pose(bf_call *call, const bf_gp_source *source, bf_extent **extents,
                     bf_trend *trend);

/* Fits a GP whose summary is made. */
bf_status bf_fit_gp(bf_call *call, const bf_fit_source *source);

/* Gives the model a GP with the settings of its definition, and no kernel yet. */
bf_status bf_model_new_gp(bf_model *model, bf_error *error);

/* Gives the model a GP with the kernel in `text`, which fixes every value. */
bf_status bf_model_set_kernel(bf_model *model, const char *text, bf_error *error);

/* The GP's kernel, with every value exact. */
bf_status bf_model_kernel_text(const bf_model *model, bf_arena *arena, const char **text,
                               bf_error *error);

/* ---- members.c ---- */

/* A member for each of the GP's nodes, without a posterior of its own yet. */
bf_status bf_model_make_members(bf_model *model, bf_error *error);

/* Makes and conditions them. With `earlier`, whose nodes they are, it updates their weights, and if
 * it `extends` that model's rows, it extends its members' factors. */
bf_status bf_fit_members(bf_call *call, const bf_trend *trend, const bf_model *earlier,
                         bool extends);

#endif
