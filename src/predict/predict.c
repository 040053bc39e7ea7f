/* Predictions for each row of a table. covariance.c and sample.c have joint ones. */
#include "model/by.h"
#include "model/components.h"
#include "predict/marginals.h"
#include "predict/reach.h"

#include "common/spelling.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef enum {
    MEAN,
    MEDIAN,
    SD,
    LOWER,
    UPPER,
    QUANTILE,
    PROBABILITY,
    /* These need no prediction. Each names an input of the point that calls for caution. */
    UNSEEN,
    OUTSIDE,
    BETWEEN,
    ROUGH
} statistic;

typedef struct {
    const char *name;
    statistic what;
    bool is_latent;
    bf_view view;
    bf_quantile quantile;
} result;

static const result RESULTS[] = {
    {.name = "mean", .what = MEAN},
    {.name = "median", .what = MEDIAN},
    {.name = "sd", .what = SD},
    {.name = "lower", .what = LOWER},
    {.name = "upper", .what = UPPER},
    {.name = "latent_sd", .what = SD, .is_latent = true},
    {.name = "latent_lower", .what = LOWER, .is_latent = true},
    {.name = "latent_upper", .what = UPPER, .is_latent = true},
    {.name = "probability", .what = PROBABILITY},
    {.name = "latent_probability", .what = PROBABILITY, .is_latent = true},
    {.name = "unseen", .what = UNSEEN},
    {.name = "outside", .what = OUTSIDE},
    {.name = "between", .what = BETWEEN},
    {.name = "rough", .what = ROUGH},
};

typedef struct {
    bf_marginals *marginals; /* by worker */
    size_t count;
    result *results;
    double *const *outputs;
    bf_range between; /* of which the probability is wanted; an open end is NaN */
} prediction;

static bool is_caution(statistic what) {
    return what >= UNSEEN;
}

static const char *after_prefix(const char *name, const char *prefix) {
    return strncmp(name, prefix, strlen(prefix)) == 0 ? name + strlen(prefix) : NULL;
}

/* Reads "2" or "1+2+4". Returns what follows, or NULL. */
static const char *read_components(const bf_model *model, const char *text, bf_view *view) {
    for (size_t most = bf_model_component_count(model); *text >= '1' && *text <= '9'; text++) {
        char *end = NULL;
        size_t index = strtoul(text, &end, 10) - 1;
        if (index >= most) {
            break;
        }
        view->addends |= view->component != SIZE_MAX ? UINT64_C(1) << index : 0;
        view->component = view->component != SIZE_MAX ? view->component : index;
        most = bf_min(most, BF_MOST_ADDENDS);
        text = end;
        if (*text != '+') {
            return text;
        }
    }
    return NULL;
}

/* "component_2", "slope_x" and "slope:1", each also with "_sd". */
static bool find_view(const bf_model *model, const char *name, result *found) {
    const char *number = after_prefix(name, "component_");
    const char *column = after_prefix(name, "slope_");
    const char *position = after_prefix(name, "slope:");
    const char *rest = number != NULL ? read_components(model, number, &found->view) : NULL;
    if (position != NULL && *position >= '1' && *position <= '9') {
        char *end = NULL;
        found->view.slope_column = strtoul(position, &end, 10) - 1;
        rest = found->view.slope_column < bf_own_count(&model->roles.inputs) ? end : NULL;
    }
    for (size_t d = 0; column != NULL && d < bf_own_count(&model->roles.inputs); d++) {
        const char *own = after_prefix(column, model->roles.inputs.items[d].name);
        if (own != NULL && (*own == '\0' || (rest == NULL && strcmp(own, "_sd") == 0))) {
            found->view.slope_column = d;
            rest = own;
        }
    }
    found->what = rest != NULL && *rest != '\0' ? SD : MEAN;
    found->is_latent = true;
    return rest != NULL && (*rest == '\0' || strcmp(rest, "_sd") == 0);
}

