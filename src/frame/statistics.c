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

bf_line bf_line_through(size_t count, const double *x, const double *y) {
    bf_moments along = bf_moments_of(count, x, NULL);
    bf_moments values = bf_moments_of(count, y, NULL);
    double products = 0;
    for (size_t i = 0; i < count; i++) {
        products += (x[i] - along.mean) * (y[i] - values.mean);
    }
    double slope = products / along.squares;
    return (bf_line){slope, slope * products / values.squares};
}

uint64_t bf_target_hash(const bf_block *block) {
    uint64_t hash = 0;
    for (size_t i = 0; i < block->inputs.rows; i++) {
        double value = bf_observed_targets(block)[i] + 0.0; /* turns -0 into 0 */
        uint64_t bits = 0;
        memcpy(&bits, &value, sizeof bits);
        /* A count of 3 hashes as three rows; fractions count in 1024ths. */
        double parts = block->values[BF_COUNT][i] * 1024;
        hash += bf_mix_bits(bits) * (uint64_t)(int64_t)(parts < 0x1p62 ? parts : 0x1p62);
    }
    return hash;
}

int bf_compare_numbers(const void *a, const void *b) {
    double first = *(const double *)a;
    double second = *(const double *)b;
    return (first > second) - (first < second);
}

void bf_sort_numbers(double *values, size_t count) {
    for (size_t i = 1; i < count; i++) {
        if (values[i] < values[i - 1]) {
            qsort(values, count, sizeof *values, bf_compare_numbers);
            return;
        }
    }
}

bf_range bf_range_of(size_t count, const double *values) {
    return bf_simd()->range(count, values);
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
