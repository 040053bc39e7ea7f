/* The algebra of terms. */
#include "basis/builder.h"

#include <string.h>

bool bf_factors_share_place(const bf_factor *a, const bf_factor *b) {
    return a->kind == b->kind && a->dimensions == b->dimensions &&
           memcmp(a->columns, b->columns, a->dimensions * sizeof(size_t)) == 0 &&
           (a->center == NULL || b->center == NULL ||
            memcmp(a->center, b->center, a->dimensions * sizeof(double)) == 0);
}

static bool are_same_factor(const bf_factor *a, const bf_factor *b) {
    return bf_factors_share_place(a, b) && a->period == b->period && a->harmonic == b->harmonic &&
           (a->kind != BF_FACTOR_BUMP ||
            memcmp(a->bandwidth, b->bandwidth, a->dimensions * sizeof(double)) == 0);
}

bf_status bf_term_of_factor(bf_basis_builder *builder, bf_factor factor, bf_text *name,
                            bf_term *term) {
    bf_basis *basis = builder->basis;
    size_t index = 0;
    while (index < basis->factor_count && !are_same_factor(&basis->factors[index], &factor)) {
        index++;
    }
    if (index == basis->factor_count) {
        BF_TRY(bf_text_finish(name, &factor.name, builder->error));
        BF_TRY(BF_MAKE_ROOM(builder->arena, basis->factors, index, builder->error));
        basis->factors[basis->factor_count++] = factor;
    }
    *term = (bf_term){.count = 1, .powers = {{.factor = index, .exponent = 1}}};
    return BF_OK;
}

bf_status bf_term_of_column(bf_basis_builder *builder, const size_t *column, bf_term *term) {
    bf_text name = {.arena = builder->arena};
    bf_text_add(&name, "%s", builder->basis->inputs->items[*column].name);
    bool is_category = builder->basis->inputs->items[*column].type == BF_COLUMN_CATEGORY;
    bf_factor factor = {.kind = is_category ? BF_FACTOR_LEVEL : BF_FACTOR_COLUMN,
                        .dimensions = 1,
                        .columns = column};
    return bf_term_of_factor(builder, factor, &name, term);
}

size_t bf_term_find_power(const bf_term *term, size_t factor) {
    size_t k = 0;
    while (k < term->count && term->powers[k].factor != factor) {
        k++;
    }
    return k;
}

bf_status bf_term_multiply(bf_basis_builder *builder, const bf_expr *node, bf_term *term,
                           const bf_term *other) {
    for (size_t i = 0; i < other->count; i++) {
        size_t k = bf_term_find_power(term, other->powers[i].factor);
        if (k == BF_MOST_FACTORS) {
            return BF_EXPR_FAIL(node, builder->error, "a term may have at most %d factors",
                                BF_MOST_FACTORS);
        }
        if (k == term->count) {
            term->powers[term->count++] = (bf_power){.factor = other->powers[i].factor};
        }
        bool is_level = builder->basis->factors[other->powers[i].factor].kind == BF_FACTOR_LEVEL;
        term->powers[k].exponent =
            is_level ? 1 : term->powers[k].exponent + other->powers[i].exponent;
        if (term->powers[k].exponent > BF_HIGHEST_POWER) {
            return BF_EXPR_FAIL(node, builder->error, "a power may be at most %d",
                                BF_HIGHEST_POWER);
        }
    }
    return BF_OK;
}

bool bf_are_same_term(const bf_term *a, const bf_term *b) {
    bool same = a->count == b->count;
    for (size_t i = 0; same && i < a->count; i++) {
        size_t k = bf_term_find_power(b, a->powers[i].factor);
        same = k < b->count && b->powers[k].exponent == a->powers[i].exponent;
    }
    return same;
}

static size_t find_term(const bf_term *terms, size_t count, const bf_term *term) {
    for (size_t t = 0; t < count; t++) {
        if (bf_are_same_term(&terms[t], term)) {
            return t;
        }
    }
    return SIZE_MAX;
}

bf_status bf_terms_add(bf_basis_builder *builder, const bf_expr *node, bf_terms *terms,
                       const bf_term *term) {
    if (find_term(terms->items, terms->count, term) != SIZE_MAX) {
        return BF_OK;
    }
    if (terms->count > BF_MOST_TERMS || builder->basis->factor_count > BF_MOST_TERMS) {
        return BF_EXPR_FAIL(node, builder->error, "a basis may have at most %d terms",
                            BF_MOST_TERMS);
    }
    BF_TRY(BF_MAKE_ROOM(builder->scratch, terms->items, terms->count, builder->error));
    terms->items[terms->count++] = *term;
    return BF_OK;
}

static bf_status name_term(const bf_basis *basis, bf_term *term, bf_arena *arena, bf_error *error) {
    bf_text name = {.arena = arena};
    bf_text_add(&name, "%s", term->count == 0 ? "intercept" : "");
    for (size_t k = 0; k < term->count; k++) {
        bf_text_add(&name, "%s%s", k == 0 ? "" : "*", basis->factors[term->powers[k].factor].name);
        if (basis->factors[term->powers[k].factor].kind == BF_FACTOR_LEVEL) {
            const bf_input *input = bf_factor_input(basis, term->powers[k].factor);
            bf_text_add(&name, "=%s", input->levels.items[term->powers[k].level]);
        } else if (term->powers[k].exponent > 1) {
            bf_text_add(&name, "^%zu", term->powers[k].exponent);
        }
    }
    return bf_text_finish(&name, &term->name, error);
}

bf_status bf_basis_name_terms(bf_basis *basis, bf_arena *arena, bf_error *error) {
    for (size_t t = 0; t < basis->term_count; t++) {
        BF_TRY(name_term(basis, &basis->terms[t], arena, error));
    }
    return BF_OK;
}

static size_t find_lowered(const bf_terms *products, bf_term term, size_t k) {
    if (--term.powers[k].exponent == 0) {
        term.powers[k] = term.powers[--term.count];
    }
    return find_term(products->items, products->count, &term);
}

bf_status bf_basis_link_shapes(bf_basis *basis, const bf_terms *products, bf_arena *arena,
                               bf_error *error) {
    BF_TRY(BF_NEW(arena, basis->shapes, products->count, error));
    basis->shape_count = products->count;
    for (size_t s = 0; s < products->count; s++) {
        bf_term *product = &basis->shapes[s].product;
        *product = products->items[s];
        for (size_t k = 0; k < product->count; k++) {
            bf_factor *factor = &basis->factors[product->powers[k].factor];
            product->powers[k].lowered = find_lowered(products, *product, k);
            if (product->powers[k].lowered == 0 && factor->family == 0 &&
                factor->kind != BF_FACTOR_LEVEL) {
                factor->own_term = s;
            }
        }
    }
    /* Centring a factor keeps the span only if every shape that has it can be lowered. */
    for (size_t s = 0; s < products->count; s++) {
        const bf_term *product = &basis->shapes[s].product;
        for (size_t k = 0; k < product->count; k++) {
            if (product->powers[k].lowered == SIZE_MAX) {
                basis->factors[product->powers[k].factor].own_term = 0;
            }
        }
    }
    return BF_OK;
}
