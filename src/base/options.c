#include "base/options.h"

#include "base/option_table.h"
#include "common/spelling.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* BF_OPTION_COUNT if unknown. */
static size_t find_option(const char *name) {
    size_t index = 0;
    while (index < BF_OPTION_COUNT && strcmp(BF_OPTIONS[index].name, name) != 0) {
        index++;
    }
    return index;
}

static bool has_word(const char *words, char separator, const char *word) {
    size_t length = strlen(word);
    for (const char *start = words; start != NULL && strchr(word, separator) == NULL;) {
        if (strncmp(start, word, length) == 0 &&
            (start[length] == separator || start[length] == '\0')) {
            return true;
        }
        start = strchr(start, separator);
        start = start == NULL ? NULL : start + 1;
    }
    return false;
}

static bool is_whole(const char *text) {
    errno = 0;
    strtoull(text, NULL, 10);
    return *text != '\0' && text[strspn(text, "0123456789")] == '\0' && errno == 0;
}

static bool is_number_list(const char *text) {
    for (;;) {
        char *end = NULL;
        if (!isfinite(bf_scan_number(text, &end)) || end == text) {
            return false;
        }
        end += strspn(end, " ");
        if (*end != ',') {
            return *end == '\0';
        }
        text = end + 1;
    }
}

/* What the value should have been, or NULL if it is fine. */
static const char *unmet_demand(const bf_option *option, const char *value) {
    double number = NAN;
    bool is_number = bf_parse_number(value, &number);
    switch (option->type) {
    case BF_TYPE_FLAG:
        return has_word("true|false", '|', value) ? NULL : "true or false";
    case BF_TYPE_CHOICE:
        return has_word(option->value, '|', value) ? NULL : option->value;
    case BF_TYPE_WHOLE:
        return is_whole(value) ? NULL : "a whole number, 0 or more";
    case BF_TYPE_NUMBER:
        return is_number ? NULL : "a number";
    case BF_TYPE_POSITIVE:
        return is_number && number >= 1e-150 && number <= 1e150
                   ? NULL
                   : "a positive number (from 1e-150 to 1e150)";
    case BF_TYPE_NOISE:
        return (is_number && number >= 0 && number <= 1e150) || strcmp(value, "varying") == 0
                   ? NULL
                   : "a number that is not negative (at most 1e150), or varying";
    case BF_TYPE_POWER:
        return (is_number && number >= 0 && number <= 2) || strcmp(value, "auto") == 0 ||
                       strcmp(value, "none") == 0
                   ? NULL
                   : "a number from 0 to 2, auto or none";
    case BF_TYPE_MEMBERS:
        return (is_number && number >= 1 && number == floor(number)) || strcmp(value, "auto") == 0
                   ? NULL
                   : "a whole number from 1, or auto";
    case BF_TYPE_FRACTION:
        return is_number && number > 0 && number < 1 ? NULL : "between 0 and 1, such as 0.95";
    case BF_TYPE_NUMBERS:
        return is_number_list(value) ? NULL : "numbers separated by commas";
    case BF_TYPE_TEXT:
        return *value != '\0' && bf_is_utf8(value) ? NULL : "UTF-8 text that is not empty";
    default:
        return NULL;
    }
}

static bf_status fail_name(const char *name, bf_error *error) {
    bf_spelling spelling = bf_spelling_start(name);
    for (size_t i = 0; i < BF_OPTION_COUNT; i++) {
        bf_spelling_consider(&spelling, BF_OPTIONS[i].name);
    }
    return BF_FAIL(error, BF_ERROR_USAGE, "unknown option '%.80s'%s", name,
                   bf_spelling_hint(&spelling));
}

bf_status bf_options_new(bf_options **options, bf_error *error) {
    BF_TRY(BF_REQUIRE(options != NULL, error));
    bf_arena arena = {0};
    bf_options *fresh = bf_arena_take(&arena, 1, sizeof *fresh);
    const char **values = bf_arena_take(&arena, BF_OPTION_COUNT, sizeof *values);
    if (fresh == NULL || values == NULL) {
        bf_arena_free(&arena);
        return BF_FAIL_MEMORY(error);
    }
    *fresh = (bf_options){.arena = arena, .values = values};
    *options = fresh;
    return BF_OK;
}

void bf_options_free(bf_options *options) {
    if (options != NULL) {
        bf_arena_free(&options->arena);
    }
}

