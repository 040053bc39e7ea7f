/* Asks a model each kind of question, and drops the answers. */
#ifndef BELLFIT_TESTS_FUZZ_QUESTIONS_H
#define BELLFIT_TESTS_FUZZ_QUESTIONS_H

#include "bellfit.h"

#include <stdlib.h>

enum {
    MOST_REPORTS = 4 /* of progress, after which a question is cancelled so as to stay quick */
};

static inline bool count_down(const char *stage, void *context) {
    (void)stage;
    return --*(int *)context > 0;
}

/* From names and values in turn, up to a NULL. Returns NULL if one is refused. */
static inline bf_options *quick_options(const char *const *pairs) {
    static int reports_left;
    bf_options *options = NULL;
    if (bf_options_new(&options, NULL) != BF_OK) {
        abort();
    }
    reports_left = MOST_REPORTS;
    bf_options_set_progress(options, count_down, &reports_left);
    bf_options_set(options, "threads", "1", NULL);
    bf_options_set(options, "curves", "true", NULL);
    for (; *pairs != NULL; pairs += 2) {
        if (bf_options_set(options, pairs[0], pairs[1], NULL) != BF_OK) {
            bf_options_free(options);
            return NULL;
        }
    }
    return options;
}

#define QUICK_OPTIONS(...) quick_options((const char *[]){__VA_ARGS__, NULL})

static inline void drop(bf_options *options, bf_summary *summary, bf_table *table) {
    char *json = NULL;
    if (summary != NULL) {
        bf_summary_json(summary, &json, NULL);
    }
    bf_free(json);
    bf_summary_free(summary);
    bf_table_free(table);
    bf_options_free(options);
}

/* Each of these frees the options. `point` has one row. */

static inline void ask_suggest(const bf_model *model, bf_options *options) {
    bf_summary *summary = NULL;
    bf_table *runs = NULL;
    if (options != NULL) {
        bf_suggest(model, NULL, NULL, options, &summary, &runs, NULL);
    }
    drop(options, summary, runs);
}

static inline void ask_invert(const bf_model *model, const bf_table *point, bf_options *options) {
    bf_summary *summary = NULL;
    bf_table *estimates = NULL;
    if (options != NULL) {
        bf_invert(model, point, options, &summary, &estimates, NULL);
    }
    drop(options, summary, estimates);
}

static inline void ask_contrast(const bf_model *model, const bf_table *point, bf_options *options) {
    double values[2];
    if (options != NULL) {
        bf_contrast(model, point, options, 2, (const char *[]){"difference", "difference_upper"},
                    (double *[]){values, values + 1}, NULL);
    }
    drop(options, NULL, NULL);
}

static inline void ask_sensitivity(const bf_model *model, bf_options *options) {
    bf_summary *summary = NULL;
    if (options != NULL) {
        bf_sensitivity(model, options, &summary, NULL);
    }
    drop(options, summary, NULL);
}

#endif
