/* The drawing half of bellfit_io.h: makes a report, a plot or a text plot in memory. */
#include "io/pictures/page/page.h"

#include "common/atomic_file.h"
#include "io/pictures/answers/answers.h"
#include "io/plain_locale.h"

#include <stdlib.h>

/* Of a plot, in pixels. */
enum {
    USUAL_WIDTH = 800,
    LEAST_WIDTH = 280, /* a phone's screen */
    MOST_WIDTH = 4000
};

typedef bf_status (*picture_writer)(picture_context *ctx, const figure_kind *kind, FILE *out);

static bf_status write_report(picture_context *ctx, const figure_kind *kind, FILE *out) {
    (void)kind;
    return put_report(ctx, out);
}

static bf_status write_plot(picture_context *ctx, const figure_kind *kind, FILE *out) {
    size_t width = io_option_count(ctx->options, "width");
    figure f;
    if (width != 0 && (width < LEAST_WIDTH || width > MOST_WIDTH)) {
        return BF_FAIL(ctx->error, BF_ERROR_USAGE, "--width must be from %d to %d pixels",
                       LEAST_WIDTH, MOST_WIDTH);
    }
    BF_TRY(ctx->answer != NULL ? draw_summary(ctx, ctx->answer, &f)
                               : make_figure(kind, ctx->models, ctx->count, &f));
    return put_svg_file(&(canvas){out, ctx->arena, ctx->error}, &f,
                        width != 0 ? (double)width : figure_width(&f, USUAL_WIDTH));
}

static bf_status write_text_plot(picture_context *ctx, const figure_kind *kind, FILE *out) {
    (void)kind;
    const terminal screen = {.columns = io_option_count(ctx->options, "columns"),
                             .lines = io_option_count(ctx->options, "lines"),
                             .has_color = io_option_text(ctx->options, "color") != NULL,
                             .has_unicode = io_option_text(ctx->options, "unicode") != NULL};
    figure f = {0};
    if (ctx->models->input_count != 1 || ctx->models->numeric_count != 1) {
        return BF_FAIL(ctx->error, BF_ERROR_DATA,
                       "a text plot needs a model of one input, which is a number or a date");
    }
    BF_TRY(add_fit_chart(ctx->models, &f, NULL, true));
    BF_TRY(context_check_texts(ctx));
    figure_set_ranges(&f);
    return put_text_plot(&(canvas){out, ctx->arena, ctx->error}, f.first, screen);
}

static bf_status write_in_memory(picture_context *ctx, picture_writer write,
                                 const figure_kind *kind, char **result) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = NULL;
    BF_TRY(BF_ASSIGN(out, open_memstream(&text, &size), ctx->error));
    bf_status status = write(ctx, kind, out);
    bool has_failed = ferror(out) != 0;
    if ((fclose(out) != 0 || has_failed || text == NULL) && status == BF_OK) {
        status = BF_FAIL_MEMORY(ctx->error);
    }
    if (status == BF_OK) {
        *result = text;
    } else {
        free(text);
    }
    return status;
}

static bf_status make_picture(const picture_request *request, picture_writer write,
                              const figure_kind *kind, char **result, bf_error *error) {
    bf_arena arena = {0};
    bf_error unwanted; /* the pictures read some of their own errors */
    picture_context ctx = {.arena = &arena, .error = error != NULL ? error : &unwanted};
    locale_t locale = enter_plain_locale();
    bf_status status = context_open(&ctx, request);
    if (status == BF_OK) {
        status = write_in_memory(&ctx, write, kind, result);
    }
    leave_plain_locale(locale);
    context_close(&ctx);
    bf_arena_free(&arena);
    return status;
}

static bool has_every_item(const picture_request *request) {
    bool is_whole = request->models != NULL;
    for (size_t i = 0; is_whole && i < request->count; i++) {
        is_whole =
            request->models[i] != NULL && (request->names == NULL || request->names[i] != NULL);
    }
    return is_whole;
}

bf_status bf_io_report(const bf_model *const *models, const char *const *names, size_t count,
                       const bf_table *data, const bf_io_options *options, char **html,
                       bf_error *error) {
    const picture_request request = {models, names, count, data, options};
    BF_TRY(BF_REQUIRE(has_every_item(&request) && html != NULL, error));
    if (io_option_text(options, "along") != NULL) {
        return BF_FAIL(error, BF_ERROR_USAGE, "--along is for a plot, and not for a report");
    }
    return make_picture(&request, write_report, NULL, html, error);
}

bf_status bf_io_plot(const char *kind, const bf_model *const *models, const char *const *names,
                     size_t count, const bf_table *data, const bf_io_options *options, char **svg,
                     bf_error *error) {
    const picture_request request = {models, names, count, data, options};
    const figure_kind *chosen = NULL;
    BF_TRY(BF_REQUIRE(kind != NULL && has_every_item(&request) && svg != NULL, error));
    BF_TRY(kind_named(kind, &chosen, error));
    return make_picture(&request, write_plot, chosen, svg, error);
}

bf_status bf_io_plot_summary(const bf_summary *summary, const bf_io_options *options, char **svg,
                             bf_error *error) {
    BF_TRY(BF_REQUIRE(summary != NULL && svg != NULL, error));
    bf_arena arena = {0};
    picture_context ctx = {.options = options, .arena = &arena, .error = error, .answer = summary};
    locale_t locale = enter_plain_locale();
    bf_status status = write_in_memory(&ctx, write_plot, NULL, svg);
    leave_plain_locale(locale);
    bf_arena_free(&arena);
    return status;
}

const char *bf_io_plot_kind(size_t index) {
    return kind_at(index) != NULL ? kind_at(index)->name : NULL;
}

bf_status bf_io_text_plot(const bf_model *model, const bf_table *data, const bf_io_options *options,
                          char **text, bf_error *error) {
    const picture_request request = {&model, NULL, 1, data, options};
    BF_TRY(BF_REQUIRE(model != NULL && text != NULL, error));
    return make_picture(&request, write_text_plot, NULL, text, error);
}

bf_status bf_io_save_text(const char *text, const char *path, bf_error *error) {
    BF_TRY(BF_REQUIRE(text != NULL && path != NULL, error));
    bf_atomic_file file = {0};
    int cause = bf_atomic_open(&file, path);
    if (cause == 0) {
        fputs(text, file.stream);
        cause = bf_atomic_commit(&file);
    }
    if (cause != 0) {
        return BF_FAIL_ERRNO(error, cause, "cannot write %s", path);
    }
    return BF_OK;
}
