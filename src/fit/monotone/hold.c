/* Holds a member monotone in rounds. Each searches for places where the mean falls, makes them
 * steps, and finds the least lifts by which all the steps rise. */
#include "fit/monotone/holding.h"

#include "assess/held_out.h"
#include "spec/directions.h"

#include <math.h>

enum {
    /* One input mostly takes under ten rounds. Among several, the last falls go slowly. */
    MOST_ROUNDS = 30,
    PATIENCE = 8, /* rounds without progress */
    ROUGH_ROUNDS = 4,
    MOST_TURNS_OF_TILTING = 8,
    /* Descents are random, so they must find nothing so many times in a row. */
    CLEAN_DESCENTS = 3
};

/* In the target's sds over the range. To tilt by so little does no harm, and saves many rounds. */
static const double GENTLE = 0.02;

/* In the same units. A steeper tilt would do more harm than the falls, so those are left. */
static const double MOST_TILT = 0.5;

/* In the target's sds, along one line. A plateau that must climb so far to clear its own ripples is
 * no longer a fair fit. */
static const double STEEP_CLIMB = 0.2;

/* A tilt is this many times the steepest fall that was found, since a steeper may have been missed.
 */
static const double OVERSHOOT = 1.25;

static bf_status list_axes(bf_holding *h) {
    bf_call *call = h->call;
    const bf_range *ranges = call->model->ranges;
    size_t inputs = bf_own_count(h->member->inputs);
    BF_TRY(BF_NEW(&call->scratch, h->axes, inputs, call->error));
    for (size_t d = 0; d < inputs; d++) {
        if (h->signs[d] != 0 && ranges[d].high > ranges[d].low) {
            BF_TRY(bf_axis_new(call->model, h->member, d, h->signs[d], &call->scratch,
                               &h->axes[h->axis_count++], call->error));
        }
    }
    return BF_OK;
}

static bf_status open_holding(bf_call *call, bf_member *member, bf_holding *h) {
    bf_arena *arena = &call->scratch;
    size_t inputs = bf_own_count(member->inputs);
    bf_moments moments = bf_member_moments(member);
    double scale = bf_moments_scale(moments, false);
    *h = (bf_holding){.call = call,
                      .member = member,
                      .scale = scale,
                      .unit = bf_likelihood_from_scale(&member->likelihood, moments.mean + scale) -
                              bf_likelihood_from_scale(&member->likelihood, moments.mean),
                      .random = bf_random_start(member->spec.seed, BF_STREAM_SUBSAMPLE, 0)};
    BF_TRY(bf_spec_directions(&member->spec, &call->model->roles, &call->model->arena, &h->signs,
                              call->error));
    BF_TRY(bf_points_new(call->model, 2 * (size_t)BF_MOST_STEPS, arena, &h->ends, call->error));
    BF_TRY(BF_NEW(arena, h->lacks, BF_MOST_STEPS, call->error));
    BF_TRY(BF_NEW(arena, h->margins, BF_MOST_STEPS, call->error));
    BF_TRY(
        bf_matrix_new(BF_MOST_STEPS, bf_posterior_count(member), arena, &h->floors, call->error));
    BF_TRY(bf_matrix_new(BF_MOST_STEPS, bf_posterior_count(member), arena, &h->lifts, call->error));
    BF_TRY(BF_NEW(arena, h->contradictions, inputs, call->error));
    BF_TRY(BF_NEW(arena, h->remainders, inputs, call->error));
    BF_TRY(bf_matrix_new(inputs, BF_TILT_COLUMNS, &call->model->arena, &h->tilts, call->error));
    return list_axes(h);
}

static bf_status search_axis(bf_holding *h, const bf_axis *axis, bf_arena *arena) {
    size_t tries = axis->lines > 0 ? 1 : CLEAN_DESCENTS;
    bf_gauge gauge;
    BF_TRY(bf_gauge_new(h, h->member, bf_max(axis->cells + 1, 2 * (size_t)BF_DESCENTS), arena,
                        &gauge));
    h->remainders[axis->input].size = 0;
    while (tries-- > 0 && h->remainders[axis->input].size == 0) {
        BF_TRY(axis->lines > 0 ? bf_scan_lines(&gauge, axis) : bf_descend(&gauge, axis));
    }
    return BF_OK;
}

/* Sets the remainders and the steepest of them, and adds steps where the mean falls. */
static bf_status search(bf_holding *h, bf_arena *arena, double *steepest) {
    *steepest = 0;
    BF_TRY(bf_options_report(h->call->options, "holding the fit monotone", h->call->error));
    for (const bf_axis *axis = h->axes; axis < h->axes + h->axis_count; axis++) {
        BF_TRY(search_axis(h, axis, arena));
        *steepest = fmax(*steepest, h->remainders[axis->input].size);
    }
    return BF_OK;
}

/* Where no function of the model is monotone, later rounds may be worse than earlier ones. */
typedef struct {
    size_t most;
    size_t done;
    size_t best; /* the round whose lifts left the gentlest fall */
    double gentlest;
    bf_lifted_steps steps; /* of that round */
    bool is_over;
} rounds;

