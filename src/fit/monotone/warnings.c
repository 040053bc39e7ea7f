#include "fit/monotone/holding.h"

#include "spec/directions.h"

enum {
    DIGITS = 3
};

/* In the free posterior's sds. The surest of many falls is taken, so this is more than usual. */
static const double PLAIN_FALL = 3.5;

/* In the target's sds over the whole range: a gentler slope is no fall to speak of. */
static const double NOTABLE_SLOPE = 1e-4;

/* Writes "between x = 2 and 5". */
static bf_status word_span(bf_call *call, size_t input, bf_range span, const char **words) {
    const bf_inputs *inputs = &call->model->roles.inputs;
    bf_text text = {.arena = &call->scratch};
    bf_text_add(&text, "between %s = ", inputs->items[input].name);
    bf_expr_add_point(&text, inputs, &input, 1, &span.low, true, DIGITS);
    bf_text_add(&text, " and ");
    bf_expr_add_point(&text, inputs, &input, 1, &span.high, true, DIGITS);
    return bf_text_finish(&text, words, call->error);
}

/* Returns the fall of the heaviest member that is sure of one, if most of the weight is. */
static bf_fall contradiction_of(const bf_model *model, const bf_holding *holdings, size_t input) {
    bf_fall found = {0};
    double weight = 0;
    for (size_t k = model->member_count; k-- > 0;) {
        if (holdings[k].contradictions[input].size > PLAIN_FALL) {
            found = holdings[k].contradictions[input];
            weight += model->members[k]->weight;
        }
    }
    return weight >= 0.5 ? found : (bf_fall){0};
}

static bf_fall remainder_of(const bf_model *model, const bf_holding *holdings, size_t input) {
    bf_fall found = {0};
    for (size_t k = 0; k < model->member_count; k++) {
        bf_fall own = holdings[k].remainders[input];
        found = own.size > NOTABLE_SLOPE && own.size > found.size ? own : found;
    }
    return found;
}

static bf_status warn_of_input(bf_call *call, const bf_holding *holdings, size_t input,
                               bool *falls) {
    double sign = holdings->signs[input];
    const char *name = call->model->roles.inputs.items[input].name;
    const char *span = NULL;
    bf_fall fall = contradiction_of(call->model, holdings, input);
    if (fall.size > 0) {
        BF_TRY(word_span(call, input, fall.span, &span));
        BF_TRY(BF_WARN(call,
                       "the rows go against --%s %s: without it the fit plainly %s %s, so the "
                       "monotone fit misses them there and its intervals are too narrow; check "
                       "the direction, or drop the option",
                       bf_direction_name(sign), name, sign > 0 ? "falls" : "rises", span));
    }
    fall = remainder_of(call->model, holdings, input);
    if (fall.size == 0) {
        return BF_OK;
    }
    *falls = true;
    BF_TRY(word_span(call, input, fall.span, &span));
    return BF_WARN(call,
                   "--%s %s could not be held everywhere: the mean still %s in places, most "
                   "steeply %s, since the model follows the rows too closely; give it more noise, "
                   "or a smoother kernel such as se",
                   bf_direction_name(sign), name, sign > 0 ? "falls" : "rises", span);
}

bf_status bf_warn_of_falls(bf_call *call, const bf_holding *holdings, bool *falls) {
    for (size_t d = 0; d < bf_own_count(&call->model->roles.inputs); d++) {
        BF_TRY(warn_of_input(call, holdings, d, falls));
    }
    return BF_OK;
}
