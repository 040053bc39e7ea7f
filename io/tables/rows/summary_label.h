/* The words that label a row which sums up others, such as "North Total" or "Mean". */
#ifndef BELLFIT_IO_TABLES_ROWS_SUMMARY_LABEL_H
#define BELLFIT_IO_TABLES_ROWS_SUMMARY_LABEL_H

#include "io/tables/cells/cells.h"

typedef enum {
    NO_SUMMARY,
    SUMMARY_TOTAL,
    SUMMARY_OF_ALL, /* such as "All" or "Annual", which may be a sum or a mean */
    SUMMARY_MEAN,
    SUMMARY_OTHER, /* such as "Max" */
    SUMMARY_KIND_COUNT
} summary_kind;

typedef struct {
    summary_kind kind;
    text_span subject; /* the rest of the label, as "North"; may be empty */
    bool is_word_last;
} summary_label;

/* Whether such a word stands anywhere in the text. It is quick enough to try on every record. */
bool has_summary_word(text_span text);

/* Looks for such a word at either end of the trimmed text. */
summary_label read_summary_label(text_span text);

#endif
