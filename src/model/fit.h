/* The steps that fitting, updating and merging share. They work on the call's model. */
#ifndef BF_MODEL_FIT_H
#define BF_MODEL_FIT_H

#include "model/definition.h"

/* Binds the rows to fit. A GP's stream is first read into memory. */
bf_status bf_fit_bind(bf_call *call, const bf_table *data, bf_rows *rows);

/* Fits a linear model to its summary. */
bf_status bf_fit_linear(bf_call *call);

/* Fits a GP, whose summary is made, to its rows. With `earlier` it keeps that model's
 * hyperparameters, and otherwise estimates those that its definition leaves free. */
bf_status bf_fit_gp(bf_call *call, const bf_block *rows, const bf_model *earlier);

/* Gives the model a GP with the kernel in `text`, which fixes every value. */
bf_status bf_model_set_kernel(bf_model *model, const char *text, bf_error *error);

/* The GP's kernel, with every value exact. */
bf_status bf_model_kernel_text(const bf_model *model, bf_arena *arena, const char **text,
                               bf_error *error);

#endif
