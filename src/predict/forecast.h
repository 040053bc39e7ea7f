/* The distributions at a block of points, over all of a model's members and in the target's units.
 */
#ifndef BF_PREDICT_FORECAST_H
#define BF_PREDICT_FORECAST_H

#include "likelihood/mixture.h"
#include "predict/predictor.h"

typedef struct {
    const bf_model *model;
    bf_predictor predictor;
    bf_predictor level; /* of the function itself, for a slope under --log-target */
    bf_matrix moments;  /* likewise */
    bool is_log;
    bf_view view; /* of the latest run */
    double *weights;
    /* A row per member and a column per point. */
    bf_matrix centers;
    bf_matrix latent_scales;
    bf_matrix noisy_scales;
} bf_forecast;

bf_status bf_forecast_new(const bf_model *model, bf_predictor_request request, bf_arena *arena,
                          bf_forecast *forecast, bf_error *error);

/* Allocates nothing. A component is in log units under --log-target. */
bf_status bf_forecast_run(bf_forecast *f, const bf_block *block, bf_view view, bool is_repeatable,
                          bf_error *error);

bf_mixture bf_forecast_at(const bf_forecast *f, size_t i, bool is_latent);

/* Sizes a parallel pass over the rows, and makes a forecast for each worker. */
bf_status bf_forecasts_for_pass(bf_call *call, const bf_model *model, const bf_rows *rows,
                                bf_predictor_request request, bf_pass *pass,
                                bf_forecast **forecasts);

#endif
