/* Bytes that grow, and the limit on how far packed data may. */
#ifndef BELLFIT_IO_TABLES_SOURCE_BUFFER_H
#define BELLFIT_IO_TABLES_SOURCE_BUFFER_H

#include "common/status.h"

/* Starts as {0}; free `bytes`. */
typedef struct {
    char *bytes;
    size_t size;
    size_t capacity;
} byte_buffer;

/* Makes room for `more` bytes after the present ones. */
bf_status buffer_reserve(byte_buffer *buffer, size_t more, bf_error *error);
bf_status buffer_append(byte_buffer *buffer, const void *bytes, size_t count, bf_error *error);

/* Refuses data that have grown far more than any real table does. */
bf_status check_unpacked_size(double unpacked, double packed, bf_error *error);

#endif
