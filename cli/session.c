#include "cli/session.h"

#include "cli/terminal.h"
#include "common/names.h"
#include "common/visible.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    WARNING_SIZE = PATH_MAX + 4 * sizeof(bf_error) /* a path, and the longest list of columns */
};

static session *volatile interruptible;

/* Removes unfinished files, and then dies of the signal as if it had not been caught. */
static void abandon_outputs(int signal_number) {
    session *s = interruptible;
    for (size_t i = 0; s != NULL && i < BF_LENGTH(s->outputs); i++) {
        unlink(s->outputs[i].temporary);
    }
    raise(signal_number);
}

static void watch_signals(session *s) {
    static const int SIGNALS[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
    struct sigaction action = {.sa_handler = abandon_outputs, .sa_flags = (int)SA_RESETHAND};
    interruptible = s;
    for (size_t i = 0; i < BF_LENGTH(SIGNALS); i++) {
        struct sigaction inherited;
        if (sigaction(SIGNALS[i], NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN) {
            sigaction(SIGNALS[i], &action, NULL);
        }
    }
    signal(SIGXFSZ, SIG_IGN); /* a file size limit then shows as a failed write */
}

/* The library takes each of these as one list, and the tool lets them be repeated. */
static const char LIST_OPTIONS[] =
    "group increasing decreasing bounds integer constraint vary at versus";

/* Joins the values that the option at `last` has been given, up to there. */
static bf_status join_values(session *s, size_t last, const char **list) {
    const given_option *given = s->arguments.options;
    *list = NULL;
    for (size_t i = 0; i <= last; i++) {
        if (strcmp(given[i].which.name, given[last].which.name) != 0) {
            continue;
        }
        const char *before = *list != NULL ? *list : "";
        size_t size = strlen(before) + strlen(given[i].value) + sizeof ",";
        char *longer = NULL;
        BF_TRY(BF_NEW(&s->arena, longer, size, s->error));
        snprintf(longer, size, "%s%s%s", before, *before != '\0' ? "," : "", given[i].value);
        *list = longer;
    }
    return BF_OK;
}

bf_status session_begin(session *s, const command *chosen, int count, char **words) {
    watch_signals(s);
    BF_TRY(arguments_parse(chosen, count, words, &s->arena, &s->arguments, s->error));
    BF_TRY(BF_NEW(&s->arena, s->models, s->arguments.operand_count + 2, s->error));
    BF_TRY(bf_options_new(&s->options, s->error));
    BF_TRY(bf_io_options_new(&s->io_options, s->error));
    for (size_t i = 0; i < s->arguments.option_count; i++) {
        given_option given = s->arguments.options[i];
        if (given.which.is_library && share_a_word(given.which.name, LIST_OPTIONS)) {
            BF_TRY(join_values(s, i, &given.value));
        }
        if (strcmp(given.which.name, "zone") == 0) {
            BF_TRY(bf_io_set_zone(s->options, given.value, s->error));
        } else if (given.which.is_library) {
            BF_TRY(bf_options_set(s->options, given.which.name, given.value, s->error));
        }
        if (is_io_option(given.which.name)) {
            BF_TRY(bf_io_options_set(s->io_options, given.which.name, given.value, s->error));
        }
    }
    /* Only the JSON has each level's own summary. */
    return session_value(s, "json") == NULL ? bf_options_set(s->options, "brief", "true", s->error)
                                            : BF_OK;
}

static void close_visible_streams(session *s) {
    FILE **streams[] = {&s->visible_standard_output, &s->visible_outputs[0], &s->visible_outputs[1],
                        &s->visible_outputs[2]};
    for (size_t i = 0; i < BF_LENGTH(streams); i++) {
        if (*streams[i] != NULL) {
            fclose(*streams[i]);
            *streams[i] = NULL;
        }
    }
}

void session_end(session *s) {
    progress_clear(&s->progress);
    close_visible_streams(s);
    for (size_t i = 0; i < s->output_count; i++) {
        bf_atomic_discard(&s->outputs[i]);
    }
    interruptible = NULL;
    for (size_t i = 0; i < s->reader_count; i++) {
        bf_io_reader_free(s->readers[i]);
    }
    for (size_t i = 0; i < s->model_count; i++) {
        bf_model_free(s->models[i]);
    }
    free(s->generated);
    bf_free(s->picture);
    bf_summary_free(s->summary);
    bf_table_free(s->table);
    bf_table_free(s->readings);
    bf_options_free(s->options);
    bf_io_options_free(s->io_options);
    bf_arena_free(&s->arena);
}

const char *session_value(const session *s, const char *name) {
    return arguments_value(&s->arguments, name);
}

bf_model **session_new_model(session *s) {
    return &s->models[s->model_count++];
}

bf_status session_load(session *s, const char *path, const bf_model **model) {
    bf_model **place = session_new_model(s);
    BF_TRY(bf_model_load(path, place, s->error));
    if (session_value(s, "only") != NULL) {
        BF_TRY(session_take_level(s, session_value(s, "only")));
    }
    *model = *place;
    return BF_OK;
}

bf_status session_take_level(session *s, const char *level) {
    bf_model **place = &s->models[s->model_count - 1];
    bf_model *own = NULL;
    BF_TRY(BF_COPY_TEXT(&s->arena, s->level, level, s->error));
    BF_TRY(bf_model_of_level(*place, level, &own, s->error));
    bf_status status =
        BF_COPY_TEXT(&s->arena, s->level_column, bf_model_column(*place, "by"), s->error);
    bf_model_free(*place);
    *place = own;
    return status;
}

void session_show_progress(session *s) {
    if (session_value(s, "quiet") == NULL) {
        progress_attach(&s->progress, s->options);
    }
}

bf_status session_load_all(session *s) {
    for (size_t i = 0; i < s->arguments.operand_count; i++) {
        BF_TRY(session_load(s, s->arguments.operands[i], &(const bf_model *){NULL}));
    }
    return BF_OK;
}

/* One level's model must not be given the rows of the others. */
static table_reader *take_new_reader(session *s) {
    table_reader *reader = &s->readers[s->reader_count++]->table;
    const table_layout *layout = &reader->layout;
    size_t column = s->level_column != NULL
                        ? bf_match_name(layout->names, layout->column_count, s->level_column).index
                        : SIZE_MAX;
    if (column != SIZE_MAX) {
        reader->level_column = column;
        reader->only_level = s->level;
        session_warn(s, "%s: only the rows whose '%.60s' is '%.60s' are used", reader->label,
                     s->level_column, s->level);
    }
    return reader;
}

bf_status session_read(session *s, const char *path, const bf_model *model, table_reader **reader) {
    bf_io_reader **place = &s->readers[s->reader_count];
    if (strcmp(path, "-") != 0) {
        BF_TRY(bf_io_reader_open(path, model, s->io_options, place, s->error));
    } else if (s->has_read_standard_input) {
        return BF_FAIL(s->error, BF_ERROR_USAGE, "standard input can be read only once");
    } else {
        s->has_read_standard_input = true;
        BF_TRY(
            bf_io_reader_open_file(stdin, "standard input", model, s->io_options, place, s->error));
    }
    *reader = take_new_reader(s);
    return BF_OK;
}

bf_status session_read_points(session *s, const char *path, const bf_model *model,
                              table_reader **reader) {
    BF_TRY(bf_io_options_set(s->io_options, "keep_empty_rows", "true", s->error));
    return session_read(s, path, model, reader);
}

bf_status session_read_generated(session *s, size_t size, const bf_model *model,
                                 table_reader **reader) {
    BF_TRY(open_generated_text(s->generated, size, "the points", model, s->io_options,
                               &s->readers[s->reader_count], s->error));
    *reader = take_new_reader(s);
    return BF_OK;
}

bf_status session_name_file(session *s, const table_reader *reader, bf_status status) {
    return reader != NULL ? name_file_in_error(reader->label, status, s->error) : status;
}

/* Returns whether `path` is a regular file that `other` names too, or that is open as `descriptor`.
 */
static bool is_same_file(const char *path, const char *other, int descriptor) {
    struct stat first;
    struct stat second;
    return stat(path, &first) == 0 && S_ISREG(first.st_mode) &&
           (other != NULL ? stat(other, &second) : fstat(descriptor, &second)) == 0 &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

static bool is_input(const session *s, const char *path, size_t first_input) {
    static const char *const FILE_OPTIONS[] = {"prior", "data", "from", "pending", "observed"};
    bool found = false;
    for (size_t k = 0; k < BF_LENGTH(FILE_OPTIONS); k++) {
        found |= is_same_file(path, session_value(s, FILE_OPTIONS[k]), -1);
    }
    for (size_t i = first_input; i < s->arguments.operand_count; i++) {
        const char *operand = s->arguments.operands[i];
        found |= is_same_file(path, strcmp(operand, "-") == 0 ? NULL : operand, STDIN_FILENO);
    }
    return found;
}

bool is_standard_output(const char *path) {
    return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
}

/* Gives the stream through which to write users' text to `target`. A file or a pipe gets it byte
 * for byte, so that names can be read back. */
static bf_status guard_terminal(session *s, FILE *target, FILE **visible, FILE **out) {
    if (*visible == NULL && is_terminal(target)) {
        BF_TRY(BF_ASSIGN(*visible, open_visible_stream(target), s->error));
    }
    *out = *visible != NULL ? *visible : target;
    return BF_OK;
}

bf_status session_write(session *s, const char *option_name, size_t first_input, FILE **out) {
    const char *path = session_value(s, option_name);
    if (path == NULL || is_standard_output(path)) {
        return guard_terminal(s, stdout, &s->visible_standard_output, out);
    }
    bf_atomic_file *file = &s->outputs[s->output_count];
    int cause = bf_atomic_open(file, path);
    if (cause != 0) {
        return BF_FAIL_ERRNO(s->error, cause, "cannot write %s", path);
    }
    s->output_paths[s->output_count++] = path;
    BF_TRY(guard_terminal(s, file->stream, &s->visible_outputs[file - s->outputs], out));
    bool is_taken = is_input(s, path, first_input);
    for (const bf_atomic_file *other = s->outputs; other < file; other++) {
        is_taken |=
            file->destination[0] != '\0' && strcmp(file->destination, other->destination) == 0;
    }
    if (is_taken) {
        return BF_FAIL(s->error, BF_ERROR_USAGE,
                       "--%s would replace %s, which this command also uses", option_name, path);
    }
    return BF_OK;
}

static bf_status check_written(session *s, FILE *out, const char *label) {
    if (fflush(out) != 0 || ferror(out)) {
        return BF_FAIL_ERRNO(s->error, errno, "cannot write %s", label);
    }
    return BF_OK;
}

bf_status session_commit(session *s) {
    close_visible_streams(s);
    /* Nothing is replaced until everything is written. */
    BF_TRY(check_written(s, stdout, "standard output"));
    for (size_t i = 0; i < s->output_count; i++) {
        BF_TRY(check_written(s, s->outputs[i].stream, s->output_paths[i]));
    }
    for (size_t i = 0; i < s->output_count; i++) {
        int cause = bf_atomic_commit(&s->outputs[i]);
        if (cause != 0) {
            return BF_FAIL_ERRNO(s->error, cause, "cannot write %s", s->output_paths[i]);
        }
    }
    s->output_count = 0;
    return BF_OK;
}

void session_warn(const session *s, const char *format, ...) {
    if (session_value(s, "quiet") != NULL) {
        return;
    }
    char text[WARNING_SIZE];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    fflush(stdout);
    fputs("bellfit: warning: ", stderr);
    bf_put_visible(stderr, text, SIZE_MAX, BF_ONE_LINE);
    fputc('\n', stderr);
}

void session_warn_of_reading(const session *s, const table_reader *reader) {
    for (size_t i = 0; reader != NULL && i < reader->warnings.count; i++) {
        session_warn(s, "%s: %s", reader->label, reader->warnings.items[i]);
    }
}

void session_warn_of_zone(const session *s, const table_reader *reader) {
    bool has_zones = false;
    for (size_t j = 0; j < reader->layout.column_count; j++) {
        has_zones |= reader->formats[j].has_zones;
    }
    if (session_value(s, "zone") != NULL && !has_zones) {
        session_warn(s,
                     "%s: the times name no zone, so they count as UTC; if they are on the local "
                     "clock already, leave --zone out",
                     reader->label);
    }
}

bf_status session_print_summary(session *s, bool is_text_wanted) {
    if (session_value(s, "json") != NULL) {
        char *json = NULL;
        BF_TRY(bf_summary_json(s->summary, &json, s->error));
        print_json_text(json);
        bf_free(json);
    } else if (is_text_wanted) {
        fputs(bf_summary_text(s->summary), stdout);
    }
    for (size_t i = 0; i < bf_summary_length(s->summary, "warnings"); i++) {
        char path[64];
        snprintf(path, sizeof path, "warnings.%zu", i);
        session_warn(s, "%s", bf_summary_string(s->summary, path));
    }
    return BF_OK;
}
