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
    BF_FORMAT_VERSION = 2 /* the one that is written, and the newest that is read */
};

typedef struct {
    bool is_reading;
    int version;        /* of the file */
    const char *prefix; /* of every key, so that one description serves many like parts */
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

/* Start writing, or reading. Close the archive after either, even if they fail. A file is damaged
 * unless each of its arrays has been read by then, once. */
void bf_archive_create(bf_archive *archive, bf_arena *arena, bf_error *error);
void bf_archive_open(bf_archive *archive, const void *bytes, size_t size, bf_arena *arena,
                     bf_error *error);
bf_status bf_archive_close(bf_archive *archive);

/* Assembles the file that was written. Release *bytes with free. */
void bf_archive_to_bytes(bf_archive *archive, void **bytes, size_t *size);

/* Tells whether a file that starts with these bytes could be a model. */
bool bf_archive_is_plausible(const unsigned char *start, size_t size);

/* Tells whether the archive is being read, and all has gone well so far. */
static inline bool bf_is_loading(const bf_archive *archive) {
    return archive->is_reading && archive->status == BF_OK;
}

/* Records the status of a step, unless an earlier one failed. */
void bf_archive_record(bf_archive *archive, bf_status status);

/* Records the status of a step of loading that builds on what was read. Any failure but a lack of
 * memory means that the file is damaged. */
void bf_archive_rebuild(bf_archive *archive, bf_status status);

/* Fails as a damaged model, naming `key`, unless `holds`. */
void bf_archive_check(bf_archive *archive, bool holds, const char *key);

/* Each of these writes or reads a field that every file has. */
void bf_archive_number(bf_archive *archive, const char *key, double *value);
void bf_archive_flag(bf_archive *archive, const char *key, bool *value);
void bf_archive_bits(bf_archive *archive, const char *key, uint64_t *value);
void bf_archive_strings(bf_archive *archive, const char *key, bf_strings *strings);

/* Writes or reads a number that is `fallback` in a file without it, as in any older file. */
void bf_archive_optional_number(bf_archive *archive, const char *key, double fallback,
                                double *value);

/* Writes or reads a text that is NULL in a file without it. */
void bf_archive_text(bf_archive *archive, const char *key, const char **text);

/* Writes or reads a column-major matrix, stored as its row-major transpose. Reading allocates it
 * without padding, and fails unless it has the shape given, in which SIZE_MAX stands for any size.
 */
void bf_archive_matrix(bf_archive *archive, const char *key, size_t rows, size_t columns,
                       bf_matrix *matrix);

/* Writes or reads bytes, whose number is a multiple of 8. */
void bf_archive_bytes(bf_archive *archive, const char *key, const void **bytes, size_t *size);

#endif
