/* Holds a member monotone in rounds. Each searches for places where the mean falls, makes them
 * steps, and finds the least lifts by which all the steps rise. */
#include "fit/monotone/holding.h"

#include "spec/directions.h"

enum {
    /* One input mostly takes under ten rounds. Among several, the last falls go slowly. */
    MOST_ROUNDS = 30,
    PATIENCE = 8, /* rounds without progress */
    ROUGH_ROUNDS = 4,
    MOST_TILTS = 8,
    /* Descents are random, so they must find nothing so many times in a row. */
    CLEAN_DESCENTS = 3
};

/* In the target's sds over the range. To tilt by so little does no harm, and saves many rounds. */
static const double GENTLE = 0.02;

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
    BF_TRY(BF_NEW(arena, h->floors, BF_MOST_STEPS, call->error));
    BF_TRY(BF_NEW(arena, h->margins, BF_MOST_STEPS, call->error));
    BF_TRY(BF_NEW(arena, h->lifts, BF_MOST_STEPS, call->error));
    BF_TRY(BF_NEW(arena, h->contradictions, inputs, call->error));
    BF_TRY(BF_NEW(arena, h->remainders, inputs, call->error));
    BF_TRY(bf_matrix_new(inputs, BF_TILT_COLUMNS, &call->model->arena, &h->tilts, call->error));
    return list_axes(h);
}

static bf_status search_axis(bf_holding *h, const bf_axis *axis, bf_arena *arena) {
    size_t tries = axis->lines > 0 ? 1 : CLEAN_DESCENTS;
    bf_gauge gauge;
    BF_TRY(bf_gauge_new(h, bf_max(axis->cells + 1, 2 * (size_t)BF_DESCENTS), arena, &gauge));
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
    bf_monotone lifts; /* of that round */
    bool is_over;
} rounds;

static bf_status run_round(bf_holding *h, rounds *r, bf_arena *arena) {
    bf_monotone lifts;
    double steepest = 0;
    BF_TRY(bf_keep_lifts(h, &h->call->scratch, &lifts));
    BF_TRY(bf_install_lifts(h, &lifts, arena));
    BF_TRY(search(h, arena, &steepest));
    if (r->done++ == 0 || steepest < r->gentlest) {
        *r = (rounds){r->most, r->done, r->done, steepest, lifts, false};
    }
    r->is_over = bf_step_count(h) == h->settled || r->done == r->most ||
                 r->done == r->best + PATIENCE || (r->done >= PATIENCE && steepest < GENTLE);
    bool has_moved = true;
    if (!r->is_over) {
        BF_TRY(bf_lift_steps(h, arena, &has_moved));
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
    return bf_install_lifts(h, &r.lifts, &h->call->model->arena);
}

/* Adds a straight line that outweighs the falls that are left. */
static bf_status tilt_falls(bf_holding *h, double steepest) {
    for (size_t turn = 0; steepest > 0; turn++) {
        bf_arena arena = {0};
        bf_status status = search(h, &arena, &steepest);
        bf_arena_free(&arena);
        BF_TRY(status);
        if (turn == MOST_TILTS) {
            break;
        }
        for (const bf_axis *axis = h->axes; axis < h->axes + h->axis_count; axis++) {
            bf_range range = axis->ranges[axis->input];
            double rise = OVERSHOOT * h->remainders[axis->input].size * h->scale;
            *bf_at(h->tilts, axis->input, BF_TILT_SLOPE) +=
                axis->sign * rise / (range.high - range.low);
            *bf_at(h->tilts, axis->input, BF_TILT_PLACE) = (range.low + range.high) / 2;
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
    return tilt_falls(h, steepest);
}

bf_status bf_hold_monotone(bf_call *call) {
    bf_model *model = call->model;
    bf_holding *holdings = NULL;
    if (!bf_lead(model)->spec.is_monotone) {
        return BF_OK;
    }
    BF_TRY(BF_NEW(&call->scratch, holdings, model->member_count, call->error));
    for (size_t k = 0; k < model->member_count; k++) {
        BF_TRY(open_holding(call, model->members[k], &holdings[k]));
        BF_TRY(hold_member(&holdings[k]));
    }
    return bf_warn_of_falls(call, holdings);
}

bf_status bf_hold_roughly(bf_call *call) {
    bf_holding h;
    BF_TRY(open_holding(call, call->member, &h));
    return lift_falls(&h, ROUGH_ROUNDS, &(double){0});
}
