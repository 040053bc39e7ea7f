/* Cuts a stream of bytes into batches of whole records, in bounded memory. */
#ifndef BELLFIT_CLI_TABLE_RECORDS_H
#define BELLFIT_CLI_TABLE_RECORDS_H

#include "cli/table/cells.h"
#include "common/status.h"

#include <stdio.h>

/* Starts as {.file = ...}, and does not own the file. */
typedef struct {
    FILE *file;
    char *buffer;
    size_t capacity;
    size_t start; /* of the bytes that no batch has had yet */
    size_t end;
    bool is_at_end;
    bool keeps_blank_lines;
    char newline; /* 0 until the first bytes are seen */
    size_t lines_passed;

    /* The latest batch. */
    text_span *records;
    size_t *lines;
    size_t count;
    size_t room;
} record_stream;

/* The next batch of at most `most` records; none at the end. SIZE_MAX reads all the rest. */
bf_status records_next(record_stream *stream, size_t most, bf_error *error);

/* Makes the next batch begin with the latest batch's first record again. */
void records_put_back(record_stream *stream);

/* To be called when the file has been moved back to its start. */
void records_restart(record_stream *stream);

void records_free(record_stream *stream);

#endif
