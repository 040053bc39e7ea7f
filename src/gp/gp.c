#include "gp/gp.h"

#include <math.h>

static const double FIRST_JITTER = 1e-13;
static const double LARGEST_JITTER = 2e-6;

bf_status bf_gp_new(bf_arena *arena, bf_gp **gp, bf_error *error) {
    bf_solver_cache *cache = NULL;
    BF_TRY(BF_NEW(arena, cache, 1, error));
    BF_TRY(BF_NEW(arena, *gp, 1, error));
    pthread_mutex_init(&cache->lock, NULL);
    (*gp)->cache = cache;
    (*gp)->problem.kernel = &(*gp)->kernel;
    (*gp)->problem.solver = &BF_EXACT_SOLVER;
    (*gp)->approximation.variance_factor = 1;
    return BF_OK;
}

void bf_gp_release(bf_gp *gp) {
    if (gp != NULL) {
        bf_arena_free(&gp->cache->arena);
        bf_arena_free(&gp->cache->row_arena);
        pthread_mutex_destroy(&gp->cache->lock);
    }
}

/* [H, prior mean] = terms [B m], and the residual is what the prior mean leaves. */
static bf_status add_trend(const bf_trend *trend, bf_sites *sites, bf_arena *scratch,
                           bf_error *error) {
    bf_precise precise = trend->prior.map;
    bf_matrix map = bf_matrix_of(precise.high, precise.columns, precise.rows);
    size_t rank = sites->trend.columns;
    bf_matrix terms;
    BF_TRY(bf_matrix_new(BF_BLOCK_ROWS, map.columns, scratch, &terms, error));
    for (size_t top = 0; top < sites->all.rows; top += BF_BLOCK_ROWS) {
        terms.rows = bf_min(BF_BLOCK_ROWS, sites->all.rows - top);
        bf_basis_values(trend->basis, trend->summary->centers,
                        bf_rows_of(sites->inputs, top, terms.rows), terms);
        bf_multiply(1, terms, BF_PLAIN, bf_rows_of(map, 0, rank), BF_TRANSPOSED, 0,
                    bf_rows_of(sites->trend, top, terms.rows));
        bf_multiply(-1, terms, BF_PLAIN, bf_rows_of(map, rank, 1), BF_TRANSPOSED, 1,
                    bf_matrix_of(sites->residual + top, terms.rows, 1));
    }
    return BF_OK;
}

static bf_status check_interpolable(const bf_gp *gp, bf_error *error) {
    const bf_block *rows = &gp->rows;
    for (size_t first = 0, end = 0; gp->problem.noise == 0 && first < rows->inputs.rows;
         first = end) {
        end = bf_site_end(rows, first);
        for (size_t row = first; rows->values[BF_NOISE][first] == 0 && row < end; row++) {
            if (bf_row_value(rows, row) == bf_row_value(rows, first)) {
                continue;
            }
            size_t earlier = bf_min(rows->places[first], rows->places[row]);
            size_t later = bf_max(rows->places[first], rows->places[row]);
            if (earlier == 0) { /* it came from a model, not from this table */
                return BF_FAIL(error, BF_ERROR_DATA,
                               "%s %zu has the same inputs as one of the model's rows but another "
                               "target, which --noise 0 does not allow",
                               rows->place_word, later);
            }
            return BF_FAIL(error, BF_ERROR_DATA,
                           "%ss %zu and %zu have the same inputs but different targets, which "
                           "--noise 0 does not allow",
                           rows->place_word, earlier, later);
        }
    }
    return BF_OK;
}

/* Puts the distinct new rows after the first `kept`, which are distinct already. */
static bf_status append_distinct(const bf_block *rows, size_t kept, bf_arena *arena,
                                 bf_block *result, bf_error *error) {
    bf_block added;
    bf_block sorted;
    BF_TRY(bf_block_new(rows->inputs.rows - kept, rows->inputs.columns, arena, &added, error));
    for (size_t i = kept; i < rows->inputs.rows; i++) {
        bf_block_copy_row(rows, i, &added, added.inputs.rows++);
    }
    BF_TRY(bf_distinct_rows(&added, arena, &sorted, error));
    BF_TRY(bf_block_new(kept + sorted.inputs.rows, rows->inputs.columns, arena, result, error));
    for (size_t i = 0; i < kept + sorted.inputs.rows; i++) {
        bf_block_copy_row(i < kept ? rows : &sorted, i < kept ? i : i - kept, result,
                          result->inputs.rows++);
    }
    bf_pad_points(result->inputs);
    return BF_OK;
}

double bf_gp_row_memory(double rows, size_t inputs, size_t terms) {
    size_t block = inputs + BF_ROLE_COUNT + 2;
    return rows * (double)(2 * block + inputs + terms + 4);
}

