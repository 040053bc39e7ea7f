#include "io/pictures/context.h"

static bf_status open_view(model_view *m) {
    picture_context *ctx = m->ctx;
    if (bf_model_column(m->model, "target") == NULL) {
        return BF_FAIL(ctx->error, BF_ERROR_DATA, "%s is a prior, which has no rows to draw",
                       m->name);
    }
    if (bf_model_level_count(m->model) > 0) {
        return BF_FAIL(ctx->error, BF_ERROR_USAGE,
                       "a picture needs one model, and %s has one for each '%.80s'; choose a level "
                       "with --only",
                       m->name, bf_model_column(m->model, "by"));
    }
    /* A linear model with groups has a kernel and keeps its rows, so it is drawn as a GP is. */
    m->is_gp = model_option_is(m, "model", "gp") || bf_model_group(m->model, 0) != NULL;
    m->input_count = bf_model_input_count(m->model);
    BF_TRY(bf_model_summary(m->model, ctx->model_options, &m->summary, ctx->error));
    view_target(m);
    return BF_OK;
}

/* Models that cannot be compared can still be drawn. */
static bf_status compare(picture_context *ctx, const bf_model *const *models) {
    const char **names = NULL;
    BF_TRY(BF_NEW(ctx->arena, names, ctx->count, ctx->error));
    for (size_t i = 0; i < ctx->count; i++) {
        names[i] = ctx->models[i].name;
    }
    bf_status status =
        bf_compare(models, names, ctx->count, ctx->model_options, &ctx->comparison, ctx->error);
    if (status == BF_ERROR_DATA) {
        ctx->why_no_comparison = *ctx->error;
        return BF_OK;
    }
    return status;
}

static bf_status check_request(const picture_request *request, bf_error *error) {
    if (request->count == 0) {
        return BF_FAIL(error, BF_ERROR_USAGE, "a picture needs at least one model");
    }
    if (bf_table_is_stream(request->data)) {
        return BF_FAIL(error, BF_ERROR_USAGE,
                       "a picture needs its rows in memory, and not as a stream; "
                       "bf_io_reader_read_for_models reads them");
    }
    return io_options_check_step(request->options, error);
}

bf_status context_open(picture_context *ctx, const picture_request *request) {
    size_t count = request->count;
    ctx->options = request->options;
    BF_TRY(check_request(request, ctx->error));
    BF_TRY(bf_options_new(&ctx->model_options, ctx->error));
    BF_TRY(io_options_pass_on(ctx->options, ctx->model_options, ctx->error));
    BF_TRY(BF_NEW(ctx->arena, ctx->models, count, ctx->error));
    ctx->count = count;
    for (size_t i = 0; i < count; i++) {
        const char *name = request->names != NULL ? request->names[i]
                           : count == 1           ? "model"
                                                  : format_text(ctx, "model_%zu", i + 1);
        ctx->models[i] = (model_view){.ctx = ctx, .model = request->models[i], .name = name};
        BF_TRY(open_view(&ctx->models[i]));
    }
    ctx->probability = bf_summary_number(ctx->models->summary, "level");
    if (count > 1) {
        BF_TRY(compare(ctx, request->models));
    }
    for (model_view *m = ctx->models; m < ctx->models + count; m++) {
        BF_TRY(take_rows(m, request->data));
        BF_TRY(mark_outliers(m));
        BF_TRY(view_inputs(m));
    }
    return BF_OK;
}

void context_close(picture_context *ctx) {
    for (size_t i = 0; i < ctx->count; i++) {
        bf_summary_free(ctx->models[i].summary);
    }
    bf_summary_free(ctx->comparison);
    bf_options_free(ctx->model_options);
}

bf_status context_check_texts(const picture_context *ctx) {
    return ctx->lost_text ? BF_FAIL_MEMORY(ctx->error) : BF_OK;
}
