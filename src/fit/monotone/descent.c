/* Finds falls among endless lines. Each descent starts at a cell of some line, and keeps any random
 * move within the inputs' ranges that lowers the slope there. */
#include "fit/monotone/holding.h"

#include <math.h>
#include <string.h>

enum {
    MOVES = 24
};

/* In ranges: the sd of the first move and of the last. The first often end on a face or in a
 * corner, where the rows are fewest and falls most common. */
static const double FIRST_REACH = 0.7;
static const double LAST_REACH = 0.03;

/* So many of the inputs change in a move, on average. */
static const double INPUTS_MOVED = 2;

typedef struct {
    double *setting;
    size_t cell;
    double slope;
} place;

typedef struct {
    bf_gauge *gauge;
    const bf_axis *axis;
    bf_random *random;
    double chance; /* that a move changes an input */
    place best[BF_DESCENTS];
    place tried[BF_DESCENTS];
} descents;

/* Half start at the rows' settings, and half anywhere. */
static void start(const descents *all, size_t index, place *p) {
    const bf_axis *axis = all->axis;
    bf_usual_setting(axis, all->random, p->setting);
    for (size_t d = 0; index % 2 == 1 && d < bf_setting_size(axis); d++) {
        p->setting[d] = bf_random_value(axis, d, all->random);
    }
    p->cell = index * axis->cells / BF_DESCENTS;
}

static double moved(double value, bf_range range, double reach, bf_random *random) {
    value += reach * (range.high - range.low) * bf_random_normal(random);
    return fmin(range.high, fmax(range.low, value));
}

static void move(const descents *all, const place *from, double reach, place *to) {
    const bf_axis *axis = all->axis;
    memcpy(to->setting, from->setting, bf_setting_size(axis) * sizeof(double));
    to->cell = from->cell;
    for (size_t d = 0; d < bf_setting_size(axis); d++) {
        if (bf_random_uniform(all->random) > all->chance) {
            continue;
        }
        if (d == axis->input) {
            bf_range cells = {0, (double)(axis->cells - 1)};
            to->cell = (size_t)round(moved((double)from->cell, cells, reach, all->random));
        } else if (axis->member->inputs->items[d].type == BF_COLUMN_CATEGORY) {
            to->setting[d] = bf_random_value(axis, d, all->random);
        } else {
            to->setting[d] = moved(from->setting[d], axis->ranges[d], reach, all->random);
        }
    }
}

/* Measures the places that are tried, and keeps the lower ones. */
static bf_status keep_lower(descents *all) {
    const bf_axis *axis = all->axis;
    all->gauge->points.inputs.rows = 0;
    for (const place *p = all->tried; p < all->tried + BF_DESCENTS; p++) {
        bf_add_step(axis, p->setting, (bf_range){axis->knots[p->cell], axis->knots[p->cell + 1]},
                    &all->gauge->points);
    }
    BF_TRY(bf_gauge_run(all->gauge));
    for (size_t k = 0; k < BF_DESCENTS; k++) {
        place tried = all->tried[k];
        tried.slope = bf_gauge_slope(all->gauge, axis, 2 * k);
        if (tried.slope < all->best[k].slope) {
            all->tried[k] = all->best[k];
            all->best[k] = tried;
        }
    }
    return BF_OK;
}

bf_status bf_descend(bf_gauge *gauge, const bf_axis *axis) {
    size_t size = bf_setting_size(axis);
    descents all = {.gauge = gauge,
                    .axis = axis,
                    .random = &gauge->holding->random,
                    .chance = INPUTS_MOVED / (double)(size + 1)};
    double *settings = NULL;
    BF_TRY(BF_NEW(gauge->arena, settings, 2 * size * BF_DESCENTS, gauge->holding->call->error));
    for (size_t k = 0; k < BF_DESCENTS; k++) {
        all.best[k] = (place){.setting = settings + 2 * k * size, .slope = INFINITY};
        all.tried[k].setting = all.best[k].setting + size;
        start(&all, k, &all.tried[k]);
    }
    BF_TRY(keep_lower(&all));
    for (size_t turn = 0; turn < MOVES; turn++) {
        double reach = FIRST_REACH * pow(LAST_REACH / FIRST_REACH, (double)turn / (MOVES - 1));
        for (size_t k = 0; k < BF_DESCENTS; k++) {
            move(&all, &all.best[k], reach, &all.tried[k]);
        }
        BF_TRY(keep_lower(&all));
    }
    for (const place *p = all.best; p < all.best + BF_DESCENTS; p++) {
        if (p->slope < 0) {
            bf_note_fall(gauge, axis, p->setting, p->cell, p->slope);
        }
    }
    return BF_OK;
}
