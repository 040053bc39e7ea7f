#include "base/sort.h"

#include <stdlib.h>
#include <string.h>

enum {
    DIGIT_BITS = 11,
    DIGIT_VALUES = 1 << DIGIT_BITS,
    FEW = 64
};

static const uint64_t SIGN = (uint64_t)1 << 63;

typedef struct {
    uint64_t key;
    size_t index;
} keyed;

uint64_t bf_key_of(double value) {
    uint64_t bits = 0;
    value += 0; /* turns -0 into 0 */
    memcpy(&bits, &value, sizeof bits);
    return (bits & SIGN) != 0 ? ~bits : bits | SIGN;
}

static void insert_in_turn(keyed *items, size_t count) {
    for (size_t i = 1; i < count; i++) {
        keyed item = items[i];
        size_t j = i;
        for (; j > 0 && items[j - 1].key > item.key; j--) {
            items[j] = items[j - 1];
        }
        items[j] = item;
    }
}

/* A radix sort that deals the items out by the leading bits in which their keys differ. */
static void sort_keyed(keyed *items, keyed *spare, size_t count) {
    if (count <= FEW) {
        insert_in_turn(items, count);
        return;
    }
    uint64_t least = UINT64_MAX;
    uint64_t most = 0;
    for (size_t i = 0; i < count; i++) {
        least = items[i].key < least ? items[i].key : least;
        most = items[i].key > most ? items[i].key : most;
    }
    size_t buckets = bf_min(DIGIT_VALUES, count / 4);
    int shift = 0;
    while ((most - least) >> shift >= buckets) {
        shift++;
    }
    size_t ends[DIGIT_VALUES + 1];
    memset(ends, 0, (buckets + 1) * sizeof *ends);
    for (size_t i = 0; i < count; i++) {
        ends[((items[i].key - least) >> shift) + 1]++;
    }
    for (size_t b = 1; b < buckets; b++) {
        ends[b] += ends[b - 1];
    }
    for (size_t i = 0; i < count; i++) {
        spare[ends[(items[i].key - least) >> shift]++] = items[i];
    }
    memcpy(items, spare, count * sizeof *items);
    for (size_t b = 0, start = 0; shift > 0 && b < buckets; start = ends[b++]) {
        sort_keyed(items + start, spare + start, ends[b] - start);
    }
}

bf_status bf_sort_order(const double *values, size_t count, bf_arena *arena, size_t **order,
                        bf_error *error) {
    BF_TRY(BF_NEW(arena, *order, count, error));
    bool is_sorted = true;
    for (size_t i = 0; i < count; i++) {
        (*order)[i] = i;
        is_sorted &= i == 0 || values[i - 1] <= values[i];
    }
    if (is_sorted) {
        return BF_OK;
    }
    bf_arena scratch = {0};
    keyed *items = NULL;
    BF_TRY(BF_NEW(&scratch, items, 2 * count, error));
    for (size_t i = 0; i < count; i++) {
        items[i] = (keyed){bf_key_of(values[i]), i};
    }
    sort_keyed(items, items + count, count);
    for (size_t i = 0; i < count; i++) {
        (*order)[i] = items[i].index;
    }
    bf_arena_free(&scratch);
    return BF_OK;
}

/* Quickselect. The partition has no branch, since no CPU could predict one. */
#define DEFINE_SELECT(name, type)                                                                  \
    static size_t name##_partition(type items[], size_t count, type pivot, bool takes_equal) {     \
        size_t below = 0;                                                                          \
        for (size_t i = 0; i < count; i++) {                                                       \
            type item = items[i];                                                                  \
            items[i] = items[below];                                                               \
            items[below] = item;                                                                   \
            below += takes_equal ? item <= pivot : item < pivot;                                   \
        }                                                                                          \
        return below;                                                                              \
    }                                                                                              \
                                                                                                   \
    static void name(type items[], size_t count, size_t rank) {                                    \
        for (uint64_t luck = count; count > 1;) {                                                  \
            luck = luck * 6364136223846793005U + 1;                                                \
            type pivot = items[(luck >> 32) * count >> 32];                                        \
            size_t below = name##_partition(items, count, pivot, false);                           \
            if (rank < below) {                                                                    \
                count = below;                                                                     \
                continue;                                                                          \
            }                                                                                      \
            below = below > 0 ? below : name##_partition(items, count, pivot, true);               \
            if (rank < below || below == 0) {                                                      \
                return;                                                                            \
            }                                                                                      \
            items += below;                                                                        \
            count -= below;                                                                        \
            rank -= below;                                                                         \
        }                                                                                          \
    }

DEFINE_SELECT(select_keys, uint64_t)
DEFINE_SELECT(select_numbers, double)

void bf_select_key(uint64_t *keys, size_t count, size_t rank) {
    select_keys(keys, count, rank);
}

double bf_select_number(double *values, size_t count, size_t rank) {
    select_numbers(values, count, rank);
    return values[rank];
}