/* "q0.1" */
static bool find_quantile(const char *name, result *found) {
    double probability = 0;
    if (*name != 'q' || !bf_parse_number(name + 1, &probability) ||
        !(probability > 0 && probability < 1)) {
        return false;
    }
    found->what = QUANTILE;
    found->quantile =
        (bf_quantile){.probability = fabs(2 * probability - 1), .side = probability < 0.5 ? -1 : 1};
    return true;
}

static bf_status find_result(const bf_model *model, const char *name, result *found,
                             bf_error *error) {
    bf_spelling spelling = bf_spelling_start(name);
    for (size_t i = 0; i < BF_LENGTH(RESULTS); i++) {
        *found = RESULTS[i];
        found->view = BF_WHOLE_VIEW;
        if (strcmp(found->name, name) == 0) {
            return BF_OK;
        }
        bf_spelling_consider(&spelling, found->name);
    }
    if (!find_quantile(name, found) && !find_view(model, name, found)) {
        return BF_FAIL(error, BF_ERROR_USAGE, "there is no prediction called '%.60s'%s", name,
                       bf_spelling_hint(&spelling));
    }
    for (size_t k = 0; found->view.slope_column != SIZE_MAX && k < model->member_count; k++) {
        BF_TRY(bf_member_check_slope(model->members[k], found->view.slope_column, error));
    }
    return BF_OK;
}

static double probability_between(const bf_predictive *predictive, bf_range between) {
    if (isnan(between.low) || isnan(between.high)) {
        return isnan(between.low) ? bf_predictive_tail(predictive, between.high, -1)
                                  : bf_predictive_tail(predictive, between.low, 1);
    }
    double above = bf_predictive_tail(predictive, between.low, 1);
    double both = above + bf_predictive_tail(predictive, between.high, -1) - 1;
    return both < 0 ? 0 : both;
}

static double statistic_of(const prediction *job, const result *wanted,
                           const bf_predictive *predictive) {
    switch (wanted->what) {
    case MEAN:
        return bf_predictive_mean(predictive);
    case SD:
        return bf_predictive_sd(predictive);
    case PROBABILITY:
        return probability_between(predictive, job->between);
    default:
        return bf_predictive_quantile(predictive, wanted->quantile);
    }
}

/* Returns the first input by which a slope leaves some term out; SIZE_MAX if none. */
static size_t first_rough_input(const bf_model *model) {
    const bf_inputs *inputs = &model->roles.inputs;
    for (size_t d = 0; d < bf_own_count(inputs); d++) {
        for (size_t k = 0; inputs->items[d].type != BF_COLUMN_CATEGORY && k < model->member_count;
             k++) {
            if (bf_count_rough_terms(model->members[k], d) > 0) {
                return d;
            }
        }
    }
    return SIZE_MAX;
}

/* Writes the cautions that need no pass over the points. */
static void write_cautions(const bf_rows *rows, const bf_model *model, statistic what,
                           double *output) {
    if (what == OUTSIDE) {
        bf_mark_outside(model, rows, output);
    } else if (what == BETWEEN) {
        bf_mark_between(model, rows, output);
    } else if (what == ROUGH) {
        bf_matrix_fill(bf_matrix_of(output, rows->table->rows, 1),
                       (double)(first_rough_input(model) + 1));
    }
}

/* Results that follow one another share a run, if they are of the same view. */
static bf_status predict_block(void *context, const bf_block *block, size_t worker,
                               bf_error *error) {
    const prediction *job = context;
    bf_marginals *marginals = &job->marginals[worker];
    bool has_run = false;
    for (size_t k = 0; k < job->count; k++) {
        result wanted = job->results[k];
        if (wanted.what == UNSEEN) {
            for (size_t i = 0; i < block->inputs.rows; i++) {
                job->outputs[k][block->rows[i]] =
                    (double)(bf_first_unseen(&marginals->model->roles.inputs, block->inputs, i) +
                             1);
            }
        }
        if (is_caution(wanted.what)) {
            continue;
        }
        if (!has_run || !bf_is_same_view(wanted.view, marginals->view)) {
            BF_TRY(bf_marginals_run(marginals, block, wanted.view, true, error));
        }
        has_run = true;
        for (size_t i = 0; i < block->inputs.rows; i++) {
            bf_predictive predictive = bf_marginal(marginals, i, wanted.is_latent);
            job->outputs[k][block->rows[i]] = statistic_of(job, &wanted, &predictive);
        }
    }
    return BF_OK;
}

