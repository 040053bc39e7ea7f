#include "backtest/backtest.h"

#include "base/sort.h"
#include "common/calendar.h"

#include <math.h>

/* The past must hold two seasons, give or take rounded times. */
static const double FEWEST_SEASONS = 1.9;

/* Of a step: how far rounded times can move the median gap. */
static const double ROUNDING = 0.05;

/* Returns the value at the time that is nearest. */
static double value_near(bf_history past, double time) {
    size_t low = 0;
    for (size_t high = past.count - 1; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (time > (past.times[middle] + past.times[middle + 1]) / 2) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return past.values[low];
}

static void measure_errors(bf_naive *naive, double step) {
    bf_history past = naive->past;
    double count = 0;
    for (size_t i = 1; i < past.count; i++) {
        double earlier = naive->period > 0 ? past.times[i] - naive->period : past.times[i - 1];
        if (earlier > *past.times - step / 2) {
            double error =
                past.values[i] - value_near((bf_history){i, past.times, past.values}, earlier);
            naive->sd += error * error;
            naive->scale += fabs(error);
            count++;
        }
    }
    naive->sd = sqrt(naive->sd / count);
    naive->scale /= count;
}

bf_status bf_naive_new(bf_history past, bool has_dates, double period, bf_arena *scratch,
                       bf_naive *naive, bf_error *error) {
    double *gaps = NULL;
    BF_TRY(BF_NEW(scratch, gaps, past.count, error));
    for (size_t i = 1; i < past.count; i++) {
        gaps[i - 1] = past.times[i] - past.times[i - 1];
    }
    double step = bf_select_number(gaps, past.count - 1, (past.count - 1) / 2);
    double span = past.times[past.count - 1] - *past.times;
    double mean_gap = span / (double)(past.count - 1);
    step = fabs(mean_gap - step) < ROUNDING * step ? mean_gap : step;
    period = has_dates ? bf_shortest_calendar_period(step) : period;
    bool has_seasons =
        period >= BF_FEWEST_CYCLE_STEPS * step && FEWEST_SEASONS * period <= span + step;
    *naive = (bf_naive){.past = past,
                        .period = has_seasons ? period : 0,
                        .season = has_seasons ? round(period / step) : 1};
    measure_errors(naive, step);
    return BF_OK;
}

/* Its errors add up as a random walk's do, from season to season. */
void bf_naive_forecast(const bf_naive *naive, double *forecast) {
    double latest = naive->past.times[naive->past.count - 1];
    double time = forecast[BF_FORECAST_TIME];
    double seasons = naive->period > 0
                         ? fmax(1, ceil((time - latest) / naive->period - 0.5 / naive->season))
                         : forecast[BF_FORECAST_STEP];
    forecast[BF_FORECAST_NAIVE] = value_near(naive->past, time - seasons * naive->period);
    forecast[BF_FORECAST_NAIVE_SD] = naive->sd * sqrt(seasons);
    forecast[BF_FORECAST_SCALE] = naive->scale;
    forecast[BF_FORECAST_SEASON] = naive->season;
}
