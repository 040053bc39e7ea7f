/* Inverts one reading. The inputs whose band holds it may lie in several pieces. Far from its rows
 * a GP allows anything, and a polynomial turns back, so pieces that do not touch the rows' range
 * count only if no other does. */
#include "decide/invert/invert.h"

#include <math.h>

/* The band holds the reading from before knot `first` up to before knot `end`. If the two are
 * equal, it passes the reading between two knots. */
typedef struct {
    size_t first;
    size_t end;
} piece;

typedef struct {
    bf_curve *curve;
    double reading;
    /* A monotone curve cannot have the reading at knots outside these, whatever the band allows. */
    piece allowed;
    piece pieces[BF_INNER_KNOTS + 2 * BF_OUTER_KNOTS];
    size_t count;
} search;

/* Returns -1 if the reading is below the band at knot k, 1 if it is above, and else 0. */
static int side_at(const search *s, size_t k) {
    if (k < s->allowed.first || k >= s->allowed.end) {
        return k < s->allowed.first ? s->curve->direction : -s->curve->direction;
    }
    const double *band = s->curve->knots[k].band;
    return s->reading < band[BF_BAND_LOWER] ? -1 : s->reading > band[BF_BAND_UPPER];
}

/* The band may swell between distant rows. But where a rising curve is surely too low, it is so at
 * every smaller input too, and where it is surely too high, at every greater one. */
static void apply_direction(search *s) {
    int direction = s->curve->direction;
    piece allowed = s->allowed;
    for (size_t k = BF_FIRST_INNER; direction != 0 && k <= BF_LAST_INNER; k++) {
        int side = side_at(s, k) * direction;
        allowed.first = side > 0 ? k + 1 : allowed.first;
        allowed.end = side < 0 ? bf_min(k, allowed.end) : allowed.end;
    }
    if (allowed.first <= allowed.end) {
        s->allowed = allowed;
    }
}

static void find_pieces(search *s) {
    s->count = 0;
    for (size_t k = s->curve->first; k < s->curve->end; k++) {
        int side = side_at(s, k);
        bool is_start = k == s->curve->first;
        int before = is_start ? side : side_at(s, k - 1);
        if (is_start ? side == 0 : before != 0 && side != before) {
            s->pieces[s->count++] = (piece){k, k};
        }
        if (side == 0) {
            s->pieces[s->count - 1].end = k + 1;
        }
    }
}

/* Counts the knots between the inner ones and the step that ends at knot k. */
static size_t distance_of_step(size_t k) {
    return k <= BF_FIRST_INNER ? BF_FIRST_INNER + 1 - k : k > BF_LAST_INNER ? k - BF_LAST_INNER : 0;
}

static bool touches_rows(piece p) {
    return p.first <= BF_LAST_INNER && p.end > BF_FIRST_INNER;
}

static size_t distance_of_piece(piece p) {
    return touches_rows(p) ? 0 : bf_min(distance_of_step(p.first), distance_of_step(p.end));
}

/* Tells whether the curve passes the reading in the step that ends at knot k. */
static bool crosses_before(const search *s, size_t k) {
    const bf_knot *knots = s->curve->knots;
    return k > s->curve->first && k < s->curve->end &&
           (knots[k - 1].band[BF_BAND_CENTER] > s->reading) !=
               (knots[k].band[BF_BAND_CENTER] > s->reading);
}

/* Tells whether some reading would fit every input among the rows. */
static bool is_flat(const bf_curve *curve) {
    bf_range common = {-INFINITY, INFINITY};
    for (const bf_knot *knot = curve->knots + BF_FIRST_INNER; knot <= curve->knots + BF_LAST_INNER;
         knot++) {
        common = (bf_range){fmax(common.low, knot->band[BF_BAND_LOWER]),
                            fmin(common.high, knot->band[BF_BAND_UPPER])};
    }
    return common.low <= common.high;
}

/* Keeps the pieces that touch the rows. Failing those it keeps the nearest, unless the curve is too
 * flat to say on which side that should be. */
static void choose_pieces(search *s) {
    size_t nearest = 0;
    size_t kept = 0;
    for (size_t k = 0; k < s->count; k++) {
        nearest =
            distance_of_piece(s->pieces[k]) < distance_of_piece(s->pieces[nearest]) ? k : nearest;
    }
    piece best = s->pieces[nearest];
    for (size_t k = 0; k < s->count; k++) {
        if (touches_rows(best) ? touches_rows(s->pieces[k]) : k == nearest || is_flat(s->curve)) {
            s->pieces[kept++] = s->pieces[k];
        }
    }
    s->count = kept;
}

