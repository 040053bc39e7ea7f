#include "gp/sites.h"

#include "base/sort.h"
#include "frame/statistics.h"

#include <math.h>
#include <stdlib.h>

enum {
    NORMAL_COLUMNS = 4 /* of a site, after its inputs and trend */
};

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
    for (bf_role role = BF_TARGET; order == 0 && role < BF_ROLE_COUNT; role++) {
        const double *values = block->values[role];
        order = role == BF_COUNT ? 0 : compare_values(values[a], values[b]);
    }
    return order;
}

static int compare_handles(const void *first, const void *second) {
    const row_handle *a = first;
    const row_handle *b = second;
    int order = compare_rows(a->block, a->row, b->row);
    return order != 0 ? order : compare_values((double)a->row, (double)b->row);
}

/* Sorts by the first input in linear time, and then each run of ties by all the rest. */
static bf_status sort_rows(const bf_block *rows, bf_arena *scratch, size_t **sorted,
                           bf_error *error) {
    size_t count = rows->inputs.rows;
    const double *first = rows->inputs.columns > 0 ? rows->inputs.data : rows->values[BF_NOISE];
    row_handle *handles = NULL;
    BF_TRY(bf_sort_order(first, count, scratch, sorted, error));
    BF_TRY(BF_NEW(scratch, handles, count, error));
    size_t *order = *sorted;
    for (size_t start = 0, end = 0; start < count; start = end) {
        for (; end < count && first[order[end]] == first[order[start]]; end++) {
            handles[end - start] = (row_handle){rows, order[end]};
        }
        if (end - start > 1) {
            qsort(handles, end - start, sizeof *handles, compare_handles);
        }
        for (size_t i = start; i < end; i++) {
            order[i] = handles[i - start].row;
        }
    }
    return BF_OK;
}

bf_status bf_distinct_rows(const bf_block *rows, bf_arena *arena, bf_block *distinct,
                           bf_error *error) {
    bf_arena scratch = {0};
    size_t *order = NULL;
    BF_TRY(bf_block_new(rows->inputs.rows, rows->inputs.columns, arena, distinct, error));
    bf_status status = sort_rows(rows, &scratch, &order, error);
    if (status == BF_OK) {
        bf_block_gather(rows, order, distinct);
    }
    bf_arena_free(&scratch);
    BF_TRY(status);
    for (size_t i = 0; i < rows->inputs.rows; i++) {
        size_t count = distinct->inputs.rows;
        if (count > 0 && compare_rows(distinct, count - 1, i) == 0) {
            distinct->values[BF_COUNT][count - 1] += distinct->values[BF_COUNT][i];
        } else {
            bf_block_copy_row(distinct, i, distinct, distinct->inputs.rows++);
        }
    }
    distinct->place_word = rows->place_word;
    bf_pad_points(distinct->inputs);
    return BF_OK;
}

size_t bf_site_end(const bf_block *distinct, size_t first) {
    size_t end = first + 1;
    while (end < distinct->inputs.rows && compare_sites(distinct, first, end) == 0) {
        end++;
    }
    return end;
}

static bf_status new_sites(size_t count, size_t inputs, size_t rank, bool stand_in, bf_arena *arena,
                           bf_sites *sites, bf_error *error) {
    double **columns[] = {&sites->residual, &sites->count,     &sites->known_variance,
                          &sites->scatter,  &sites->first_row, &sites->base,
                          &sites->anchor,   &sites->log_ratio, &sites->pull};
    size_t used = stand_in ? BF_LENGTH(columns) : NORMAL_COLUMNS;
    bf_matrix all;
    BF_TRY(bf_matrix_new(count, inputs + rank + used, arena, &all, error));
    *sites = (bf_sites){
        .all = all, .inputs = bf_columns(all, 0, inputs), .trend = bf_columns(all, inputs, rank)};
    for (size_t k = 0; k < used; k++) {
        *columns[k] = bf_at(all, 0, inputs + rank + k);
    }
    return BF_OK;
}

