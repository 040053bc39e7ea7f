/* What the figures of coefficients share. */
#include "io/pictures/figures/figures.h"

bf_status belief_from(const subject *m, const char *source, belief *found) {
    studio *st = m->st;
    size_t count = found->count = bf_model_coefficient_count(m->model);
    BF_TRY(BF_NEW(st->arena, found->center, count, st->error));
    BF_TRY(BF_NEW(st->arena, found->scale, count * count, st->error));
    return bf_model_coefficients_from(m->model, source, found->center, found->scale,
                                      &found->degrees, st->error);
}

bf_status coefficient_names(const subject *m, const char ***names) {
    size_t count = bf_model_coefficient_count(m->model);
    BF_TRY(BF_NEW(m->st->arena, *names, count, m->st->error));
    for (size_t k = 0; k < count; k++) {
        (*names)[k] = bf_model_coefficient_name(m->model, k);
    }
    return BF_OK;
}
