#include "diagnose/departures.h"

#include "base/sort.h"

enum {
    FEWEST_ROWS = 10, /* with fewer, no shape of the noise can be told from another */
    FEWEST_IN_A_PILE = 4,
    VALUES_BESIDE_A_PILE = 4,
    SCALE_STEPS = 8
};

/* A pile has this share of the rows, and so many times the rows of each of the next few values.
 * Rounding alone gives a bound no more rows than its neighbours. */
static const double PILE_SHARE = 0.03;
static const double PILE_HEIGHT = 3;

/* Counts have at least about their mean as variance. Ratings and ages have far less. */
static const double LEAST_VARIANCE_PER_MEAN = 0.4;

/* Counts are low if this share of their 95% intervals reach below 0. */
static const double LOW_SHARE = 0.05;

/* In log density: a gain that normal rows give by chance about once in 300 tables; and the least
 * gain for each row that is worth another fit, which a t of about 8 degrees of freedom has. */
static const double CLEAR_GAIN = 4;
static const double WORTHWHILE_GAIN_PER_ROW = 0.01;

/* In sds. Errors that are a fifth too large leave twice as many rows outside a 95% interval. A
 * larger error than the second figure is an outlier's, and counts as that. */
static const double NOTABLE_SCATTER = 1.2;
static const double LARGEST_SCATTER = 4;

double bf_held_rmse(const bf_held_rows *held) {
    double squares = 0;
    double count = 0;
    for (const bf_held_row *row = held->items; row < held->items + held->count; row++) {
        double weight = row->side == 0 ? row->count : 0;
        squares += weight * pow(row->value - row->mean, 2);
        count += weight;
    }
    return sqrt(squares / count);
}

bf_status bf_held_median_error(const bf_held_rows *held, bf_arena *scratch, double *median,
                               bf_error *error) {
    double *sizes = NULL;
    BF_TRY(BF_NEW(scratch, sizes, held->count + 1, error));
    for (size_t i = 0; i < held->count; i++) {
        sizes[i] = fabs(held->items[i].value - held->items[i].mean);
    }
    *median = bf_select_number(sizes, bf_max(1, held->count), held->count / 2);
    return BF_OK;
}

/* Returns the rows that have the value nearest to an end, beyond `*limit`, and moves the limit to
 * that value. `side` is -1 for the lower end, and 1 for the upper. */
static double count_next_value(const bf_block *rows, double side, double *limit) {
    double nearest = -INFINITY;
    double count = 0;
    for (size_t i = 0; i < rows->inputs.rows; i++) {
        double value = side * rows->values[BF_TARGET][i];
        if (value < *limit && value >= nearest) {
            count = (value == nearest ? count : 0) + rows->values[BF_COUNT][i];
            nearest = value;
        }
    }
    *limit = nearest;
    return count;
}

/* Returns the value at that end if the target piles up there, and else infinity on that side. */
static double find_pile(const bf_block *rows, double total, double side) {
    double limit = INFINITY;
    double height = count_next_value(rows, side, &limit);
    double bound = side * limit;
    bool is_pile = height >= fmax(FEWEST_IN_A_PILE, PILE_SHARE * total);
    for (int k = 0; is_pile && k < VALUES_BESIDE_A_PILE; k++) {
        double beside = count_next_value(rows, side, &limit);
        is_pile = beside > 0 && height >= PILE_HEIGHT * beside;
    }
    return is_pile ? bound : side * INFINITY;
}

bf_target_shape bf_shape_of_target(const bf_block *rows) {
    const double *values = rows->values[BF_TARGET];
    bf_range range = bf_range_of(rows->inputs.rows, values);
    bool is_whole = range.low >= 0;
    bool has_two_values = range.low < range.high;
    double total = 0;
    for (size_t i = 0; i < rows->inputs.rows; i++) {
        has_two_values &= values[i] == range.low || values[i] == range.high;
        is_whole &= values[i] == floor(values[i]);
        total += rows->values[BF_COUNT][i];
    }
    return (bf_target_shape){is_whole,
                             has_two_values && range.low == 0 && range.high == 1,
                             has_two_values,
                             {find_pile(rows, total, -1), find_pile(rows, total, 1)}};
}

