/* Writes a model as C code. */
#include "export/export.h"

#include <stdlib.h>
#include <string.h>

static bf_status check_name(const char *name, bf_error *error) {
    bool is_identifier = *name != '\0' && !(*name >= '0' && *name <= '9');
    for (const char *letter = name; *letter != '\0'; letter++) {
        is_identifier &= bf_is_in_identifier(*letter);
    }
    if (!is_identifier) {
        return BF_FAIL(error, BF_ERROR_USAGE,
                       "--name must be a C identifier, of ASCII letters, digits and _ and with no "
                       "digit first, not '%.60s'",
                       name);
    }
    return BF_OK;
}

/* Writes the members, and the statements that set y to the moments of their mixture. */
static bf_status add_members(bf_coder *code, const bf_model *model, bf_text *statements,
                             bf_error *error) {
    bool is_mixture = model->member_count > 1;
    bf_text_add(statements, "%s", is_mixture ? "        mixture all = {0, {0, 0}};\n" : "");
    for (size_t k = 0; k < model->member_count; k++) {
        const bf_member *member = model->members[k];
        const char *name = NULL;
        bf_posterior_tables tables;
        double rounding = 0;
        BF_TRY(bf_tabulate_posterior(member, code->arena, &tables, error));
        BF_TRY(bf_estimate_rounding(model, member, &tables, code->arena, &rounding, error));
        code->rounding += member->weight * rounding;
        code->member = k + 1;
        bf_text_add(&code->text, "\n/* ---- Member %zu of %zu", k + 1, model->member_count);
        if (bf_node_count(member) > 1) {
            bf_text_add(&code->text,
                        ", which averages over %zu sets of hyperparameters, numbered k",
                        bf_node_count(member));
        }
        bf_text_add(&code->text, " ---- */\n");
        BF_TRY(bf_write_member(code, member, &tables, &name, error));
        bf_text_add(statements, "        y = %s(point, doubt, sd != 0, work);\n", name);
        if (is_mixture) {
            bf_text_add(statements, "        mix(&all, %s, y.mean, y.variance);\n",
                        bf_code_number(code, member->weight));
        }
    }
    bf_text_add(statements, "%s", is_mixture ? "        y = all.whole;\n" : "");
    return BF_OK;
}

static bf_status write_definitions(bf_coder *code, const bf_model *model, const char *name,
                                   bf_error *error) {
    size_t inputs = bf_max(1, model->roles.inputs.count);
    bf_text members = {.arena = code->arena};
    bf_text body = {.arena = code->arena};
    bf_text_add(&code->text, "\n/* ---- The inputs ---- */\n");
    const char *complete = bf_write_completion(code, model);
    BF_TRY(add_members(code, model, &members, error));
    bf_text_add(&body,
                "    double point[%zu] = {0};\n"
                "    double work[%zu];\n"
                "    double doubt = 0;\n"
                "    moments y = no_prediction;\n"
                "    if (%s(x, point, &doubt)) {\n%s    }\n"
                "    if (mean) {\n        *mean = y.mean;\n    }\n"
                "    if (sd) {\n        *sd = sqrt(y.variance);\n    }\n",
                inputs, code->work, complete, bf_code_take(code, &members));
    code->locals += inputs;
    bf_signature signature = {NULL, "void", bf_code_format(code, "%s_predict", name),
                              "const double *x, double *mean, double *sd"};
    bf_code_function(code, signature, &body);
    return BF_OK;
}

static bf_status join(bf_text *opening, bf_text *rest, char **result, bf_error *error) {
    const char *parts[2];
    BF_TRY(bf_text_finish(opening, &parts[0], error));
    BF_TRY(bf_text_finish(rest, &parts[1], error));
    BF_TRY(BF_ASSIGN(*result, malloc(opening->length + rest->length + 1), error));
    memcpy(*result, parts[0], opening->length);
    memcpy(*result + opening->length, parts[1], rest->length + 1);
    return BF_OK;
}

static bf_status export_model(bf_call *call, const bf_model *model, char **result) {
    const char *name = bf_option_text(call->options, "name");
    bf_coder code = {.arena = &call->scratch, .text = {.arena = &call->scratch}, .member = 1};
    bf_text opening = {.arena = &call->scratch};
    BF_TRY(check_name(name, call->error));
    BF_TRY(bf_check_exportable(model, call->error));
    BF_TRY(bf_helpers_new(code.arena, &code.helpers, call->error));
    BF_TRY(write_definitions(&code, model, name, call->error));
    if (code.unknown != NULL && !code.text.failed) {
        return BF_FAIL(call->error, BF_ERROR_DATA,
                       "this model cannot be exported, since there is no C code for '%.60s'; fit "
                       "it without that",
                       code.unknown);
    }
    bf_write_preface(&code, model, name, &opening);
    bf_write_helpers(&code.helpers, &opening);
    return join(&opening, &code.text, result, call->error);
}

bf_status bf_export(const bf_model *model, const bf_options *options, char **code,
                    bf_error *error) {
    BF_TRY(BF_REQUIRE(model != NULL && code != NULL, error));
    bf_call call = bf_call_begin(options, error);
    return bf_call_end(&call, export_model(&call, model, code), NULL);
}
