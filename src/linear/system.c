#include "linear/system.h"

#include <float.h>
#include <math.h>

/* A term is dependent if the earlier ones leave less than this share of its norm. */
static const double DEPENDENT = 1e-11;

/* Taking out the levels' means leaves rounding errors of up to this share of a Gram matrix. */
static const double ROUNDING_WITHIN_LEVELS = 1e-28;

/* The Gram matrix G has the factor [W; M], where M has a row for each level, and W^T W = G - M^T M.
 */
static bf_status factor_within_levels(bf_arena *arena, bf_linear_system *system, bf_error *error) {
    bf_precise gram = system->statistics->gram;
    size_t size = gram.columns;
    bf_precise within;
    BF_TRY(bf_precise_new(size + system->apart.levels, size, arena, &system->factor, error));
    BF_TRY(bf_precise_copy(gram, arena, &within, error));
    const bf_simd_loops *simd = bf_simd();
    for (size_t level = 0; level < system->apart.levels; level++) {
        bf_dd weight = bf_precise_get(system->level_sums, level, 0);
        if (!(weight.high > ROUNDING_WITHIN_LEVELS * bf_precise_get(gram, 0, 0).high)) {
            continue;
        }
        bf_dd_row row = bf_precise_row(system->factor, size + level, 0);
        simd->dd_add_scaled(size, bf_dd_divide(bf_dd_of(1), bf_dd_sqrt(weight)),
                            bf_precise_row(system->level_sums, level, 0), row);
        for (size_t j = 0; j < size; j++) {
            simd->dd_add_scaled(size, (bf_dd){-row.high[j], -row.low[j]}, row,
                                bf_precise_row(within, j, 0));
        }
    }
    for (size_t j = 0; j < size; j++) {
        bf_precise_add(within, j, j,
                       bf_dd_of(ROUNDING_WITHIN_LEVELS * bf_precise_get(gram, j, j).high));
    }
    BF_TRY(bf_precise_cholesky(within, arena, &within, error));
    simd->dd_add_scaled(size * size, bf_dd_of(1), bf_precise_row(within, 0, 0),
                        bf_precise_row(system->factor, 0, 0));
    return BF_OK;
}

bool bf_treats_levels_alike(const bf_prior_request *request) {
    return request->kind == BF_PRIOR_FIXED
               ? request->given == NULL
               : request->kind != BF_PRIOR_ARD && isnan(request->intercept_sd);
}

bf_status bf_linear_system_new(const bf_basis *basis, const bf_row_statistics *statistics,
                               bool may_set_apart, bf_arena *arena, bf_linear_system *system,
                               bf_error *error) {
    bf_level_terms apart = may_set_apart ? statistics->apart : (bf_level_terms){0};
    bf_basis *rest = NULL;
    bf_row_statistics *own = NULL;
    BF_TRY(BF_NEW(arena, rest, 1, error));
    BF_TRY(BF_NEW(arena, own, 1, error));
    BF_TRY(bf_basis_without_levels(basis, apart, arena, rest, error));
    BF_TRY(bf_row_statistics_regroup(basis, statistics, apart, arena, own, error));
    *system = (bf_linear_system){.basis = rest, .statistics = own, .apart = apart};
    if (apart.levels == 0) {
        return bf_precise_cholesky(own->gram, arena, &system->factor, error);
    }
    system->category = bf_factor_input(basis, bf_level_factor(basis, apart))->name;
    system->level_sums = bf_level_part(own->gram);
    own->gram = bf_square_part(own->gram);
    own->counted = bf_square_part(own->counted);
    own->apart = (bf_level_terms){0};
    return factor_within_levels(arena, system, error);
}

bf_level_share bf_level_share_of(const bf_linear_system *system, const bf_weight_prior *prior,
                                 double noise, size_t level) {
    if (level == 0 && !prior->has_reference_effect) {
        return (bf_level_share){0, 1};
    }
    if (prior->is_flat) {
        return (bf_level_share){1, 0};
    }
    double odds = bf_level_weight(system, level) * pow(prior->level_sd / noise, 2);
    return (bf_level_share){odds / (1 + odds), 1 / (1 + odds)};
}

bf_status bf_linear_reduce(const bf_linear_system *system, const bf_weight_prior *prior,
                           bf_arena *arena, bf_precise *reduced, bf_error *error) {
    /* [A t] = R [B -m; 0 1], with the target's center moved into m. */
    size_t terms = prior->map.rows;
    size_t rank = bf_prior_rank(prior);
    bf_precise extended;
    BF_TRY(bf_precise_new(terms + 1, rank + 1, arena, &extended, error));
    for (size_t t = 0; t < terms; t++) {
        for (size_t j = 0; j <= rank; j++) {
            bf_dd entry = bf_precise_get(prior->map, t, j);
            bf_precise_set(extended, t, j, j < rank ? entry : bf_dd_negate(entry));
        }
    }
    bf_precise_add(extended, 0, rank,
                   bf_dd_of(system->statistics->centers[system->basis->factor_count]));
    bf_precise_set(extended, terms, rank, bf_dd_of(1));
    return bf_precise_multiply(system->factor, extended, arena, reduced, error);
}

