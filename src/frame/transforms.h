/* The functions that may stand around a column in an expression, as in matern52(log(dose)). */
#ifndef BF_FRAME_TRANSFORMS_H
#define BF_FRAME_TRANSFORMS_H

typedef struct {
    const char *name;
    const char *domain; /* in words */
    double (*value)(double x);
    double (*slope)(double x);
} bf_transform;

extern const bf_transform BF_LOG_TRANSFORM;
extern const bf_transform BF_LOG1P_TRANSFORM;

/* NULL if there is none. */
const bf_transform *bf_transform_named(const char *name);

#endif
