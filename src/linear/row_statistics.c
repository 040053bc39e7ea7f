/* Merging and re-centring row statistics. accumulate.c makes them. */
#include "linear/row_statistics.h"

#include "common/memory.h"

#include <math.h>
#include <string.h>

/* Double-double matrices of the Gram's size that a whole fit holds at once. */
static const double MATRICES_IN_A_FIT = 20;

/* Gives the statistics Gram matrices of zeros, for the levels that they set apart. */
static bf_status new_grams(const bf_basis *basis, bool is_weighted, bf_arena *arena,
                           bf_row_statistics *statistics, bf_error *error) {
    size_t size = basis->term_count + 1 - statistics->apart.count;
    size_t rows = size + statistics->apart.levels;
    BF_TRY(bf_require_memory(2 * MATRICES_IN_A_FIT * (double)rows * (double)size, error,
                             "a basis of %zu terms", basis->term_count - 1));
    if (is_weighted) {
        BF_TRY(bf_precise_new(rows, size, arena, &statistics->counted, error));
    }
    return bf_precise_new(rows, size, arena, &statistics->gram, error);
}

bf_status bf_row_statistics_empty(const bf_basis *basis, bool is_weighted, bf_arena *arena,
                                  bf_row_statistics *statistics, bf_error *error) {
    *statistics = (bf_row_statistics){.apart = bf_basis_many_levels(basis)};
    BF_TRY(BF_NEW(arena, statistics->centers, basis->factor_count + 1, error));
    return new_grams(basis, is_weighted, arena, statistics, error);
}

/* Returns the entry of the whole Gram matrix for any two terms, or the target. */
static bf_dd entry_of(bf_precise gram, bf_level_terms apart, size_t i, size_t j) {
    if (bf_is_among_levels(apart, j)) {
        if (bf_is_among_levels(apart, i)) {
            return i == j ? entry_of(gram, apart, i, 0) : bf_dd_of(0);
        }
        return entry_of(gram, apart, j, i);
    }
    size_t row = bf_is_among_levels(apart, i) ? gram.columns + 1 + i - apart.first
                                              : bf_index_without_levels(apart, i);
    return bf_precise_get(gram, row, bf_index_without_levels(apart, j));
}

static void regroup_gram(bf_precise old, bf_level_terms old_apart, bf_level_terms apart,
                         bf_precise gram) {
    for (size_t j = 0; j < gram.columns; j++) {
        size_t term = bf_index_with_levels(apart, j);
        for (size_t i = 0; i < gram.columns; i++) {
            bf_precise_set(gram, j, i,
                           entry_of(old, old_apart, term, bf_index_with_levels(apart, i)));
        }
        bf_dd left = entry_of(old, old_apart, 0, term);
        for (size_t level = apart.levels; level-- > 0;) {
            bf_dd sum = level > 0 ? entry_of(old, old_apart, apart.first + level - 1, term) : left;
            bf_precise_set(gram, gram.columns + level, j, sum);
            left = bf_dd_subtract(left, sum);
        }
    }
}

bf_status bf_row_statistics_regroup(const bf_basis *basis, const bf_row_statistics *statistics,
                                    bf_level_terms apart, bf_arena *arena,
                                    bf_row_statistics *regrouped, bf_error *error) {
    const bf_row_statistics old = *statistics;
    bf_row_statistics made = old;
    if (apart.shape != old.apart.shape) {
        made.apart = apart;
        BF_TRY(new_grams(basis, old.counted.rows > 0, arena, &made, error));
        regroup_gram(old.gram, old.apart, apart, made.gram);
        regroup_gram(old.counted, old.apart, apart, made.counted);
    }
    *regrouped = made;
    return BF_OK;
}

/* A linear map T of the terms that are not set apart and the target, and where the levels go. */
typedef struct {
    bf_precise map;
    size_t *levels; /* NULL if they keep their numbers */
} transform;

