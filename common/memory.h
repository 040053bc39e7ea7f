/* Refuses a problem that is too large before it is allocated. */
#ifndef BF_COMMON_MEMORY_H
#define BF_COMMON_MEMORY_H

#include "common/status.h"

/* Fails with "WHAT needs 80 GB of memory, but 20 GB is available" where `doubles` numbers do not
 * fit in the machine, the container or the process's limit. */
bf_status bf_require_memory(double doubles, bf_error *error, const char *what, ...) BF_PRINTF(3);

#endif
