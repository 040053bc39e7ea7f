/* Builds row statistics in one parallel pass. */
#include "linear/row_statistics.h"

#include "base/threads.h"
#include "linear/shortcut.h"

#include <math.h>
#include <string.h>

/* One thread's part. A column of the design is high + low, and its Gram matrix is high^T high in
 * double-double plus the small cross terms, for which doubles are enough. */
typedef struct {
    bf_row_statistics total;
    /* The rows since the centers last moved, with only the upper triangles. */
    bf_row_statistics recent;
    bf_matrix crosses[2]; /* high^T low, for `gram` and for `counted` */
    bf_shortcut shortcut; /* for `gram` */
    bf_range *seen;       /* by factor */
    bf_matrix high;
    bf_matrix low;
    bool *has_low;
    double *norms;
} part;

typedef struct {
    const bf_basis *basis;
    bf_level_terms apart;
    bf_basis rest; /* the terms of the design: those that are not set apart */
    double common_noise;
    bool *is_multiplied; /* by factor: it can be centred, and is in a power or a product */
    part *parts;
} accumulator;

static bf_range factor_range(const bf_factor *factor, const bf_block *block) {
    double values[BF_BLOCK_ROWS] = {0};
    bf_factor_values(factor, block->inputs, values);
    return bf_range_of(block->inputs.rows, values);
}

/* A round number near the values, or 0 if they are within `reach` widths of it. Values that are
 * four widths out subtract it exactly, so plain columns never need low parts. */
static double round_center(bf_range r, double reach) {
    if (r.high == r.low) {
        return r.low;
    }
    double middle = r.low / 2 + r.high / 2;
    double grid = ldexp(1, ilogb(r.high - r.low) - 4);
    return fabs(middle) <= reach * (r.high - r.low) || grid == 0 ? 0 : grid * round(middle / grid);
}

static void target_values(const bf_block *block, double *values) {
    for (size_t i = 0; i < block->inputs.rows; i++) {
        values[i] = block->values[BF_TARGET][i] - block->values[BF_OFFSET][i];
    }
}

static void choose_centers(const accumulator *a, const bf_block *block, double *centers) {
    const bf_basis *basis = a->basis;
    for (size_t f = 0; f < basis->factor_count; f++) {
        if (basis->factors[f].own_term != 0) {
            centers[f] =
                round_center(factor_range(&basis->factors[f], block), a->is_multiplied[f] ? 0 : 4);
        }
    }
    double values[BF_BLOCK_ROWS] = {0};
    target_values(block, values);
    centers[basis->factor_count] = round_center(bf_range_of(block->inputs.rows, values), 4);
}

/* Powers around a center at the edge of the range lose digits when they move to the middle. In
 * sorted rows this comes about each time that the range has doubled. */
static bool has_outgrown_centers(const accumulator *a, const bf_block *block, part *p) {
    bool is_first = p->total.target.count + p->recent.target.count == 0;
    bool outgrown = is_first;
    for (size_t f = 0; f < a->basis->factor_count; f++) {
        if (a->is_multiplied[f]) {
            bf_range r = factor_range(&a->basis->factors[f], block);
            bf_range *seen = &p->seen[f];
            *seen = is_first ? r : bf_range_merge(*seen, r);
            double center = p->recent.centers[f];
            outgrown |= fmax(r.high - center, center - r.low) > 0.6 * (seen->high - seen->low);
        }
    }
    return outgrown;
}

static void complete(bf_precise gram, bf_matrix cross) {
    for (size_t i = 0; i < gram.columns; i++) {
        for (size_t j = i; j < gram.columns; j++) {
            bf_precise_add(gram, i, j, bf_dd_of(*bf_at(cross, i, j) + *bf_at(cross, j, i)));
            bf_precise_set(gram, j, i, bf_precise_get(gram, i, j));
        }
    }
    bf_matrix_zero(cross);
}

