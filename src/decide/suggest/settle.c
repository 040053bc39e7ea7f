/* Finds the nearest setting that meets the constraints, with each input measured by its range.
 *
 * That setting is the point, pushed along each constraint's weights by some multiplier, and then
 * clipped to the ranges. Each multiplier is solved for in turn until all the constraints hold
 * (Hildreth's method). Inputs with separate values are then fixed one by one at the nearest that
 * leaves the others a solution. */
#include "decide/suggest/space.h"

#include <float.h>
#include <string.h>

enum {
    USUAL_SWEEPS = 300,
    SWEEPS_TO_BE_SURE = 100000 /* before constraints are called contradictory */
};

/* Of a constraint's largest terms: by how much it may be missed, in a setting that is made here and
 * in one from a list, whose numbers may be rounded. */
static const double OWN_SLACK = 1e-12;
static const double LISTED_SLACK = 1e-6;

/* The arrays are parts of the space's room for work. */
typedef struct {
    const bf_space *space;
    double *low; /* by input; a fixed one has both ends at its value */
    double *high;
    double *pushed; /* the point before it is clipped */
    double *multipliers;
} projection;

static projection open_projection(const bf_space *space) {
    size_t count = space->count;
    projection p = {space, space->work, space->work + count, space->work + 2 * count,
                    space->work + 3 * count};
    for (size_t j = 0; j < count; j++) {
        p.low[j] = space->dimensions[j].range.low;
        p.high[j] = space->dimensions[j].range.high;
    }
    return p;
}

static double clipped(const projection *p, size_t j) {
    return fmax(p->low[j], fmin(p->pushed[j], p->high[j]));
}

static double size_of(const bf_space *space, const bf_constraint *c) {
    double size = 0;
    for (size_t j = 0; j < space->count; j++) {
        bf_range range = space->dimensions[j].range;
        size += fabs(c->weights[j]) * fmax(fabs(range.low), fabs(range.high));
    }
    return size;
}

static double excess_of(const projection *p, const bf_constraint *c) {
    double excess = -c->bound;
    for (size_t j = 0; j < p->space->count; j++) {
        excess += c->weights[j] * clipped(p, j);
    }
    return excess;
}

/* Returns how fast input j moves as the constraint's multiplier grows. */
static double speed_of(const projection *p, const bf_constraint *c, size_t j) {
    bf_range range = p->space->dimensions[j].range;
    return p->low[j] < p->high[j] ? -c->weights[j] * pow(range.high - range.low, 2) : 0;
}

/* For a multiplier that changes in that direction, gives how fast the excess shrinks, and returns
 * how far it can go before some input meets or leaves an end of its range. */
static double next_bend(const projection *p, const bf_constraint *c, double direction,
                        double *rate) {
    double reach = INFINITY;
    *rate = 0;
    for (size_t j = 0; j < p->space->count; j++) {
        double speed = direction * speed_of(p, c, j);
        double to_entry = ((speed > 0 ? p->low[j] : p->high[j]) - p->pushed[j]) / speed;
        double to_exit = ((speed > 0 ? p->high[j] : p->low[j]) - p->pushed[j]) / speed;
        double near = 4 * DBL_EPSILON * (fabs(p->low[j]) + fabs(p->high[j])) / fabs(speed);
        if (speed != 0 && to_exit > near) {
            *rate += to_entry > near ? 0 : fabs(speed * c->weights[j]);
            reach = fmin(reach, to_entry > near ? to_entry : to_exit);
        }
    }
    return reach;
}

/* Solves for one multiplier, from bend to bend. Returns -1 if none meets the constraint, 0 if the
 * present one does, and else 1. */
static int solve_multiplier(const projection *p, size_t index) {
    const bf_constraint *c = &p->space->constraints[index];
    double slack = OWN_SLACK * size_of(p->space, c);
    double *multiplier = &p->multipliers[index];
    for (size_t step = 0; step <= 4 * p->space->count; step++) {
        double excess = excess_of(p, c);
        bool is_loose = !c->is_equality && excess < 0;
        if (fabs(excess) <= slack || (is_loose && *multiplier <= 0)) {
            return step > 0;
        }
        double rate = 0;
        double reach = next_bend(p, c, copysign(1, excess), &rate);
        double change = fmin(fmin(reach, fabs(excess) / rate), is_loose ? *multiplier : INFINITY);
        if (isinf(change)) {
            return -1;
        }
        change = copysign(change, excess);
        *multiplier += change;
        for (size_t j = 0; j < p->space->count; j++) {
            p->pushed[j] += change * speed_of(p, c, j);
        }
    }
    return 1;
}

