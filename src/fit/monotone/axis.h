/* Where to look for a fall. A setting has a value for each own input and group, and a line is a
 * setting whose monotone input runs over its range. */
#ifndef BF_FIT_MONOTONE_AXIS_H
#define BF_FIT_MONOTONE_AXIS_H

#include "model/model.h"

/* One monotone input of a member. */
typedef struct {
    const bf_member *member;
    const bf_range *ranges; /* the model's */
    size_t input;
    double sign;
    bool is_rough; /* the mean may have a kink at each row */

    /* They cut the range into cells, which are narrow beside both the range and the rows' gaps. */
    double *knots;
    size_t cells;

    bool *interacts; /* by input of a setting: the mean's slope may depend on it */
    size_t lines;    /* that differ in those inputs; 0 if they are too many to list */
} bf_axis;

/* The input must have more than one value. */
bf_status bf_axis_new(const bf_model *model, const bf_member *member, size_t input, double sign,
                      bf_arena *arena, bf_axis *axis, bf_error *error);

static inline double bf_axis_width(const bf_axis *axis) {
    return axis->knots[axis->cells] - axis->knots[0];
}

static inline size_t bf_setting_size(const bf_axis *axis) {
    return bf_first_derived(axis->member->inputs);
}

/* Writes the setting of one of the listed lines. */
void bf_listed_setting(const bf_axis *axis, size_t line, double *setting);

/* Writes the setting of a random row, or a random one if the member keeps no rows. */
void bf_usual_setting(const bf_axis *axis, bf_random *random, double *setting);

/* Returns a value from the range or the levels of input d. A group may also be absent. */
double bf_random_value(const bf_axis *axis, size_t d, bf_random *random);

/* Appends the point of a line at which the monotone input is x. */
void bf_add_point(const bf_axis *axis, const double *setting, double x, bf_block *points);

/* Appends the ends of the step between two places on a line, so that it should rise. */
void bf_add_step(const bf_axis *axis, const double *setting, bf_range span, bf_block *ends);

/* Makes room for virtual points. */
bf_status bf_points_new(const bf_model *model, size_t capacity, bf_arena *arena, bf_block *points,
                        bf_error *error);

/* Derives the inputs of the points that were added, and pads them. */
bf_status bf_finish_points(const bf_inputs *inputs, bf_block *points, bf_error *error);

#endif