/* Moves the recent rows to a total. */
static bf_status flush(const bf_basis *basis, part *p, bf_row_statistics *total, bf_error *error) {
    bf_row_statistics *recent = &p->recent;
    if (recent->target.count == 0) {
        return BF_OK;
    }
    complete(recent->gram, p->crosses[0]);
    complete(recent->counted, p->crosses[1]);
    BF_TRY(bf_row_statistics_merge(basis, recent, total, error));
    bf_shortcut_reset(&p->shortcut);
    bf_precise_zero(recent->gram);
    bf_precise_zero(bf_row_statistics_counted(recent));
    *recent = (bf_row_statistics){.gram = recent->gram,
                                  .counted = recent->counted,
                                  .apart = recent->apart,
                                  .centers = recent->centers};
    return BF_OK;
}

static bf_dd_row design_column(const part *p, size_t column) {
    return (bf_dd_row){bf_at(p->high, 0, column), bf_at(p->low, 0, column)};
}

static void fill_design(const accumulator *a, const bf_block *block, part *p) {
    size_t rows = block->inputs.rows;
    size_t terms = a->rest.term_count;
    for (size_t t = 0; t < terms; t++) {
        p->has_low[t] =
            bf_term_values(&a->rest, t, p->recent.centers, block->inputs, design_column(p, t));
    }
    bf_dd_row target = design_column(p, terms);
    target_values(block, target.high);
    bf_moments moments = bf_moments_of(rows, target.high, block->values[BF_COUNT]);
    p->recent.target = bf_moments_merge(p->recent.target, moments);
    p->has_low[terms] =
        bf_simd()->dd_shift(rows, target.high, p->recent.centers[a->basis->factor_count], target);
}

static void weigh_design(size_t rows, double *roots, part *p) {
    double zeros[BF_BLOCK_ROWS] = {0};
    for (size_t j = 0; j < p->high.columns; j++) {
        if (!p->has_low[j]) {
            memset(design_column(p, j).low, 0, rows * sizeof(double));
        }
        bf_simd()->dd_multiply(rows, (bf_dd_row){roots, zeros}, design_column(p, j));
        p->has_low[j] = true;
    }
}

static void add_cross_terms(size_t rows, const part *p, bf_matrix cross) {
    size_t width = p->high.columns;
    for (size_t start = 0, end = 0; start < width; start = end + 1) {
        end = start;
        while (end < width && p->has_low[end]) {
            end++;
        }
        if (end > start) {
            bf_multiply(1, bf_rows_of(p->high, 0, rows), BF_TRANSPOSED,
                        bf_part(p->low, 0, start, rows, end - start), BF_PLAIN, 1,
                        bf_columns(cross, start, end - start));
        }
    }
}

static bf_dd design_entry(const part *p, size_t i, size_t j) {
    return (bf_dd){*bf_at(p->high, i, j), p->has_low[j] ? *bf_at(p->low, i, j) : 0};
}

/* Adds each row to its level's sums. The design's first column is the root of the row's weight. */
static void add_level_sums(const accumulator *a, const bf_block *block, const part *p,
                           bf_precise gram) {
    const bf_factor *factor = &a->basis->factors[bf_level_factor(a->basis, a->apart)];
    for (size_t i = 0; i < block->inputs.rows; i++) {
        size_t row = gram.columns + (size_t)*bf_at(block->inputs, i, *factor->columns);
        for (size_t j = 0; row < gram.rows && j < gram.columns; j++) {
            bf_precise_add(gram, row, j,
                           bf_dd_multiply(design_entry(p, i, 0), design_entry(p, i, j)));
        }
    }
}

/* Without a shortcut, every block gets all its digits. So it does with levels set apart, since the
 * shortcut cannot tell how much of each column they explain. */
