#include "common/flags.h"

#include <stdbool.h>
#include <string.h>

static bool is_letter(char byte) {
    return byte >= 'a' && byte <= 'z';
}

size_t bf_flag_length(const char *text) {
    if (text[0] != '-' || text[1] != '-' || !is_letter(text[2])) {
        return 0;
    }
    return strspn(text, "-abcdefghijklmnopqrstuvwxyz0123456789");
}

/* Finds where the quotation that opens at `opening` closes: at a like mark that ends a word, unlike
 * the one in "it's". Gives `opening` if there is none. */
static const char *end_of_quotation(const char *opening) {
    const char *mark = strchr(opening + 1, *opening);
    while (mark != NULL && mark[1] != '\0' && strchr(" ,.:;?)", mark[1]) == NULL) {
        mark = strchr(mark + 1, *opening);
    }
    return mark != NULL ? mark : opening;
}

const char *bf_next_flag(const char *message, const char *previous) {
    for (const char *place = previous != NULL ? previous + 1 : message; *place != '\0'; place++) {
        bool starts_word = place == message || place[-1] == ' ' || place[-1] == '(';
        if (starts_word && bf_flag_length(place) > 0) {
            return place;
        }
        if (starts_word && (*place == '\'' || *place == '`')) {
            place = end_of_quotation(place);
        }
    }
    return NULL;
}
