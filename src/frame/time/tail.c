#include "frame/time/tail.h"

#include "frame/statistics.h"

#include <stdlib.h>
#include <string.h>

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
    return bsearch(&value, tail->values, tail->count, sizeof value, bf_compare_numbers) == NULL;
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
