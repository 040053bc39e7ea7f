#include "common/status.h"

#include <locale.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static locale_t plain_locale;

static void create_plain_locale(void) {
    plain_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

/* Returns the locale to restore. */
static locale_t use_plain_locale(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_plain_locale);
    return uselocale(plain_locale);
}

int bf_format_list(char *buffer, size_t size, const char *format, va_list arguments) {
    locale_t previous = use_plain_locale();
    int length = vsnprintf(buffer, size, format, arguments);
    uselocale(previous);
    return length;
}

double bf_scan_number(const char *text, char **end) {
    locale_t previous = use_plain_locale();
    double value = strtod(text, end);
    uselocale(previous);
    return value;
}

void bf_set_message(bf_error *error, const char *format, ...) {
    if (error == NULL) {
        return;
    }
    bf_error fresh;
    va_list arguments;
    va_start(arguments, format);
    bf_format_list(fresh.message, sizeof fresh.message, format, arguments);
    va_end(arguments);
    for (char *letter = fresh.message; *letter != '\0'; letter++) {
        if ((unsigned char)*letter < ' ') {
            *letter = ' ';
        }
    }
    *error = fresh;
}
