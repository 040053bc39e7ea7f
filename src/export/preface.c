/* Writes the opening of an exported file: the comment that says how to call it, and its
 * declaration. */
#include "export/export.h"

enum {
    /* For the scalars and saved registers of the deepest chain of calls, short of libm's own. */
    FRAME_BYTES = 1024
};

static void add_input(bf_coder *code, const bf_input *input, size_t d, bf_text *text) {
    bf_text_add(text, " *   x[%zu]  %s, a %s\n", d, bf_code_quote(code, input->name),
                bf_type_name(input->type));
    for (size_t k = 0; k < input->levels.count; k++) {
        bf_text_add(text, " *           %zu  %s\n", k, bf_code_quote(code, input->levels.items[k]));
    }
}

static void add_inputs(bf_coder *code, const bf_inputs *inputs, bf_text *text) {
    size_t own = bf_own_count(inputs);
    bool has_dates = false;
    bf_text_add(text, " * It reads %zu input%s%s\n", own, own == 1 ? "" : "s", own > 0 ? ":" : ".");
    for (size_t d = 0; d < own; d++) {
        add_input(code, &inputs->items[d], d, text);
        has_dates |= inputs->items[d].type == BF_COLUMN_DATE;
    }
    bf_text_add(text, " *\n");
    if (bf_inputs_have_category(inputs)) {
        bf_text_add(text,
                    " * A category is the number before its level, or -1 for any other level.\n");
    }
    if (has_dates) {
        bf_text_add(text,
                    " * A date is days since 1970-01-01 00:00%s, with the time as a fraction.\n",
                    inputs->zone.count > 0 ? " UTC" : "");
    }
    bf_text_add(text, " * A missing value is NAN. %s\n",
                inputs->fills ? "It is filled in, and the sd allows for that."
                              : "Both results are then NAN.");
    bf_text_add(text, " * Both are NAN for an input that the model cannot take, such as an "
                      "infinite one.\n");
}

/* Says what stands for each column that the fit read and a point lacks. */
static void add_other_columns(bf_coder *code, const bf_roles *roles, bf_text *text) {
    const bf_inputs *inputs = &roles->inputs;
    const char *const nouns[BF_ROLE_COUNT] = {
        [BF_OFFSET] = "offset",
        [BF_NOISE] = "known noise",
        [BF_DETAIL] = roles->detail == BF_DETAIL_TRIALS     ? "number of trials"
                      : roles->detail == BF_DETAIL_EXPOSURE ? "exposure"
                                                            : NULL};
    for (size_t d = bf_own_count(inputs); bf_is_group(inputs, d); d++) {
        bf_text_add(text, " * The group %s counts as a new one.\n",
                    bf_code_quote(code, inputs->items[d].name));
    }
    for (bf_role role = BF_OFFSET; role < BF_ROLE_COUNT; role++) {
        if (nouns[role] != NULL && roles->columns[role] != NULL) {
            bf_text_add(text, " * The %s, %s, counts as %.0f.\n", nouns[role],
                        bf_code_quote(code, roles->columns[role]), bf_neutral_value(roles, role));
        }
    }
}

static void add_results(bf_coder *code, const bf_roles *roles, bf_text *text) {
    const char *target = roles->columns[BF_TARGET];
    bf_text_add(text, " * Writes the mean and the sd of a new observation of %s.\n",
                target != NULL ? bf_code_quote(code, target) : "the target");
    if (roles->classes.count == 2) {
        bf_text_add(text, " * The mean is the probability of %s, and not %s.\n",
                    bf_code_quote(code, roles->classes.items[1]),
                    bf_code_quote(code, roles->classes.items[0]));
    }
    bf_text_add(text, " * Either pointer may be NULL. It keeps no state, and allocates nothing.\n");
}

void bf_write_preface(bf_coder *code, const bf_model *model, const char *name, bf_text *text) {
    const char *declaration =
        bf_code_format(code, "void %s_predict(const double *x, double *mean, double *sd);", name);
    bf_text_add(text, "/* A model exported by Bellfit %s.\n *\n *   %s\n *\n", BF_VERSION,
                declaration);
    add_results(code, &model->roles, text);
    bf_text_add(text, " *\n");
    add_inputs(code, &model->roles.inputs, text);
    add_other_columns(code, &model->roles, text);
    if (code->rounding > BF_EXPORT_TOLERANCE) {
        bf_text_add(
            text,
            " *\n * This model is ill-conditioned. Here as in Bellfit, rounding may move a result "
            "by\n"
            " * about %.0e of the target's spread. More noise or a tighter prior cures that.\n",
            code->rounding);
    }
    bf_text_add(text, " *\n * Size: %zu bytes of tables, and at most about %zu bytes of stack.\n",
                code->constants * sizeof(double),
                (code->work + code->locals) * sizeof(double) + FRAME_BYTES);
    bf_text_add(text,
                " * Compile it as C99 or C++, without -ffast-math, and link it with libm. */\n"
                "#include <float.h>\n"
                "#include <math.h>\n\n"
                "#if DBL_MANT_DIG < 53\n"
                "#error \"this model needs doubles of 64 bits\"\n"
                "#endif\n\n"
                "#ifdef __cplusplus\n"
                "extern \"C\"\n"
                "#endif\n"
                "%s\n",
                declaration);
}
