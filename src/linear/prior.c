#include "linear/prior.h"

#include "linalg/semidefinite.h"
#include "optimize/default_priors.h"

#include <math.h>
#include <string.h>

typedef struct {
    const bf_prior_request *request;
    const bf_basis *basis;
    const bf_row_statistics *statistics;
    size_t first_term; /* 1 without an intercept */
    bf_arena *arena;
    bf_error *error;
} builder;

double bf_target_scale(const bf_row_statistics *statistics, bool has_intercept) {
    return bf_moments_scale(statistics->target, !has_intercept);
}

bf_status bf_convert_weights(const bf_basis *basis, const double *from, const double *to,
                             bf_arena *arena, bf_precise *map, bf_error *error) {
    bf_precise shift;
    BF_TRY(bf_basis_shift(basis, to, from, basis->term_count, arena, &shift, error));
    BF_TRY(bf_precise_transpose(shift, arena, &shift, error));
    return bf_precise_multiply(shift, *map, arena, map, error);
}

static bf_status center_map(const builder *b, bf_precise *map) {
    return bf_convert_weights(b->basis, NULL, b->statistics->centers, b->arena, map, b->error);
}

/* A column per coefficient, with `value` on the diagonal, and `extra` empty ones. */
static bf_status diagonal_map(const builder *b, double value, size_t extra, bf_precise *map) {
    size_t terms = b->basis->term_count;
    BF_TRY(bf_precise_new(terms, terms - b->first_term + extra + 1, b->arena, map, b->error));
    for (size_t t = b->first_term; t < terms; t++) {
        bf_precise_set(*map, t, t - b->first_term, bf_dd_of(value));
    }
    return BF_OK;
}

static bf_status given_map(const builder *b, bf_precise *map) {
    const bf_given_prior *given = b->request->given;
    size_t count = b->basis->term_count - b->first_term;
    if (given->count != count) {
        return BF_FAIL(b->error, BF_ERROR_DATA,
                       "--prior has the wrong size: %zu, for a model of %zu coefficients%s",
                       given->count, count,
                       b->first_term == 0 ? " (the intercept comes first)" : "");
    }
    bf_matrix covariance = bf_matrix_of(given->covariance, count, count);
    bf_root root;
    BF_TRY(bf_check_covariance(covariance, "--prior's covariance", b->arena, b->error));
    BF_TRY(bf_semidefinite_root(covariance, NULL, b->arena, &root, b->error));
    size_t rank = root.factor.columns;
    BF_TRY(bf_precise_new(b->basis->term_count, rank + 1, b->arena, map, b->error));
    for (size_t i = 0; i < count; i++) {
        if (!(fabs(given->mean[i]) <= BF_LARGEST_VALUE)) {
            return BF_FAIL(b->error, BF_ERROR_DATA, "--prior's mean %zu is %g", i + 1,
                           given->mean[i]);
        }
        bf_precise_set(*map, b->first_term + i, rank, bf_dd_of(given->mean[i]));
        for (size_t j = 0; j < bf_min(i + 1, rank); j++) {
            bf_precise_set(*map, b->first_term + root.order[i], j,
                           bf_dd_of(*bf_at(root.factor, i, j)));
        }
    }
    return BF_OK;
}

/* Gives the intercept, in the user's units, the prior N(0, intercept_sd^2). */
static void set_intercept(const builder *b, bf_precise plain) {
    for (size_t j = 0; j < plain.columns; j++) {
        bf_precise_set(plain, 0, j, bf_dd_of(j == 0 ? b->request->intercept_sd : 0));
    }
}

static bf_status fixed_map(const builder *b, bf_precise *map) {
    if (b->request->given != NULL) {
        BF_TRY(given_map(b, map));
    } else {
        BF_TRY(diagonal_map(b, b->request->sd, 0, map));
    }
    if (!isnan(b->request->intercept_sd)) {
        set_intercept(b, *map);
    }
    return center_map(b, map);
}

