/* A file's bytes, unpacked if it is gzip or a workbook. */
#ifndef BELLFIT_IO_TABLES_SOURCE_BYTES_H
#define BELLFIT_IO_TABLES_SOURCE_BYTES_H

#include "io/tables/workbook/workbook.h"

#include <stdio.h>
#include <zlib.h>

typedef enum {
    PACKED_NOT,
    PACKED_GZIP,
    PACKED_WORKBOOK
} packing;

/* Starts as {.file = ...}, owns the file, and must not move once it is open. */
typedef struct {
    FILE *file;
    off_t origin; /* -1 if it cannot be read again */
    packing packing;
    byte_buffer held; /* bytes that were read from the file, or a sheet as CSV */
    size_t held_used;
    z_stream inflater;
    bool is_within_member; /* of a gzip file, which may have several */
    double packed_size;
    double unpacked_size;
    workbook_sheets sheets;
} byte_source;

bf_status bytes_open(byte_source *source, const sheet_choice *sheet, bf_error *error);

/* Fewer than `size` bytes come only at the end. */
bf_status bytes_read(byte_source *source, char *bytes, size_t size, size_t *count, bf_error *error);

static inline bool bytes_can_rewind(const byte_source *source) {
    return source->origin >= 0 || source->packing == PACKED_WORKBOOK;
}

bf_status bytes_rewind(byte_source *source, bf_error *error);
void bytes_close(byte_source *source);

/* Refuses a file that starts like one of a kind that is not read. */
bf_status refuse_foreign_format(const char *start, size_t size, bf_error *error);

#endif
