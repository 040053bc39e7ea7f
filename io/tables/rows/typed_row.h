/* What the cells of one record look like. */
#ifndef BELLFIT_IO_TABLES_ROWS_TYPED_ROW_H
#define BELLFIT_IO_TABLES_ROWS_TYPED_ROW_H

#include "io/tables/columns/column.h"

enum {
    TYPED_CELLS = 64 /* whose cells are looked at */
};

typedef struct {
    text_span text;
    size_t line; /* these two are left to the caller */
    size_t last_line;
    record_shape shape;
    bool is_malformed;
    uint64_t values; /* a bit for each cell that is a number or a date */
    uint64_t dates;
    uint64_t words;
    uint64_t limits; /* such as <5; they are among the words until they are taken for values */
    uint64_t placeholders;
} typed_row;

typed_row type_cells(const dialect *syntax, text_span record, const read_settings *settings);

/* Counts the limits in the `valued` columns as values, unless they stand among names, as in
 * "<18,18-64,>64". */
void take_limits_for_values(typed_row *row, uint64_t valued);

/* The first cell that is not empty, trimmed. */
text_span label_of(const dialect *syntax, const typed_row *row);

/* Whether none of the first cells repeats an earlier one, as befits names. */
bool has_distinct_cells(const dialect *syntax, const typed_row *row);

static inline size_t count_bits(uint64_t bits) {
    return (size_t)__builtin_popcountll(bits);
}

static inline bool has_bit(uint64_t bits, size_t index) {
    return index < TYPED_CELLS && (bits >> index & 1) != 0;
}

#endif
