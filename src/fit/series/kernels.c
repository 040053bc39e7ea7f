/* The kernels of a series' members. A few dozen rows say little of how a level will move, so the
 * priors matter. They scale with the typical change from row to row, and were set on the M1 series
 * and half of M3's; bench/forecasts.py judges a change to them. */
#include "fit/series/series.h"

#include "common/calendar.h"

enum {
    DIGITS = 4
};

/* A log-normal prior. Its median is a multiple of some scale. */
typedef struct {
    double multiple;
    double log_sd;
} prior;

/* A level that returns: its line, in typical changes for each stage's root; its departures, in the
 * rows' spread; and how long those last, in spans. */
static const prior FIXED_SLOPE = {0.2, 1.5};
static const prior DEPARTURE = {1, 1.5};
static const prior DEPARTURE_LENGTH = {0.25, 1.5};

/* Of the targets' sd: the least scale of a line's prior. Rows without noise have no change. */
static const double LEAST_LINE = 0.1;

/* A level that wanders, in typical changes: its drift, each step of its walk, and a slope that
 * wanders and fades over so many stages. A slope that never fades forecasts 1% worse. */
static const prior DRIFT = {0.5, 1};
static const prior WALK = {0.5, 1};
static const prior WANDERING_SLOPE = {5, 1};
static const double STAGES_OF_A_SLOPE = 20;

/* Departures that soon pass, in typical changes and in steps. A long series can tell them from its
 * level, which would otherwise carry each of them far into the forecast. */
static const prior PASSING_SIZE = {1, 1.5};
static const prior PASSING_LENGTH = {4, 1};

/* A cycle: its sd, in that of the survey's waves; its sharpness, where its phases are all seen and
 * where they are not; and the periods for which it keeps its shape, or its phase if it is loose. */
static const prior CYCLE_SIZE = {1.2, 1};
static const prior SHARP_SHAPE = {0.7, 0.7};
static const prior ROUND_SHAPE = {2, 1};
static const prior CYCLE_MEMORY = {60, 1.5};
static const prior LOOSE_MEMORY = {3, 1};
static const double MOSTLY_SEEN = 0.75;

/* The same for the drift of a cycle whose fixed shape is in the basis. */
static const prior DRIFT_SIZE = {0.2, 1.5};
static const prior DRIFT_MEMORY = {10, 1.5};

/* Trends change by stages. For rows a month or more apart a stage is a year, and else this share of
 * the span. */
static const double STAGE_SHARE = 0.1;
static const double SHORTEST_MONTH = 28;

typedef struct {
    const bf_series *series;
    const bf_inputs *inputs;
    bf_text text;
} writer;

static void open_leaf(writer *w, const char *joint, const char *name) {
    bf_text_add(&w->text, "%s", w->text.length > 0 ? joint : "");
    bf_expr_open_call(&w->text, name, w->inputs, &w->series->time, 1);
}

static void add_duration(writer *w, const char *key, double value, int digits) {
    bf_text_add(&w->text, ", %s", key);
    bf_expr_add_point(&w->text, w->inputs, &w->series->time, 1, &value, false, digits);
}

static void add_prior(writer *w, const char *key, double scale, prior p) {
    bf_text_add(&w->text, ", %s~lognormal(%s, %s)", key,
                bf_digits_of(p.multiple * scale, DIGITS).text, bf_digits_of(p.log_sd, DIGITS).text);
}

static void close_with_length(writer *w, double scale, prior p) {
    add_duration(w, "length~lognormal(", p.multiple * scale, DIGITS);
    bf_text_add(&w->text, ", %s))", bf_digits_of(p.log_sd, DIGITS).text);
}

static double steps_per_stage(const writer *w) {
    const bf_series *series = w->series;
    bool has_dates = w->inputs->items[series->time].type == BF_COLUMN_DATE;
    if (has_dates && series->step >= SHORTEST_MONTH) {
        return fmax(1, round(BF_YEAR_DAYS / series->step));
    }
    return fmax(1, STAGE_SHARE * series->span / series->step);
}

/* A line's sd is that of its values over the span, which is 1 / sqrt(12) of its rise. */
static void add_line(writer *w, prior p) {
    const bf_series *series = w->series;
    double steps = series->span / series->step;
    open_leaf(w, " + ", "linear");
    add_prior(
        w, "sd",
        fmax(series->change * steps / sqrt(12 * steps_per_stage(w)), LEAST_LINE * series->size), p);
    bf_text_add(&w->text, ")");
}

static void add_returning_level(writer *w) {
    add_line(w, FIXED_SLOPE);
    open_leaf(w, " + ", "matern12");
    add_prior(w, "sd", w->series->spread, DEPARTURE);
    close_with_length(w, w->series->span, DEPARTURE_LENGTH);
}

static void add_wandering_level(writer *w) {
    const bf_series *series = w->series;
    double stage = steps_per_stage(w);
    add_line(w, DRIFT);
    open_leaf(w, " + ", "brownian");
    add_prior(w, "sd", series->change, WALK);
    add_duration(w, "length=", series->step, DIGITS);
    bf_text_add(&w->text, ")");
    open_leaf(w, " + ", "matern32");
    add_prior(w, "sd", series->change * sqrt(stage), WANDERING_SLOPE);
    add_duration(w, "length=", STAGES_OF_A_SLOPE * stage * series->step, DIGITS);
    bf_text_add(&w->text, ")");
}

