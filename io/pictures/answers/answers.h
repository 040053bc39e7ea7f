/* The figures that are made from a summary alone: of a backtest, and of the decisions. */
#ifndef BELLFIT_IO_PICTURES_ANSWERS_ANSWERS_H
#define BELLFIT_IO_PICTURES_ANSWERS_ANSWERS_H

#include "io/pictures/figures/figures.h"

/* Makes the whole figure that suits the summary's "kind". */
bf_status draw_summary(picture_context *ctx, const bf_summary *summary, figure *f);

/* Numbers from a summary's list. */
typedef struct {
    size_t count;
    double *values;
} number_list;

/* Reads the list `key` of the object at a path. It is empty if there is none. */
bf_status numbers_in(picture_context *ctx, const bf_summary *summary, const char *object,
                     const char *key, number_list *list);

/* Reads the axis of the input that the object at a path describes. */
bf_status axis_in(picture_context *ctx, const bf_summary *summary, const char *object,
                  chart_axis *axis);

/* Each fills in the figure of one kind of summary, which draw_summary then finishes. */
bf_status draw_backtest(picture_context *ctx, const bf_summary *summary, figure *f);
bf_status draw_suggestion(picture_context *ctx, const bf_summary *summary, figure *f);
bf_status draw_inversion(picture_context *ctx, const bf_summary *summary, figure *f);
bf_status draw_sensitivity(picture_context *ctx, const bf_summary *summary, figure *f);

#endif
