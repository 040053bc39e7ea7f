#include "gp/sites.h"

#include "base/student.h"
#include "frame/statistics.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    const bf_block *block;
    size_t row;
} row_handle;

static int compare_values(double a, double b) {
    return (a > b) - (a < b);
}

static int compare_sites(const bf_block *block, size_t a, size_t b) {
    int order = 0;
    for (size_t d = 0; order == 0 && d < block->inputs.columns; d++) {
        order = compare_values(*bf_at(block->inputs, a, d), *bf_at(block->inputs, b, d));
    }
    const double *noise = block->values[BF_NOISE];
    return order != 0 ? order : compare_values(noise[a], noise[b]);
}

static int compare_rows(const bf_block *block, size_t a, size_t b) {
    int order = compare_sites(block, a, b);
    for (bf_role role = BF_TARGET; order == 0 && role <= BF_OFFSET; role++) {
        order = compare_values(block->values[role][a], block->values[role][b]);
    }
    return order;
}

static int compare_handles(const void *first, const void *second) {
    const row_handle *a = first;
    const row_handle *b = second;
    int order = compare_rows(a->block, a->row, b->row);
    return order != 0 ? order : compare_values((double)a->row, (double)b->row);
}

bf_status bf_distinct_rows(const bf_block *rows, bf_arena *arena, bf_block *distinct,
                           bf_error *error) {
    size_t count = rows->inputs.rows;
    bf_arena scratch = {0};
    row_handle *handles = NULL;
    BF_TRY(bf_block_new(count, rows->inputs.columns, arena, distinct, error));
    BF_TRY(BF_NEW(&scratch, handles, count, error));
    for (size_t i = 0; i < count; i++) {
        handles[i] = (row_handle){rows, i};
    }
    qsort(handles, count, sizeof *handles, compare_handles);
    for (size_t i = 0; i < count; i++) {
        size_t row = handles[i].row;
        if (i > 0 && compare_rows(rows, handles[i - 1].row, row) == 0) {
            distinct->values[BF_COUNT][distinct->inputs.rows - 1] += rows->values[BF_COUNT][row];
        } else {
            bf_block_copy_row(rows, row, distinct, distinct->inputs.rows++);
        }
    }
    distinct->place_word = rows->place_word;
    bf_pad_points(distinct->inputs);
    bf_arena_free(&scratch);
    return BF_OK;
}

size_t bf_site_end(const bf_block *distinct, size_t first) {
    size_t end = first + 1;
    while (end < distinct->inputs.rows && compare_sites(distinct, first, end) == 0) {
        end++;
    }
    return end;
}

static bf_status new_sites(size_t count, size_t inputs, size_t rank, bf_arena *arena,
                           bf_sites *sites, bf_error *error) {
    bf_matrix all;
    BF_TRY(bf_matrix_new(count, inputs + rank + 4, arena, &all, error));
    size_t rest = inputs + rank;
    *sites = (bf_sites){.all = all,
                        .inputs = bf_columns(all, 0, inputs),
                        .trend = bf_columns(all, inputs, rank),
                        .residual = bf_at(all, 0, rest),
                        .count = bf_at(all, 0, rest + 1),
                        .known_variance = bf_at(all, 0, rest + 2),
                        .scatter = bf_at(all, 0, rest + 3)};
    return BF_OK;
}

bf_status bf_sites_of(const bf_block *distinct, size_t trend_rank, bf_arena *arena, bf_sites *sites,
                      bf_error *error) {
    size_t count = 0;
    for (size_t first = 0; first < distinct->inputs.rows; first = bf_site_end(distinct, first)) {
        count++;
    }
    BF_TRY(new_sites(count, distinct->inputs.columns, trend_rank, arena, sites, error));
    for (size_t site = 0, row = 0; site < count; site++) {
        for (size_t d = 0; d < distinct->inputs.columns; d++) {
            *bf_at(sites->inputs, site, d) = *bf_at(distinct->inputs, row, d);
        }
        sites->known_variance[site] = pow(distinct->values[BF_NOISE][row], 2);
        bf_moments moments = {0};
        for (size_t end = bf_site_end(distinct, row); row < end; row++) {
            double value = distinct->values[BF_TARGET][row] - distinct->values[BF_OFFSET][row];
            moments =
                bf_moments_merge(moments, (bf_moments){distinct->values[BF_COUNT][row], value, 0});
        }
        sites->residual[site] = moments.mean;
        sites->count[site] = moments.count;
        sites->scatter[site] = moments.squares;
    }
    bf_pad_points(sites->inputs);
    return BF_OK;
}

bf_status bf_sites_sample(const bf_sites *sites, size_t count, uint64_t seed, bf_arena *arena,
                          bf_sites *sample, bf_error *error) {
    /* Each site draws a key, and the smallest keys are chosen. */
    size_t total = sites->all.rows;
    double *keys = NULL;
    double *sorted = NULL;
    BF_TRY(BF_NEW(arena, keys, total, error));
    bf_random random = bf_random_start(seed, BF_STREAM_SUBSAMPLE, 0);
    for (size_t i = 0; i < total; i++) {
        keys[i] = bf_random_uniform(&random);
    }
    BF_TRY(BF_COPY(arena, sorted, keys, total, error));
    bf_sort_numbers(sorted, total);
    BF_TRY(new_sites(count, sites->inputs.columns, sites->trend.columns, arena, sample, error));
    for (size_t i = 0, taken = 0; taken < count; i++) {
        if (keys[i] <= sorted[count - 1]) {
            bf_matrix_copy(bf_rows_of(sites->all, i, 1), bf_rows_of(sample->all, taken++, 1));
        }
    }
    bf_pad_points(sample->inputs);
    return BF_OK;
}

static double copies_at(const bf_sites *sites, size_t i) {
    return sites->scatter[i] == 0 ? fmax(0, sites->count[i] - 1) : 0;
}

double bf_sites_copies(const bf_sites *sites) {
    double copies = 0;
    size_t tied = 0;
    size_t scattered = 0;
    for (size_t i = 0; i < sites->all.rows; i++) {
        copies += copies_at(sites, i);
        tied += copies_at(sites, i) > 0;
        scattered += sites->scatter[i] > 0;
    }
    return 2 * scattered < tied || scattered == 0 ? copies : 0;
}

void bf_sites_discount_copies(bf_sites *sites) {
    bool has_copies = bf_sites_copies(sites) > 0;
    for (size_t i = 0; has_copies && i < sites->all.rows; i++) {
        sites->count[i] = copies_at(sites, i) > 0 ? 1 : sites->count[i];
    }
}

bf_scatter_terms bf_site_scatter_terms(const bf_sites *sites, size_t site, double noise) {
    double variance = noise * noise + sites->known_variance[site];
    double extra = sites->count[site] - 1;
    if (variance == 0 || (extra == 0 && sites->scatter[site] == 0)) {
        return (bf_scatter_terms){0}; /* without noise, a copy is certain */
    }
    double share = noise * noise / variance;
    double squares = sites->scatter[site] / variance;
    return (bf_scatter_terms){.log_density = -0.5 * (extra * (BF_LOG_TWO_PI + log(variance)) +
                                                     log(sites->count[site]) + squares),
                              .gradient = share * (squares - extra),
                              .information = 2 * share * share * fmax(0, extra)};
}
