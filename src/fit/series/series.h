/* The automatic fit of a series. A quick survey finds its cycles, steps, outliers and the effects
 * of its other inputs. Every member has those, and the members differ in how the level moves: it
 * returns to a line, it wanders, or it curves smoothly. The past seldom shows which the future will
 * do, so their average forecasts better than the most probable. */
#ifndef BF_FIT_SERIES_SERIES_H
#define BF_FIT_SERIES_SERIES_H

#include "model/engine.h"

enum {
    BF_MOST_CYCLES = 6,
    BF_MOST_ALIASES = 2,
    BF_BROAD_HARMONICS = 3,   /* which drift by sds of their own */
    BF_MOST_SHORT_ROWS = 600, /* an exact GP affords every cycle of such a series in its kernel */
    BF_MOST_JOINT_ROWS = 1000
};

typedef struct {
    double period;
    double size;      /* the sd of its values */
    double seen;      /* the share of its phases that have rows near them */
    bool is_measured; /* so that its period is only a start */
    size_t drifting;  /* if its fixed shape is in the basis, the harmonics that drift; else 0 */
    bool is_loose;    /* it keeps its phase for only a few periods */
} bf_cycle;

/* Another period that the rows' times allow in place of the first cycle's. */
typedef struct {
    double period;
    double probability;
} bf_alias;

/* What the survey has found. It lives in the call's scratch. */
typedef struct {
    size_t time;
    size_t rows;
    double step; /* the typical gap */
    double span;
    double change; /* the typical one from a row to the next, beyond the terms that were found */
    double size;   /* the sd of the targets */
    double spread; /* of the rows around those terms and a line */
    bf_cycle cycles[BF_MOST_CYCLES];
    size_t cycle_count;
    bf_alias aliases[BF_MOST_ALIASES];
    size_t alias_count;
    double loose_period;  /* of a possible cycle that no fixed wave fits; 0 for none */
    double unseen_period; /* the calendar's shortest, if the rows span too little of it; else 0 */
    double log_gain;      /* in log density, of taking the target's log; NaN if it has none */
    double dependence;    /* the gain of letting near rows be alike */
    double smoothness;    /* the part of that which only a smooth curve gives */
    bf_doubts doubts;     /* of the outliers */
    bf_review review;     /* which lists them */
} bf_series;

/* ---- survey.c ---- */

/* Sets *series if the call's member is an automatic fit of one, and else leaves it NULL. The member
 * then has a basis of the terms that were found, and the statistics of the rows under that. */
bf_status bf_survey_series(bf_call *call, const bf_fit_source *source, bf_series **series);

/* ---- kernels.c ---- */

typedef enum {
    BF_RETURNS,
    BF_WANDERS,
    BF_CURVES,
    BF_KEEPS_TO_A_LINE,
    BF_STAYS_LEVEL
} bf_movement;

/* Tells whether the smooth member is a surface over all the inputs. */
bool bf_has_joint_term(const bf_series *series, const bf_inputs *inputs);

/* Writes the kernel of a member whose level moves in that way. */
bf_status bf_write_series_kernel(const bf_series *series, const bf_inputs *inputs,
                                 bf_movement movement, bf_arena *arena, const char **kernel,
                                 bf_error *error);

#endif
