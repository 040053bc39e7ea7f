/* Failing with a message, and passing failures up. */
#ifndef BF_COMMON_STATUS_H
#define BF_COMMON_STATUS_H

#include "bellfit.h"

#include <stdarg.h>

#define BF_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

#define BF_TRY(call)                                                                               \
    do {                                                                                           \
        bf_status tried = (call);                                                                  \
        if (tried != BF_OK) {                                                                      \
            return tried;                                                                          \
        }                                                                                          \
    } while (0)

/* Writes the message and yields the status. */
#define BF_FAIL(error, status, ...) (bf_set_message(error, __VA_ARGS__), (status))
#define BF_FAIL_MEMORY(error) BF_FAIL(error, BF_ERROR_MEMORY, "out of memory")

/* Yields a usage error unless `present`, for the arguments of public calls. */
#define BF_REQUIRE(present, error)                                                                 \
    ((present) ? BF_OK : BF_FAIL(error, BF_ERROR_USAGE, "%s: an argument is NULL", __func__))

#define BF_LENGTH(array) (sizeof(array) / sizeof((array)[0]))

/* Keeps the message to one line. Its arguments may include the earlier message. */
void bf_set_message(bf_error *error, const char *format, ...) BF_PRINTF(2);

/* vsnprintf and strtod, with a decimal point whatever the host program's locale. */
int bf_format_list(char *buffer, size_t size, const char *format, va_list arguments);
double bf_scan_number(const char *text, char **end);

#endif
