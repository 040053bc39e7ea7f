/* bf_contrast: reads what is asked, and writes the results by name. */
#include "decide/contrast/contrast.h"

#include "common/spelling.h"

#include <math.h>
#include <stddef.h>
#include <string.h>

typedef enum {
    DIFFERENCE,
    FUNCTION,
    OBSERVED,
    QUANTITY_COUNT
} quantity;

typedef struct {
    const char *name;
    quantity of;
    size_t field; /* its offset in a bf_estimate_of_sum */
} result;

#define FIELD(name) offsetof(bf_estimate_of_sum, name)

static const result RESULTS[] = {
    {"difference", DIFFERENCE, FIELD(mean)},
    {"difference_sd", DIFFERENCE, FIELD(sd)},
    {"difference_lower", DIFFERENCE, FIELD(lower)},
    {"difference_upper", DIFFERENCE, FIELD(upper)},
    {"probability_greater", DIFFERENCE, FIELD(above_zero)},
    {"mean", FUNCTION, FIELD(mean)},
    {"latent_sd", FUNCTION, FIELD(sd)},
    {"latent_lower", FUNCTION, FIELD(lower)},
    {"latent_upper", FUNCTION, FIELD(upper)},
    {"sd", OBSERVED, FIELD(sd)},
    {"lower", OBSERVED, FIELD(lower)},
    {"upper", OBSERVED, FIELD(upper)},
};

static bf_status find_result(const bf_options *options, const char *name, result *found,
                             bf_error *error) {
    bf_spelling spelling = bf_spelling_start(name);
    for (size_t i = 0; i < BF_LENGTH(RESULTS); i++) {
        *found = RESULTS[i];
        bf_spelling_consider(&spelling, found->name);
        if (strcmp(found->name, name) != 0) {
            continue;
        }
        bool is_possible = found->of == DIFFERENCE ? bf_option_given(options, "versus")
                                                   : bf_option_flag(options, "averaged");
        return is_possible ? BF_OK
                           : BF_FAIL(error, BF_ERROR_USAGE, "the contrast '%s' needs %s", name,
                                     found->of == DIFFERENCE ? "--versus" : "--averaged");
    }
    return BF_FAIL(error, BF_ERROR_USAGE, "there is no contrast called '%.60s'%s", name,
                   bf_spelling_hint(&spelling));
}

static bf_status read_changes(bf_call *call, const bf_roles *roles, double **changes) {
    BF_TRY(bf_read_point(call, roles, "versus", changes));
    for (bf_role role = BF_NOISE; role < BF_ROLE_COUNT; role++) {
        if (!isnan((*changes)[roles->inputs.count + role])) {
            return BF_FAIL(call->error, BF_ERROR_USAGE,
                           "--versus names '%.80s', on which the function does not depend",
                           roles->columns[role]);
        }
    }
    return BF_OK;
}

/* Reads the rows as they are, since each is completed together with its twin. */
static bf_status read_rows(bf_call *call, const bf_model *model, const bf_table *points,
                           bf_block *block) {
    bf_rows rows;
    BF_TRY(bf_call_bind(call, model, points, BF_TO_PREDICT, &rows));
    rows.definition = NULL;
    rows.ranges = NULL;
    return bf_call_read_all(call, &rows, block);
}

/* Makes the estimates of the quantities that are wanted: one for each point, or one in all. */
static bf_status estimate(bf_call *call, const bf_model *model, const bf_table *points,
                          const bool *is_wanted, bf_estimate_of_sum **estimates) {
    bool is_averaged = bf_option_flag(call->options, "averaged");
    bf_contrast_plan plan;
    bf_block rows;
    double *changes = NULL;
    BF_TRY(read_changes(call, &model->roles, &changes));
    BF_TRY(read_rows(call, model, points, &rows));
    BF_TRY(bf_contrast_plan_new(call, model, &plan));
    if (is_averaged && rows.inputs.rows == 0) {
        return BF_FAIL(call->error, BF_ERROR_DATA, "--averaged needs at least one complete row");
    }
    if (is_wanted[FUNCTION] || is_wanted[OBSERVED]) {
        BF_TRY(bf_estimate_average(call, &plan, &rows, estimates[FUNCTION], estimates[OBSERVED]));
    }
    if (!is_wanted[DIFFERENCE]) {
        return BF_OK;
    }
    plan.changes = changes;
    return is_averaged ? bf_estimate_average(call, &plan, &rows, estimates[DIFFERENCE],
                                             &(bf_estimate_of_sum){0})
                       : bf_estimate_differences(call, &plan, &rows, estimates[DIFFERENCE]);
}

static bf_status contrast(bf_call *call, const bf_model *model, const bf_table *points,
                          size_t count, const char *const *names, double *const *outputs) {
    size_t rows = bf_option_flag(call->options, "averaged") ? 1 : points->rows;
    bool is_wanted[QUANTITY_COUNT] = {false};
    bf_estimate_of_sum averages[2];
    bf_estimate_of_sum *estimates[QUANTITY_COUNT] = {NULL, &averages[0], &averages[1]};
    result *results = NULL;
    BF_TRY(bf_require_posterior(model, "a difference or an average", call->error));
    if (bf_option_flag(call->options, "from_prior")) {
        return BF_FAIL(call->error, BF_ERROR_USAGE,
                       "--from-prior does not go with --versus or --averaged");
    }
    BF_TRY(BF_NEW(&call->scratch, results, count, call->error));
    for (size_t k = 0; k < count; k++) {
        BF_TRY(BF_REQUIRE(names[k] != NULL && outputs[k] != NULL, call->error));
        BF_TRY(find_result(call->options, names[k], &results[k], call->error));
        is_wanted[results[k].of] = true;
    }
    BF_TRY(BF_NEW(&call->scratch, estimates[DIFFERENCE], rows, call->error));
    for (size_t i = 0; i < rows; i++) {
        estimates[DIFFERENCE][i] = (bf_estimate_of_sum){NAN, NAN, NAN, NAN, NAN};
    }
    BF_TRY(estimate(call, model, points, is_wanted, estimates));
    for (size_t k = 0; k < count; k++) {
        for (size_t i = 0; i < rows; i++) {
            const char *fields = (const char *)&estimates[results[k].of][i];
            memcpy(&outputs[k][i], fields + results[k].field, sizeof(double));
        }
    }
    return BF_OK;
}

bf_status bf_contrast(const bf_model *model, const bf_table *points, const bf_options *options,
                      size_t count, const char *const *names, double *const *outputs,
                      bf_error *error) {
    BF_TRY(BF_REQUIRE(model != NULL && points != NULL && names != NULL && outputs != NULL, error));
    bf_call call = bf_call_begin(options, error);
    return bf_call_end(&call, contrast(&call, model, points, count, names, outputs), NULL);
}
