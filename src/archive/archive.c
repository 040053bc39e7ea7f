#include "archive/archive.h"

#include "base/json.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "model files are little-endian, and nothing here swaps bytes"
#endif

/* The header begins with exactly this text, so the version and the checksum can be read before
 * anything else is trusted. */
#define OPENING "{\"__metadata__\":{\"format\":\"bellfit\",\"checksum\":\""
#define BEFORE_VERSION "\",\"version\":\""

enum {
    LENGTH_BYTES = 8,
    CHECKSUM_DIGITS = 8,
    CHECKSUM_AT = LENGTH_BYTES + sizeof OPENING - 1,
    VERSION_AT = CHECKSUM_AT + CHECKSUM_DIGITS + sizeof BEFORE_VERSION - 1
};

void bf_archive_record(bf_archive *archive, bf_status status) {
    archive->status = archive->status == BF_OK ? status : archive->status;
}

void bf_archive_rebuild(bf_archive *archive, bf_status status) {
    bool is_damage = status != BF_OK && status != BF_ERROR_MEMORY;
    if (is_damage && archive->error != NULL) {
        bf_set_message(archive->error, "the model is damaged: %s", archive->error->message);
    }
    bf_archive_record(archive, is_damage ? BF_ERROR_FORMAT : status);
}

typedef struct {
    char text[128];
} full_key;

static full_key prefixed(const bf_archive *archive, const char *key) {
    full_key full;
    snprintf(full.text, sizeof full.text, "%s%s", archive->prefix, key);
    return full;
}

static const json_t *field_of(const bf_archive *archive, const char *key) {
    return json_object_get(archive->fields, prefixed(archive, key).text);
}

void bf_archive_check(bf_archive *archive, bool holds, const char *key) {
    if (archive->status == BF_OK && !holds) {
        archive->status = BF_FAIL(archive->error, BF_ERROR_FORMAT,
                                  "the model is damaged: its '%s' is missing or wrong",
                                  prefixed(archive, key).text);
    }
}

static void check_memory(bf_archive *archive, bool was_enough) {
    if (archive->status == BF_OK && !was_enough) {
        archive->status = BF_FAIL_MEMORY(archive->error);
    }
}

/* CRC-32 of the file without the checksum's own digits. */
static bf_digits checksum_of(const unsigned char *bytes, size_t size) {
    size_t after = CHECKSUM_AT + CHECKSUM_DIGITS;
    uLong sum = crc32_z(crc32_z(0, bytes, CHECKSUM_AT), bytes + after, size - after);
    bf_digits digits;
    snprintf(digits.text, sizeof digits.text, "%08lx", sum);
    return digits;
}

void bf_archive_create(bf_archive *archive, bf_arena *arena, bf_error *error) {
    *archive =
        (bf_archive){.version = BF_FORMAT_VERSION, .prefix = "", .error = error, .arena = arena};
    archive->header =
        json_pack("{s:{s:s, s:s, s:s}}", "__metadata__", "format", "bellfit", "checksum",
                  "00000000", "version", bf_digits_of(BF_FORMAT_VERSION, 9).text);
    archive->fields = json_object();
    check_memory(archive, archive->header != NULL && archive->fields != NULL);
}

static unsigned char *assemble(const bf_archive *archive, const char *header, size_t *size) {
    size_t length = strlen(header);
    uint64_t padded = bf_round_up(length, sizeof(double));
    *size = LENGTH_BYTES + padded + archive->data_size;
    unsigned char *bytes = malloc(*size);
    if (bytes == NULL) {
        return NULL;
    }
    memcpy(bytes, &padded, LENGTH_BYTES);
    memset(bytes + LENGTH_BYTES, ' ', padded);
    memcpy(bytes + LENGTH_BYTES, header, length); // NOLINT(bugprone-not-null-terminated-result)
    double *data = (double *)(bytes + LENGTH_BYTES + padded);
    for (size_t i = 0; i < archive->array_count; i++) {
        bf_matrix array = archive->arrays[i];
        bf_matrix_copy(array, bf_matrix_of(data, array.rows, array.columns));
        data += array.rows * array.columns;
    }
    memcpy(bytes + CHECKSUM_AT, checksum_of(bytes, *size).text, CHECKSUM_DIGITS);
    return bytes;
}

