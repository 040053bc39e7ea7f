/* What the two halves of the model file's description share. */
#ifndef BF_STORE_FORMAT_H
#define BF_STORE_FORMAT_H

#include "archive/archive.h"
#include "fit/fit.h"

void bf_transfer_weights(bf_archive *archive, const char *centered_key, const char *plain_key,
                         size_t terms, bf_weights *weights);
void bf_transfer_gp(bf_archive *archive, bf_model *model);

#endif