bf_status bf_options_set(bf_options *options, const char *name, const char *value,
                         bf_error *error) {
    BF_TRY(BF_REQUIRE(options != NULL && name != NULL, error));
    size_t index = find_option(name);
    if (index == BF_OPTION_COUNT) {
        return fail_name(name, error);
    }
    const bf_option *option = &BF_OPTIONS[index];
    const char *copy = NULL;
    if (value != NULL) {
        const char *demand = unmet_demand(option, value);
        if (demand != NULL) {
            return BF_FAIL(error, BF_ERROR_USAGE, "%s must be %s, not '%.80s'",
                           bf_flag_of(name).text, demand, value);
        }
        if (option->type == BF_TYPE_PRIOR && !has_word("flat|ard", '|', value)) {
            return bf_options_read_prior(options, value, error);
        }
        BF_TRY(BF_COPY_TEXT(&options->arena, copy, value, error));
    }
    if (option->type == BF_TYPE_PRIOR) {
        options->prior = (bf_given_prior){0};
    }
    options->values[index] = copy;
    return BF_OK;
}

bf_status bf_options_set_number(bf_options *options, const char *name, double value,
                                bf_error *error) {
    return bf_options_set(options, name, bf_digits_of(value, BF_EXACT_DIGITS).text, error);
}

bf_status bf_options_set_prior(bf_options *options, size_t count, const double *mean,
                               const double *covariance, bf_error *error) {
    BF_TRY(BF_REQUIRE(options != NULL && mean != NULL && covariance != NULL, error));
    if (count == 0 || count > UINT32_MAX) {
        return BF_FAIL(error, BF_ERROR_USAGE, "a prior cannot have size %zu", count);
    }
    bf_given_prior prior = {.count = count};
    BF_TRY(BF_COPY(&options->arena, prior.mean, mean, count, error));
    BF_TRY(BF_COPY(&options->arena, prior.covariance, covariance, count * count, error));
    options->prior = prior;
    options->values[find_option("prior")] = BF_PRIOR_GIVEN;
    return BF_OK;
}

bool bf_zone_is_sound(const bf_zone *zone) {
    bool is_sound = true;
    for (size_t k = 0; k < zone->count; k++) {
        const bf_clock_change *change = &zone->changes[k];
        is_sound &= fabs(change->offset) < 1 && (k == 0 || change->start > change[-1].start);
    }
    return is_sound;
}

bf_status bf_options_set_zone(bf_options *options, const char *name, size_t count,
                              const double *starts, const double *offsets, bf_error *error) {
    BF_TRY(BF_REQUIRE(
        options != NULL && name != NULL && count > 0 && starts != NULL && offsets != NULL, error));
    bf_zone zone = {.count = count};
    BF_TRY(BF_NEW(&options->arena, zone.changes, count, error));
    for (size_t k = 0; k < count; k++) {
        zone.changes[k] = (bf_clock_change){starts[k], offsets[k]};
    }
    if (!bf_zone_is_sound(&zone)) {
        return BF_FAIL(error, BF_ERROR_USAGE,
                       "a zone's starts must rise, and its offsets be under a day");
    }
    BF_TRY(bf_options_set(options, "zone", name, error));
    options->zone = zone;
    return BF_OK;
}

bf_status bf_options_add_kernel_function(bf_options *options, const char *name,
                                         bf_kernel_function function, void *context,
                                         bf_error *error) {
    BF_TRY(BF_REQUIRE(options != NULL && name != NULL && function != NULL, error));
    bf_named_kernel *kernel = NULL;
    BF_TRY(BF_NEW(&options->arena, kernel, 1, error));
    *kernel = (bf_named_kernel){.function = function, .context = context, .next = options->kernels};
    BF_TRY(BF_COPY_TEXT(&options->arena, kernel->name, name, error));
    options->kernels = kernel;
    return BF_OK;
}

void bf_options_set_mean_function(bf_options *options, bf_mean_function function, void *context) {
    if (options != NULL) {
        options->mean = function;
        options->mean_context = context;
    }
}

void bf_options_set_progress(bf_options *options, bf_progress_function function, void *context) {
    if (options != NULL) {
        options->progress = function;
        options->progress_context = context;
    }
}

bool bf_option_given(const bf_options *options, const char *name) {
    size_t index = find_option(name);
    return options != NULL && index < BF_OPTION_COUNT && options->values[index] != NULL;
}

