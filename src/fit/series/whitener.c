#include "fit/series/whitener.h"

#include "frame/block.h"

#include <math.h>
#include <string.h>

enum {
    ORDERS = 2,
    HEIGHT = ORDERS * BF_PAD,
    RUN_ROWS = 128,
    MOST_FITTED_ROWS = 8192 /* pin three values down */
};

/* Relative. Under so little noise, or so small a remainder, rounding would decide. */
static const double LEAST_NOISE = 1e-10;
static const double LEAST_LEFT = 1e-13;

/* A test needs only rough values. These are the search's first and last steps in logs, and the gain
 * that is worth one. */
static const double FIRST_STEP = 2;
static const double LAST_STEP = 1;
static const double LEAST_GAIN = 0.05;

/* In spans of the rows. A longer memory cannot be told from one without end. */
static const double LONGEST_MEMORY = 10;

/* Keeps small samples from passing tests too easily, as Bartlett's correction does. */
static const double SPARE_ROWS = 2;

typedef struct {
    double rates[BF_PAD];
    double weights[HEIGHT];
} coefficients;

static const double ONE_FEATURE[BF_PAD] = {1};

static bf_chain chain_of(bf_whitening values, size_t targets, coefficients *c) {
    double length = exp(values.items[BF_MEMORY]);
    double rough = exp(values.items[BF_LEVEL_NOISE]) * length / 2;
    double smooth = exp(values.items[BF_SLOPE_NOISE]) * pow(length, 3) / 4;
    *c = (coefficients){{1 / length}, {[0] = rough + smooth, [BF_PAD] = smooth / length}};
    return (bf_chain){ORDERS, {1, 1}, ORDERS, HEIGHT, targets, c->rates, c->weights};
}

bf_status bf_whitener_new(size_t count, const double *gaps, size_t most_columns, bf_arena *arena,
                          bf_whitener *w, bf_error *error) {
    size_t state = HEIGHT * (ORDERS + most_columns);
    size_t run = RUN_ROWS * (HEIGHT + 1 + 2 * most_columns);
    *w = (bf_whitener){.count = count, .gaps = gaps, .values = BF_NO_WHITENING};
    BF_TRY(BF_NEW(arena, w->noises, count, error));
    bf_matrix_fill(bf_matrix_of(w->noises, count, 1), 1);
    return BF_NEW(arena, w->memory, state + run + (size_t)BF_CHAIN_WORK * HEIGHT, error);
}

static void add_run(bf_whitener *w, size_t first, bf_matrix rows, bf_matrix gram) {
    size_t columns = rows.columns;
    coefficients c;
    bf_chain chain = chain_of(w->values, columns, &c);
    double *state = w->memory;
    double *work = state + HEIGHT * (ORDERS + columns);
    double *targets = work + (size_t)(BF_CHAIN_WORK + RUN_ROWS) * HEIGHT + RUN_ROWS;
    bf_chain_steps run = {.count = rows.rows,
                          .gaps = w->gaps + first,
                          .features = ONE_FEATURE,
                          .noises = w->noises + first,
                          .targets = targets,
                          .gains = work + (size_t)BF_CHAIN_WORK * HEIGHT,
                          .variances = targets - RUN_ROWS,
                          .innovations = targets + RUN_ROWS * columns};
    if (first == 0) {
        memset(state, 0, HEIGHT * (ORDERS + columns) * sizeof *state);
        w->log_determinant = c.weights[0] * LEAST_NOISE < 1 ? 0 : NAN;
    }
    for (size_t i = 0; i < rows.rows; i++) {
        bf_get_point(rows, i, targets + i * columns);
    }
    bf_simd()->chain_filter(&chain, &run, state, NULL, work);
    for (size_t i = 0; i < rows.rows; i++) {
        double scale = 1 / sqrt(run.variances[i]);
        w->log_determinant -= 2 * log(scale);
        for (size_t k = 0; k < columns; k++) {
            run.innovations[i * columns + k] *= scale;
        }
    }
    bf_add_square(1, bf_matrix_of(run.innovations, columns, rows.rows), BF_PLAIN, gram);
}

void bf_whitener_add_rows(bf_whitener *w, size_t first, bf_matrix rows, bf_matrix gram) {
    for (size_t top = 0; top < rows.rows; top += RUN_ROWS) {
        add_run(w, first + top, bf_rows_of(rows, top, bf_min(RUN_ROWS, rows.rows - top)), gram);
    }
}

/* Takes column k out of the later ones, in a lower triangle. */
static void eliminate(bf_matrix gram, size_t k) {
    for (size_t j = k + 1; j < gram.columns; j++) {
        for (size_t i = j; i < gram.rows; i++) {
            *bf_at(gram, i, j) -= *bf_at(gram, i, k) * *bf_at(gram, j, k) / *bf_at(gram, k, k);
        }
    }
}

