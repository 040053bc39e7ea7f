/* A first design. It minimises the sum, over pairs of runs, of the product over the inputs of their
 * inverse squared distances (the maximum projection criterion of Joseph, Gul and Ba, 2015). So the
 * runs are spread in the whole space, and along each input too, in case few of those matter.
 *
 * In a plain box it is a Latin hypercube, improved by swaps. Elsewhere runs come from the pool. */
#include "decide/suggest/suggest.h"

#include <string.h>

enum {
    SWAPS_PER_CELL = 100, /* so that in a small design each pair is tried many times */
    EXCHANGE_PASSES = 4
};

/* Factors of the criterion to compute for swaps, which takes about a fifth of a second. */
static const double SWAP_BUDGET = 1e8;

/* The distance that counts as 1, so that a product over many inputs stays in range. */
static const double USUAL_DISTANCE = 0.25;

typedef struct {
    bf_campaign *c;
    bf_matrix places; /* of the open runs, and then of those being chosen */
    double *softness; /* by input: added to each distance, since equal values are unavoidable */
} design;

static void find_places(const bf_space *space, const double *point, double *places) {
    for (size_t j = 0; j < space->count; j++) {
        const bf_dimension *d = &space->dimensions[j];
        places[j] = d->is_category ? point[j] : bf_place_of(d, point[j]);
    }
}

static double crowding_of(const design *d, const double *a, const double *b) {
    double distances = 1;
    for (size_t j = 0; j < d->places.rows; j++) {
        double distance = fabs(a[j] - b[j]);
        distances *= ((distance < 1 ? distance : 1) + d->softness[j]) / USUAL_DISTANCE;
    }
    return 1 / (distances * distances);
}

/* Sums the crowding of some places by all the runs but one. */
static double crowding_at(const design *d, const double *places, size_t left_out) {
    double sum = 0;
    for (size_t i = 0; i < d->places.columns; i++) {
        sum += i != left_out ? crowding_of(d, places, bf_at(d->places, 0, i)) : 0;
    }
    return sum;
}

static size_t random_run(const design *d, size_t count) {
    return d->c->first_chosen + (size_t)(bf_random_uniform(&d->c->random) * (double)count);
}

static void swap_cells(const design *d, size_t j, size_t a, size_t b) {
    const bf_matrix both[] = {d->places, d->c->open};
    for (size_t k = 0; k < BF_LENGTH(both); k++) {
        double kept = *bf_at(both[k], j, a);
        *bf_at(both[k], j, a) = *bf_at(both[k], j, b);
        *bf_at(both[k], j, b) = kept;
    }
}

/* The ends of each range are among the runs, so that a model of them has the same ranges. */
static void make_hypercube(design *d) {
    bf_campaign *c = d->c;
    for (size_t i = 0; i < c->wanted; i++) {
        double *point = bf_at(c->open, 0, c->open.columns++);
        memcpy(point, c->space.base, c->open.rows * sizeof *point);
        for (size_t j = 0; j < c->space.count; j++) {
            const bf_dimension *one = &c->space.dimensions[j];
            bool has_ends = c->wanted > 1 && bf_value_count(one) > (double)c->wanted;
            point[j] = bf_value_for_share(one, has_ends ? (double)i / (double)(c->wanted - 1)
                                                        : ((double)i + 0.5) / (double)c->wanted);
        }
        bf_settle(&c->space, point, SIZE_MAX, true);
        find_places(&c->space, point, bf_at(d->places, 0, d->places.columns++));
        for (size_t j = 0; j < c->space.count; j++) {
            swap_cells(d, j, c->first_chosen + i, random_run(d, i + 1));
        }
    }
}

static double crowding_of_two(const design *d, size_t a, size_t b) {
    return crowding_at(d, bf_at(d->places, 0, a), a) + crowding_at(d, bf_at(d->places, 0, b), b);
}

static void improve_by_swaps(const design *d) {
    size_t runs = d->c->wanted;
    double cells = (double)(d->places.columns * d->places.rows);
    size_t swaps = (size_t)fmin(SWAPS_PER_CELL * cells, SWAP_BUDGET / (4 * cells));
    for (size_t k = 0; k < swaps; k++) {
        size_t a = random_run(d, runs);
        size_t b = random_run(d, runs);
        double before = crowding_of_two(d, a, b);
        swap_cells(d, k % d->places.rows, a, b);
        if (crowding_of_two(d, a, b) > before) {
            swap_cells(d, k % d->places.rows, a, b);
        }
    }
}

/* The pool's distinct free settings, and how much the runs crowd each. */
typedef struct {
    bf_matrix places;
    size_t *sources; /* in the pool */
    double *crowding;
    bool *is_used;
} choices;

