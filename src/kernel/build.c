/* Turns a parsed expression into a kernel's tree. */
#include "kernel/geometry.h"
#include "kernel/parameters.h"

#include "common/spelling.h"

#include <math.h>
#include <string.h>
#include <strings.h>

typedef struct {
    bf_kernel *kernel;
    bf_kernel_hints hints;
    bf_arena *arena;
    bf_error *error;
} builder;

static bool is_leaf(const bf_expr *expr) {
    return expr->kind == BF_EXPR_NAME || expr->kind == BF_EXPR_CALL;
}

static const bf_kernel_type *built_in_type(const char *name) {
    const bf_kernel_type *type = NULL;
    for (size_t i = 0; (type = bf_kernel_type_at(i)) != NULL; i++) {
        if (strcmp(type->name, name) == 0) {
            break;
        }
    }
    return type;
}

static const bf_expr *next_positional(const bf_expr *argument) {
    while (argument != NULL && argument->key != NULL) {
        argument = argument->next;
    }
    return argument;
}

static bf_status check_change(const bf_expr *call, bf_error *error) {
    const bf_expr *column = next_positional(call->first);
    size_t count = 0;
    for (const bf_expr *operand = column; operand != NULL;
         operand = next_positional(operand->next)) {
        count++;
    }
    if (count != 3 || !bf_expr_is_column(column)) {
        return BF_EXPR_FAIL(
            call, error,
            "change takes a column and two kernels, such as change(x, se(x), matern12(x))");
    }
    return BF_OK;
}

bf_status bf_kernel_mention_columns(const bf_expr *expr, bf_arena *arena, bf_mentions *mentions,
                                    bf_error *error) {
    if (!is_leaf(expr)) {
        for (const bf_expr *child = expr->first; child != NULL; child = child->next) {
            BF_TRY(bf_kernel_mention_columns(child, arena, mentions, error));
        }
        return BF_OK;
    }
    const bf_kernel_type *type = built_in_type(expr->name);
    const bf_expr *operand = next_positional(expr->first);
    if (type != NULL && type->operands == BF_TAKES_BASIS && operand != NULL) {
        return bf_basis_mention_columns(operand, arena, mentions, error);
    }
    if (type != NULL && type->operands == BF_TAKES_KERNELS) {
        BF_TRY(check_change(expr, error));
        BF_TRY(bf_expr_mention_column(operand, arena, mentions, error));
        while ((operand = next_positional(operand->next)) != NULL) {
            BF_TRY(bf_kernel_mention_columns(operand, arena, mentions, error));
        }
        return BF_OK;
    }
    if (type != NULL && type->operands == BF_TAKES_NOTHING && operand == NULL) {
        return BF_OK;
    }
    bool takes_categories = type != NULL && type->operands == BF_TAKES_CATEGORIES;
    bf_expr opened;
    BF_TRY(bf_call_open_sphere(expr, arena, &opened, &(size_t){0}, error));
    return bf_call_mention_columns(&opened, takes_categories, arena, mentions, error);
}

bool bf_kernel_has_category(const bf_expr *expr) {
    const bf_kernel_type *type = is_leaf(expr) ? built_in_type(expr->name) : NULL;
    bool found = type != NULL && type->operands == BF_TAKES_CATEGORIES;
    const bf_expr *first = is_leaf(expr) ? NULL : expr->first;
    if (type != NULL && type->operands == BF_TAKES_KERNELS && expr->first != NULL) {
        first = expr->first->next;
    }
    for (const bf_expr *child = first; child != NULL; child = child->next) {
        found |= bf_kernel_has_category(child);
    }
    return found;
}

/* Multiplies a term that takes all the inputs by `category`, within its product if it is one. */
static bf_status add_category(bf_expr *term, bf_arena *arena, bf_error *error) {
    bf_mentions mentions = {0};
    bf_expr *added = NULL;
    BF_TRY(bf_kernel_mention_columns(term, arena, &mentions, error));
    if (!mentions.wants_numbers) {
        return BF_OK;
    }
    BF_TRY(BF_NEW(arena, added, 2, error));
    added[0] = (bf_expr){.kind = BF_EXPR_NAME,
                         .name = BF_CATEGORY_TYPE.name,
                         .label = term->label,
                         .source = term->source,
                         .position = term->position};
    if (term->kind != BF_EXPR_PRODUCT) {
        added[1] = *term;
        added[1].next = NULL;
        term->kind = BF_EXPR_PRODUCT;
        term->first = &added[1];
    }
    bf_expr *last = term->first;
    while (last->next != NULL) {
        last = last->next;
    }
    last->next = &added[0];
    return BF_OK;
}

