#include "gp/gp.h"

#include "gp/evidence.h"

#include <math.h>

/* A singular K gets a jitter just above rounding error, which then grows tenfold until it would act
 * as visible noise. */
static const double FIRST_JITTER = 1e-13;
static const double LARGEST_JITTER = 2e-6;

bf_status bf_gp_new(const bf_basis *basis, bf_arena *arena, bf_gp **gp, bf_error *error) {
    bf_solver_cache *cache = NULL;
    BF_TRY(BF_NEW(arena, cache, 1, error));
    BF_TRY(BF_NEW(arena, *gp, 1, error));
    pthread_mutex_init(&cache->lock, NULL);
    (*gp)->cache = cache;
    (*gp)->problem.kernel = &(*gp)->kernel;
    (*gp)->problem.solver = bf_dense_solver();
    (*gp)->basis = basis;
    (*gp)->variance_factor = 1;
    return BF_OK;
}

void bf_gp_release(bf_gp *gp) {
    if (gp != NULL) {
        bf_arena_free(&gp->cache->arena);
        bf_arena_free(&gp->cache->row_arena);
        pthread_mutex_destroy(&gp->cache->lock);
    }
}

static bf_status fail_as_singular(const bf_gp *gp, bf_error *error) {
    const bf_solver *solver = gp->problem.solver;
    if (bf_kernel_has_callback(&gp->kernel)) {
        return BF_FAIL(error, BF_ERROR_NUMERIC,
                       "the callback kernel is not positive semi-definite on these rows");
    }
    if (solver->singular != NULL) {
        return BF_FAIL(error, BF_ERROR_NUMERIC, "%s for --solver %s; try --solver %s",
                       solver->singular, solver->name, bf_local_solver()->name);
    }
    return BF_FAIL(error, BF_ERROR_NUMERIC,
                   "the kernel's values overflow: check them against the data's scale");
}

static bf_status condition_with_jitter(bf_gp *gp, bf_conditioning job, bf_conditioned *result,
                                       bf_error *error) {
    size_t size = gp->problem.sites.all.rows;
    BF_TRY(bf_solver_check(&gp->problem, gp->problem.values, error));
    BF_TRY(bf_solver_require_memory(&gp->problem, size, 1, error));
    while (gp->problem.jitter <= LARGEST_JITTER) {
        bf_arena_free(&gp->cache->arena);
        gp->cache->state = NULL;
        result->log_evidence = NAN;
        BF_TRY(BF_NEW(&gp->cache->arena, result->residuals, size, error));
        bf_matrix_fill(bf_matrix_of(result->residuals, size, 1), NAN);
        BF_TRY(gp->problem.solver->condition(gp, &job, result, error));
        if (!isnan(result->log_evidence)) {
            gp->residuals = result->residuals;
            return BF_OK;
        }
        gp->problem.jitter = fmax(FIRST_JITTER, 10 * gp->problem.jitter);
        job.earlier = NULL;
    }
    return fail_as_singular(gp, error);
}

/* Over the rows of the sites whose residuals are known. */
static double mean_square_residual(const bf_gp *gp) {
    const bf_sites *sites = &gp->problem.sites;
    double sum = 0;
    double count = 0;
    for (size_t i = 0; i < sites->all.rows; i++) {
        if (!isnan(gp->residuals[i])) {
            sum += sites->scatter[i] + sites->count[i] * gp->residuals[i] * gp->residuals[i];
            count += sites->count[i];
        }
    }
    return sum / count;
}

static bf_status update_weights(const bf_trend *trend, bf_matrix update, bf_arena *arena,
                                bf_arena *scratch, bf_posterior *posterior, bf_error *error) {
    bf_precise map;
    BF_TRY(bf_precise_new(update.rows, update.rows, scratch, &map, error));
    for (size_t i = 0; i < update.rows; i++) {
        for (size_t j = i; j < update.rows; j++) {
            bf_precise_set(map, i, j, bf_dd_of(*bf_at(update, i, j)));
        }
    }
    BF_TRY(bf_precise_multiply(trend->prior.map, map, scratch, &map, error));
    BF_TRY(bf_weights_of(map, trend->basis, trend->statistics, arena, &posterior->weights, error));
    if (trend->prior.is_flat) {
        return BF_OK;
    }
    return bf_weights_of(trend->prior.map, trend->basis, trend->statistics, arena,
                         &posterior->prior, error);
}

static bf_status condition(bf_gp *gp, const bf_conditioning *job, bf_arena *arena,
                           bf_posterior *posterior, bf_error *error) {
    const bf_solver *solver = gp->problem.solver;
    bf_conditioned result;
    BF_TRY(condition_with_jitter(gp, *job, &result, error));
    if (solver->streaming == NULL || gp->has_stand_ins) {
        result.log_evidence += bf_problem_scatter_terms(&gp->problem).log_density;
    }
    if (!isfinite(result.log_evidence)) {
        return BF_FAIL(error, BF_ERROR_NUMERIC,
                       "the evidence overflows: check the kernel, the noise and the prior against "
                       "the data's scale");
    }
    if (solver->tune != NULL) {
        BF_TRY(solver->tune(gp, job, error));
    }
    if (!solver->is_exact && !gp->has_stand_ins) {
        BF_TRY(bf_gp_hold_out(gp, job->scratch, error));
    }
    bf_moments target = job->trend->statistics->target;
    posterior->noise_sd = gp->problem.noise;
    posterior->log_evidence = gp->problem.is_flat ? NAN : result.log_evidence;
    if (!gp->has_stand_ins) {
        posterior->r_squared = 1 - mean_square_residual(gp) * target.count / target.squares;
    }
    return update_weights(job->trend, result.update, arena, job->scratch, posterior, error);
}

bf_status bf_gp_condition(bf_gp *gp, bf_conditioning job, bf_arena *arena, bf_posterior *posterior,
                          bf_error *error) {
    bf_arena scratch = {0};
    job.scratch = &scratch;
    bf_status status = condition(gp, &job, arena, posterior, error);
    bf_arena_free(&scratch);
    return status;
}

const void *bf_gp_built_state(const bf_gp *gp) {
    pthread_mutex_lock(&gp->cache->lock);
    const void *state = gp->cache->state;
    pthread_mutex_unlock(&gp->cache->lock);
    return state;
}

static bf_status restore(const bf_gp *gp, bf_error *error) {
    void *state = NULL;
    BF_TRY(gp->problem.solver->restore(gp, &gp->cache->arena, &state, error));
    gp->cache->state = state;
    return state != NULL
               ? BF_OK
               : BF_FAIL(error, BF_ERROR_NUMERIC,
                         "the model's kernel matrix is singular on this machine; fit it again");
}

bf_status bf_gp_state(const bf_gp *gp, const void **state, bf_error *error) {
    bf_solver_cache *cache = gp->cache;
    pthread_mutex_lock(&cache->lock);
    bf_status status = cache->state != NULL ? BF_OK : restore(gp, error);
    if (status != BF_OK) {
        bf_arena_free(&cache->arena);
    }
    *state = cache->state;
    pthread_mutex_unlock(&cache->lock);
    return status;
}
