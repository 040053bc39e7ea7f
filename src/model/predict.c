/* Predictions for each row of a table. joint.c has those of many points together. */
#include "model/predictor.h"

#include "base/student.h"
#include "common/spelling.h"

#include <math.h>
#include <string.h>

typedef enum {
    MEAN,
    SD,
    LOWER,
    UPPER,
    UNSEEN
} statistic;

static const struct {
    const char *name;
    statistic what;
    bool is_latent;
} RESULTS[] = {
    {"mean", MEAN, true},          {"sd", SD, false},        {"lower", LOWER, false},
    {"upper", UPPER, false},       {"latent_sd", SD, true},  {"latent_lower", LOWER, true},
    {"latent_upper", UPPER, true}, {"unseen", UNSEEN, true},
};

typedef struct {
    bf_predictor *predictors;
    size_t count;
    size_t *results; /* indices into RESULTS */
    double *const *outputs;
    double multiples[UPPER + 1];
} prediction;

static bf_status find_result(const char *name, size_t *index, bf_error *error) {
    bf_spelling spelling = bf_spelling_start(name);
    for (*index = 0; *index < BF_LENGTH(RESULTS); ++*index) {
        if (strcmp(RESULTS[*index].name, name) == 0) {
            return BF_OK;
        }
        bf_spelling_consider(&spelling, RESULTS[*index].name);
    }
    return BF_FAIL(error, BF_ERROR_USAGE, "there is no prediction called '%.60s'%s", name,
                   bf_spelling_hint(&spelling));
}

static bf_status predict_block(void *context, const bf_block *block, size_t worker,
                               bf_error *error) {
    const prediction *job = context;
    bf_predictor *p = &job->predictors[worker];
    BF_TRY(bf_predictor_run(p, block, true, error));
    for (size_t k = 0; k < job->count; k++) {
        statistic what = RESULTS[job->results[k]].what;
        bool is_latent = RESULTS[job->results[k]].is_latent;
        for (size_t i = 0; i < block->inputs.rows; i++) {
            double value = what == SD ? 0 : p->mean[i];
            if (what == UNSEEN) {
                value = (double)(bf_first_unseen(&p->model->roles.inputs, block->inputs, i) + 1);
            } else if (what != MEAN) {
                value += job->multiples[what] *
                         (is_latent ? sqrt(p->variance[i]) : bf_predictor_noisy_scale(p, block, i));
            }
            job->outputs[k][block->rows[i]] = value;
        }
    }
    return BF_OK;
}

static bf_status predict(bf_call *call, const bf_model *model, const bf_table *points,
                         const char *const *names, prediction *job) {
    bf_predictor_request request = {.from_prior = bf_option_flag(call->options, "from_prior")};
    bool wants_interval = false;
    BF_TRY(BF_NEW(&call->scratch, job->results, job->count, call->error));
    for (size_t k = 0; k < job->count; k++) {
        BF_TRY(BF_REQUIRE(names[k] != NULL && job->outputs[k] != NULL, call->error));
        BF_TRY(find_result(names[k], &job->results[k], call->error));
        statistic what = RESULTS[job->results[k]].what;
        wants_interval |= what == LOWER || what == UPPER;
        request.wants_spread |= what == SD || wants_interval;
    }
    bf_rows rows;
    bf_pass pass = {.visit = predict_block, .context = job};
    BF_TRY(bf_call_bind(call, model, points, BF_TO_PREDICT, &rows));
    BF_TRY(bf_predictors_for_pass(call, model, &rows, request, &pass, &job->predictors));
    double degrees = job->predictors[0].degrees;
    job->multiples[SD] = bf_student_sd(degrees);
    if (wants_interval) {
        job->multiples[UPPER] =
            bf_student_half_width(bf_option_number(call->options, "level"), degrees);
        job->multiples[LOWER] = -job->multiples[UPPER];
    }
    for (size_t k = 0; k < job->count; k++) {
        bf_matrix_fill(bf_matrix_of(job->outputs[k], points->rows, 1), NAN);
    }
    return bf_rows_scan(&rows, &pass, call->error);
}

bf_status bf_predict(const bf_model *model, const bf_table *points, const bf_options *options,
                     size_t count, const char *const *names, double *const *outputs,
                     bf_error *error) {
    BF_TRY(BF_REQUIRE(model != NULL && points != NULL && names != NULL && outputs != NULL, error));
    bf_call call = bf_call_begin(options, error);
    prediction job = {.count = count, .outputs = outputs};
    return bf_call_end(&call, predict(&call, model, points, names, &job), NULL);
}