bf_status bf_linear_reduce_to_doubles(const bf_linear_system *system, const bf_weight_prior *prior,
                                      bf_arena *arena, bf_matrix *reduced, bf_error *error) {
    bf_precise precise;
    BF_TRY(bf_linear_reduce(system, prior, arena, &precise, error));
    BF_TRY(bf_matrix_new(precise.rows, precise.columns, arena, reduced, error));
    for (size_t i = 0; i < precise.rows; i++) {
        for (size_t j = 0; j < precise.columns; j++) {
            *bf_at(*reduced, i, j) = bf_precise_get(precise, i, j).high;
        }
    }
    return BF_OK;
}

static double column_norm(bf_precise matrix, size_t column) {
    double norm = 0;
    for (size_t i = 0; i < matrix.rows; i++) {
        norm = hypot(norm, bf_precise_get(matrix, i, column).high);
    }
    return norm;
}

/* Tells whether some level's mean of term j differs from that of a combination of earlier terms. */
static bool needs_levels(const bf_linear_system *system, size_t j, const double *shares) {
    bf_precise gram = system->statistics->gram;
    double size = sqrt(bf_precise_get(gram, j, j).high / bf_precise_get(gram, 0, 0).high);
    bool needs = false;
    for (size_t level = 0; level < system->apart.levels; level++) {
        const double *sums = bf_precise_row(system->level_sums, level, 0).high;
        needs |= fabs(sums[j] - bf_simd()->dot(j, shares, sums)) > 1e-6 * size * sums[0];
    }
    return needs;
}

/* Names the terms that combine to make column j, by solving the triangle above it. */
static bf_status fail_dependent(const bf_linear_system *system, const bf_term *terms,
                                bf_precise upper, size_t j, bf_arena *arena, bf_error *error) {
    double *shares = NULL;
    BF_TRY(BF_NEW(arena, shares, j, error));
    for (size_t i = j; i-- > 0;) {
        shares[i] = bf_precise_get(upper, i, j).high;
        for (size_t k = i + 1; k < j; k++) {
            shares[i] -= bf_precise_get(upper, i, k).high * shares[k];
        }
        shares[i] /= bf_precise_get(upper, i, i).high;
    }
    bf_strings others = {0};
    for (size_t i = 0; i < j; i++) {
        if (fabs(shares[i]) * column_norm(upper, i) > 1e-6 * column_norm(upper, j)) {
            BF_TRY(bf_strings_add(&others, arena, error, "'%s'", terms[i].name));
        }
    }
    if (needs_levels(system, j, shares)) {
        BF_TRY(bf_strings_add(&others, arena, error, "the levels of '%s'", system->category));
    }
    bf_text list = {.arena = arena};
    bf_text_add_names(&list, others.items, others.count, 12);
    const char *alone = terms[0].count == 0 ? "constant, like the intercept" : "always 0";
    return BF_FAIL(error, BF_ERROR_DATA,
                   "dependent columns: '%s' is %s%s, so least squares has no single answer; leave "
                   "it out, or use --estimate bayes with a prior",
                   terms[j].name, others.count > 0 ? "a linear combination of " : alone,
                   bf_text_peek(&list));
}

static bf_status check_independent(const bf_linear_system *system, bf_precise upper,
                                   bf_arena *arena, bf_error *error) {
    size_t rank = upper.columns - 1;
    const bf_term *terms = system->basis->terms + (system->basis->term_count - rank);
    double root_weight = sqrt(bf_precise_get(system->statistics->gram, 0, 0).high);
    size_t coefficients = rank + system->apart.count;
    if (system->statistics->target.count < (double)coefficients) {
        return BF_FAIL(error, BF_ERROR_DATA,
                       "dependent columns: %g rows cannot determine %zu coefficients; use fewer "
                       "terms, or --estimate bayes with a prior",
                       system->statistics->target.count, coefficients);
    }
    for (size_t level = 0; level < system->apart.levels; level++) {
        if (!(bf_level_weight(system, level) > pow(DEPENDENT * root_weight, 2))) {
            return BF_FAIL(error, BF_ERROR_DATA,
                           "dependent columns: a level of '%s' has no rows, so least squares has "
                           "no single answer; use --estimate bayes with a prior",
                           system->category);
        }
    }
    for (size_t j = 0; j < rank; j++) {
        double least = DEPENDENT * (system->apart.levels > 0
                                        ? sqrt(bf_precise_get(system->statistics->gram, j, j).high)
                                        : column_norm(upper, j));
        if (terms[j].count == 1 && terms[j].powers[0].exponent == 1) {
            /* A column far from 0 was rounded on that scale before it was centred. */
            least += DBL_EPSILON * root_weight *
                     fabs(system->statistics->centers[terms[j].powers[0].factor]);
        }
        if (!(fabs(bf_precise_get(upper, j, j).high) > least + 1e-200)) {
            return fail_dependent(system, terms, upper, j, arena, error);
        }
    }
    return BF_OK;
}

