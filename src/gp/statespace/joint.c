/* The posterior is Markov too. For points p before q its covariance is (h - N c)_q^T T c_p, where T
 * is the product of the transitions and of I - g h^T for every site between them. So a walk through
 * the points in order of time gives their covariance, and a filter over it gives draws. */
#include "gp/statespace/statespace.h"

#include "base/sort.h"
#include "gp/gp.h"

#include <math.h>
#include <string.h>

/* Added to each point's variance, as a share of its prior's. It hides the rounding in that. */
static const double DRAW_JITTER = 1e-13;

typedef struct {
    bf_query *query;
    bf_probe *probe;
    const bf_markov *form;
    bf_matrix points;
    size_t *order;
    bf_matrix tile; /* some of the points, in order */
    double time;
    bf_matrix padded; /* T from the point before */
    /* Without their padding: T, and then c and h - N c. */
    bf_matrix transfer;
    bf_matrix cross;
    bf_matrix corrected;
    bf_arena scratch;
} walk;

static bf_status open_walk(bf_query *query, bf_matrix points, walk *w, bf_error *error) {
    *w = (walk){.query = query, .probe = bf_statespace_probe(query), .points = points};
    w->form = &w->probe->segment.smoother->line.form;
    size_t size = w->form->chain.size;
    w->padded = bf_matrix_of(NULL, w->form->chain.height, size);
    BF_TRY(
        bf_sort_order(bf_at(points, 0, w->form->time), points.rows, &w->scratch, &w->order, error));
    BF_TRY(bf_matrix_new(BF_TILE_ROWS, points.columns, &w->scratch, &w->tile, error));
    BF_TRY(BF_NEW(&w->scratch, w->padded.data, w->padded.rows * size, error));
    BF_TRY(bf_matrix_new(size, size + 2, &w->scratch, &w->transfer, error));
    w->cross = bf_columns(w->transfer, size, 1);
    w->corrected = bf_columns(w->transfer, size + 1, 1);
    w->transfer.columns = size;
    return BF_OK;
}

static void advance(const walk *w, double gap, bf_matrix vectors) {
    bf_simd()->chain_move(&w->form->chain, gap / w->form->unit, false, vectors.columns,
                          vectors.data, w->probe->segment.run.work);
}

static void pass_sites(walk *w, double time) {
    const bf_simd_loops *simd = bf_simd();
    bf_segment *segment = &w->probe->segment;
    const bf_timeline *line = &segment->smoother->line;
    const bf_chain_steps *steps = &segment->run.steps;
    for (size_t step = w->probe->next;
         step < line->targets.rows && bf_timeline_time(line, step) <= time; step++) {
        size_t i = bf_segment_seek(segment, step);
        advance(w, bf_timeline_time(line, step) - w->time, w->padded);
        w->time = bf_timeline_time(line, step);
        for (size_t j = 0; j < w->padded.columns; j++) {
            double *column = bf_at(w->padded, 0, j);
            double seen = simd->dot(bf_markov_width(w->form),
                                    steps->features + i * steps->feature_stride, column);
            simd->add_scaled(w->padded.rows, -seen, steps->gains + i * w->padded.rows, column);
        }
    }
    advance(w, time - w->time, w->padded);
}

/* Moves to the k-th point in order of time. */
static void step_to(walk *w, size_t k) {
    const size_t *places = w->form->places;
    if (k % BF_TILE_ROWS == 0) {
        w->tile.rows = bf_min(BF_TILE_ROWS, w->points.rows - k);
        for (size_t i = 0; i < w->tile.rows; i++) {
            bf_matrix_copy(bf_rows_of(w->points, w->order[k + i], 1), bf_rows_of(w->tile, i, 1));
        }
        bf_probe_features(w->probe, w->query->evaluator, w->tile);
    }
    double time = *bf_at(w->points, w->order[k], w->form->time);
    bf_matrix_zero(w->padded);
    for (size_t j = 0; k > 0 && j < w->padded.columns; j++) {
        *bf_at(w->padded, places[j], j) = 1;
    }
    if (k > 0) {
        pass_sites(w, time);
    }
    w->time = time;
    bf_probe_point(w->probe, w->query->evaluator, k % BF_TILE_ROWS, time);
    bf_probe_correct(w->probe, time);
    for (size_t i = 0; i < w->transfer.rows; i++) {
        for (size_t j = 0; j < w->transfer.columns; j++) {
            *bf_at(w->transfer, i, j) = *bf_at(w->padded, places[i], j);
        }
        w->cross.data[i] = w->probe->cross[places[i]];
        w->corrected.data[i] = w->probe->corrected[places[i]];
    }
}

