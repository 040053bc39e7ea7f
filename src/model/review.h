/* What a fit found out about its rows, and why it took its family. */
#ifndef BF_MODEL_REVIEW_H
#define BF_MODEL_REVIEW_H

#include <stdbool.h>
#include <stddef.h>

enum {
    BF_MOST_OUTLIERS = 20 /* that are listed */
};

typedef struct {
    double place; /* its line, or else its number from 1 */
    double z;     /* its distance from the fit, in the usual distance's sds */
} bf_outlier;

typedef struct {
    const char *reason;                    /* for the family; NULL unless the fit chose it */
    double censored;                       /* rows */
    bf_outlier outliers[BF_MOST_OUTLIERS]; /* the farthest first */
    size_t outlier_count;
    bool has_lines;
    bool has_uneven_noise; /* known only during the fit */
} bf_review;

#endif
