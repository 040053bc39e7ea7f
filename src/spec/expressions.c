#include "spec/expressions.h"

#include "spec/groups.h"

static bf_status parse_kernel(const bf_spec *spec, const char *fallback, bf_arena *arena,
                              bf_expr **kernel, bf_error *error) {
    const char *text = spec->kernel != NULL ? spec->kernel : fallback;
    return bf_expr_parse(text, "--kernel", arena, kernel, error);
}

/* Gives NULL where only the groups have terms. */
static bf_status population_kernel(const bf_spec *spec, const bf_inputs *inputs, bf_arena *arena,
                                   bf_expr **kernel, bf_error *error) {
    size_t categories = bf_inputs_count_categories(inputs);
    bool is_given = spec->kernel != NULL && !spec->is_automatic;
    *kernel = NULL;
    if (spec->has_groups &&
        (spec->kind == BF_MODEL_LINEAR || (bf_own_count(inputs) == 0 && !is_given))) {
        return BF_OK;
    }
    BF_TRY(parse_kernel(spec, bf_inputs_count_numbers(inputs) > 0 ? "matern52" : "category", arena,
                        kernel, error));
    if (categories == 0 || bf_kernel_has_category(*kernel)) {
        return BF_OK;
    }
    return bf_kernel_add_categories(*kernel, arena, error);
}

bf_status bf_spec_kernel(const bf_spec *spec, const bf_inputs *inputs, bf_arena *arena,
                         bf_expr **kernel, bf_error *error) {
    BF_TRY(population_kernel(spec, inputs, arena, kernel, error));
    return bf_add_group_terms(spec, inputs, arena, kernel, error);
}

/* Every input for a linear model, and only the intercept for a GP. */
static bf_status default_basis(const bf_spec *spec, const bf_roles *roles, bf_arena *arena,
                               bf_expr **basis, bf_error *error) {
    size_t count = spec->kind == BF_MODEL_GP ? 0 : bf_own_count(&roles->inputs);
    bf_text text = {.arena = arena};
    bf_text_add(&text, "%s", count == 0 ? "1" : "");
    for (size_t d = 0; d < count; d++) {
        bf_text_add(&text, "%s", d == 0 ? "" : " + ");
        bf_expr_add_name(&text, roles->inputs.items[d].name);
    }
    const char *written = NULL;
    BF_TRY(bf_text_finish(&text, &written, error));
    return bf_expr_parse(written, "the default basis", arena, basis, error);
}

static bf_status mention_group_basis(const bf_spec *spec, bf_arena *arena, bf_mentions *mentions,
                                     bf_error *error) {
    bf_expr *varied = NULL;
    BF_TRY(bf_add_group_basis(spec, arena, &varied, error));
    return varied != NULL ? bf_basis_mention_columns(varied, arena, mentions, error) : BF_OK;
}

bf_status bf_spec_read_columns(const bf_spec *spec, const bf_table *table, bool needs_target,
                               bf_arena *arena, bf_roles *roles, bf_expressions *expressions,
                               bf_error *error) {
    const char *basis = spec->basis;
    bool wants_all = basis == NULL && spec->kind == BF_MODEL_LINEAR;
    bf_mentions mentions = {.wants_numbers = wants_all,
                            .wants_categories = wants_all,
                            .takes_words = bf_traits_of(&spec->likelihood).is_binary ||
                                           (spec->chooses_family && !spec->likelihood.has_sizes)};
    *expressions = (bf_expressions){0};
    if (basis != NULL) {
        BF_TRY(bf_expr_parse(basis, "--basis", arena, &expressions->basis, error));
        BF_TRY(bf_basis_mention_columns(expressions->basis, arena, &mentions, error));
    }
    BF_TRY(mention_group_basis(spec, arena, &mentions, error));
    mentions.named_in_bases = mentions.named.count;
    if (spec->kind == BF_MODEL_GP) {
        BF_TRY(parse_kernel(spec, "matern52", arena, &expressions->kernel, error));
        bf_mentions own = {.named = mentions.named,
                           .transformed = mentions.transformed,
                           .transformed_count = mentions.transformed_count};
        BF_TRY(bf_kernel_mention_columns(expressions->kernel, arena, &own, error));
        mentions.named = own.named;
        mentions.transformed = own.transformed;
        mentions.transformed_count = own.transformed_count;
        mentions.wants_numbers |= own.wants_numbers;
        mentions.wants_categories =
            own.wants_categories ||
            (needs_target && own.wants_numbers && !bf_kernel_has_category(expressions->kernel));
    }
    BF_TRY(bf_roles_assign(table, spec->options, &mentions, needs_target, arena, roles, error));
    if (spec->kind == BF_MODEL_GP && mentions.wants_numbers && roles->inputs.count == 0) {
        return BF_FAIL(error, BF_ERROR_DATA, "there is no column left to be an input");
    }
    if (basis == NULL) {
        BF_TRY(default_basis(spec, roles, arena, &expressions->basis, error));
    }
    return bf_add_group_basis(spec, arena, &expressions->basis, error);
}
