/* Writes the function that gives the terms of a basis, as basis/evaluate.c does. */
#include "export/export.h"

static const char *bump_of(bf_coder *code, const bf_factor *bump) {
    bf_text squares = {.arena = code->arena};
    for (size_t d = 0; d < bump->dimensions; d++) {
        const char *input = bf_code_format(code, "x[%zu]", bump->columns[d]);
        bf_text_add(&squares, "%s-square(%s / %s)", d > 0 ? "\n        " : "",
                    bf_code_minus(code, input, bump->center[d]),
                    bf_code_number(code, bump->bandwidth[d]));
    }
    return bf_code_format(code, "exp(%s)", bf_code_take(code, &squares));
}

static const char *factor_of(bf_coder *code, const bf_basis *basis, const bf_power *power) {
    const bf_factor *factor = &basis->factors[power->factor];
    size_t column = *factor->columns;
    switch (factor->kind) {
    case BF_FACTOR_COLUMN:
        break;
    case BF_FACTOR_LOG:
        return bf_code_format(code, "log(x[%zu])", column);
    case BF_FACTOR_SQRT:
        return bf_code_format(code, "sqrt(x[%zu])", column);
    case BF_FACTOR_SINE:
    case BF_FACTOR_COSINE:
        return bf_code_format(code, "wave(x[%zu], %s, %.0f, %s)", factor->clock,
                              bf_code_number(code, factor->period), factor->harmonic,
                              factor->kind == BF_FACTOR_COSINE ? "0.25" : "0");
    case BF_FACTOR_BUMP:
        return bump_of(code, factor);
    case BF_FACTOR_STEP:
        return bf_code_format(code, "(x[%zu] >= %s ? 1.0 : 0.0)", column,
                              bf_code_number(code, *factor->center));
    case BF_FACTOR_LEVEL:
        return bf_code_format(code, "indicator(x[%zu], %zu, %zu)", column, power->level,
                              bf_factor_input(basis, power->factor)->levels.count);
    }
    return bf_code_format(code, "x[%zu]", column);
}

static void add_term(bf_coder *code, const bf_basis *basis, size_t t, const double *centers,
                     bf_text *body) {
    const bf_term *term = &basis->terms[t];
    bf_text_add(body, "    terms[%zu] = ", t);
    for (size_t k = 0; k < term->count; k++) {
        const bf_power *power = &term->powers[k];
        const char *base = bf_code_minus(code, factor_of(code, basis, power),
                                         centers != NULL ? centers[power->factor] : 0);
        if (power->exponent != 1) {
            base = bf_code_format(code, "pow(%s, %zu)", base, power->exponent);
        }
        bf_text_add(body, "%s%s", k > 0 ? " * " : "", base);
    }
    bf_text_add(body, "; /* %s */\n", bf_code_quote(code, term->name));
}

const char *bf_write_basis(bf_coder *code, const char *name, const bf_basis *basis,
                           const double *centers) {
    bf_text body = {.arena = code->arena};
    bf_text_add(&body, "    terms[0] = 1;\n");
    for (size_t t = 1; t < basis->term_count; t++) {
        add_term(code, basis, t, centers, &body);
    }
    bf_signature signature = {NULL, "static void", name, "const double *x, double *terms"};
    return bf_code_function(code, signature, &body);
}
