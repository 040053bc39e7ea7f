/* The results that follow the inputs and the target in a table of suggested runs. Such a table may
 * be filled in and fitted as it is, so a fit knows them for no inputs. */
#ifndef BF_FRAME_RUN_COLUMNS_H
#define BF_FRAME_RUN_COLUMNS_H

#include "base/text.h"

#include <string.h>

enum {
    BF_RUN_RESULT_COUNT = 5
};

static const char *const BF_RUN_RESULTS[BF_RUN_RESULT_COUNT] = {"mean", "sd", "lower", "upper",
                                                                "expected_improvement"};

/* Tells whether a column is one of them, in a table that has them all in a row. A name may end in
 * underscores, which keep it apart from an input's. */
static inline bool bf_is_run_result(const bf_strings *names, size_t column) {
    bool found = false;
    for (size_t own = 0; own < BF_RUN_RESULT_COUNT && own <= column; own++) {
        bool has_all = column - own + BF_RUN_RESULT_COUNT <= names->count;
        for (size_t k = 0; has_all && k < BF_RUN_RESULT_COUNT; k++) {
            const char *name = names->items[column - own + k];
            size_t length = strlen(BF_RUN_RESULTS[k]);
            has_all = strncmp(name, BF_RUN_RESULTS[k], length) == 0 &&
                      name[length + strspn(name + length, "_")] == '\0';
        }
        found |= has_all;
    }
    return found;
}

#endif
