#include "decide/sensitivity/sensitivity.h"

#include "common/spelling.h"

#include <math.h>
#include <string.h>

/* In the order of bf_variation_kind. */
static const struct {
    const char *name;
    const char *arguments;
} DISTRIBUTIONS[] = {
    {"uniform", "LOW, HIGH"}, {"normal", "MEAN, SD"}, {"lognormal", "MEDIAN, LOG_SD"}};

static bf_status find_kind(const bf_expr *call, bf_variation_kind *kind, bf_error *error) {
    const char *name = call->name != NULL ? call->name : "";
    bf_spelling spelling = bf_spelling_start(name);
    for (*kind = 0; *kind < BF_LENGTH(DISTRIBUTIONS); ++*kind) {
        if (strcmp(DISTRIBUTIONS[*kind].name, name) == 0) {
            return BF_OK;
        }
        bf_spelling_consider(&spelling, DISTRIBUTIONS[*kind].name);
    }
    return BF_FAIL(error, BF_ERROR_USAGE,
                   "--vary has the unknown distribution '%.60s'%s; it takes uniform(LOW, HIGH), "
                   "normal(MEAN, SD), lognormal(MEDIAN, LOG_SD), or values as A|B",
                   *name != '\0' ? name : call->source, bf_spelling_hint(&spelling));
}

static bf_status read_arguments(const bf_expr *call, const bf_inputs *inputs, bf_variation *v,
                                bf_error *error) {
    const char *name = DISTRIBUTIONS[v->kind].name;
    bool is_uniform = v->kind == BF_VARIES_UNIFORMLY;
    bool is_lognormal = v->kind == BF_VARIES_LOGNORMALLY;
    if (bf_expr_child_count(call) != 2 || call->first->key != NULL ||
        call->first->next->key != NULL) {
        return BF_FAIL(error, BF_ERROR_USAGE, "--vary needs %s(%s) for '%.80s'", name,
                       DISTRIBUTIONS[v->kind].arguments, inputs->items[v->input].name);
    }
    bf_measure place = bf_measure_along(inputs, &v->input, 1, true);
    bf_measure distance =
        is_lognormal ? BF_MEASURE_NUMBER : bf_measure_along(inputs, &v->input, 1, false);
    BF_TRY(bf_expr_value(call->first,
                         is_uniform     ? "the lower end"
                         : is_lognormal ? "the median"
                                        : "the mean",
                         is_lognormal, place, &v->first, error));
    BF_TRY(bf_expr_value(call->first->next, is_uniform ? "the upper end" : "the sd", !is_uniform,
                         is_uniform ? place : distance, &v->second, error));
    if (is_uniform && !(v->first < v->second)) {
        return BF_FAIL(error, BF_ERROR_USAGE,
                       "--vary leaves '%.80s' an empty range: give the lower end first",
                       inputs->items[v->input].name);
    }
    return BF_OK;
}

/* `text` is NULL if the option does not name the input. */
static bf_status read_variation(bf_call *call, const bf_model *model, const char *text,
                                bf_variation *v) {
    const bf_input *input = &model->roles.inputs.items[v->input];
    bool is_default = text == NULL || strcmp(text, DISTRIBUTIONS[BF_VARIES_UNIFORMLY].name) == 0;
    bf_expr *parsed = NULL;
    if (input->type == BF_COLUMN_CATEGORY || (!is_default && strchr(text, '|') != NULL)) {
        v->kind = BF_VARIES_AMONG;
        return is_default
                   ? bf_list_levels(call, input, &v->choices, &v->choice_count)
                   : bf_read_choices(call, input, "vary", text, &v->choices, &v->choice_count);
    }
    if (is_default) {
        v->first = model->ranges[v->input].low;
        v->second = model->ranges[v->input].high;
        return BF_OK;
    }
    BF_TRY(bf_expr_parse(text, "--vary", &call->scratch, &parsed, call->error));
    BF_TRY(find_kind(parsed, &v->kind, call->error));
    return read_arguments(parsed, &model->roles.inputs, v, call->error);
}

bf_status bf_read_variations(bf_call *call, const bf_model *model, bf_variations *variations) {
    const bf_inputs *inputs = &model->roles.inputs;
    const char **texts = NULL;
    bf_assignments list;
    *variations = (bf_variations){.model = model};
    BF_TRY(bf_read_point(call, &model->roles, "at", &variations->held));
    BF_TRY(bf_read_assignments(call, "vary", "x=normal(0, 1)", &list));
    BF_TRY(BF_NEW(&call->scratch, texts, bf_own_count(inputs), call->error));
    BF_TRY(BF_NEW(&call->scratch, variations->items, bf_own_count(inputs), call->error));
    for (size_t k = 0, d = 0; k < list.count; k++) {
        BF_TRY(bf_find_own_input(inputs, "vary", list.items[k].name, &d, call->error));
        if (!isnan(variations->held[d])) {
            return BF_FAIL(call->error, BF_ERROR_USAGE, "'%.80s' is in both --vary and --at",
                           inputs->items[d].name);
        }
        texts[d] = list.items[k].value;
    }
    for (size_t d = 0; d < bf_own_count(inputs); d++) {
        if (isnan(variations->held[d])) {
            bf_variation *v = &variations->items[variations->count++];
            v->input = d;
            BF_TRY(read_variation(call, model, texts[d], v));
        }
    }
    bf_default_other_cells(&model->roles, variations->held);
    return variations->count > 0 ? BF_OK
                                 : BF_FAIL(call->error, BF_ERROR_USAGE, "no input is left to vary");
}

double bf_variation_quantile(const bf_variation *v, double probability) {
    switch (v->kind) {
    case BF_VARIES_UNIFORMLY:
        return v->first + probability * (v->second - v->first);
    case BF_VARIES_NORMALLY:
        return v->first + v->second * bf_standard_quantile(probability, INFINITY);
    case BF_VARIES_LOGNORMALLY:
        return v->first * exp(v->second * bf_standard_quantile(probability, INFINITY));
    default:
        return v
            ->choices[bf_min((size_t)(probability * (double)v->choice_count), v->choice_count - 1)];
    }
}

void bf_describe_variation(const bf_variation *v, const bf_input *input, bf_text *text) {
    static const size_t MOST_LISTED = 4;
    static const int DIGITS = 4;
    if (v->kind != BF_VARIES_AMONG) {
        bool is_date = input->type == BF_COLUMN_DATE;
        bf_measure place = is_date ? BF_MEASURE_DATE : BF_MEASURE_NUMBER;
        bf_measure distance =
            is_date && v->kind == BF_VARIES_NORMALLY ? BF_MEASURE_DURATION : BF_MEASURE_NUMBER;
        bf_expr_add_value(bf_text_with(text, "%s(", DISTRIBUTIONS[v->kind].name), v->first, place,
                          DIGITS);
        bf_expr_add_value(bf_text_with(text, ", "), v->second,
                          v->kind == BF_VARIES_UNIFORMLY ? place : distance, DIGITS);
        bf_text_add(text, ")");
    } else if (v->choice_count > MOST_LISTED) {
        bf_text_add(text, "%zu values", v->choice_count);
    } else {
        for (size_t k = 0; k < v->choice_count; k++) {
            bf_text_add_value(bf_text_with(text, "%s", k > 0 ? "|" : ""), input, v->choices[k]);
        }
    }
}
