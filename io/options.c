#include "io/options.h"

#include "common/spelling.h"
#include "common/system.h"
#include "io/plain_locale.h"
#include "io/tables/remembered.h"

#include <stdlib.h>

enum {
    MOST_THREADS = 64 /* more would only wait for the one that cuts the text into records */
};

/* The calls of libbellfit whose options also matter to a picture. */
static const char PICTURE_CALLS[] = "all summary compare report plot";

/* The options of libbellfit that name columns, and so help to find a file's header. */
static const char NAMING_OPTIONS[] =
    "target censored inputs ignore basis kernel group group_basis loo_by time by";

static bool find_own_option(const char *name, io_option *found) {
    for (size_t i = 0; io_option_at(i, found); i++) {
        if (strcmp(found->name, name) == 0) {
            return true;
        }
    }
    return false;
}

/* Returns the calls of libbellfit that read an option, or NULL if it has no such option. */
static const char *calls_of(const char *name) {
    for (size_t i = 0; bf_option_describe(i, BF_OPTION_NAME) != NULL; i++) {
        if (strcmp(bf_option_describe(i, BF_OPTION_NAME), name) == 0) {
            return bf_option_describe(i, BF_OPTION_CALLS);
        }
    }
    return NULL;
}

static bool matters_to_pictures(const char *name) {
    return calls_of(name) != NULL && share_a_word(calls_of(name), PICTURE_CALLS);
}

/* Returns whether it is one of the options of libbellfit that this library takes too. */
static bool is_shared_option(const char *name) {
    return matters_to_pictures(name) ||
           (calls_of(name) != NULL && share_a_word(name, NAMING_OPTIONS));
}

bool is_io_option(const char *name) {
    return find_own_option(name, &(io_option){0}) || is_shared_option(name);
}

bf_status bf_io_options_new(bf_io_options **options, bf_error *error) {
    BF_TRY(BF_REQUIRE(options != NULL, error));
    bf_arena arena = {0};
    bf_io_options *fresh = NULL;
    BF_TRY(BF_NEW(&arena, fresh, 1, error));
    fresh->arena = arena;
    *options = fresh;
    return BF_OK;
}

void bf_io_options_free(bf_io_options *options) {
    if (options != NULL) {
        bf_arena_free(&options->arena);
    }
}

static bf_status fail_unknown(const char *name, bf_error *error) {
    bf_spelling spelling = bf_spelling_start(name);
    io_option own;
    for (size_t i = 0; io_option_at(i, &own); i++) {
        bf_spelling_consider(&spelling, own.name);
    }
    const char *other = NULL;
    for (size_t i = 0; (other = bf_option_describe(i, BF_OPTION_NAME)) != NULL; i++) {
        if (is_shared_option(other)) {
            bf_spelling_consider(&spelling, other);
        }
    }
    return BF_FAIL(error, BF_ERROR_USAGE, "unknown option '%.80s' for reading or drawing%s", name,
                   bf_spelling_hint(&spelling));
}

bf_status read_count(const char *name, const char *text, size_t *count, bf_error *error) {
    *count = strtoul(text, NULL, 10);
    if (text[strspn(text, "0123456789")] != '\0' || *count < 1 || *count > INT32_MAX) {
        return BF_FAIL(error, BF_ERROR_USAGE, "%s must be a whole number from 1 to %d, not '%.60s'",
                       bf_flag_of(name).text, INT32_MAX, text);
    }
    return BF_OK;
}

static bf_status check_reading_value(const char *name, const char *value, bf_error *error) {
    bf_arena scratch = {0};
    read_settings settings = NO_READ_SETTINGS;
    locale_t locale = enter_plain_locale();
    bf_status status = settings_apply(&settings, name, value, &scratch, error);
    leave_plain_locale(locale);
    bf_arena_free(&scratch);
    return status;
}

static bf_status check_shared_value(const char *name, const char *value, bf_error *error) {
    bf_options *scratch = NULL;
    BF_TRY(bf_options_new(&scratch, error));
    bf_status status = bf_options_set(scratch, name, value, error);
    bf_options_free(scratch);
    return status;
}

