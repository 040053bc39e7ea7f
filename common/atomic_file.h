/* Replaces a file whole or not at all: writes a temporary beside it, syncs, renames. */
#ifndef BF_COMMON_ATOMIC_FILE_H
#define BF_COMMON_ATOMIC_FILE_H

#include <limits.h>
#include <stdio.h>

typedef struct {
    FILE *stream;
    char destination[PATH_MAX];
    char temporary[PATH_MAX]; /* empty when writing straight to a device or a pipe */
} bf_atomic_file;

/* These return 0 or an errno value. After a failure nothing is left to discard. */
int bf_atomic_open(bf_atomic_file *file, const char *path);
int bf_atomic_commit(bf_atomic_file *file);

/* Does nothing to a file that is not open. */
void bf_atomic_discard(bf_atomic_file *file);

#endif
