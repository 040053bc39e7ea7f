/* Times of day as people write them, with their zones. */
#ifndef BELLFIT_IO_TABLES_CELLS_TIME_TEXT_H
#define BELLFIT_IO_TABLES_CELLS_TIME_TEXT_H

#include "io/tables/cells/cells.h"

/* What stands before the time, which decides the forms that it may take. */
typedef enum {
    TIME_ALONE,       /* nothing, so it may be a duration: 36:00 or -0:30 */
    TIME_AFTER_DATE,  /* 2001-02-03 */
    TIME_AFTER_DIGITS /* 20010203 */
} time_place;

typedef struct {
    double seconds; /* from midnight in UTC */
    bool has_zone;
    bool has_offset;       /* other than 0 */
    bool has_unknown_zone; /* then the seconds are those of the local clock */
} written_time;

/* Whether all of the text, which is not empty, is a time with whatever joins it to its date. */
bool read_written_time(text_span text, time_place place, written_time *time);

#endif
