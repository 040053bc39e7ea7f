/* Runs code in the "C" locale, so that a program that has set its own gets the same files and
 * pictures: with a decimal point, and with the usual case of letters. */
#ifndef BELLFIT_IO_PLAIN_LOCALE_H
#define BELLFIT_IO_PLAIN_LOCALE_H

#include "common/status.h"

#include <locale.h>

/* Switches this thread to the "C" locale, and returns the one that it had. */
static inline locale_t enter_plain_locale(void) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return plain != (locale_t)0 ? uselocale(plain) : (locale_t)0;
}

static inline void leave_plain_locale(locale_t previous) {
    if (previous != (locale_t)0) {
        freelocale(uselocale(previous));
    }
}

#endif