void bf_archive_to_bytes(bf_archive *archive, void **bytes, size_t *size) {
    if (archive->status != BF_OK) {
        return;
    }
    char *fields = bf_json_dump(archive->fields, JSON_COMPACT);
    json_t *metadata = json_object_get(archive->header, "__metadata__");
    bool is_whole = json_object_set_new(metadata, "model", json_string(fields)) == 0;
    char *header = is_whole ? bf_json_dump(archive->header, JSON_COMPACT) : NULL;
    unsigned char *assembled = header != NULL ? assemble(archive, header, size) : NULL;
    free(fields);
    free(header);
    check_memory(archive, assembled != NULL);
    if (assembled != NULL) {
        *bytes = assembled;
    }
}

bool bf_archive_is_plausible(const unsigned char *start, size_t size) {
    return size >= CHECKSUM_AT && memcmp(start + LENGTH_BYTES, OPENING, sizeof OPENING - 1) == 0;
}

static bf_status verify(const unsigned char *bytes, size_t size, int *found_version,
                        bf_error *error) {
    if (!bf_archive_is_plausible(bytes, size)) {
        return BF_FAIL(error, BF_ERROR_FORMAT, "%s",
                       size == 0 ? "the file is empty, not a model"
                                 : "this is not a Bellfit model, or its start is damaged");
    }
    char digits[10] = {0};
    if (size > VERSION_AT) {
        memcpy(digits, bytes + VERSION_AT, bf_min(sizeof digits - 1, size - VERSION_AT));
    }
    char *end = NULL;
    long version = strtol(digits, &end, 10);
    if (version > BF_FORMAT_VERSION && *end == '"') {
        return BF_FAIL(error, BF_ERROR_VERSION,
                       "the model has format version %ld, from a newer Bellfit; this one (%s) "
                       "reads up to version %d",
                       version, BF_VERSION, BF_FORMAT_VERSION);
    }
    if (version < 1 || *end != '"' ||
        memcmp(bytes + CHECKSUM_AT, checksum_of(bytes, size).text, CHECKSUM_DIGITS) != 0) {
        return BF_FAIL(error, BF_ERROR_FORMAT,
                       "the model is damaged or cut short: its checksum does not match");
    }
    *found_version = (int)version;
    return BF_OK;
}

/* Short of memory, Jansson's parser may drop characters or abort. So it runs only once more than it
 * can need has been found free. */
static json_t *parse(bf_archive *archive, const char *text, size_t length) {
    void *volatile room = malloc(64 * length + 4096);
    bool has_room = room != NULL;
    free(room);
    check_memory(archive, has_room);
    return has_room ? json_loadb(text, length, 0, NULL) : NULL;
}

void bf_archive_open(bf_archive *archive, const void *bytes, size_t size, bf_arena *arena,
                     bf_error *error) {
    *archive = (bf_archive){.is_reading = true, .prefix = "", .error = error, .arena = arena};
    archive->status = verify(bytes, size, &archive->version, error);
    uint64_t length = 0;
    if (archive->status == BF_OK) {
        memcpy(&length, bytes, LENGTH_BYTES);
        bf_archive_check(archive, length <= size - LENGTH_BYTES, "header length");
    }
    if (archive->status != BF_OK) {
        return;
    }
    archive->data = (const unsigned char *)bytes + LENGTH_BYTES + length;
    archive->data_size = size - LENGTH_BYTES - length;
    archive->header = parse(archive, (const char *)bytes + LENGTH_BYTES, length);
    const json_t *metadata = json_object_get(archive->header, "__metadata__");
    const char *fields = json_string_value(json_object_get(metadata, "model"));
    archive->fields = fields != NULL ? parse(archive, fields, strlen(fields)) : NULL;
    bf_archive_check(archive, json_is_object(archive->fields), "header");
}

