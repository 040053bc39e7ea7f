/* Builds a row summary in one parallel pass. */
#include "linear/row_summary.h"

#include "base/threads.h"

#include <math.h>
#include <string.h>

/* One thread's part. A column of the design is high + low, and the Gram matrix is high^T high in
 * double-double plus the small cross terms, for which doubles are enough. */
typedef struct {
    bf_row_summary summary; /* only the upper triangle of its Gram matrix */
    bf_matrix high;
    bf_matrix low;
    bf_matrix cross; /* high^T low */
    bool *has_low;
    double *norms;
} part;

typedef struct {
    const bf_basis *basis;
    double common_noise;
    double *centers;
    part *parts;
} accumulator;

/* A round number near the values, or 0 if they are within some `reach` ranges of it. Values that
 * are further out subtract it exactly, so plain columns never need low parts. */
static double round_center(size_t count, const double *values, double reach) {
    double low = values[0];
    double high = values[0];
    for (size_t i = 1; i < count; i++) {
        low = fmin(low, values[i]);
        high = fmax(high, values[i]);
    }
    if (!(high > low) || isinf(high - low)) {
        return isfinite(low) ? low : 0;
    }
    double middle = low / 2 + high / 2;
    double grid = ldexp(1, ilogb(high - low) - 3);
    return fabs(middle) <= reach * (high - low) ? 0 : grid * round(middle / grid);
}

static bool is_only_linear(const bf_basis *basis, size_t factor) {
    for (size_t t = 1; t < basis->term_count; t++) {
        for (size_t k = 0; k < basis->terms[t].count; k++) {
            if (basis->terms[t].powers[k].factor == factor &&
                t != basis->factors[factor].own_term) {
                return false;
            }
        }
    }
    return true;
}

static void target_values(const bf_block *block, double *values) {
    for (size_t i = 0; i < block->inputs.rows; i++) {
        values[i] = block->values[BF_TARGET][i] - block->values[BF_OFFSET][i];
    }
}

static void choose_centers(void *context, const bf_block *block) {
    accumulator *a = context;
    const bf_basis *basis = a->basis;
    double values[BF_BLOCK_ROWS] = {0};
    for (size_t f = 0; f < basis->factor_count; f++) {
        if (basis->factors[f].own_term != 0) {
            bf_factor_values(&basis->factors[f], block->inputs, values);
            a->centers[f] =
                round_center(block->inputs.rows, values, is_only_linear(basis, f) ? 4 : 0);
        }
    }
    target_values(block, values);
    a->centers[basis->factor_count] = round_center(block->inputs.rows, values, 4);
}

/* The square roots of the rows' weights. `is_needed` is false if they are all 1. */
static bf_status row_weights(const accumulator *a, const bf_block *block, part *p, double *roots,
                             bool *is_needed, bf_error *error) {
    const double *counts = block->values[BF_COUNT];
    *is_needed = !isnan(a->common_noise);
    for (size_t i = 0; i < block->inputs.rows; i++) {
        *is_needed |= counts[i] != 1;
    }
    for (size_t i = 0; *is_needed && i < block->inputs.rows; i++) {
        roots[i] = sqrt(counts[i]);
        if (isnan(a->common_noise)) {
            continue;
        }
        double noise = hypot(a->common_noise, block->values[BF_NOISE][i]);
        if (noise == 0) {
            return BF_FAIL(error, BF_ERROR_DATA,
                           "%s %zu has a noise sd of 0, which a linear model cannot weigh; give "
                           "--noise a small value",
                           block->place_word, block->places[i]);
        }
        roots[i] /= noise;
        p->summary.log_noise += counts[i] * log(noise);
    }
    return BF_OK;
}

static bf_dd_row design_column(const part *p, size_t column) {
    return (bf_dd_row){bf_at(p->high, 0, column), bf_at(p->low, 0, column)};
}

