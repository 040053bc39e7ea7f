/* Takes pieces of text from all over a file, without disturbing the reading of it. */
#ifndef BELLFIT_IO_TABLES_SOURCE_PROBE_H
#define BELLFIT_IO_TABLES_SOURCE_PROBE_H

#include "io/tables/source/text.h"

typedef struct {
    size_t count;
    size_t size; /* of each piece, in bytes; a multiple of 4 */
    char newline;
} probe_plan;

/* Appends the whole lines of evenly spread pieces, as UTF-8. It stops at bytes that are not text,
 * whose error is left to the reading proper. The source must be one that can be read again; gzip
 * is unpacked to its end. */
bf_status probe_text(const text_source *source, probe_plan plan, byte_buffer *text,
                     bf_error *error);

#endif
