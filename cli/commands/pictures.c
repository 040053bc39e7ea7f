/* The commands that draw: report, plot, and the text plot after a fit. */
#include "cli/origin.h"
#include "cli/terminal.h"
#include "io/pictures/figures/figures.h"

enum {
    MOST_ROWS_READ_AGAIN = 2000000 /* about a second's reading, for a picture nobody asked for */
};

/* Refuses an output whose name promises another format. `others` are separated by '|'. */
static bf_status check_suffix(const session *s, const char *format, const char *others) {
    const char *path = session_value(s, "output");
    const char *suffix = path != NULL ? strrchr(path, '.') : NULL;
    if (suffix != NULL && span_is_among(span_of(suffix + 1), others, true)) {
        return BF_FAIL(s->error, BF_ERROR_USAGE, "%s writes %s, so -o cannot end in %s",
                       s->arguments.command->name, format, suffix);
    }
    return BF_OK;
}

/* Reads the session's file whole, in the columns that its models need. */
static bf_status read_rows(session *s, size_t first_model, const bf_table **rows) {
    bf_io_reader *reader = s->readers[0];
    BF_TRY(bf_io_options_set(s->io_options, "data_name", reader->table.label, s->error));
    return bf_io_reader_read_for_models(reader, (const bf_model *const *)s->models + first_model,
                                        s->model_count - first_model, rows, s->error);
}

/* A picture is of one model, so without --only that of the first level stands for all. */
static bf_status load_for_picture(session *s, const char *path) {
    const bf_model *model = NULL;
    size_t first = 0;
    BF_TRY(session_load(s, path, &model));
    if (bf_model_level_count(model) == 0) {
        return BF_OK;
    }
    while (bf_model_level_failure(model, first) != NULL) {
        first++;
    }
    session_warn(
        s,
        "%s has a model for each '%.60s', and this draws that of '%.60s'; --only chooses another",
        path, bf_model_column(model, "by"), bf_model_level(model, first));
    return session_take_level(s, bf_model_level(model, first));
}

/* Writes a plot of the kind, or with NULL a report, of the operands from `first_model` on. */
static bf_status write_picture(session *s, const char *kind, size_t first_model) {
    const char *const *names = s->arguments.operands + first_model;
    size_t count = s->arguments.operand_count - first_model;
    const bf_model *const *models = (const bf_model *const *)s->models;
    const char *command_line = NULL;
    table_reader *data = NULL;
    const bf_table *rows = NULL;
    FILE *out = NULL;
    BF_TRY(io_options_check_step(s->io_options, s->error));
    BF_TRY(command_as_typed(s, &command_line));
    BF_TRY(bf_io_options_set(s->io_options, "command", command_line, s->error));
    for (size_t i = 0; i < count; i++) {
        BF_TRY(load_for_picture(s, names[i]));
    }
    if (session_value(s, "data") != NULL) {
        BF_TRY(session_read(s, session_value(s, "data"), models[0], &data));
    }
    BF_TRY(session_write(s, "output", first_model, &out));
    if (data != NULL) {
        BF_TRY(read_rows(s, 0, &rows));
    }
    if (kind != NULL) {
        BF_TRY(bf_io_plot(kind, models, names, count, rows, s->io_options, &s->picture, s->error));
    } else {
        BF_TRY(bf_io_report(models, names, count, rows, s->io_options, &s->picture, s->error));
    }
    session_warn_of_reading(s, data);
    fputs(s->picture, out);
    return BF_OK;
}

bf_status run_report(session *s) {
    BF_TRY(check_suffix(s, "HTML", "pdf|png|svg|jpg|jpeg|md|docx"));
    return write_picture(s, NULL, 0);
}

bf_status run_plot(session *s) {
    const char *kind = s->arguments.operands[0];
    /* Checked first, since a user who forgets the kind has put a model in its place. */
    BF_TRY(kind_named(kind, &(const figure_kind *){NULL}, s->error));
    BF_TRY(check_suffix(s, "SVG", "pdf|png|html|jpg|jpeg|eps|tif|tiff"));
    return write_picture(s, kind, 1);
}

/* A linear model keeps no rows, so they are read again where they can be. */
static bf_status write_text_plot(session *s, const bf_model *model) {
    const table_reader *data = &s->readers[0]->table;
    const bf_table *rows = NULL;
    BF_TRY(describe_terminal(s->io_options, s->error));
    if (bf_model_kept_row_count(model) == 0 && reader_can_rewind(data) &&
        data->stream.lines_passed <= MOST_ROWS_READ_AGAIN) {
        BF_TRY(bf_io_reader_rewind(s->readers[0], s->error));
        BF_TRY(read_rows(s, s->model_count - 1, &rows));
    }
    BF_TRY(bf_io_text_plot(model, rows, s->io_options, &s->picture, s->error));
    printf("%s%s", *s->picture != '\0' ? "\n" : "", s->picture);
    return BF_OK;
}

void print_text_plot(session *s) {
    const bf_model *model = s->models[s->model_count - 1];
    bool is_curve = bf_model_level_count(model) == 0 && bf_model_input_count(model) == 1 &&
                    bf_model_input_type(model, 0) != BF_COLUMN_CATEGORY;
    if (is_curve && is_terminal(stdout) && write_text_plot(s, model) != BF_OK) {
        session_warn(s, "the fit could not be drawn: %s", s->error->message);
    }
}
