/* Turns shapes, in which a category stands for all its levels, into a term per level.
 *
 * The indicators of a category sum to 1. So where the basis also has the shape without that
 * category, the terms of its first level are sums of others: they are references, and get no
 * coefficient. A shape with no such parent has one reference, at the first level of all its
 * categories, if its other factors are spanned already. */
#include "basis/builder.h"

static bool is_level(const bf_basis *basis, const bf_power *power) {
    return basis->factors[power->factor].kind == BF_FACTOR_LEVEL;
}

static size_t level_count(const bf_basis *basis, const bf_power *power) {
    return is_level(basis, power) ? bf_factor_input(basis, power->factor)->levels.count : 1;
}

/* The term of a shape at the levels that `model` has for the same factors. */
static size_t term_at(const bf_basis *basis, size_t shape, const bf_term *model) {
    const bf_term *product = &basis->shapes[shape].product;
    size_t cell = 0;
    for (size_t k = 0; k < product->count; k++) {
        if (is_level(basis, &product->powers[k])) {
            cell = cell * level_count(basis, &product->powers[k]) +
                   model->powers[bf_term_find_power(model, product->powers[k].factor)].level;
        }
    }
    return basis->shapes[shape].terms[cell];
}

/* The k-th factor's parent shape, or SIZE_MAX. */
static size_t parent_of(const bf_basis *basis, size_t shape, size_t k) {
    const bf_power *power = &basis->shapes[shape].product.powers[k];
    bool counts = is_level(basis, power) && (power->lowered != 0 || basis->has_intercept);
    return counts ? power->lowered : SIZE_MAX;
}

static bool has_parent(const bf_basis *basis, size_t shape) {
    bool found = false;
    for (size_t k = 0; k < basis->shapes[shape].product.count; k++) {
        found |= parent_of(basis, shape, k) != SIZE_MAX;
    }
    return found;
}

static bf_term without_levels(const bf_basis *basis, const bf_term *term) {
    bf_term rest = {0};
    for (size_t k = 0; k < term->count; k++) {
        if (!is_level(basis, &term->powers[k])) {
            rest.powers[rest.count++] = term->powers[k];
        }
    }
    return rest;
}

static size_t find_base(const bf_basis *basis, size_t shape) {
    bf_term rest = without_levels(basis, &basis->shapes[shape].product);
    size_t base = rest.count == basis->shapes[shape].product.count ? shape : SIZE_MAX;
    for (size_t s = basis->has_intercept ? 0 : 1; base != shape && s < basis->shape_count; s++) {
        if (bf_are_same_term(&basis->shapes[s].product, &rest)) {
            return s;
        }
    }
    for (size_t s = 1; base == SIZE_MAX; s++) {
        bf_term other = without_levels(basis, &basis->shapes[s].product);
        base = bf_are_same_term(&other, &rest) && !has_parent(basis, s) ? s : base;
    }
    return base;
}

/* The first factor that is at its first level and has a parent; else the term's count. */
static size_t find_reference_factor(const bf_basis *basis, const bf_term *term) {
    size_t k = 0;
    while (k < term->count &&
           (term->powers[k].level != 0 || parent_of(basis, term->shape, k) == SIZE_MAX)) {
        k++;
    }
    return k;
}

static bf_term make_cell(const bf_basis *basis, size_t shape, size_t cell) {
    bf_term term = basis->shapes[shape].product;
    term.shape = shape;
    for (size_t k = term.count; k-- > 0;) {
        size_t levels = level_count(basis, &term.powers[k]);
        term.powers[k].level = cell % levels;
        cell /= levels;
    }
    return term;
}

static bool is_reference(const bf_basis *basis, const bf_term *term, size_t cell) {
    return find_reference_factor(basis, term) < term->count ||
           (cell == 0 && basis->shapes[term->shape].base != term->shape);
}

static bf_status fail_too_many(const bf_basis *basis, bf_error *error) {
    const bf_input *largest = NULL;
    for (size_t f = 0; f < basis->factor_count; f++) {
        const bf_input *input = bf_factor_input(basis, f);
        largest = largest == NULL || input->levels.count > largest->levels.count ? input : largest;
    }
    return BF_FAIL(error, BF_ERROR_DATA,
                   "a basis may have at most %d terms, and column '%.100s' alone has %zu levels; "
                   "leave it out with --ignore, or use fewer terms",
                   BF_MOST_TERMS, largest != NULL ? largest->name : "",
                   largest != NULL ? largest->levels.count : 0);
}

