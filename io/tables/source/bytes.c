#include "io/tables/source/bytes.h"

#include "common/arena.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    PIECE = 1 << 16,
    GZIP_WINDOW = 16 + MAX_WBITS
};

static bool starts_with(const char *bytes, size_t size, const char *magic) {
    return size >= strlen(magic) && memcmp(bytes, magic, strlen(magic)) == 0;
}

bf_status refuse_foreign_format(const char *start, size_t size, bf_error *error) {
    static const struct {
        const char *magic;
        const char *advice;
    } FORMATS[] = {
        {"\xD0\xCF\x11\xE0", "an old or encrypted Excel file; save it as plain xlsx or CSV"},
        {"PAR1\x15", "a Parquet file; save it as CSV"},
        {"\x89HDF", "an HDF5 file; save the table as CSV"},
        {"\x93NUMPY", "a NumPy file; save it as CSV"},
        {"BZh91AY", "packed with bzip2; pipe it through bzcat, and give - as the file"},
        {"\xFD"
         "7zXZ",
         "packed with xz; pipe it through xzcat, and give - as the file"},
        {"\x28\xB5\x2F\xFD", "packed with zstd; pipe it through zstdcat, and give - as the file"},
        {"\x1F\x8B", "packed twice; unpack it first"},
        {"PK\x03\x04", "packed twice; unpack it first"},
        {"%PDF-", "a PDF, not a table"},
        {"<!DOCTYPE", "a web page, not a table"},
        {"<!doctype", "a web page, not a table"},
        {"<html", "a web page, not a table"},
        {"<?xml", "XML; save the table as CSV"},
        {"{\"", "JSON; save the table as CSV"},
        {"[{", "JSON; save the table as CSV"},
        {"{\n", "JSON; save the table as CSV"},
        {"[\n", "JSON; save the table as CSV"},
    };
    if (size > 8 && start[7] == '\0' && starts_with(start + 8, size - 8, "{\"__metadata__")) {
        return BF_FAIL(error, BF_ERROR_DATA, "this is a model, not a table");
    }
    for (size_t i = 0; i < BF_LENGTH(FORMATS); i++) {
        if (starts_with(start, size, FORMATS[i].magic)) {
            return BF_FAIL(error, BF_ERROR_DATA, "this is %s", FORMATS[i].advice);
        }
    }
    return BF_OK;
}

static bf_status read_file(FILE *file, char *bytes, size_t size, size_t *count, bf_error *error) {
    *count = fread(bytes, 1, size, file);
    return ferror(file) ? BF_FAIL_ERRNO(error, errno, "cannot be read") : BF_OK;
}

static bf_status hold_more(byte_source *source, bf_error *error) {
    size_t count = 0;
    BF_TRY(buffer_reserve(&source->held, PIECE, error));
    BF_TRY(read_file(source->file, source->held.bytes + source->held.size, PIECE, &count, error));
    source->held.size += count;
    return BF_OK;
}

static bf_status open_workbook(byte_source *source, const sheet_choice *sheet, bf_error *error) {
    while (!feof(source->file)) {
        BF_TRY(hold_more(source, error));
    }
    byte_buffer packed = source->held;
    source->held = (byte_buffer){0};
    source->packing = PACKED_WORKBOOK;
    bf_status status = workbook_to_csv(&packed, sheet, &source->sheets, &source->held, error);
    free(packed.bytes);
    return status;
}

bf_status bytes_open(byte_source *source, const sheet_choice *sheet, bf_error *error) {
    struct stat kind;
    int descriptor = fileno(source->file);
    bool is_regular = descriptor >= 0 && fstat(descriptor, &kind) == 0 && S_ISREG(kind.st_mode);
    source->origin = is_regular || descriptor < 0 ? ftello(source->file) : -1;
    BF_TRY(hold_more(source, error));
    if (starts_with(source->held.bytes, source->held.size, "PK\x03\x04")) {
        return open_workbook(source, sheet, error);
    }
    if (sheet->name != NULL) {
        return BF_FAIL(error, BF_ERROR_DATA, "this is no xlsx workbook, so --sheet does not apply");
    }
    if (starts_with(source->held.bytes, source->held.size, "\x1F\x8B")) {
        if (inflateInit2(&source->inflater, GZIP_WINDOW) != Z_OK) {
            return BF_FAIL_MEMORY(error);
        }
        source->packing = PACKED_GZIP;
    }
    return BF_OK;
}