/* A term's sd, or its root mean square without an intercept. A constant term has only its size. */
static double term_scale(const builder *b, const bf_row_statistics *statistics, size_t t) {
    bf_moments moments = bf_row_statistics_moments(statistics, t);
    if (moments.squares == 0 && moments.mean == 0) {
        const bf_term *term = &b->basis->terms[t];
        moments.mean = 1;
        for (size_t k = 0; k < term->count; k++) {
            moments.mean *=
                pow(statistics->centers[term->powers[k].factor], (double)term->powers[k].exponent);
        }
    }
    return bf_moments_scale(moments, b->first_term == 1);
}

static bool has_level(const bf_basis *basis, const bf_term *term) {
    bool found = false;
    for (size_t k = 0; k < term->count; k++) {
        found |= basis->factors[term->powers[k].factor].kind == BF_FACTOR_LEVEL;
    }
    return found;
}

static bool has_family(const bf_basis *basis, const bf_term *term) {
    bool found = false;
    for (size_t k = 0; k < term->count; k++) {
        found |= basis->factors[term->powers[k].factor].family != 0;
    }
    return found;
}

static bool are_relatives(const bf_basis *basis, const bf_term *a, const bf_term *b) {
    bool related = a->count == b->count;
    for (size_t k = 0; related && k < a->count; k++) {
        size_t family = basis->factors[a->powers[k].factor].family;
        related = a->powers[k].exponent == b->powers[k].exponent &&
                  (family != 0 ? family == basis->factors[b->powers[k].factor].family
                               : a->powers[k].factor == b->powers[k].factor);
    }
    return related;
}

/* The bumps or waves of one call share a scale, as do levels. A bump that few rows touch has a tiny
 * sd of its own, and would otherwise get a huge prior. */
static double shared_scale(const builder *b, const bf_row_statistics *statistics, size_t t) {
    const bf_basis *basis = b->basis;
    bf_moments pooled = {0};
    bool is_level = has_level(basis, &basis->terms[t]);
    bool is_shared = is_level || has_family(basis, &basis->terms[t]);
    for (size_t s = 1; is_shared && s < basis->term_count; s++) {
        if (are_relatives(basis, &basis->terms[t], &basis->terms[s])) {
            bf_moments own = bf_row_statistics_moments(statistics, s);
            pooled.count += own.count;
            pooled.squares +=
                own.squares + (b->first_term == 1 || is_level ? own.count * pow(own.mean, 2) : 0);
        }
    }
    return pooled.squares > 0 ? bf_moments_scale(pooled, false) : term_scale(b, statistics, t);
}

/* The levels of a category share the scale of what they multiply, which is 1 if that is nothing. */
static double standard_scale(const builder *b, const bf_row_statistics *statistics, size_t t) {
    const bf_basis *basis = b->basis;
    const bf_shape *base = &basis->shapes[basis->shapes[basis->terms[t].shape].base];
    if (base->product.count == 0) {
        return 1;
    }
    return shared_scale(b, statistics, base->terms[0]) * sqrt((double)base->term_count);
}

/* Gives each term a column that stands for it, standardised. The references have one too, so that
 * the prior treats all levels alike. */
static bf_status standardise_terms(const builder *b, const bf_row_statistics *statistics,
                                   bf_precise map) {
    const bf_basis *basis = b->basis;
    bf_precise sum;
    BF_TRY(bf_precise_new(1, basis->term_count, b->arena, &sum, b->error));
    for (size_t t = 1; t < basis->term_count + basis->reference_count; t++) {
        bf_precise_zero(sum);
        bf_basis_express(basis, t, bf_dd_of(1 / standard_scale(b, statistics, t)),
                         bf_precise_row(sum, 0, 0));
        double mean = 0;
        for (size_t s = 1; s < basis->term_count; s++) {
            if (sum.high[s] != 0) {
                bf_precise_set(map, s, t - b->first_term, bf_dd_of(sum.high[s]));
                mean += sum.high[s] * bf_row_statistics_moments(statistics, s).mean;
            }
        }
        if (b->first_term == 0) {
            bf_precise_set(map, 0, t, bf_dd_of(-mean));
        }
    }
    return BF_OK;
}