bf_status bf_kernel_add_categories(bf_expr *expr, bf_arena *arena, bf_error *error) {
    if (expr->kind != BF_EXPR_SUM) {
        return add_category(expr, arena, error);
    }
    for (bf_expr *term = expr->first; term != NULL; term = term->next) {
        BF_TRY(add_category(term, arena, error));
    }
    return BF_OK;
}

static bf_status find_type(const builder *b, bf_kernel_node *leaf) {
    const char *name = leaf->source->name;
    leaf->type = built_in_type(name);
    bf_spelling spelling = bf_spelling_start(name);
    for (const bf_named_kernel *own = b->hints.callbacks; own != NULL; own = own->next) {
        if (strcmp(own->name, name) == 0) {
            leaf->type = &BF_CALLBACK_TYPE;
            leaf->callback = own;
            break;
        }
        bf_spelling_consider(&spelling, own->name);
    }
    if (leaf->type != NULL) {
        return BF_OK;
    }
    if (strcasecmp(name, "rbf") == 0) {
        return BF_EXPR_FAIL(leaf->source, b->error,
                            "unknown kernel 'rbf': that one is called se, and rbf is a basis");
    }
    if (strcmp(name, "sphere") == 0) {
        return BF_EXPR_FAIL(
            leaf->source, b->error,
            "sphere is no kernel, but stands in one, as in matern32(sphere(lon, lat))");
    }
    bf_spelling_consider(&spelling, "auto");
    bf_spelling_consider(&spelling, "search");
    bf_text known = {.arena = b->arena};
    for (size_t i = 0; bf_kernel_type_at(i) != NULL; i++) {
        bf_spelling_consider(&spelling, bf_kernel_type_at(i)->name);
        bf_text_add(&known, "%s%s", i == 0 ? "" : ", ", bf_kernel_type_at(i)->name);
    }
    return BF_EXPR_FAIL(leaf->source, b->error, "unknown kernel '%.60s'%s; there are %s", name,
                        bf_spelling_hint(&spelling), bf_text_peek(&known));
}

static bf_status read_operands(const builder *b, bf_kernel_node *leaf) {
    const bf_expr *operand = next_positional(leaf->source->first);
    const bf_inputs *inputs = b->kernel->inputs;
    if (leaf->type->operands == BF_TAKES_COLUMNS || leaf->type->operands == BF_TAKES_CATEGORIES) {
        return bf_leaf_read_columns(inputs, leaf, b->arena, b->error);
    }
    if (leaf->type->operands == BF_TAKES_NOTHING) {
        /* Columns change nothing here, but they must be columns. */
        for (; operand != NULL; operand = next_positional(operand->next)) {
            BF_TRY(bf_expr_column(operand, inputs, &(size_t){0}, b->error));
        }
        return BF_OK;
    }
    if (operand == NULL || next_positional(operand->next) != NULL) {
        return BF_EXPR_FAIL(leaf->source, b->error,
                            "features takes one basis, such as features(a + b)");
    }
    BF_TRY(BF_NEW(b->arena, leaf->basis, 1, b->error));
    BF_TRY(bf_basis_build(operand, inputs, (bf_basis_hints){.extents = b->hints.extents}, b->arena,
                          leaf->basis, b->error));
    for (size_t f = 0; f < leaf->basis->factor_count; f++) {
        if (leaf->basis->factors[f].kind == BF_FACTOR_LEVEL) {
            return BF_EXPR_FAIL(operand, b->error,
                                "features takes no category, since an unseen level would have no "
                                "variance; multiply by category(%.60s, correlation=0)",
                                leaf->basis->factors[f].name);
        }
    }
    return BF_OK;
}

static bf_status build_node(const builder *b, const bf_expr *expr, size_t depth,
                            bf_kernel_node **result);

