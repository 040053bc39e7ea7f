#include "assess/ranking.h"

#include "frame/statistics.h"

#include <math.h>
#include <stdlib.h>

void bf_ranking_add(bf_ranking *ranking, bf_rank rank) {
    bf_rank *ranks = bf_arena_grow(&ranking->arena, ranking->ranks, ranking->count, sizeof rank);
    if (ranks == NULL) {
        ranking->has_failed = true;
        return;
    }
    ranking->ranks = ranks;
    ranks[ranking->count++] = rank;
}

double bf_ranking_area(bf_ranking *ranking) {
    bf_rank *ranks = ranking->ranks;
    double below[2] = {0, 0};
    double wins = 0;
    if (ranking->count == 0) {
        return NAN;
    }
    qsort(ranks, ranking->count, sizeof *ranks, bf_compare_numbers); /* by their first member */
    for (size_t first = 0, end = 0; first < ranking->count; first = end) {
        double tied[2] = {0, 0};
        do {
            tied[0] += ranks[end].weights[0];
            tied[1] += ranks[end].weights[1];
        } while (++end < ranking->count && ranks[end].probability == ranks[first].probability);
        wins += tied[1] * (below[0] + tied[0] / 2);
        below[0] += tied[0];
        below[1] += tied[1];
    }
    return wins / (below[0] * below[1]);
}
