/* Replaces a file whole or not at all: writes a temporary beside it, syncs, renames.
 *
 * Links, the owner and the permissions stay. Where a new file could not keep them, or cannot be put
 * in the old one's place, the finished content is copied into the old one. A device, a pipe or an
 * open descriptor such as /dev/stderr is written to directly. */
#ifndef BF_COMMON_ATOMIC_FILE_H
#define BF_COMMON_ATOMIC_FILE_H

#include <limits.h>
#include <stdio.h>

typedef struct {
    FILE *stream;
    char destination[PATH_MAX]; /* with no links; empty when writing directly */
    char temporary[PATH_MAX];   /* empty unless the commit is to rename it */
} bf_atomic_file;

/* These return 0 or an errno value. After a failure nothing is left to discard. */
int bf_atomic_open(bf_atomic_file *file, const char *path);
int bf_atomic_commit(bf_atomic_file *file);

/* Does nothing to a file that is not open. */
void bf_atomic_discard(bf_atomic_file *file);

#endif
