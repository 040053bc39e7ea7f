#include "common/spelling.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum {
    LONGEST_WORD = 64
};

static int folded(char letter) {
    if (letter >= 'A' && letter <= 'Z') {
        return letter - 'A' + 'a';
    }
    return letter == '-' ? '_' : letter;
}

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

/* Insertions, deletions, replacements and swaps of neighbours, ignoring case. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            size_t best = cost[i - 1][j - 1] + (folded(a[i - 1]) != folded(b[j - 1]));
            best = least(best, least(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                best = least(best, cost[i - 2][j - 2] + 1);
            }
            cost[i][j] = best;
        }
    }
    return cost[a_length][b_length];
}

bf_spelling bf_spelling_start(const char *word) {
    return (bf_spelling){.word = word, .distance = SIZE_MAX};
}

void bf_spelling_consider(bf_spelling *spelling, const char *candidate) {
    size_t length = strnlen(spelling->word, LONGEST_WORD);
    size_t candidate_length = strnlen(candidate, LONGEST_WORD);
    size_t distance = edit_distance(spelling->word, length, candidate, candidate_length);
    size_t shorter = least(length, candidate_length);
    size_t allowed = shorter == 1 ? length + candidate_length > 2 : (shorter + 2) / 3;
    if (shorter >= 3 && edit_distance(spelling->word, shorter, candidate, shorter) == 0) {
        distance = least(distance, allowed); /* one begins with the other */
    }
    if (distance <= allowed && distance < spelling->distance) {
        spelling->distance = distance;
        spelling->nearest = candidate;
    }
}

const char *bf_spelling_hint(bf_spelling *spelling) {
    if (spelling->nearest != NULL) {
        snprintf(spelling->hint, sizeof spelling->hint, " (did you mean '%.100s'?)",
                 spelling->nearest);
    }
    return spelling->hint;
}

bf_flag bf_flag_of(const char *name) {
    bf_flag flag = {"--"};
    for (size_t i = 0; name[i] != '\0' && i + 3 < sizeof flag.text; i++) {
        flag.text[i + 2] = (char)(name[i] == '_' ? '-' : name[i]);
    }
    return flag;
}
