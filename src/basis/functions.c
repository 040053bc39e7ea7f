/* The functions of a basis expression: poly, fourier, step, log and sqrt. bumps.c has rbf. */
#include "basis/builder.h"

#include <string.h>

static bf_status required(bf_basis_builder *builder, const bf_expr *call, const char *key,
                          const bf_expr **argument) {
    *argument = bf_call_argument(call, key);
    return *argument != NULL ? BF_OK
                             : BF_EXPR_FAIL(call, builder->error, "%s needs %s=", call->name, key);
}

/* Adds `prefix` times every product of `degree` columns from `first` on. */
static bf_status add_monomials(bf_basis_builder *builder, const bf_basis_call *call,
                               const bf_term *columns, size_t first, size_t degree, bf_term prefix,
                               bf_terms *terms) {
    if (degree == 0) {
        return bf_terms_add(builder, call->node, terms, &prefix);
    }
    for (size_t d = first; d < call->count; d++) {
        bf_term longer = prefix;
        BF_TRY(bf_term_multiply(builder, call->node, &longer, &columns[d]));
        BF_TRY(add_monomials(builder, call, columns, d, degree - 1, longer, terms));
    }
    return BF_OK;
}

static bf_status expand_poly(bf_basis_builder *builder, const bf_basis_call *call,
                             bf_terms *terms) {
    const bf_expr *argument = NULL;
    size_t highest = 0;
    bf_term *columns = NULL;
    BF_TRY(required(builder, call->node, "degree", &argument));
    BF_TRY(bf_expr_count(argument, "degree", BF_HIGHEST_POWER, &highest, builder->error));
    BF_TRY(BF_NEW(builder->scratch, columns, call->count, builder->error));
    bf_text_add(&builder->text, ", degree=%zu", highest);
    for (size_t d = 0; d < call->count; d++) {
        BF_TRY(bf_term_of_column(builder, &call->columns[d], &columns[d]));
    }
    for (size_t degree = 1; degree <= highest; degree++) {
        BF_TRY(add_monomials(builder, call, columns, 0, degree, (bf_term){0}, terms));
    }
    return BF_OK;
}

static bf_status add_wave(bf_basis_builder *builder, const bf_expr *node, bf_factor wave,
                          bf_terms *terms) {
    bf_text name = {.arena = builder->arena};
    const bf_inputs *inputs = builder->basis->inputs;
    bf_text_add(&name, "%s(%.0fpi*%s/", wave.kind == BF_FACTOR_SINE ? "sin" : "cos",
                2 * wave.harmonic, inputs->items[*wave.columns].name);
    bf_expr_add_point(&name, inputs, wave.columns, 1, &wave.period, false, 10);
    bf_text_add(&name, ")");
    bf_term term;
    BF_TRY(bf_term_of_factor(builder, wave, &name, &term));
    return bf_terms_add(builder, node, terms, &term);
}

static bf_status expand_fourier(bf_basis_builder *builder, const bf_basis_call *call,
                                bf_terms *terms) {
    const bf_expr *argument = NULL;
    bf_factor wave = {.dimensions = 1, .family = ++builder->families};
    size_t order = 1;
    BF_TRY(required(builder, call->node, "period", &argument));
    bf_measure measure =
        bf_measure_along(builder->basis->inputs, call->columns, call->count, false);
    BF_TRY(bf_expr_value(argument, "period", true, measure, &wave.period, builder->error));
    argument = bf_call_argument(call->node, "order");
    if (argument != NULL) {
        BF_TRY(bf_expr_count(argument, "order", BF_MOST_TERMS / 2, &order, builder->error));
    }
    bf_text_add(&builder->text, ", period=");
    bf_expr_add_value(&builder->text, wave.period, measure, BF_EXACT_DIGITS);
    bf_text_add(&builder->text, ", order=%zu", order);
    for (size_t d = 0; d < call->count; d++) {
        wave.columns = &call->columns[d];
        wave.clock = bf_clock_form(builder->basis->inputs, call->columns[d]);
        for (size_t k = 1; k <= order; k++) {
            wave.harmonic = (double)k;
            wave.kind = BF_FACTOR_SINE;
            BF_TRY(add_wave(builder, call->node, wave, terms));
            wave.kind = BF_FACTOR_COSINE;
            BF_TRY(add_wave(builder, call->node, wave, terms));
        }
    }
    return BF_OK;
}

static bf_status expand_step(bf_basis_builder *builder, const bf_basis_call *call,
                             bf_terms *terms) {
    const bf_inputs *inputs = builder->basis->inputs;
    const bf_expr *argument = NULL;
    double *at = NULL;
    if (call->count != 1) {
        return BF_EXPR_FAIL(call->node, builder->error, "step takes one column");
    }
    bf_measure measure = bf_measure_along(inputs, call->columns, 1, true);
    BF_TRY(required(builder, call->node, "at", &argument));
    BF_TRY(BF_NEW(builder->arena, at, 1, builder->error));
    BF_TRY(bf_expr_value(argument, "at", false, measure, at, builder->error));
    bf_text_add(&builder->text, ", at=");
    bf_expr_add_value(&builder->text, *at, measure, BF_EXACT_DIGITS);
    bf_text name = {.arena = builder->arena};
    bf_text_add(&name, "%s>=", inputs->items[*call->columns].name);
    bf_expr_add_value(&name, *at, measure, 10);
    bf_factor step = {
        .kind = BF_FACTOR_STEP, .dimensions = 1, .columns = call->columns, .center = at};
    bf_term term;
    BF_TRY(bf_term_of_factor(builder, step, &name, &term));
    return bf_terms_add(builder, call->node, terms, &term);
}

static bf_status expand_transform(bf_basis_builder *builder, const bf_basis_call *call,
                                  bf_terms *terms) {
    bf_factor_kind kind = strcmp(call->node->name, "log") == 0 ? BF_FACTOR_LOG : BF_FACTOR_SQRT;
    for (size_t d = 0; d < call->count; d++) {
        const bf_input *input = &builder->basis->inputs->items[call->columns[d]];
        if (input->type == BF_COLUMN_DATE) {
            return BF_EXPR_FAIL(call->node, builder->error,
                                "%s needs numbers, but '%.60s' holds dates", call->node->name,
                                input->name);
        }
        bf_text name = {.arena = builder->arena};
        bf_text_add(&name, "%s(%s)", call->node->name, input->name);
        bf_factor factor = {.kind = kind, .dimensions = 1, .columns = &call->columns[d]};
        bf_term term;
        BF_TRY(bf_term_of_factor(builder, factor, &name, &term));
        BF_TRY(bf_terms_add(builder, call->node, terms, &term));
    }
    return BF_OK;
}

const bf_basis_function *bf_basis_function_at(size_t index) {
    static const bf_basis_function FUNCTIONS[] = {
        {"poly", {"degree"}, expand_poly},
        {"rbf", {"centers", "bandwidth"}, bf_expand_bumps},
        {"fourier", {"period", "order"}, expand_fourier},
        {"step", {"at"}, expand_step},
        {"log", {NULL}, expand_transform},
        {"sqrt", {NULL}, expand_transform},
    };
    return index < BF_LENGTH(FUNCTIONS) ? &FUNCTIONS[index] : NULL;
}