/* matrix = T matrix, by way of `spare`, which takes its place. */
static void transfer(const walk *w, bf_matrix *matrix, bf_matrix *spare, size_t columns) {
    bf_matrix product = *spare;
    bf_multiply(1, w->transfer, BF_PLAIN, bf_columns(*matrix, 0, columns), BF_PLAIN, 0,
                bf_columns(product, 0, columns));
    *spare = *matrix;
    *matrix = product;
}

/* The chain lacks the features of unseen levels, so the kernel takes the place of its prior. */
static bf_status find_covariance(walk *w, bf_matrix covariance, bf_error *error) {
    const bf_simd_loops *simd = bf_simd();
    size_t count = w->points.rows;
    size_t size = w->transfer.rows;
    bf_matrix crosses;
    bf_matrix spare;
    bf_matrix priors = bf_matrix_of(NULL, w->padded.rows, count);
    BF_TRY(bf_matrix_new(size, count, &w->scratch, &crosses, error));
    BF_TRY(bf_matrix_new(size, count, &w->scratch, &spare, error));
    BF_TRY(BF_NEW(&w->scratch, priors.data, priors.rows * count, error));
    bf_kernel_fill(w->query->evaluator, w->points, w->points, covariance);
    for (size_t k = 0; k < count; k++) {
        double before = w->time;
        step_to(w, k);
        transfer(w, &crosses, &spare, k);
        advance(w, k > 0 ? w->time - before : 0, bf_columns(priors, 0, k));
        bf_matrix_copy(w->cross, bf_columns(crosses, k, 1));
        memcpy(bf_at(priors, 0, k), w->probe->b, priors.rows * sizeof(double));
        for (size_t j = 0; j <= k; j++) {
            *bf_at(covariance, bf_max(w->order[j], w->order[k]),
                   bf_min(w->order[j], w->order[k])) +=
                simd->dot(size, w->corrected.data, bf_at(crosses, 0, j)) -
                simd->dot(bf_markov_width(w->form), w->probe->h, bf_at(priors, 0, j));
        }
    }
    return BF_OK;
}

bf_status bf_statespace_covariance(bf_query *query, bf_matrix points, bf_matrix covariance,
                                   bf_error *error) {
    walk w;
    bf_status status = open_walk(query, points, &w, error);
    if (status == BF_OK) {
        status = find_covariance(&w, covariance, error);
    }
    bf_arena_free(&w.scratch);
    return status;
}

/* `state` is [G m], with a mean for each draw. It leaves the cross vector used up. */
static void draw_point(walk *w, bf_matrix state, bf_matrix draws, size_t point) {
    const bf_simd_loops *simd = bf_simd();
    size_t size = state.rows;
    const double *h = w->corrected.data;
    double *cross = w->cross.data;
    double jitter = DRAW_JITTER * simd->dot(bf_markov_width(w->form), w->probe->h, w->probe->b);
    for (size_t j = 0; j < size; j++) {
        simd->add_scaled(size, -h[j], bf_at(state, 0, j), cross);
    }
    double variance = simd->dot(size, h, cross) + jitter;
    double precision = variance > jitter / 2 ? 1 / variance : 0;
    for (size_t j = 0; j < size; j++) {
        simd->add_scaled(size, cross[j] * precision, cross, bf_at(state, 0, j));
    }
    for (size_t k = 0; k < draws.columns; k++) {
        double *mean = bf_at(state, 0, size + k);
        double innovation = sqrt(fmax(0, variance)) * *bf_at(draws, point, k);
        *bf_at(draws, point, k) = simd->dot(size, h, mean) + innovation;
        simd->add_scaled(size, innovation * precision, cross, mean);
    }
}

static bf_status find_draws(walk *w, bf_matrix draws, bf_error *error) {
    size_t size = w->transfer.rows;
    bf_matrix state;
    bf_matrix spare;
    BF_TRY(bf_matrix_new(size, size + draws.columns, &w->scratch, &state, error));
    BF_TRY(bf_matrix_new(size, size + draws.columns, &w->scratch, &spare, error));
    for (size_t k = 0; k < w->points.rows; k++) {
        step_to(w, k);
        transfer(w, &state, &spare, state.columns);
        bf_multiply(1, bf_columns(state, 0, size), BF_PLAIN, w->transfer, BF_TRANSPOSED, 0,
                    bf_columns(spare, 0, size));
        bf_matrix_mirror(bf_columns(spare, 0, size));
        bf_matrix_copy(bf_columns(spare, 0, size), state);
        draw_point(w, state, draws, w->order[k]);
    }
    return BF_OK;
}

bf_status bf_statespace_draw(bf_query *query, bf_matrix points, bf_matrix draws, bf_error *error) {
    walk w;
    bf_status status = open_walk(query, points, &w, error);
    if (status == BF_OK) {
        status = find_draws(&w, draws, error);
    }
    bf_arena_free(&w.scratch);
    return status;
}
