/* A quick stand-in for a series' kernel, under which terms can be tested by least squares. Near
 * rows are alike, so plain least squares would find cycles and steps in any random walk.
 *
 * It is noise of variance 1, plus exp(-gap / length) (rough + smooth (1 + gap / length)). That
 * spans white noise, a walk and a smooth curve, and its filter has two states. */
#ifndef BF_FIT_SERIES_WHITENER_H
#define BF_FIT_SERIES_WHITENER_H

#include "linalg/matrix.h"
#include "simd/simd.h"

/* Each is a log: of the length in steps, and of the variance that a step adds to the level and to
 * the slope. */
enum {
    BF_MEMORY,
    BF_LEVEL_NOISE,
    BF_SLOPE_NOISE,
    BF_WHITENER_VALUES
};

typedef struct {
    double items[BF_WHITENER_VALUES];
} bf_whitening;

/* Rows that do not depend on each other. */
#define BF_NO_WHITENING ((bf_whitening){{0, -INFINITY, -INFINITY}})

typedef struct {
    size_t count;
    const double *gaps; /* since the row before, in steps */
    double *noises;
    bf_whitening values;
    double *memory;
    double log_determinant; /* of the rows that have been whitened since the first */
} bf_whitener;

/* Makes one for rows in order of time, which whitens up to so many columns at once. */
bf_status bf_whitener_new(size_t count, const double *gaps, size_t most_columns, bf_arena *arena,
                          bf_whitener *w, bf_error *error);

/* Adds to the lower triangle of `gram` the products of some rows' whitened columns. Calls must
 * follow each other through the rows, from the first. */
void bf_whitener_add_rows(bf_whitener *w, size_t first, bf_matrix rows, bf_matrix gram);

enum {
    BF_MOST_TESTED_COLUMNS = 16
};

/* Returns the log likelihood, but for a constant, of the last column less its best fit by the
 * others, at the best scale. The first two are a line, whose coefficients are integrated out. */
double bf_whitened_score(bf_whitener *w, bf_matrix columns);

/* Moves the values to those that score best, and returns that score. Only a `thorough` search tries
 * other starts than the values that it has. */
double bf_whitener_fit(bf_whitener *w, bf_matrix columns, bool is_thorough);

/* What the other rows say of each row of some residuals. */
typedef struct {
    double *duals;       /* K^-1 r */
    double *precisions;  /* the diagonal of K^-1 */
    double *innovations; /* each row's error given the earlier ones, over its sd */
} bf_surprises;

bf_status bf_find_surprises(const bf_whitener *w, const double *residuals, bf_arena *arena,
                            bf_surprises *found, bf_error *error);

#endif
