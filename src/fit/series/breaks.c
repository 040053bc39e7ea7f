/* Seeks where a series breaks with its past: for good, at a step, or for one row, at an outlier. */
#include "fit/series/scout.h"

#include "base/sort.h"
#include "diagnose/departures.h"

/* In log likelihood, beyond the log of the number of rows. A jump that is taken for a step no
 * longer widens the forecasts, so it must be far beyond what the series does by itself. */
static const double STEP_MARGIN = 12;

/* The same for an outlier, which is judged again at the end. Until then it may hide a step. */
static const double OUTLIER_MARGIN = 4;

/* A break must also gain so many times what a usual large jump would. */
static const double TIMES_THE_USUAL = 5;

/* The share of the rows that may be outliers. The rest are the series' habit, which its intervals
 * must hold. */
static const double MOST_OUTLIERS = 0.025;

/* The last row may be the start of a step, so it must be this much farther off than others. */
static const double PATIENCE_AT_THE_END = 3;

/* Of the whitener's noise, for a row that is set aside. */
static const double NO_SAY = 1e9;

static const double SD_PER_MEDIAN = 1.4826; /* of the absolute value of a normal */

/* Of the targets' sd. Smaller errors are rounding, however small the usual one is. */
static const double LEAST_ERROR = 1e-3;

enum {
    FEWEST_ROWS = 12,
    USUAL_JUMP_RANK = 10, /* from the largest; beyond those of a few steps and outliers */
    FEWEST_ROWS_BESIDE_A_STEP = 2,
    MOST_ROWS_TO_REFIT = 2000, /* beyond them, one step hardly moves the whitener */
    NEIGHBORS = 2              /* on each side, which an outlier makes look far off too */
};

static void set_aside(bf_scout *s, size_t row, double error) {
    s->errors[row] = error;
    s->whitener.noises[row] = error != 0 ? NO_SAY : 1 / s->rows.values[BF_COUNT][row];
}

/* Returns the gain of a column that is 1 from row `first` to before `end`. */
static double gain_of(bf_scout *s, size_t first, size_t end) {
    bf_whitener trial = s->whitener;
    for (size_t i = 0; i < s->count; i++) {
        *bf_at(s->tested, i, BF_LINE_COLUMNS) = i >= first && i < end;
    }
    bf_matrix test = bf_test_of(s, 1);
    double gain = bf_whitened_score(&trial, test) - s->score;
    bool is_promising = s->count <= MOST_ROWS_TO_REFIT && gain > STEP_MARGIN / 3;
    return is_promising ? bf_whitener_fit(&trial, test, true) - s->score : gain;
}

/* The rows at which a break is likeliest. */
typedef struct {
    size_t jump;    /* from the rows before */
    size_t shift;   /* of all the later rows together */
    size_t outlier; /* from the rows on both sides */
} suspects;

static suspects find_suspects(const bf_scout *s, bf_surprises surprises) {
    suspects rows = {0};
    double largest[3] = {0, 0, 0};
    size_t *places[3] = {&rows.jump, &rows.shift, &rows.outlier};
    double sum = 0;
    for (size_t i = s->count; i-- > 0;) {
        bool is_inner = i >= FEWEST_ROWS_BESIDE_A_STEP && i + FEWEST_ROWS_BESIDE_A_STEP <= s->count;
        sum += surprises.duals[i];
        double sizes[3] = {is_inner * fabs(surprises.innovations[i]), is_inner * fabs(sum),
                           fabs(surprises.duals[i]) / sqrt(surprises.precisions[i])};
        for (size_t k = 0; k < 3; k++) {
            *places[k] = sizes[k] > largest[k] ? i : *places[k];
            largest[k] = fmax(largest[k], sizes[k]);
        }
    }
    return rows;
}

static bool is_new_step(const bf_scout *s, size_t row) {
    bool is_new = row > 0 && s->times[row] > s->times[row - 1] && s->step_count < BF_MOST_STEPS;
    for (size_t k = 0; k < s->step_count; k++) {
        is_new &= s->steps[k] != s->times[row];
    }
    return is_new;
}

/* Where large jumps are common, they are how the series moves, and none is a break. This overwrites
 * the innovations. */
static double gain_of_usual_jumps(const bf_scout *s, bf_surprises surprises) {
    double *squares = surprises.innovations;
    double variance = bf_simd()->dot(s->count, squares, squares) / (double)s->count;
    bf_simd()->multiply(s->count, 1, squares, squares, squares);
    return TIMES_THE_USUAL * bf_select_number(squares, s->count, s->count - USUAL_JUMP_RANK) /
           variance / 2;
}

