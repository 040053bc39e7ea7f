/* Seeks the fall of which the free posterior is surest, between any two points of a coarse grid. */
#include "fit/monotone/holding.h"

#include "predict/rises.h"

#include <math.h>

enum {
    CELLS = 16, /* of a line */
    MOST_LINES = 32
};

/* Of the target's sd. A smaller fall may be sure, and still be of no account. */
static const double SLIGHT = 0.1;

/* Of a sudden rise. A smooth kernel rings beside one, by up to about an eighth of its height. */
static const double RINGING = 0.2;

static size_t cells_of(const bf_axis *axis) {
    return bf_min(CELLS, axis->cells);
}

/* Returns the span from the start of one coarse cell to the end of another. */
static bf_range span_of(const bf_axis *axis, size_t first, size_t last) {
    return (bf_range){axis->knots[first * axis->cells / cells_of(axis)],
                      axis->knots[(last + 1) * axis->cells / cells_of(axis)]};
}

/* The moments of a line's rises under all of a member's nodes. */
typedef struct {
    double *means;
    bf_matrix covariance; /* its lower triangle */
} mixed_rises;

static bf_status mix_rises(const bf_member *member, bf_matrix ends, bf_arena *scratch,
                           mixed_rises *mixed, bf_error *error) {
    size_t steps = ends.rows / 2;
    BF_TRY(BF_NEW(scratch, mixed->means, steps, error));
    BF_TRY(bf_matrix_new(steps, steps, scratch, &mixed->covariance, error));
    for (size_t k = 0; k < bf_node_count(member); k++) {
        double weight = bf_node_weight(member, k);
        bf_rises own;
        BF_TRY(bf_find_rises(bf_node_at(member, k), ends, scratch, &own, error));
        bf_simd()->add_scaled(steps, weight, own.means, mixed->means);
        bf_add_square(1, bf_matrix_of(own.means, steps, 1), BF_PLAIN, own.covariance);
        for (size_t j = 0; j < steps; j++) {
            bf_simd()->add_scaled(steps, weight, bf_at(own.covariance, 0, j),
                                  bf_at(mixed->covariance, 0, j));
        }
    }
    bf_add_square(-1, bf_matrix_of(mixed->means, steps, 1), BF_PLAIN, mixed->covariance);
    return BF_OK;
}

static double least_notable_fall(const bf_holding *h, const bf_axis *axis, const double *rises) {
    double least = SLIGHT * h->scale;
    for (size_t cell = 0; cell + 1 < cells_of(axis); cell++) {
        least = fmax(least, RINGING * (rises[cell] + rises[cell + 1]));
    }
    return least;
}

/* Tries every run of cells that starts with `first`. */
static void try_runs(const bf_holding *h, const bf_axis *axis, const mixed_rises *rises,
                     size_t first) {
    bf_fall *surest = &h->contradictions[axis->input];
    double least = least_notable_fall(h, axis, rises->means);
    double fall = 0;
    double variance = 0;
    for (size_t last = first; last < cells_of(axis); last++) {
        fall -= rises->means[last];
        for (size_t cell = first; cell <= last; cell++) {
            variance += (cell < last ? 2 : 1) * *bf_at(rises->covariance, last, cell);
        }
        double sd = sqrt(fmax(0, variance));
        if (fall > least && fall > surest->size * sd) {
            *surest = (bf_fall){span_of(axis, first, last), fall / sd};
        }
    }
}

static bf_status try_line(bf_holding *h, const bf_axis *axis, size_t line, size_t lines,
                          bf_arena *scratch) {
    bf_error *error = h->call->error;
    double *setting = NULL;
    bf_block grid;
    mixed_rises rises;
    BF_TRY(BF_NEW(scratch, setting, bf_setting_size(axis), error));
    BF_TRY(bf_points_new(h->call->model, 2 * cells_of(axis), scratch, &grid, error));
    if (axis->lines > 0) {
        bf_listed_setting(axis, line * axis->lines / lines, setting);
    } else {
        bf_usual_setting(axis, &h->random, setting);
    }
    for (size_t cell = 0; cell < cells_of(axis); cell++) {
        bf_add_step(axis, setting, span_of(axis, cell, cell), &grid);
    }
    BF_TRY(bf_finish_points(h->member->inputs, &grid, error));
    BF_TRY(mix_rises(h->member, grid.inputs, scratch, &rises, error));
    for (size_t first = 0; first < cells_of(axis); first++) {
        try_runs(h, axis, &rises, first);
    }
    return BF_OK;
}

bf_status bf_seek_contradiction(bf_holding *h, const bf_axis *axis) {
    size_t lines = axis->lines > 0 ? bf_min(axis->lines, MOST_LINES) : MOST_LINES;
    for (size_t line = 0; line < lines; line++) {
        bf_arena scratch = {0};
        bf_status status = try_line(h, axis, line, lines, &scratch);
        bf_arena_free(&scratch);
        BF_TRY(status);
    }
    return BF_OK;
}
