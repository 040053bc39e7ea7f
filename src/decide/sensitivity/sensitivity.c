/* bf_sensitivity: the summary of the indices and of the output. */
#include "decide/sensitivity/sensitivity.h"

#include "base/sort.h"

#include <math.h>

enum {
    HISTOGRAM_BINS = 48,
    LEAST_NAME_WIDTH = BF_LABEL_WIDTH - 1
};

static const double USUAL_QUANTILES[] = {0.05, 0.25, 0.5, 0.75, 0.95};

/* Of the outputs, on each side: a long tail would leave the histogram one bar. */
static const double LEFT_OUT_OF_HISTOGRAM = 0.001;

typedef struct {
    double median;
    double lower;
    double upper;
} spread;

/* Sorts the values. */
static spread spread_of(double *values, size_t count, double level) {
    bf_sort_numbers(values, count);
    return (spread){bf_sorted_quantile(values, count, 0.5),
                    bf_sorted_quantile(values, count, (1 - level) / 2),
                    bf_sorted_quantile(values, count, (1 + level) / 2)};
}

static void put_spread(bf_summary *summary, json_t *object, const char *const keys[3], spread s) {
    bf_summary_put(summary, object, keys[0], bf_json_number(s.median));
    bf_summary_put(summary, object, keys[1], bf_json_number(s.lower));
    bf_summary_put(summary, object, keys[2], bf_json_number(s.upper));
}

typedef struct {
    const char *name;
    const char *distribution;
    spread first_order;
    spread total;
} input_indices;

static void put_input(bf_summary *summary, json_t *list, const input_indices *one) {
    json_t *object = bf_summary_put(summary, list, NULL, json_object());
    bf_summary_put(summary, object, "name", bf_json_text(one->name));
    bf_summary_put(summary, object, "distribution", bf_json_text(one->distribution));
    put_spread(summary, object,
               (const char *[]){"first_order", "first_order_lower", "first_order_upper"},
               one->first_order);
    put_spread(summary, object, (const char *[]){"total", "total_lower", "total_upper"},
               one->total);
}

static void describe_index(spread index, bf_text *text) {
    bf_text_add(text, " %.3f (%.3f to %.3f)  ", index.median, index.lower, index.upper);
}

/* The text lists the inputs by their total index, and the JSON in the model's order. */
static bf_status describe_inputs(bf_call *call, const input_indices *inputs, size_t count,
                                 bf_summary *summary) {
    size_t width = LEAST_NAME_WIDTH;
    double *keys = NULL;
    size_t *order = NULL;
    BF_TRY(BF_NEW(&call->scratch, keys, count, call->error));
    for (size_t j = 0; j < count; j++) {
        keys[j] = -inputs[j].total.median;
        width = bf_max(width, bf_visible_width(inputs[j].name));
    }
    BF_TRY(bf_sort_order(keys, count, &call->scratch, &order, call->error));
    bf_summary_add_padded(summary, "Input", width);
    bf_text_add(&summary->text, " %-24s %-24s %s\n", "first order", "total", "varies as");
    for (size_t j = 0; j < count; j++) {
        const input_indices *one = &inputs[order[j]];
        bf_summary_add_padded(summary, one->name, width);
        describe_index(one->first_order, &summary->text);
        describe_index(one->total, &summary->text);
        bf_text_add(&summary->text, " ");
        bf_summary_add_padded(summary, one->distribution, 0);
        bf_text_add(&summary->text, "\n");
    }
    return BF_OK;
}

static bf_status put_inputs(bf_call *call, const bf_variations *variations, const bf_sobol *sobol,
                            bf_summary *summary) {
    double level = bf_option_number(call->options, "level");
    json_t *list = bf_summary_set(summary, "inputs", json_array());
    input_indices *inputs = NULL;
    BF_TRY(BF_NEW(&call->scratch, inputs, variations->count, call->error));
    for (size_t j = 0; j < variations->count; j++) {
        const bf_input *input = &variations->model->roles.inputs.items[variations->items[j].input];
        bf_text text = {.arena = &call->scratch};
        inputs[j] = (input_indices){
            .name = input->name,
            .first_order = spread_of(bf_at(sobol->first_order, 0, j), sobol->total.rows, level),
            .total = spread_of(bf_at(sobol->total, 0, j), sobol->total.rows, level)};
        bf_describe_variation(&variations->items[j], input, &text);
        BF_TRY(bf_text_finish(&text, &inputs[j].distribution, call->error));
        put_input(summary, list, &inputs[j]);
    }
    return describe_inputs(call, inputs, variations->count, summary);
}

/* For outputs that are in order. */
static void put_histogram(const bf_sobol *sobol, bf_summary *summary) {
    double ends[2] = {
        bf_sorted_quantile(sobol->outputs, sobol->output_count, LEFT_OUT_OF_HISTOGRAM),
        bf_sorted_quantile(sobol->outputs, sobol->output_count, 1 - LEFT_OUT_OF_HISTOGRAM)};
    double shares[HISTOGRAM_BINS] = {0};
    for (size_t i = 0; i < sobol->output_count; i++) {
        double place = HISTOGRAM_BINS * (sobol->outputs[i] - ends[0]) / (ends[1] - ends[0]);
        if (place >= 0 && place < HISTOGRAM_BINS) {
            shares[(size_t)place] += 1 / (double)sobol->output_count;
        }
    }
    json_t *object = bf_summary_set(summary, "histogram", json_object());
    bf_put_numbers(summary, object, "ends", ends, BF_LENGTH(ends), 1);
    bf_put_numbers(summary, object, "shares", shares, HISTOGRAM_BINS, 1);
}

