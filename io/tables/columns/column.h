/* How a column is written, and the value of a cell in it. */
#ifndef IO_TABLES_COLUMNS_COLUMN_H
#define IO_TABLES_COLUMNS_COLUMN_H

#include "common/dictionary.h"
#include "io/tables/settings.h"

typedef struct {
    bf_column_type type;
    bool is_demanded; /* by a flag or a model */
    char decimal;
    bool is_mark_assumed;     /* since the rows studied had only whole numbers */
    const char *earlier_unit; /* what a model remembers, or NULL */
    const char *unit;         /* "" if its numbers have none */
    date_order order;
    unsigned open_orders; /* a bit for each order that its dates so far allow */
    bool needs_order;     /* they differ between those orders */
    bool has_order;       /* some of its dates could not be read without one */
    bool is_clock;
    bf_dictionary levels;

    /* These count only if the column is used, and may be NULL. */
    const char *warning;
    const char *problem;
} column_format;

static inline bool shows_decimal_comma(const column_format *format) {
    return format->type == BF_COLUMN_NUMBER && format->decimal == ',' && !format->is_mark_assumed;
}

static inline bool shows_date_order(const column_format *format) {
    return format->type == BF_COLUMN_DATE && format->has_order && format->order != ORDER_UNKNOWN;
}

/* A number's unit, or whether dates are times alone; "" if there is nothing to say. */
static inline const char *unit_to_remember(const column_format *format) {
    return format->type == BF_COLUMN_DATE ? (format->is_clock ? "clock" : "date") : format->unit;
}

/* What a cell looks like, before its column is known. */
typedef enum {
    CELL_MISSING,
    CELL_NUMBER,
    CELL_DATE,
    CELL_WORD
} cell_kind;

cell_kind kind_of_cell(text_span text, const read_settings *settings);

/* In a category, the usual words count only in their usual case: Na is sodium. */
bool is_missing(text_span text, bool is_category, const read_settings *settings);

/* Whether --missing names the number. */
static inline bool is_missing_code(double value, const read_settings *settings) {
    bool found = false;
    for (size_t i = 0; i < settings->missing_number_count; i++) {
        found |= value == settings->missing_numbers[i];
    }
    return found;
}

/* Of a number or a date; NaN if it is missing. Returns NULL, or what is wrong with the text. */
const char *read_value(text_span text, const column_format *format, const read_settings *settings,
                       double *value);

#endif
