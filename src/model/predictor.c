#include "model/predictor.h"

#include "base/threads.h"
#include "common/memory.h"

#include <math.h>
#include <string.h>

/* Enough points at a time for dtrsm to run at full speed. */
enum {
    GP_BLOCK_ROWS = 384
};

static size_t site_count(const bf_model *model) {
    return model->gp != NULL ? model->gp->problem.sites.all.rows : 0;
}

static bf_status allocate_spread(bf_predictor *p, size_t capacity, bf_arena *arena,
                                 bf_error *error) {
    size_t sites = p->uses_rows ? site_count(p->model) : 0;
    if (p->uses_rows) {
        BF_TRY(bf_gp_factor(p->model->gp, &p->factor, error));
    }
    BF_TRY(BF_NEW(arena, p->variance, capacity, error));
    BF_TRY(BF_NEW(arena, p->novelty, capacity, error));
    BF_TRY(bf_matrix_new(p->map.rows, 2, arena, &p->effects, error));
    BF_TRY(bf_matrix_new(p->map.rows - 1, capacity, arena, &p->loadings, error));
    return bf_matrix_new(sites, p->uses_rows ? capacity : 0, arena, &p->whitened, error);
}

bf_status bf_predictor_new(const bf_model *model, bf_predictor_request request, bf_arena *arena,
                           bf_predictor *predictor, bf_error *error) {
    const bf_posterior *posterior = &model->posterior;
    if (request.from_prior && posterior->prior.centered.columns == 0) {
        return BF_FAIL(error, BF_ERROR_USAGE,
                       "--from-prior needs a proper prior, and this model's is flat");
    }
    bool plugs_in = !request.from_prior && bf_model_plugs_in(model);
    bf_matrix map = request.from_prior ? posterior->prior.centered : posterior->weights.centered;
    *predictor = (bf_predictor){.model = model,
                                .map = map,
                                .rank = plugs_in ? 0 : map.rows - 1,
                                .degrees = plugs_in ? INFINITY : posterior->degrees,
                                .noise = posterior->noise_sd,
                                .wants_spread = request.wants_spread,
                                .uses_rows = !request.from_prior && site_count(model) > 0};
    size_t capacity = bf_round_up(request.capacity, BF_PAD);
    size_t per_point = 2 * map.columns + (predictor->uses_rows ? site_count(model) : 0);
    BF_TRY(bf_require_memory((double)capacity * (double)per_point, error,
                             "predicting %zu points together", request.capacity));
    BF_TRY(BF_NEW(arena, predictor->mean, capacity, error));
    BF_TRY(bf_matrix_new(capacity, map.columns, arena, &predictor->terms, error));
    if (model->gp != NULL) {
        BF_TRY(bf_evaluator_new(&model->gp->kernel, model->gp->problem.values, arena,
                                &predictor->evaluator, error));
    }
    return request.wants_spread ? allocate_spread(predictor, capacity, arena, error) : BF_OK;
}

/* Adds K(points, sites) alpha to the mean, and keeps the kernel values if variances need them. */
static void add_process_mean(bf_predictor *p, bf_matrix points) {
    const bf_gp *gp = p->model->gp;
    bf_matrix sites = gp->problem.sites.inputs;
    const double *alpha = bf_at(gp->dual, 0, gp->dual.columns - 1);
    for (size_t left = 0; left < points.rows; left += BF_TILE_COLUMNS) {
        bf_matrix some = bf_rows_of(points, left, bf_min(BF_TILE_COLUMNS, points.rows - left));
        for (size_t top = 0; top < sites.rows; top += BF_TILE_ROWS) {
            size_t height = bf_min(BF_TILE_ROWS, sites.rows - top);
            bf_matrix tile = bf_kernel_tile(&p->evaluator, bf_rows_of(sites, top, height), some);
            for (size_t j = 0; j < some.rows; j++) {
                p->mean[left + j] += p->evaluator.simd->dot(height, bf_at(tile, 0, j), alpha + top);
            }
            if (p->wants_spread) {
                bf_matrix_copy(tile, bf_part(p->whitened, top, left, height, some.rows));
            }
        }
    }
}

