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
    LINES_LIKE_TOTALS, /* by their label */
    LINES_LIKE_SUMS,   /* by their numbers */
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

/* Adds a line that is not yet in the list. */
static inline void add_line(line_list *list, size_t line) {
    list->last = line > list->last ? line : list->last;
    for (size_t i = 0; i <= list->count && i < NAMED_LINES; i++) {
        if (i == list->count || line < list->first[i]) {
            size_t later = list->first[i];
            list->first[i] = line;
            line = later;
        }
    }
    list->count++;
}

/* Adds a line unless it was passed before. Such lines must come in order. */
static inline void note_line(line_list *list, size_t line) {
    if (line > list->last) {
        add_line(list, line);
    }
}

#endif