bf_status bf_sites_of(const bf_block *distinct, size_t trend_rank, bool stand_in, bf_arena *arena,
                      bf_sites *sites, bf_error *error) {
    size_t count = 0;
    for (size_t first = 0; first < distinct->inputs.rows; first = bf_site_end(distinct, first)) {
        count++;
    }
    BF_TRY(new_sites(count, distinct->inputs.columns, trend_rank, stand_in, arena, sites, error));
    for (size_t site = 0, row = 0; site < count; site++) {
        for (size_t d = 0; d < distinct->inputs.columns; d++) {
            *bf_at(sites->inputs, site, d) = *bf_at(distinct->inputs, row, d);
        }
        sites->known_variance[site] = pow(distinct->values[BF_NOISE][row], 2);
        if (stand_in) {
            sites->first_row[site] = (double)row;
            sites->anchor[site] = NAN;
        }
        bf_moments moments = {0};
        for (size_t end = bf_site_end(distinct, row); row < end; row++) {
            double value = bf_row_value(distinct, row);
            moments =
                bf_moments_merge(moments, (bf_moments){distinct->values[BF_COUNT][row], value, 0});
        }
        sites->residual[site] = stand_in ? 0 : moments.mean;
        sites->count[site] = moments.count;
        sites->scatter[site] = moments.squares;
    }
    bf_pad_points(sites->inputs);
    return BF_OK;
}

/* A part is spread evenly, and the rest thins out with the distance from a few sites. */
static bf_status favour_clusters(const bf_sites *sites, size_t column, uint64_t seed, double *keys,
                                 bf_arena *scratch, bf_error *error) {
    enum {
        CLUSTERS = 3,
        CORE = 8
    };
    const double even_share = 0.35;
    size_t total = sites->all.rows;
    size_t *order = NULL;
    size_t *centers = NULL;
    BF_TRY(bf_sort_order(bf_at(sites->inputs, 0, column), total, scratch, &order, error));
    BF_TRY(bf_spread_indices(bf_min(CLUSTERS, total), total, seed + 1, scratch, &centers, error));
    double scale = (1 - even_share) / (2 * CLUSTERS * log(2 + (double)total / CORE));
    for (size_t i = 0; i < total; i++) {
        double density = even_share / (double)total;
        for (size_t k = 0; k < bf_min(CLUSTERS, total); k++) {
            density += scale / (fabs((double)i - (double)centers[k]) + CORE);
        }
        keys[order[i]] /= density;
    }
    return BF_OK;
}

/* What a sample favours: the short scales along a column, or with levels, the runs within those. */
typedef struct {
    size_t column; /* SIZE_MAX for nothing */
    size_t levels;
    uint64_t seed;
    const double *handicaps; /* by site, or NULL */
} sampling;

/* Deals each level's sites into runs, and gives those of a run nearly the same key. */
static bf_status favour_runs(const bf_sites *sites, sampling by, double *keys, bf_arena *scratch,
                             bf_error *error) {
    const double run = 12; /* sites: enough to tell a group's departure from the noise */
    const double *levels = bf_at(sites->inputs, 0, by.column);
    double *sizes = NULL;
    BF_TRY(BF_NEW(scratch, sizes, by.levels, error));
    for (size_t i = 0; i < sites->all.rows; i++) {
        sizes[(size_t)levels[i]]++;
    }
    for (size_t i = 0; i < sites->all.rows; i++) {
        size_t level = (size_t)levels[i];
        uint64_t part = (uint64_t)(keys[i] * ceil(sizes[level] / run));
        bf_random random =
            bf_random_start(by.seed, BF_STREAM_SUBSAMPLE, 1 + level + part * by.levels);
        keys[i] = bf_random_uniform(&random) + 1e-6 * keys[i];
    }
    return BF_OK;
}

