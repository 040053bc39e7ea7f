/* Round places along an axis of numbers or dates, and their labels. */
#ifndef BELLFIT_IO_PICTURES_DRAW_TICKS_H
#define BELLFIT_IO_PICTURES_DRAW_TICKS_H

#include "io/pictures/chart.h"

enum {
    MOST_TICKS = 16
};

typedef struct {
    double value;
    char label[40];
    char second_line[24]; /* the year of a day, or the day of a time, where that changes */
} tick;

typedef struct {
    tick items[MOST_TICKS];
    size_t count;
} ticks;

/* The room for ticks, in any one unit, such as pixels. Neighbours lie at least `spacing` apart, and
 * further if labels need it. */
typedef struct {
    double length;
    double spacing;
    double letter; /* a character's width; 0 where labels lie above one another */
} tick_room;

/* Chooses ticks that fit in the room. */
ticks ticks_of(const chart_axis *axis, tick_room room);

#endif
