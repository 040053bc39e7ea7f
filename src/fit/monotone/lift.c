/* Lifts the mean where it falls. Every node gets the same lifts, so the member's mean moves by the
 * mean of their covariances with the rises. The least such move that clears the floors is a
 * quadratic programme in the lifts. */
#include "fit/monotone/holding.h"

#include "predict/rises.h"

#include <math.h>

/* Beyond so many steps, those without a lift are dropped. Up to there they stay, since a later lift
 * may push them down again. */
enum {
    MANY_STEPS = 128
};

/* In units of the sds of the rises. */
typedef struct {
    double *sds;
    double *needs; /* of each free rise, to reach its floor */
    double *lifts;
} problem;

/* It turns the covariance into a correlation, and sets the newer steps' floors. */
static void pose(const bf_holding *h, const bf_mixed_rises *rises, const problem *p) {
    bf_matrix covariance = rises->covariance;
    size_t count = covariance.rows;
    for (size_t j = 0; j < count; j++) {
        double sd = rises->is_rigid[j] ? 0 : sqrt(*bf_at(covariance, j, j));
        if (j >= h->settled) {
            double lifted = bf_simd()->dot(count, bf_at(covariance, 0, j), h->lifts);
            h->floors[j] += rises->means[j] + lifted + h->margins[j] * sd;
        }
        p->sds[j] = rises->is_rigid[j] ? INFINITY : sd;
        p->needs[j] = (h->floors[j] - rises->means[j]) / p->sds[j];
        p->lifts[j] = h->lifts[j] * sd;
    }
    for (size_t j = 0; j < count; j++) {
        for (size_t i = 0; i < count; i++) {
            double *entry = bf_at(covariance, i, j);
            *entry = i == j ? 1 : *entry / p->sds[i] / p->sds[j];
        }
    }
}

static void drop_idle_steps(bf_holding *h) {
    size_t kept = 0;
    for (size_t step = 0; step < bf_step_count(h); step++) {
        if (h->lifts[step] > 0) {
            bf_block_copy_row(&h->ends, 2 * step, &h->ends, 2 * kept);
            bf_block_copy_row(&h->ends, 2 * step + 1, &h->ends, 2 * kept + 1);
            h->floors[kept] = h->floors[step];
            h->lifts[kept++] = h->lifts[step];
        }
    }
    h->ends.inputs.rows = 2 * kept;
}

bf_status bf_lift_steps(bf_holding *h, bf_arena *scratch, bool *has_moved) {
    bf_error *error = h->call->error;
    size_t count = bf_step_count(h);
    bf_mixed_rises rises;
    problem p;
    BF_TRY(bf_finish_points(h->member->inputs, &h->ends, error));
    BF_TRY(bf_mix_rises(h->member, h->ends.inputs, scratch, &rises, error));
    BF_TRY(BF_NEW(scratch, p.sds, count, error));
    BF_TRY(BF_NEW(scratch, p.needs, count, error));
    BF_TRY(BF_NEW(scratch, p.lifts, count, error));
    pose(h, &rises, &p);
    BF_TRY(bf_find_least_lifts(rises.covariance, p.needs, p.lifts, scratch, error));
    *has_moved = false;
    for (size_t j = 0; j < count; j++) {
        *has_moved |= j >= h->settled && p.lifts[j] > 0;
        h->lifts[j] = p.lifts[j] / p.sds[j];
    }
    if (count > MANY_STEPS) {
        drop_idle_steps(h);
    }
    h->settled = bf_step_count(h);
    return BF_OK;
}