static bf_moments values_of(const bf_held_rows *held) {
    bf_moments values = {0};
    for (const bf_held_row *row = held->items; row < held->items + held->count; row++) {
        values = bf_moments_merge(values, (bf_moments){row->count, row->value, 0});
    }
    return values;
}

static bool scatter_as_counts(const bf_held_rows *held, bf_moments values) {
    return values.count >= FEWEST_ROWS && values.mean > 0 &&
           pow(bf_held_rmse(held), 2) >= LEAST_VARIANCE_PER_MEAN * values.mean;
}

bool bf_are_low_counts(const bf_held_rows *held) {
    bf_moments values = values_of(held);
    double low = 0;
    for (const bf_held_row *row = held->items; row < held->items + held->count; row++) {
        low += row->mean < 2 * row->sd ? row->count : 0;
    }
    return scatter_as_counts(held, values) && low >= LOW_SHARE * values.count;
}

/* Returns the z-scores' log density, but for a constant, if their variance went as that power of
 * the mean. */
static double density_with_power(const bf_held_rows *held, bf_moments values, double power) {
    double squares = 0;
    double logs = 0;
    for (const bf_held_row *row = held->items; row < held->items + held->count; row++) {
        double variance = pow(fmax(row->mean, 0.5) / values.mean, power);
        squares += row->count * row->z * row->z / variance;
        logs += row->count * log(variance);
    }
    return -0.5 * (values.count * log(squares) + logs);
}

static bool is_worthwhile(double gain, double rows) {
    return rows >= FEWEST_ROWS && gain > fmax(CLEAR_GAIN, WORTHWHILE_GAIN_PER_ROW * rows);
}

bool bf_are_growing_counts(const bf_held_rows *held) {
    bf_moments values = values_of(held);
    return scatter_as_counts(held, values) &&
           is_worthwhile(density_with_power(held, values, 1) - density_with_power(held, values, 0),
                         values.count);
}

/* Returns the z-scores' log density under a t whose scale is fitted to them. It starts from that
 * variance. */
static double density_with_tails(const bf_held_rows *held, double rows, double variance,
                                 double degrees) {
    const bf_held_row *end = held->items + held->count;
    for (int step = 0; step < SCALE_STEPS; step++) {
        double squares = 0;
        double weights = 0;
        for (const bf_held_row *row = held->items; row < end; row++) {
            double weight = row->count / (degrees * variance + row->z * row->z);
            squares += weight * row->z * row->z;
            weights += weight;
        }
        variance = squares / weights;
    }
    double sum = rows * (bf_student_log_density(0, degrees) - 0.5 * log(variance));
    for (const bf_held_row *row = held->items; row < end; row++) {
        sum -= row->count * 0.5 * (degrees + 1) * log1p(row->z * row->z / (degrees * variance));
    }
    return sum;
}

bool bf_has_heavy_tails(const bf_held_rows *held) {
    static const double DEGREES[] = {3, 8};
    double rows = 0;
    double squares = 0;
    for (const bf_held_row *row = held->items; row < held->items + held->count; row++) {
        rows += row->count;
        squares += row->count * row->z * row->z;
    }
    double normal = -0.5 * rows * (BF_LOG_TWO_PI + log(squares / rows) + 1);
    bool has = false;
    for (size_t k = 0; !has && squares > 0 && k < BF_LENGTH(DEGREES); k++) {
        has = is_worthwhile(density_with_tails(held, rows, squares / rows, DEGREES[k]) - normal,
                            rows);
    }
    return has;
}

bool bf_has_excess_scatter(const bf_held_rows *held) {
    double rows = 0;
    double squares = 0;
    for (const bf_held_row *row = held->items; row < held->items + held->count; row++) {
        rows += row->count;
        squares += row->count * pow(fmin(fabs(row->z), LARGEST_SCATTER), 2);
    }
    double variance = squares / rows;
    bool is_clear = is_worthwhile(0.5 * rows * (variance - 1 - log(variance)), rows);
    return is_clear && sqrt(variance) > NOTABLE_SCATTER;
}
