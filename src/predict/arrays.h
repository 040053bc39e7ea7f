/* How the columns of a plain array are matched to a model's inputs. */
#ifndef BF_PREDICT_ARRAYS_H
#define BF_PREDICT_ARRAYS_H

#include "model/call.h"

/* Finds the column for each of the model's inputs, in an array of `width` columns. */
bf_status bf_find_array_columns(bf_call *call, const bf_model *model, size_t width,
                                size_t **columns);

#endif