static double residual_squares(bf_precise reduced, bf_precise update) {
    size_t rank = update.rows - 1;
    double sum = 0;
    for (size_t i = 0; i < reduced.rows; i++) {
        bf_dd residual = bf_precise_get(reduced, i, rank);
        for (size_t j = 0; j < rank; j++) {
            residual = bf_dd_subtract(residual, bf_dd_multiply(bf_precise_get(reduced, i, j),
                                                               bf_precise_get(update, j, rank)));
        }
        sum += residual.high * residual.high;
    }
    return sum;
}

/* Multiplies each level's row by the root of its prior's share. */
static void weigh_levels(const bf_linear_system *system, const bf_weight_prior *prior, double noise,
                         bf_precise reduced) {
    for (size_t level = 0; level < system->apart.levels; level++) {
        size_t row = system->factor.columns + level;
        bf_dd root = bf_dd_of(sqrt(bf_level_share_of(system, prior, noise, level).of_prior));
        for (size_t j = 0; j < reduced.columns; j++) {
            bf_precise_set(reduced, row, j, bf_dd_multiply(bf_precise_get(reduced, row, j), root));
        }
    }
}

static double log_determinant_of_levels(const bf_linear_system *system,
                                        const bf_weight_prior *prior, double noise) {
    double sum = 0;
    for (size_t level = !prior->has_reference_effect; level < system->apart.levels; level++) {
        double weight = bf_level_weight(system, level);
        sum += log(prior->is_flat ? weight : weight * pow(prior->level_sd, 2) + noise * noise);
    }
    return sum;
}

bf_status bf_linear_solve(const bf_linear_system *system, const bf_weight_prior *prior,
                          double noise, bf_arena *arena, bf_linear_solution *solution,
                          bf_error *error) {
    size_t rank = bf_prior_rank(prior);
    bf_precise reduced;
    bf_precise upper;
    double *extra = NULL;
    BF_TRY(bf_linear_reduce(system, prior, arena, &reduced, error));
    weigh_levels(system, prior, noise, reduced);
    BF_TRY(BF_NEW(arena, extra, rank + 1, error));
    for (size_t j = 0; j < rank; j++) {
        extra[j] = prior->is_flat ? 0 : noise;
    }
    BF_TRY(bf_precise_triangulate(reduced, extra, arena, &upper, error));
    if (prior->is_flat) {
        BF_TRY(check_independent(system, upper, arena, error));
    }
    *solution =
        (bf_linear_solution){.log_determinant = log_determinant_of_levels(system, prior, noise),
                             .squares = pow(bf_precise_get(upper, rank, rank).high, 2)};
    /* The triangle is [U q; 0 r], and the inverse of [U -q; 0 1] is the update. */
    for (size_t j = 0; j < rank; j++) {
        solution->log_determinant += 2 * log(fabs(bf_precise_get(upper, j, j).high));
        bf_precise_set(upper, j, rank, bf_dd_negate(bf_precise_get(upper, j, rank)));
    }
    bf_precise_set(upper, rank, rank, bf_dd_of(1));
    BF_TRY(bf_precise_invert_upper(upper, arena, &solution->update, error));
    /* Once for the levels' squares, and again for the part of them that is not the mode's. */
    weigh_levels(system, prior, noise, reduced);
    solution->residual_squares = residual_squares(reduced, solution->update);
    return BF_OK;
}

bf_status bf_check_independent_terms(const bf_prior_request *flat, const bf_basis *basis,
                                     const bf_row_statistics *statistics, bf_arena *scratch,
                                     bf_error *error) {
    bf_linear_system system;
    bf_weight_prior prior;
    BF_TRY(bf_linear_system_new(basis, statistics, true, scratch, &system, error));
    BF_TRY(bf_weight_prior_new(flat, system.basis, system.statistics, scratch, &prior, error));
    return bf_linear_solve(&system, &prior, 0, scratch, &(bf_linear_solution){0}, error);
}
