#include "infer/linear_sums.h"

#include "base/threads.h"
#include "infer/propagation.h"

/* Of the central differences by the family's parameters. Truncation then moves an estimate by about
 * 1e-8, and rounding its curvature by as much. */
static const double STEP = 1e-4;

/* In floating-point operations: one row's exponentials. */
static const double WORK_PER_ROW = 1000;

/* The columns of a worker's `slopes`. */
enum {
    BY_FUNCTION,
    BY_NOISE, /* minus the second derivative, by the function and by that parameter */
    BY_DEGREES,
    SLOPE_COLUMNS
};

typedef struct {
    double *sums;
    bf_precise gram; /* the upper triangle of the weights' part of the curvature */
    bf_precise excess;
    bf_matrix terms;
    bf_matrix slopes; /* of each row's log density */
    bf_matrix products;
    double *functions;
    double *roots;        /* of each row's precision */
    double *excess_roots; /* of the share of that which is beyond its curvature */
} worker_state;

typedef struct {
    const bf_linear_point *point;
    bf_likelihood with_degrees[2]; /* a step above and below */
    worker_state *workers;
} summing;

/* One row in hand. */
typedef struct {
    const summing *job;
    worker_state *worker;
    const bf_block *block;
    size_t i;
    bf_log_terms terms;
} row;

static bf_log_terms terms_at(const row *r, const bf_likelihood *likelihood, double noise_factor) {
    return bf_row_log_density(likelihood, r->block, r->i, r->worker->functions[r->i],
                              r->job->point->noise * noise_factor);
}

/* Adds the row's derivatives by one of the family's parameters. */
static void add_parameter(const row *r, size_t column, bf_log_terms above, bf_log_terms below) {
    const bf_basis *basis = r->job->point->basis;
    double count = r->block->values[BF_COUNT][r->i];
    size_t k = basis->term_count + column - BY_NOISE;
    double bend = (above.value - r->terms.value) + (below.value - r->terms.value);
    bf_gradient_in(r->worker->sums)[k] += count * (above.value - below.value) / (2 * STEP);
    *bf_at(bf_curvature_in(basis, r->worker->sums), k, k) -= count * bend / (STEP * STEP);
    *bf_at(r->worker->slopes, r->i, column) = count * (below.slope - above.slope) / (2 * STEP);
}

static void add_parameters(const row *r) {
    const bf_linear_point *point = r->job->point;
    const bf_likelihood *likelihood = &point->likelihood;
    double count = r->block->values[BF_COUNT][r->i];
    double *sums = r->worker->sums;
    double noise_gain = 0;
    if (point->learns_noise) {
        bf_log_terms above = terms_at(r, likelihood, exp(STEP));
        bf_log_terms below = terms_at(r, likelihood, exp(-STEP));
        add_parameter(r, BY_NOISE, above, below);
        noise_gain = above.value - r->terms.value;
        sums[BF_SUM_PRECISION_SLOPE] +=
            count *
            (bf_usable_precision(likelihood, above.slope, above.curvature) -
             bf_usable_precision(likelihood, below.slope, below.curvature)) /
            (2 * STEP);
    }
    if (!point->learns_degrees) {
        return;
    }
    bf_log_terms above = terms_at(r, &r->job->with_degrees[0], 1);
    add_parameter(r, BY_DEGREES, above, terms_at(r, &r->job->with_degrees[1], 1));
    if (point->learns_noise) {
        size_t k = point->basis->term_count;
        double joint_gain = terms_at(r, &r->job->with_degrees[0], exp(STEP)).value - above.value;
        *bf_at(bf_curvature_in(point->basis, sums), k + 1, k) -=
            count * (joint_gain - noise_gain) / (STEP * STEP);
    }
}

static bf_log_terms least_squares_terms(const row *r) {
    double start = bf_row_start(&r->job->point->likelihood, r->block, r->i);
    double error = start + r->block->values[BF_OFFSET][r->i] - r->worker->functions[r->i];
    return (bf_log_terms){-0.5 * error * error, error, 1};
}

static void add_row(row *r) {
    const bf_linear_point *point = r->job->point;
    double *sums = r->worker->sums;
    double count = r->block->values[BF_COUNT][r->i];
    double precision = count;
    if (isnan(point->noise)) {
        r->terms = least_squares_terms(r);
    } else {
        r->terms = terms_at(r, &point->likelihood, 1);
        precision *= bf_usable_precision(&point->likelihood, r->terms.slope, r->terms.curvature);
        add_parameters(r);
    }
    sums[BF_SUM_ROWS] += count;
    sums[BF_SUM_VALUE] += count * r->terms.value;
    sums[BF_SUM_PRECISION] += precision;
    *bf_at(r->worker->slopes, r->i, BY_FUNCTION) = count * r->terms.slope;
    r->worker->roots[r->i] = sqrt(precision);
    r->worker->excess_roots[r->i] =
        precision > 0 ? sqrt(fmax(0, 1 - count * r->terms.curvature / precision)) : 0;
}

static double count_censored(const bf_likelihood *likelihood, const bf_block *block) {
    double count = 0;
    for (size_t i = 0; bf_traits_of(likelihood).adds_normal_noise && i < block->inputs.rows; i++) {
        count += bf_side_of_row(likelihood, block, i) != 0 ? block->values[BF_COUNT][i] : 0;
    }
    return count;
}

/* Scales the terms' rows by the roots, and adds their Gram matrix. */
static void add_scaled_gram(size_t count, const double *roots, bf_matrix terms, bf_precise gram) {
    size_t padded = bf_round_up(count, BF_PAD);
    for (size_t t = 0; t < terms.columns; t++) {
        bf_simd()->multiply(count, 1, roots, bf_at(terms, 0, t), bf_at(terms, 0, t));
    }
    bf_matrix_zero(bf_rows_of(terms, count, padded - count));
    bf_simd()->add_plain_gram(padded, terms.columns, terms.data, terms.stride,
                              bf_precise_row(gram, 0, 0));
}

