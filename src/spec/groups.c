#include "spec/groups.h"

#include "common/names.h"

#include <string.h>

static const char LABEL[] = "--group-basis";

static bf_expr *first_term(bf_expr *sum) {
    return sum != NULL && sum->kind == BF_EXPR_SUM ? sum->first : sum;
}

static const bf_expr *next_compared(const bf_expr *node, bool with_values) {
    while (node != NULL && node->key != NULL && !with_values) {
        node = node->next;
    }
    return node;
}

/* Without values, named arguments do not count. */
static bool are_alike(const bf_expr *a, const bf_expr *b, bool with_values) {
    bool has_name = a->kind == BF_EXPR_NAME || a->kind == BF_EXPR_CALL;
    bool alike = a->kind == b->kind && a->number == b->number &&
                 (!has_name || bf_are_same_name(a->name, b->name));
    a = next_compared(a->first, with_values);
    b = next_compared(b->first, with_values);
    while (alike && a != NULL && b != NULL) {
        alike = are_alike(a, b, with_values);
        a = next_compared(a->next, with_values);
        b = next_compared(b->next, with_values);
    }
    return alike && a == b;
}

/* Appends those terms of `more` that the sum lacks. A sum of nothing is NULL. */
static bf_status add_terms(bf_expr *more, bool with_values, bf_arena *arena, bf_expr **sum,
                           bf_error *error) {
    bf_expr *first = first_term(*sum);
    for (bf_expr *term = first_term(more), *next = NULL; term != NULL; term = next) {
        bf_expr **end = &first;
        next = term->next;
        while (*end != NULL && !are_alike(*end, term, with_values)) {
            end = &(*end)->next;
        }
        if (*end == NULL) {
            term->next = NULL;
            *end = term;
        }
    }
    *sum = first;
    if (first != NULL && first->next != NULL) {
        BF_TRY(BF_NEW(arena, *sum, 1, error));
        **sum = (bf_expr){
            .kind = BF_EXPR_SUM, .first = first, .label = first->label, .source = first->source};
    }
    return BF_OK;
}

bf_status bf_add_group_basis(const bf_spec *spec, bf_arena *arena, bf_expr **basis,
                             bf_error *error) {
    bf_expr *varied = NULL;
    if (spec->group_basis == NULL) {
        return BF_OK;
    }
    BF_TRY(bf_expr_parse(spec->group_basis, LABEL, arena, &varied, error));
    return add_terms(varied, true, arena, basis, error);
}

/* ---- The kernel's terms ---- */

typedef struct {
    const bf_inputs *inputs;
    bf_basis *bases; /* one for each term of the sum that `group_basis` is */
    size_t count;
    bf_text text;
} writer;

static bf_status build_bases(const char *group_basis, bf_arena *arena, writer *w, bf_error *error) {
    bf_expr *varied = NULL;
    if (group_basis != NULL) {
        BF_TRY(bf_expr_parse(group_basis, LABEL, arena, &varied, error));
    }
    for (const bf_expr *term = first_term(varied); term != NULL; term = term->next) {
        BF_TRY(BF_MAKE_ROOM(arena, w->bases, w->count, error));
        BF_TRY(bf_basis_build(term, w->inputs, (bf_basis_hints){.has_intercept = true}, arena,
                              &w->bases[w->count++], error));
    }
    return BF_OK;
}

static bool is_level(const bf_basis *basis, const bf_power *power) {
    return basis->factors[power->factor].kind == BF_FACTOR_LEVEL;
}

/* Starts a term with the category of the group, and of any levels that the product has. */
static void open_term(writer *w, size_t group, const bf_basis *basis, const bf_term *product) {
    bf_text_add(&w->text, "%scategory(", w->text.length > 0 ? " + " : "");
    bf_expr_add_input(&w->text, w->inputs, group);
    for (size_t k = 0; product != NULL && k < product->count; k++) {
        if (is_level(basis, &product->powers[k])) {
            bf_text_add(&w->text, ", ");
            bf_expr_add_input(&w->text, w->inputs,
                              *basis->factors[product->powers[k].factor].columns);
        }
    }
    bf_text_add(&w->text, ", correlation=0)");
}

/* A line turns about 0, where the intercept is. A date has no 0, so its line turns about the mean.
 */
static void write_line(writer *w, size_t column) {
    bool is_date = w->inputs->items[column].type == BF_COLUMN_DATE;
    bf_text_add(&w->text, " * linear(");
    bf_expr_add_input(&w->text, w->inputs, column);
    bf_text_add(&w->text, ", %s)", is_date ? "length=1d" : "center=0, length=1");
}

