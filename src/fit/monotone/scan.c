/* Finds the falls along whole lines: across every cell, and then within it. */
#include "fit/monotone/holding.h"

#include "base/sort.h"

#include <math.h>

enum {
    /* Lifting one cell of a smooth function lifts its neighbours, so of a long fall only the
     * steepest cells and one in so many others become steps. */
    SPACING = 8,
    FEWEST_STEPS_OF_A_LINE = 2
};

typedef struct {
    bf_gauge *gauge;
    const bf_axis *axis;
    double *setting;
    double *slopes; /* by cell */
} scan;

static double slope_beside(const scan *s, size_t cell, int side) {
    bool is_last = side < 0 ? cell == 0 : cell + 1 == s->axis->cells;
    return s->slopes[is_last ? cell : side < 0 ? cell - 1 : cell + 1];
}

/* Tells whether a cell should become a step, or be searched for a ripple. One beside a fall waits
 * until that is gone. */
static bool is_doubtful(const scan *s, size_t cell) {
    double beside = fmin(slope_beside(s, cell, -1), slope_beside(s, cell, 1));
    if (s->slopes[cell] >= 0) {
        return beside >= 0;
    }
    return s->slopes[cell] <= beside || s->axis->is_rough || cell % SPACING == 0;
}

/* Continues the slopes of three pieces to the end of the first, where a kink is steepest. The
 * lesser of their two changes counts, since the other may be a jump. */
static double slope_at_end(double first, double second, double third) {
    return first - fmax(0, fmin(second - first, third - second));
}

/* A cell that falls as a whole is first made level. Its pieces would overstate a jump. */
static bf_status find_least_slope(const scan *s, size_t cell, double *least) {
    const double *knots = s->axis->knots + cell;
    *least = s->slopes[cell];
    if (*least < 0) {
        return BF_OK;
    }
    s->gauge->points.inputs.rows = 0;
    for (size_t k = 0; k <= BF_SCAN_PIECES; k++) {
        double x = knots[0] + (knots[1] - knots[0]) * (double)k / BF_SCAN_PIECES;
        bf_add_point(s->axis, s->setting, fmin(x, knots[1]), &s->gauge->points);
    }
    BF_TRY(bf_gauge_run(s->gauge));
    double slopes[BF_SCAN_PIECES];
    for (size_t k = 0; k < BF_SCAN_PIECES; k++) {
        slopes[k] = bf_gauge_slope(s->gauge, s->axis, k);
        *least = fmin(*least, slopes[k]);
    }
    const double *last = slopes + BF_SCAN_PIECES - 1;
    *least = fmin(*least, fmin(slope_at_end(slopes[0], slopes[1], slopes[2]),
                               slope_at_end(last[0], last[-1], last[-2])));
    return BF_OK;
}

static bf_status scan_line(const scan *s, size_t most) {
    const bf_axis *axis = s->axis;
    bf_gauge *gauge = s->gauge;
    size_t *order = NULL;
    gauge->points.inputs.rows = 0;
    for (size_t k = 0; k <= axis->cells; k++) {
        bf_add_point(axis, s->setting, axis->knots[k], &gauge->points);
    }
    BF_TRY(bf_gauge_run(gauge));
    for (size_t cell = 0; cell < axis->cells; cell++) {
        s->slopes[cell] = bf_gauge_slope(gauge, axis, cell);
    }
    BF_TRY(
        bf_sort_order(s->slopes, axis->cells, gauge->arena, &order, gauge->holding->call->error));
    for (size_t k = 0, found = 0; k < axis->cells && found < most; k++) {
        double least = 0;
        if (is_doubtful(s, order[k])) {
            BF_TRY(find_least_slope(s, order[k], &least));
        }
        if (least < 0) {
            bf_note_fall(gauge, axis, s->setting, order[k], least);
            found++;
        }
    }
    return BF_OK;
}

bf_status bf_scan_lines(bf_gauge *gauge, const bf_axis *axis) {
    bf_error *error = gauge->holding->call->error;
    size_t most = bf_max(FEWEST_STEPS_OF_A_LINE, gauge->room / axis->lines);
    scan s = {.gauge = gauge, .axis = axis};
    BF_TRY(BF_NEW(gauge->arena, s.setting, bf_setting_size(axis), error));
    BF_TRY(BF_NEW(gauge->arena, s.slopes, axis->cells, error));
    for (size_t line = 0; line < axis->lines; line++) {
        bf_listed_setting(axis, line, s.setting);
        BF_TRY(scan_line(&s, most));
    }
    return BF_OK;
}
