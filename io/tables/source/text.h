/* A file as UTF-8 without a byte order mark, whatever its encoding. */
#ifndef BELLFIT_IO_TABLES_SOURCE_TEXT_H
#define BELLFIT_IO_TABLES_SOURCE_TEXT_H

#include "io/tables/source/bytes.h"

#include <iconv.h>

enum {
    TEXT_PIECE = 1 << 17
};

/* Starts as {.bytes.file = ...}. */
typedef struct {
    byte_source bytes;
    const char *encoding; /* NULL while all has been ASCII */
    bool is_converted;
    iconv_t converter;
    byte_buffer waiting; /* read, but not yet given out */
    bool is_started;
    bool has_all_bytes;
} text_source;

/* `encoding` is a name that iconv knows, or NULL to detect it. */
bf_status text_open(text_source *source, const char *encoding, const sheet_choice *sheet,
                    bf_error *error);

/* Appends whole characters, at most TEXT_PIECE bytes. On a fault, those before it are appended. */
bf_status text_read(text_source *source, byte_buffer *text, bf_error *error);

bool text_is_at_end(const text_source *source);
bf_status text_rewind(text_source *source, bf_error *error);
void text_close(text_source *source);

#endif