/* Finds an end of the interval, in the step that ends at knot k. `outside` is that step's knot at
 * which the band misses the reading. */
static bf_status find_end(const search *s, size_t k, size_t outside, double *x, bf_error *error) {
    bf_curve *curve = s->curve;
    if (k == curve->first || k == curve->end) {
        double bound = k == curve->first ? curve->bounds.low : curve->bounds.high;
        *x = isfinite(bound) ? bound : NAN;
        return BF_OK;
    }
    bf_band_edge edge = side_at(s, outside) < 0 ? BF_BAND_LOWER : BF_BAND_UPPER;
    return bf_curve_solve(curve, k - 1, edge, s->reading, x, error);
}

/* Lists the steps within the interval where the curve has the reading: those among the rows, or
 * else the nearest. */
static size_t list_crossings(const search *s, size_t *steps) {
    size_t count = 0;
    for (size_t k = s->pieces[0].first; k <= s->pieces[s->count - 1].end; k++) {
        if (!crosses_before(s, k)) {
            continue;
        }
        size_t distance = distance_of_step(k);
        if (count > 0 && distance < distance_of_step(steps[0])) {
            count = 0;
        }
        if (count == 0 || distance == 0) {
            steps[count++] = k;
        }
    }
    return count;
}

/* Within one piece the curve only wavers about the reading, so the middle crossing serves. */
static bf_status find_estimate(const search *s, bf_inversion *result, bf_error *error) {
    size_t steps[BF_INNER_KNOTS];
    size_t count = list_crossings(s, steps);
    result->doubts[BF_NEVER_REACHED] = count == 0;
    result->doubts[BF_REACHED_AGAIN] = count > 1;
    if (count > 1) {
        BF_TRY(bf_curve_solve(s->curve, steps[0] - 1, BF_BAND_CENTER, s->reading,
                              &result->crossings.low, error));
        BF_TRY(bf_curve_solve(s->curve, steps[count - 1] - 1, BF_BAND_CENTER, s->reading,
                              &result->crossings.high, error));
    }
    if (count == 1 || (count % 2 == 1 && s->count == 1)) {
        BF_TRY(bf_curve_solve(s->curve, steps[count / 2] - 1, BF_BAND_CENTER, s->reading,
                              &result->estimate, error));
    }
    return BF_OK;
}

static void judge(const search *s, bf_inversion *result) {
    bf_range rows = s->curve->model->ranges[s->curve->input];
    bool *doubts = result->doubts;
    result->in_range = result->estimate >= rows.low && result->estimate <= rows.high;
    doubts[BF_BEYOND_ROWS] = !isnan(result->estimate) && !result->in_range;
    doubts[BF_IN_PIECES] = s->count > 1 && !doubts[BF_NEVER_REACHED] && !doubts[BF_REACHED_AGAIN];
    doubts[BF_UNBOUNDED] =
        !doubts[BF_NEVER_REACHED] && isnan(result->interval.low + result->interval.high);
}

bf_status bf_invert_reading(bf_curve *curve, double reading, bf_inversion *result,
                            bf_error *error) {
    search s = {.curve = curve, .reading = reading, .allowed = {0, SIZE_MAX}};
    *result = (bf_inversion){.estimate = NAN, .interval = {NAN, NAN}};
    apply_direction(&s);
    find_pieces(&s);
    if (s.count == 0 || side_at(&s, BF_FIRST_INNER) == 0 || side_at(&s, BF_LAST_INNER) == 0) {
        BF_TRY(bf_curve_extend(curve, error));
        find_pieces(&s);
    }
    if (s.count == 0) {
        result->doubts[BF_NEVER_REACHED] = true;
        return BF_OK;
    }
    choose_pieces(&s);
    size_t first = s.pieces[0].first;
    size_t end = s.pieces[s.count - 1].end;
    BF_TRY(find_end(&s, first, first - 1, &result->interval.low, error));
    BF_TRY(find_end(&s, end, end, &result->interval.high, error));
    BF_TRY(find_estimate(&s, result, error));
    judge(&s, result);
    return BF_OK;
}
