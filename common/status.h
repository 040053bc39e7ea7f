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

/* Writes "MESSAGE: No such file or directory" for the errno value `number`, which the error keeps,
 * and yields BF_ERROR_FILE. The whole message counts as the user's text. */
#define BF_FAIL_ERRNO(error, number, ...)                                                          \
    (bf_set_errno_message(error, number, __VA_ARGS__), BF_ERROR_FILE)

/* Passes on the bf_error at `cause`, with its details, and yields the status. */
#define BF_FAIL_FROM(error, status, cause) (bf_copy_error(error, cause), (status))

/* Yields a usage error unless `present`, for the arguments of public calls. */
#define BF_REQUIRE(present, error)                                                                 \
    ((present) ? BF_OK : BF_FAIL(error, BF_ERROR_USAGE, "%s: an argument is NULL", __func__))

#define BF_LENGTH(array) (sizeof(array) / sizeof((array)[0]))

/* Writes a message of one line, and records where it names options. Those are its flags, outside
 * quotes: so put the user's text between single quotes, or add it with the two functions below.
 * The arguments may include the earlier message. All of these accept a NULL error. */
void bf_set_message(bf_error *error, const char *format, ...) BF_PRINTF(2);

/* Add the user's text, such as a path, before or after the message, and keep its details. */
void bf_prefix_message(bf_error *error, const char *format, ...) BF_PRINTF(2);
void bf_append_message(bf_error *error, const char *format, ...) BF_PRINTF(2);

void bf_set_errno_message(bf_error *error, int number, const char *format, ...) BF_PRINTF(3);

/* Adds ": No such file or directory" for an errno value, which the error keeps. */
void bf_append_errno(bf_error *error, int number);

/* `cause` may have been filled by a callback, with any bytes. */
void bf_copy_error(bf_error *error, const bf_error *cause);

enum {
    BF_MOST_FLAGS = 12 /* in one message */
};

/* What an error holds besides its text. */
typedef struct {
    int number; /* errno, or 0 */
    unsigned flag_count;
    uint16_t flag_starts[BF_MOST_FLAGS];
} bf_error_details;

/* Reads an error's details. They are all 0 unless the functions above wrote its present text. */
bf_error_details bf_details_of(const bf_error *error);

/* vsnprintf and strtod, with a decimal point whatever the host program's locale. */
int bf_format_list(char *buffer, size_t size, const char *format, va_list arguments);
double bf_scan_number(const char *text, char **end);

#endif
