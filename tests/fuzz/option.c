/* Any text as the value of an option that has a syntax of its own. The first byte picks the
 * option, and the model that is asked. */
#include "tests/fuzz/questions.h"
#include "tests/fuzz/rows.h"

#include <string.h>

enum {
    MODELS = 2
};

static const char *const OPTIONS[] = {"bounds", "constraint", "at",        "versus",
                                      "vary",   "integer",    "increasing"};

static bf_model *fit(const bf_table *table, bf_options *options) {
    bf_model *model = NULL;
    if (options != NULL) {
        bf_options_set_progress(options, NULL, NULL);
        bf_fit(table, options, &model, NULL);
    }
    bf_options_free(options);
    return model;
}

static void ask(const bf_model *model, const char *name, const char *text) {
    static const double OBSERVED = 4;
    bf_table *point = make_table(1);
    bf_table *reading = NULL;
    bf_table_new(1, &reading, NULL);
    bf_table_add_numbers(reading, "observed", &OBSERVED, 1, NULL);
    if (strcmp(name, "versus") == 0) {
        ask_contrast(model, point, QUICK_OPTIONS(name, text));
    } else if (strcmp(name, "vary") == 0) {
        ask_sensitivity(model, QUICK_OPTIONS(name, text));
    } else {
        ask_suggest(model, QUICK_OPTIONS("maximize", "true", name, text));
        ask_suggest(NULL, QUICK_OPTIONS("runs", "2", "bounds", "a=0:1,b=0:1,g=p|q", name, text));
    }
    if (strcmp(name, "bounds") == 0) {
        ask_invert(model, point, QUICK_OPTIONS("solve", "a", name, text));
    } else if (strcmp(name, "at") == 0) {
        ask_invert(model, reading, QUICK_OPTIONS("solve", "a", name, text));
        ask_sensitivity(model, QUICK_OPTIONS(name, text));
    }
    bf_table_free(reading);
    bf_table_free(point);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static bf_table *table;
    static bf_model *models[MODELS];
    if (table == NULL) {
        table = make_table(ROWS);
        models[0] = fit(table, QUICK_OPTIONS("model", "linear"));
        models[1] = fit(table, QUICK_OPTIONS("model", "linear", "basis", "log(a) + b + g + t"));
    }
    if (models[0] == NULL || models[1] == NULL) {
        abort();
    }
    char *text = size > 0 ? strndup((const char *)bytes + 1, size - 1) : NULL;
    if (text == NULL) {
        return 0;
    }
    size_t count = sizeof OPTIONS / sizeof *OPTIONS;
    const char *name = OPTIONS[bytes[0] % count];
    if (strcmp(name, "increasing") == 0) {
        check_reload(fit(table, QUICK_OPTIONS("model", "linear", name, text)));
    } else {
        ask(models[bytes[0] / count % MODELS], name, text);
    }
    free(text);
    return 0;
}
