/* A summary: named results, held as JSON, with a text for people. */
#ifndef BF_SUMMARY_SUMMARY_H
#define BF_SUMMARY_SUMMARY_H

#include "base/json.h"
#include "base/text.h"
#include "common/visible.h"
#include "linalg/matrix.h"

enum {
    BF_LABEL_WIDTH = 16 /* of the first column of a summary's text */
};

struct bf_summary {
    bf_arena arena;
    json_t *root;
    bf_text text;
    /* The value of "covariance", kept as doubles since it can be large. It may have no data. */
    bf_matrix covariance;
    bool failed; /* some value could not be allocated */
};

bf_status bf_summary_new(bf_summary **summary, bf_error *error);

/* Hands the summary to *result if all went well, and otherwise frees it. */
bf_status bf_summary_finish(bf_summary *summary, bf_status status, bf_summary **result,
                            bf_error *error);

/* Adds a value to an object, or with a NULL key to an array, and returns the value or NULL. A
 * failure is remembered until bf_summary_finish. */
json_t *bf_summary_put(bf_summary *summary, json_t *parent, const char *key, json_t *value);

/* Sets a field at the top of the summary, and returns the value or NULL. */
static inline json_t *bf_summary_set(bf_summary *summary, const char *key, json_t *value) {
    return bf_summary_put(summary, summary->root, key, value);
}

void bf_summary_put_strings(bf_summary *summary, const char *key, const bf_strings *strings);

/* Returns a new object of all the fields, or NULL for lack of memory. It shares their values. */
json_t *bf_summary_fields(const bf_summary *summary);

/* Formats a number for a table of text, as "-" if it is not finite. */
bf_digits bf_summary_digits(double value, int digits);

/* Adds text, padded to `width` characters. */
void bf_summary_add_padded(bf_summary *summary, const char *text, size_t width);

/* Starts a line of the text with a label in its first column. */
static inline void bf_summary_start_line(bf_summary *summary, const char *label) {
    bf_summary_add_padded(summary, label, BF_LABEL_WIDTH - 1);
    bf_text_add(&summary->text, " ");
}

#endif
