#include "select/spectrum/power.h"

#include "base/threads.h"
#include "select/spectrum/detrend.h"

#include <math.h>
#include <string.h>

enum {
    DIRECT_WORK_COLUMNS = 3,
    SMALLEST_GRID = 64,
    SMALLEST_TASK = 1 << 14, /* of the Fourier transform, in cells */
    /* Rough counts of operations for each cell, from which threads are dealt out. */
    OPERATIONS_FOR_TURNS = 50,
    OPERATIONS_FOR_TRANSFORM = 100
};

/* Adds |sum y exp(2 pi i k position / BF_OVERSAMPLING)|^2 for each k, by turning every term one
 * step at a time. `real` holds y on entry, and `work` has DIRECT_WORK_COLUMNS columns. */
static void measure_power(size_t count, const double *position, double *restrict real,
                          double *restrict work, size_t frequencies, double *power) {
    double *imaginary = work;
    double *cosine = work + count;
    double *sine = work + 2 * count;
    for (size_t i = 0; i < count; i++) {
        imaginary[i] = 0;
        cosine[i] = cos(2 * M_PI * position[i] / BF_OVERSAMPLING);
        sine[i] = sin(2 * M_PI * position[i] / BF_OVERSAMPLING);
    }
    for (size_t k = 0; k < frequencies; k++) {
        double real_sum = 0;
        double imaginary_sum = 0;
#pragma omp simd reduction(+ : real_sum, imaginary_sum)
        for (size_t i = 0; i < count; i++) {
            real_sum += real[i];
            imaginary_sum += imaginary[i];
            double turned = real[i] * cosine[i] - imaginary[i] * sine[i];
            imaginary[i] = real[i] * sine[i] + imaginary[i] * cosine[i];
            real[i] = turned;
        }
        power[k] += real_sum * real_sum + imaginary_sum * imaginary_sum;
    }
}

/* Computes a Fourier transform of radix 2, by decimation in frequency, so the results are in
 * bit-reversed order. `turns` holds exp(2 pi i k / size) for half a turn, and then the same for
 * each smaller size. */
static void transform(size_t size, double *data, const double *turns) {
    size_t half = size / 2;
    for (size_t k = 0; k < half; k++) {
        double *a = data + 2 * k;
        double *b = a + size;
        const double *turn = turns + 2 * k;
        double real = a[0] - b[0];
        double imaginary = a[1] - b[1];
        a[0] += b[0];
        a[1] += b[1];
        b[0] = real * turn[0] - imaginary * turn[1];
        b[1] = real * turn[1] + imaginary * turn[0];
    }
    if (half >= SMALLEST_TASK) {
#pragma omp task
        transform(half, data, turns + size);
        transform(half, data + size, turns + size);
    } else if (half > 1) {
        transform(half, data, turns + size);
        transform(half, data + size, turns + size);
    }
}

typedef struct {
    size_t size;
    double *data;
    double *turns;
} grid;

static bf_status new_grid(size_t frequencies, bf_arena *scratch, grid *g, bf_error *error) {
    g->size = SMALLEST_GRID;
    while (g->size < BF_GRID_CELLS_PER_FREQUENCY * frequencies) {
        g->size *= 2;
    }
    BF_TRY(BF_NEW(scratch, g->data, 2 * g->size, error));
    BF_TRY(BF_NEW(scratch, g->turns, 2 * g->size, error));
#pragma omp parallel for num_threads(bf_threads_for(OPERATIONS_FOR_TURNS *(double)g->size))
    for (size_t k = 0; k < g->size / 2; k++) {
        g->turns[2 * k] = cos(2 * M_PI * (double)k / (double)g->size);
        g->turns[2 * k + 1] = sin(2 * M_PI * (double)k / (double)g->size);
    }
    /* Every second turn of one size makes the next. */
    for (size_t k = 0; k + 1 < g->size / 2; k++) {
        memcpy(g->turns + g->size + 2 * k, g->turns + 4 * k, 2 * sizeof(double));
    }
    return BF_OK;
}

