/* With P the precision of the residuals and D = dK/dtheta, the gradient is
 * trace((alpha alpha^T - P) D) / 2. The average information (Gilmour, Thompson and Cullis, 1995)
 * is V^T P V / 2, where V has the column D alpha for each parameter. Both are gathered in one
 * sweep over the lower triangle, which recomputes the kernel a tile at a time. */
#include "gp/exact/exact.h"

#include "linalg/cholesky.h"

#include <math.h>
#include <string.h>

typedef struct {
    const bf_exact *exact;
    const size_t *positions; /* of each parameter among the free ones */
    const double *alpha;
    double *gradient;
    bf_matrix products; /* V */
    /* The tile in hand. */
    size_t top;
    size_t left;
    size_t rows; /* padded */
    size_t columns;
    double *weights;
    double *row_alpha; /* 0 in the square on the diagonal, which is its own mirror image */
} sweep;

static void contract_tile(void *context, size_t parameter, const double *tile) {
    sweep *s = context;
    size_t position = s->positions[parameter];
    s->gradient[position] += bf_simd()->contract(
        s->rows, s->columns, tile, s->weights, s->row_alpha, s->alpha + s->left,
        bf_at(s->products, s->top, position), bf_at(s->products, s->left, position));
}

/* Turns one column of the tile from K^-1 into P, and sets its weights. */
static void weigh_column(sweep *s, size_t height, size_t j) {
    const bf_simd_loops *simd = bf_simd();
    bf_matrix dual = s->exact->dual;
    size_t column = s->left + j;
    size_t start = bf_max(s->top, column);
    size_t count = s->top + height - start;
    double *precision = bf_at(s->exact->factor, start, column);
    for (size_t k = 0; k + 1 < dual.columns; k++) {
        simd->add_scaled(count, -*bf_at(dual, column, k), bf_at(dual, start, k), precision);
    }
    double *weights = s->weights + j * s->rows + (start - s->top);
    simd->add_scaled(count, s->alpha[column], s->alpha + start, weights);
    simd->add_scaled(count, -1, precision, weights);
    if (start == column) {
        weights[0] *= 0.5 * (1 + s->exact->problem->jitter);
    }
}

static void sweep_strip(sweep *s, bf_evaluator *evaluator) {
    bf_matrix inputs = s->exact->problem->sites.inputs;
    s->columns = bf_min(BF_TILE_COLUMNS, inputs.rows - s->left);
    for (s->top = s->left; s->top < inputs.rows; s->top += BF_TILE_ROWS) {
        size_t height = bf_min(BF_TILE_ROWS, inputs.rows - s->top);
        s->rows = bf_round_up(height, BF_PAD);
        memset(s->weights, 0, s->rows * s->columns * sizeof(double));
        for (size_t j = 0; j < s->columns; j++) {
            weigh_column(s, height, j);
        }
        memcpy(s->row_alpha, s->alpha + s->top, s->rows * sizeof(double));
        if (s->top == s->left) {
            memset(s->row_alpha, 0, s->columns * sizeof(double));
        }
        bf_kernel_tile_derivatives(evaluator, bf_rows_of(inputs, s->top, height),
                                   bf_rows_of(inputs, s->left, s->columns), BF_PAIR_ALL,
                                   contract_tile, s);
    }
}

static bf_status new_sweeps(const bf_exact *exact, size_t count, bf_arena *scratch, sweep **sweeps,
                            bf_error *error) {
    size_t *positions = NULL;
    BF_TRY(bf_free_positions(exact->problem->kernel, scratch, &positions, error));
    BF_TRY(BF_NEW(scratch, *sweeps, exact->workers, error));
    for (size_t w = 0; w < exact->workers; w++) {
        sweep *s = &(*sweeps)[w];
        *s = (sweep){.exact = exact,
                     .positions = positions,
                     .alpha = bf_at(exact->dual, 0, exact->dual.columns - 1)};
        BF_TRY(BF_NEW(scratch, s->gradient, count, error));
        BF_TRY(BF_NEW(scratch, s->weights, BF_TILE_SIZE, error));
        BF_TRY(BF_NEW(scratch, s->row_alpha, BF_TILE_ROWS, error));
        BF_TRY(bf_matrix_new(exact->dual.rows, count, scratch, &s->products, error));
    }
    return BF_OK;
}

/* The noise's D is diagonal. */
static void add_noise_derivatives(const sweep *s) {
    const bf_gp_problem *problem = s->exact->problem;
    size_t first = s->products.columns - bf_noise_parameter_count(problem);
    for (size_t i = 0; i < s->products.rows; i++) {
        double weight = 0.5 * (s->alpha[i] * s->alpha[i] - *bf_at(s->exact->factor, i, i));
        bf_site_noise_slopes(problem, i, bf_at(s->products, i, first), s->products.stride);
        for (size_t j = first; j < s->products.columns; j++) {
            s->gradient[j] += weight * *bf_at(s->products, i, j);
            *bf_at(s->products, i, j) *= s->alpha[i];
        }
    }
}

static bf_status differentiate(bf_exact *exact, double *gradient, bf_matrix information,
                               bf_arena *scratch, bf_error *error) {
    size_t count = information.rows;
    size_t size = exact->factor.rows;
    sweep *sweeps = NULL;
    bf_matrix work;
    BF_TRY(new_sweeps(exact, count, scratch, &sweeps, error));
    BF_TRY(bf_matrix_new(size, count, scratch, &work, error));
    bf_cholesky_invert(exact->factor);

    /* Strips are dealt out in a fixed order, so that the sums repeat exactly. */
#pragma omp parallel for schedule(static) num_threads((int)exact->workers)
    for (size_t w = 0; w < exact->workers; w++) {
        sweep own = sweeps[w];
        for (own.left = w * BF_TILE_COLUMNS; own.left < size;
             own.left += exact->workers * BF_TILE_COLUMNS) {
            sweep_strip(&own, &exact->evaluators[w]);
        }
    }
    const bf_simd_loops *simd = bf_simd();
    bf_matrix products = sweeps[0].products;
    for (size_t w = 1; w < exact->workers; w++) {
        simd->add_scaled(count, 1, sweeps[w].gradient, sweeps[0].gradient);
        simd->add_scaled(products.stride * count, 1, sweeps[w].products.data, products.data);
    }
    add_noise_derivatives(&sweeps[0]);
    memcpy(gradient, sweeps[0].gradient, count * sizeof(double));
    bf_quadratic_form(0.5, exact->factor, products, work, information);
    return BF_OK;
}

bf_status bf_exact_derivatives(bf_exact *exact, double *gradient, bf_matrix information,
                               bf_error *error) {
    bf_arena scratch = {0};
    bf_status status = differentiate(exact, gradient, information, &scratch, error);
    bf_arena_free(&scratch);
    return status;
}
