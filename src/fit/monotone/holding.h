/* The stages of holding one member monotone. */
#ifndef BF_FIT_MONOTONE_HOLDING_H
#define BF_FIT_MONOTONE_HOLDING_H

#include "fit/monotone/axis.h"
#include "fit/monotone/monotone.h"
#include "predict/member_marginals.h"

enum {
    /* Each step adds two centers to every prediction, and they cost their cube to solve for. */
    BF_MOST_STEPS = 768
};

/* A stretch of an input over which the function goes the wrong way. */
typedef struct {
    bf_range span;
    double size; /* 0 if there is none */
} bf_fall;

typedef struct {
    bf_call *call;
    bf_member *member;
    const double *signs;
    double scale; /* the sd of the target on the member's scale */
    double unit;  /* the same in the target's units */
    bf_axis *axes;
    size_t axis_count;
    bf_random random;

    /* The steps. */
    bf_block ends;
    size_t settled;  /* those before this one have their floors and lifts, and the rest are newer */
    double *floors;  /* the least mean rise; of a newer step, how much it lacks */
    double *margins; /* of a newer step: how many sds of its rise to add to that */
    double *lifts;

    /* By own input. */
    bf_matrix tilts;
    bf_fall *contradictions; /* the free posterior's surest fall, in its sds */
    bf_fall *remainders;     /* the latest search's steepest, in scales over the whole range */
} bf_holding;

static inline size_t bf_step_count(const bf_holding *h) {
    return h->ends.inputs.rows / 2;
}

/* ---- contradiction.c ---- */

/* Sets the contradiction of an axis's input. */
bf_status bf_seek_contradiction(bf_holding *h, const bf_axis *axis);

/* ---- install.c ---- */

/* Copies the steps that have a lift, and those lifts. */
bf_status bf_keep_lifts(const bf_holding *h, bf_arena *arena, bf_monotone *kept);

/* Gives the member and its nodes those lifts, which last as long as the arena. */
bf_status bf_install_lifts(const bf_holding *h, const bf_monotone *kept, bf_arena *arena);

/* ---- gauge.c ---- */

/* Measures the mean that `predict` would write for the member. */
typedef struct {
    bf_holding *holding;
    bf_member_marginals marginals;
    bf_block points;
    double *functions; /* the mean on the member's scale */
    double *means;
    double *gains; /* their slopes by the function */
    size_t room;   /* for so many more steps */
    bf_arena *arena;
} bf_gauge;

bf_status bf_gauge_new(bf_holding *h, size_t capacity, bf_arena *arena, bf_gauge *gauge);

/* Measures at the points that were added. */
bf_status bf_gauge_run(bf_gauge *gauge);

/* Returns the lesser slope of the function and of the mean from point i to the next, on the
 * member's scale. It is negative if that goes against the axis, and 0 if it is only rounding. */
double bf_gauge_slope(const bf_gauge *gauge, const bf_axis *axis, size_t i);

/* Notes that a cell of a line has this negative slope, and if there is room makes it a step. */
void bf_note_fall(bf_gauge *gauge, const bf_axis *axis, const double *setting, size_t cell,
                  double slope);

/* ---- scan.c, descent.c: they note the falls that they find ---- */

enum {
    BF_SCAN_PIECES = 15, /* into which a doubtful cell is cut */
    BF_DESCENTS = 64     /* that run together */
};

/* Runs along each listed line. */
bf_status bf_scan_lines(bf_gauge *gauge, const bf_axis *axis);

/* Seeks the least slope from many starts, where the lines cannot be listed. */
bf_status bf_descend(bf_gauge *gauge, const bf_axis *axis);

/* ---- lift.c ---- */

/* Finds the least change to the mean, as the posterior measures it, by which every step clears its
 * floor. It tells whether any newer step got a lift. */
bf_status bf_lift_steps(bf_holding *h, bf_arena *scratch, bool *has_moved);

/* ---- least_lifts.c ---- */

/* Minimises x^T C x / 2 - needs^T x over x >= 0, from the x given. C is a correlation matrix. */
bf_status bf_find_least_lifts(bf_matrix correlation, const double *needs, double *x,
                              bf_arena *scratch, bf_error *error);

/* ---- warnings.c ---- */

/* Takes the holdings of all the model's members. */
bf_status bf_warn_of_falls(bf_call *call, const bf_holding *holdings);

#endif
