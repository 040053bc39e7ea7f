/* A basis: terms that are products of powers of factors, such as x^2 * log(z).
 *
 * Raw powers of a column far from 0 are nearly collinear. So wherever it leaves the span of the
 * basis unchanged, a factor f is replaced inside by f - center. Everything is computed in those
 * centred terms, and bf_basis_shift converts to the user's, which have every center at 0. */
#ifndef BF_BASIS_BASIS_H
#define BF_BASIS_BASIS_H

#include "expr/expr.h"
#include "frame/statistics.h"
#include "linalg/precise.h"

enum {
    BF_MOST_TERMS = 4096,
    BF_MOST_FACTORS = 8, /* in one term */
    BF_HIGHEST_POWER = 40
};

typedef enum {
    BF_FACTOR_COLUMN,
    BF_FACTOR_LOG,
    BF_FACTOR_SQRT,
    BF_FACTOR_SINE,
    BF_FACTOR_COSINE,
    BF_FACTOR_BUMP
} bf_factor_kind;

typedef struct {
    bf_factor_kind kind;
    const char *name;
    size_t dimensions; /* 1 except for a bump */
    const size_t *columns;
    double period; /* of the fundamental */
    double harmonic;
    const double *center; /* of a bump, by dimension */
    const double *bandwidth;
    size_t family;   /* shared by the bumps or waves of one call; else 0 */
    size_t own_term; /* the term that is this factor alone if it can be centred; else 0 */
} bf_factor;

typedef struct {
    size_t factor;
    size_t exponent;
    size_t lowered; /* the term with this exponent one less; SIZE_MAX if there is none */
} bf_power;

typedef struct {
    const char *name;
    size_t count;
    bf_power powers[BF_MOST_FACTORS];
} bf_term;

typedef struct {
    const char *text; /* with nothing left out, so that it builds the same basis anywhere */
    const bf_strings *inputs;
    bf_factor *factors;
    size_t factor_count;
    bf_term *terms; /* the first is the constant 1, even in a model without an intercept */
    size_t term_count;
} bf_basis;

/* What fills in the values that an expression leaves out. */
typedef struct {
    const bf_extent *extents; /* by input; NULL if unknown */
    const double *bandwidths; /* log multiples of the centres' spacing; NULL if not allowed */
} bf_basis_hints;

/* What an expression leaves to the data. */
typedef struct {
    bool extents;
    size_t bandwidths;
} bf_basis_needs;

bf_status bf_basis_mention_columns(const bf_expr *expr, bf_arena *arena, bf_mentions *mentions,
                                   bf_error *error);
bf_basis_needs bf_basis_needs_of(const bf_expr *expr);

/* `inputs` must outlive the basis. */
bf_status bf_basis_build(const bf_expr *expr, const bf_strings *inputs, bf_basis_hints hints,
                         bf_arena *arena, bf_basis *basis, bf_error *error);
bf_status bf_basis_from_text(const char *text, const bf_strings *inputs, bf_arena *arena,
                             bf_basis *basis, bf_error *error);

/* Fails, naming the row, where a log or a root is outside its domain. */
bf_status bf_basis_check_domain(const bf_basis *basis, const bf_block *block, bf_error *error);

/* One factor at each point. */
void bf_factor_values(const bf_factor *factor, bf_matrix points, double *values);

/* One term at up to BF_BLOCK_ROWS points, with `centers` by factor, or NULL for zeros. Returns
 * false if the high parts are exact, and the low parts are then not written. */
bool bf_term_values(const bf_basis *basis, size_t term, const double *centers, bf_matrix points,
                    bf_dd_row values);

/* Every term, rounded to doubles: a row per point. */
void bf_basis_values(const bf_basis *basis, const double *centers, bf_matrix points,
                     bf_matrix values);

/* The matrix T with (terms centred at `to`) = T (terms centred at `from`). Either may be NULL for
 * zeros. It has `size` rows, and is the identity beyond the terms. */
bf_status bf_basis_shift(const bf_basis *basis, const double *from, const double *to, size_t size,
                         bf_arena *arena, bf_precise *shift, bf_error *error);

#endif
