#include "io/tables/source/buffer.h"

#include "common/arena.h"
#include "common/memory.h"

#include <stdlib.h>
#include <string.h>

enum {
    FREE_MEGABYTES = 256,
    MOST_GROWTH = 250
};

bf_status buffer_reserve(byte_buffer *buffer, size_t more, bf_error *error) {
    if (buffer->bytes != NULL && more <= buffer->capacity - buffer->size) {
        return BF_OK;
    }
    size_t capacity = bf_max(bf_max(buffer->size + more, 2 * buffer->capacity), 64);
    BF_TRY(bf_require_memory((double)capacity / sizeof(double), error, "holding the file"));
    char *larger = realloc(buffer->bytes, capacity);
    if (larger == NULL) {
        return BF_FAIL_MEMORY(error);
    }
    buffer->bytes = larger;
    buffer->capacity = capacity;
    return BF_OK;
}

bf_status buffer_append(byte_buffer *buffer, const void *bytes, size_t count, bf_error *error) {
    BF_TRY(buffer_reserve(buffer, count, error));
    if (count > 0) {
        memcpy(buffer->bytes + buffer->size, bytes, count);
    }
    buffer->size += count;
    return BF_OK;
}

bf_status check_unpacked_size(double unpacked, double packed, bf_error *error) {
    if (unpacked > FREE_MEGABYTES * 1048576.0 && unpacked > MOST_GROWTH * packed) {
        return BF_FAIL(error, BF_ERROR_DATA,
                       "it unpacks to over %d MB and over %d times its size, which is the limit; "
                       "if that is right, give it as plain CSV",
                       FREE_MEGABYTES, MOST_GROWTH);
    }
    return BF_OK;
}
