/* How a column is written, and the value of a cell in it. */
#ifndef BELLFIT_IO_TABLES_COLUMNS_COLUMN_H
#define BELLFIT_IO_TABLES_COLUMNS_COLUMN_H

#include "common/dictionary.h"
#include "io/tables/settings.h"

typedef struct {
    bf_column_type type;
    bool is_demanded; /* by a flag or a model */
    bool holds_sides; /* it says which rows are censored, and on which side */
    char decimal;
    bool is_mark_assumed;     /* since the rows sampled had only whole numbers */
    const char *earlier_unit; /* what a model remembers, or NULL */
    const char *unit;         /* "" if its numbers have none */
    bool is_fraction;         /* 5% is 0.05, as a workbook stores it, and not 5 */
    date_order order;
    unsigned open_orders; /* a bit for each order that its dates so far allow */
    bool needs_order;     /* they differ between those orders */
    bool has_order;       /* some of its dates could not be read without one */
    bool is_clock;
    bool has_zones;
    bool has_offsets;       /* from UTC, which show that it keeps to some zone's clock */
    int assumed_year;       /* in which Jan-05 is a day; 0 if it is a month of 2005 */
    bool may_have_na_level; /* NA could well be one of its levels */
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

/* What a model remembers in place of a unit, for percentages that are held as fractions. */
#define FRACTION_UNIT "%/100"

/* A number's unit, or whether dates are times alone; "" if there is nothing to say. */
static inline const char *unit_to_remember(const column_format *format) {
    if (format->type == BF_COLUMN_DATE) {
        return format->is_clock ? "clock" : "date";
    }
    return format->is_fraction ? FRACTION_UNIT : format->unit;
}

/* What a cell looks like, before its column is known. */
typedef enum {
    CELL_MISSING,
    CELL_PLACEHOLDER, /* see is_placeholder */
    CELL_NUMBER,
    CELL_DATE,
    CELL_LIMIT, /* <5, which may be a number, a level or a name */
    CELL_WORD
} cell_kind;

cell_kind kind_of_text(text_span text, const read_settings *settings);
cell_kind kind_of_cell(csv_cell cell, const read_settings *settings);

static inline bool is_value(cell_kind kind) {
    return kind == CELL_NUMBER || kind == CELL_DATE;
}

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

static inline bool is_side_code(double value) {
    return value == -1 || value == 0 || value == 1;
}

/* Settings by which no cell is a code of --missing. */
extern const read_settings WITHOUT_CODES;

/* The settings by which to read a trimmed cell. In a column of sides, none and -1 keep their
 * meaning even where --missing names them for the sake of other columns. */
const read_settings *settings_for_cell(text_span text, const column_format *format,
                                       const read_settings *settings);

/* A liberty that is taken with a cell, of which the user is told. */
typedef enum {
    NO_LIBERTY,
    PLACEHOLDER_AS_MISSING,
    FORMULA_ERROR_AS_MISSING,
    NA_AS_MISSING, /* in a category */
    FLAG_IGNORED,
    LIBERTY_COUNT
} cell_liberty;

typedef struct {
    double value;      /* NaN if it is missing; 0 for a category's level */
    const char *fault; /* NULL, or what is wrong with the cell */
    cell_liberty liberty;
    int side; /* -1 if the value is an upper limit, as in <0.5; 1 if a lower one; else 0 */
} cell_reading;

/* The fault of a cell such as ND. A message goes on with the cell's text, as the flag's value. */
extern const char UNSTATED_LIMIT_FAULT[];

cell_reading read_cell(csv_cell cell, const column_format *format, const read_settings *settings);

/* The same for a number or a date that is given as text. Returns the fault. */
const char *read_value(text_span text, const column_format *format, const read_settings *settings,
                       double *value);

#endif
