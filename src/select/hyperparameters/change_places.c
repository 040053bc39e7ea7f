#include "select/hyperparameters/change_places.h"

#include "base/sort.h"
#include "frame/statistics.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    double x;
    double y;
} pair;

static int by_position(const void *a, const void *b) {
    int order = bf_compare_numbers(&((const pair *)a)->x, &((const pair *)b)->x);
    return order != 0 ? order : bf_compare_numbers(&((const pair *)a)->y, &((const pair *)b)->y);
}

/* Returns the number of values before the split at which the two means differ most surely. */
static size_t best_split(const pair *points, size_t count) {
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        total += points[i].y;
    }
    size_t best = 1;
    double highest = 0;
    double before = 0;
    for (size_t i = 1; i < count; i++) {
        before += points[i - 1].y - total / (double)count;
        double strength = before * before / ((double)i * (double)(count - i) + (double)count);
        best = strength > highest ? i : best;
        highest = fmax(highest, strength);
    }
    return best;
}

bf_status bf_find_places(const bf_sites *sites, size_t column, bf_arena *scratch,
                         double places[BF_PLACE_COUNT], bf_error *error) {
    size_t count = sites->all.rows;
    pair *points = NULL;
    BF_TRY(BF_NEW(scratch, points, count, error));
    for (size_t i = 0; i < count; i++) {
        points[i] = (pair){*bf_at(sites->inputs, i, column), sites->residual[i]};
    }
    qsort(points, count, sizeof *points, by_position);
    size_t splits[BF_PLACE_COUNT] = {best_split(points, count), 0, 0, count / 3, 2 * count / 3};
    for (size_t i = count; i-- > 1;) {
        points[i].y = sqrt(fabs(points[i].y - points[i - 1].y));
        splits[2] = splits[2] == 0 || points[i].y > points[splits[2]].y ? i : splits[2];
    }
    splits[1] = 1 + best_split(points + 1, count - 1);
    for (size_t k = 0; k < BF_PLACE_COUNT; k++) {
        size_t after = bf_min(splits[k], count - 1);
        places[k] = (points[after - (after > 0)].x + points[after].x) / 2;
    }
    return BF_OK;
}
