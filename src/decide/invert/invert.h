/* Finds the values of one input that could have given a reading. */
#ifndef BF_DECIDE_INVERT_INVERT_H
#define BF_DECIDE_INVERT_INVERT_H

#include "decide/points.h"
#include "predict/marginals.h"

/* ---- curve.c: the band of readings along that input ---- */

typedef enum {
    BF_BAND_LOWER,
    BF_BAND_CENTER, /* the function's median */
    BF_BAND_UPPER,
    BF_BAND_EDGES
} bf_band_edge;

typedef struct {
    double x;
    double band[BF_BAND_EDGES];
} bf_knot;

typedef struct {
    const bf_model *model;
    size_t input;
    int direction; /* 1 if the model is held increasing in it, -1 if decreasing, and else 0 */
    bool is_latent;
    double replicates;
    bf_interval interval;
    bf_range bounds; /* infinite unless they are given */
    bf_range span;   /* of the inner knots: the rows' range within the bounds, or else the bounds */
    double origin;   /* of their spacing; see bf_log_origin_of */
    bool is_discrete; /* the band's edges are counts */
    bf_batch batch;
    bf_marginals marginals;

    double *point; /* holds the other inputs */
    /* In rising order, from `first` up to `end`. Outer ones are there once it `is_extended`. */
    bf_knot *knots;
    size_t first;
    size_t end;
    bool is_extended;
} bf_curve;

enum {
    BF_INNER_KNOTS =
        129,             /* a turn of the curve that is narrower than two of their steps may hide */
    BF_OUTER_KNOTS = 56, /* on each side: they reach two million times the span away */
    BF_FIRST_INNER = BF_OUTER_KNOTS,
    BF_LAST_INNER = BF_OUTER_KNOTS + BF_INNER_KNOTS - 1
};

/* Reads the call's options, and makes a curve without knots. */
bf_status bf_curve_new(bf_call *call, const bf_model *model, size_t input, bf_curve *curve);

/* Makes the inner knots for the other inputs at that point, unless it has them already. */
bf_status bf_curve_trace(bf_curve *curve, const double *point, bf_error *error);

/* Adds the outer knots, as far as the bounds allow and the model has values. */
bf_status bf_curve_extend(bf_curve *curve, bf_error *error);

/* Finds where an edge of the band passes the value, between knot k and the next. */
bf_status bf_curve_solve(bf_curve *curve, size_t k, bf_band_edge edge, double value, double *x,
                         bf_error *error);

/* ---- reading.c ---- */

/* What keeps a reading from having one estimate and a closed interval among the rows. */
typedef enum {
    BF_NEVER_REACHED,
    BF_REACHED_AGAIN,
    BF_IN_PIECES,
    BF_UNBOUNDED,
    BF_BEYOND_ROWS,
    BF_INVERSION_DOUBTS
} bf_inversion_doubt;

typedef struct {
    double estimate;    /* NaN if there is none, or no single one */
    bf_range interval;  /* an unbounded end is NaN */
    bf_range crossings; /* the first and the last place where the curve has the reading */
    bool in_range;
    bool doubts[BF_INVERSION_DOUBTS];
} bf_inversion;

/* Inverts a reading on a curve that has been traced. */
bf_status bf_invert_reading(bf_curve *curve, double reading, bf_inversion *result, bf_error *error);

#endif
