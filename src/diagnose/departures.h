/* Cheap signs, in a normal fit's left-out rows, that another family would suit the target. */
#ifndef BF_DIAGNOSE_DEPARTURES_H
#define BF_DIAGNOSE_DEPARTURES_H

#include "model/call.h"

/* A row, and what a model predicts for it when it is left out. */
typedef struct {
    double count;
    double value;
    double side; /* -1 or 1 if the value is only a limit */
    double mean;
    double sd;
    double z;
    double log_density;
    size_t place; /* 0 if it came from an earlier model */
} bf_held_row;

typedef struct {
    bf_held_row *items;
    size_t count;
} bf_held_rows;

/* Return the root mean square and the median size of the errors, over the rows that are no limits.
 */
double bf_held_rmse(const bf_held_rows *held);
bf_status bf_held_median_error(const bf_held_rows *held, bf_arena *scratch, double *median,
                               bf_error *error);

/* What the target's values alone show. */
typedef struct {
    bool is_whole;  /* and never negative */
    bool is_binary; /* it is 0 or 1, and has both */
    bool has_two_values;
    bf_range piles; /* its least and its greatest value, where it piles up there; else infinite */
} bf_target_shape;

bf_target_shape bf_shape_of_target(const bf_block *rows);

/* Tell whether whole numbers scatter as counts do: with intervals that reach below 0, or more
 * widely where they are larger. */
bool bf_are_low_counts(const bf_held_rows *held);
bool bf_are_growing_counts(const bf_held_rows *held);

/* Tells whether the z-scores have heavier tails than a normal, by a margin that is worth a fit. */
bool bf_has_heavy_tails(const bf_held_rows *held);

/* Tells whether the z-scores' sd is clearly above 1. */
bool bf_has_excess_scatter(const bf_held_rows *held);

/* ---- outliers.c ---- */

/* Returns how many usual sds from the fit make an outlier, among so many rows. */
double bf_outlying_distance(double rows);

/* Lists a row in the review, if it is among the farthest. */
void bf_list_outlier(bf_review *review, size_t place, double z);

/* Some rows' z-scores, and their places. */
typedef struct {
    size_t count;
    const double *z;
    const size_t *places;
} bf_distances;

/* Lists the rows whose z-scores are far beyond the usual, as the median measures that. With
 * `must_stand_apart`, a wide gap must also part them from the rest. */
bf_status bf_list_outliers(bf_distances distances, bool must_stand_apart, bf_arena *scratch,
                           bf_review *review, bf_error *error);

/* Warns of the outliers that the call's member lists, if any. */
bf_status bf_warn_of_outliers(bf_call *call);

#endif
