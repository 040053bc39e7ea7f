/* Numbers as people write them: 1 234,5 and ($1,200) and 12 % and 3 kg. */
#ifndef BELLFIT_IO_TABLES_CELLS_NUMBER_TEXT_H
#define BELLFIT_IO_TABLES_CELLS_NUMBER_TEXT_H

#include "io/tables/cells/cells.h"

typedef struct {
    double value;    /* as written, whatever the unit; may be infinite */
    text_span unit;  /* a currency, a percent sign or a known unit; may be empty */
    bool has_spaces; /* between its thousands */
} written_number;

/* Whether all of the trimmed text is one number, with `decimal` as its decimal mark. */
bool read_written_number(text_span text, char decimal, written_number *number);

/* The same with either mark; a point is tried first. */
static inline bool read_any_number(text_span text, written_number *number) {
    return read_written_number(text, '.', number) || read_written_number(text, ',', number);
}

/* Whether it is one number as programs write them. */
bool span_is_number(text_span text, double *value);

/* The trimmed text without a footnote's flag at its end, as in 12.3*, 44.6# or 5.1 (p). */
text_span without_flag(text_span text);

/* Whether the trimmed text is punctuation alone, as tables print for no value: . or --- or ***. */
bool is_placeholder(text_span text);

/* Whether the trimmed text multiplies a number before it, as K and million do. */
bool is_word_for_size(text_span text);

/* Whether the trimmed text is a number with a letter for its size, as 1.2K or 3bn. */
bool is_abbreviated_number(text_span text);

/* Takes a sign such as < or ≥, and the spaces after it, off the start of the trimmed text. Returns
 * the side of the limit on which the value lies: -1 below, 1 above, or 0 if there is no sign. */
int take_limit_sign(text_span *text);

/* Whether the trimmed text is a limit, as <0.5 is. It may have a footnote's flag. */
bool is_limit(text_span text);

/* Whether the trimmed text puts a value beyond a limit but gives no number, as ND and <LOD do. */
bool is_unstated_limit(text_span text);

/* Whether it is the symbol of a common unit. */
bool is_known_unit(text_span text);

#endif