/* Unpacks some of the held bytes. */
static bf_status inflate_some(byte_source *source, bf_error *error) {
    z_stream *inflater = &source->inflater;
    char *next = source->held.bytes + source->held_used;
    if (!source->is_within_member && *next == '\0') {
        source->held_used++; /* padding after a member */
        return BF_OK;
    }
    size_t available = source->held.size - source->held_used;
    size_t room = inflater->avail_out;
    inflater->next_in = (Bytef *)next;
    inflater->avail_in = (uInt)available;
    int outcome = inflate(inflater, Z_NO_FLUSH);
    if (outcome == Z_MEM_ERROR) {
        return BF_FAIL_MEMORY(error);
    }
    if (outcome != Z_OK && outcome != Z_STREAM_END) {
        return BF_FAIL(error, BF_ERROR_DATA, "the gzip file is damaged (%s)",
                       inflater->msg != NULL ? inflater->msg : "unknown cause");
    }
    source->held_used += available - inflater->avail_in;
    source->packed_size += (double)(available - inflater->avail_in);
    source->unpacked_size += (double)(room - inflater->avail_out);
    source->is_within_member = outcome != Z_STREAM_END;
    if (outcome == Z_STREAM_END) {
        inflateReset(inflater);
    }
    return check_unpacked_size(source->unpacked_size, source->packed_size, error);
}

static bf_status read_gzip(byte_source *source, char *bytes, size_t size, size_t *count,
                           bf_error *error) {
    source->inflater.next_out = (Bytef *)bytes;
    source->inflater.avail_out = (uInt)size;
    while (source->inflater.avail_out > 0) {
        if (source->held_used == source->held.size) {
            source->held_used = source->held.size = 0;
            BF_TRY(hold_more(source, error));
        }
        if (source->held.size == 0 && source->is_within_member) {
            return BF_FAIL(error, BF_ERROR_DATA, "the gzip file is cut short");
        }
        if (source->held.size == 0) {
            break;
        }
        BF_TRY(inflate_some(source, error));
    }
    *count = size - source->inflater.avail_out;
    return BF_OK;
}

bf_status bytes_read(byte_source *source, char *bytes, size_t size, size_t *count,
                     bf_error *error) {
    *count = 0;
    if (source->packing == PACKED_GZIP) {
        return read_gzip(source, bytes, size, count, error);
    }
    size_t copied = bf_min(size, source->held.size - source->held_used);
    if (copied > 0) {
        memcpy(bytes, source->held.bytes + source->held_used, copied);
    }
    source->held_used += copied;
    if (source->packing == PACKED_NOT && !feof(source->file)) {
        BF_TRY(read_file(source->file, bytes + copied, size - copied, count, error));
    }
    *count += copied;
    return BF_OK;
}

bf_status bytes_rewind(byte_source *source, bf_error *error) {
    source->held_used = 0;
    if (source->packing == PACKED_WORKBOOK) {
        return BF_OK;
    }
    if (source->packing == PACKED_GZIP) {
        inflateReset(&source->inflater);
    }
    source->held.size = 0;
    source->is_within_member = false;
    if (fseeko(source->file, source->origin, SEEK_SET) != 0) {
        return BF_FAIL_ERRNO(error, errno, "cannot be read again");
    }
    return BF_OK;
}

void bytes_close(byte_source *source) {
    if (source->packing == PACKED_GZIP) {
        inflateEnd(&source->inflater);
    }
    if (source->file != NULL) {
        fclose(source->file);
    }
    free(source->held.bytes);
    bf_arena_free(&source->sheets.arena);
}