static bf_status read_sides(const builder *b, bf_kernel_node *leaf, size_t depth) {
    BF_TRY(check_change(leaf->source, b->error));
    const bf_expr *column = next_positional(leaf->source->first);
    const bf_expr *before = next_positional(column->next);
    bf_expr alone = *column;
    bf_expr call = *leaf->source;
    alone.next = NULL;
    call.first = &alone;
    BF_TRY(bf_call_columns(&call, b->kernel->inputs, false, b->arena, &leaf->columns,
                           &leaf->column_count, b->error));
    BF_TRY(build_node(b, before, depth + 1, &leaf->first));
    return build_node(b, next_positional(before->next), depth + 1, &leaf->first->next);
}

static bf_status build_node(const builder *b, const bf_expr *expr, size_t depth,
                            bf_kernel_node **result) {
    bf_kernel *kernel = b->kernel;
    BF_TRY(BF_NEW(b->arena, *result, 1, b->error));
    bf_kernel_node *node = *result;
    *node = (bf_kernel_node){.kind = expr->kind, .source = expr, .summand = kernel->summands - 1};
    kernel->depth = bf_max(kernel->depth, depth);
    if (is_leaf(expr)) {
        node->kind = BF_EXPR_CALL;
        BF_TRY(find_type(b, node));
        BF_TRY(node->type->operands == BF_TAKES_KERNELS ? read_sides(b, node, depth)
                                                        : read_operands(b, node));
        return bf_leaf_read_parameters(kernel, node, b->hints.extents, b->arena, b->error);
    }
    if (expr->kind != BF_EXPR_SUM && expr->kind != BF_EXPR_PRODUCT) {
        return BF_EXPR_FAIL(expr, b->error,
                            "expected a kernel, such as se(x) or, for a number, constant(sd=2)");
    }
    bf_kernel_node **link = &node->first;
    for (const bf_expr *child = expr->first; child != NULL; child = child->next) {
        kernel->summands += depth == 0 && expr->kind == BF_EXPR_SUM && child != expr->first;
        BF_TRY(build_node(b, child, depth + 1, link));
        link = &(*link)->next;
    }
    return BF_OK;
}

/* How good a claim a factor has to set its product's size: the terms of a sum or a change need sds
 * of their own, and an sd that is given already sets the size. */
static int claim_of(const bf_kernel *kernel, const bf_kernel_node *node) {
    if (node->first == NULL) {
        return !isnan(kernel->parameters[node->slots[0].first].value);
    }
    int claim = node->kind != BF_EXPR_PRODUCT ? 2 : 0;
    for (const bf_kernel_node *child = node->first; child != NULL; child = child->next) {
        int inner = claim_of(kernel, child);
        claim = inner > claim ? inner : claim;
    }
    return claim;
}

/* In a product one factor sets the size, and the sds left out of the others are 1. */
static void fix_spare_sds(bf_kernel *kernel, const bf_kernel_node *node, bool sets_size) {
    if (node->kind == BF_EXPR_CALL) {
        bf_parameter *sd = &kernel->parameters[node->slots[0].first];
        if ((!sets_size || node->first != NULL) && isnan(sd->value)) {
            sd->value = 1;
            sd->is_free = false;
        }
    }
    const bf_kernel_node *chosen = node->first;
    for (const bf_kernel_node *child = node->first; child != NULL; child = child->next) {
        chosen = claim_of(kernel, child) > claim_of(kernel, chosen) ? child : chosen;
    }
    for (const bf_kernel_node *child = node->first; child != NULL; child = child->next) {
        fix_spare_sds(kernel, child,
                      sets_size && (node->kind != BF_EXPR_PRODUCT || child == chosen));
    }
}

bf_status bf_kernel_build(const bf_expr *expr, const bf_inputs *inputs, bf_kernel_hints hints,
                          bf_arena *arena, bf_kernel *kernel, bf_error *error) {
    *kernel = (bf_kernel){.inputs = inputs, .summands = 1};
    BF_TRY(build_node(&(builder){kernel, hints, arena, error}, expr, 0, &kernel->root));
    fix_spare_sds(kernel, kernel->root, true);
    return BF_OK;
}
