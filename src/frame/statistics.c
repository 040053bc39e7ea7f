#include "frame/statistics.h"

#include "base/random.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bf_moments bf_moments_of(size_t size, const double *values, const double *counts) {
    /* Deviations from the first value are exactly 0 in a constant column. */
    double count = 0;
    double sum = 0;
    for (size_t i = 0; i < size; i++) {
        double weight = counts != NULL ? counts[i] : 1;
        count += weight;
        sum += weight * (values[i] - values[0]);
    }
    if (count == 0) {
        return (bf_moments){0};
    }
    double shift = sum / count;
    double squares = 0;
    for (size_t i = 0; i < size; i++) {
        double deviation = (values[i] - values[0]) - shift;
        squares += (counts != NULL ? counts[i] : 1) * deviation * deviation;
    }
    return (bf_moments){count, values[0] + shift, squares};
}

bf_moments bf_moments_merge(bf_moments a, bf_moments b) {
    if (a.count == 0 || b.count == 0) {
        return a.count == 0 ? b : a;
    }
    double count = a.count + b.count;
    double gap = b.mean - a.mean;
    return (bf_moments){count, a.mean + gap * (b.count / count),
                        a.squares + b.squares + gap * gap * (a.count * b.count / count)};
}

double bf_moments_scale(bf_moments moments, bool around_zero) {
    double sd = moments.count > 0 ? sqrt(moments.squares / moments.count) : 0;
    double scale = around_zero || sd == 0 ? hypot(sd, moments.mean) : sd;
    return scale > 1 / BF_LARGEST_VALUE ? scale : 1;
}

uint64_t bf_target_hash(const bf_block *block) {
    uint64_t hash = 0;
    for (size_t i = 0; i < block->inputs.rows; i++) {
        double value = block->values[BF_TARGET][i] + 0.0; /* turns -0 into 0 */
        uint64_t bits = 0;
        memcpy(&bits, &value, sizeof bits);
        /* A count of 3 hashes as three rows; fractions count in 1024ths. */
        double parts = block->values[BF_COUNT][i] * 1024;
        hash += bf_mix_bits(bits) * (uint64_t)(int64_t)(parts < 0x1p62 ? parts : 0x1p62);
    }
    return hash;
}

static int compare_numbers(const void *a, const void *b) {
    double first = *(const double *)a;
    double second = *(const double *)b;
    return (first > second) - (first < second);
}

void bf_sort_numbers(double *values, size_t count) {
    for (size_t i = 1; i < count; i++) {
        if (values[i] < values[i - 1]) {
            qsort(values, count, sizeof *values, compare_numbers);
            return;
        }
    }
}

/* Merges ascending values into the tail, from the top down. */
static void merge_into_tail(bf_tail *tail, size_t count, const double *ascending) {
    double merged[BF_TAIL_SIZE];
    size_t start = BF_TAIL_SIZE;
    size_t kept = tail->count;
    while (start > 0 && (kept > 0 || count > 0)) {
        bool takes_new = kept == 0 || (count > 0 && ascending[count - 1] > tail->values[kept - 1]);
        double value = takes_new ? ascending[--count] : tail->values[--kept];
        if (start == BF_TAIL_SIZE || value < merged[start]) {
            merged[--start] = value;
        }
    }
    tail->count = BF_TAIL_SIZE - start;
    memcpy(tail->values, merged + start, tail->count * sizeof(double));
}

static bool belongs_in_tail(const bf_tail *tail, double value) {
    if (tail->count == BF_TAIL_SIZE) {
        if (value <= tail->values[0] || value > tail->values[BF_TAIL_SIZE - 1]) {
            return value > tail->values[0];
        }
    }
    return bsearch(&value, tail->values, tail->count, sizeof value, compare_numbers) == NULL;
}

void bf_tail_add(bf_tail *tail, size_t count, const double *values) {
    for (size_t i = 0; i < count;) {
        double entering[BF_TAIL_SIZE];
        size_t found = 0;
        for (; i < count && found < BF_TAIL_SIZE; i++) {
            if (belongs_in_tail(tail, values[i])) {
                entering[found++] = values[i];
            }
        }
        if (found > 0) {
            bf_sort_numbers(entering, found);
            merge_into_tail(tail, found, entering);
        }
    }
}

/* Rounded values make single gaps uneven, and missing rows make some double. So the typical gap
 * only counts the steps, and the step is the whole span over that count. */
double bf_tail_step(const bf_tail *tail) {
    if (tail->count < 2) {
        return NAN;
    }
    size_t count = tail->count - 1;
    double gaps[BF_TAIL_SIZE];
    for (size_t i = 0; i < count; i++) {
        gaps[i] = tail->values[i + 1] - tail->values[i];
    }
    bf_sort_numbers(gaps, count);
    double median = gaps[(count - 1) / 2];
    double typical_sum = 0;
    double typical_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (fabs(gaps[i] - median) < 0.4 * median) {
            typical_sum += gaps[i];
            typical_count++;
        }
    }
    double steps = 0;
    for (size_t i = 0; i < count; i++) {
        steps += round(gaps[i] * typical_count / typical_sum);
    }
    return (tail->values[count] - tail->values[0]) / steps;
}

bf_range bf_range_of(size_t count, const double *values) {
    bf_range range = {values[0], values[0]};
    for (size_t i = 1; i < count; i++) {
        range.low = values[i] < range.low ? values[i] : range.low;
        range.high = values[i] > range.high ? values[i] : range.high;
    }
    return range;
}

bf_range bf_range_merge(bf_range a, bf_range b) {
    return (bf_range){fmin(a.low, b.low), fmax(a.high, b.high)};
}

void bf_extents_add(bf_extent *extents, const bf_block *block) {
    for (size_t d = 0; d < block->inputs.columns; d++) {
        const double *column = bf_at(block->inputs, 0, d);
        bf_extent *extent = &extents[d];
        bf_range range = bf_range_of(block->inputs.rows, column);
        extent->range = extent->moments.count == 0 ? range : bf_range_merge(extent->range, range);
        extent->moments = bf_moments_merge(
            extent->moments, bf_moments_of(block->inputs.rows, column, block->values[BF_COUNT]));
    }
}

static bf_status extend(void *context, const bf_block *block, size_t worker, bf_error *error) {
    (void)worker;
    (void)error;
    bf_extents_add(context, block);
    return BF_OK;
}

bf_status bf_rows_extents(bf_rows *rows, bf_arena *arena, bf_extent **extents, bf_error *error) {
    BF_TRY(BF_NEW(arena, *extents, rows->roles->inputs.count, error));
    bf_pass pass = {
        .visit = extend, .context = *extents, .workers = 1, .block_rows = BF_BLOCK_ROWS};
    return bf_rows_scan(rows, &pass, error);
}