static bool needs_spread(const bf_model *model, statistic what) {
    switch (what) {
    case MEAN:
        return !bf_model_is_plain(model);
    case MEDIAN:
        return bf_model_is_mixture(model) || !bf_member_is_normal(bf_lead(model));
    default:
        return !is_caution(what);
    }
}

/* Names a result's quantile, for distributions that mostly have those degrees of freedom. */
static void name_quantile(const bf_options *options, double degrees, result *wanted) {
    if (wanted->what == MEDIAN) {
        wanted->quantile = BF_MEDIAN;
    } else if (wanted->what == LOWER || wanted->what == UPPER || wanted->what == QUANTILE) {
        bool is_own = wanted->what == QUANTILE;
        bf_interval interval = bf_central_interval(
            is_own ? wanted->quantile.probability : bf_option_number(options, "level"), degrees);
        bool is_lower = is_own ? wanted->quantile.side < 0 : wanted->what == LOWER;
        wanted->quantile = is_lower ? interval.lower : interval.upper;
    }
}

static bf_status check_thresholds(bf_range between, bf_error *error) {
    if (isnan(between.low) && isnan(between.high)) {
        return BF_FAIL(error, BF_ERROR_USAGE, "a probability needs --above or --below");
    }
    if (between.low >= between.high) {
        return BF_FAIL(error, BF_ERROR_USAGE,
                       "nothing is above %g and below %g: --above must be less than --below",
                       between.low, between.high);
    }
    return BF_OK;
}

static bf_status predict(bf_call *call, const bf_model *model, const bf_table *points,
                         const char *const *names, prediction *job) {
    bf_predictor_request request = {.from_prior = bf_option_flag(call->options, "from_prior")};
    job->between = (bf_range){bf_option_number(call->options, "above"),
                              bf_option_number(call->options, "below")};
    BF_TRY(BF_NEW(&call->scratch, job->results, job->count, call->error));
    for (size_t k = 0; k < job->count; k++) {
        BF_TRY(BF_REQUIRE(names[k] != NULL && job->outputs[k] != NULL, call->error));
        BF_TRY(find_result(model, names[k], &job->results[k], call->error));
        statistic what = job->results[k].what;
        if (what == PROBABILITY) {
            BF_TRY(check_thresholds(job->between, call->error));
        }
        request.wants_slopes |= job->results[k].view.slope_column != SIZE_MAX;
        request.wants_spread |= needs_spread(model, what);
    }
    bf_rows rows;
    bf_pass pass = {.visit = predict_block, .context = job};
    BF_TRY(bf_call_bind(call, model, points, BF_TO_PREDICT, &rows));
    bool needs_pass = job->count == 0;
    for (size_t k = 0; k < job->count; k++) {
        bf_matrix_fill(bf_matrix_of(job->outputs[k], points->rows, 1), NAN);
        write_cautions(&rows, model, job->results[k].what, job->outputs[k]);
        needs_pass |= job->results[k].what <= UNSEEN;
    }
    if (!needs_pass) {
        return BF_OK;
    }
    BF_TRY(bf_marginals_for_pass(call, model, &rows, request, &pass, &job->marginals));
    for (size_t k = 0; k < job->count; k++) {
        name_quantile(call->options, job->marginals->members->predictor.degrees, &job->results[k]);
    }
    return bf_rows_scan(&rows, &pass, call->error);
}

bf_status bf_predict(const bf_model *model, const bf_table *points, const bf_options *options,
                     size_t count, const char *const *names, double *const *outputs,
                     bf_error *error) {
    BF_TRY(BF_REQUIRE(model != NULL && points != NULL && names != NULL && outputs != NULL, error));
    bf_call call = bf_call_begin(options, error);
    prediction job = {.count = count, .outputs = outputs};
    return bf_call_end(&call,
                       model->by != NULL
                           ? bf_by_predict(&call, model, points, count, names, outputs)
                           : predict(&call, model, points, names, &job),
                       NULL);
}
