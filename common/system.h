/* What Bellfit asks of Linux beyond POSIX. A port to another system replaces system.c. */
#ifndef BF_COMMON_SYSTEM_H
#define BF_COMMON_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>

/* Gives the bytes that may still be allocated, within the machine, the control groups and the
 * process's own limits. */
double bf_available_bytes(void);

/* Give the tightest limit of the process's control groups, in bytes and in cores, or infinity. */
double bf_container_bytes(void);
double bf_container_cores(void);

/* Gives the number of threads to use where the option `threads` is 0: OMP_NUM_THREADS, or else
 * OpenMP's count for the calling thread, within the control groups' CPU quota. */
int bf_default_threads(void);

/* Asks for huge pages under a large allocation. Page faults would otherwise be a tenth of the time
 * to fill and factor a large matrix. */
void bf_ask_for_huge_pages(char *memory, size_t bytes);

/* Tells whether a path, whose folder holds no links, stands for a descriptor that some process has
 * open, as /dev/stderr does in the end. Sets *own to its number if the process is this one, or else
 * to -1. */
bool bf_names_descriptor(const char *path, int *own);

/* Gives the open file the access control list of the file at `path`, or none if that has none.
 * Returns false if it cannot. */
bool bf_copy_access_list(const char *path, int descriptor);

#endif