static void fill_design(const accumulator *a, const bf_block *block, part *p) {
    size_t rows = block->inputs.rows;
    size_t terms = a->basis->term_count;
    for (size_t t = 0; t < terms; t++) {
        p->has_low[t] = bf_term_values(a->basis, t, a->centers, block->inputs, design_column(p, t));
    }
    bf_dd_row target = design_column(p, terms);
    target_values(block, target.high);
    bf_moments moments = bf_moments_of(rows, target.high, block->values[BF_COUNT]);
    p->summary.target = bf_moments_merge(p->summary.target, moments);
    p->has_low[terms] =
        bf_simd()->dd_shift(rows, target.high, a->centers[a->basis->factor_count], target);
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

static void add_cross_terms(size_t rows, part *p) {
    size_t width = p->high.columns;
    for (size_t start = 0, end = 0; start < width; start = end + 1) {
        end = start;
        while (end < width && p->has_low[end]) {
            end++;
        }
        if (end > start) {
            bf_multiply(1, bf_rows_of(p->high, 0, rows), BF_TRANSPOSED,
                        bf_part(p->low, 0, start, rows, end - start), BF_PLAIN, 1,
                        bf_columns(p->cross, start, end - start));
        }
    }
}

static bf_status add_design(const bf_basis *basis, const bf_block *block, part *p,
                            bf_error *error) {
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
    simd->dd_add_gram(padded, p->high.columns, p->high.data, p->high.stride, p->norms,
                      bf_precise_row(p->summary.gram, 0, 0));
    add_cross_terms(rows, p);
    return BF_OK;
}

static bf_status add_block(void *context, const bf_block *block, size_t worker, bf_error *error) {
    const accumulator *a = context;
    part *p = &a->parts[worker];
    double roots[BF_BLOCK_ROWS];
    bool is_weighted = false;
    BF_TRY(bf_basis_check_domain(a->basis, block, error));
    BF_TRY(row_weights(a, block, p, roots, &is_weighted, error));
    fill_design(a, block, p);
    if (is_weighted) {
        weigh_design(block->inputs.rows, roots, p);
    }
    p->summary.hash += bf_target_hash(block);
    if (block->inputs.columns == 1) {
        bf_tail_add(&p->summary.tail, block->inputs.rows, block->inputs.data);
    }
    return add_design(a->basis, block, p, error);
}

static bf_status new_part(const bf_basis *basis, size_t rows, bf_arena *scratch, part *p,
                          bf_error *error) {
    size_t width = basis->term_count + 1;
    BF_TRY(bf_row_summary_empty(basis, scratch, &p->summary, error));
    BF_TRY(bf_matrix_new(rows, width, scratch, &p->high, error));
    BF_TRY(bf_matrix_new(rows, width, scratch, &p->low, error));
    BF_TRY(bf_matrix_new(width, width, scratch, &p->cross, error));
    BF_TRY(BF_NEW(scratch, p->has_low, width, error));
    return BF_NEW(scratch, p->norms, width, error);
}

/* Makes the part's summary whole and symmetric. */
static void complete(part *p, double *centers) {
    bf_precise gram = p->summary.gram;
    for (size_t i = 0; i < gram.rows; i++) {
        for (size_t j = i; j < gram.rows; j++) {
            bf_precise_add(gram, i, j, bf_dd_of(*bf_at(p->cross, i, j) + *bf_at(p->cross, j, i)));
            bf_precise_set(gram, j, i, bf_precise_get(gram, i, j));
        }
    }
    p->summary.centers = centers;
}

static bf_status accumulate(accumulator *a, bf_rows *rows, bf_row_summary *summary,
                            bf_arena *scratch, bf_error *error) {
    const bf_basis *basis = a->basis;
    double expected = bf_rows_expected(rows);
    double work = expected * (pow((double)basis->term_count, 2) + 100);
    bf_pass pass = {.visit = add_block,
                    .prepare = choose_centers,
                    .context = a,
                    .workers = (size_t)bf_threads_for(work),
                    .block_rows = bf_round_up((size_t)fmin(expected + 1, BF_BLOCK_ROWS), BF_PAD)};
    BF_TRY(BF_NEW(scratch, a->centers, basis->factor_count + 1, error));
    BF_TRY(BF_NEW(scratch, a->parts, pass.workers, error));
    for (size_t w = 0; w < pass.workers; w++) {
        BF_TRY(new_part(basis, pass.block_rows, scratch, &a->parts[w], error));
    }
    BF_TRY(bf_rows_scan(rows, &pass, error));
    for (size_t w = 0; w < pass.workers; w++) {
        if (a->parts[w].summary.target.count > 0) {
            complete(&a->parts[w], a->centers);
            BF_TRY(bf_row_summary_merge(basis, &a->parts[w].summary, summary, error));
        }
    }
    summary->skipped = (double)rows->skipped;
    return BF_OK;
}

bf_status bf_row_summary_of(const bf_basis *basis, bf_rows *rows, double common_noise,
                            bf_arena *arena, bf_row_summary *summary, bf_error *error) {
    BF_TRY(bf_row_summary_empty(basis, arena, summary, error));
    accumulator a = {.basis = basis, .common_noise = common_noise};
    bf_arena scratch = {0};
    bf_status status = accumulate(&a, rows, summary, &scratch, error);
    bf_arena_free(&scratch);
    return status;
}
