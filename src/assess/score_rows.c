/* How well a model predicts each row. */
#include "assess/outcomes.h"

#include "common/names.h"

#include <math.h>

typedef enum {
    MEAN,
    SD,
    LOWER,
    UPPER,
    LOG_DENSITY,
    Z_SCORE
} statistic;

static const char *const NAMES[] = {"mean", "sd", "lower", "upper", "log_density", "z_score"};

typedef struct {
    size_t count;
    statistic *wanted;
    double *const *outputs;
} request;

static double statistic_of(const bf_outcome *row, statistic what) {
    switch (what) {
    case MEAN:
        return bf_predictive_mean(&row->predicted);
    case SD:
        return bf_predictive_sd(&row->predicted);
    case LOG_DENSITY:
        return bf_outcome_log_density(row);
    case Z_SCORE:
        return bf_outcome_z_score(row);
    default:
        return bf_predictive_quantile(&row->predicted,
                                      what == UPPER ? row->interval->upper : row->interval->lower);
    }
}

static void write_row(void *context, size_t worker, const bf_outcome *row) {
    const request *job = context;
    (void)worker;
    for (size_t k = 0; k < job->count; k++) {
        job->outputs[k][row->row] = statistic_of(row, job->wanted[k]);
    }
}

static bf_status score_rows(bf_call *call, bf_outcome_pass *pass, const char *const *names) {
    request *job = pass->context;
    const bf_table *data = pass->data;
    BF_TRY(bf_outcomes_check(call, pass->model, data));
    if (data != NULL && data->next != NULL) {
        return BF_FAIL(call->error, BF_ERROR_USAGE,
                       "rows to score one by one must be in memory, not a stream");
    }
    size_t rows = data != NULL ? data->rows : bf_model_kept_row_count(pass->model);
    BF_TRY(BF_NEW(&call->scratch, job->wanted, job->count, call->error));
    for (size_t k = 0; k < job->count; k++) {
        BF_TRY(BF_REQUIRE(names[k] != NULL && job->outputs[k] != NULL, call->error));
        size_t index = bf_match_name(NAMES, BF_LENGTH(NAMES), names[k]).index;
        if (index == SIZE_MAX) {
            return BF_FAIL(call->error, BF_ERROR_USAGE, "a row has no score called '%.60s'",
                           names[k]);
        }
        job->wanted[k] = (statistic)index;
        bf_matrix_fill(bf_matrix_of(job->outputs[k], rows, 1), NAN);
    }
    return bf_outcomes_visit(call, pass);
}

bf_status bf_score_rows(const bf_model *model, const bf_table *data, const bf_options *options,
                        size_t count, const char *const *names, double *const *outputs,
                        bf_error *error) {
    BF_TRY(BF_REQUIRE(model != NULL && names != NULL && outputs != NULL, error));
    bf_call call = bf_call_begin(options, error);
    request job = {.count = count, .outputs = outputs};
    bf_outcome_pass pass = {.model = model,
                            .data = data,
                            .skips_vital_rows = true,
                            .visit = write_row,
                            .context = &job};
    return bf_call_end(&call, score_rows(&call, &pass, names), NULL);
}