static bf_status find_spread(bf_predictor *p, bf_matrix points, size_t count, bf_error *error) {
    const bf_simd_loops *simd = bf_simd();
    const bf_gp *gp = p->model->gp;
    bf_matrix loadings = bf_columns(p->loadings, 0, points.rows);
    bf_multiply(1, bf_rows_of(p->map, 0, loadings.rows), BF_PLAIN,
                bf_rows_of(p->terms, 0, points.rows), BF_TRANSPOSED, 0, loadings);
    memset(p->variance, 0, count * sizeof(double));
    if (gp != NULL) {
        bf_kernel_diagonal(&p->evaluator, points, p->variance);
    }
    bf_matrix cross = bf_columns(p->whitened, 0, points.rows);
    if (gp != NULL && p->uses_rows) {
        bf_multiply(1, bf_columns(gp->dual, 0, loadings.rows), BF_TRANSPOSED, cross, BF_PLAIN, 1,
                    loadings);
        bf_solve_lower(p->factor, BF_PLAIN, cross);
    }
    for (size_t i = 0; i < count; i++) {
        double prior = p->variance[i];
        double left =
            prior -
            (p->uses_rows ? simd->dot(cross.rows, bf_at(cross, 0, i), bf_at(cross, 0, i)) : 0);
        if (gp != NULL && !(left >= -1e-4 * fabs(prior)) && bf_kernel_has_callback(&gp->kernel)) {
            return BF_FAIL(error, BF_ERROR_DATA,
                           "the callback kernel is not positive semi-definite: it gives the "
                           "variance %g",
                           left);
        }
        p->variance[i] = (left < 0 ? 0 : left) +
                         simd->dot(p->rank, bf_at(loadings, 0, i), bf_at(loadings, 0, i));
    }
    bf_predictor_add_novelty(p, points, count);
    return BF_OK;
}

bf_status bf_predictor_run(bf_predictor *p, const bf_block *block, bool is_repeatable,
                           bf_error *error) {
    const bf_model *model = p->model;
    size_t count = block->inputs.rows;
    bf_matrix points =
        bf_rows_of(block->inputs, 0, is_repeatable ? bf_round_up(count, BF_PAD) : count);
    BF_TRY(bf_model_check_domain(model, block, error));
    bf_basis_values(&model->resolved.basis, model->summary.centers, points, p->terms);
    memset(p->mean, 0, points.rows * sizeof(double));
    if (p->uses_rows) {
        add_process_mean(p, points);
    }
    /* The intercept and the offset come last, since they may dwarf the rest. */
    for (size_t t = p->map.columns; t-- > 0;) {
        bf_simd()->add_scaled(count, *bf_at(p->map, p->map.rows - 1, t), bf_at(p->terms, 0, t),
                              p->mean);
    }
    bf_simd()->add_scaled(count, 1, block->values[BF_OFFSET], p->mean);
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(p->mean[i])) {
            return BF_FAIL(error, BF_ERROR_DATA, "%s %zu: the prediction is not a finite number",
                           block->place_word, block->places[i]);
        }
    }
    return p->wants_spread ? find_spread(p, points, count, error) : BF_OK;
}

void bf_predictor_process_covariance(bf_predictor *predictor, bf_matrix points,
                                     bf_matrix covariance) {
    if (predictor->model->gp != NULL) {
        bf_kernel_fill(&predictor->evaluator, points, points, covariance);
    }
    if (predictor->uses_rows) {
        bf_add_square(-1, bf_columns(predictor->whitened, 0, points.rows), BF_TRANSPOSED,
                      covariance);
    }
    bf_predictor_novelty_covariance(predictor, points, covariance);
}

double bf_predictor_noisy_scale(const bf_predictor *predictor, const bf_block *points, size_t i) {
    double known = points->values[BF_NOISE][i];
    return sqrt(predictor->variance[i] + predictor->noise * predictor->noise + known * known);
}

bf_status bf_predictors_for_pass(bf_call *call, const bf_model *model, const bf_rows *rows,
                                 bf_predictor_request request, bf_pass *pass,
                                 bf_predictor **predictors) {
    double points = bf_rows_expected(rows);
    double width = (double)(site_count(model) + model->resolved.basis.term_count);
    pass->workers =
        (size_t)bf_threads_for(points * width * (100 + (request.wants_spread ? width : 0)));
    double share = ceil(points / (double)pass->workers);
    double most = model->gp != NULL ? GP_BLOCK_ROWS : BF_BLOCK_ROWS;
    pass->block_rows = bf_round_up((size_t)fmax(1, fmin(share, most)), BF_PAD);
    request.capacity = pass->block_rows;
    BF_TRY(BF_NEW(&call->scratch, *predictors, pass->workers, call->error));
    for (size_t w = 0; w < pass->workers; w++) {
        BF_TRY(bf_predictor_new(model, request, &call->scratch, &(*predictors)[w], call->error));
    }
    return BF_OK;
}
