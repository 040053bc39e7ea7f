/* Building and reading text, whatever the host program's locale. */
#ifndef BF_BASE_TEXT_H
#define BF_BASE_TEXT_H

#include "common/arena.h"

/* A growing string in an arena. A failure to grow is remembered until bf_text_finish. */
typedef struct {
    bf_arena *arena;
    char *data;
    size_t length;
    size_t capacity;
    bool failed;
} bf_text;

/* As `digits`: as few as read back to the same double. */
enum {
    BF_EXACT_DIGITS = 0
};

typedef struct {
    char text[32];
} bf_digits;

bf_digits bf_digits_of(double value, int digits);

void bf_text_add(bf_text *text, const char *format, ...) BF_PRINTF(2);

/* The same, and returns the text. */
bf_text *bf_text_with(bf_text *text, const char *format, ...) BF_PRINTF(2);

/* "a, b, c", cut short after `most` names. */
void bf_text_add_names(bf_text *text, const char *const *names, size_t count, size_t most);

bf_status bf_text_finish(bf_text *text, const char **result, bf_error *error);

/* What has been written so far, for a message. */
const char *bf_text_peek(const bf_text *text);

/* Whether all of `text` is one finite number. */
bool bf_parse_number(const char *text, double *value);

bool bf_is_utf8(const char *text);

/* Tells whether two texts are equal, or both NULL. */
bool bf_are_same_text(const char *a, const char *b);

/* A list of lines in an arena, such as warnings. Starts as {0}. */
typedef struct {
    const char **items;
    size_t count;
} bf_strings;

bf_status bf_strings_add(bf_strings *list, bf_arena *arena, bf_error *error, const char *format,
                         ...) BF_PRINTF(4);

/* Adds copies. */
bf_status bf_strings_add_all(bf_strings *list, const bf_strings *more, bf_arena *arena,
                             bf_error *error);

/* SIZE_MAX if absent. */
size_t bf_strings_find(const bf_strings *list, const char *text);

#endif
