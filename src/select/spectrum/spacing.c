#include "select/spectrum/spacing.h"

#include "base/sort.h"
#include "frame/statistics.h"
#include "select/tuning.h"

static bf_gaps gaps_in_order(const double *values, const size_t *order, size_t rows, double *gaps) {
    size_t count = 0;
    for (size_t i = 1; i < rows; i++) {
        gaps[count] = values[order[i]] - values[order[i - 1]];
        count += gaps[count] > 0;
    }
    if (count == 0) {
        return (bf_gaps){0};
    }
    double span = values[order[rows - 1]] - values[order[0]];
    double lower = bf_select_number(gaps, count, count / 4);
    double upper = bf_select_number(gaps, count, 3 * count / 4);
    return (bf_gaps){bf_select_number(gaps, count, count / 2), span / (double)count, (double)count,
                     lower > BF_EVEN_GAP_RATIO * upper};
}

bf_status bf_measure_gaps(const bf_sites *sites, size_t column, double fallback, bf_gaps *found,
                          bf_error *error) {
    const double *values = bf_at(sites->inputs, 0, column);
    bf_arena scratch = {0};
    size_t *order = NULL;
    double *gaps = NULL;
    bf_status status = BF_NEW(&scratch, gaps, sites->inputs.rows, error);
    if (status == BF_OK) {
        status = bf_sort_order(values, sites->inputs.rows, &scratch, &order, error);
    }
    if (status == BF_OK) {
        *found = gaps_in_order(values, order, sites->inputs.rows, gaps);
        *found = found->count > 0 ? *found : (bf_gaps){fallback, fallback, 1, false};
    }
    bf_arena_free(&scratch);
    return status;
}
