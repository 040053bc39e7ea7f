/* A basis: terms that are products of powers of factors, such as x^2 * log(z).
 *
 * Raw powers of a column far from 0 are nearly collinear. So wherever it leaves the span of the
 * basis unchanged, a factor f is replaced inside by f - center. Everything is computed in those
 * centred terms, and bf_basis_shift converts to the user's, which have every center at 0. */
#ifndef BF_BASIS_BASIS_H
#define BF_BASIS_BASIS_H

#include "expr/expr.h"
#include "frame/rows.h"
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
    BF_FACTOR_BUMP,
    BF_FACTOR_STEP, /* 1 from its center on */
    BF_FACTOR_LEVEL /* 1 at one level of a category, which its power names */
} bf_factor_kind;

typedef struct {
    bf_factor_kind kind;
    const char *name;
    size_t dimensions; /* 1 except for a bump */
    const size_t *columns;
    size_t clock;  /* the form of its column that a wave reads */
    double period; /* of the fundamental */
    double harmonic;
    const double *center; /* of a step, or of a bump by dimension */
    const double *bandwidth;
    size_t family;   /* shared by the bumps or waves of one call; else 0 */
    size_t own_term; /* the term that is this factor alone if it can be centred; else 0 */
} bf_factor;

typedef struct {
    size_t factor;
    size_t exponent;
    size_t level;
    size_t lowered; /* the term with this exponent one less; SIZE_MAX if there is none */
} bf_power;

typedef struct {
    const char *name;
    size_t count;
    bf_power powers[BF_MOST_FACTORS];
    size_t shape;
} bf_term;

/* A product as the expression gives it. It has a term for each combination of its levels. */
typedef struct {
    bf_term product;
    size_t *terms;
    size_t term_count;
    size_t base; /* the shape whose terms sum to this one without its categories */
} bf_shape;

typedef struct {
    const char *text; /* with nothing left out, so that it builds the same basis anywhere */
    const bf_inputs *inputs;
    bf_factor *factors;
    size_t factor_count;
    bf_term *terms; /* the first is the constant 1, even in a model without an intercept */
    size_t term_count;
    size_t reference_count; /* more terms after those, each a sum of others; see levels.c */
    bf_shape *shapes;
    size_t shape_count;
    bool has_intercept;
} bf_basis;

/* The terms of a category that is in no product, in a basis with an intercept. No row has two of
 * them, so their Gram matrix is diagonal. All zero for none. */
typedef struct {
    size_t shape;
    size_t levels;
    size_t first; /* the term of the second level: the first level is a reference */
    size_t count;
} bf_level_terms;

static inline const bf_input *bf_factor_input(const bf_basis *basis, size_t factor) {
    return &basis->inputs->items[*basis->factors[factor].columns];
}

static inline bool bf_is_among_levels(bf_level_terms terms, size_t term) {
    return term >= terms.first && term - terms.first < terms.count;
}

/* Returns the index that another term has once the levels' terms are taken out. */
static inline size_t bf_index_without_levels(bf_level_terms terms, size_t term) {
    return term >= terms.first ? term - terms.count : term;
}

/* The inverse of that. */
static inline size_t bf_index_with_levels(bf_level_terms terms, size_t index) {
    return index >= terms.first ? index + terms.count : index;
}

/* Returns the terms of a shape, if it is such a category. */
bf_level_terms bf_basis_level_terms(const bf_basis *basis, size_t shape);

/* Returns those of the largest such category, if it has so many levels that their structure pays.
 */
bf_level_terms bf_basis_many_levels(const bf_basis *basis);

/* Returns the factor of such terms. */
static inline size_t bf_level_factor(const bf_basis *basis, bf_level_terms terms) {
    return basis->shapes[terms.shape].product.powers[0].factor;
}

/* Makes a basis of the other terms. It has the same factors, and so the same centers. */
bf_status bf_basis_without_levels(const bf_basis *basis, bf_level_terms terms, bf_arena *arena,
                                  bf_basis *rest, bf_error *error);

/* The term's count if it lacks the factor. */
size_t bf_term_find_power(const bf_term *term, size_t factor);

/* What fills in the values that an expression leaves out. */
typedef struct {
    const bf_extent *extents; /* by input; NULL if unknown */
    const double *bandwidths; /* log multiples of the centres' spacing; NULL if not allowed */
    bool has_intercept;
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
bf_status bf_basis_build(const bf_expr *expr, const bf_inputs *inputs, bf_basis_hints hints,
                         bf_arena *arena, bf_basis *basis, bf_error *error);
bf_status bf_basis_from_text(const char *text, const bf_inputs *inputs, bool has_intercept,
                             bf_arena *arena, bf_basis *basis, bf_error *error);

/* Fails, naming the row, where a log or a root is outside its domain. */
bf_status bf_basis_check_domain(const bf_basis *basis, const bf_block *block, bf_error *error);

/* One factor at each point; not for a level. */
void bf_factor_values(const bf_factor *factor, bf_matrix points, double *values);

/* One term at up to BF_BLOCK_ROWS points, with `centers` by factor, or NULL for zeros. Returns
 * false if the high parts are exact, and the low parts are then not written. An unseen level
 * counts as an equal share of each of the others. */
bool bf_term_values(const bf_basis *basis, size_t term, const double *centers, bf_matrix points,
                    bf_dd_row values);

bool bf_factor_has_column(const bf_factor *factor, size_t column);

/* Tells whether any of the term's factors reads the input `column`. */
static inline bool bf_term_has_column(const bf_basis *basis, size_t term, size_t column) {
    bool has = false;
    for (size_t k = 0; k < basis->terms[term].count; k++) {
        has |= bf_factor_has_column(&basis->factors[basis->terms[term].powers[k].factor], column);
    }
    return has;
}

/* Tells whether the term reads an own input, in any form. */
static inline bool bf_term_reads(const bf_basis *basis, size_t term, size_t source) {
    bool reads = bf_term_has_column(basis, term, source);
    for (size_t d = bf_own_count(basis->inputs); d < basis->inputs->count; d++) {
        reads |= basis->inputs->items[d].source == source && bf_term_has_column(basis, term, d);
    }
    return reads;
}

/* The derivative of such a term by an input that is no category. */
void bf_term_slopes(const bf_basis *basis, size_t term, const double *centers, bf_matrix points,
                    size_t column, double *slopes);

/* Every term, rounded to doubles: a row per point. */
void bf_basis_values(const bf_basis *basis, const double *centers, bf_matrix points,
                     bf_matrix values);

/* Adds a multiple of a term, which may be a reference, to a sum of those that are not. */
void bf_basis_express(const bf_basis *basis, size_t term, bf_dd coefficient, bf_dd_row sum);

/* For one expression built with fewer and with more levels: the matrix that turns the narrow
 * terms, and one more value after them, into the wide ones. */
bf_status bf_basis_embed(const bf_basis *narrow, const bf_basis *wide, bf_arena *arena,
                         bf_precise *map, bf_error *error);

/* The matrix T with (terms centred at `to`) = T (terms centred at `from`). Either may be NULL for
 * zeros. It has `size` rows, and is the identity beyond the terms. */
bf_status bf_basis_shift(const bf_basis *basis, const double *from, const double *to, size_t size,
                         bf_arena *arena, bf_precise *shift, bf_error *error);

#endif
