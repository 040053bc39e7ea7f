#include "predict/monotone_draws.h"

#include "base/sort.h"

/* Neighbouring points that share one value. */
typedef struct {
    double sum;
    size_t count;
} pool;

typedef struct {
    const bf_block *points;
    size_t columns; /* the own inputs and the groups */
    size_t input;
    double sign;
    size_t *order; /* of the points within the range: line by line, and along each by the input */
    size_t count;
    pool *pools;
} lines;

/* Sorts by one more column, and keeps the order of equal values. */
static bf_status sort_by(lines *l, size_t column, bf_arena *scratch, bf_error *error) {
    double *values = NULL;
    size_t *order = NULL;
    BF_TRY(BF_NEW(scratch, values, l->count, error));
    for (size_t k = 0; k < l->count; k++) {
        values[k] = *bf_at(l->points->inputs, l->order[k], column) + 0.0; /* no negative zero */
    }
    BF_TRY(bf_sort_order(values, l->count, scratch, &order, error));
    for (size_t k = 0; k < l->count; k++) {
        order[k] = l->order[order[k]];
    }
    l->order = order;
    return BF_OK;
}

static bf_status find_lines(lines *l, bf_range range, bf_arena *scratch, bf_error *error) {
    bf_matrix inputs = l->points->inputs;
    BF_TRY(BF_NEW(scratch, l->order, inputs.rows, error));
    BF_TRY(BF_NEW(scratch, l->pools, inputs.rows, error));
    for (size_t i = 0; i < inputs.rows; i++) {
        double x = *bf_at(inputs, i, l->input);
        if (x >= range.low && x <= range.high) {
            l->order[l->count++] = i;
        }
    }
    BF_TRY(sort_by(l, l->input, scratch, error));
    for (size_t d = 0; d < l->columns; d++) {
        if (d != l->input) {
            BF_TRY(sort_by(l, d, scratch, error));
        }
    }
    return BF_OK;
}

static bool share_line(const lines *l, size_t a, size_t b) {
    bool share = true;
    for (size_t d = 0; d < l->columns; d++) {
        share &=
            d == l->input || *bf_at(l->points->inputs, a, d) == *bf_at(l->points->inputs, b, d);
    }
    return share;
}

static double mean_of(pool one) {
    return one.sum / (double)one.count;
}

/* Pools each value with those before it for as long as it lies below them. */
static void level_line(const lines *l, const size_t *line, size_t length, double *draw) {
    const double *offsets = l->points->values[BF_OFFSET];
    size_t count = 0;
    for (size_t k = 0; k < length; k++) {
        pool last = {l->sign * (draw[line[k]] - offsets[line[k]]), 1};
        for (; count > 0 && mean_of(l->pools[count - 1]) > mean_of(last); count--) {
            last =
                (pool){last.sum + l->pools[count - 1].sum, last.count + l->pools[count - 1].count};
        }
        l->pools[count++] = last;
    }
    for (const pool *one = l->pools; one < l->pools + count; one++) {
        for (size_t k = 0; k < one->count; k++, line++) {
            draw[*line] = l->sign * mean_of(*one) + offsets[*line];
        }
    }
}

static void level_lines(const lines *l, bf_matrix draws) {
    for (size_t first = 0, end = 0; first < l->count; first = end) {
        while (end < l->count && share_line(l, l->order[first], l->order[end])) {
            end++;
        }
        for (size_t k = 0; end > first + 1 && k < draws.columns; k++) {
            level_line(l, l->order + first, end - first, bf_at(draws, 0, k));
        }
    }
}

/* On a full grid, levelling along one input keeps the order along those before it. */
bf_status bf_make_draws_monotone(const bf_model *model, const bf_block *points, bf_matrix draws,
                                 bf_arena *scratch, bf_error *error) {
    const bf_inputs *inputs = &model->roles.inputs;
    const double *signs = bf_lead(model)->monotone->signs;
    for (size_t d = 0; d < bf_own_count(inputs); d++) {
        lines l = {
            .points = points, .columns = bf_first_derived(inputs), .input = d, .sign = signs[d]};
        if (l.sign != 0) {
            BF_TRY(find_lines(&l, model->ranges[d], scratch, error));
            level_lines(&l, draws);
        }
    }
    return BF_OK;
}