static bf_status list_choices(design *d, choices *all) {
    bf_campaign *c = d->c;
    bf_call *call = c->call;
    size_t count = c->pool.points.columns;
    bf_taken listed;
    BF_TRY(bf_taken_new(call, &c->space, c->open, count, c->near_done.radius, &listed));
    BF_TRY(bf_matrix_new(c->space.count, count, &call->scratch, &all->places, call->error));
    BF_TRY(BF_NEW(&call->scratch, all->sources, count, call->error));
    BF_TRY(BF_NEW(&call->scratch, all->crowding, count, call->error));
    BF_TRY(BF_NEW(&call->scratch, all->is_used, count, call->error));
    all->places.columns = 0;
    for (size_t i = 0; i < count; i++) {
        double *point = bf_at(c->pool.points, 0, i);
        if ((c->pool.is_whole || bf_settle(&c->space, point, SIZE_MAX, true)) &&
            !bf_is_taken(&listed, point)) {
            size_t k = all->places.columns++;
            bf_taken_add(&listed, point);
            find_places(&c->space, point, bf_at(all->places, 0, k));
            all->sources[k] = i;
            all->crowding[k] = crowding_at(d, bf_at(all->places, 0, k), SIZE_MAX);
        }
    }
    return all->places.columns >= c->wanted ? BF_OK
                                            : bf_fail_for_want_of_settings(c, all->places.columns);
}

static void set_use(const design *d, choices *all, size_t choice, bool is_used) {
    all->is_used[choice] = is_used;
    for (size_t k = 0; k < all->places.columns; k++) {
        double crowding = crowding_of(d, bf_at(all->places, 0, k), bf_at(all->places, 0, choice));
        all->crowding[k] += k == choice ? 0 : is_used ? crowding : -crowding;
    }
}

/* The search starts at a random place, which decides ties. */
static size_t least_crowded(const design *d, const choices *all) {
    size_t count = all->places.columns;
    size_t start = (size_t)(bf_random_uniform(&d->c->random) * (double)count);
    size_t best = SIZE_MAX;
    for (size_t step = 0; step < count; step++) {
        size_t k = (start + step) % count;
        if (!all->is_used[k] && (best == SIZE_MAX || all->crowding[k] < all->crowding[best])) {
            best = k;
        }
    }
    return best;
}

/* The first pass adds each run where there is most room, and the others move each there. */
static bf_status choose_from_pool(design *d) {
    bf_campaign *c = d->c;
    choices all;
    size_t *chosen = NULL;
    BF_TRY(list_choices(d, &all));
    BF_TRY(BF_NEW(&c->call->scratch, chosen, c->wanted, c->call->error));
    for (size_t pass = 0; pass <= EXCHANGE_PASSES; pass++) {
        for (size_t i = 0; i < c->wanted; i++) {
            BF_TRY(bf_options_report(c->call->options, "spreading the runs", c->call->error));
            if (pass > 0) {
                set_use(d, &all, chosen[i], false);
            }
            chosen[i] = least_crowded(d, &all);
            set_use(d, &all, chosen[i], true);
        }
    }
    for (size_t i = 0; i < c->wanted; i++) {
        size_t source = all.sources[chosen[i]];
        bf_choose_run(c, bf_at(c->pool.points, 0, source), source);
    }
    return BF_OK;
}

bf_status bf_make_design(bf_campaign *c) {
    bf_call *call = c->call;
    design d = {.c = c};
    bool has_enough_values = false; /* along one input, so that no two runs can be the same */
    BF_TRY(bf_matrix_new(c->space.count, c->open.columns + c->wanted, &call->scratch, &d.places,
                         call->error));
    BF_TRY(BF_NEW(&call->scratch, d.softness, c->space.count, call->error));
    for (size_t j = 0; j < c->space.count; j++) {
        const bf_dimension *one = &c->space.dimensions[j];
        d.softness[j] = 1 / fmin(bf_value_count(one), (double)(4 * d.places.columns));
        has_enough_values |= bf_is_continuous(one) ||
                             (isnan(one->origin) && bf_value_count(one) >= (double)c->wanted);
    }
    for (d.places.columns = 0; d.places.columns < c->open.columns; d.places.columns++) {
        find_places(&c->space, bf_at(c->open, 0, d.places.columns),
                    bf_at(d.places, 0, d.places.columns));
    }
    if (c->pool.rows != NULL || c->space.constraint_count > 0 || c->open.columns > 0 ||
        !has_enough_values) {
        return choose_from_pool(&d);
    }
    make_hypercube(&d);
    improve_by_swaps(&d);
    return BF_OK;
}