/* Adds the same powers by a fast transform, with each row spread over a grid by a cubic B-spline
 * (after Press and Rybicki, 1989). That lowers high frequencies smoothly, which spares peaks. */
static void measure_power_on_grid(const grid *g, size_t count, const double *position,
                                  const double *values, size_t frequencies, double *power) {
    memset(g->data, 0, 2 * g->size * sizeof(double));
    for (size_t i = 0; i < count; i++) {
        double place = (position[i] + 1) / BF_OVERSAMPLING * (double)g->size;
        double *cell = g->data + 2 * (size_t)place;
        double t = place - floor(place);
        double u = 1 - t;
        cell[0] += values[i] * u * u * u / 6;
        cell[2] += values[i] * (2.0 / 3 - t * t * (1 - t / 2));
        cell[4] += values[i] * (2.0 / 3 - u * u * (1 - u / 2));
        cell[6] += values[i] * t * t * t / 6;
    }
#pragma omp parallel num_threads(bf_threads_for(OPERATIONS_FOR_TRANSFORM *(double)g->size))
#pragma omp single
    transform(g->size, g->data, g->turns);
    for (size_t k = 0, reversed = 0; k < frequencies; k++) {
        power[k] += pow(g->data[2 * reversed], 2) + pow(g->data[2 * reversed + 1], 2);
        size_t bit = g->size / 2;
        for (; (reversed & bit) != 0; bit /= 2) {
            reversed ^= bit;
        }
        reversed |= bit;
    }
}

bf_status bf_measure_spectrum(const bf_period_request *request, bf_arena *scratch, bf_spectrum *s,
                              bf_error *error) {
    size_t count = request->inputs.rows;
    double *position = NULL;
    double *values = NULL;
    bf_matrix work;
    grid g = {0};
    BF_TRY(BF_NEW(scratch, position, count, error));
    BF_TRY(BF_COPY(scratch, values, request->target, count, error));
    BF_TRY(bf_remove_trends(request->inputs, request->column, values, error));
    BF_TRY(bf_matrix_new(count, DIRECT_WORK_COLUMNS + 2, scratch, &work, error));
    double span = bf_unit_positions(bf_columns(request->inputs, request->column, 1), position);
    *s = (bf_spectrum){.span = fmax(request->spacing, span), .is_whitened = request->is_whitened};
    size_t most = bf_min(BF_MOST_FREQUENCIES,
                         bf_max(BF_FREQUENCIES_ALWAYS_ALLOWED, BF_FREQUENCIES_PER_ROW * count));
    /* They run from 0 to one past the nearest to this, so that a peak there has two neighbours. */
    double nyquist = BF_OVERSAMPLING * s->span / (2 * request->spacing);
    s->count = (size_t)fmin((double)most, nyquist + 2.5);
    BF_TRY(BF_NEW(scratch, s->power, s->count, error));
    BF_TRY(BF_NEW(scratch, s->is_taken, s->count, error));
    bool is_direct = (double)count * (double)s->count <=
                     (request->is_rough ? BF_MOST_ROUGH_DIRECT_WORK : BF_MOST_DIRECT_WORK);
    if (!is_direct) {
        BF_TRY(new_grid(s->count, scratch, &g, error));
    }
    for (size_t level = 0; level < bf_max(1, request->levels); level++) {
        double *own_position = bf_at(work, 0, is_direct ? DIRECT_WORK_COLUMNS : 0);
        double *own_values = own_position + work.stride;
        size_t own = 0;
        for (size_t i = 0; i < count; i++) {
            own_position[own] = position[i];
            own_values[own] = values[i];
            own += request->levels == 0 ||
                   *bf_at(request->inputs, i, request->group_column) == (double)level;
        }
        if (is_direct) {
            measure_power(own, own_position, own_values, work.data, s->count, s->power);
        } else {
            measure_power_on_grid(&g, own, own_position, own_values, s->count, s->power);
        }
    }
    return BF_OK;
}
