#include "gp/gp.h"

#include "gp/solvers/exact.h"

#include <math.h>

static const double FIRST_JITTER = 1e-13;
static const double LARGEST_JITTER = 2e-6;

bf_status bf_gp_new(bf_arena *arena, bf_gp **gp, bf_error *error) {
    bf_factor_cache *cache = NULL;
    BF_TRY(BF_NEW(arena, cache, 1, error));
    BF_TRY(BF_NEW(arena, *gp, 1, error));
    pthread_mutex_init(&cache->lock, NULL);
    (*gp)->cache = cache;
    (*gp)->problem.kernel = &(*gp)->kernel;
    return BF_OK;
}

void bf_gp_release(bf_gp *gp) {
    if (gp != NULL) {
        bf_arena_free(&gp->cache->arena);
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
    BF_TRY(bf_matrix_new(sites->all.rows, map.columns, scratch, &terms, error));
    bf_basis_values(trend->basis, trend->summary->centers, sites->inputs, terms);
    bf_multiply(1, terms, BF_PLAIN, bf_rows_of(map, 0, rank), BF_TRANSPOSED, 0, sites->trend);
    bf_multiply(-1, terms, BF_PLAIN, bf_rows_of(map, rank, 1), BF_TRANSPOSED, 1,
                bf_matrix_of(sites->residual, terms.rows, 1));
    return BF_OK;
}

static double value_of(const bf_block *rows, size_t row) {
    return rows->values[BF_TARGET][row] - rows->values[BF_OFFSET][row];
}

static bf_status check_interpolable(const bf_gp *gp, bf_error *error) {
    const bf_block *rows = &gp->rows;
    for (size_t first = 0, end = 0; gp->problem.noise == 0 && first < rows->inputs.rows;
         first = end) {
        end = bf_site_end(rows, first);
        for (size_t row = first; rows->values[BF_NOISE][first] == 0 && row < end; row++) {
            if (value_of(rows, row) == value_of(rows, first)) {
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

bf_status bf_gp_set_rows(bf_gp *gp, const bf_block *rows, size_t kept, const bf_trend *trend,
                         bf_arena *arena, bf_error *error) {
    bf_sites *sites = &gp->problem.sites;
    BF_TRY(bf_kernel_check_domain(&gp->kernel, rows, error));
    BF_TRY(kept > 0 ? append_distinct(rows, kept, arena, &gp->rows, error)
                    : bf_distinct_rows(rows, arena, &gp->rows, error));
    BF_TRY(check_interpolable(gp, error));
    BF_TRY(bf_sites_of(&gp->rows, bf_prior_rank(&trend->prior), arena, sites, error));
    BF_TRY(bf_exact_require_memory(sites->all.rows, 1, error));
    BF_TRY(bf_kernel_check_callbacks(&gp->kernel, sites->inputs, error));
    gp->problem.is_flat = trend->prior.is_flat;
    bf_arena scratch = {0};
    bf_status status = add_trend(trend, sites, &scratch, error);
    bf_arena_free(&scratch);
    return status;
}

static bf_status factor_with_jitter(bf_gp *gp, bf_exact *exact, bf_error *error) {
    while (!bf_exact_factor(exact)) {
        gp->problem.jitter = fmax(FIRST_JITTER, 10 * gp->problem.jitter);
        if (gp->problem.jitter > LARGEST_JITTER) {
            return BF_FAIL(
                error, BF_ERROR_NUMERIC, "%s",
                bf_kernel_has_callback(&gp->kernel)
                    ? "the callback kernel is not positive semi-definite on these rows"
                    : "the kernel's values overflow: check them against the data's scale");
        }
    }
    return BF_OK;
}

/* The fit misses a site's mean by its noise variance times alpha. */
static double residual_squares(const bf_gp *gp, const double *noises) {
    const bf_sites *sites = &gp->problem.sites;
    double sum = 0;
    for (size_t i = 0; i < sites->all.rows; i++) {
        double miss = noises[i] * *bf_at(gp->dual, i, gp->dual.columns - 1);
        sum += sites->scatter[i] + sites->count[i] * miss * miss;
    }
    return sum;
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

bf_status bf_gp_condition(bf_gp *gp, const bf_trend *trend, bf_matrix earlier, bf_arena *arena,
                          bf_posterior *posterior, bf_error *error) {
    bf_exact exact;
    BF_TRY(bf_exact_new(&gp->problem, &gp->cache->arena, &exact, error));
    if (earlier.rows == 0 || !bf_exact_extend(&exact, earlier)) {
        BF_TRY(factor_with_jitter(gp, &exact, error));
    }
    double log_evidence = bf_exact_condition(&exact);
    if (!isfinite(log_evidence)) {
        return BF_FAIL(error, BF_ERROR_NUMERIC,
                       "the evidence overflows: check the kernel, the noise and the prior against "
                       "the data's scale");
    }
    gp->cache->factor = exact.factor;
    gp->dual = exact.dual;
    posterior->noise_sd = gp->problem.noise;
    posterior->log_evidence = gp->problem.is_flat ? NAN : log_evidence;
    posterior->r_squared = 1 - residual_squares(gp, exact.noises) / trend->summary->target.squares;
    bf_arena scratch = {0};
    bf_status status = update_weights(trend, exact.update, arena, &scratch, posterior, error);
    bf_arena_free(&scratch);
    return status;
}

static bf_status rebuild_factor(const bf_gp *gp, bf_error *error) {
    bf_exact exact;
    BF_TRY(bf_exact_new(&gp->problem, &gp->cache->arena, &exact, error));
    if (!bf_exact_factor(&exact)) {
        return BF_FAIL(error, BF_ERROR_NUMERIC,
                       "the model's kernel matrix is singular on this machine; fit it again");
    }
    gp->cache->factor = exact.factor;
    return BF_OK;
}

bf_matrix bf_gp_factor_to_extend(const bf_gp *gp) {
    pthread_mutex_lock(&gp->cache->lock);
    bf_matrix factor = gp->cache->factor;
    pthread_mutex_unlock(&gp->cache->lock);
    /* The last site may gain rows. */
    size_t size = factor.data != NULL ? factor.rows - 1 : 0;
    return (bf_matrix){factor.data, size, size, factor.stride};
}

bf_status bf_gp_factor(const bf_gp *gp, bf_matrix *factor, bf_error *error) {
    bf_factor_cache *cache = gp->cache;
    pthread_mutex_lock(&cache->lock);
    bf_status status = cache->factor.data != NULL ? BF_OK : rebuild_factor(gp, error);
    if (status != BF_OK) {
        bf_arena_free(&cache->arena);
    }
    *factor = cache->factor;
    pthread_mutex_unlock(&cache->lock);
    return status;
}

/* The other sites predict this site's mean with the error alpha / precision and the variance
 * 1 / precision. The site's remaining rows are then added back. */
static void leave_out_site(const bf_gp *gp, size_t site, size_t first, double precision,
                           double *errors, double *variances) {
    const bf_block *rows = &gp->rows;
    const double *counts = rows->values[BF_COUNT];
    size_t end = bf_site_end(rows, first);
    double total = gp->problem.sites.count[site];
    double noise = pow(bf_noise_at(&gp->problem, rows->inputs, first), 2) +
                   gp->problem.sites.known_variance[site];
    double latent = fmax(0, 1 / precision - noise / total);
    double site_error = *bf_at(gp->dual, site, gp->dual.columns - 1) / precision;
    double mean_shift = 0;
    for (size_t row = first; row < end; row++) {
        mean_shift += counts[row] / total * (value_of(rows, row) - value_of(rows, first));
    }
    for (size_t row = first; row < end; row++) {
        double removed = fmin(1, counts[row]);
        double rest = total - removed;
        double deviation = value_of(rows, row) - value_of(rows, first) - mean_shift;
        double gain = rest > 0 ? latent / (latent + noise / rest) : 0;
        double rest_error = rest > 0 ? site_error - deviation * removed / rest : 0;
        errors[row] = site_error + deviation - gain * rest_error;
        variances[row] = (1 - gain) * latent + noise;
    }
}

bf_status bf_gp_leave_one_out(const bf_gp *gp, double *errors, double *variances, bf_error *error) {
    bf_matrix factor;
    bf_arena scratch = {0};
    double *precisions = NULL;
    BF_TRY(bf_gp_factor(gp, &factor, error));
    BF_TRY(BF_NEW(&scratch, precisions, factor.rows, error));
    bf_status status = bf_exact_precisions(factor, gp->dual, precisions, error);
    for (size_t site = 0, first = 0; status == BF_OK && site < factor.rows; site++) {
        leave_out_site(gp, site, first, precisions[site], errors, variances);
        first = bf_site_end(&gp->rows, first);
    }
    bf_arena_free(&scratch);
    return status;
}
