/* Finds a category with many levels, and takes its terms out of a basis. */
#include "basis/basis.h"

/* Below this, dense algebra takes under a tenth of a second. */
enum {
    MANY_LEVELS = 128
};

static bool is_lone_category(const bf_basis *basis, size_t shape) {
    const bf_term *product = &basis->shapes[shape].product;
    size_t factor = product->powers[0].factor;
    bool is_lone = basis->has_intercept && product->count == 1 &&
                   basis->factors[factor].kind == BF_FACTOR_LEVEL;
    for (size_t s = 1; is_lone && s < basis->shape_count; s++) {
        const bf_term *other = &basis->shapes[s].product;
        is_lone = s == shape || bf_term_find_power(other, factor) == other->count;
    }
    return is_lone;
}

bf_level_terms bf_basis_level_terms(const bf_basis *basis, size_t shape) {
    if (shape == 0 || shape >= basis->shape_count || !is_lone_category(basis, shape)) {
        return (bf_level_terms){0};
    }
    size_t levels = basis->shapes[shape].term_count;
    if (levels < 2) {
        return (bf_level_terms){.shape = shape, .levels = levels};
    }
    return (bf_level_terms){shape, levels, basis->shapes[shape].terms[1], levels - 1};
}

bf_level_terms bf_basis_many_levels(const bf_basis *basis) {
    size_t best = 0;
    for (size_t s = 1; s < basis->shape_count; s++) {
        size_t levels = basis->shapes[s].term_count;
        if (levels >= MANY_LEVELS && levels > basis->shapes[best].term_count &&
            is_lone_category(basis, s)) {
            best = s;
        }
    }
    return bf_basis_level_terms(basis, best);
}

/* Returns a term's index in the rest, where the category's reference is gone too. */
static size_t index_in_rest(const bf_basis *basis, bf_level_terms terms, size_t term) {
    bool follows_reference = terms.levels > 0 && term > basis->shapes[terms.shape].terms[0];
    return term != SIZE_MAX ? bf_index_without_levels(terms, term) - follows_reference : term;
}

static bf_status copy_shape(const bf_basis *basis, bf_level_terms terms, size_t s, bf_arena *arena,
                            bf_basis *rest, bf_error *error) {
    bf_shape *shape = &rest->shapes[s];
    shape->term_count = s != terms.shape ? shape->term_count : 0;
    BF_TRY(BF_NEW(arena, shape->terms, shape->term_count, error));
    for (size_t cell = 0; cell < shape->term_count; cell++) {
        size_t old = basis->shapes[s].terms[cell];
        shape->terms[cell] = index_in_rest(basis, terms, old);
        bf_term *term = &rest->terms[shape->terms[cell]];
        *term = basis->terms[old];
        for (bf_power *power = term->powers; power < term->powers + term->count; power++) {
            power->lowered = index_in_rest(basis, terms, power->lowered);
        }
    }
    return BF_OK;
}

bf_status bf_basis_without_levels(const bf_basis *basis, bf_level_terms terms, bf_arena *arena,
                                  bf_basis *rest, bf_error *error) {
    *rest = *basis;
    if (terms.shape == 0) {
        return BF_OK;
    }
    rest->term_count -= terms.count;
    rest->reference_count -= terms.levels - terms.count;
    BF_TRY(BF_NEW(arena, rest->terms, rest->term_count + rest->reference_count, error));
    BF_TRY(BF_COPY(arena, rest->shapes, basis->shapes, basis->shape_count, error));
    BF_TRY(BF_COPY(arena, rest->factors, basis->factors, basis->factor_count, error));
    for (size_t s = 0; s < basis->shape_count; s++) {
        BF_TRY(copy_shape(basis, terms, s, arena, rest, error));
    }
    for (size_t f = 0; f < basis->factor_count; f++) {
        rest->factors[f].own_term = index_in_rest(basis, terms, basis->factors[f].own_term);
    }
    return BF_OK;
}