static bf_status count_cells(bf_basis *basis, size_t *total, bf_error *error) {
    double all = 0;
    for (size_t s = 0; s < basis->shape_count; s++) {
        bf_shape *shape = &basis->shapes[s];
        double cells = 1;
        for (size_t k = 0; k < shape->product.count; k++) {
            cells *= (double)level_count(basis, &shape->product.powers[k]);
        }
        all += cells;
        if (all > 4 * BF_MOST_TERMS) {
            return fail_too_many(basis, error);
        }
        shape->term_count = (size_t)cells;
        shape->base = find_base(basis, s);
    }
    *total = (size_t)all;
    return BF_OK;
}

/* Adds the terms that are references, or those that are not. */
static size_t add_cells(bf_basis *basis, bool are_references, size_t count) {
    for (size_t s = 0; s < basis->shape_count; s++) {
        for (size_t cell = 0; cell < basis->shapes[s].term_count; cell++) {
            bf_term term = make_cell(basis, s, cell);
            if (is_reference(basis, &term, cell) == are_references) {
                basis->shapes[s].terms[cell] = count;
                basis->terms[count++] = term;
            }
        }
    }
    return count;
}

bf_status bf_basis_spread_levels(bf_basis *basis, bf_arena *arena, bf_error *error) {
    size_t total = 0;
    size_t *places = NULL;
    BF_TRY(count_cells(basis, &total, error));
    BF_TRY(BF_NEW(arena, basis->terms, total, error));
    BF_TRY(BF_NEW(arena, places, total, error));
    for (size_t s = 0; s < basis->shape_count; places += basis->shapes[s++].term_count) {
        basis->shapes[s].terms = places;
    }
    basis->term_count = add_cells(basis, false, 0);
    basis->reference_count = add_cells(basis, true, basis->term_count) - basis->term_count;
    if (basis->term_count > BF_MOST_TERMS + 1) {
        return fail_too_many(basis, error);
    }
    /* Links between shapes become links between terms. */
    for (bf_term *term = basis->terms; term < basis->terms + total; term++) {
        for (bf_power *power = term->powers; power < term->powers + term->count; power++) {
            power->lowered =
                power->lowered != SIZE_MAX ? term_at(basis, power->lowered, term) : SIZE_MAX;
        }
    }
    for (size_t f = 0; f < basis->factor_count; f++) {
        basis->factors[f].own_term = basis->shapes[basis->factors[f].own_term].terms[0];
    }
    return BF_OK;
}

void bf_basis_express(const bf_basis *basis, size_t term, bf_dd coefficient, bf_dd_row sum) {
    if (term < basis->term_count) {
        bf_dd total = bf_dd_add((bf_dd){sum.high[term], sum.low[term]}, coefficient);
        sum.high[term] = total.high;
        sum.low[term] = total.low;
        return;
    }
    bf_term sibling = basis->terms[term];
    const bf_shape *shape = &basis->shapes[sibling.shape];
    size_t k = find_reference_factor(basis, &sibling);
    if (k < sibling.count) {
        bf_power *power = &sibling.powers[k];
        bf_basis_express(basis, power->lowered, coefficient, sum);
        for (power->level = 1; power->level < level_count(basis, power); power->level++) {
            bf_basis_express(basis, term_at(basis, sibling.shape, &sibling),
                             bf_dd_negate(coefficient), sum);
        }
        return;
    }
    const bf_shape *base = &basis->shapes[shape->base];
    for (size_t cell = 0; cell < base->term_count; cell++) {
        bf_basis_express(basis, base->terms[cell], coefficient, sum);
    }
    for (size_t cell = 1; cell < shape->term_count; cell++) {
        bf_basis_express(basis, shape->terms[cell], bf_dd_negate(coefficient), sum);
    }
}

/* Renumbers the term's levels as `to` has them. False if it lacks one. */
static bool renumber(const bf_basis *from, const bf_basis *to, bf_term *term) {
    for (bf_power *power = term->powers; power < term->powers + term->count; power++) {
        if (is_level(from, power)) {
            const char *level = bf_factor_input(from, power->factor)->levels.items[power->level];
            power->level = bf_find_level(bf_factor_input(to, power->factor), level);
            if (power->level == SIZE_MAX) {
                return false;
            }
        }
    }
    return true;
}

bf_status bf_basis_embed(const bf_basis *narrow, const bf_basis *wide, bf_arena *arena,
                         bf_precise *map, bf_error *error) {
    BF_TRY(bf_precise_new(wide->term_count + 1, narrow->term_count + 1, arena, map, error));
    for (size_t t = 0; t < wide->term_count; t++) {
        bf_term term = wide->terms[t];
        if (renumber(wide, narrow, &term)) {
            bf_basis_express(narrow, term_at(narrow, term.shape, &term), bf_dd_of(1),
                             bf_precise_row(*map, t, 0));
        }
    }
    bf_precise_set(*map, wide->term_count, narrow->term_count, bf_dd_of(1));
    return BF_OK;
}
