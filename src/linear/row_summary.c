/* Merging and re-centring row summaries. accumulate.c makes them. */
#include "linear/row_summary.h"

#include "common/memory.h"

#include <math.h>
#include <string.h>

/* Double-double matrices of the Gram's size that a whole fit holds at once. */
static const double MATRICES_IN_A_FIT = 20;

bf_status bf_row_summary_empty(const bf_basis *basis, bf_arena *arena, bf_row_summary *summary,
                               bf_error *error) {
    size_t size = basis->term_count + 1;
    BF_TRY(bf_require_memory(2 * MATRICES_IN_A_FIT * pow((double)size, 2), error,
                             "a basis of %zu terms", size - 2));
    *summary = (bf_row_summary){0};
    BF_TRY(BF_NEW(arena, summary->centers, basis->factor_count + 1, error));
    return bf_precise_new(size, size, arena, &summary->gram, error);
}

bf_status bf_row_summary_gram_at(const bf_basis *basis, const bf_row_summary *summary,
                                 const double *centers, bf_arena *scratch, bf_precise *gram,
                                 bf_error *error) {
    size_t target = basis->factor_count;
    bf_precise shift;
    BF_TRY(bf_basis_shift(basis, summary->centers, centers, summary->gram.rows, scratch, &shift,
                          error));
    bf_precise_set(shift, basis->term_count, 0,
                   bf_dd_sum(summary->centers[target], -centers[target]));
    BF_TRY(bf_precise_multiply(shift, summary->gram, scratch, gram, error));
    BF_TRY(bf_precise_transpose(*gram, scratch, gram, error));
    return bf_precise_multiply(shift, *gram, scratch, gram, error);
}

static bf_status center_on_means(const bf_basis *basis, bf_row_summary *summary, bf_arena *scratch,
                                 bf_error *error) {
    double *means = NULL;
    BF_TRY(BF_COPY(scratch, means, summary->centers, basis->factor_count + 1, error));
    for (size_t f = 0; f <= basis->factor_count; f++) {
        size_t column = f < basis->factor_count ? basis->factors[f].own_term : basis->term_count;
        means[f] += column != 0 ? bf_row_summary_moments(summary, column).mean : 0;
    }
    bf_precise gram;
    BF_TRY(bf_row_summary_gram_at(basis, summary, means, scratch, &gram, error));
    memcpy(summary->gram.high, gram.high, gram.rows * gram.rows * sizeof(double));
    memcpy(summary->gram.low, gram.low, gram.rows * gram.rows * sizeof(double));
    memcpy(summary->centers, means, (basis->factor_count + 1) * sizeof(double));
    return BF_OK;
}

static bf_status add_gram(const bf_basis *basis, const bf_row_summary *part,
                          bf_row_summary *summary, bf_arena *scratch, bf_error *error) {
    if (summary->target.count == 0) {
        memcpy(summary->centers, part->centers, (basis->factor_count + 1) * sizeof(double));
    }
    bf_precise gram;
    BF_TRY(bf_row_summary_gram_at(basis, part, summary->centers, scratch, &gram, error));
    bf_simd()->dd_add_scaled(gram.rows * gram.columns, bf_dd_of(1), bf_precise_row(gram, 0, 0),
                             bf_precise_row(summary->gram, 0, 0));
    return center_on_means(basis, summary, scratch, error);
}

bf_status bf_row_summary_merge(const bf_basis *basis, const bf_row_summary *part,
                               bf_row_summary *summary, bf_error *error) {
    bf_arena scratch = {0};
    bf_status status = add_gram(basis, part, summary, &scratch, error);
    bf_arena_free(&scratch);
    summary->log_noise += part->log_noise;
    summary->target = bf_moments_merge(summary->target, part->target);
    summary->hash += part->hash;
    summary->skipped += part->skipped;
    bf_tail_add(&summary->tail, part->tail.count, part->tail.values);
    return status;
}

bf_moments bf_row_summary_moments(const bf_row_summary *summary, size_t column) {
    bf_dd weight = bf_precise_get(summary->gram, 0, 0);
    if (weight.high == 0) {
        return (bf_moments){0};
    }
    bf_dd sum = bf_precise_get(summary->gram, 0, column);
    bf_dd mean = bf_dd_divide(sum, weight);
    bf_dd total = bf_precise_get(summary->gram, column, column);
    double squares = bf_dd_subtract(total, bf_dd_multiply(mean, sum)).high;
    bool is_rounding = squares <= 1e-26 * total.high;
    return (bf_moments){weight.high, mean.high, is_rounding ? 0 : squares};
}