static bf_status seek_break(bf_scout *s, bf_arena *arena, bool *has_found) {
    bf_surprises surprises;
    BF_TRY(bf_find_surprises(&s->whitener, s->residuals, arena, &surprises, s->call->error));
    suspects rows = find_suspects(s, surprises);
    double jump = is_new_step(s, rows.jump) ? gain_of(s, rows.jump, s->count) : 0;
    double shift = rows.shift != rows.jump && is_new_step(s, rows.shift)
                       ? gain_of(s, rows.shift, s->count)
                       : 0;
    double outlier = gain_of(s, rows.outlier, rows.outlier + 1);
    bool is_one_row = outlier > fmax(jump, shift);
    double margin = is_one_row ? OUTLIER_MARGIN : STEP_MARGIN;
    double bar = fmax(log((double)s->count) + margin, gain_of_usual_jumps(s, surprises));
    *has_found = fmax(fmax(jump, shift), outlier) > bar;
    if (*has_found && is_one_row) {
        set_aside(s, rows.outlier,
                  surprises.duals[rows.outlier] / surprises.precisions[rows.outlier]);
    } else if (*has_found) {
        s->steps[s->step_count++] = s->times[jump > shift ? rows.jump : rows.shift];
    }
    return BF_OK;
}

/* Sets each row's error when it is left out, and that in sds of the usual one. */
static bf_status measure_rows(const bf_scout *s, bf_arena *arena, double *errors,
                              double *distances) {
    bf_surprises surprises;
    BF_TRY(bf_find_surprises(&s->whitener, s->residuals, arena, &surprises, s->call->error));
    double *sizes = surprises.innovations;
    for (size_t i = 0; i < s->count; i++) {
        double noise = 1 / s->rows.values[BF_COUNT][i];
        double variance = fmax(0, 1 / surprises.precisions[i] - s->whitener.noises[i]) + noise;
        errors[i] = surprises.duals[i] / surprises.precisions[i];
        distances[i] = errors[i] / sqrt(variance);
        sizes[i] = fabs(distances[i]);
    }
    double usual = SD_PER_MEDIAN * bf_select_number(sizes, s->count, s->count / 2);
    /* The terms draw the fit towards the rows that they saw, and away from one that is set aside.
     */
    double share = (double)s->term_count / (double)s->count;
    usual *= (1 + share) / (1 - share);
    double least = LEAST_ERROR * bf_moments_scale(bf_moments_of(s->count, s->targets, NULL), false);
    for (size_t i = 0; i < s->count; i++) {
        distances[i] =
            fabs(errors[i]) > least ? distances[i] / fmax(usual, fabs(distances[i]) / NO_SAY) : 0;
    }
    return BF_OK;
}

/* A row that is set aside already misleads no neighbour. */
static bool is_outlier(const bf_scout *s, const double *distances, size_t row) {
    double far =
        bf_outlying_distance((double)s->count) * (row + 1 == s->count ? PATIENCE_AT_THE_END : 1);
    bool is = fabs(distances[row]) > far;
    for (size_t i = row - bf_min(row, NEIGHBORS);
         is && s->errors[row] == 0 && i < bf_min(s->count, row + NEIGHBORS + 1); i++) {
        is = s->errors[i] != 0 || fabs(distances[i]) <= fabs(distances[row]);
    }
    return is;
}

static bf_status judge_outliers(bf_scout *s, bf_arena *arena, bool *has_changed) {
    bf_review *review = &s->series->review;
    double *errors = NULL;
    double *distances = NULL;
    double *sizes = NULL;
    BF_TRY(BF_NEW(arena, errors, s->count, s->call->error));
    BF_TRY(BF_NEW(arena, distances, s->count, s->call->error));
    BF_TRY(BF_NEW(arena, sizes, s->count, s->call->error));
    BF_TRY(measure_rows(s, arena, errors, distances));
    for (size_t i = 0; i < s->count; i++) {
        errors[i] = is_outlier(s, distances, i) ? errors[i] : 0;
        sizes[i] = errors[i] != 0 ? fabs(distances[i]) : 0;
    }
    size_t most = bf_max(2, (size_t)(MOST_OUTLIERS * (double)s->count));
    double least = bf_select_number(sizes, s->count, s->count - most);
    review->outlier_count = 0;
    for (size_t i = 0; i < s->count; i++) {
        double error = fabs(distances[i]) >= least ? errors[i] : 0;
        *has_changed |= (error != 0) != (s->errors[i] != 0);
        set_aside(s, i, error);
        if (error != 0) {
            bf_list_outlier(review, s->rows.places[i], distances[i]);
        }
    }
    return BF_OK;
}

static bf_status run_step(bf_scout *s, bf_status (*step)(bf_scout *, bf_arena *, bool *),
                          bool *answer) {
    bf_arena arena = {0};
    bf_status status = s->count >= FEWEST_ROWS ? step(s, &arena, answer) : BF_OK;
    bf_arena_free(&arena);
    return status;
}

bf_status bf_seek_break(bf_scout *s, bool *has_found) {
    return run_step(s, seek_break, has_found);
}

bf_status bf_judge_outliers(bf_scout *s, bool *has_changed) {
    return run_step(s, judge_outliers, has_changed);
}
