/* Any text as a basis and as a kernel. A model that is fitted must also save and load. */
#include "bellfit.h"

#include <stdlib.h>
#include <string.h>

enum {
    ROWS = 5
};

static bf_table *make_table(void) {
    static const double NUMBERS[] = {0.5, 2, 1.25, 3, 7, 4, 1.5, 6};
    static const double DAYS[] = {18000, 18031, 18059.5, 18200, 18400};
    static const double INDICES[] = {0, 1, 2, 1, 0};
    static const char *const LEVELS[] = {"p", "q", "r"};
    bf_table *table = NULL;
    bf_table_new(ROWS, &table, NULL);
    bf_table_add_numbers(table, "a", NUMBERS, 1, NULL);
    bf_table_add_numbers(table, "b", NUMBERS + 2, 1, NULL);
    bf_table_add_dates(table, "t", DAYS, 1, NULL);
    bf_table_add_categories(table, "g", INDICES, 1, LEVELS, 3, NULL);
    bf_table_add_numbers(table, "y", NUMBERS + 3, 1, NULL);
    return table;
}

static void fit_and_reload(const bf_table *table, const char *option, const char *text) {
    bf_options *options = NULL;
    bf_model *models[2] = {NULL};
    void *saved = NULL;
    size_t size = 0;
    bf_options_new(&options, NULL);
    bf_options_set(options, "threads", "1", NULL);
    bf_options_set(options, "kernel", "matern52", NULL);
    bf_options_set(options, "hyper", "map", NULL);
    if (bf_options_set(options, option, text, NULL) == BF_OK &&
        bf_fit(table, options, &models[0], NULL) == BF_OK &&
        (bf_model_to_bytes(models[0], &saved, &size, NULL) != BF_OK ||
         bf_model_from_bytes(saved, size, &models[1], NULL) != BF_OK)) {
        abort();
    }
    bf_free(saved);
    bf_model_free(models[0]);
    bf_model_free(models[1]);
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
    bf_table *table = make_table();
    if (text != NULL && is_quick(text)) {
        fit_and_reload(table, "basis", text);
        fit_and_reload(table, "kernel", text);
    }
    bf_table_free(table);
    free(text);
    return 0;
}
