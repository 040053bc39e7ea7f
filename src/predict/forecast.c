#include "predict/forecast.h"

#include "base/threads.h"

#include <math.h>

/* Enough points at a time for dtrsm to run at full speed. */
enum {
    GP_BLOCK_ROWS = 384
};

/* The rows of a forecast's `moments`: means over the members, of the function f less the first
 * member's, of its square, of the noise variance, and of f times its slope g. */
enum {
    FIRST_LEVEL,
    LEVEL,
    LEVEL_SQUARE,
    NOISE_VARIANCE,
    PRODUCT,
    MOMENTS
};

bf_status bf_forecast_new(const bf_model *model, bf_predictor_request request, bf_arena *arena,
                          bf_forecast *f, bf_error *error) {
    size_t count = bf_member_count(model);
    *f = (bf_forecast){.model = model, .is_log = bf_option_flag(model->definition, "log_target")};
    BF_TRY(BF_NEW(arena, f->weights, count, error));
    for (size_t k = 0; k < count; k++) {
        f->weights[k] = bf_member_weight(model, k);
    }
    BF_TRY(bf_predictor_new(bf_member(model, 0), request, arena, &f->predictor, error));
    if (f->is_log && request.wants_slopes) {
        BF_TRY(bf_predictor_new(bf_member(model, 0), request, arena, &f->level, error));
        BF_TRY(bf_matrix_new(MOMENTS, request.capacity, arena, &f->moments, error));
    }
    for (size_t k = 1; k < count; k++) { /* so that later turns allocate nothing */
        BF_TRY(bf_predictor_use(&f->predictor, bf_member(model, k), error));
        BF_TRY(f->level.model != NULL ? bf_predictor_use(&f->level, bf_member(model, k), error)
                                      : BF_OK);
    }
    f->centers = f->latent_scales = f->noisy_scales = bf_matrix_of(NULL, count, request.capacity);
    BF_TRY(BF_NEW(arena, f->centers.data, count * request.capacity, error));
    BF_TRY(BF_NEW(arena, f->latent_scales.data, count * request.capacity, error));
    return BF_NEW(arena, f->noisy_scales.data, count * request.capacity, error);
}

static bf_status add_moments(bf_forecast *f, const bf_block *block, size_t k, bool is_repeatable,
                             bf_error *error) {
    const bf_predictor *slope = &f->predictor;
    bf_predictor *level = &f->level;
    double inflation = pow(bf_student_sd(slope->degrees), 2);
    BF_TRY(bf_predictor_use(level, slope->model, error));
    BF_TRY(bf_predictor_run(level, block, BF_WHOLE_VIEW, is_repeatable, error));
    bf_predictor_cross_variance(&f->predictor, level, block->inputs, level->novelty);
    for (size_t i = 0; i < block->inputs.rows; i++) {
        double *sums = bf_at(f->moments, 0, i);
        if (k == 0) {
            bf_matrix_zero(bf_columns(f->moments, i, 1));
            sums[FIRST_LEVEL] = level->mean[i];
        }
        double shift = level->mean[i] - sums[FIRST_LEVEL];
        sums[LEVEL] += f->weights[k] * shift;
        sums[LEVEL_SQUARE] += f->weights[k] * (inflation * level->variance[i] + shift * shift);
        sums[NOISE_VARIANCE] +=
            f->weights[k] * inflation * pow(bf_predictor_noise(level, block, i), 2);
        sums[PRODUCT] += f->weights[k] * (inflation * level->novelty[i] + shift * slope->mean[i]);
    }
    return BF_OK;
}

/* With f and g jointly normal, the slope of the mean of y is that of exp(f), g exp(f), times the
 * factor that the noise adds to the mean. It takes the place of the first member's. */
static void convert_slope(bf_forecast *f, size_t i) {
    const double *sums = bf_at(f->moments, 0, i);
    bf_mixture slope = {f->centers.rows,         f->weights,
                        bf_at(f->centers, 0, i), bf_at(f->latent_scales, 0, i),
                        f->predictor.degrees,    false};
    double variance = sums[LEVEL_SQUARE] - sums[LEVEL] * sums[LEVEL];
    double covariance = sums[PRODUCT] - sums[LEVEL] * bf_mixture_mean(&slope);
    double size = exp(sums[FIRST_LEVEL] + sums[LEVEL] + (variance + sums[NOISE_VARIANCE]) / 2);
    double first = bf_mixture_mean(&slope) + covariance;
    double second = pow(bf_mixture_sd(&slope), 2) + covariance * (2 * first + covariance);
    *bf_at(f->centers, 0, i) = size * first;
    *bf_at(f->latent_scales, 0, i) =
        size * sqrt(fmax(0, exp(variance) * second + expm1(variance) * first * first));
}

static bool is_converted(const bf_forecast *f) {
    return f->is_log && f->view.slope_column != SIZE_MAX;
}

bf_status bf_forecast_run(bf_forecast *f, const bf_block *block, bf_view view, bool is_repeatable,
                          bf_error *error) {
    bf_predictor *p = &f->predictor;
    f->view = view;
    for (size_t k = 0; k < f->centers.rows; k++) {
        BF_TRY(f->centers.rows > 1 ? bf_predictor_use(p, bf_member(f->model, k), error) : BF_OK);
        BF_TRY(bf_predictor_run(p, block, view, is_repeatable, error));
        for (size_t i = 0; i < block->inputs.rows; i++) {
            *bf_at(f->centers, k, i) = p->mean[i];
            if (p->wants_spread) {
                *bf_at(f->latent_scales, k, i) = sqrt(p->variance[i]);
                *bf_at(f->noisy_scales, k, i) = bf_predictor_noisy_scale(p, block, i);
            }
        }
        BF_TRY(is_converted(f) ? add_moments(f, block, k, is_repeatable, error) : BF_OK);
    }
    for (size_t i = 0; is_converted(f) && i < block->inputs.rows; i++) {
        convert_slope(f, i);
    }
    return BF_OK;
}

bf_mixture bf_forecast_at(const bf_forecast *f, size_t i, bool is_latent) {
    return (bf_mixture){.count = is_converted(f) ? 1 : f->centers.rows,
                        .weights = f->weights,
                        .centers = bf_at(f->centers, 0, i),
                        .scales = bf_at(is_latent ? f->latent_scales : f->noisy_scales, 0, i),
                        .degrees = is_converted(f) ? INFINITY : f->predictor.degrees,
                        .is_log = f->is_log && bf_is_whole_view(f->view)};
}

bf_status bf_forecasts_for_pass(bf_call *call, const bf_model *model, const bf_rows *rows,
                                bf_predictor_request request, bf_pass *pass,
                                bf_forecast **forecasts) {
    double points = bf_rows_expected(rows);
    double width = (double)(bf_model_site_count(model) + model->resolved.basis.term_count);
    double work = points * width * (100 + (request.wants_spread ? width : 0));
    pass->workers = (size_t)bf_threads_for(work * (double)bf_member_count(model));
    double share = ceil(points / (double)pass->workers);
    double most = model->gp != NULL ? GP_BLOCK_ROWS : BF_BLOCK_ROWS;
    pass->block_rows = bf_round_up((size_t)fmax(1, fmin(share, most)), BF_PAD);
    request.capacity = pass->block_rows;
    BF_TRY(BF_NEW(&call->scratch, *forecasts, pass->workers, call->error));
    for (size_t w = 0; w < pass->workers; w++) {
        BF_TRY(bf_forecast_new(model, request, &call->scratch, &(*forecasts)[w], call->error));
    }
    return BF_OK;
}
