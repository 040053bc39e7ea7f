#include "io/tables/source/probe.h"

#include "io/tables/cells/cells.h"

#include <errno.h>
#include <stdlib.h>
#include <strings.h>

/* Where the piece starts among `total` bytes: in the middle of its share, and at a whole letter of
 * UTF-16 or UTF-32. */
static size_t offset_of(probe_plan plan, size_t piece, size_t total) {
    size_t room = total - bf_min(total, plan.size);
    return (size_t)((double)room * ((double)piece + 0.5) / (double)plan.count) / 4 * 4;
}

static bf_status copy_pieces(const byte_buffer *all, probe_plan plan, byte_buffer *pieces,
                             bf_error *error) {
    for (size_t k = 0; k < plan.count && all->size >= plan.size; k++) {
        BF_TRY(buffer_append(pieces, all->bytes + offset_of(plan, k, all->size), plan.size, error));
    }
    return BF_OK;
}

static bf_status seek_pieces(const byte_source *source, probe_plan plan, byte_buffer *pieces,
                             bf_error *error) {
    off_t end = fseeko(source->file, 0, SEEK_END) == 0 ? ftello(source->file) : -1;
    BF_TRY(buffer_reserve(pieces, plan.count * plan.size, error));
    for (size_t k = 0; k < plan.count && end > source->origin; k++) {
        off_t offset = source->origin + (off_t)offset_of(plan, k, (size_t)(end - source->origin));
        if (fseeko(source->file, offset, SEEK_SET) == 0 &&
            fread(pieces->bytes + pieces->size, plan.size, 1, source->file) == 1) {
            pieces->size += plan.size;
        }
    }
    return BF_OK;
}

/* The unpacked size is unknown, so whenever there are too many pieces, every other one goes. */
static bf_status unpack_pieces(byte_source *twin, probe_plan plan, byte_buffer *pieces,
                               bf_error *error) {
    BF_TRY(buffer_reserve(pieces, (2 * plan.count + 1) * plan.size, error));
    BF_TRY(bytes_open(twin, &(sheet_choice){0}, error));
    size_t count = plan.size;
    for (size_t index = 0, step = 1; count == plan.size; index++) {
        BF_TRY(bytes_read(twin, pieces->bytes + pieces->size, plan.size, &count, error));
        pieces->size += index % step == 0 && count == plan.size ? plan.size : 0;
        if (pieces->size == 2 * plan.count * plan.size) {
            for (size_t k = 1; k < plan.count; k++) {
                memcpy(pieces->bytes + k * plan.size, pieces->bytes + 2 * k * plan.size, plan.size);
            }
            pieces->size /= 2;
            step *= 2;
        }
    }
    return BF_OK;
}

static bf_status take_pieces(const byte_source *source, probe_plan plan, byte_buffer *pieces,
                             bf_error *error) {
    if (source->packing == PACKED_WORKBOOK) {
        return copy_pieces(&source->held, plan, pieces, error);
    }
    off_t place = ftello(source->file);
    bf_status status = BF_OK;
    if (source->packing == PACKED_NOT) {
        status = seek_pieces(source, plan, pieces, error);
    } else if (fseeko(source->file, source->origin, SEEK_SET) == 0) {
        byte_source twin = {.file = source->file};
        status = unpack_pieces(&twin, plan, pieces, error);
        twin.file = NULL;
        bytes_close(&twin);
    }
    if (fseeko(source->file, place, SEEK_SET) != 0) {
        return BF_FAIL_ERRNO(error, errno, "cannot be read again");
    }
    return status;
}

/* Cuts each piece down to what lies between its first and its last line end. */
static void keep_whole_lines(const char *encoding, probe_plan plan, byte_buffer *pieces) {
    text_span name = span_of(encoding != NULL ? encoding : "");
    size_t unit = span_is_among(name, "UTF-16LE|UTF-16BE", true)   ? 2
                  : span_is_among(name, "UTF-32LE|UTF-32BE", true) ? 4
                                                                   : 1;
    char newline[4] = {0};
    newline[unit > 1 && strcasecmp(name.end - 2, "BE") == 0 ? unit - 1 : 0] = plan.newline;
    size_t kept = 0;
    for (size_t start = 0; start < pieces->size; start += plan.size) {
        const char *first = pieces->bytes + start;
        const char *last = first + plan.size - unit;
        while (first < last && memcmp(first, newline, unit) != 0) {
            first += unit;
        }
        while (last > first && memcmp(last, newline, unit) != 0) {
            last -= unit;
        }
        memmove(pieces->bytes + kept, first + unit, (size_t)(last - first));
        kept += (size_t)(last - first);
    }
    pieces->size = kept;
}

static bf_status decode(const char *encoding, const byte_buffer *lines, byte_buffer *text,
                        bf_error *error) {
    text_source source = {0};
    BF_TRY(BF_ASSIGN(source.bytes.file, fmemopen(lines->bytes, lines->size, "rb"), error));
    bf_status status = text_open(&source, encoding, &(sheet_choice){0}, error);
    while (status == BF_OK && !text_is_at_end(&source)) {
        status = text_read(&source, text, error);
    }
    text_close(&source);
    return status;
}

bf_status probe_text(const text_source *source, probe_plan plan, byte_buffer *text,
                     bf_error *error) {
    byte_buffer pieces = {0};
    bf_status status = take_pieces(&source->bytes, plan, &pieces, error);
    keep_whole_lines(source->encoding, plan, &pieces);
    if (status == BF_OK && pieces.size > 0) {
        status = decode(source->encoding, &pieces, text, error);
    }
    free(pieces.bytes);
    return status == BF_ERROR_DATA ? BF_OK : status;
}