double bf_whitened_score(bf_whitener *w, bf_matrix columns) {
    double products[BF_MOST_TESTED_COLUMNS * BF_MOST_TESTED_COLUMNS] = {0};
    double floors[BF_MOST_TESTED_COLUMNS] = {0};
    size_t last = columns.columns - 1;
    bf_matrix gram = bf_matrix_of(products, last + 1, last + 1);
    bf_whitener_add_rows(w, 0, columns, gram);
    for (size_t k = 0; k <= last; k++) {
        floors[k] = LEAST_LEFT * *bf_at(gram, k, k);
    }
    double score = -w->log_determinant / 2;
    for (size_t k = 0; k < last; k++) {
        if (*bf_at(gram, k, k) > floors[k]) {
            score -= k < 2 ? log(*bf_at(gram, k, k)) / 2 : 0;
            eliminate(gram, k);
        }
    }
    double left = fmax(*bf_at(gram, last, last), floors[last]);
    score -= ((double)columns.rows - SPARE_ROWS) / 2 * log(left);
    return isfinite(score) ? score : -INFINITY;
}

/* Takes the values if they beat `*best`, and tells whether they did. */
static bool try_values(bf_whitener *w, bf_matrix columns, bf_whitening values, double *best) {
    bf_whitening before = w->values;
    double memory = values.items[BF_MEMORY];
    w->values = values;
    bool is_allowed = memory >= -1 && memory <= log(LONGEST_MEMORY * (double)w->count);
    double score = is_allowed ? bf_whitened_score(w, columns) : -INFINITY;
    bool is_better = score > *best + LEAST_GAIN;
    w->values = is_better ? values : before;
    *best = is_better ? score : *best;
    return is_better;
}

static void try_starts(bf_whitener *w, bf_matrix columns, double *best) {
    double span = log((double)w->count);
    const bf_whitening starts[] = {
        {{span, -2, -3 * span}}, {{span, 2, -3 * span}}, {{1, 0, -8}},
        {{span - 1, -4, -4}},    {{span - 1, 0, 4}},     {{span, -2 * span, -4 * span}}};
    for (size_t k = 0; k < BF_LENGTH(starts); k++) {
        try_values(w, columns, starts[k], best);
    }
}

/* Moves one value by steps for as long as that helps. */
static bool climb(bf_whitener *w, bf_matrix columns, size_t index, double step, double *best) {
    for (bool has_moved = false;; has_moved = true) {
        bf_whitening next = w->values;
        next.items[index] += step;
        if (!try_values(w, columns, next, best)) {
            return has_moved;
        }
    }
}

double bf_whitener_fit(bf_whitener *w, bf_matrix columns, bool is_thorough) {
    size_t skipped = w->count - bf_min(w->count, MOST_FITTED_ROWS);
    bf_whitener latest = *w;
    bf_matrix rows = bf_rows_of(columns, skipped, w->count - skipped);
    latest.gaps += skipped;
    latest.noises += skipped;
    double best =
        isfinite(w->values.items[BF_LEVEL_NOISE]) ? bf_whitened_score(&latest, rows) : -INFINITY;
    if (is_thorough || !isfinite(best)) {
        try_starts(&latest, rows, &best);
    }
    for (double step = FIRST_STEP; step >= LAST_STEP;) {
        bool has_moved = false;
        for (size_t k = BF_WHITENER_VALUES; k-- > 0;) {
            has_moved |=
                climb(&latest, rows, k, step, &best) || climb(&latest, rows, k, -step, &best);
        }
        step /= has_moved ? 1 : 2;
    }
    w->values = latest.values;
    return skipped > 0 ? bf_whitened_score(w, columns) : best;
}

bf_status bf_find_surprises(const bf_whitener *w, const double *residuals, bf_arena *arena,
                            bf_surprises *found, bf_error *error) {
    size_t count = w->count;
    double state[HEIGHT * (ORDERS + 1)] = {0};
    double work[BF_CHAIN_WORK * HEIGHT] = {0};
    coefficients c;
    bf_chain chain = chain_of(w->values, 1, &c);
    bf_chain_steps run = {.count = count,
                          .gaps = w->gaps,
                          .features = ONE_FEATURE,
                          .noises = w->noises,
                          .targets = residuals};
    BF_TRY(BF_NEW(arena, run.gains, count * (HEIGHT + 4), error));
    run.variances = run.gains + count * HEIGHT;
    run.innovations = run.variances + count;
    *found = (bf_surprises){run.innovations + count, run.innovations + 2 * count, run.innovations};
    bf_simd()->chain_filter(&chain, &run, state, NULL, work);
    memset(state, 0, sizeof state);
    for (size_t i = count; i-- > 0;) {
        bf_simd()->chain_smooth(&chain, &run, i, state, &found->precisions[i], &found->duals[i],
                                work);
        bf_simd()->chain_retreat(&chain, w->gaps[i], state, work);
        found->innovations[i] /= sqrt(run.variances[i]);
    }
    return BF_OK;
}