/* Each site draws a key, and the smallest keys are chosen. */
static bf_status choose_sites(const bf_sites *sites, sampling by, bf_arena *scratch,
                              bf_sites *sample, bf_error *error) {
    size_t total = sites->all.rows;
    size_t count = sample->all.rows;
    double *keys = NULL;
    double *selected = NULL;
    BF_TRY(BF_NEW(scratch, keys, total, error));
    bf_random random = bf_random_start(by.seed, BF_STREAM_SUBSAMPLE, 0);
    for (size_t i = 0; i < total; i++) {
        keys[i] = bf_random_uniform(&random) * (by.handicaps != NULL ? by.handicaps[i] : 1);
    }
    if (by.levels > 0) {
        BF_TRY(favour_runs(sites, by, keys, scratch, error));
    } else if (by.column != SIZE_MAX) {
        BF_TRY(favour_clusters(sites, by.column, by.seed, keys, scratch, error));
    }
    BF_TRY(BF_COPY(scratch, selected, keys, total, error));
    double largest = bf_select_number(selected, total, count - 1);
    for (size_t i = 0, taken = 0; taken < count; i++) {
        for (size_t j = 0; keys[i] <= largest && j < sites->all.columns; j++) {
            *bf_at(sample->all, taken, j) = *bf_at(sites->all, i, j);
        }
        taken += keys[i] <= largest;
    }
    return BF_OK;
}

static bf_status take_sample(const bf_sites *sites, sampling by, size_t count, bf_arena *arena,
                             bf_sites *sample, bf_error *error) {
    bf_arena scratch = {0};
    bf_status status = BF_OK;
    BF_TRY(new_sites(count, sites->inputs.columns, sites->trend.columns, bf_sites_stand_in(sites),
                     arena, sample, error));
    if (count == sites->all.rows) {
        bf_matrix_copy(sites->all, sample->all);
    } else {
        status = choose_sites(sites, by, &scratch, sample, error);
    }
    bf_arena_free(&scratch);
    bf_pad_points(sample->inputs);
    return status;
}

bf_status bf_sites_sample_along(const bf_sites *sites, size_t column, size_t count, uint64_t seed,
                                bf_arena *arena, bf_sites *sample, bf_error *error) {
    return take_sample(sites, (sampling){column, 0, seed, NULL}, count, arena, sample, error);
}

bf_status bf_sites_sample_by(const bf_sites *sites, size_t column, size_t levels, size_t count,
                             uint64_t seed, bf_arena *arena, bf_sites *sample, bf_error *error) {
    return take_sample(sites, (sampling){column, levels, seed, NULL}, count, arena, sample, error);
}

bf_status bf_sites_sample_unevenly(const bf_sites *sites, const double *handicaps, size_t count,
                                   uint64_t seed, bf_arena *arena, bf_sites *sample,
                                   bf_error *error) {
    return take_sample(sites, (sampling){SIZE_MAX, 0, seed, handicaps}, count, arena, sample,
                       error);
}

bf_status bf_sites_sample(const bf_sites *sites, size_t count, uint64_t seed, bf_arena *arena,
                          bf_sites *sample, bf_error *error) {
    return bf_sites_sample_along(sites, SIZE_MAX, count, seed, arena, sample, error);
}

static double copies_at(const bf_sites *sites, size_t i) {
    return sites->scatter[i] == 0 ? fmax(0, sites->count[i] - 1) : 0;
}

bf_status bf_sites_without_trend(const bf_sites *sites, const double *weights, bf_arena *arena,
                                 bf_sites *rest, bf_error *error) {
    size_t inputs = sites->inputs.columns;
    BF_TRY(new_sites(sites->all.rows, inputs, 0, false, arena, rest, error));
    bf_matrix_copy(sites->inputs, rest->inputs);
    bf_pad_points(rest->inputs);
    bf_matrix_copy(bf_columns(sites->all, inputs + sites->trend.columns, NORMAL_COLUMNS),
                   bf_columns(rest->all, inputs, NORMAL_COLUMNS));
    for (size_t j = 0; j < sites->trend.columns; j++) {
        bf_simd()->add_scaled(sites->all.rows, -weights[j], bf_at(sites->trend, 0, j),
                              rest->residual);
    }
    return BF_OK;
}

double bf_sites_copies(const bf_sites *sites) {
    double copies = 0;
    size_t tied = 0;
    size_t scattered = 0;
    if (bf_sites_are_matched(sites)) {
        return 0;
    }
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
