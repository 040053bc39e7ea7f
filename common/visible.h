/* Shows as text the characters that would command a terminal or reorder a line: the controls of C0
 * and C1, the line and paragraph separators, and Unicode's bidirectional controls.
 *
 * Each is written as JSON escapes it, such as \t or \u001b, so JSON that passes through here keeps
 * its meaning. A byte that is not UTF-8 is written as \x9b. */
#ifndef BF_COMMON_VISIBLE_H
#define BF_COMMON_VISIBLE_H

#include "common/arena.h"

#include <stdio.h>

/* What becomes of a line feed. */
typedef enum {
    BF_ONE_LINE,  /* it is shown like any other control */
    BF_KEEP_LINES /* it ends a line */
} bf_line_rule;

/* Reads the first character of `length` bytes of UTF-8. Returns its size, or 0 if it is faulty. */
size_t bf_utf8_read(const char *text, size_t length, uint32_t *character);

/* Returns whether the character is one of those above. */
bool bf_is_control(uint32_t character);

/* Copies `length` bytes of text, or with SIZE_MAX all of it, in visible form. As snprintf does, it
 * fills at most `size` bytes and returns the length of the whole, but it cuts no character. */
size_t bf_copy_visible(char *buffer, size_t size, const char *text, size_t length,
                       bf_line_rule rule);

/* The same into an arena. Returns NULL if memory is lacking. */
char *bf_visible_text(bf_arena *arena, const char *text, bf_line_rule rule);

/* The same to a stream. */
void bf_put_visible(FILE *out, const char *text, size_t length, bf_line_rule rule);

/* Counts the characters of a text in visible form, on one line. */
size_t bf_visible_width(const char *text);

#endif
