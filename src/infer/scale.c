/* The level and the spread of the function that rows suggest, before any fit. */
#include "infer/observations.h"

#include "base/sort.h"

/* Under heavy tails, a value counts as at most this many times the range between the first and the
 * ninth decile beyond those. In a normal that is 5 sds from the mean. */
static const double REACH_IN_RANGES = 1.5;
static const double OUTER_SHARE = 0.1;

bf_moments bf_function_moments(const bf_likelihood *likelihood, bf_moments starts,
                               double mean_target) {
    if (bf_traits_of(likelihood).is_discrete) {
        /* Small counts cannot show a spread of less than about 1 on the link's scale. Yes and no
         * are treated alike. */
        double count =
            bf_traits_of(likelihood).is_binary ? fmin(mean_target, 1 - mean_target) : mean_target;
        starts.squares += starts.count / pow(likelihood->slope * (1 + fmax(0, count)), 2);
    }
    return starts;
}

/* Returns the least value that has so many rows at or below it. */
static double weighted_quantile(const double *values, const double *counts, const size_t *order,
                                size_t size, double rows) {
    size_t k = 0;
    for (double below = counts[*order]; k + 1 < size && below < rows;) {
        below += counts[order[++k]];
    }
    return values[order[k]];
}

static bf_status pull_in_outliers(double *values, const double *counts, size_t size,
                                  bf_arena *scratch, bf_error *error) {
    size_t *order = NULL;
    double total = bf_moments_of(size, values, counts).count;
    BF_TRY(bf_sort_order(values, size, scratch, &order, error));
    double outer = fmax(OUTER_SHARE * total, 1.5); /* at least one row lies beyond each end */
    double low = weighted_quantile(values, counts, order, size, outer);
    double high = weighted_quantile(values, counts, order, size, total - outer + 1);
    double reach = REACH_IN_RANGES * (high - low);
    for (size_t i = 0; reach > 0 && i < size; i++) {
        values[i] = fmax(low - reach, fmin(high + reach, values[i]));
    }
    return BF_OK;
}

static bf_status find_moments(const bf_likelihood *likelihood, const bf_block *rows,
                              bf_arena *scratch, bf_moments *moments, bf_error *error) {
    size_t size = rows->inputs.rows;
    const double *counts = rows->values[BF_COUNT];
    double *starts = NULL;
    BF_TRY(BF_NEW(scratch, starts, size, error));
    for (size_t i = 0; i < size; i++) {
        starts[i] = bf_row_start(likelihood, rows, i);
    }
    if (bf_traits_of(likelihood).has_degrees) {
        BF_TRY(pull_in_outliers(starts, counts, size, scratch, error));
    }
    *moments = bf_function_moments(likelihood, bf_moments_of(size, starts, counts),
                                   bf_moments_of(size, rows->values[BF_TARGET], counts).mean);
    return BF_OK;
}

bf_status bf_function_moments_of(const bf_likelihood *likelihood, const bf_block *rows,
                                 bf_moments *moments, bf_error *error) {
    bf_arena scratch = {0};
    bf_status status = find_moments(likelihood, rows, &scratch, moments, error);
    bf_arena_free(&scratch);
    return status;
}
