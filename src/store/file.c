/* Models on disk. */
#include "archive/archive.h"

#include "common/atomic_file.h"

#include <errno.h>
#include <stdlib.h>

bf_status bf_model_save(const bf_model *model, const char *path, bf_error *error) {
    BF_TRY(BF_REQUIRE(path != NULL, error));
    void *bytes = NULL;
    size_t size = 0;
    BF_TRY(bf_model_to_bytes(model, &bytes, &size, error));
    bf_atomic_file file;
    int cause = bf_atomic_open(&file, path);
    if (cause == 0) {
        fwrite(bytes, 1, size, file.stream); /* the commit reports a failure */
        cause = bf_atomic_commit(&file);
    }
    free(bytes);
    return cause == 0 ? BF_OK : BF_FAIL_ERRNO(error, cause, "cannot write %s", path);
}

/* Stops early at a file that is no model, however large it is. The caller frees *bytes. */
static bf_status read_all(FILE *file, unsigned char **bytes, size_t *size, bf_error *error) {
    for (size_t capacity = 1 << 16;; capacity *= 2) {
        unsigned char *larger = realloc(*bytes, capacity);
        if (larger == NULL) {
            return BF_FAIL_MEMORY(error);
        }
        *bytes = larger;
        *size += fread(larger + *size, 1, capacity - *size, file);
        if (ferror(file)) {
            return BF_FAIL_ERRNO(error, errno, "cannot be read");
        }
        if (*size < capacity || !bf_archive_is_plausible(larger, *size)) {
            return BF_OK;
        }
    }
}

bf_status bf_model_load(const char *path, bf_model **model, bf_error *error) {
    BF_TRY(BF_REQUIRE(path != NULL && model != NULL, error));
    FILE *file = fopen(path, "rbe");
    if (file == NULL) {
        return BF_FAIL_ERRNO(error, errno, "cannot open %s", path);
    }
    unsigned char *bytes = NULL;
    size_t size = 0;
    bf_status status = read_all(file, &bytes, &size, error);
    fclose(file);
    if (status == BF_OK) {
        status = bf_model_from_bytes(bytes, size, model, error);
    }
    free(bytes);
    if (status != BF_OK) {
        bf_prefix_message(error, "%s: ", path);
    }
    return status;
}
