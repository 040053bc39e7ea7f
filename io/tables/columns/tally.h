/* What the cells of each column look like, in the rows that are sampled. */
#ifndef BELLFIT_IO_TABLES_COLUMNS_TALLY_H
#define BELLFIT_IO_TABLES_COLUMNS_TALLY_H

#include "io/tables/columns/column.h"
#include "io/tables/layout/layout.h"

/* Years of two digits are read as 1969 to 2068. A column with both ends probably runs across them.
 */
enum {
    END_OF_FIRST_SHORT_YEARS = 1975,
    START_OF_LAST_SHORT_YEARS = 2060
};

enum {
    FEW_TEXTS = 32,
    KEPT_LENGTH = 40, /* of an example */
    /* Days without a year lie in the first of these, or the second if one is 29 February. */
    COMMON_YEAR = 1970,
    LEAP_YEAR = 1972
};

/* The first few distinct ones, by their hashes. */
typedef struct {
    uint32_t hashes[FEW_TEXTS];
    size_t count;
} few_texts;

typedef struct {
    size_t count; /* of the dates that can be read this way */
    double latest;
    double length;
} date_path;

typedef struct {
    size_t numbers;         /* with the limits */
    size_t limits;          /* such as <0.5 */
    size_t lower_limits;    /* those such as >100 */
    size_t unstated_limits; /* words such as ND */
    size_t dates;
    size_t words; /* with the placeholders, and the near numbers */
    size_t placeholders;
    size_t near_numbers;    /* such as 12.3* and 1.2K */
    size_t flagged_numbers; /* those that also count as numbers */
    size_t near_fractions;  /* those with a decimal mark */
    size_t long_words;      /* longer than a code such as EU or USA, or not in capitals */
    size_t na_cells;
    size_t compact_dates;  /* numbers such as 19580329 or 1958032912 */
    size_t compact_months; /* such as 195803 and 03.1958 */
    size_t padded_months;  /* such as 03.1958 alone */
    few_texts distinct_values;
    few_texts distinct_words; /* with the limits */

    size_t with_point; /* numbers that only a decimal point explains */
    size_t with_comma;
    size_t with_both; /* as in 1,234.5, which leaves no doubt */
    size_t doubtful_count;
    text_span doubtful; /* one such as 1,234 */
    size_t with_unit;
    text_span unit;
    char doubtful_text[KEPT_LENGTH]; /* what those two spans point to */
    char unit_text[KEPT_LENGTH];
    size_t stored_numbers; /* in a workbook, which say nothing of the marks */
    size_t stored_percentages;
    size_t stored_plain_numbers; /* neither zero nor shown as percentages; with such limits */

    size_t clocks;
    size_t ordinals;     /* such as 2005-032 */
    size_t fiscal_years; /* such as 2005-06 */
    size_t last_days;    /* in the year 9999 */
    size_t falls;        /* from one date to the next */
    size_t midnights;    /* falls of more than half a day */
    double latest;
    size_t with_zone;
    size_t with_short_year;
    bool has_first_short_years;
    bool has_last_short_years;
    /* How far the dates travel from row to row, in days. The right reading takes a short way. */
    date_path paths[ORDER_COUNT];
    date_path path_without_years;
    size_t leap_days; /* Feb-29 */
} column_tally;

/* Over the stream's latest batch. Also narrows the formats' orders of dates. */
void tally_rows(const record_stream *stream, const table_layout *layout, column_tally *tallies,
                column_format *formats);

/* A date that no open order allows is left to fail when its row is read. */
void narrow_orders(column_format *format, const written_date *date);

#endif
