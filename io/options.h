/* The options of libbellfit-io: their table, and the values that a caller has set. */
#ifndef BELLFIT_IO_OPTIONS_H
#define BELLFIT_IO_OPTIONS_H

#include "bellfit_io.h"
#include "io/tables/settings.h"

/* ---- option_table.c ---- */

typedef enum {
    VALUE_TEXT,
    VALUE_FLAG,
    VALUE_COUNT,  /* a whole number from 1 up */
    VALUE_READING /* settings_apply checks it */
} value_kind;

/* The first five are the fields of bf_option_field. */
typedef struct {
    const char *name;
    const char *value;
    const char *fallback;
    const char *calls;
    const char *help;
    value_kind kind;
    bool is_for_programs; /* the tool sets it itself, so it has no flag */
} io_option;

/* Sets *found to the option at `index`. Returns false past the last. */
bool io_option_at(size_t index, io_option *found);

/* Returns whether two lists of words, separated by spaces, have one in common. */
bool share_a_word(const char *a, const char *b);

/* ---- options.c ---- */

typedef struct {
    const char *name;
    const char *value;
} option_value;

/* The functions below accept NULL for it, which means every default. */
struct bf_io_options {
    bf_arena arena;
    option_value *values; /* in the order in which they were set */
    size_t count;
    bf_progress_function progress;
    void *progress_context;
};

/* Returns whether bf_io_options_set takes the name. */
bool is_io_option(const char *name);

/* Returns the last value that the option was given, or NULL. A flag that is off has none. */
const char *io_option_text(const bf_io_options *options, const char *name);

/* The same, or else its default, or else "". */
const char *io_option_or_default(const bf_io_options *options, const char *name);

/* The same as a whole number, and 0 for "". */
size_t io_option_count(const bf_io_options *options, const char *name);

/* Reads a whole number from 1 up. The error names the option `name`. */
bf_status read_count(const char *name, const char *text, size_t *count, bf_error *error);

/* Copies to `target` the options of libbellfit that pictures use, and any progress function. */
bf_status io_options_pass_on(const bf_io_options *options, bf_options *target, bf_error *error);

/* Calls any progress function, and fails if that cancels. */
bf_status io_options_report(const bf_io_options *options, const char *stage, bf_error *error);

/* Works out how to read a file, from the options and from `model`, which may be NULL. */
bf_status io_options_settings(const bf_io_options *options, const bf_model *model, bf_arena *arena,
                              read_settings *settings, bf_error *error);

/* Fails if `step` is given without `ahead`. */
bf_status io_options_check_step(const bf_io_options *options, bf_error *error);

#endif
