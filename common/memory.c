#include "common/memory.h"

#include "common/system.h"

/* Below this, asking the system costs more than the work. */
static const double ALWAYS_FITS = 64e6;

bf_status bf_require_memory(double doubles, bf_error *error, const char *what, ...) {
    double needed = doubles * sizeof(double);
    if (needed < ALWAYS_FITS) {
        return BF_OK;
    }
    double available = bf_available_bytes();
    if (needed <= available) {
        return BF_OK;
    }
    char subject[256];
    va_list arguments;
    va_start(arguments, what);
    bf_format_list(subject, sizeof subject, what, arguments);
    va_end(arguments);
    return BF_FAIL(error, BF_ERROR_MEMORY, "%s needs %.2f GB of memory, but %.2f GB is available",
                   subject, needed / 1e9, available / 1e9);
}
