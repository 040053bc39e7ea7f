/* Where the inputs are made to vary in ways that the rows do not show. */
#include "decide/sensitivity/sensitivity.h"

#include <math.h>

/* From this correlation on, one input accounts for a quarter of another's variance. */
static const double NOTABLE_CORRELATION = 0.5;
/* Chance gives one pair in 370 a correlation of so many standard errors. */
static const double CHANCE_CORRELATION = 3;
/* Of an input's values, and of the rows' range: so many may lie so far beyond that range. */
static const double SHARE_OUTSIDE = 0.025;
static const double MARGIN_OUTSIDE = 0.1;

/* Returns the basis's term that is some form of the input alone; 0 if there is none. */
static size_t own_term_of(const bf_basis *basis, size_t input) {
    for (size_t f = 0; f < basis->factor_count; f++) {
        const bf_factor *factor = &basis->factors[f];
        if (factor->kind == BF_FACTOR_COLUMN && factor->own_term != 0 &&
            basis->inputs->items[*factor->columns].source == input) {
            return factor->own_term;
        }
    }
    return 0;
}

/* A linear model keeps no rows, but it has the sums of products of its centred terms. */
static double correlation_of(const bf_member *member, size_t a, size_t b) {
    bf_matrix rows = member->gp->rows.inputs;
    if (rows.rows > 0) {
        bf_line line = bf_line_through(rows.rows, bf_at(rows, 0, a), bf_at(rows, 0, b));
        return copysign(sqrt(line.share), line.slope);
    }
    bf_precise gram = bf_row_statistics_counted(&member->statistics);
    bf_level_terms apart = member->statistics.apart;
    size_t s = own_term_of(&member->resolved.basis, a);
    size_t t = own_term_of(&member->resolved.basis, b);
    if (s == 0 || t == 0) {
        return NAN;
    }
    s -= s > apart.first ? apart.count : 0;
    t -= t > apart.first ? apart.count : 0;
    return bf_precise_get(gram, s, t).high / sqrt(bf_precise_get(gram, s, s).high) /
           sqrt(bf_precise_get(gram, t, t).high);
}

static bf_status warn_of_correlation(bf_call *call, const bf_variations *variations,
                                     bf_strings *warnings) {
    const bf_input *inputs = variations->model->roles.inputs.items;
    double strongest =
        fmax(NOTABLE_CORRELATION,
             tanh(CHANCE_CORRELATION / sqrt(fmax(1, bf_model_row_count(variations->model) - 3))));
    const bf_input *pair[2] = {NULL, NULL};
    for (size_t j = 0; j < variations->count; j++) {
        for (size_t k = 0; k < j; k++) {
            size_t a = variations->items[k].input;
            size_t b = variations->items[j].input;
            bool are_numbers =
                inputs[a].type != BF_COLUMN_CATEGORY && inputs[b].type != BF_COLUMN_CATEGORY;
            double correlation = are_numbers ? correlation_of(bf_lead(variations->model), a, b) : 0;
            if (fabs(correlation) > fabs(strongest)) {
                strongest = correlation;
                pair[0] = &inputs[a];
                pair[1] = &inputs[b];
            }
        }
    }
    if (pair[0] == NULL) {
        return BF_OK;
    }
    return bf_strings_add(warnings, &call->scratch, call->error,
                          "'%s' and '%s' are correlated among the rows (%.2f), but vary "
                          "independently here, so the indices rest on combinations that no row has",
                          pair[0]->name, pair[1]->name, strongest);
}

bf_status bf_warn_of_variations(bf_call *call, const bf_variations *variations,
                                bf_strings *warnings) {
    for (size_t j = 0; j < variations->count; j++) {
        const bf_variation *v = &variations->items[j];
        const bf_input *input = &variations->model->roles.inputs.items[v->input];
        bf_range rows = variations->model->ranges[v->input];
        double margin = MARGIN_OUTSIDE * (rows.high - rows.low);
        if (input->type != BF_COLUMN_CATEGORY &&
            (bf_variation_quantile(v, SHARE_OUTSIDE) < rows.low - margin ||
             bf_variation_quantile(v, 1 - SHARE_OUTSIDE) > rows.high + margin)) {
            BF_TRY(bf_strings_add(warnings, &call->scratch, call->error,
                                  "--vary takes '%s' well beyond the rows, where the model can "
                                  "only guess",
                                  input->name));
        }
    }
    return warn_of_correlation(call, variations, warnings);
}