static bf_status set_rows(bf_gp *gp, const bf_block *rows, size_t kept, const bf_trend *trend,
                          bf_arena *scratch, bf_error *error) {
    bf_sites *sites = &gp->problem.sites;
    bf_arena *arena = &gp->cache->row_arena;
    BF_TRY(bf_kernel_check_domain(&gp->kernel, rows, error));
    BF_TRY(kept > 0 ? append_distinct(rows, kept, arena, &gp->rows, error)
                    : bf_distinct_rows(rows, arena, &gp->rows, error));
    BF_TRY(check_interpolable(gp, error));
    BF_TRY(bf_sites_of(&gp->rows, bf_prior_rank(&trend->prior), arena, sites, error));
    BF_TRY(bf_kernel_check_callbacks(&gp->kernel, sites->inputs, error));
    gp->problem.is_flat = trend->prior.is_flat;
    return add_trend(trend, sites, scratch, error);
}

bf_status bf_gp_set_rows(bf_gp *gp, const bf_block *rows, size_t kept, const bf_trend *trend,
                         bf_error *error) {
    bf_block given = *rows;
    bf_arena scratch = gp->cache->row_arena; /* the rows that it had go last */
    gp->cache->row_arena = (bf_arena){0};
    bf_status status = set_rows(gp, &given, kept, trend, &scratch, error);
    bf_arena_free(&scratch);
    return status;
}

bf_status bf_gp_start_summary(bf_gp *gp, const bf_trend *trend, uint64_t seed, bf_arena *arena,
                              double *missed, bf_error *error) {
    const void *plan = NULL;
    if (gp->problem.noise == 0) {
        gp->problem.jitter = fmax(gp->problem.jitter, bf_safe_jitter(0));
    }
    BF_TRY(bf_sparse_plan(&gp->problem, (bf_effort){.seed = seed}, arena, &plan, error));
    *missed = ((const bf_inducing *)plan)->missed;
    return bf_sparse_summary_new(((const bf_inducing *)plan)->points, trend->basis,
                                 trend->summary->centers, arena, &gp->approximation.summary, error);
}

static const char *cause_of_singularity(const bf_gp *gp) {
    if (bf_kernel_has_callback(&gp->kernel)) {
        return "the callback kernel is not positive semi-definite on these rows";
    }
    return gp->problem.solver == &BF_SPARSE_SOLVER
               ? "the noise is too small beside the kernel for --solver sparse; try --solver "
                 "vecchia"
               : "the kernel's values overflow: check them against the data's scale";
}

static bf_status condition_with_jitter(bf_gp *gp, bf_conditioning *job, bf_error *error) {
    size_t size = gp->problem.sites.all.rows;
    BF_TRY(bf_solver_check(&gp->problem, gp->problem.values, error));
    BF_TRY(bf_solver_require_memory(&gp->problem, size, 1, error));
    while (gp->problem.jitter <= LARGEST_JITTER) {
        bf_arena_free(&gp->cache->arena);
        gp->cache->state = NULL;
        job->log_evidence = NAN;
        BF_TRY(BF_NEW(&gp->cache->arena, job->misses, size, error));
        bf_matrix_fill(bf_matrix_of(job->misses, size, 1), NAN);
        BF_TRY(gp->problem.solver->condition(gp, job, error));
        if (!isnan(job->log_evidence)) {
            gp->misses = job->misses;
            return BF_OK;
        }
        gp->problem.jitter = fmax(FIRST_JITTER, 10 * gp->problem.jitter);
        job->earlier = NULL;
    }
    return BF_FAIL(error, BF_ERROR_NUMERIC, "%s", cause_of_singularity(gp));
}

/* From the sites whose misses are known. */
static double mean_square_miss(const bf_gp *gp) {
    const bf_sites *sites = &gp->problem.sites;
    double sum = 0;
    double count = 0;
    for (size_t i = 0; i < sites->all.rows; i++) {
        if (!isnan(gp->misses[i])) {
            sum += sites->scatter[i] + sites->count[i] * gp->misses[i] * gp->misses[i];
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
    BF_TRY(bf_weights_of(map, trend->basis, trend->summary, arena, &posterior->weights, error));
    if (trend->prior.is_flat) {
        return BF_OK;
    }
    return bf_weights_of(trend->prior.map, trend->basis, trend->summary, arena, &posterior->prior,
                         error);
}

static bf_status condition(bf_gp *gp, bf_conditioning *job, bf_arena *arena,
                           bf_posterior *posterior, bf_error *error) {
    BF_TRY(condition_with_jitter(gp, job, error));
    if (!isfinite(job->log_evidence)) {
        return BF_FAIL(error, BF_ERROR_NUMERIC,
                       "the evidence overflows: check the kernel, the noise and the prior against "
                       "the data's scale");
    }
    BF_TRY(bf_solver_is_exact(gp->problem.solver) ? BF_OK
                                                  : bf_gp_hold_out(gp, job->scratch, error));
    bf_moments target = job->trend->summary->target;
    posterior->noise_sd = gp->problem.noise;
    posterior->log_evidence = gp->problem.is_flat ? NAN : job->log_evidence;
    posterior->r_squared = 1 - mean_square_miss(gp) * target.count / target.squares;
    return update_weights(job->trend, job->update, arena, job->scratch, posterior, error);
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