static double climb_of(const bf_holding *h) {
    double sum = 0;
    for (size_t k = 0; k < bf_node_count(h->member); k++) {
        for (size_t step = 0; step < h->settled; step++) {
            bool is_lifted = *bf_at(h->lifts, step, k) > 0;
            sum += is_lifted ? bf_node_weight(h->member, k) * *bf_at(h->floors, step, k) : 0;
        }
    }
    return sum / h->scale;
}

static bf_status run_round(bf_holding *h, rounds *r, bf_arena *arena) {
    bf_lifted_steps steps;
    double steepest = 0;
    BF_TRY(bf_copy_lifted_steps(h, &h->call->scratch, &steps));
    BF_TRY(bf_install_steps(h, steps, arena));
    BF_TRY(search(h, arena, &steepest));
    if (r->done++ == 0 || steepest < r->gentlest) {
        *r = (rounds){r->most, r->done, r->done, steepest, steps, false};
        h->climb = climb_of(h);
    }
    r->is_over = bf_step_count(h) == h->settled || r->done == r->most ||
                 r->done == r->best + PATIENCE || (r->done >= PATIENCE && steepest < GENTLE);
    bool has_moved = true;
    if (!r->is_over) {
        BF_TRY(bf_lift_steps(h, &has_moved));
    }
    r->is_over |= !has_moved;
    return BF_OK;
}

/* Gives the member the best lifts, and sets the steepest fall that they leave. */
static bf_status lift_falls(bf_holding *h, size_t most_rounds, double *steepest) {
    rounds r = {.most = most_rounds};
    while (!r.is_over) {
        bf_arena arena = {0};
        bf_status status = run_round(h, &r, &arena);
        for (size_t k = 0; k < bf_posterior_count(h->member); k++) {
            bf_posterior_at(h->member, k)->monotone = NULL; /* it was in the arena */
        }
        bf_arena_free(&arena);
        BF_TRY(status);
    }
    *steepest = r.gentlest;
    return bf_install_steps(h, r.steps, &h->call->model->arena);
}

/* Steepens an axis's tilt beyond its remainder, and tells whether there was one that it could. */
static bool tilt_further(bf_holding *h, const bf_axis *axis) {
    double *slope = bf_at(h->tilts, axis->input, BF_TILT_SLOPE);
    double unit = axis->sign * h->scale / bf_axis_width(axis);
    double size = *slope / unit + OVERSHOOT * h->remainders[axis->input].size;
    if (h->remainders[axis->input].size == 0 || !(size <= MOST_TILT)) {
        return false;
    }
    *slope = size * unit;
    *bf_at(h->tilts, axis->input, BF_TILT_PLACE) = axis->knots[0] + bf_axis_width(axis) / 2;
    return true;
}

/* Adds straight lines that outweigh the falls that are left. */
static bf_status tilt_falls(bf_holding *h) {
    bool has_tilted = true;
    for (size_t turn = 0; has_tilted; turn++) {
        bf_arena arena = {0};
        bf_status status = search(h, &arena, &(double){0});
        bf_arena_free(&arena);
        BF_TRY(status);
        has_tilted = false;
        for (size_t a = 0; turn < MOST_TURNS_OF_TILTING && a < h->axis_count; a++) {
            has_tilted |= tilt_further(h, &h->axes[a]);
        }
    }
    return BF_OK;
}

static bf_status hold_member(bf_holding *h) {
    double steepest = 0;
    for (size_t a = 0; a < h->axis_count; a++) {
        BF_TRY(bf_seek_contradiction(h, &h->axes[a]));
    }
    BF_TRY(lift_falls(h, MOST_ROUNDS, &steepest));
    return steepest > 0 ? tilt_falls(h) : BF_OK;
}

/* The lead's figures of fit were those of its free posterior. */
static bf_status rescore_lead(bf_call *call) {
    bf_member *lead = *call->model->members;
    bf_held_rows held;
    if (lead->monotone->lifts.rows == 0) {
        return BF_OK;
    }
    lead->posterior.r_squared = NAN;
    if (!lead->gp->problem.solver->is_exact && call->model->member_count == 1) {
        BF_TRY(bf_hold_out_rows(call, call->model, NULL, &held));
        lead->gp->held_out = bf_held_out_scores(&held);
    }
    return BF_OK;
}

bf_status bf_hold_monotone(bf_call *call, bool *is_strained) {
    bf_model *model = call->model;
    bf_holding *holdings = NULL;
    *is_strained = false;
    if (!bf_lead(model)->spec.is_monotone) {
        return BF_OK;
    }
    BF_TRY(BF_NEW(&call->scratch, holdings, model->member_count, call->error));
    for (size_t k = 0; k < model->member_count; k++) {
        BF_TRY(open_holding(call, model->members[k], &holdings[k]));
        BF_TRY(hold_member(&holdings[k]));
    }
    *is_strained = holdings->axis_count == 1 && holdings->axes->lines > 0 &&
                   holdings->climb > STEEP_CLIMB * (double)holdings->axes->lines;
    BF_TRY(rescore_lead(call));
    return bf_warn_of_falls(call, holdings, is_strained);
}

bf_status bf_hold_roughly(bf_call *call) {
    bf_holding h;
    BF_TRY(open_holding(call, call->member, &h));
    return lift_falls(&h, ROUGH_ROUNDS, &(double){0});
}
