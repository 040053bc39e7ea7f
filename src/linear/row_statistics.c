/* Merging and re-centring row statistics. accumulate.c makes them. */
#include "linear/row_statistics.h"

#include "common/memory.h"

#include <math.h>
#include <string.h>

/* Double-double matrices of the Gram's size that a whole fit holds at once. */
static const double MATRICES_IN_A_FIT = 20;

bf_status bf_row_statistics_empty(const bf_basis *basis, bool is_weighted, bf_arena *arena,
                                  bf_row_statistics *statistics, bf_error *error) {
    size_t size = basis->term_count + 1;
    BF_TRY(bf_require_memory(2 * MATRICES_IN_A_FIT * pow((double)size, 2), error,
                             "a basis of %zu terms", size - 2));
    *statistics = (bf_row_statistics){0};
    BF_TRY(BF_NEW(arena, statistics->centers, basis->factor_count + 1, error));
    if (is_weighted) {
        BF_TRY(bf_precise_new(size, size, arena, &statistics->counted, error));
    }
    return bf_precise_new(size, size, arena, &statistics->gram, error);
}

/* Sets total = T G T^T, or adds that to it. */
static bf_status transform_gram(bf_precise map, bf_precise gram, bool adds, bf_precise total,
                                bf_arena *scratch, bf_error *error) {
    BF_TRY(bf_precise_multiply(map, gram, scratch, &gram, error));
    BF_TRY(bf_precise_transpose(gram, scratch, &gram, error));
    BF_TRY(bf_precise_multiply(map, gram, scratch, &gram, error));
    if (!adds) {
        bf_precise_zero(total);
    }
    bf_simd()->dd_add_scaled(total.rows * total.columns, bf_dd_of(1), bf_precise_row(gram, 0, 0),
                             bf_precise_row(total, 0, 0));
    return BF_OK;
}

/* Both of the source's matrices: in place, or added to those of other statistics. */
static bf_status transform_grams(bf_precise map, const bf_row_statistics *source,
                                 bf_row_statistics *total, bf_arena *scratch, bf_error *error) {
    BF_TRY(transform_gram(map, source->gram, source != total, total->gram, scratch, error));
    if (total->counted.rows == 0) {
        return BF_OK;
    }
    return transform_gram(map, source->counted, source != total, total->counted, scratch, error);
}

static bf_status shift_grams(const bf_basis *basis, const bf_row_statistics *source,
                             const double *centers, bf_row_statistics *total, bf_error *error) {
    size_t target = basis->factor_count;
    bf_arena scratch = {0};
    bf_precise shift;
    bf_status status =
        bf_basis_shift(basis, source->centers, centers, source->gram.rows, &scratch, &shift, error);
    if (status == BF_OK) {
        bf_precise_set(shift, basis->term_count, 0,
                       bf_dd_sum(source->centers[target], -centers[target]));
        status = transform_grams(shift, source, total, &scratch, error);
    }
    bf_arena_free(&scratch);
    return status;
}

bf_status bf_row_statistics_widen(const bf_basis *basis, const bf_row_statistics *statistics,
                                  const bf_basis *wide, bf_arena *arena, bf_row_statistics *widened,
                                  bf_error *error) {
    bf_row_statistics empty;
    BF_TRY(bf_row_statistics_empty(wide, statistics->counted.rows > 0, arena, &empty, error));
    memcpy(empty.centers, statistics->centers, (basis->factor_count + 1) * sizeof(double));
    *widened = *statistics;
    widened->gram = empty.gram;
    widened->counted = empty.counted;
    widened->centers = empty.centers;
    bf_arena scratch = {0};
    bf_precise map;
    bf_status status = bf_basis_embed(basis, wide, &scratch, &map, error);
    if (status == BF_OK) {
        status = transform_grams(map, statistics, widened, &scratch, error);
    }
    bf_arena_free(&scratch);
    return status;
}

bf_status bf_row_statistics_shift(const bf_basis *basis, const double *centers,
                                  bf_row_statistics *statistics, bf_error *error) {
    BF_TRY(shift_grams(basis, statistics, centers, statistics, error));
    memcpy(statistics->centers, centers, (basis->factor_count + 1) * sizeof(double));
    return BF_OK;
}

/* The mean over two sets of rows of a factor that can be centred, or of the target. It is rounded
 * only once, so that every way of splitting the rows arrives at the same center. */
static double joint_mean(const bf_basis *basis, const bf_row_statistics *const parts[2],
                         size_t index) {
    size_t column =
        index < basis->factor_count ? basis->factors[index].own_term : basis->term_count;
    bf_dd count = {0};
    bf_dd sum = {0};
    for (size_t k = 0; k < 2; k++) {
        bf_precise gram = bf_row_statistics_counted(parts[k]);
        bf_dd own_count = bf_precise_get(gram, 0, 0);
        count = bf_dd_add(count, own_count);
        sum = bf_dd_add(sum, bf_dd_multiply(own_count, bf_dd_of(parts[k]->centers[index])));
        sum = bf_dd_add(sum, bf_precise_get(gram, 0, column));
    }
    return column != 0 ? bf_dd_divide(sum, count).high : 0;
}

/* Both go straight to the joint means: a detour by either's centers would cost digits. */
static bf_status add_grams(const bf_basis *basis, const bf_row_statistics *part,
                           bf_row_statistics *statistics, bf_arena *scratch, bf_error *error) {
    double *means = NULL;
    BF_TRY(BF_NEW(scratch, means, basis->factor_count + 1, error));
    for (size_t f = 0; f <= basis->factor_count; f++) {
        means[f] = joint_mean(basis, (const bf_row_statistics *[]){statistics, part}, f);
    }
    if (statistics->target.count == 0) {
        memcpy(statistics->centers, means, (basis->factor_count + 1) * sizeof(double));
    } else {
        BF_TRY(bf_row_statistics_shift(basis, means, statistics, error));
    }
    return shift_grams(basis, part, means, statistics, error);
}

bf_status bf_row_statistics_merge(const bf_basis *basis, const bf_row_statistics *part,
                                  bf_row_statistics *statistics, bf_error *error) {
    bf_arena scratch = {0};
    bf_status status = add_grams(basis, part, statistics, &scratch, error);
    bf_arena_free(&scratch);
    statistics->log_noise += part->log_noise;
    statistics->target = bf_moments_merge(statistics->target, part->target);
    statistics->hash += part->hash;
    statistics->log_jacobian += part->log_jacobian;
    bf_tail_add(&statistics->tail, part->tail.count, part->tail.values);
    return status;
}

bf_moments bf_row_statistics_moments(const bf_row_statistics *statistics, size_t column) {
    bf_precise gram = bf_row_statistics_counted(statistics);
    bf_dd weight = bf_precise_get(gram, 0, 0);
    if (weight.high == 0) {
        return (bf_moments){0};
    }
    bf_dd sum = bf_precise_get(gram, 0, column);
    bf_dd mean = bf_dd_divide(sum, weight);
    bf_dd total = bf_precise_get(gram, column, column);
    double squares = bf_dd_subtract(total, bf_dd_multiply(mean, sum)).high;
    bool is_rounding = squares <= 1e-26 * total.high;
    return (bf_moments){weight.high, mean.high, is_rounding ? 0 : squares};
}
