/* The parts of a map where there are no data. */
#include "io/pictures/figures/figures.h"

#include <math.h>

enum {
    LATTICE = 64 /* squares along each input; the rows in one count as one place */
};

/* A cell is far if a disc around it is empty, that would hold so many places were they spread
 * evenly. Chance then leaves under 1% of the cells far. */
static const double PLACES_IN_A_DISC = 5;

/* Of the rows' range. Smaller gaps would only speckle the map. */
static const double LEAST_RADIUS = 0.03;

/* In shares of the rows' ranges. */
typedef struct {
    double across;
    double up;
} place;

static place place_of(const chart_axis axes[2], double x, double y) {
    return (place){axis_share(&axes[0], x), axis_share(&axes[1], y)};
}

static size_t square_of(double share) {
    return (size_t)fmax(0, fmin(LATTICE - 1, share * LATTICE));
}

/* Writes the place of the first row in each square, and returns their count. */
static size_t gather_places(const plane *grid, const chart_axis axes[2], place *places) {
    const row_set *rows = &grid->points.of->training;
    bool is_taken[LATTICE][LATTICE] = {{false}};
    size_t count = 0;
    for (size_t i = 0; i < rows->count; i++) {
        place own =
            place_of(axes, rows->inputs[grid->inputs[0]][i], rows->inputs[grid->inputs[1]][i]);
        bool *square = &is_taken[square_of(own.across)][square_of(own.up)];
        if (!*square && isfinite(own.across + own.up)) {
            *square = true;
            places[count++] = own;
        }
    }
    return count;
}

static bool has_place_within(const place *places, size_t count, place center, double radius) {
    for (const place *one = places; one < places + count; one++) {
        double across = one->across - center.across;
        double up = one->up - center.up;
        if (across * across + up * up <= radius * radius) {
            return true;
        }
    }
    return false;
}

bf_status find_far_cells(plane *grid) {
    const model_view *m = grid->points.of;
    chart_axis axes[2];
    place *places = NULL;
    bool *is_far = NULL;
    for (size_t k = 0; k < 2; k++) {
        axes[k] = m->inputs[grid->inputs[k]].axis;
        axes[k].range = m->inputs[grid->inputs[k]].observed;
    }
    BF_TRY(BF_NEW(m->ctx->arena, places, (size_t)LATTICE * LATTICE, m->ctx->error));
    BF_TRY(BF_NEW(m->ctx->arena, is_far, grid->points.count, m->ctx->error));
    size_t count = gather_places(grid, axes, places);
    double radius = fmax(LEAST_RADIUS, sqrt(PLACES_IN_A_DISC / (M_PI * (double)bf_max(1, count))));
    grid->is_far = NULL;
    for (size_t i = 0; count > 0 && i < grid->points.count; i++) {
        place cell = place_of(axes, grid->values[0][i % grid->counts[0]],
                              grid->values[1][i / grid->counts[0]]);
        is_far[i] = !has_place_within(places, count, cell, radius);
        grid->is_far = is_far[i] ? is_far : grid->is_far;
    }
    return BF_OK;
}
