/* Reviews a fit by its left-out rows. Cheap signs say which other families are worth a fit.
 * A fit that may choose takes the one that predicts those rows best, and any other warns. */
#ifndef BF_FIT_REVIEW_REVIEW_H
#define BF_FIT_REVIEW_REVIEW_H

#include "assess/held_out.h"
#include "fit/fit.h"
#include "fit/series/series.h"

/* Up to so many sites or rows, one row can bend a fit and hide behind it. A manual fit then names
 * outliers from a robust one. */
enum {
    BF_FEW_SITES = 300
};

/* With fewer, no shape of the noise or of the function can be told from another. */
enum {
    BF_FEWEST_REVIEWED_ROWS = 10
};

/* What another family must gain, in log density over the left-out rows. */
static const double BF_CLEAR_GAIN = 2;

/* A model, and its left-out rows. */
typedef struct {
    bf_model *model;
    bf_held_rows held;
    double gain;      /* in log density, over the first fit */
    bool is_decisive; /* it is so much better at most rows that its RMSE is no objection */
} bf_rival;

typedef struct {
    bf_call *call;
    bf_fit_source source;
    size_t table_warnings;  /* the first so many of the model's, which any family has */
    const bf_block *sample; /* to leave out; NULL for the rows that a GP holds */
    bf_series *series;      /* NULL unless the rows are one */
    bf_rival first;
    bf_rival best;          /* without a model until one beats the first */
    bf_model *unwarped;     /* the first, once a warp has taken its place */
    bool has_other_members; /* than the one that those two are about */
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

/* Returns the left-out rows of the best fit so far. */
static inline const bf_held_rows *bf_best_held(const bf_reviewing *r) {
    return r->best.held.count > 0 ? &r->best.held : &r->first.held;
}

/* Tells whether the first fit has learnt the width and the shape of its errors. Another family is
 * then worth its cost only if it may mend the mean, or give true limits to many rows. */
static inline bool bf_first_is_calibrated(const bf_reviewing *r) {
    return bf_is_calibrated(&r->call->member->gp->calibration);
}

/* Returns the first fit if it has layers, which a fit that starts from it has too; else NULL.
 */
static inline const bf_member *bf_layered_guide(const bf_reviewing *r) {
    return r->call->member->gp->problem.has_broad_part ? r->call->member : NULL;
}

static inline bool bf_has_piles(bf_target_shape shape) {
    return isfinite(shape.piles.low) || isfinite(shape.piles.high);
}

/* ---- review.c ---- */

/* Lists a member's outliers by its left-out rows, unless its fit has looked for them itself. */
bf_status bf_list_held_outliers(bf_call *call, bf_member *member, const bf_held_rows *held);

/* ---- variants.c ---- */

/* How another fit of the call's rows differs from the call's own. */
typedef struct {
    bf_likelihood likelihood;
    const bf_member *guide;   /* lends its kernel and its first values; may be NULL */
    const bf_member *sibling; /* see bf_fit_source */
    const char *kernel;       /* NULL for the one that the options ask for */
    bool varies_noise;
} bf_variant;

/* Fits a variant. One that the rows rule out, or whose fit breaks down, gives no model. */
bf_status bf_fit_variant(const bf_reviewing *r, bf_variant variant, bf_model **model);

/* Frees the call's model, and gives it that one. */
void bf_adopt_model(bf_call *call, bf_model *model);

/* ---- members.c ---- */

/* Replaces the call's model by an average of those structures that the rows support. */
bf_status bf_average_members(bf_reviewing *r);

/* ---- structures.c ---- */

enum {
    BF_MOST_STRUCTURES = 9
};

/* What a structure claims, from the least to the most. */
typedef enum {
    BF_ONLY_NOISE,
    BF_STRAIGHT,
    BF_FLEXIBLE,
    BF_CLAIM_COUNT
} bf_claim;

typedef struct {
    bf_claim claim;
    const char *kernel;
    bool varies_noise;
    double log_reach; /* 0, or it takes the log of the target, up to so many times the greatest */
    double share;     /* of the weight, if that is known beforehand; else 0 */
} bf_structure;

typedef struct {
    bf_structure items[BF_MOST_STRUCTURES];
    size_t count;
} bf_structures;

/* Tells whether a large table's chosen kernel has a term that is there to bridge wide gaps. */
bool bf_bridges_gaps(const bf_member *member);

/* Lists the structures that are worth a fit beside the call's own, which has those scores. */
bf_status bf_list_structures(bf_call *call, bf_held_out scores, bf_structures *list);

/* ---- series_members.c ---- */

/* Surveys the rows, and if they are a series gives the call's member its first kernel. */
bf_status bf_begin_series(bf_reviewing *r);

/* Adds to the first fit a cycle that keeps its phase only briefly, if the evidence supports one. */
bf_status bf_try_loose_cycle(bf_reviewing *r);

bf_status bf_list_series_structures(const bf_reviewing *r, bf_structures *list);

/* ---- warps.c ---- */

/* Returns the range of the positive targets, and their geometric mean as the typical one. That is 0
 * if the targets rule out a power. */
bf_box_cox bf_scale_of_warp(const bf_block *rows);

/* Returns the likelihood of a power of the rows' targets, which allow one. */
bf_likelihood bf_warp_for(const bf_block *rows, double exponent);

/* Fits and judges a power of the target, if the first fit's left-out rows call for one. */
bf_status bf_try_warp(bf_reviewing *r, bf_box_cox scale);

/* ---- rivals.c ---- */

/* Fits a variant with another likelihood, and leaves its rows out. It may give no model. */
bf_status bf_try_rival(bf_reviewing *r, bf_likelihood likelihood, const bf_member *guide,
                       bf_rival *rival);

/* Returns the first fit if it is too large for a rival to choose a kernel anew, and else NULL. */
const bf_member *bf_guide_for_rival(const bf_reviewing *r);

/* Keeps the rival if it gains `margin` over the best so far, and else frees it. */
void bf_judge_rival(bf_reviewing *r, bf_rival rival, double margin, const char *reason);

/* ---- groups.c ---- */

/* Heavy tails or a warp change what the groups' sds mean, and left-out rows do not test those. So
 * this takes away the gain of a rival that does not also predict left-out groups clearly better. */
bf_status bf_confirm_on_groups(bf_reviewing *r, bf_rival *rival);

/* Tells whether two members are the same, since neither has more than the trend and the groups. */
bool bf_repeats_groups(const bf_member *a, const bf_member *b);

/* ---- heavy_tails.c ---- */

/* Whether a GP's left-out errors are mostly those of its function. */
bool bf_has_slight_noise(const bf_reviewing *r);

/* Of the best fit so far. */
bool bf_suspects_heavy_tails(const bf_reviewing *r);

/* Fits and judges a Student-t rival. */
bf_status bf_try_heavy_tails(bf_reviewing *r);

/* ---- choose.c, advise.c ---- */

/* Leaves the call with the best model, and the reason for its family. */
bf_status bf_choose_family(bf_reviewing *r);

/* Warns if a target that is fitted as a number has two values, other than 0 and 1. */
bf_status bf_advise_on_two_values(const bf_reviewing *r);

/* Names outliers robustly, and warns of a target that calls for another family. */
bf_status bf_advise_on_family(bf_reviewing *r);

#endif
