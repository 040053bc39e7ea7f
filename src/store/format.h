/* What a model file holds; docs/model-file.md describes it. Each function that transfers both
 * writes and reads. While writing, it must not change the model.
 *
 * A field that a later version adds is optional, with a default that gives the older meaning. */
#ifndef BF_STORE_FORMAT_H
#define BF_STORE_FORMAT_H

#include "archive/archive.h"
#include "model/engine.h"

/* Transfers a member's options, and on loading parses them. */
void bf_transfer_options(bf_archive *archive, bf_member *member);

/* Transfers all the rest of a member, once the model has its columns. */
void bf_transfer_member(bf_archive *archive, bf_member *member);

/* Transfers a distribution of weights, as two arrays with these keys. */
void bf_transfer_weights(bf_archive *archive, const char *centered_key, const char *plain_key,
                         size_t terms, bf_weights *weights);

/* Transfers and returns the number of column roles that the arrays of a file have. Roles are only
 * ever appended to bf_role, and one that a file lacks is 0 in every row. */
size_t bf_transfer_role_count(bf_archive *archive);

/* Transfers what a linear member keeps of rows that are not normal. This is its engine's
 * `transfer`. */
void bf_transfer_linear(bf_archive *archive, bf_member *member);

/* Transfers what holds a member monotone, if its options ask for that, after all the rest of it. */
void bf_transfer_monotone(bf_archive *archive, const bf_roles *roles, bf_member *member);

/* Transfers a GP's kernel, rows, solver and nodes. This is the GP engine's `transfer`. */
void bf_transfer_gp(bf_archive *archive, bf_member *member);

#endif
