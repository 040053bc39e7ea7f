/* The commands that draw: report, plot, and the text chart after a fit. */
#include "io/pictures/page/page.h"

enum {
    USUAL_WIDTH = 800,
    LEAST_WIDTH = 280,
    MOST_WIDTH = 4000,
    MOST_ROWS_READ_AGAIN = 2000000
};

/* A format that the name promises and the file would not keep. */
static bf_status check_suffix(const session *s, const char *format, const char *others) {
    const char *path = session_value(s, "output");
    const char *suffix = path != NULL ? strrchr(path, '.') : NULL;
    if (suffix != NULL && span_is_among(span_of(suffix + 1), others, true)) {
        return BF_FAIL(s->error, BF_ERROR_USAGE, "%s writes %s, so -o cannot end in %s",
                       s->arguments.command->name, format, suffix);
    }
    return BF_OK;
}

static bf_status open_studio(session *s, size_t first_model, studio *st, FILE **out) {
    const char *const *names = s->arguments.operands + first_model;
    size_t count = s->arguments.operand_count - first_model;
    const char *path = session_value(s, "data");
    table_reader *data = NULL;
    if (session_value(s, "step") != NULL && session_value(s, "ahead") == NULL) {
        return BF_FAIL(s->error, BF_ERROR_USAGE, "--step goes with --ahead");
    }
    for (size_t i = 0; i < count; i++) {
        BF_TRY(bf_model_load(names[i], session_new_model(s), s->error));
    }
    BF_TRY(path != NULL ? session_read(s, path, s->models[0], &data) : BF_OK);
    BF_TRY(session_write(s, "output", first_model, out));
    BF_TRY(studio_open(st, s, (const bf_model *const *)s->models, names, count, data));
    session_warn_of_reading(s, data);
    return BF_OK;
}

/* The page is made in memory, so that a failure prints no part of it. */
static bf_status write_report(session *s, studio *st) {
    FILE *out = NULL;
    FILE *page = NULL;
    size_t size = 0;
    BF_TRY(check_suffix(s, "HTML", "pdf|png|svg|jpg|jpeg|md|docx"));
    BF_TRY(open_studio(s, 0, st, &out));
    BF_TRY(BF_ASSIGN(page, open_memstream(&s->generated, &size), s->error));
    bf_status status = put_report(st, page);
    if (ferror(page) | (fclose(page) != 0) || s->generated == NULL) {
        return BF_FAIL_MEMORY(s->error);
    }
    fwrite(s->generated, 1, status == BF_OK ? size : 0, out);
    return status;
}

static bf_status write_plot(session *s, studio *st) {
    const figure_kind *kind = NULL;
    FILE *out = NULL;
    size_t width = 0;
    figure f;
    BF_TRY(kind_named(s->arguments.operands[0], &kind, s->error));
    BF_TRY(check_suffix(s, "SVG", "pdf|png|html|jpg|jpeg|eps|tif|tiff"));
    BF_TRY(arguments_count(&s->arguments, "width", 0, &width, s->error));
    if (width != 0 && (width < LEAST_WIDTH || width > MOST_WIDTH)) {
        return BF_FAIL(s->error, BF_ERROR_USAGE, "--width must be from %d to %d pixels",
                       LEAST_WIDTH, MOST_WIDTH);
    }
    BF_TRY(open_studio(s, 1, st, &out));
    BF_TRY(make_figure(kind, st->subjects, st->count, &f));
    return put_svg_file(&(canvas){out, &s->arena, s->error}, &f,
                        width != 0 ? (double)width : figure_width(&f, USUAL_WIDTH));
}

/* A linear model's rows are read again, where they can be. */
static bf_status write_text_chart(session *s, studio *st) {
    const bf_model *model = s->models[s->model_count - 1];
    table_reader *data = &s->readers[0];
    figure f = {0};
    terminal screen;
    if (bf_model_input_count(model) != 1 || bf_model_input_type(model, 0) == BF_COLUMN_CATEGORY ||
        !terminal_of(stdout, &screen)) {
        return BF_OK;
    }
    bool reads_again = bf_model_kept_row_count(model) == 0 && reader_can_rewind(data) &&
                       data->stream.lines_passed <= MOST_ROWS_READ_AGAIN;
    BF_TRY(reads_again ? reader_rewind(data, s->error) : BF_OK);
    BF_TRY(studio_open(st, s, &model, (const char *[]){"the model"}, 1, reads_again ? data : NULL));
    BF_TRY(add_fit_chart(st->subjects, &f, NULL, true));
    figure_settle(&f);
    return put_text_chart(&(canvas){stdout, &s->arena, s->error}, f.first, screen);
}

static bf_status in_studio(session *s, bf_status (*work)(session *, studio *)) {
    studio st = {0};
    bf_status status = work(s, &st);
    studio_close(&st);
    return status;
}

bf_status run_report(session *s) {
    return in_studio(s, write_report);
}

bf_status run_plot(session *s) {
    return in_studio(s, write_plot);
}

void print_text_chart(session *s) {
    if (in_studio(s, write_text_chart) != BF_OK) {
        session_warn(s, "the fit could not be drawn: %s", s->error->message);
    }
}
