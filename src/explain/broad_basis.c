/* A basis of many terms under a GP, which the summary describes by its inputs and not its terms. */
#include "explain/fitted_parts.h"

enum {
    MOST_READABLE_TERMS = 30
};

/* What the basis makes of an input. */
typedef enum {
    CURVE,
    LINE,
    LINES,
    LEVELS,
    SHAPES
} shape;

/* A user who wrote a basis wants its coefficients, and a few lines and levels read well as such. */
bool bf_has_broad_basis(const bf_member *member) {
    const bf_basis *basis = &member->resolved.basis;
    bool is_long = basis->term_count > MOST_READABLE_TERMS;
    bool has_bumps = false;
    for (size_t f = 0; f < basis->factor_count; f++) {
        has_bumps |= basis->factors[f].kind == BF_FACTOR_BUMP;
    }
    return member->spec.is_automatic && (has_bumps || is_long);
}

size_t bf_count_broad_terms(const bf_member *member) {
    size_t count = 0;
    for (size_t t = 1; t < member->resolved.basis.term_count; t++) {
        count += bf_component_of_term(member, t) == bf_component_of_term(member, 0);
    }
    return count;
}

size_t bf_count_reading_terms(const bf_member *member, size_t input) {
    const bf_basis *basis = &member->resolved.basis;
    size_t count = 0;
    for (size_t t = 1; t < basis->term_count; t++) {
        count += bf_term_reads(basis, t, input);
    }
    return count;
}

/* Returns the term that is a form of the input itself, if no other reads it; else SIZE_MAX. */
static size_t only_line_in(const bf_member *member, size_t input) {
    const bf_basis *basis = &member->resolved.basis;
    for (size_t t = 1; t < basis->term_count; t++) {
        const bf_term *term = &basis->terms[t];
        if (bf_term_reads(basis, t, input)) {
            bool is_line = term->count == 1 && term->powers->exponent == 1 &&
                           basis->factors[term->powers->factor].kind == BF_FACTOR_COLUMN;
            return is_line && bf_count_reading_terms(member, input) == 1 ? t : SIZE_MAX;
        }
    }
    return SIZE_MAX;
}

static size_t form_of_line(const bf_member *member, size_t line) {
    const bf_basis *basis = &member->resolved.basis;
    return *basis->factors[basis->terms[line].powers->factor].columns;
}

static bf_slope slope_of_line(const bf_fitted_parts *fit, size_t line) {
    const json_t *entry = json_array_get(json_object_get(fit->summary->root, "coefficients"),
                                         line - bf_member_first_term(fit->member));
    return (bf_slope){.form = form_of_line(fit->member, line),
                      .mean = json_number_value(json_object_get(entry, "mean")),
                      .lower = json_number_value(json_object_get(entry, "lower")),
                      .upper = json_number_value(json_object_get(entry, "upper"))};
}

bf_status bf_examine_broad_basis(const bf_fitted_parts *fit, bf_term_finding *found) {
    size_t count = bf_own_count(fit->member->inputs);
    BF_TRY(BF_NEW(fit->scratch, found->uses, count, fit->error));
    BF_TRY(BF_NEW(fit->scratch, found->slopes, count, fit->error));
    for (size_t d = 0; d < count; d++) {
        size_t line = only_line_in(fit->member, d);
        found->uses[d] = bf_is_relevant(fit, d) && bf_count_reading_terms(fit->member, d) > 0 &&
                         !(fit->member->spec.is_series && d == bf_time_input(fit->member->inputs));
        if (found->uses[d] && line != SIZE_MAX) {
            found->slopes[found->slope_count++] = slope_of_line(fit, line);
        }
    }
    return BF_OK;
}

static bool has_bumps_in(const bf_member *member, size_t input) {
    const bf_basis *basis = &member->resolved.basis;
    bool has = false;
    for (size_t f = 0; f < basis->factor_count; f++) {
        const bf_factor *factor = &basis->factors[f];
        has |= factor->kind == BF_FACTOR_BUMP &&
               member->inputs->items[*factor->columns].source == input;
    }
    return has;
}

void bf_word_broad_basis(const bf_fitted_parts *fit, const bf_term_finding *found, bf_text *text) {
    static const char *const WORDS[SHAPES] = {"curved in", "straight in",
                                              "with a slope by level in", "with levels of"};
    const bf_inputs *inputs = fit->member->inputs;
    bf_name_list names[SHAPES] = {0};
    for (size_t d = 0; d < bf_own_count(inputs); d++) {
        size_t line = only_line_in(fit->member, d);
        size_t form = line != SIZE_MAX ? form_of_line(fit->member, line) : d;
        shape own = inputs->items[d].type == BF_COLUMN_CATEGORY ? LEVELS
                    : has_bumps_in(fit->member, d)              ? CURVE
                                                                : LINES;
        if (found->uses[d]) {
            bf_name_list_add(&names[line != SIZE_MAX ? LINE : own], inputs->items[form].name);
        }
    }
    const char *joint = ": ";
    bf_text_add(text, "a broad trend of %zu terms", 1 + bf_count_broad_terms(fit->member));
    for (shape one = CURVE; one < SHAPES; one++) {
        if (names[one].count > 0) {
            bf_text_add(text, "%s%s ", joint, WORDS[one]);
            bf_word_names(&names[one], text);
            joint = "; ";
        }
    }
}