/* Leaves the point as it is if that fails. */
static bool project(const projection *p, double *point, size_t most_sweeps) {
    const bf_space *space = p->space;
    memcpy(p->pushed, point, space->count * sizeof *point);
    memset(p->multipliers, 0, space->constraint_count * sizeof *point);
    for (size_t sweep = 0, changes = 1; changes > 0; sweep++) {
        changes = 0;
        for (size_t k = 0; k < space->constraint_count; k++) {
            int outcome = solve_multiplier(p, k);
            if (outcome < 0 || sweep == most_sweeps) {
                return false;
            }
            changes += (size_t)outcome;
        }
    }
    for (size_t j = 0; j < space->count; j++) {
        point[j] = clipped(p, j);
    }
    return true;
}

/* Fixes input j at the nearer of the two values beside it, or else at the farther. */
static bool fix_input(const projection *p, double *point, size_t j) {
    const bf_dimension *d = &p->space->dimensions[j];
    bf_range before = {p->low[j], p->high[j]};
    double below = bf_allowed_value(d, point[j], -1);
    double above = bf_allowed_value(d, point[j], 1);
    bool is_nearer_above = isnan(below) || above - point[j] < point[j] - below;
    for (int attempt = 0; attempt < 2; attempt++) {
        p->low[j] = p->high[j] = is_nearer_above == (attempt == 0) ? above : below;
        if (p->space->constraint_count == 0) {
            point[j] = p->low[j];
            return true;
        }
        if (!isnan(p->low[j]) && project(p, point, USUAL_SWEEPS)) {
            return true;
        }
    }
    p->low[j] = before.low;
    p->high[j] = before.high;
    return false;
}

bool bf_settle(const bf_space *space, double *point, size_t kept, bool rounds) {
    projection p = open_projection(space);
    if (kept != SIZE_MAX) {
        p.low[kept] = p.high[kept] = point[kept];
    }
    bool is_settled = project(&p, point, USUAL_SWEEPS);
    for (size_t j = 0; is_settled && j < space->count; j++) {
        is_settled = bf_is_continuous(&space->dimensions[j]) || fix_input(&p, point, j);
    }
    for (size_t j = 0; is_settled && rounds && j < space->count; j++) {
        if (bf_is_continuous(&space->dimensions[j])) {
            fix_input(&p, point, j);
        }
    }
    return is_settled;
}

static bool has_value(const bf_dimension *d, double value) {
    bool is_within = d->choices != NULL ? bf_allowed_value(d, value, 1) == value
                                        : value >= d->range.low && value <= d->range.high;
    return (is_within || !d->is_given) && (!d->is_integer || value == floor(value));
}

bool bf_is_allowed(const bf_space *space, const double *point) {
    bool is_allowed = bf_first_open_input(space->roles, point) == SIZE_MAX;
    for (size_t j = 0; is_allowed && j < space->count; j++) {
        is_allowed = has_value(&space->dimensions[j], point[j]);
    }
    for (size_t k = 0; is_allowed && k < space->constraint_count; k++) {
        const bf_constraint *c = &space->constraints[k];
        double excess = bf_simd()->dot(space->count, c->weights, point) - c->bound;
        is_allowed = (c->is_equality ? fabs(excess) : excess) <= LISTED_SLACK * size_of(space, c);
    }
    return is_allowed;
}

static bool has_solution(const bf_space *space, double *point) {
    projection p = open_projection(space);
    for (size_t j = 0; j < space->count; j++) {
        point[j] = bf_value_at(&space->dimensions[j], 0.5);
    }
    return project(&p, point, SWEEPS_TO_BE_SURE);
}

bf_status bf_prepare_space(bf_call *call, bf_space *space) {
    double *point = NULL;
    BF_TRY(BF_NEW(&call->scratch, space->work, 3 * space->count + space->constraint_count,
                  call->error));
    BF_TRY(BF_NEW(&call->scratch, point, space->count, call->error));
    for (size_t k = 0; k < space->constraint_count; k++) {
        bf_space part = *space;
        part.constraint_count = k + 1;
        if (has_solution(&part, point)) {
            continue;
        }
        part.constraints += k;
        part.constraint_count = 1;
        return BF_FAIL(call->error, BF_ERROR_USAGE,
                       "no setting within the inputs' ranges meets --constraint '%.120s'%s",
                       part.constraints->text,
                       has_solution(&part, point) ? " together with those before it"
                                                  : "; --bounds sets the ranges");
    }
    return BF_OK;
}
