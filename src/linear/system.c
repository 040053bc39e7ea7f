#include "linear/system.h"

#include <float.h>
#include <math.h>

/* A term is dependent if the earlier ones leave less than this share of its norm. */
static const double DEPENDENT = 1e-11;

bf_status bf_linear_system_new(const bf_basis *basis, const bf_row_statistics *statistics,
                               bf_arena *arena, bf_linear_system *system, bf_error *error) {
    *system = (bf_linear_system){.basis = basis, .statistics = statistics};
    return bf_precise_cholesky(statistics->gram, arena, &system->factor, error);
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

static double column_norm(bf_precise matrix, size_t column) {
    double norm = 0;
    for (size_t i = 0; i < matrix.rows; i++) {
        norm = hypot(norm, bf_precise_get(matrix, i, column).high);
    }
    return norm;
}

/* Names the terms that combine to make column j, by solving the triangle above it. */
static bf_status fail_dependent(const bf_term *terms, bf_precise upper, size_t j, bf_arena *arena,
                                bf_error *error) {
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
    if (system->statistics->target.count < (double)rank) {
        return BF_FAIL(error, BF_ERROR_DATA,
                       "dependent columns: %g rows cannot determine %zu coefficients; use fewer "
                       "terms, or --estimate bayes with a prior",
                       system->statistics->target.count, rank);
    }
    for (size_t j = 0; j < rank; j++) {
        double least = DEPENDENT * column_norm(upper, j);
        if (terms[j].count == 1 && terms[j].powers[0].exponent == 1) {
            /* A column far from 0 was rounded on that scale before it was centred. */
            least += DBL_EPSILON * root_weight *
                     fabs(system->statistics->centers[terms[j].powers[0].factor]);
        }
        if (!(fabs(bf_precise_get(upper, j, j).high) > least + 1e-200)) {
            return fail_dependent(terms, upper, j, arena, error);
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

bf_status bf_linear_solve(const bf_linear_system *system, const bf_weight_prior *prior,
                          double noise, bf_arena *arena, bf_linear_solution *solution,
                          bf_error *error) {
    size_t rank = bf_prior_rank(prior);
    bf_precise reduced;
    bf_precise upper;
    double *extra = NULL;
    BF_TRY(bf_linear_reduce(system, prior, arena, &reduced, error));
    BF_TRY(BF_NEW(arena, extra, rank + 1, error));
    for (size_t j = 0; j < rank; j++) {
        extra[j] = prior->is_flat ? 0 : noise;
    }
    BF_TRY(bf_precise_triangulate(reduced, extra, arena, &upper, error));
    if (prior->is_flat) {
        BF_TRY(check_independent(system, upper, arena, error));
    }
    *solution = (bf_linear_solution){.squares = pow(bf_precise_get(upper, rank, rank).high, 2)};
    /* The triangle is [U q; 0 r], and the inverse of [U -q; 0 1] is the update. */
    for (size_t j = 0; j < rank; j++) {
        solution->log_determinant += 2 * log(fabs(bf_precise_get(upper, j, j).high));
        bf_precise_set(upper, j, rank, bf_dd_negate(bf_precise_get(upper, j, rank)));
    }
    bf_precise_set(upper, rank, rank, bf_dd_of(1));
    BF_TRY(bf_precise_invert_upper(upper, arena, &solution->update, error));
    solution->residual_squares = residual_squares(reduced, solution->update);
    return BF_OK;
}
