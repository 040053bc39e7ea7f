/* The area under the ROC curve. */
#ifndef BF_ASSESS_RANKING_H
#define BF_ASSESS_RANKING_H

#include "common/arena.h"

#include <stdbool.h>

typedef struct {
    double probability;
    double weights[2]; /* of the rows that are 0, and that are 1 */
} bf_rank;

/* One thread's rows. Starts as {0}; free its arena. */
typedef struct {
    bf_arena arena;
    bf_rank *ranks;
    size_t count;
    bool has_failed;
} bf_ranking;

void bf_ranking_add(bf_ranking *ranking, bf_rank rank);

/* Returns the chance that a row that is 1 got a higher probability than one that is 0, where a tie
 * counts half. NaN unless there are both. */
double bf_ranking_area(bf_ranking *ranking);

#endif
