/* Expands a basis expression into its terms. */
#include "basis/builder.h"

#include "common/spelling.h"

#include <string.h>

static bf_status expand(bf_basis_builder *builder, const bf_expr *node, bf_terms *terms);

/* log and sqrt are also functions of a basis, which take any number of columns. */
static bool is_only_a_column(const bf_expr *node) {
    bool is_function = false;
    for (size_t i = 0; node->kind == BF_EXPR_CALL && bf_basis_function_at(i) != NULL; i++) {
        is_function |= strcmp(bf_basis_function_at(i)->name, node->name) == 0;
    }
    return bf_expr_is_column(node) && !is_function;
}

bf_status bf_basis_mention_columns(const bf_expr *expr, bf_arena *arena, bf_mentions *mentions,
                                   bf_error *error) {
    if (is_only_a_column(expr)) {
        return bf_expr_mention_column(expr, arena, mentions, error);
    }
    if (expr->kind == BF_EXPR_CALL) {
        return bf_call_mention_columns(expr, false, arena, mentions, error);
    }
    for (const bf_expr *child = expr->first; child != NULL; child = child->next) {
        BF_TRY(bf_basis_mention_columns(child, arena, mentions, error));
    }
    return BF_OK;
}

bf_basis_needs bf_basis_needs_of(const bf_expr *expr) {
    bf_basis_needs needs = {0};
    if (expr->kind == BF_EXPR_CALL && strcmp(expr->name, "rbf") == 0) {
        const bf_expr *centers = bf_call_argument(expr, "centers");
        needs.bandwidths = bf_call_argument(expr, "bandwidth") == NULL;
        needs.extents = needs.bandwidths > 0 || centers == NULL || centers->kind != BF_EXPR_LIST;
        return needs;
    }
    for (const bf_expr *child = expr->first; child != NULL; child = child->next) {
        bf_basis_needs inner = bf_basis_needs_of(child);
        needs.extents |= inner.extents;
        needs.bandwidths += inner.bandwidths;
    }
    return needs;
}

static bf_status expand_column(bf_basis_builder *builder, const bf_expr *node, bf_terms *terms) {
    size_t *column = NULL;
    bf_term term;
    BF_TRY(BF_NEW(builder->arena, column, 1, builder->error));
    BF_TRY(bf_expr_column(node, builder->basis->inputs, column, builder->error));
    bf_expr_add_input(&builder->text, builder->basis->inputs, *column);
    BF_TRY(bf_term_of_column(builder, column, &term));
    return bf_terms_add(builder, node, terms, &term);
}

static bf_status find_function(const bf_expr *node, const bf_basis_function **function,
                               bf_error *error) {
    bf_spelling spelling = bf_spelling_start(node->name);
    for (size_t i = 0; (*function = bf_basis_function_at(i)) != NULL; i++) {
        if (strcmp((*function)->name, node->name) == 0) {
            return BF_OK;
        }
        bf_spelling_consider(&spelling, (*function)->name);
    }
    if (bf_transform_named(node->name) != NULL) {
        return BF_EXPR_FAIL(node, error, "%s takes one column", node->name);
    }
    return BF_EXPR_FAIL(node, error, "unknown function '%.60s'%s", node->name,
                        bf_spelling_hint(&spelling));
}

static bf_status expand_call(bf_basis_builder *builder, const bf_expr *node, bf_terms *terms) {
    const bf_basis_function *function = NULL;
    if (bf_expr_is_column(node) &&
        bf_expr_column(node, builder->basis->inputs, &(size_t){0}, NULL) == BF_OK) {
        return expand_column(builder, node, terms);
    }
    BF_TRY(find_function(node, &function, builder->error));
    BF_TRY(bf_call_check_keys(node, function->keys, builder->error));
    for (const bf_expr *argument = node->first; argument != NULL; argument = argument->next) {
        if (argument->is_start) {
            return BF_EXPR_FAIL(argument->key, builder->error,
                                "a basis takes its values with '=', not '~'");
        }
    }
    const bf_inputs *inputs = builder->basis->inputs;
    size_t *columns = NULL;
    size_t count = 0;
    BF_TRY(bf_call_columns(node, inputs, false, builder->arena, &columns, &count, builder->error));
    bf_expr_open_call(&builder->text, function->name, inputs, columns, count);
    BF_TRY(function->expand(builder, &(bf_basis_call){node, columns, count}, terms));
    bf_text_add(&builder->text, ")");
    return BF_OK;
}

/* Expands an operand of * or ^ into a list of its own. */
static bf_status expand_operand(bf_basis_builder *builder, const bf_expr *node, bf_terms *terms) {
    bool is_compound = node->kind >= BF_EXPR_POWER;
    *terms = (bf_terms){0};
    bf_text_add(&builder->text, "%s", is_compound ? "(" : "");
    BF_TRY(expand(builder, node, terms));
    bf_text_add(&builder->text, "%s", is_compound ? ")" : "");
    return BF_OK;
}

