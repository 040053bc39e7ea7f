/* Reviews a fit by its left-out rows. Cheap signs say which other families are worth a fit.
 * A fit that may choose takes the one that predicts those rows best, and any other warns. */
#ifndef BF_FIT_REVIEW_REVIEW_H
#define BF_FIT_REVIEW_REVIEW_H

#include "assess/held_out.h"
#include "fit/fit.h"

/* Up to so many sites or rows, one row can bend a fit and hide behind it. A manual fit then names
 * outliers from a robust one. */
enum {
    BF_FEW_SITES = 300
};

/* What another family must gain, in log density over the left-out rows. */
static const double BF_CLEAR_GAIN = 2;

/* A model, and its left-out rows. */
typedef struct {
    bf_model *model;
    bf_held_rows held;
    double gain;    /* in log density, over the first fit */
    bool is_unbent; /* its usual error is so much less that outliers must have bent the first */
} bf_rival;

typedef struct {
    bf_call *call;
    bf_fit_source source;
    size_t table_warnings;  /* the first so many of the model's, which any family has */
    const bf_block *sample; /* to leave out; NULL for the rows that a GP holds */
    bf_rival first;
    bf_rival best; /* without a model until one beats the first */
    const char *reason;
    const char *tried; /* the latest family that did not */
} bf_reviewing;

static inline size_t bf_reviewed_size(const bf_reviewing *r) {
    const bf_member *member = r->call->member;
    return member->engine->keeps_rows ? bf_member_site_count(member) : r->source.rows->census.kept;
}

/* The rows whose values show the target's shape. */
static inline const bf_block *bf_reviewed_rows(const bf_reviewing *r) {
    return r->call->member->engine->keeps_rows ? &r->call->member->gp->rows : r->sample;
}

static inline bool bf_has_piles(bf_target_shape shape) {
    return isfinite(shape.piles.low) || isfinite(shape.piles.high);
}

/* ---- review.c ---- */

/* Lists the call's outliers by its left-out rows, unless its fit has looked for them itself. */
bf_status bf_list_held_outliers(bf_call *call, const bf_held_rows *held);

/* ---- rivals.c ---- */

/* Fits the same rows under another likelihood. One that the rows rule out, or whose fit breaks
 * down, gives a rival without a model. A guide lends it its kernel and its first values. */
bf_status bf_try_rival(bf_reviewing *r, bf_likelihood likelihood, const bf_member *guide,
                       bf_rival *rival);

/* Returns the first fit if it is too large for a rival to choose a kernel anew, and else NULL. */
const bf_member *bf_guide_for_rival(const bf_reviewing *r);

/* Keeps the rival if it gains `margin` over the best so far, and else frees it. */
void bf_judge_rival(bf_reviewing *r, bf_rival rival, double margin, const char *reason);

/* ---- heavy_tails.c ---- */

/* Whether a GP's left-out errors are mostly those of its function. */
bool bf_has_slight_noise(const bf_reviewing *r);

bool bf_suspects_heavy_tails(const bf_reviewing *r, const bf_held_rows *held);

/* Fits and judges a Student-t rival. */
bf_status bf_try_heavy_tails(bf_reviewing *r);

/* ---- choose.c, advise.c ---- */

/* Leaves the call with the best model, and the reason for its family. */
bf_status bf_choose_family(bf_reviewing *r);

/* Warns if a target that is fitted as a number has two values, other than 0 and 1. */
bf_status bf_advise_on_two_values(const bf_reviewing *r);

/* Warns of outliers, or of a target that calls for another family. */
bf_status bf_advise_on_family(bf_reviewing *r);

#endif