/* An array that nothing asked for has lost the field that announces it, and the model without it
 * would be another. */
static void check_all_was_read(bf_archive *archive) {
    json_object_del(archive->header, "__metadata__");
    const char *key = json_object_iter_key(json_object_iter(archive->header));
    if (key != NULL) {
        archive->status = BF_FAIL(archive->error, BF_ERROR_FORMAT,
                                  "the model is damaged: no field accounts for its '%s'", key);
    }
}

bf_status bf_archive_close(bf_archive *archive) {
    if (bf_is_loading(archive)) {
        check_all_was_read(archive);
    }
    json_decref(archive->header);
    json_decref(archive->fields);
    return archive->status;
}

static void put(bf_archive *archive, json_t *object, const char *key, json_t *value) {
    check_memory(archive, json_object_set_new(object, prefixed(archive, key).text, value) == 0);
}

void bf_archive_number(bf_archive *archive, const char *key, double *value) {
    /* JSON has no infinity or NaN, so those are written as words. */
    if (!archive->is_reading) {
        const char *word = *value < 0 ? "-inf" : "inf";
        word = isnan(*value) ? "nan" : word;
        put(archive, archive->fields, key,
            isfinite(*value) ? json_real(*value) : json_string(word));
        return;
    }
    const json_t *field = field_of(archive, key);
    bf_archive_check(archive, json_is_number(field) || json_is_string(field), key);
    *value = json_is_string(field) ? bf_scan_number(json_string_value(field), NULL)
                                   : json_number_value(field);
}

void bf_archive_optional_number(bf_archive *archive, const char *key, double fallback,
                                double *value) {
    if (archive->is_reading && field_of(archive, key) == NULL) {
        *value = fallback;
    } else {
        bf_archive_number(archive, key, value);
    }
}

void bf_archive_flag(bf_archive *archive, const char *key, bool *value) {
    if (!archive->is_reading) {
        put(archive, archive->fields, key, json_boolean(*value));
        return;
    }
    const json_t *field = field_of(archive, key);
    bf_archive_check(archive, json_is_boolean(field), key);
    *value = json_is_true(field);
}

static const char *copy_text(bf_archive *archive, const json_t *field, const char *key) {
    bf_archive_check(archive, json_is_string(field), key);
    if (archive->status != BF_OK) {
        return NULL;
    }
    const char *copy = bf_arena_text(archive->arena, json_string_value(field), SIZE_MAX);
    check_memory(archive, copy != NULL);
    return copy;
}

void bf_archive_text(bf_archive *archive, const char *key, const char **text) {
    if (archive->is_reading) {
        const json_t *field = field_of(archive, key);
        *text = field != NULL ? copy_text(archive, field, key) : NULL;
    } else if (*text != NULL) {
        put(archive, archive->fields, key, json_string(*text));
    }
}

void bf_archive_bits(bf_archive *archive, const char *key, uint64_t *value) {
    char digits[17];
    const char *text = digits;
    snprintf(digits, sizeof digits, "%016" PRIx64, *value);
    bf_archive_text(archive, key, &text);
    bf_archive_check(archive, text != NULL, key);
    if (archive->is_reading && text != NULL) {
        *value = strtoull(text, NULL, 16);
    }
}

void bf_archive_strings(bf_archive *archive, const char *key, bf_strings *strings) {
    if (!archive->is_reading) {
        json_t *list = json_array();
        for (size_t i = 0; i < strings->count; i++) {
            check_memory(archive, json_array_append_new(list, json_string(strings->items[i])) == 0);
        }
        put(archive, archive->fields, key, list);
        return;
    }
    const json_t *list = field_of(archive, key);
    bf_archive_check(archive, json_is_array(list), key);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *item = json_string_value(json_array_get(list, i));
        bf_archive_check(archive, item != NULL, key);
        if (archive->status == BF_OK) {
            archive->status = bf_strings_add(strings, archive->arena, archive->error, "%s", item);
        }
    }
}

