/* What the functions of a basis expression (poly, rbf, ...) use to make their terms. */
#ifndef BF_BASIS_BUILDER_H
#define BF_BASIS_BUILDER_H

#include "basis/basis.h"

typedef struct {
    bf_term *items;
    size_t count;
} bf_terms;

typedef struct {
    bf_basis *basis;
    bf_basis_hints hints; /* `bandwidths` advances as they are used */
    size_t families;
    bf_text text;
    bf_arena *arena; /* the basis's */
    bf_arena *scratch;
    bf_error *error;
} bf_basis_builder;

/* A call, with its columns found. */
typedef struct {
    const bf_expr *node;
    const size_t *columns;
    size_t count;
} bf_basis_call;

typedef struct {
    const char *name;
    const char *keys[3];
    /* Adds the terms, and writes the named arguments to the builder's text. */
    bf_status (*expand)(bf_basis_builder *builder, const bf_basis_call *call, bf_terms *terms);
} bf_basis_function;

/* NULL past the last. */
const bf_basis_function *bf_basis_function_at(size_t index);

bf_status bf_expand_bumps(bf_basis_builder *builder, const bf_basis_call *call, bf_terms *terms);

/* Whether they have the same kind and columns, and if they are bumps, the same center. */
bool bf_factors_share_place(const bf_factor *a, const bf_factor *b);

/* The term that is one factor. An equal factor is reused, and keeps its name. */
bf_status bf_term_of_factor(bf_basis_builder *builder, bf_factor factor, bf_text *name,
                            bf_term *term);
bf_status bf_term_of_column(bf_basis_builder *builder, const size_t *column, bf_term *term);

/* `node` takes the blame for a limit that is passed. */
bf_status bf_term_multiply(bf_basis_builder *builder, const bf_expr *node, bf_term *term,
                           const bf_term *other);

/* Does nothing if the list has the term already. */
bf_status bf_terms_add(bf_basis_builder *builder, const bf_expr *node, bf_terms *terms,
                       const bf_term *term);

/* Levels aside. */
bool bf_are_same_term(const bf_term *a, const bf_term *b);

/* Gives the basis its shapes, with links between them, and finds which factors can be centred. */
bf_status bf_basis_link_shapes(bf_basis *basis, const bf_terms *products, bf_arena *arena,
                               bf_error *error);

/* Then gives it its terms, and then their names. */
bf_status bf_basis_spread_levels(bf_basis *basis, bf_arena *arena, bf_error *error);
bf_status bf_basis_name_terms(bf_basis *basis, bf_arena *arena, bf_error *error);

#endif
