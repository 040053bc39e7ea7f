#include "io/tables/rows/one_level.h"

#include <stdlib.h>

bool are_same_label(const char *first, const char *second) {
    size_t digits = strspn(first, "-0123456789");
    if (digits == 0 || strncmp(first, second, digits) != 0) {
        return strcmp(first, second) == 0;
    }
    const char *rests[] = {first + digits, second + digits};
    for (size_t k = 0; k < BF_LENGTH(rests); k++) {
        rests[k] = strcmp(rests[k], ".0") == 0 ? "" : rests[k];
    }
    return strcmp(rests[0], rests[1]) == 0;
}

static bf_status mark_other_levels(record_stream *stream, size_t place, const char *level,
                                   byte_buffer *copy, bf_error *error) {
    for (size_t row = 0; row < stream->count; row++) {
        csv_cell cell = nth_cell(&stream->syntax, stream->records[row], place);
        cell.text = span_trimmed(cell.text);
        BF_TRY(buffer_reserve(copy, span_length(cell.text) + 1, error));
        cell_copy(cell, copy->bytes);
        if (!are_same_label(copy->bytes, level)) {
            stream->fates[row] = ROW_DROPPED;
        }
    }
    return BF_OK;
}

bf_status keep_one_level(record_stream *stream, size_t place, const char *level, bf_error *error) {
    byte_buffer copy = {0};
    bf_status status = mark_other_levels(stream, place, level, &copy, error);
    free(copy.bytes);
    records_close_gaps(stream, 0);
    return status;
}
