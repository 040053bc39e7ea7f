/* The steps of making a model that has no rows: a prior, or a kernel alone. */
#ifndef BF_FIT_UNFITTED_H
#define BF_FIT_UNFITTED_H

#include "fit/fit.h"
#include "spec/expressions.h"

/* Starts a model of the call's options that will have no rows. The default intercept follows the
 * data, so there is one only if the options give it a prior. */
bf_status bf_unfitted_start_prior(bf_call *call);

/* Starts a model of the kernel alone, with the options' inputs and callbacks. */
bf_status bf_unfitted_start_kernel(bf_call *call, const char *expression);

/* Gives the model its columns from a table of points. Their extents are NULL if there are none. */
bf_status bf_unfitted_read_columns(bf_call *call, const bf_table *points,
                                   bf_expressions *expressions, bf_extent **extents);

/* Builds a kernel whose values must all be fixed. */
bf_status bf_unfitted_build_kernel(bf_call *call, const bf_expr *expr, const bf_extent *extents);

#endif
