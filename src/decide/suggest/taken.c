/* Each point has a key, which is a weighted sum of its places. Points that are near each other have
 * near keys, so a search looks at only a few. */
#include "decide/suggest/space.h"

#include "base/sort.h"

#include <string.h>

/* Returns the key. An input with separate values keeps its value as its place. */
static double find_places(const bf_space *space, const double *point, double *places) {
    double key = 0;
    for (size_t j = 0; j < space->count; j++) {
        const bf_dimension *d = &space->dimensions[j];
        double place = bf_place_of(d, point[j]);
        places[j] = bf_is_continuous(d) ? place : point[j];
        key += place / sqrt((double)j + 2); /* few such sums coincide on a lattice */
    }
    return key;
}

bf_status bf_taken_new(bf_call *call, const bf_space *space, bf_matrix points, size_t more,
                       double radius, bf_taken *taken) {
    size_t *order = NULL;
    *taken = (bf_taken){.space = space, .radius = radius};
    BF_TRY(bf_matrix_new(space->count, points.columns + more, &call->scratch, &taken->places,
                         call->error));
    BF_TRY(BF_NEW(&call->scratch, taken->keys, points.columns + more, call->error));
    BF_TRY(BF_NEW(&call->scratch, taken->own, space->count, call->error));
    for (size_t i = 0; i < points.columns; i++) {
        taken->keys[i] = find_places(space, bf_at(points, 0, i), taken->own);
    }
    BF_TRY(bf_sort_order(taken->keys, points.columns, &call->scratch, &order, call->error));
    for (size_t i = 0; i < points.columns; i++) {
        taken->keys[i] = find_places(space, bf_at(points, 0, order[i]), bf_at(taken->places, 0, i));
    }
    taken->places.columns = points.columns;
    return BF_OK;
}

/* Counts the keys that are less than this one. */
static size_t rank_of(const bf_taken *taken, double key) {
    size_t rank = 0;
    for (size_t end = taken->places.columns; rank < end;) {
        size_t middle = rank + (end - rank) / 2;
        if (taken->keys[middle] < key) {
            rank = middle + 1;
        } else {
            end = middle;
        }
    }
    return rank;
}

void bf_taken_add(bf_taken *taken, const double *point) {
    double key = find_places(taken->space, point, taken->own);
    size_t rank = rank_of(taken, key);
    size_t later = taken->places.columns++ - rank;
    memmove(taken->keys + rank + 1, taken->keys + rank, later * sizeof key);
    memmove(bf_at(taken->places, 0, rank + 1), bf_at(taken->places, 0, rank),
            later * taken->places.stride * sizeof key);
    taken->keys[rank] = key;
    memcpy(bf_at(taken->places, 0, rank), taken->own, taken->places.rows * sizeof key);
}

static bool is_near(const bf_taken *taken, const double *places) {
    for (size_t j = 0; j < taken->places.rows; j++) {
        double radius = bf_is_continuous(&taken->space->dimensions[j]) ? taken->radius : 0;
        if (fabs(places[j] - taken->own[j]) > radius) {
            return false;
        }
    }
    return true;
}

bool bf_is_taken(const bf_taken *taken, const double *point) {
    if (taken->places.columns == 0) {
        return false;
    }
    double key = find_places(taken->space, point, taken->own);
    double reach =
        taken->radius * 2 * sqrt((double)taken->places.rows); /* above the weights' sum */
    for (size_t i = rank_of(taken, key - reach);
         i < taken->places.columns && taken->keys[i] <= key + reach; i++) {
        if (is_near(taken, bf_at(taken->places, 0, i))) {
            return true;
        }
    }
    return false;
}