static void write_features(writer *w, const bf_basis *basis, const bf_term *numbers) {
    for (size_t k = 0; k < numbers->count; k++) {
        const bf_factor *factor = &basis->factors[numbers->powers[k].factor];
        bool is_plain = factor->kind == BF_FACTOR_COLUMN;
        const char *function = factor->kind == BF_FACTOR_LOG ? "log(" : "sqrt(";
        bf_text_add(&w->text, "%s%s", k == 0 ? " * features(" : "*", is_plain ? "" : function);
        bf_expr_add_input(&w->text, w->inputs, *factor->columns);
        bf_text_add(&w->text, "%s", is_plain ? "" : ")");
        if (numbers->powers[k].exponent > 1) {
            bf_text_add(&w->text, "^%zu", numbers->powers[k].exponent);
        }
    }
    bf_text_add(&w->text, "%s", numbers->count > 0 ? ")" : "");
}

static void write_product(writer *w, size_t group, const bf_basis *basis, const bf_term *product) {
    bf_term numbers = {0};
    for (size_t k = 0; k < product->count; k++) {
        if (!is_level(basis, &product->powers[k])) {
            numbers.powers[numbers.count++] = product->powers[k];
        }
    }
    open_term(w, group, basis, product);
    const bf_factor *first = &basis->factors[numbers.powers->factor];
    if (numbers.count == 1 && numbers.powers->exponent == 1 && first->kind == BF_FACTOR_COLUMN) {
        write_line(w, *first->columns);
    } else {
        write_features(w, basis, &numbers);
    }
}

/* The bumps or waves of one call share an sd. Any other product has its own. */
static void write_terms(writer *w, size_t group, const bf_basis *basis) {
    bool has_family = false;
    for (size_t f = 0; f < basis->factor_count; f++) {
        has_family |= basis->factors[f].family != 0;
    }
    if (has_family) {
        open_term(w, group, basis, NULL);
        bf_text_add(&w->text, " * features(%s)", basis->text);
    }
    for (size_t s = 1; !has_family && s < basis->shape_count; s++) {
        write_product(w, group, basis, &basis->shapes[s].product);
    }
}

/* Tells whether an own input, in any form, is by itself one of the terms that vary. */
static bool is_varied(const writer *w, size_t source) {
    bool found = false;
    for (const bf_basis *basis = w->bases; basis < w->bases + w->count; basis++) {
        for (size_t t = 1; t < basis->term_count; t++) {
            found |= basis->terms[t].count == 1 && bf_term_reads(basis, t, source);
        }
    }
    return found;
}

/* Takes such inputs out of a call's columns, and tells whether that left it none. */
static bool empty_of_varied(const writer *w, bf_expr *call) {
    size_t kept = 0;
    size_t dropped = 0;
    for (bf_expr **link = &call->first; *link != NULL;) {
        size_t column = 0;
        bool is_column =
            (*link)->key == NULL && bf_expr_column(*link, w->inputs, &column, NULL) == BF_OK;
        if (is_column && is_varied(w, w->inputs->items[column].source)) {
            *link = (*link)->next;
            dropped++;
        } else {
            link = &(*link)->next;
            kept += is_column;
        }
    }
    return dropped > 0 && kept == 0;
}

/* Returns the terms that are left, as a list. */
static bf_expr *without_varied(const writer *w, bf_expr *terms) {
    for (bf_expr **link = &terms; *link != NULL;) {
        bf_expr *term = *link;
        bool is_straight = term->kind == BF_EXPR_CALL && (strcmp(term->name, "linear") == 0 ||
                                                          strcmp(term->name, "category") == 0);
        if (is_straight && empty_of_varied(w, term)) {
            *link = term->next;
        } else {
            link = &term->next;
        }
    }
    return terms;
}

bf_status bf_add_group_terms(const bf_spec *spec, const bf_inputs *inputs, bf_arena *arena,
                             bf_expr **kernel, bf_error *error) {
    writer w = {.inputs = inputs, .text = {.arena = arena}};
    const char *text = NULL;
    bf_expr *terms = NULL;
    if (inputs->groups == 0) {
        return BF_OK;
    }
    BF_TRY(build_bases(spec->group_basis, arena, &w, error));
    for (size_t group = bf_own_count(inputs); bf_is_group(inputs, group); group++) {
        open_term(&w, group, NULL, NULL);
        for (size_t k = 0; k < w.count; k++) {
            write_terms(&w, group, &w.bases[k]);
        }
    }
    BF_TRY(bf_text_finish(&w.text, &text, error));
    BF_TRY(bf_expr_parse(text, "the groups' kernel", arena, &terms, error));
    if (spec->is_automatic) {
        *kernel = without_varied(&w, first_term(*kernel));
    }
    return add_terms(terms, false, arena, kernel, error);
}
