/* Writes the function that does what frame/complete.c does to a point. */
#include "export/export.h"

#include "frame/complete.h"

#include <math.h>

static void add_own_input(bf_coder *code, const bf_inputs *inputs, size_t d, bf_text *body) {
    const bf_input *input = &inputs->items[d];
    const char *value = bf_code_format(code, "given[%zu]", d);
    double fill = input->fill;
    if (input->type == BF_COLUMN_CATEGORY) {
        value = bf_code_format(code, "level_index(%s, %zu)", value, input->levels.count);
        size_t level = bf_find_level(input, BF_MISSING_LEVEL);
        fill = level != SIZE_MAX ? (double)level : bf_unseen_gap(input);
    }
    if (inputs->fills) {
        value = bf_code_format(code, "filled(%s, %s, %s, doubt)", value, bf_code_number(code, fill),
                               bf_code_number(code, input->fill_sd));
    }
    bf_text_add(body, "    x[%zu] = %s;\n", d, value);
}

static void add_limit(bf_coder *code, const bf_model *model, size_t d, bf_text *body) {
    const bf_inputs *inputs = &model->roles.inputs;
    const bf_input *input = &inputs->items[d];
    double least = inputs->items[bf_last_form(inputs, d)].least;
    bf_text_add(body, "    x[%zu] = limited(x[%zu], %s, %s, %s,\n        %s, %s, doubt);\n", d, d,
                bf_code_number(code, model->ranges[d].low),
                bf_code_number(code, model->ranges[d].high), bf_code_number(code, input->margin),
                bf_code_number(code, least > 0 ? least : 0), bf_code_number(code, input->fill_sd));
}

static const char *write_zone(bf_coder *code, const bf_zone *zone) {
    bf_matrix changes = bf_matrix_of((double *)zone->changes, 2 * zone->count, 1);
    return bf_code_table(code, "zone", "Each change of the clock, and its offset from UTC.",
                         changes);
}

static void add_derived_input(bf_coder *code, const bf_inputs *inputs, size_t d, bf_text *body) {
    const bf_input *input = &inputs->items[d];
    const char *own = bf_code_format(code, "x[%zu]", input->source);
    if (input->transform->takes_dates && inputs->zone.count > 0) {
        own = bf_code_format(code, "on_clock(%zu, %s, %s)", inputs->zone.count,
                             write_zone(code, &inputs->zone), own);
    }
    if (!isnan(input->least)) {
        own = bf_code_format(code, "in_domain(%s, %s, %s, doubt)", own,
                             bf_code_number(code, input->least),
                             bf_code_number(code, inputs->items[input->source].fill_sd));
    }
    bf_text_add(body, "    x[%zu] = %s(%s);\n", d,
                bf_code_helper(code, input->transform->name, "transform"), own);
}

const char *bf_write_completion(bf_coder *code, const bf_model *model) {
    const bf_inputs *inputs = &model->roles.inputs;
    size_t own = bf_own_count(inputs);
    bf_text body = {.arena = code->arena};
    bf_text limits = {.arena = code->arena};
    for (size_t d = 0; d < own; d++) {
        add_own_input(code, inputs, d, &body);
        if (inputs->items[d].margin > 0) {
            add_limit(code, model, d, &limits);
        }
    }
    if (limits.length > 0 || inputs->derived > 0) {
        bf_text_add(&body, "    if (!are_usable(%zu, x)) {\n        return 0;\n    }\n", own);
    }
    bf_text_add(&body, "%s", bf_code_take(code, &limits));
    for (size_t d = own; d < bf_first_derived(inputs); d++) {
        bf_text_add(&body, "    x[%zu] = %.0f; /* a new group */\n", d,
                    bf_unseen_gap(&inputs->items[d]));
    }
    for (size_t d = bf_first_derived(inputs); d < inputs->count; d++) {
        add_derived_input(code, inputs, d, &body);
    }
    bf_text_add(&body, "    return are_usable(%zu, x);\n", inputs->count);
    bf_signature signature = {
        "Writes the inputs as the model reads them, and adds the variance of any guess to *doubt.\n"
        " * Returns 0 if there is no prediction.",
        "static int", "complete", "const double *given, double *x, double *doubt"};
    return bf_code_function(code, signature, &body);
}
