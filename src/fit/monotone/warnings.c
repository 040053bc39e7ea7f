#include "fit/monotone/holding.h"

#include "spec/directions.h"

#include <math.h>

enum {
    DIGITS = 3
};

/* In the free posterior's sds. The surest of many falls is taken, so this is more than usual. */
static const double PLAIN_FALL = 3.5;

/* In the target's sds over the whole range: a gentler slope is no fall to speak of. */
static const double NOTABLE_SLOPE = 1e-4;

/* In the same units: a tilt beyond this is no longer slight beside the fit. */
static const double NOTABLE_TILT = 0.25;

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

/* Returns the members' mean tilt, in the target's sds over the range. */
static double tilt_of(const bf_model *model, const bf_holding *holdings, size_t input) {
    double width = model->ranges[input].high - model->ranges[input].low;
    double tilt = 0;
    for (size_t k = 0; k < model->member_count; k++) {
        double slope = *bf_at(holdings[k].tilts, input, BF_TILT_SLOPE);
        tilt +=
            slope != 0 ? model->members[k]->weight * fabs(slope) * width / holdings[k].scale : 0;
    }
    return tilt;
}

static bf_status warn_of_input(bf_call *call, const bf_holding *holdings, size_t input) {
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
    if (tilt_of(call->model, holdings, input) > NOTABLE_TILT) {
        BF_TRY(BF_WARN(call,
                       "the model could not bend enough for --%s %s, so a straight line in %s was "
                       "added to its mean, which may now miss the rows; allow it noise, or give it "
                       "a smooth kernel without cycles",
                       bf_direction_name(sign), name, name));
    }
    fall = remainder_of(call->model, holdings, input);
    if (fall.size > 0) {
        BF_TRY(word_span(call, input, fall.span, &span));
        BF_TRY(BF_WARN(call,
                       "--%s %s could not be held everywhere: the mean still %s %s; look for a "
                       "term that jumps or has a pole there",
                       bf_direction_name(sign), name, sign > 0 ? "falls" : "rises", span));
    }
    return BF_OK;
}

bf_status bf_warn_of_falls(bf_call *call, const bf_holding *holdings) {
    for (size_t d = 0; d < bf_own_count(&call->model->roles.inputs); d++) {
        BF_TRY(warn_of_input(call, holdings, d));
    }
    return BF_OK;
}