/* Sets total = T G T^T, or adds that to it. */
static bf_status transform_gram(transform t, bf_precise gram, bool adds, bf_precise total,
                                bf_arena *scratch, bf_error *error) {
    size_t size = gram.columns;
    bf_precise square;
    if (gram.rows > size) {
        BF_TRY(bf_precise_transpose(gram, scratch, &gram, error));
    }
    BF_TRY(bf_precise_multiply(t.map, gram, scratch, &gram, error));
    BF_TRY(bf_precise_transpose(gram, scratch, &gram, error));
    BF_TRY(bf_precise_multiply(t.map, gram, scratch, &square, error));
    if (!adds) {
        bf_precise_zero(total);
    }
    const bf_simd_loops *simd = bf_simd();
    simd->dd_add_scaled(square.rows * square.columns, bf_dd_of(1), bf_precise_row(square, 0, 0),
                        bf_precise_row(total, 0, 0));
    for (size_t level = 0; size + level < gram.rows; level++) {
        size_t row = total.columns + (t.levels != NULL ? t.levels[level] : level);
        simd->dd_add_scaled(total.columns, bf_dd_of(1), bf_precise_row(gram, size + level, 0),
                            bf_precise_row(total, row, 0));
    }
    return BF_OK;
}

/* Both of the source's matrices: in place, or added to those of other statistics. */
static bf_status transform_grams(transform t, const bf_row_statistics *source,
                                 bf_row_statistics *total, bf_arena *scratch, bf_error *error) {
    BF_TRY(transform_gram(t, source->gram, source != total, total->gram, scratch, error));
    if (total->counted.rows == 0) {
        return BF_OK;
    }
    return transform_gram(t, source->counted, source != total, total->counted, scratch, error);
}

static bf_status shift_in(const bf_basis *basis, const bf_row_statistics *source,
                          const double *centers, bf_row_statistics *total, bf_arena *scratch,
                          bf_error *error) {
    size_t target = basis->factor_count;
    bf_basis rest;
    transform t = {0};
    BF_TRY(bf_basis_without_levels(basis, source->apart, scratch, &rest, error));
    BF_TRY(bf_basis_shift(&rest, source->centers, centers, rest.term_count + 1, scratch, &t.map,
                          error));
    bf_precise_set(t.map, rest.term_count, 0, bf_dd_sum(source->centers[target], -centers[target]));
    return transform_grams(t, source, total, scratch, error);
}

static bf_status shift_grams(const bf_basis *basis, const bf_row_statistics *source,
                             const double *centers, bf_row_statistics *total, bf_error *error) {
    bf_arena scratch = {0};
    bf_status status = shift_in(basis, source, centers, total, &scratch, error);
    bf_arena_free(&scratch);
    return status;
}

static bf_status widen_grams(const bf_basis *basis, const bf_row_statistics *statistics,
                             const bf_basis *wide, bf_row_statistics *widened, bf_arena *scratch,
                             bf_error *error) {
    bf_level_terms apart = bf_basis_level_terms(basis, widened->apart.shape);
    bf_row_statistics narrow;
    bf_basis rests[2];
    transform t;
    BF_TRY(bf_row_statistics_regroup(basis, statistics, apart, scratch, &narrow, error));
    BF_TRY(bf_basis_without_levels(basis, apart, scratch, &rests[0], error));
    BF_TRY(bf_basis_without_levels(wide, widened->apart, scratch, &rests[1], error));
    BF_TRY(bf_basis_embed(&rests[0], &rests[1], scratch, &t.map, error));
    BF_TRY(BF_NEW(scratch, t.levels, apart.levels, error));
    for (size_t level = 0; level < apart.levels; level++) {
        size_t factor = bf_level_factor(basis, apart);
        t.levels[level] = bf_find_level(bf_factor_input(wide, factor),
                                        bf_factor_input(basis, factor)->levels.items[level]);
    }
    return transform_grams(t, &narrow, widened, scratch, error);
}

bf_status bf_row_statistics_widen(const bf_basis *basis, const bf_row_statistics *statistics,
                                  const bf_basis *wide, bf_arena *arena, bf_row_statistics *widened,
                                  bf_error *error) {
    *widened = *statistics;
    widened->apart = bf_basis_many_levels(wide);
    BF_TRY(BF_COPY(arena, widened->centers, statistics->centers, basis->factor_count + 1, error));
    BF_TRY(new_grams(wide, statistics->counted.rows > 0, arena, widened, error));
    bf_arena scratch = {0};
    bf_status status = widen_grams(basis, statistics, wide, widened, &scratch, error);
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
        sum = bf_dd_add(sum, entry_of(gram, parts[k]->apart, 0, column));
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
    bf_dd sum = entry_of(gram, statistics->apart, 0, column);
    bf_dd mean = bf_dd_divide(sum, weight);
    bf_dd total = entry_of(gram, statistics->apart, column, column);
    double squares = bf_dd_subtract(total, bf_dd_multiply(mean, sum)).high;
    bool is_rounding = squares <= 1e-26 * total.high;
    return (bf_moments){weight.high, mean.high, is_rounding ? 0 : squares};
}
