/* What the two halves of the model file's description share. */
#ifndef BF_STORE_FORMAT_H
#define BF_STORE_FORMAT_H

#include "archive/archive.h"
#include "fit/fit.h"

static inline bool bf_is_loading(const bf_archive *archive) {
    return archive->is_reading && archive->status == BF_OK;
}

/* A step of loading that builds on what was read. Only lack of memory is not the file's fault. */
static inline void bf_archive_rebuild(bf_archive *archive, bf_status status) {
    if (status != BF_OK && status != BF_ERROR_MEMORY && archive->error != NULL) {
        bf_set_message(archive->error, "the model is damaged: %s", archive->error->message);
    }
    bf_archive_record(archive,
                      status == BF_OK || status == BF_ERROR_MEMORY ? status : BF_ERROR_FORMAT);
}

void bf_transfer_weights(bf_archive *archive, const char *centered_key, const char *plain_key,
                         size_t terms, bf_weights *weights);
void bf_transfer_gp(bf_archive *archive, bf_model *model);

#endif