/* Checks a value, and turns a flag's "false" into NULL. */
static bf_status check_value(const char *name, const char **value, bf_error *error) {
    io_option option;
    if (!find_own_option(name, &option)) {
        return check_shared_value(name, *value, error);
    }
    switch (option.kind) {
    case VALUE_COUNT:
        return read_count(name, *value, &(size_t){0}, error);
    case VALUE_READING:
        return check_reading_value(name, *value, error);
    case VALUE_FLAG:
        if (strcmp(*value, "false") == 0) {
            *value = NULL;
        } else if (strcmp(*value, "true") != 0) {
            return BF_FAIL(error, BF_ERROR_USAGE, "%s must be true or false, not '%.60s'",
                           bf_flag_of(name).text, *value);
        }
        return BF_OK;
    default:
        return BF_OK;
    }
}

static void remove_values(bf_io_options *options, const char *name) {
    size_t kept = 0;
    for (size_t i = 0; i < options->count; i++) {
        if (strcmp(options->values[i].name, name) != 0) {
            options->values[kept++] = options->values[i];
        }
    }
    options->count = kept;
}

bf_status bf_io_options_set(bf_io_options *options, const char *name, const char *value,
                            bf_error *error) {
    BF_TRY(BF_REQUIRE(options != NULL && name != NULL, error));
    if (!is_io_option(name)) {
        return fail_unknown(name, error);
    }
    if (value != NULL) {
        BF_TRY(check_value(name, &value, error));
    }
    if (value == NULL) {
        remove_values(options, name);
        return BF_OK;
    }
    option_value added;
    option_value *values = options->values;
    BF_TRY(BF_COPY_TEXT(&options->arena, added.name, name, error));
    BF_TRY(BF_COPY_TEXT(&options->arena, added.value, value, error));
    BF_TRY(BF_MAKE_ROOM(&options->arena, values, options->count, error));
    values[options->count++] = added;
    options->values = values;
    return BF_OK;
}

void bf_io_options_set_progress(bf_io_options *options, bf_progress_function function,
                                void *context) {
    if (options != NULL) {
        options->progress = function;
        options->progress_context = context;
    }
}

const char *io_option_text(const bf_io_options *options, const char *name) {
    for (size_t i = options != NULL ? options->count : 0; i-- > 0;) {
        if (strcmp(options->values[i].name, name) == 0) {
            return options->values[i].value;
        }
    }
    return NULL;
}

const char *io_option_or_default(const bf_io_options *options, const char *name) {
    const char *text = io_option_text(options, name);
    io_option option;
    return text != NULL ? text : find_own_option(name, &option) ? option.fallback : "";
}

size_t io_option_count(const bf_io_options *options, const char *name) {
    return strtoul(io_option_or_default(options, name), NULL, 10);
}

bf_status io_options_pass_on(const bf_io_options *options, bf_options *target, bf_error *error) {
    if (options == NULL) {
        return BF_OK;
    }
    bf_options_set_progress(target, options->progress, options->progress_context);
    for (size_t i = 0; i < options->count; i++) {
        const option_value *one = &options->values[i];
        if (matters_to_pictures(one->name)) {
            BF_TRY(bf_options_set(target, one->name, one->value, error));
        }
    }
    return BF_OK;
}

bf_status io_options_report(const bf_io_options *options, const char *stage, bf_error *error) {
    if (options != NULL && options->progress != NULL &&
        !options->progress(stage, options->progress_context)) {
        return BF_FAIL(error, BF_CANCELLED, "cancelled while %s", stage);
    }
    return BF_OK;
}

bf_status io_options_settings(const bf_io_options *options, const bf_model *model, bf_arena *arena,
                              read_settings *settings, bf_error *error) {
    int threads = (int)bf_min(io_option_count(options, "threads"), MOST_THREADS);
    *settings = (read_settings)NO_READ_SETTINGS;
    settings->threads = threads > 0 ? threads : bf_default_threads();
    settings->keeps_empty_rows = io_option_text(options, "keep_empty_rows") != NULL;
    if (model != NULL) {
        BF_TRY(settings_follow_model(settings, model, arena, error));
    }
    for (size_t i = 0; options != NULL && i < options->count; i++) {
        const char *value = NULL; /* a copy, since a reader may outlive its options */
        BF_TRY(BF_COPY_TEXT(arena, value, options->values[i].value, error));
        BF_TRY(settings_apply(settings, options->values[i].name, value, arena, error));
    }
    return BF_OK;
}

bf_status io_options_check_step(const bf_io_options *options, bf_error *error) {
    if (io_option_text(options, "step") != NULL && io_option_text(options, "ahead") == NULL) {
        return BF_FAIL(error, BF_ERROR_USAGE, "--step goes with --ahead");
    }
    return BF_OK;
}
