/* What the figures of coefficients share. */
#include "io/pictures/figures/figures.h"

bf_status distribution_from(const model_view *m, const char *source,
                            coefficient_distribution *found) {
    picture_context *ctx = m->ctx;
    size_t count = found->count = bf_model_coefficient_count(m->model);
    BF_TRY(BF_NEW(ctx->arena, found->center, count, ctx->error));
    BF_TRY(BF_NEW(ctx->arena, found->scale_matrix, count * count, ctx->error));
    return bf_model_coefficients_from(m->model, source, found->center, found->scale_matrix,
                                      &found->degrees, ctx->error);
}

bf_status coefficient_names(const model_view *m, const char ***names) {
    size_t count = bf_model_coefficient_count(m->model);
    BF_TRY(BF_NEW(m->ctx->arena, *names, count, m->ctx->error));
    for (size_t k = 0; k < count; k++) {
        (*names)[k] = bf_model_coefficient_name(m->model, k);
    }
    return BF_OK;
}