static bf_status add_block(void *context, const bf_block *block, size_t worker, bf_error *error) {
    (void)error;
    const summing *job = context;
    const bf_linear_point *point = job->point;
    const bf_simd_loops *simd = bf_simd();
    worker_state *w = &job->workers[worker];
    size_t count = block->inputs.rows;
    bf_matrix terms = w->terms;
    bf_basis_values(point->basis, point->centers, block->inputs, terms);
    bf_matrix_copy(bf_matrix_of(block->values[BF_OFFSET], count, 1),
                   bf_matrix_of(w->functions, count, 1));
    for (size_t t = terms.columns; t-- > 0;) {
        simd->add_scaled(count, point->weights[t], bf_at(terms, 0, t), w->functions);
    }
    for (row r = {job, w, block, 0, {0, 0, 0}}; r.i < count; r.i++) {
        add_row(&r);
    }
    w->sums[BF_SUM_CENSORED] += count_censored(&point->likelihood, block);
    size_t columns = point->learns_degrees ? SLOPE_COLUMNS : point->learns_noise ? BY_NOISE + 1 : 1;
    for (size_t t = 0; t < terms.columns; t++) {
        double *term = bf_at(terms, 0, t);
        for (size_t k = 0; k < columns; k++) {
            *bf_at(w->products, t, k) += simd->dot(count, term, bf_at(w->slopes, 0, k));
        }
    }
    add_scaled_gram(count, w->roots, terms, w->gram);
    if (simd->dot(count, w->excess_roots, w->excess_roots) > 0) {
        add_scaled_gram(count, w->excess_roots, terms, w->excess);
    }
    return BF_OK;
}

static bf_status new_worker(const bf_basis *basis, size_t rows, bf_arena *arena, worker_state *w,
                            bf_error *error) {
    size_t terms = basis->term_count;
    BF_TRY(BF_NEW(arena, w->sums, bf_linear_sum_count(basis), error));
    BF_TRY(bf_precise_new(terms, terms, arena, &w->gram, error));
    BF_TRY(bf_precise_new(terms, terms, arena, &w->excess, error));
    BF_TRY(BF_NEW(arena, w->excess_roots, rows, error));
    BF_TRY(bf_matrix_new(rows, terms, arena, &w->terms, error));
    BF_TRY(bf_matrix_new(rows, SLOPE_COLUMNS, arena, &w->slopes, error));
    BF_TRY(bf_matrix_new(terms, SLOPE_COLUMNS, arena, &w->products, error));
    BF_TRY(BF_NEW(arena, w->functions, rows, error));
    return BF_NEW(arena, w->roots, rows, error);
}

static void add_worker(const bf_basis *basis, const worker_state *w, double *sums) {
    size_t terms = basis->term_count;
    bf_matrix curvature = bf_curvature_in(basis, sums);
    bf_simd()->add_scaled(bf_linear_sum_count(basis), 1, w->sums, sums);
    for (size_t j = 0; j < terms; j++) {
        bf_gradient_in(sums)[j] += *bf_at(w->products, j, BY_FUNCTION);
        for (size_t i = j; i < terms; i++) {
            bf_dd entry = bf_precise_get(w->gram, j, i);
            *bf_at(curvature, i, j) += entry.high + entry.low;
            *bf_at(bf_excess_curvature_in(basis, sums), j, i) +=
                bf_precise_get(w->excess, j, i).high;
        }
        for (size_t k = 0; k < BF_FAMILY_COORDINATES; k++) {
            *bf_at(curvature, terms + k, j) += *bf_at(w->products, j, BY_NOISE + k);
        }
    }
}

static bf_status add_all(summing *job, const bf_block *block, bf_rows *rows, double *sums,
                         bf_arena *scratch, bf_error *error) {
    const bf_basis *basis = job->point->basis;
    double expected = block != NULL ? (double)block->inputs.rows : bf_rows_expected(rows);
    double work = expected * (WORK_PER_ROW + pow((double)basis->term_count, 2));
    bf_pass pass = {.visit = add_block,
                    .context = job,
                    .workers = (size_t)bf_threads_for(work),
                    .block_rows = bf_round_up((size_t)fmin(expected + 1, BF_BLOCK_ROWS), BF_PAD)};
    BF_TRY(BF_NEW(scratch, job->workers, pass.workers, error));
    for (size_t w = 0; w < pass.workers; w++) {
        BF_TRY(new_worker(basis, pass.block_rows, scratch, &job->workers[w], error));
    }
    BF_TRY(block != NULL ? bf_block_scan(block, &pass, error) : bf_rows_scan(rows, &pass, error));
    for (size_t w = 0; w < pass.workers; w++) {
        add_worker(basis, &job->workers[w], sums);
    }
    return BF_OK;
}

bf_status bf_add_linear_sums(const bf_linear_point *point, const bf_block *block, bf_rows *rows,
                             double *sums, bf_error *error) {
    summing job = {point, {point->likelihood, point->likelihood}, NULL};
    double coordinate =
        point->learns_degrees ? bf_degrees_coordinate(point->likelihood.degrees) : 0;
    job.with_degrees[0].degrees = bf_degrees_at(coordinate + STEP);
    job.with_degrees[1].degrees = bf_degrees_at(coordinate - STEP);
    bf_arena scratch = {0};
    bf_status status = add_all(&job, block, rows, sums, &scratch, error);
    bf_arena_free(&scratch);
    return status;
}
