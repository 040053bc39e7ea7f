/* sphere(lon, lat): the distance between two places is the chord through the Earth. That is a plain
 * distance in three dimensions, so every stationary kernel stays valid. Along the surface, the
 * smoother ones would not. */
#include "kernel/distances.h"

#include <math.h>
#include <string.h>

enum {
    X,
    Y,
    Z,
    SPACE
};

/* The sines and cosines of one side's points, and their places on a sphere of radius 1. */
typedef struct {
    double sin_lon[BF_TILE_ROWS];
    double cos_lon[BF_TILE_ROWS];
    double cos_lat[BF_TILE_ROWS];
    double at[SPACE][BF_TILE_ROWS];
} places;

/* The second side of a tile need not be padded, so the angles are copied. */
static void take_waves(const bf_evaluator *e, bf_matrix points, size_t column, size_t count,
                       double *sine, double *cosine) {
    double degrees[BF_TILE_ROWS];
    size_t padded = bf_round_up(count, BF_PAD);
    memset(degrees + padded - BF_PAD, 0, BF_PAD * sizeof(double));
    memcpy(degrees, bf_at(points, 0, column), count * sizeof(double));
    bf_span span = {degrees, &(double){0}, padded, 1, BF_PAIR_ALL};
    double radians[BF_TILE_ROWS];
    e->simd->waves(&span, 180, sine, cosine, radians);
}

static void locate(const bf_evaluator *e, const bf_kernel_node *leaf, bf_matrix points,
                   size_t count, places *p) {
    const size_t *columns = leaf->columns + leaf->longitude;
    size_t padded = bf_round_up(count, BF_PAD);
    take_waves(e, points, columns[0], count, p->sin_lon, p->cos_lon);
    take_waves(e, points, columns[1], count, p->at[Z], p->cos_lat);
    e->simd->multiply(padded, 1, p->cos_lat, p->cos_lon, p->at[X]);
    e->simd->multiply(padded, 1, p->cos_lat, p->sin_lon, p->at[Y]);
}

static void locate_pairs(const bf_evaluator *e, const bf_kernel_node *leaf, places *a, places *b) {
    locate(e, leaf, e->a, e->rows, a);
    locate(e, leaf, e->b, bf_is_diagonal(e) ? e->rows : e->b.rows, b);
}

static double radius_in_lengths(const bf_evaluator *e, const bf_kernel_node *leaf) {
    return BF_EARTH_RADIUS / bf_leaf_length(e, leaf, leaf->longitude);
}

static void squared_chords(const bf_evaluator *e, const bf_kernel_node *leaf, double *out) {
    places a;
    places b;
    if (e->size == 0) {
        return;
    }
    locate_pairs(e, leaf, &a, &b);
    bf_span spans[SPACE];
    double scales[SPACE];
    for (size_t c = 0; c < SPACE; c++) {
        spans[c] = bf_span_of(e, a.at[c], b.at[c]);
        scales[c] = radius_in_lengths(e, leaf);
    }
    e->simd->add_squares(spans, SPACE, scales, false, out);
}

static void sphere_squares(const bf_evaluator *e, const bf_kernel_node *leaf, double *out) {
    squared_chords(e, leaf, out);
    for (size_t d = 0; d < leaf->column_count; d++) {
        if (!bf_is_on_sphere(leaf, d)) {
            bf_column_add_squares(e, leaf, d, out);
        }
    }
}

static void differentiate_sphere(const bf_evaluator *e, const bf_kernel_node *leaf,
                                 const double *weight, double *work) {
    if (bf_leaf_is_free(e, leaf, BF_LENGTH_SLOT, leaf->longitude)) {
        squared_chords(e, leaf, work);
        /* A weight of 0 must silence a square that has overflowed. */
        for (size_t k = 0; k < e->size; k++) {
            work[k] = weight[k] != 0 ? weight[k] * work[k] : 0;
        }
        bf_leaf_emit(e, leaf, BF_LENGTH_SLOT, leaf->longitude, work);
    }
    for (size_t d = 0; d < leaf->column_count; d++) {
        if (!bf_is_on_sphere(leaf, d)) {
            bf_column_differentiate(e, leaf, d, weight, work);
        }
    }
}

/* Writes how far point k moves for each radian east, or else north. */
static void velocity_of(const places *p, size_t k, bool is_east, double velocity[SPACE]) {
    velocity[X] = is_east ? -p->at[Y][k] : -p->at[Z][k] * p->cos_lon[k];
    velocity[Y] = is_east ? p->at[X][k] : -p->at[Z][k] * p->sin_lon[k];
    velocity[Z] = is_east ? 0 : p->cos_lat[k];
}

static void sphere_slope(const bf_evaluator *e, const bf_kernel_node *leaf, size_t d, double *out) {
    if (!bf_is_on_sphere(leaf, d) || e->size == 0) {
        bf_column_slope(e, leaf, d, out);
        return;
    }
    places a;
    places b;
    double per_degree = M_PI / 180;
    double scale = pow(radius_in_lengths(e, leaf), 2) * per_degree;
    locate_pairs(e, leaf, &a, &b);
    for (size_t j = 0; j < bf_tile_columns(e); j++, out += e->rows) {
        for (size_t i = 0; i < e->rows; i++) {
            size_t k = bf_partner(e->pairing, i, j);
            double velocity[SPACE];
            double sum = 0;
            velocity_of(&b, k, d == leaf->longitude, velocity);
            for (size_t c = 0; c < SPACE; c++) {
                sum += velocity[c] *
                       (bf_is_diagonal(e) ? per_degree * velocity[c] : a.at[c][i] - b.at[c][k]);
            }
            out[i] *= scale * sum;
        }
    }
}

const bf_distance BF_SPHERE_DISTANCE = {sphere_squares, differentiate_sphere, sphere_slope};

bf_status bf_sphere_check_domain(const bf_kernel *kernel, const bf_kernel_node *leaf,
                                 const bf_block *block, bf_error *error) {
    size_t column = leaf->columns[leaf->longitude + 1];
    const double *latitudes = bf_at(block->inputs, 0, column);
    for (size_t i = 0; i < block->inputs.rows; i++) {
        if (fabs(latitudes[i]) > BF_POLE) {
            return BF_FAIL(error, BF_ERROR_DATA,
                           "%s %zu, column '%s': sphere(lon, lat) needs a latitude from -90 to 90, "
                           "not %.12g",
                           block->place_word, block->places[i], kernel->inputs->items[column].name,
                           latitudes[i]);
        }
    }
    return BF_OK;
}

double bf_sphere_scale(const bf_kernel_node *leaf, bf_matrix points) {
    const size_t *columns = leaf->columns + leaf->longitude;
    bf_moments moments[SPACE] = {{0}};
    for (size_t i = 0; i < points.rows; i++) {
        double lon = remainder(*bf_at(points, i, columns[0]), 360) * (M_PI / 180);
        double lat = *bf_at(points, i, columns[1]) * (M_PI / 180);
        double at[SPACE] = {cos(lat) * cos(lon), cos(lat) * sin(lon), sin(lat)};
        for (size_t c = 0; c < SPACE; c++) {
            moments[c] = bf_moments_merge(moments[c], (bf_moments){1, at[c], 0});
        }
    }
    double squares = moments[X].squares + moments[Y].squares + moments[Z].squares;
    return BF_EARTH_RADIUS * (squares > 0 ? sqrt(squares / (2 * (double)points.rows)) : 1);
}
