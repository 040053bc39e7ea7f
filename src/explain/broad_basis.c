/* A basis of many terms under a GP, which the summary describes by its inputs and not its terms. */
#include "explain/fitted_parts.h"

enum {
    MOST_READABLE_TERMS = 30,
    MOST_NAMED = 5
};

/* What the basis makes of an input. */
typedef enum {
    CURVE,
    LINE,
    LEVELS,
    SHAPES
} shape;

/* A user who wrote a basis wants its coefficients, unless they are those of many bumps. */
bool bf_has_broad_basis(const bf_member *member) {
    const bf_basis *basis = &member->resolved.basis;
    bool is_long = basis->term_count > MOST_READABLE_TERMS;
    bool has_bumps = false;
    for (size_t f = 0; f < basis->factor_count; f++) {
        has_bumps |= basis->factors[f].kind == BF_FACTOR_BUMP;
    }
    return bf_member_has_kernel(member) &&
           (member->spec.is_automatic ? has_bumps || is_long : has_bumps && is_long);
}

size_t bf_count_reading_terms(const bf_member *member, size_t input) {
    const bf_basis *basis = &member->resolved.basis;
    size_t count = 0;
    for (size_t t = 1; t < basis->term_count; t++) {
        count += bf_term_reads(basis, t, input);
    }
    return count;
}

/* Tells whether a term is a multiple of the input, for any values of the others. */
static bool is_straight_in(const bf_basis *basis, const bf_term *term, size_t input) {
    bool is_straight = true;
    for (size_t k = 0; k < term->count; k++) {
        const bf_factor *factor = &basis->factors[term->powers[k].factor];
        for (size_t d = 0; d < factor->dimensions; d++) {
            is_straight &= basis->inputs->items[factor->columns[d]].source != input ||
                           (factor->kind == BF_FACTOR_COLUMN && factor->columns[d] == input &&
                            term->powers[k].exponent == 1);
        }
    }
    return is_straight;
}

/* Returns SHAPES for an input that is irrelevant, or that no term reads. */
static shape shape_of(const bf_fitted_parts *fit, size_t input) {
    const bf_basis *basis = &fit->member->resolved.basis;
    if (!bf_is_relevant(fit, input) || bf_count_reading_terms(fit->member, input) == 0) {
        return SHAPES;
    }
    if (basis->inputs->items[input].type == BF_COLUMN_CATEGORY) {
        return LEVELS;
    }
    for (size_t t = 1; t < basis->term_count; t++) {
        if (!is_straight_in(basis, &basis->terms[t], input)) {
            return CURVE;
        }
    }
    return LINE;
}

static size_t count_shaped(const bf_fitted_parts *fit, shape wanted) {
    size_t count = 0;
    for (size_t d = 0; d < bf_own_count(fit->member->inputs); d++) {
        count += shape_of(fit, d) == wanted;
    }
    return count;
}

static void word_shaped(const bf_fitted_parts *fit, shape wanted, size_t count, bf_text *text) {
    static const char *const WORDS[SHAPES] = {"curved in", "straight in", "with levels of"};
    bf_text_add(text, "%s ", WORDS[wanted]);
    if (count > MOST_NAMED) {
        bf_text_add(text, "%zu inputs", count);
        return;
    }
    for (size_t d = 0, named = 0; named < count; d++) {
        if (shape_of(fit, d) == wanted) {
            const char *joint = ++named == count ? " and " : ", ";
            bf_text_add(text, "%s%s", named > 1 ? joint : "", fit->member->inputs->items[d].name);
        }
    }
}

void bf_word_broad_basis(const bf_fitted_parts *fit, bf_text *text) {
    const char *joint = ": ";
    bf_text_add(text, "a broad trend of %zu terms", bf_member_coefficient_count(fit->member));
    for (shape one = CURVE; one < SHAPES; one++) {
        size_t count = count_shaped(fit, one);
        if (count > 0) {
            bf_text_add(text, "%s", joint);
            word_shaped(fit, one, count, text);
            joint = "; ";
        }
    }
}