/* Without an intercept, a term's distance from 0 is part of its size. */
static bf_status scaled_map_through_origin(const builder *b, bf_precise *map) {
    size_t center_count = b->basis->factor_count + 1;
    bf_row_statistics plain = {0};
    double *zeros = NULL;
    BF_TRY(BF_NEW(b->arena, zeros, center_count, b->error));
    BF_TRY(BF_COPY(b->arena, plain.centers, b->statistics->centers, center_count, b->error));
    BF_TRY(
        bf_precise_copy(bf_row_statistics_counted(b->statistics), b->arena, &plain.gram, b->error));
    BF_TRY(bf_row_statistics_shift(b->basis, zeros, &plain, b->error));
    BF_TRY(diagonal_map(b, 1, b->basis->reference_count, map));
    BF_TRY(standardise_terms(b, &plain, *map));
    return center_map(b, map);
}

/* The function is level + sum w (term - its mean) / its sd. The level, not the value at the
 * origin, gets the intercept's prior, so that shifting an input changes nothing. */
static bf_status scaled_map(const builder *b, bf_precise *map) {
    if (b->first_term == 1) {
        return scaled_map_through_origin(b, map);
    }
    double width = BF_INTERCEPT_WIDTH * bf_target_scale(b->statistics, true);
    BF_TRY(diagonal_map(b, width, b->basis->reference_count, map));
    bf_precise_set(*map, 0, map->columns - 1, bf_dd_of(b->statistics->target.mean));
    BF_TRY(standardise_terms(b, b->statistics, *map));
    if (isnan(b->request->intercept_sd)) {
        return BF_OK;
    }
    BF_TRY(bf_convert_weights(b->basis, b->statistics->centers, NULL, b->arena, map, b->error));
    set_intercept(b, *map);
    return center_map(b, map);
}

bf_status bf_weight_prior_new(const bf_prior_request *request, const bf_basis *basis,
                              const bf_row_statistics *statistics, bf_arena *arena,
                              bf_weight_prior *prior, bf_error *error) {
    builder b = {request, basis, statistics, request->has_intercept ? 0 : 1, arena, error};
    *prior = (bf_weight_prior){.is_flat = request->kind == BF_PRIOR_FLAT, .level_sd = 1};
    if (request->kind == BF_PRIOR_FIXED) {
        prior->level_sd = request->sd;
        return fixed_map(&b, &prior->map);
    }
    if (request->kind == BF_PRIOR_FLAT) {
        BF_TRY(diagonal_map(&b, 1, 0, &prior->map));
        return request->has_intercept ? BF_OK : center_map(&b, &prior->map);
    }
    prior->first_scaled = 1 - b.first_term;
    prior->has_reference_effect = true;
    return scaled_map(&b, &prior->map);
}

void bf_weight_prior_scale(bf_weight_prior *prior, size_t column, double scale) {
    for (size_t t = 0; t < prior->map.rows; t++) {
        bf_dd entry = bf_precise_get(prior->map, t, column);
        bf_precise_set(prior->map, t, column, bf_dd_multiply(entry, bf_dd_of(scale)));
    }
}

static bf_status round_map(bf_precise map, bf_arena *arena, bf_matrix *rounded, bf_error *error) {
    *rounded = bf_matrix_of(NULL, map.columns, map.rows);
    return BF_COPY(arena, rounded->data, map.high, map.rows * map.columns, error);
}

bf_status bf_weights_of(bf_precise map, const bf_basis *basis, const bf_row_statistics *statistics,
                        bf_arena *arena, bf_weights *weights, bf_error *error) {
    *weights = (bf_weights){0};
    BF_TRY(round_map(map, arena, &weights->centered, error));
    bf_arena scratch = {0};
    bf_status status = bf_convert_weights(basis, statistics->centers, NULL, &scratch, &map, error);
    if (status == BF_OK) {
        status = round_map(map, arena, &weights->plain, error);
    }
    bf_arena_free(&scratch);
    return status;
}