static bf_status add_design(const accumulator *a, const bf_block *block, part *p, bf_precise gram,
                            bf_matrix cross, bf_shortcut *shortcut, bf_error *error) {
    const bf_basis *basis = &a->rest;
    const bf_simd_loops *simd = bf_simd();
    size_t rows = block->inputs.rows;
    size_t padded = bf_round_up(rows, BF_PAD);
    bf_matrix_zero(bf_rows_of(p->high, rows, padded - rows));
    for (size_t j = 0; j < p->high.columns; j++) {
        const double *column = bf_at(p->high, 0, j);
        p->norms[j] = sqrt(simd->dot(padded, column, column));
        if (!(p->norms[j] < 1e140)) {
            return BF_FAIL(error, BF_ERROR_DATA, "%s is too large to square, at or after %s %zu",
                           j < basis->term_count ? basis->terms[j].name : "the target",
                           block->place_word, block->places[0]);
        }
    }
    if (a->apart.levels > 0) {
        add_level_sums(a, block, p, gram);
    } else if (shortcut != NULL && bf_shortcut_allows(shortcut, gram, rows, p->norms)) {
        simd->add_plain_gram(padded, p->high.columns, p->high.data, p->high.stride,
                             bf_precise_row(gram, 0, 0));
        return BF_OK;
    }
    simd->dd_add_gram(padded, p->high.columns, p->high.data, p->high.stride, p->norms,
                      bf_precise_row(gram, 0, 0));
    add_cross_terms(rows, p, cross);
    return BF_OK;
}

static void weigh_by_counts(const bf_block *block, part *p) {
    const double *counts = block->values[BF_COUNT];
    bf_range r = bf_range_of(block->inputs.rows, counts);
    if (r.low != 1 || r.high != 1) {
        double roots[BF_BLOCK_ROWS];
        for (size_t i = 0; i < block->inputs.rows; i++) {
            roots[i] = sqrt(counts[i]);
        }
        weigh_design(block->inputs.rows, roots, p);
    }
}

static bf_status weigh_by_noise(double common_noise, const bf_block *block, part *p,
                                bf_error *error) {
    double roots[BF_BLOCK_ROWS];
    for (size_t i = 0; i < block->inputs.rows; i++) {
        double noise = hypot(common_noise, block->values[BF_NOISE][i]);
        if (noise == 0) {
            return BF_FAIL(error, BF_ERROR_DATA,
                           "%s %zu has a noise sd of 0, which a linear model cannot weigh; give "
                           "--noise a small value",
                           block->place_word, block->places[i]);
        }
        roots[i] = 1 / noise;
        p->recent.log_noise += block->values[BF_COUNT][i] * log(noise);
    }
    weigh_design(block->inputs.rows, roots, p);
    return BF_OK;
}

static bf_status add_block(void *context, const bf_block *block, size_t worker, bf_error *error) {
    const accumulator *a = context;
    part *p = &a->parts[worker];
    BF_TRY(bf_basis_check_domain(a->basis, block, error));
    if (has_outgrown_centers(a, block, p)) {
        BF_TRY(flush(a->basis, p, &p->total, error));
        choose_centers(a, block, p->recent.centers);
    }
    p->recent.hash += bf_target_hash(block);
    p->recent.log_jacobian += block->log_jacobian;
    size_t time = bf_time_input(a->basis->inputs);
    if (time != SIZE_MAX) {
        bf_tail_add(&p->recent.tail, block->inputs.rows, bf_at(block->inputs, 0, time));
    }
    fill_design(a, block, p);
    weigh_by_counts(block, p);
    if (!isnan(a->common_noise)) {
        BF_TRY(add_design(a, block, p, p->recent.counted, p->crosses[1], NULL, error));
        BF_TRY(weigh_by_noise(a->common_noise, block, p, error));
    }
    return add_design(a, block, p, p->recent.gram, p->crosses[0], &p->shortcut, error);
}

