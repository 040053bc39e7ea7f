/* The container of a model file: the safetensors layout, with a version and a checksum.
 *
 * The same calls describe a model for writing and for reading, so the two cannot drift apart.
 * After a failure the remaining calls do nothing, and `status` holds the first one. */
#ifndef BF_ARCHIVE_ARCHIVE_H
#define BF_ARCHIVE_ARCHIVE_H

#include "base/text.h"
#include "linalg/matrix.h"

#include <jansson.h>

enum {
    BF_FORMAT_VERSION = 1
};

typedef struct {
    bool is_reading;
    bf_status status;
    bf_error *error;
    bf_arena *arena; /* for what is read, and for bookkeeping while writing */
    json_t *header;
    json_t *fields;
    /* Reading. */
    const unsigned char *data;
    size_t data_size; /* also counted while writing */
    /* Writing. */
    bf_matrix *arrays;
    size_t array_count;
} bf_archive;

/* Close the archive after either, even if they fail. */
void bf_archive_create(bf_archive *archive, bf_arena *arena, bf_error *error);
void bf_archive_open(bf_archive *archive, const void *bytes, size_t size, bf_arena *arena,
                     bf_error *error);
bf_status bf_archive_close(bf_archive *archive);

/* Release *bytes with free. */
void bf_archive_to_bytes(bf_archive *archive, void **bytes, size_t *size);

/* Whether a file that starts with these bytes could be a model. */
bool bf_archive_is_plausible(const unsigned char *start, size_t size);

/* Keeps the first failure. */
void bf_archive_record(bf_archive *archive, bf_status status);

/* Fails as a damaged model, naming `key`, unless `holds`. */
void bf_archive_check(bf_archive *archive, bool holds, const char *key);

void bf_archive_number(bf_archive *archive, const char *key, double *value);
void bf_archive_flag(bf_archive *archive, const char *key, bool *value);
void bf_archive_bits(bf_archive *archive, const char *key, uint64_t *value);
/* NULL text is left out of the file. */
void bf_archive_text(bf_archive *archive, const char *key, const char **text);
void bf_archive_strings(bf_archive *archive, const char *key, bf_strings *strings);

/* A column-major matrix, stored as its row-major transpose. Reading allocates it without padding,
 * and fails unless it has the shape given, in which SIZE_MAX stands for any size. */
void bf_archive_matrix(bf_archive *archive, const char *key, size_t rows, size_t columns,
                       bf_matrix *matrix);

/* The same for a matrix that the reader has allocated already. */
void bf_archive_into(bf_archive *archive, const char *key, bf_matrix matrix);

#endif
