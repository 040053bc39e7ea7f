#include "gp/sparse/statistics.h"

#include <math.h>

bf_status bf_sparse_statistics_new(bf_matrix inducing, const bf_basis *basis, const double *centers,
                                   bf_arena *arena, bf_sparse_statistics *statistics,
                                   bf_error *error) {
    size_t width = inducing.rows + basis->term_count + 1;
    *statistics = (bf_sparse_statistics){0};
    BF_TRY(bf_matrix_new(inducing.rows, inducing.columns, arena, &statistics->inducing, error));
    bf_matrix_copy(inducing, statistics->inducing);
    bf_pad_points(statistics->inducing);
    BF_TRY(bf_matrix_new(width, width, arena, &statistics->sums.gram, error));
    return BF_COPY(arena, statistics->centers, centers, basis->factor_count + 1, error);
}

typedef struct {
    bf_projection projection;
    const bf_basis *basis;
    const double *centers;
    bf_missed_rows *missed_rows; /* by worker */
} intake;

static void add_some(const intake *in, bf_projector *p, const bf_block *block, size_t first) {
    const bf_gp_problem *problem = in->projection.problem;
    size_t count = bf_min(BF_SPARSE_ROWS, block->inputs.rows - first);
    bf_matrix points = bf_rows_of(block->inputs, first, count);
    bf_projector_load(&in->projection, p, points, (bf_matrix){0});
    bf_basis_values(in->basis, in->centers, points,
                    bf_columns(p->features, in->projection.inducing.rows, in->basis->term_count));
    for (size_t i = 0, row = first; i < count; i++, row++) {
        *bf_at(p->features, i, p->features.columns - 1) =
            bf_row_value(block, row) - in->centers[in->basis->factor_count];
        p->counts[i] = block->values[BF_COUNT][row];
        p->noises[i] = pow(bf_noise_at(problem, points, i), 2) +
                       pow(block->values[BF_NOISE][row], 2) + bf_jitter_at(problem, p->priors[i]);
    }
    bf_projector_find_missed_rows(p, points, &in->missed_rows[p - in->projection.workers]);
    bf_projector_add(p);
}

static bf_status add_block(void *context, const bf_block *block, size_t worker, bf_error *error) {
    const intake *in = context;
    BF_TRY(bf_kernel_check_domain(in->projection.problem->kernel, block, error));
    add_some(in, &in->projection.workers[worker], block, 0);
    return BF_OK;
}

static bf_status add_rows(const bf_gp_problem *problem, intake *in, const bf_block *block,
                          bf_rows *rows, bf_missed_rows *missed_rows,
                          bf_sparse_statistics *statistics, bf_arena *scratch, bf_error *error) {
    size_t held = block != NULL ? block->inputs.rows : 0;
    double total = (double)held + (rows != NULL ? bf_rows_expected(rows) : 0);
    BF_TRY(bf_projection_new(problem, statistics->inducing, in->basis->term_count + 1, total,
                             scratch, &in->projection, error));
    if (!bf_projection_start(&in->projection)) {
        return BF_FAIL(error, BF_ERROR_NUMERIC,
                       "the kernel is not positive semi-definite at the inducing points");
    }
    size_t workers = in->projection.worker_count;
    BF_TRY(BF_NEW(scratch, in->missed_rows, workers, error));
    for (size_t w = 0; w < workers; w++) {
        BF_TRY(bf_missed_rows_new(statistics->inducing.columns, 0, scratch, &in->missed_rows[w],
                                  error));
        in->missed_rows[w].threshold = missed_rows != NULL ? missed_rows->threshold : INFINITY;
    }
#pragma omp parallel for schedule(static) num_threads((int)workers)
    for (size_t w = 0; w < workers; w++) {
        for (size_t first = w * BF_SPARSE_ROWS; first < held; first += workers * BF_SPARSE_ROWS) {
            add_some(in, &in->projection.workers[w], block, first);
        }
    }
    bf_pass pass = {add_block, in, workers, BF_SPARSE_ROWS};
    if (rows != NULL) {
        BF_TRY(bf_rows_scan(rows, &pass, error));
    }
    for (size_t w = 0; w < workers; w++) {
        bf_sparse_sums_add(&in->projection.workers[w].sums, &statistics->sums);
    }
    for (size_t w = 0; missed_rows != NULL && w < workers; w++) {
        for (size_t i = 0; i < in->missed_rows[w].points.rows; i++) {
            bf_missed_rows_add(missed_rows, in->missed_rows[w].points, i);
        }
    }
    for (size_t w = 0; missed_rows != NULL && w < workers; w++) {
        missed_rows->count += in->missed_rows[w].count - in->missed_rows[w].points.rows;
    }
    return BF_OK;
}

bf_status bf_sparse_statistics_add_rows(const bf_gp_problem *problem, const bf_basis *basis,
                                        const bf_block *block, bf_rows *rows,
                                        bf_missed_rows *missed_rows,
                                        bf_sparse_statistics *statistics, bf_error *error) {
    bf_arena scratch = {0};
    intake in = {.basis = basis, .centers = statistics->centers};
    bf_status status =
        add_rows(problem, &in, block, rows, missed_rows, statistics, &scratch, error);
    bf_arena_free(&scratch);
    return status;
}

static bf_status merge(const bf_basis *narrow, const bf_sparse_statistics *part,
                       const bf_basis *basis, bf_sparse_statistics *statistics, bf_arena *scratch,
                       bf_error *error) {
    size_t size = part->inducing.rows;
    bf_precise embedding;
    bf_matrix others;
    bf_matrix half;
    bf_sparse_sums wide = part->sums;
    BF_TRY(bf_basis_embed(narrow, basis, scratch, &embedding, error));
    bf_matrix map =
        bf_matrix_of(embedding.high, embedding.columns, embedding.rows); /* transposed */
    BF_TRY(bf_matrix_new(map.rows, size + map.rows, scratch, &others, error));
    BF_TRY(bf_matrix_new(map.columns, size + map.rows, scratch, &half, error));
    size_t room = statistics->inducing.rows;
    BF_TRY(bf_matrix_new(room + map.columns, room + map.columns, scratch, &wide.gram, error));
    bf_matrix_copy(bf_rows_of(part->sums.gram, size, map.rows), others);
    bf_matrix_mirror(bf_columns(others, size, map.rows));
    bf_multiply(1, map, BF_TRANSPOSED, others, BF_PLAIN, 0, half);
    bf_matrix_copy(bf_part(part->sums.gram, 0, 0, size, size), wide.gram);
    bf_matrix_copy(bf_columns(half, 0, size), bf_rows_of(wide.gram, room, map.columns));
    bf_multiply(1, bf_columns(half, size, map.rows), BF_PLAIN, map, BF_PLAIN, 0,
                bf_part(wide.gram, room, room, map.columns, map.columns));
    bf_sparse_sums_add(&wide, &statistics->sums);
    return BF_OK;
}

bf_status bf_sparse_statistics_merge(const bf_basis *narrow, const bf_sparse_statistics *part,
                                     const bf_basis *basis, bf_sparse_statistics *statistics,
                                     bf_error *error) {
    bf_arena scratch = {0};
    bf_status status = merge(narrow, part, basis, statistics, &scratch, error);
    bf_arena_free(&scratch);
    return status;
}
