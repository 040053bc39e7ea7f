/* Any text as a basis and as a kernel. A model that is fitted must also save and load. */
#include "tests/fuzz/rows.h"

#include <string.h>

static void fit_and_reload(const bf_table *table, const char *option, const char *text) {
    bf_options *options = NULL;
    bf_model *model = NULL;
    bf_options_new(&options, NULL);
    bf_options_set(options, "threads", "1", NULL);
    bf_options_set(options, "kernel", "matern52", NULL);
    bf_options_set(options, "hyper", "map", NULL);
    if (bf_options_set(options, option, text, NULL) == BF_OK) {
        bf_fit(table, options, &model, NULL);
    }
    check_reload(model);
    bf_options_free(options);
}

/* A basis of thousands of terms is valid but slow, so numbers after "degree" and the like are kept
 * to one digit. */
static bool is_quick(const char *text) {
    for (const char *equals = strchr(text, '='); equals != NULL; equals = strchr(equals + 1, '=')) {
        const char *name_end = equals;
        while (name_end > text && name_end[-1] <= ' ') {
            name_end--;
        }
        double value = strtod(equals + 1, NULL);
        if (name_end > text && strchr("ers", name_end[-1]) != NULL && value > 4 && value < 5000) {
            return false;
        }
    }
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    char *text = strndup((const char *)bytes, size);
    bf_table *table = make_table(ROWS);
    if (text != NULL && is_quick(text)) {
        fit_and_reload(table, "basis", text);
        fit_and_reload(table, "kernel", text);
    }
    bf_table_free(table);
    free(text);
    return 0;
}
