/* The values of options. Every reader accepts NULL options, and then gives the default. */
#ifndef BF_BASE_OPTIONS_H
#define BF_BASE_OPTIONS_H

#include "base/text.h"

typedef struct bf_named_kernel {
    const char *name;
    bf_kernel_function function;
    void *context;
    const struct bf_named_kernel *next;
} bf_named_kernel;

/* N(mean, covariance) on the coefficients; `count` is 0 when there is none. */
typedef struct {
    size_t count;
    double *mean;
    double *covariance;
} bf_given_prior;

/* From its start on, a clock is ahead of UTC by the offset. Both are in days. */
typedef struct {
    double start;
    double offset;
} bf_clock_change;

/* It has no changes where there is no zone. */
typedef struct {
    size_t count;
    bf_clock_change *changes;
} bf_zone;

/* Tells whether the starts rise, and each offset is under a day. */
bool bf_zone_is_sound(const bf_zone *zone);

typedef struct bf_pace bf_pace;

struct bf_options {
    bf_arena arena;
    const char **values; /* in the table's order; NULL where not given */
    bf_given_prior prior;
    bf_zone zone;
    const bf_named_kernel *kernels;
    bf_mean_function mean;
    void *mean_context;
    bf_progress_function progress;
    void *progress_context;
    bf_pace *pace; /* of the fit that made this copy of the caller's; else NULL */
};

/* The value of the option `prior` when `bf_options.prior` holds it. */
#define BF_PRIOR_GIVEN "given"

bool bf_option_given(const bf_options *options, const char *name);

/* NULL and NaN where there is neither a value nor a default; NaN also for noise that varies. */
const char *bf_option_text(const bf_options *options, const char *name);
double bf_option_number(const bf_options *options, const char *name);

bool bf_option_is(const bf_options *options, const char *name, const char *value);
bool bf_option_flag(const bf_options *options, const char *name);
uint64_t bf_option_whole(const bf_options *options, const char *name);

/* The items between commas, trimmed. Backquotes protect a comma. */
bf_status bf_option_list(const bf_options *options, const char *name, bf_arena *arena,
                         bf_strings *items, bf_error *error);
bf_status bf_option_numbers(const bf_options *options, const char *name, bf_arena *arena,
                            double **numbers, size_t *count, bf_error *error);

/* Whether the option at `index` of the table is part of a model's definition. */
bool bf_option_defines_model(size_t index);

/* The options that define a model, callbacks included: what an update must repeat. */
bf_status bf_options_copy_definition(const bf_options *options, bf_options **copy, bf_error *error);

/* Copies every option, and the progress callback. The caller frees the copy, even after a failure.
 */
bf_status bf_options_copy(const bf_options *options, bf_options **copy, bf_error *error);

/* Reports progress, and fails if the caller cancels. */
bf_status bf_options_report(const bf_options *options, const char *stage, bf_error *error);

/* Reads {"mean": [...], "covariance": [[...]]} into the options. */
bf_status bf_options_read_prior(bf_options *options, const char *path, bf_error *error);

#endif
