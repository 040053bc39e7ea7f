#include "decide/suggest/space.h"

#include "base/quasi_random.h"

#include <string.h>

/* Up to so many settings are all scored, which takes about as long as a search among them. */
static const double MOST_LISTED = 8192;

static double setting_count(const bf_space *space) {
    double count = 1;
    for (size_t j = 0; j < space->count; j++) {
        count *= bf_value_count(&space->dimensions[j]);
    }
    return count;
}

/* Returns the place for the pool's next point, which has the base's cells. */
static double *next_point(const bf_space *space, const bf_pool *pool) {
    return memcpy(bf_at(pool->points, 0, pool->points.columns), space->base,
                  pool->points.rows * sizeof(double));
}

static void list_settings(const bf_space *space, size_t count, bf_pool *pool) {
    for (size_t index = 0; index < count; index++) {
        double *point = next_point(space, pool);
        for (size_t j = space->count, rest = index; j-- > 0;) {
            const bf_dimension *d = &space->dimensions[j];
            size_t values = (size_t)bf_value_count(d);
            point[j] = d->choices != NULL ? d->choices[rest % values]
                                          : d->range.low + (double)(rest % values);
            rest /= values;
        }
        pool->points.columns += bf_is_allowed(space, point);
    }
}

/* Points that were outside the constraints land on their edges. Moving some part of the way to an
 * earlier one fills the inside. */
static void move_inward(const bf_space *space, const bf_pool *pool, bf_random *random,
                        double *point) {
    size_t earlier = (size_t)(bf_random_uniform(random) * (double)pool->points.columns);
    double share = bf_random_uniform(random);
    for (size_t j = 0; j < space->count; j++) {
        bool is_constrained = false;
        for (size_t k = 0; k < space->constraint_count; k++) {
            is_constrained |= space->constraints[k].weights[j] != 0;
        }
        point[j] += is_constrained ? share * (*bf_at(pool->points, j, earlier) - point[j]) : 0;
    }
}

static bf_status spread_settings(bf_call *call, const bf_space *space, size_t count,
                                 bf_random *random, bf_pool *pool) {
    double *shares = NULL;
    BF_TRY(BF_NEW(&call->scratch, shares, count * space->count, call->error));
    bf_quasi_random_points(random, count, space->count, shares);
    for (size_t i = 0; i < count; i++) {
        double *point = next_point(space, pool);
        for (size_t j = 0; j < space->count; j++) {
            point[j] = bf_value_for_share(&space->dimensions[j], shares[i * space->count + j]);
        }
        bool is_kept = bf_is_allowed(space, point);
        if (!is_kept && bf_settle(space, point, SIZE_MAX, false) && pool->points.columns > 0 &&
            bf_random_uniform(random) < 0.5) {
            move_inward(space, pool, random, point);
        }
        pool->points.columns +=
            space->constraint_count == 0 || bf_settle(space, point, SIZE_MAX, false);
    }
    return BF_OK;
}

bf_status bf_make_pool(bf_call *call, const bf_space *space, size_t count, bf_random *random,
                       bf_pool *pool) {
    double settings = setting_count(space);
    *pool = (bf_pool){.is_whole = settings <= fmax(MOST_LISTED, (double)count)};
    count = pool->is_whole ? (size_t)settings : count;
    BF_TRY(bf_matrix_new(bf_cell_count(space->roles), count, &call->scratch, &pool->points,
                         call->error));
    pool->points.columns = 0;
    if (pool->is_whole) {
        list_settings(space, count, pool);
    } else {
        BF_TRY(spread_settings(call, space, count, random, pool));
    }
    if (pool->points.columns > 0) {
        return BF_OK;
    }
    return BF_FAIL(call->error, BF_ERROR_USAGE,
                   "%s meets --constraint with the whole numbers and the listed values that the "
                   "inputs may take",
                   pool->is_whole ? "no setting" : "no setting could be found that");
}

bf_status bf_pool_of_candidates(bf_call *call, const bf_space *space, bf_matrix candidates,
                                bf_pool *pool) {
    *pool = (bf_pool){.points = bf_columns(candidates, 0, 0), .is_whole = true};
    BF_TRY(BF_NEW(&call->scratch, pool->rows, candidates.columns, call->error));
    for (size_t i = 0; i < candidates.columns; i++) {
        if (bf_is_allowed(space, bf_at(candidates, 0, i))) {
            memmove(bf_at(candidates, 0, pool->points.columns), bf_at(candidates, 0, i),
                    candidates.rows * sizeof(double));
            pool->rows[pool->points.columns++] = i;
        }
    }
    if (pool->points.columns > 0) {
        return BF_OK;
    }
    return BF_FAIL(call->error, BF_ERROR_DATA,
                   "none of the %zu candidates has every input and meets any --bounds, --integer, "
                   "--at and --constraint",
                   candidates.columns);
}
