/* Dates and times as people write them. A time without a zone counts as UTC. */
#ifndef BELLFIT_IO_TABLES_CELLS_DATE_TEXT_H
#define BELLFIT_IO_TABLES_CELLS_DATE_TEXT_H

#include "io/tables/cells/cells.h"

typedef enum {
    ORDER_DMY,
    ORDER_MDY,
    ORDER_YMD,
    ORDER_COUNT,
    ORDER_UNKNOWN = ORDER_COUNT
} date_order;

/* "dmy", "mdy" or "ymd"; NULL for none. */
const char *date_order_name(date_order order);

typedef struct {
    double days[ORDER_COUNT]; /* since 1970, in each order; NaN if there is no such date */
    unsigned orders;          /* a bit for each order that is likely */
    bool has_short_year;      /* 69 to 99 mean 1969 to 1999, and the rest 2000 to 2068 */
    bool is_clock;            /* a time alone, which counts as one on 1970-01-01 */
    bool has_zone;
    bool has_offset;       /* other than 0 */
    bool has_unknown_zone; /* a name such as CST, which gives no single offset */
    bool is_ordinal;       /* a year and a day in it, as 2020-032 */
    int month;             /* with `day`, the other reading of Jan-05; else 0 */
    int day;
} written_date;

/* The month that the trimmed text names, from 1; else 0. */
int month_named(text_span text);

/* Whether all of the trimmed text is a date in some order. */
bool read_written_date(text_span text, written_date *date);

#endif