/* Replaces `left` by every product of one of its terms with one of `right`. */
static bf_status cross(bf_basis_builder *builder, const bf_expr *node, bf_terms *left,
                       const bf_terms *right) {
    if (left->count * right->count > 16 * (size_t)BF_MOST_TERMS) {
        return BF_EXPR_FAIL(node, builder->error, "a basis may have at most %d terms",
                            BF_MOST_TERMS);
    }
    bf_terms products = {0};
    for (size_t i = 0; i < left->count; i++) {
        for (size_t j = 0; j < right->count; j++) {
            bf_term term = left->items[i];
            BF_TRY(bf_term_multiply(builder, node, &term, &right->items[j]));
            BF_TRY(bf_terms_add(builder, node, &products, &term));
        }
    }
    *left = products;
    return BF_OK;
}

static bf_status expand_product(bf_basis_builder *builder, const bf_expr *node, bf_terms *terms) {
    size_t repeats = 1;
    if (node->kind == BF_EXPR_POWER) {
        BF_TRY(bf_expr_count(node, "a power", BF_HIGHEST_POWER, &repeats, builder->error));
    }
    bf_terms products = {.items = &(bf_term){0}, .count = 1};
    for (const bf_expr *child = node->first; child != NULL; child = child->next) {
        bf_terms operand;
        bf_text_add(&builder->text, "%s", child == node->first ? "" : "*");
        BF_TRY(expand_operand(builder, child, &operand));
        for (size_t i = 0; i < repeats; i++) {
            BF_TRY(cross(builder, node, &products, &operand));
        }
    }
    if (node->kind == BF_EXPR_POWER) {
        bf_text_add(&builder->text, "^%zu", repeats);
    }
    for (size_t t = 0; t < products.count; t++) {
        BF_TRY(bf_terms_add(builder, node, terms, &products.items[t]));
    }
    return BF_OK;
}

static bf_status expand(bf_basis_builder *builder, const bf_expr *node, bf_terms *terms) {
    switch (node->kind) {
    case BF_EXPR_NAME:
        return expand_column(builder, node, terms);
    case BF_EXPR_CALL:
        return expand_call(builder, node, terms);
    case BF_EXPR_POWER:
    case BF_EXPR_PRODUCT:
        return expand_product(builder, node, terms);
    case BF_EXPR_SUM:
        for (const bf_expr *child = node->first; child != NULL; child = child->next) {
            bf_text_add(&builder->text, "%s", child == node->first ? "" : " + ");
            BF_TRY(expand(builder, child, terms));
        }
        return BF_OK;
    default:
        if (node->kind == BF_EXPR_NUMBER && node->measure == BF_MEASURE_NUMBER &&
            node->number == 1) {
            bf_text_add(&builder->text, "1");
            return bf_terms_add(builder, node, terms, &(bf_term){0});
        }
        return BF_EXPR_FAIL(node, builder->error, "expected a column or a function such as poly");
    }
}

static bf_status build(bf_basis_builder *builder, const bf_expr *expr) {
    bf_basis *basis = builder->basis;
    bf_terms terms = {0};
    BF_TRY(bf_terms_add(builder, expr, &terms, &(bf_term){0}));
    BF_TRY(expand(builder, expr, &terms));
    BF_TRY(bf_text_finish(&builder->text, &basis->text, builder->error));
    BF_TRY(bf_basis_link_shapes(basis, &terms, builder->arena, builder->error));
    BF_TRY(bf_basis_spread_levels(basis, builder->arena, builder->error));
    return bf_basis_name_terms(basis, builder->arena, builder->error);
}

bf_status bf_basis_build(const bf_expr *expr, const bf_inputs *inputs, bf_basis_hints hints,
                         bf_arena *arena, bf_basis *basis, bf_error *error) {
    *basis = (bf_basis){.inputs = inputs, .has_intercept = hints.has_intercept};
    bf_arena scratch = {0};
    bf_basis_builder builder = {.basis = basis,
                                .hints = hints,
                                .text = {.arena = arena},
                                .arena = arena,
                                .scratch = &scratch,
                                .error = error};
    bf_status status = build(&builder, expr);
    bf_arena_free(&scratch);
    return status;
}

bf_status bf_basis_from_text(const char *text, const bf_inputs *inputs, bool has_intercept,
                             bf_arena *arena, bf_basis *basis, bf_error *error) {
    bf_arena scratch = {0};
    bf_expr *expr = NULL;
    bf_status status = bf_expr_parse(text, "the basis", &scratch, &expr, error);
    if (status == BF_OK) {
        status = bf_basis_build(expr, inputs, (bf_basis_hints){.has_intercept = has_intercept},
                                arena, basis, error);
    }
    bf_arena_free(&scratch);
    return status;
}
