#include "io/tables/source/text.h"

#include "common/arena.h"
#include "common/names.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    LONGEST_CHARACTER = 4,
    HELD_BY_ICONV = 16, /* room for a last letter, which it keeps back in case an accent follows */
    SAMPLED_BYTES = 512
};

static const char UTF8[] = "UTF-8";
static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";

static bf_status use_encoding(text_source *source, const char *name, bf_error *error) {
    source->encoding = name;
    if (strcasecmp(name, UTF8) == 0 || strcasecmp(name, "utf8") == 0 ||
        strcasecmp(name, "utf-8-sig") == 0) {
        source->encoding = UTF8;
        return BF_OK;
    }
    source->converter = iconv_open(UTF8, strcasecmp(name, "latin-1") == 0 ? "latin1" : name);
    source->is_converted = (intptr_t)source->converter != -1 && *name != '\0';
    if (!source->is_converted) {
        return BF_FAIL(error, BF_ERROR_USAGE,
                       "--encoding '%.40s' is unknown here; try utf-8, utf-16 or windows-1252",
                       name);
    }
    return BF_OK;
}

/* By the byte order mark, or else by the zeros beside ASCII letters. NULL if it is no UTF-16. */
static const char *wide_encoding(const unsigned char *bytes, size_t size) {
    size_t zeros[2] = {0};
    size = bf_min(size, SAMPLED_BYTES);
    for (size_t i = 0; i < size; i++) {
        zeros[i % 2] += bytes[i] == 0;
    }
    if (size >= 2 && bytes[0] == 0xFF && bytes[1] == 0xFE) {
        return size >= 4 && bytes[2] == 0 && bytes[3] == 0 ? "UTF-32LE" : "UTF-16LE";
    }
    if (size >= 2 && bytes[0] == 0xFE && bytes[1] == 0xFF) {
        return "UTF-16BE";
    }
    if (size >= 4 && 3 * (zeros[0] + zeros[1]) > size && bf_min(zeros[0], zeros[1]) == 0) {
        return zeros[0] == 0 ? "UTF-16LE" : "UTF-16BE";
    }
    return NULL;
}

/* Reads until `buffer` has `size` bytes. */
static bf_status fill(text_source *source, byte_buffer *buffer, size_t size, bf_error *error) {
    size_t wanted = size - buffer->size;
    size_t count = 0;
    BF_TRY(buffer_reserve(buffer, wanted, error));
    if (!source->has_all_bytes) {
        BF_TRY(bytes_read(&source->bytes, buffer->bytes + buffer->size, wanted, &count, error));
    }
    buffer->size += count;
    source->has_all_bytes = count < wanted || source->has_all_bytes;
    return BF_OK;
}

bf_status text_open(text_source *source, const char *encoding, const sheet_choice *sheet,
                    bf_error *error) {
    BF_TRY(bytes_open(&source->bytes, sheet, error));
    BF_TRY(fill(source, &source->waiting, SAMPLED_BYTES, error));
    if (source->bytes.packing == PACKED_WORKBOOK) {
        return use_encoding(source, UTF8, error);
    }
    BF_TRY(refuse_foreign_format(source->waiting.bytes, source->waiting.size, error));
    const char *wide = wide_encoding((unsigned char *)source->waiting.bytes, source->waiting.size);
    if (encoding == NULL || (wide != NULL && strcasecmp(encoding, "utf-16") == 0)) {
        encoding = wide;
    }
    return encoding != NULL ? use_encoding(source, encoding, error) : BF_OK;
}

static bf_status fail_encoding(const text_source *source, bf_error *error) {
    return BF_FAIL(error, BF_ERROR_DATA, "this is not valid %s; --encoding names another encoding",
                   source->encoding);
}

static bf_status convert(text_source *source, byte_buffer *text, bf_error *error) {
    byte_buffer *waiting = &source->waiting;
    BF_TRY(fill(source, waiting, TEXT_PIECE, error));
    char *from = waiting->bytes;
    char *to = text->bytes + text->size;
    size_t room = TEXT_PIECE - HELD_BY_ICONV;
    bool has_stopped = iconv(source->converter, &from, &waiting->size, &to, &room) == (size_t)-1;
    bool is_faulty = has_stopped && (errno == EILSEQ || (errno == EINVAL && source->has_all_bytes));
    memmove(waiting->bytes, from, waiting->size);
    room += HELD_BY_ICONV;
    if (text_is_at_end(source)) {
        iconv(source->converter, NULL, NULL, &to, &room);
    }
    text->size += TEXT_PIECE - room;
    return is_faulty ? fail_encoding(source, error) : BF_OK;
}

static bool is_ascii(const char *bytes, size_t size) {
    unsigned char all = 0;
    for (size_t i = 0; i < size; i++) {
        all |= (unsigned char)bytes[i];
    }
    return all < 0x80;
}

/* Reads straight into the text. The first letter beyond ASCII settles the encoding. */
static bf_status read_unconverted(text_source *source, byte_buffer *text, bf_error *error) {
    size_t before = text->size;
    BF_TRY(buffer_append(text, source->waiting.bytes, source->waiting.size, error));
    source->waiting.size = 0;
    BF_TRY(fill(source, text, before + TEXT_PIECE, error));
    const char *start = text->bytes + before;
    size_t size = text->size - before;
    if (is_ascii(start, size)) {
        return BF_OK;
    }
    size_t valid = bf_utf8_length(start, size);
    text->size = before + valid;
    source->encoding = is_ascii(start, valid) ? source->encoding : UTF8;
    BF_TRY(buffer_append(&source->waiting, start + valid, size - valid, error));
    if (valid == size || (size - valid < LONGEST_CHARACTER && !source->has_all_bytes)) {
        return BF_OK;
    }
    return source->encoding == NULL ? use_encoding(source, "Windows-1252", error)
                                    : fail_encoding(source, error);
}

bf_status text_read(text_source *source, byte_buffer *text, bf_error *error) {
    size_t before = text->size;
    BF_TRY(buffer_reserve(text, TEXT_PIECE, error));
    bf_status status =
        source->is_converted ? convert(source, text, error) : read_unconverted(source, text, error);
    char *start = text->bytes + before;
    const char *zero = memchr(start, '\0', text->size - before);
    if (zero != NULL) {
        text->size = (size_t)(zero - text->bytes);
        return BF_FAIL(error, BF_ERROR_DATA,
                       "there is a zero byte, so this is damaged or not text; save it as CSV");
    }
    size_t mark = sizeof BYTE_ORDER_MARK - 1;
    if (!source->is_started && text->size - before >= mark &&
        memcmp(start, BYTE_ORDER_MARK, mark) == 0) {
        text->size -= mark;
        memmove(start, start + mark, text->size - before);
    }
    source->is_started = true;
    return status;
}

bool text_is_at_end(const text_source *source) {
    return source->has_all_bytes && source->waiting.size == 0;
}

bf_status text_rewind(text_source *source, bf_error *error) {
    if (source->is_converted) {
        iconv(source->converter, NULL, NULL, NULL, NULL);
    }
    source->waiting.size = 0;
    source->is_started = false;
    source->has_all_bytes = false;
    return bytes_rewind(&source->bytes, error);
}

void text_close(text_source *source) {
    if (source->is_converted) {
        iconv_close(source->converter);
    }
    free(source->waiting.bytes);
    bytes_close(&source->bytes);
}