static bf_status read_quantiles(bf_call *call, const double **quantiles, size_t *count) {
    double *given = NULL;
    BF_TRY(
        bf_option_numbers(call->options, "quantiles", &call->scratch, &given, count, call->error));
    for (size_t k = 0; k < *count; k++) {
        if (!(given[k] > 0 && given[k] < 1)) {
            return BF_FAIL(call->error, BF_ERROR_USAGE,
                           "--quantiles must lie between 0 and 1, such as 0.1,0.9, not %g",
                           given[k]);
        }
    }
    *quantiles = *count > 0 ? given : USUAL_QUANTILES;
    *count = *count > 0 ? *count : BF_LENGTH(USUAL_QUANTILES);
    return BF_OK;
}

static void put_output(double level, const bf_sobol *sobol, const double *quantiles, size_t count,
                       bf_summary *summary) {
    bf_moments moments = bf_moments_of(sobol->output_count, sobol->outputs, NULL);
    double sd = sqrt(moments.squares / moments.count);
    spread s = spread_of(sobol->outputs, sobol->output_count, level);
    json_t *object = bf_summary_set(summary, "output", json_object());
    bf_summary_put(summary, object, "mean", bf_json_number(moments.mean));
    bf_summary_put(summary, object, "sd", bf_json_number(sd));
    bf_summary_put(summary, object, "model_sd", bf_json_number(sobol->model_sd));
    put_spread(summary, object, (const char *[]){"median", "lower", "upper"}, s);
    bf_text_add(&summary->text, "\n");
    bf_summary_start_line(summary, "Output");
    bf_text_add(&summary->text, "mean %.4g, sd %.4g (doubt about the function alone: %.2g)\n",
                moments.mean, sd, sobol->model_sd);
    bf_summary_start_line(summary, "Central range");
    bf_text_add(&summary->text, "%.4g to %.4g (%.10g%%)\n", s.lower, s.upper, 100 * level);
    bf_summary_start_line(summary, "Quantiles");
    json_t *list = bf_summary_put(summary, object, "quantiles", json_array());
    for (size_t k = 0; k < count; k++) {
        double value = bf_sorted_quantile(sobol->outputs, sobol->output_count, quantiles[k]);
        json_t *one = bf_summary_put(summary, list, NULL, json_object());
        bf_summary_put(summary, one, "probability", bf_json_number(quantiles[k]));
        bf_summary_put(summary, one, "value", bf_json_number(value));
        bf_text_add(&summary->text, "%.10g%%: %.4g%s", 100 * quantiles[k], value,
                    k + 1 < count ? ", " : "\n");
    }
}

static bf_status analyse(bf_call *call, const bf_model *model, bf_summary **summary) {
    const char *target = model->roles.columns[BF_TARGET];
    double level = bf_option_number(call->options, "level");
    const double *quantiles = NULL;
    size_t quantile_count = 0;
    bf_strings warnings = {0};
    bf_variations variations;
    bf_sobol sobol;
    BF_TRY(bf_require_posterior(model, "a sensitivity analysis", call->error));
    BF_TRY(read_quantiles(call, &quantiles, &quantile_count));
    BF_TRY(bf_read_variations(call, model, &variations));
    BF_TRY(bf_warn_of_variations(call, &variations, &warnings));
    bf_status status = bf_estimate_sobol(call, &variations, &sobol);
    if (status == BF_ERROR_DATA && call->error != NULL) {
        return BF_FAIL(call->error, status,
                       "%s; keep the inputs within the model's domain with --vary",
                       call->error->message);
    }
    BF_TRY(status);
    BF_TRY(bf_summary_new(summary, call->error));
    bf_put_heading(call, *summary, "sensitivity", target);
    bf_text_add(&(*summary)->text, "Shares of the variance of ");
    bf_summary_add_padded(*summary, target, 0);
    bf_text_add(&(*summary)->text,
                " (Sobol indices), with %.10g%% intervals\nThe first order is an input's share "
                "alone, and the total adds its interactions.\n\n",
                100 * level);
    BF_TRY(put_inputs(call, &variations, &sobol, *summary));
    put_output(level, &sobol, quantiles, quantile_count, *summary);
    if (bf_option_flag(call->options, "curves")) {
        put_histogram(&sobol, *summary);
    }
    bf_summary_put_strings(*summary, "warnings", &warnings);
    return BF_OK;
}

bf_status bf_sensitivity(const bf_model *model, const bf_options *options, bf_summary **summary,
                         bf_error *error) {
    BF_TRY(BF_REQUIRE(model != NULL && summary != NULL, error));
    bf_call call = bf_call_begin(options, error);
    bf_summary *made = NULL;
    bf_status status = analyse(&call, model, &made);
    return bf_end_decision(&call, status, made, summary, NULL);
}
