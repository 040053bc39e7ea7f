/* The functions that may stand around a column in an expression, as in matern52(log(dose)). */
#ifndef BF_FRAME_TRANSFORMS_H
#define BF_FRAME_TRANSFORMS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    const char *name;
    const char *domain; /* in words */
    double (*value)(double x);
    double (*slope)(double x);
    bool takes_dates;
    /* Of a calendar term, whose value is the index of a level and repeats with the period. */
    const char *const *levels;
    size_t level_count;
    double period;
} bf_transform;

extern const bf_transform BF_LOG_TRANSFORM;
extern const bf_transform BF_LOG1P_TRANSFORM;

extern const bf_transform BF_HOUR_TRANSFORM;
extern const bf_transform BF_WEEKDAY_TRANSFORM;
extern const bf_transform BF_MONTHDAY_TRANSFORM;
extern const bf_transform BF_MONTH_TRANSFORM;

/* A date as a zone's clock shows it. Cycles read that, and no expression names it. */
extern const bf_transform BF_CLOCK_TRANSFORM;

/* NULL if there is none. */
const bf_transform *bf_transform_named(const char *name);

#endif
