/* Lifts the mean where it falls. Each node gets the least move, as its own posterior measures that,
 * by which its rises clear their floors. That is a quadratic programme in its lifts. */
#include "fit/monotone/holding.h"

#include "predict/rises.h"

#include <math.h>

/* Beyond so many steps, those without a lift are dropped. Up to there they stay, since a later lift
 * may push them down again. */
enum {
    MANY_STEPS = 128
};

/* A variance within so many times its rounding has hardly a true digit, so no lift can move it. */
static const double RIGID = 8;

/* Sets posterior k's floor for each newer step to what its own mean falls there. */
static bf_status measure_own_falls(bf_holding *h, size_t k, bf_arena *scratch) {
    size_t count = bf_step_count(h) - h->settled;
    bf_member alone = *bf_posterior_at(h->member, k);
    bf_gauge gauge;
    alone.node_count = 0;
    BF_TRY(bf_gauge_new(h, &alone, 2 * count, scratch, &gauge));
    gauge.points.inputs.rows = 2 * count;
    bf_matrix_copy(bf_rows_of(h->ends.inputs, 2 * h->settled, 2 * count), gauge.points.inputs);
    BF_TRY(bf_gauge_run(&gauge));
    for (size_t j = 0; j < count; j++) {
        *bf_at(h->floors, h->settled + j, k) = -bf_gauge_rise(&gauge, 2 * j);
    }
    return BF_OK;
}

/* Mostly the member's mean falls because some nodes' do, and those need only become level. But the
 * fall may lie within the step, or come of mixing the nodes. Then every node must rise by more. */
static void share_out_lack(const bf_holding *h, size_t step) {
    double most = 0;
    for (size_t k = 0; k < bf_node_count(h->member); k++) {
        most = fmax(most, *bf_at(h->floors, step, k));
    }
    for (size_t k = 0; most < h->lacks[step] / 2 && k < h->floors.columns; k++) {
        double *own = bf_at(h->floors, step, k);
        *own = fmax(0, *own) + h->lacks[step];
    }
}

/* In units of the sds of the rises. */
typedef struct {
    double *sds;
    double *needs; /* of each free rise, to reach its floor */
    double *lifts;
} problem;

/* It turns the covariance into a correlation, and finishes the newer steps' floors. */
static void pose(const bf_holding *h, size_t k, const bf_rises *rises, const problem *p) {
    bf_matrix covariance = rises->covariance;
    size_t count = covariance.rows;
    double *floors = bf_at(h->floors, 0, k);
    const double *lifts = bf_at(h->lifts, 0, k);
    for (size_t j = 0; j < count; j++) {
        double variance = *bf_at(covariance, j, j);
        double sd = variance > RIGID * rises->roundings[j] ? sqrt(variance) : 0;
        if (j >= h->settled) {
            double lifted = bf_simd()->dot(count, bf_at(covariance, 0, j), lifts);
            floors[j] += rises->means[j] + lifted + h->margins[j] * sd;
        }
        p->sds[j] = sd > 0 ? sd : INFINITY;
        p->needs[j] = (floors[j] - rises->means[j]) / p->sds[j];
        p->lifts[j] = lifts[j] * sd;
    }
    for (size_t j = 0; j < count; j++) {
        for (size_t i = 0; i < count; i++) {
            double *entry = bf_at(covariance, i, j);
            *entry = i == j ? 1 : *entry / p->sds[i] / p->sds[j];
        }
    }
}

static bf_status lift_posterior(bf_holding *h, size_t k, bf_arena *scratch) {
    bf_error *error = h->call->error;
    size_t count = bf_step_count(h);
    bf_rises rises;
    problem p;
    BF_TRY(bf_find_rises(bf_posterior_at(h->member, k), h->ends.inputs, scratch, &rises, error));
    BF_TRY(BF_NEW(scratch, p.sds, count, error));
    BF_TRY(BF_NEW(scratch, p.needs, count, error));
    BF_TRY(BF_NEW(scratch, p.lifts, count, error));
    pose(h, k, &rises, &p);
    BF_TRY(bf_find_least_lifts(rises.covariance, p.needs, p.lifts, scratch, error));
    for (size_t j = 0; j < count; j++) {
        *bf_at(h->lifts, j, k) = p.lifts[j] / p.sds[j];
    }
    return BF_OK;
}

static bf_status for_each_posterior(bf_holding *h,
                                    bf_status (*work)(bf_holding *, size_t, bf_arena *)) {
    for (size_t k = 0; k < bf_posterior_count(h->member); k++) {
        bf_arena scratch = {0};
        bf_status status = work(h, k, &scratch);
        bf_arena_free(&scratch);
        BF_TRY(status);
    }
    return BF_OK;
}

bool bf_is_lifted(const bf_holding *h, size_t step) {
    bool is = false;
    for (size_t k = 0; k < h->lifts.columns; k++) {
        is |= *bf_at(h->lifts, step, k) > 0;
    }
    return is;
}

static void drop_idle_steps(bf_holding *h) {
    size_t kept = 0;
    for (size_t step = 0; step < bf_step_count(h); step++) {
        bool is_lifted = bf_is_lifted(h, step);
        if (is_lifted && kept < step) {
            bf_matrix_copy(bf_rows_of(h->ends.inputs, 2 * step, 2),
                           bf_rows_of(h->ends.inputs, 2 * kept, 2));
            bf_matrix_copy(bf_rows_of(h->floors, step, 1), bf_rows_of(h->floors, kept, 1));
            bf_matrix_copy(bf_rows_of(h->lifts, step, 1), bf_rows_of(h->lifts, kept, 1));
        }
        kept += is_lifted;
    }
    h->ends.inputs.rows = 2 * kept;
}

bf_status bf_lift_steps(bf_holding *h, bool *has_moved) {
    size_t count = bf_step_count(h);
    bf_matrix_zero(bf_rows_of(h->lifts, h->settled, count - h->settled));
    BF_TRY(bf_finish_points(h->member->inputs, &h->ends, h->call->error));
    BF_TRY(for_each_posterior(h, measure_own_falls));
    for (size_t step = h->settled; step < count; step++) {
        share_out_lack(h, step);
    }
    BF_TRY(for_each_posterior(h, lift_posterior));
    *has_moved = false;
    for (size_t step = h->settled; step < count; step++) {
        *has_moved |= bf_is_lifted(h, step);
    }
    if (count > MANY_STEPS) {
        drop_idle_steps(h);
    }
    h->settled = bf_step_count(h);
    return BF_OK;
}
