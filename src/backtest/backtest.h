/* A backtest fits a series anew at each of several origins, and forecasts the rows that came next.
 */
#ifndef BF_BACKTEST_BACKTEST_H
#define BF_BACKTEST_BACKTEST_H

#include "by/split.h"

/* One forecast. Those up to `naive` are the columns of the table that the caller gets. */
typedef enum {
    BF_FORECAST_LEVEL, /* of `by` */
    BF_FORECAST_ORIGIN,
    BF_FORECAST_TIME,
    BF_FORECAST_STEP, /* from 1; 0 where there is no forecast */
    BF_FORECAST_OBSERVED,
    BF_FORECAST_MEAN,
    BF_FORECAST_SD,
    BF_FORECAST_LOWER,
    BF_FORECAST_UPPER,
    BF_FORECAST_NAIVE,
    BF_FORECAST_CRPS,
    BF_FORECAST_NAIVE_SD,
    BF_FORECAST_SCALE,  /* the naive forecast's mean absolute error before the origin */
    BF_FORECAST_SEASON, /* its steps */
    BF_FORECAST_COUNT,  /* of the row */
    BF_FORECAST_FIELDS
} bf_forecast_field;

/* The mean target at each distinct time, in order. */
typedef struct {
    size_t count;
    double *times;
    double *values;
} bf_history;

/* ---- naive.c: the forecast that repeats the latest value of the same season ---- */

typedef struct {
    bf_history past;
    double period; /* 0 without seasons */
    double season; /* in steps */
    double sd;     /* of its errors one season ahead */
    double scale;  /* their mean absolute value */
} bf_naive;

/* Dates have the calendar's shortest season. Numbers have the period given, which may be NaN. */
bf_status bf_naive_new(bf_history past, bool has_dates, double period, bf_arena *scratch,
                       bf_naive *naive, bf_error *error);

/* Sets the naive fields of a forecast that has its time and its step. */
void bf_naive_forecast(const bf_naive *naive, double *forecast);

/* ---- scores.c ---- */

/* Writes the scores of the forecasts, a column each, overall and for each of so many steps. */
bf_status bf_score_forecasts(bf_call *call, bf_matrix forecasts, size_t steps, bf_summary *summary);

#endif