static bf_status new_part(const accumulator *a, size_t rows, bf_arena *scratch, part *p,
                          bf_error *error) {
    size_t width = a->rest.term_count + 1;
    bool is_weighted = !isnan(a->common_noise);
    BF_TRY(bf_row_statistics_empty(a->basis, is_weighted, scratch, &p->total, error));
    BF_TRY(bf_row_statistics_empty(a->basis, is_weighted, scratch, &p->recent, error));
    BF_TRY(bf_matrix_new(width, width, scratch, &p->crosses[0], error));
    BF_TRY(bf_matrix_new(width, is_weighted ? width : 0, scratch, &p->crosses[1], error));
    BF_TRY(bf_shortcut_new(width, scratch, &p->shortcut, error));
    BF_TRY(BF_NEW(scratch, p->seen, a->basis->factor_count, error));
    BF_TRY(bf_matrix_new(rows, width, scratch, &p->high, error));
    BF_TRY(bf_matrix_new(rows, width, scratch, &p->low, error));
    BF_TRY(BF_NEW(scratch, p->has_low, width, error));
    return BF_NEW(scratch, p->norms, width, error);
}

static void find_multiplied_factors(const bf_basis *basis, bool *is_multiplied) {
    for (size_t t = 1; t < basis->term_count; t++) {
        for (size_t k = 0; k < basis->terms[t].count; k++) {
            size_t f = basis->terms[t].powers[k].factor;
            is_multiplied[f] |= basis->factors[f].own_term != 0 && basis->factors[f].own_term != t;
        }
    }
}

/* Each worker holds several matrices of the Gram's size, so a wide basis gets fewer. */
static size_t workers_for(const bf_basis *basis, double rows) {
    double entries = pow((double)basis->term_count, 2);
    return bf_min((size_t)bf_threads_for(rows * (entries + 100)), 2 + (size_t)(2e7 / entries));
}

static bf_status accumulate(accumulator *a, bf_rows *rows, bf_row_statistics *statistics,
                            bf_arena *scratch, bf_error *error) {
    const bf_basis *basis = a->basis;
    double expected = bf_rows_expected(rows);
    BF_TRY(bf_basis_without_levels(basis, a->apart, scratch, &a->rest, error));
    bf_pass pass = {.visit = add_block,
                    .context = a,
                    .workers = workers_for(&a->rest, expected),
                    .block_rows = bf_round_up((size_t)fmin(expected + 1, BF_BLOCK_ROWS), BF_PAD)};
    BF_TRY(BF_NEW(scratch, a->is_multiplied, basis->factor_count, error));
    find_multiplied_factors(basis, a->is_multiplied);
    BF_TRY(BF_NEW(scratch, a->parts, pass.workers, error));
    for (size_t w = 0; w < pass.workers; w++) {
        BF_TRY(new_part(a, pass.block_rows, scratch, &a->parts[w], error));
    }
    BF_TRY(bf_rows_scan(rows, &pass, error));
    for (part *p = a->parts; p < a->parts + pass.workers; p++) {
        if (p->total.target.count > 0) {
            BF_TRY(bf_row_statistics_merge(basis, &p->total, statistics, error));
        }
        BF_TRY(flush(basis, p, statistics, error));
    }
    double size =
        hypot(statistics->target.mean, sqrt(statistics->target.squares / statistics->target.count));
    if (size > 0 && size < 1 / BF_LARGEST_VALUE) {
        return BF_FAIL(error, BF_ERROR_DATA,
                       "the target is too small (around %.0e); change its units", size);
    }
    return BF_OK;
}

bf_status bf_row_statistics_add_rows(const bf_basis *basis, bf_rows *rows, double common_noise,
                                     bf_row_statistics *statistics, bf_error *error) {
    accumulator a = {.basis = basis, .apart = statistics->apart, .common_noise = common_noise};
    bf_arena scratch = {0};
    bf_status status = accumulate(&a, rows, statistics, &scratch, error);
    bf_arena_free(&scratch);
    return status;
}
