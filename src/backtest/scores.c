/* The scores of a backtest, beside those of the naive forecast. */
#include "backtest/backtest.h"

#include "base/student.h"

#include <math.h>

enum {
    MODEL,
    NAIVE,
    MOST_LISTED_STEPS = 24
};

typedef struct {
    double count;
    double squares;
    double scaled_count; /* a past that never changes gives no scale */
    double scaled;
    double crps;
    double covered;
} tally;

static double normal_crps(double error, double sd) {
    double z = error / sd;
    return sd > 0 ? error * erf(z / M_SQRT2) + sd * (M_SQRT2 * exp(-z * z / 2) - 1) / sqrt(M_PI)
                  : fabs(error);
}

static void add_error(tally *sums, const double *forecast, double error, double crps,
                      bool is_covered) {
    double count = forecast[BF_FORECAST_COUNT];
    sums->count += count;
    sums->squares += count * error * error;
    sums->crps += count * crps;
    sums->covered += count * is_covered;
    if (forecast[BF_FORECAST_SCALE] > 0) {
        sums->scaled_count += count;
        sums->scaled += count * fabs(error) / forecast[BF_FORECAST_SCALE];
    }
}

/* `reach` is that of a normal interval, in sds. */
static void add_forecast(const double *f, double reach, tally sums[2]) {
    double observed = f[BF_FORECAST_OBSERVED];
    double error = observed - f[BF_FORECAST_NAIVE];
    add_error(&sums[MODEL], f, observed - f[BF_FORECAST_MEAN], f[BF_FORECAST_CRPS],
              observed >= f[BF_FORECAST_LOWER] && observed <= f[BF_FORECAST_UPPER]);
    add_error(&sums[NAIVE], f, error, normal_crps(error, f[BF_FORECAST_NAIVE_SD]),
              fabs(error) <= reach * f[BF_FORECAST_NAIVE_SD]);
}

static void put_tally(const tally *sums, bf_summary *summary, json_t *entry) {
    bf_summary_put(summary, entry, "rmse", bf_json_number(sqrt(sums->squares / sums->count)));
    bf_summary_put(summary, entry, "mase", bf_json_number(sums->scaled / sums->scaled_count));
    bf_summary_put(summary, entry, "crps", bf_json_number(sums->crps / sums->count));
    bf_summary_put(summary, entry, "coverage", bf_json_number(sums->covered / sums->count));
}

/* Returns the naive forecast's entry. */
static json_t *put_both(const tally sums[2], bf_summary *summary, json_t *entry) {
    bf_summary_put(summary, entry, "rows", bf_json_count(sums->count));
    put_tally(&sums[MODEL], summary, entry);
    json_t *naive = bf_summary_put(summary, entry, "naive", json_object());
    put_tally(&sums[NAIVE], summary, naive);
    return naive;
}

static void describe_tally(const char *label, const tally *sums, bf_summary *summary) {
    bf_summary_start_line(summary, label);
    bf_text_add(&summary->text, "%10s %10s %10s %9.1f%%",
                bf_summary_digits(sqrt(sums->squares / sums->count), 4).text,
                bf_summary_digits(sums->scaled / sums->scaled_count, 3).text,
                bf_summary_digits(sums->crps / sums->count, 4).text,
                100 * sums->covered / sums->count);
}

static void describe(const tally *all, size_t steps, bf_range seasons, double level,
                     bf_summary *summary) {
    bf_text *text = &summary->text;
    bf_text_add(text, "\n%*s%10s %10s %10s %10s\n", BF_LABEL_WIDTH, "", "RMSE", "MASE", "CRPS",
                "coverage");
    describe_tally("This model", &all[MODEL], summary);
    bf_text_add(text, "  of %g%% intervals\n", 100 * level);
    describe_tally("Naive", &all[NAIVE], summary);
    if (seasons.low == seasons.high && seasons.high > 1) {
        bf_text_add(text, "  repeats the last %.0f steps\n", seasons.high);
    } else {
        bf_text_add(text, "  repeats the last %s\n",
                    seasons.high > 1 ? "season, or value" : "value");
    }
    size_t stride = 1 + (steps - 1) / MOST_LISTED_STEPS;
    bf_text_add(text, "\n%-*s%10s %10s %10s %10s %12s\n", BF_LABEL_WIDTH, "Step", "RMSE", "MASE",
                "CRPS", "coverage", "naive RMSE");
    for (size_t step = 1; step <= steps; step++) {
        const tally *sums = all + 2 * step;
        if (sums->count > 0 && (step == 1 || step == steps || step % stride == 0)) {
            describe_tally(bf_digits_of((double)step, 12).text, sums, summary);
            bf_text_add(text, " %12s\n",
                        bf_summary_digits(sqrt(sums[NAIVE].squares / sums->count), 4).text);
        }
    }
}

bf_status bf_score_forecasts(bf_call *call, bf_matrix forecasts, size_t steps,
                             bf_summary *summary) {
    double level = bf_option_number(call->options, "level");
    double reach = bf_student_half_width(level, INFINITY);
    bf_range seasons = {INFINITY, 0};
    tally *all = NULL; /* a pair for all the steps, and then one for each */
    BF_TRY(BF_NEW(&call->scratch, all, 2 * (steps + 1), call->error));
    for (size_t i = 0; i < forecasts.columns; i++) {
        const double *forecast = bf_at(forecasts, 0, i);
        add_forecast(forecast, reach, all);
        add_forecast(forecast, reach, all + 2 * (size_t)forecast[BF_FORECAST_STEP]);
        seasons = bf_range_merge(
            seasons, (bf_range){forecast[BF_FORECAST_SEASON], forecast[BF_FORECAST_SEASON]});
    }
    bf_summary_set(summary, "level", json_real(level));
    json_t *naive = put_both(all, summary, summary->root);
    bf_summary_put(summary, naive, "season",
                   seasons.low == seasons.high ? bf_json_count(seasons.low) : json_null());
    json_t *list = bf_summary_set(summary, "steps", json_array());
    for (size_t step = 1; step <= steps; step++) {
        json_t *entry = bf_summary_put(summary, list, NULL, json_object());
        bf_summary_put(summary, entry, "step", bf_json_count((double)step));
        put_both(all + 2 * step, summary, entry);
    }
    describe(all, steps, seasons, level, summary);
    return BF_OK;
}
