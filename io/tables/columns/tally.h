/* What the cells of each column look like, in the rows that are studied. */
#ifndef IO_TABLES_COLUMNS_TALLY_H
#define IO_TABLES_COLUMNS_TALLY_H

#include "io/tables/columns/column.h"
#include "io/tables/layout/layout.h"

enum {
    FEW_TEXTS = 32
};

/* The first few distinct ones, by their hashes. */
typedef struct {
    uint32_t hashes[FEW_TEXTS];
    size_t count;
} few_texts;

typedef struct {
    size_t numbers;
    size_t dates;
    size_t words;
    size_t compact_dates;  /* numbers such as 19580329 */
    size_t compact_months; /* such as 195803 and 03.1958 */
    size_t padded_months;  /* such as 03.1958 alone */
    few_texts distinct_values;
    few_texts distinct_words;

    size_t with_point; /* numbers that only a decimal point explains */
    size_t with_comma;
    size_t with_both; /* as in 1,234.5, which leaves no doubt */
    size_t doubtful_count;
    text_span doubtful; /* one such as 1,234 */
    size_t with_unit;
    text_span unit;

    size_t clocks;
    size_t fiscal_years; /* such as 2005-06 */
    size_t last_days;    /* in the year 9999 */
    size_t falls;        /* from one date to the next */
    size_t midnights;    /* falls of more than half a day */
    double latest;
    size_t with_zone;
    size_t with_short_year;
    unsigned turn_of_century; /* bits for short years read as the 2060s, and as 1969 to 1975 */
} column_tally;

/* Over the stream's latest batch. Also narrows the formats' orders of dates. */
void tally_rows(const record_stream *stream, const table_layout *layout, column_tally *tallies,
                column_format *formats);

/* A date that no open order allows is left to fail when its row is read. */
void narrow_orders(column_format *format, const written_date *date);

#endif