static void write_matrix(bf_archive *archive, const char *key, bool is_bytes, bf_matrix matrix) {
    size_t end = archive->data_size + matrix.rows * matrix.columns * sizeof(double);
    put(archive, archive->header, key,
        json_pack("{s:s, s:[I, I], s:[I, I]}", "dtype", is_bytes ? "U8" : "F64", "shape",
                  (json_int_t)(is_bytes ? matrix.rows : matrix.columns),
                  (json_int_t)(is_bytes ? sizeof(double) : matrix.rows), "data_offsets",
                  (json_int_t)archive->data_size, (json_int_t)end));
    archive->data_size = end;
    if (archive->status == BF_OK) {
        archive->status =
            BF_MAKE_ROOM(archive->arena, archive->arrays, archive->array_count, archive->error);
    }
    if (archive->status == BF_OK) {
        archive->arrays[archive->array_count++] = matrix;
    }
}

/* SIZE_MAX unless it is a plausible size. */
static size_t size_at(const json_t *entry, const char *key, size_t index) {
    const json_t *value = json_array_get(json_object_get(entry, key), index);
    return json_is_integer(value) && json_integer_value(value) >= 0
               ? (size_t)json_integer_value(value)
               : SIZE_MAX;
}

/* The array's bytes, which may be unaligned, and its shape. NULL after a failure. */
static const unsigned char *find_array(bf_archive *archive, const char *key, size_t cell_size,
                                       size_t *rows, size_t *columns) {
    const json_t *entry = json_object_get(archive->header, prefixed(archive, key).text);
    size_t found_columns = size_at(entry, "shape", 0);
    size_t found_rows = size_at(entry, "shape", 1);
    size_t start = size_at(entry, "data_offsets", 0);
    size_t end = size_at(entry, "data_offsets", 1);
    bool is_sound = found_rows < 1U << 30 && found_columns < 1U << 30 && start <= end &&
                    end <= archive->data_size &&
                    end - start == found_rows * found_columns * cell_size &&
                    (*rows == SIZE_MAX || *rows == found_rows) &&
                    (*columns == SIZE_MAX || *columns == found_columns);
    bf_archive_check(archive, is_sound, key);
    json_object_del(archive->header, prefixed(archive, key).text); /* the unread ones remain */
    *rows = found_rows;
    *columns = found_columns;
    return archive->status == BF_OK ? archive->data + start : NULL;
}

void bf_archive_matrix(bf_archive *archive, const char *key, size_t rows, size_t columns,
                       bf_matrix *matrix) {
    if (archive->status != BF_OK) {
        return;
    }
    if (!archive->is_reading) {
        write_matrix(archive, key, false, *matrix);
        return;
    }
    const unsigned char *bytes = find_array(archive, key, sizeof(double), &rows, &columns);
    if (bytes == NULL) {
        return;
    }
    *matrix =
        bf_matrix_of(bf_arena_take(archive->arena, rows * columns, sizeof(double)), rows, columns);
    check_memory(archive, matrix->data != NULL);
    if (matrix->data != NULL) {
        memcpy(matrix->data, bytes, rows * columns * sizeof(double));
    }
}

void bf_archive_bytes(bf_archive *archive, const char *key, const void **bytes, size_t *size) {
    size_t width = sizeof(double);
    size_t words = archive->is_reading ? SIZE_MAX : *size / width;
    if (archive->status == BF_OK && !archive->is_reading) {
        write_matrix(archive, key, true, bf_matrix_of((double *)*bytes, words, 1));
    }
    const unsigned char *found =
        bf_is_loading(archive) ? find_array(archive, key, 1, &width, &words) : NULL;
    if (found != NULL) {
        unsigned char *copy = NULL;
        *size = words * width;
        bf_archive_record(archive, BF_COPY(archive->arena, copy, found, *size, archive->error));
        *bytes = copy;
    }
}
