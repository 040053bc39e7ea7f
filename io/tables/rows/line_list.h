/* The lines that were passed over or are in doubt, by kind, to warn of. */
#ifndef BELLFIT_IO_TABLES_ROWS_LINE_LIST_H
#define BELLFIT_IO_TABLES_ROWS_LINE_LIST_H

#include <stddef.h>

typedef enum {
    LINES_COMMENTED, /* comments with as many cells as a row */
    LINES_OF_HEADERS,
    LINES_OF_TOTALS,
    LINES_OF_NOTES,
    LINES_UNDER_TABLE,
    LINES_OF_OTHER_TABLE,
    /* These are kept. */
    LINES_WITH_REMARKS,
    LINES_LIKE_TOTALS,
    LINES_JOINED,
    LINE_KIND_COUNT
} line_kind;

enum {
    NAMED_LINES = 24
};

typedef struct {
    size_t count;
    size_t first[NAMED_LINES];
    size_t last;
} line_list;

/* Lines must come in order. One may be passed more than once, but counts once. */
static inline void note_line(line_list *list, size_t line) {
    if (line > list->last) {
        if (list->count < NAMED_LINES) {
            list->first[list->count] = line;
        }
        list->count++;
        list->last = line;
    }
}

#endif
