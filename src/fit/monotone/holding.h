/* The stages of holding one member monotone. */
#ifndef BF_FIT_MONOTONE_HOLDING_H
#define BF_FIT_MONOTONE_HOLDING_H

#include "fit/monotone/axis.h"
#include "fit/monotone/monotone.h"
#include "predict/member_marginals.h"

enum {
    /* Each step adds two centers to every prediction, and they cost their cube to solve for. */
    BF_MOST_STEPS = 1024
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
    double *lacks;   /* of a newer step: by how much more the member's mean must rise there */
    double *margins; /* of a newer step: how many sds of its rise to add to that */
    /* These have a column for each of the member's posteriors. */
    bf_matrix floors; /* the least mean rise */
    bf_matrix lifts;

    /* By own input. */
    bf_matrix tilts;
    bf_fall *contradictions; /* the free posterior's surest fall, in its sds */
    bf_fall *remainders;     /* the latest search's steepest, in scales over the whole range */

    double climb; /* in scales: what the floors of the lifted steps add up to */
} bf_holding;

static inline size_t bf_step_count(const bf_holding *h) {
    return h->ends.inputs.rows / 2;
}

/* ---- contradiction.c ---- */

/* Sets the contradiction of an axis's input. */
bf_status bf_seek_contradiction(bf_holding *h, const bf_axis *axis);

/* ---- install.c ---- */

/* The steps that have a lift, apart from the holding's, which go on changing. */
typedef struct {
    bf_matrix ends;
    bf_matrix lifts; /* a column for each of the member's posteriors */
} bf_lifted_steps;

bf_status bf_copy_lifted_steps(const bf_holding *h, bf_arena *arena, bf_lifted_steps *steps);

/* Holds the member and its nodes by those steps, for as long as the arena lasts. */
bf_status bf_install_steps(const bf_holding *h, bf_lifted_steps steps, bf_arena *arena);

/* ---- gauge.c ---- */

/* Measures the mean that `predict` would write for the member, or for one of its nodes. */
typedef struct {
    bf_holding *holding;
    bf_member_marginals marginals;
    bf_block points;
    double *means;
    double *gains; /* their slopes by the function */
    size_t room;   /* for so many more steps */
    bf_arena *arena;
} bf_gauge;

bf_status bf_gauge_new(bf_holding *h, const bf_member *member, size_t capacity, bf_arena *arena,
                       bf_gauge *gauge);

/* Measures at the points that were added. */
bf_status bf_gauge_run(bf_gauge *gauge);

/* Returns by how much the function would rise on the member's scale, to change the mean as it does
 * from point i to the next. That is 0 if the change is only rounding. */
double bf_gauge_rise(const bf_gauge *gauge, size_t i);

/* Returns the same as a slope along an axis, which is negative if it goes the wrong way. */
double bf_gauge_slope(const bf_gauge *gauge, const bf_axis *axis, size_t i);

/* Notes that a cell of a line has this negative slope, and if there is room makes it a step. */
void bf_note_fall(bf_gauge *gauge, const bf_axis *axis, const double *setting, size_t cell,
                  double slope);

/* ---- scan.c, descent.c: they note the falls that they find ---- */

enum {
    BF_SCAN_PIECES = 15, /* into which a cell is cut */
    BF_DESCENTS = 64     /* that run together */
};

/* Runs along each listed line. */
bf_status bf_scan_lines(bf_gauge *gauge, const bf_axis *axis);

/* Seeks the least slope from many starts, where the lines cannot be listed. */
bf_status bf_descend(bf_gauge *gauge, const bf_axis *axis);

/* ---- lift.c ---- */

/* Gives the newer steps their floors, and all the steps new lifts. It tells whether any newer step
 * got one. The member must be held as it was when they were found. */
bf_status bf_lift_steps(bf_holding *h, bool *has_moved);

bool bf_is_lifted(const bf_holding *h, size_t step);

/* ---- least_lifts.c ---- */

/* Minimises x^T C x / 2 - needs^T x over x >= 0, from the x given. C is a correlation matrix. */
bf_status bf_find_least_lifts(bf_matrix correlation, const double *needs, double *x,
                              bf_arena *scratch, bf_error *error);

/* ---- warnings.c ---- */

/* Takes the holdings of all the model's members. It sets *falls if one of those still falls. */
bf_status bf_warn_of_falls(bf_call *call, const bf_holding *holdings, bool *falls);

#endif
