/* Reads the points that the options at, grid and ahead ask for. */
#ifndef BELLFIT_IO_POINT_SET_H
#define BELLFIT_IO_POINT_SET_H

#include "common/calendar.h"
#include "io/options.h"

/* The values that --grid or --ahead gives one column. */
typedef struct {
    double *values;
    size_t count;
    bool is_date;
    bf_date_detail detail;
} grid_axis;

/* Every listed point (--at) at every combination of the axes. */
typedef struct {
    const bf_io_options *options;
    bf_arena *arena;
    bf_error *error;
    const bf_model *model;
    read_settings settings;
    date_order order;
    text_list names;  /* of the listed points' columns, and then the axes' */
    text_list listed; /* a row per point */
    size_t listed_width;
    grid_axis *axes;
    size_t axis_count;
} point_set;

/* Reads those of the three options that `wanted` lists, as in "grid ahead". `model` may be NULL. */
bf_status point_set_read(const bf_io_options *options, const bf_model *model, const char *wanted,
                         bf_arena *arena, point_set *set, bf_error *error);

/* Reads a cell of `listed` as a number or a date. Returns false if it is none. */
bool point_set_value(const point_set *set, const char *text, bool is_date, double *value);

/* Counts the points of --at. */
static inline size_t point_set_listed(const point_set *set) {
    return set->listed_width > 0 ? set->listed.count / set->listed_width : 0;
}

#endif