const char *bf_option_text(const bf_options *options, const char *name) {
    size_t index = find_option(name);
    if (index == BF_OPTION_COUNT) {
        return NULL;
    }
    if (options != NULL && options->values[index] != NULL) {
        return options->values[index];
    }
    return *BF_OPTIONS[index].fallback == '\0' ? NULL : BF_OPTIONS[index].fallback;
}

double bf_option_number(const bf_options *options, const char *name) {
    const char *text = bf_option_text(options, name);
    double number = NAN;
    return text != NULL && bf_parse_number(text, &number) ? number : NAN; /* or a word */
}

bool bf_option_is(const bf_options *options, const char *name, const char *value) {
    const char *text = bf_option_text(options, name);
    return text != NULL && strcmp(text, value) == 0;
}

bool bf_option_flag(const bf_options *options, const char *name) {
    return bf_option_is(options, name, "true");
}

uint64_t bf_option_whole(const bf_options *options, const char *name) {
    const char *text = bf_option_text(options, name);
    return text == NULL ? 0 : strtoull(text, NULL, 10);
}

bf_status bf_option_list(const bf_options *options, const char *name, bf_arena *arena,
                         bf_strings *items, bf_error *error) {
    *items = (bf_strings){0};
    for (const char *start = bf_option_text(options, name); start != NULL;) {
        start += strspn(start, " ");
        const char *closing = *start == '`' ? strchr(start + 1, '`') : NULL;
        const char *comma = strchr(closing != NULL ? closing : start, ',');
        const char *end = comma != NULL ? comma : start + strlen(start);
        while (end > start && end[-1] == ' ') {
            end--;
        }
        if (closing == end - 1) {
            start++;
            end--;
        }
        BF_TRY(bf_strings_add(items, arena, error, "%.*s", (int)(end - start), start));
        start = comma != NULL ? comma + 1 : NULL;
    }
    return BF_OK;
}

bf_status bf_option_numbers(const bf_options *options, const char *name, bf_arena *arena,
                            double **numbers, size_t *count, bf_error *error) {
    bf_strings items;
    BF_TRY(bf_option_list(options, name, arena, &items, error));
    BF_TRY(BF_NEW(arena, *numbers, items.count, error));
    for (size_t i = 0; i < items.count; i++) {
        (*numbers)[i] = bf_scan_number(items.items[i], NULL);
    }
    *count = items.count;
    return BF_OK;
}

bool bf_option_defines_model(size_t index) {
    return has_word(BF_OPTIONS[index].calls, ' ', "fit");
}

/* Oldest first, so that the copy keeps the order. */
static bf_status copy_kernels(const bf_named_kernel *kernel, bf_options *copy, bf_error *error) {
    if (kernel == NULL) {
        return BF_OK;
    }
    BF_TRY(copy_kernels(kernel->next, copy, error));
    return bf_options_add_kernel_function(copy, kernel->name, kernel->function, kernel->context,
                                          error);
}

bf_status bf_options_copy_definition(const bf_options *options, bf_options **copy,
                                     bf_error *error) {
    BF_TRY(bf_options_new(copy, error));
    if (options == NULL) {
        return BF_OK;
    }
    for (size_t i = 0; i < BF_OPTION_COUNT; i++) {
        if (options->values[i] != NULL && bf_option_defines_model(i)) {
            BF_TRY(BF_COPY_TEXT(&(*copy)->arena, (*copy)->values[i], options->values[i], error));
        }
    }
    const bf_given_prior *prior = &options->prior;
    if (prior->count > 0) {
        BF_TRY(bf_options_set_prior(*copy, prior->count, prior->mean, prior->covariance, error));
    }
    if (options->zone.count > 0) {
        (*copy)->zone.count = options->zone.count;
        BF_TRY(BF_COPY(&(*copy)->arena, (*copy)->zone.changes, options->zone.changes,
                       options->zone.count, error));
    }
    bf_options_set_mean_function(*copy, options->mean, options->mean_context);
    return copy_kernels(options->kernels, *copy, error);
}

bf_status bf_options_copy(const bf_options *options, bf_options **copy, bf_error *error) {
    BF_TRY(bf_options_copy_definition(options, copy, error));
    for (size_t i = 0; options != NULL && i < BF_OPTION_COUNT; i++) {
        if (options->values[i] != NULL && !bf_option_defines_model(i)) {
            BF_TRY(BF_COPY_TEXT(&(*copy)->arena, (*copy)->values[i], options->values[i], error));
        }
    }
    if (options != NULL) {
        bf_options_set_progress(*copy, options->progress, options->progress_context);
    }
    return BF_OK;
}
