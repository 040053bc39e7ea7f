/* The fixed part of exported code. The files in helpers/ are C99 that is also C++, and the build
 * embeds them as text. Each paragraph there is a helper: it defines one name, and uses only earlier
 * ones. An exported file gets the helpers whose names it has, so no local variable may share one.
 *
 * A kernel's profile, a transform, a warp, a link and a family each find their helper by their own
 * name, as in matern52_profile. A model with one that has no helper is refused. */
#ifndef BF_EXPORT_HELPERS_H
#define BF_EXPORT_HELPERS_H

#include "base/text.h"

/* A stretch of a longer text. */
typedef struct {
    const char *start;
    size_t length;
} bf_excerpt;

typedef struct {
    bf_excerpt name;
    bf_excerpt text;
    bool is_needed;
} bf_helper;

typedef struct {
    bf_helper *items;
    size_t count;
} bf_helpers;

static inline bool bf_is_in_identifier(char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
           (letter >= '0' && letter <= '9') || letter == '_';
}

/* Tells whether C code has the identifier outside its comments. */
bool bf_code_mentions(bf_excerpt code, bf_excerpt name);

/* Lists all the helpers, none of which is needed yet. */
bf_status bf_helpers_new(bf_arena *arena, bf_helpers *helpers, bf_error *error);

/* NULL if there is none. */
bf_helper *bf_find_helper(const bf_helpers *helpers, bf_excerpt name);

/* Marks the helpers that the code names as needed. */
void bf_need_helpers(bf_helpers *helpers, bf_excerpt code);

/* Writes those that are needed, and those that they need. */
void bf_write_helpers(bf_helpers *helpers, bf_text *text);

#endif