/* Beside a cycle that drifts they would take its drift for their own, and forecast too surely. */
static bool has_passing_departures(const bf_series *series) {
    bool has = series->rows > BF_MOST_SHORT_ROWS;
    for (size_t k = 0; k < series->cycle_count; k++) {
        has &= series->cycles[k].drifting == 0;
    }
    return has;
}

static void add_passing_departures(writer *w) {
    open_leaf(w, " + ", "matern32");
    add_prior(w, "sd", w->series->change, PASSING_SIZE);
    close_with_length(w, w->series->step, PASSING_LENGTH);
}

/* Where an exact GP can afford it, the curve is a surface over all the inputs, whose interplay the
 * basis lacks. */
static void add_curve(writer *w) {
    open_leaf(w, " + ", "linear");
    bf_text_add(&w->text, ")");
    if (bf_has_joint_term(w->series, w->inputs)) {
        bf_text_add(&w->text, " + matern52%s",
                    bf_inputs_have_category(w->inputs) ? " * category" : "");
    } else {
        open_leaf(w, " + ", "matern52");
        bf_text_add(&w->text, ")");
    }
}

static void close_with_harmonic(writer *w, const bf_cycle *cycle, size_t harmonic) {
    add_duration(w, "period=", cycle->period / (double)harmonic, BF_EXACT_DIGITS);
    bf_text_add(&w->text, ")");
}

/* The harmonics beyond the broad ones share one sd, of which the h-th has 1 / h. */
static void add_sharp_waves(writer *w, const bf_cycle *cycle) {
    bf_text_add(&w->text, " + constant(sd~lognormal(%s, %s)) * (",
                bf_digits_of(DRIFT_SIZE.multiple * cycle->size, DIGITS).text,
                bf_digits_of(DRIFT_SIZE.log_sd, DIGITS).text);
    for (size_t h = BF_BROAD_HARMONICS + 1; h <= cycle->drifting; h++) {
        open_leaf(w, h > BF_BROAD_HARMONICS + 1 ? " + " : "", "cosine");
        bf_text_add(&w->text, ", sd=%s", bf_digits_of(1 / (double)h, DIGITS).text);
        close_with_harmonic(w, cycle, h);
    }
    bf_text_add(&w->text, ")");
}

/* The drift of a cycle whose fixed shape is in the basis. */
static void add_drifting_waves(writer *w, const bf_cycle *cycle) {
    bf_text_add(&w->text, "%s(", w->text.length > 0 ? " + " : "");
    for (size_t h = 1; h <= bf_min(cycle->drifting, BF_BROAD_HARMONICS); h++) {
        open_leaf(w, h > 1 ? " + " : "", "cosine");
        add_prior(w, "sd", cycle->size / (double)h, DRIFT_SIZE);
        close_with_harmonic(w, cycle, h);
    }
    if (cycle->drifting > BF_BROAD_HARMONICS) {
        add_sharp_waves(w, cycle);
    }
    bf_text_add(&w->text, ")");
    open_leaf(w, " * ", "matern12");
    close_with_length(w, cycle->period, DRIFT_MEMORY);
}

/* A rough drift forgets gradually, which suits the seasons. It has no slope, which a smooth member
 * should have. A part of a wave varies far less than the whole: near a peak, by the square of its
 * share. */
static void add_cycle(writer *w, const bf_cycle *cycle, bool is_smooth) {
    open_leaf(w, " + ", "periodic");
    add_prior(w, "sd", fmax(cycle->size, w->series->change / 10) / pow(cycle->seen, 2), CYCLE_SIZE);
    add_duration(w, cycle->is_measured ? "period~" : "period=", cycle->period, BF_EXACT_DIGITS);
    add_prior(w, "length", 1,
              cycle->is_measured || cycle->seen < MOSTLY_SEEN ? ROUND_SHAPE : SHARP_SHAPE);
    bf_text_add(&w->text, ")");
    open_leaf(w, " * ", is_smooth || cycle->is_measured ? "matern32" : "matern12");
    close_with_length(w,
                      cycle->is_measured && !cycle->is_loose ? w->series->span / 10 : cycle->period,
                      cycle->is_loose ? LOOSE_MEMORY : CYCLE_MEMORY);
}

bool bf_has_joint_term(const bf_series *series, const bf_inputs *inputs) {
    return bf_own_count(inputs) > 1 && series->rows <= BF_MOST_JOINT_ROWS;
}

bf_status bf_write_series_kernel(const bf_series *series, const bf_inputs *inputs,
                                 bf_movement movement, bf_arena *arena, const char **kernel,
                                 bf_error *error) {
    writer w = {series, inputs, {.arena = arena}};
    if (movement == BF_RETURNS) {
        add_returning_level(&w);
    } else if (movement == BF_WANDERS) {
        add_wandering_level(&w);
    } else if (movement == BF_CURVES) {
        add_curve(&w);
    } else if (movement == BF_KEEPS_TO_A_LINE) {
        open_leaf(&w, " + ", "linear");
        bf_text_add(&w.text, ")");
    }
    if (movement <= BF_WANDERS && has_passing_departures(series)) {
        add_passing_departures(&w);
    }
    for (const bf_cycle *cycle = series->cycles; cycle < series->cycles + series->cycle_count;
         cycle++) {
        if (cycle->drifting > 0) {
            add_drifting_waves(&w, cycle);
        } else {
            add_cycle(&w, cycle, movement >= BF_CURVES);
        }
    }
    bf_text_add(&w.text, "%s", w.text.length == 0 ? "constant(sd=0)" : "");
    return bf_text_finish(&w.text, kernel, error);
}
