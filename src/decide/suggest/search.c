/* Maximises the acquisition. It scores the pool, and unless that has every setting, climbs from its
 * best points and from the leaders. A climb follows the slope along continuous inputs, and tries
 * other values of each input that has separate ones. */
#include "decide/suggest/suggest.h"

#include "base/sort.h"

#include <string.h>

enum {
    CLIMBS = 6,      /* from the pool, besides those from the leaders */
    MOST_STEPS = 30, /* of one climb */
    STEP_SIZES = 8,  /* tried together, which fills the vectors of a prediction */
    MOST_OTHER_VALUES = 24,
    SHORTLIST = 8192 /* of a longer list, for the runs after the first */
};

/* In places: the step of a finite difference, the first of a climb, and the distance along some
 * input between two points that both get a climb. */
static const double SLOPE_STEP = 1e-6;
static const double FIRST_STEP = 0.05;
static const double APART = 0.1;

/* The trial steps are this ratio apart, with the usual one third from the top. */
static const double STEP_RATIO = 2.5;

/* In the log of the gain: a step that adds less ends a climb. */
static const double LEAST_PROGRESS = 1e-3;

typedef struct {
    bf_campaign *c;
    bf_acquisition acquisition;
    double *scores;   /* of the pool */
    bf_matrix trials; /* room for points near the one in hand */
    double *trial_scores;
    bf_matrix starts; /* of this run's climbs */

    /* The climb in hand. */
    double *point;
    double score;
    double *slope;
    double *last_slope;
    double *last_places;

    double *best; /* of all climbs */
    double best_score;
} search;

static double *add_trial(search *s) {
    return memcpy(bf_at(s->trials, 0, s->trials.columns++), s->point,
                  s->trials.rows * sizeof(double));
}

/* Drops the latest trial unless it settles at a free setting. */
static void settle_trial(search *s, size_t kept) {
    double *trial = bf_at(s->trials, 0, s->trials.columns - 1);
    s->trials.columns -= !bf_settle(&s->c->space, trial, kept, false) || !bf_is_free(s->c, trial);
}

/* Moves to the best trial if that is better, and gives the gain. */
static bf_status take_best_trial(search *s, double *gain) {
    double before = s->score;
    BF_TRY(bf_score_points(&s->acquisition, s->trials, s->trial_scores));
    for (size_t k = 0; k < s->trials.columns; k++) {
        if (s->trial_scores[k] > s->score) {
            s->score = s->trial_scores[k];
            memcpy(s->point, bf_at(s->trials, 0, k), s->trials.rows * sizeof(double));
        }
    }
    *gain = s->score > before ? s->score - before : 0;
    return BF_OK;
}

/* The first trial is the point itself, whose score the climb lacks if it is not free. */
static bf_status find_slope(search *s) {
    const bf_space *space = &s->c->space;
    s->trials.columns = 0;
    add_trial(s);
    for (size_t j = 0; j < space->count; j++) {
        const bf_dimension *d = &space->dimensions[j];
        double place = bf_place_of(d, s->point[j]);
        s->slope[j] = !bf_is_continuous(d) ? 0 : place < 0.5 ? SLOPE_STEP : -SLOPE_STEP;
        if (s->slope[j] != 0) {
            add_trial(s)[j] = bf_value_at(d, place + s->slope[j]);
        }
    }
    BF_TRY(bf_score_points(&s->acquisition, s->trials, s->trial_scores));
    for (size_t j = 0, k = 0; j < space->count; j++) {
        double slope =
            s->slope[j] != 0 ? (s->trial_scores[++k] - *s->trial_scores) / s->slope[j] : 0;
        double place = bf_place_of(&space->dimensions[j], s->point[j]);
        bool is_blocked = space->constraint_count == 0 && (slope > 0 ? place >= 1 : place <= 0);
        s->slope[j] = isfinite(slope) && !is_blocked ? slope : 0;
    }
    return BF_OK;
}

/* Returns the multiple of the slope that would reach the top if the curvature were everywhere what
 * the last step met (Barzilai and Borwein, 1988). */
static double usual_rate(search *s, bool is_first) {
    const bf_space *space = &s->c->space;
    double length = sqrt(bf_simd()->dot(space->count, s->slope, s->slope));
    double moved = 0;
    double bent = 0;
    for (size_t j = 0; j < space->count; j++) {
        double place = bf_place_of(&space->dimensions[j], s->point[j]);
        double move = bf_is_continuous(&space->dimensions[j]) ? place - s->last_places[j] : 0;
        moved += move * move;
        bent += move * (s->last_slope[j] - s->slope[j]);
        s->last_places[j] = place;
        s->last_slope[j] = s->slope[j];
    }
    return length == 0 ? 0 : !is_first && bent > 0 ? moved / bent : FIRST_STEP / length;
}

/* With constraints a trial may first leave the ranges, and is then projected back. */
static bf_status follow_slope(search *s, bool is_first, double *gain) {
    const bf_space *space = &s->c->space;
    BF_TRY(find_slope(s));
    double rate = usual_rate(s, is_first) * STEP_RATIO * STEP_RATIO;
    s->trials.columns = 0;
    for (size_t k = 0; rate > 0 && k < STEP_SIZES; k++) {
        double *trial = add_trial(s);
        for (size_t j = 0; j < space->count; j++) {
            const bf_dimension *d = &space->dimensions[j];
            double move = rate * s->slope[j];
            trial[j] = !isnan(d->origin) && move != 0
                           ? bf_value_at(d, s->last_places[j] + move)
                           : trial[j] + move * (d->range.high - d->range.low);
        }
        settle_trial(s, SIZE_MAX);
        rate /= STEP_RATIO;
    }
    return take_best_trial(s, gain);
}

/* Few values are all tried. Of many numbers it tries those 1, 2, 4, ... away, and of many levels a
 * random sample. Returns NaN for none. */
static double other_value(search *s, const bf_dimension *d, double value, size_t k) {
    double count = bf_value_count(d);
    if (count <= MOST_OTHER_VALUES) {
        double index = (double)k;
        return index >= count ? NAN : d->choices != NULL ? d->choices[k] : d->range.low + index;
    }
    if (d->is_category) {
        return bf_value_for_share(d, bf_random_uniform(&s->c->random));
    }
    double side = k % 2 == 0 ? 1 : -1;
    double spacing = (d->range.high - d->range.low) / (count - 1);
    double ratio = fmax(2, pow(count, 2.0 / MOST_OTHER_VALUES));
    return bf_allowed_value(d, value + side * spacing * (pow(ratio, floor((double)k / 2)) - 0.5),
                            side);
}

static bf_status try_other_values(search *s, double *gain) {
    const bf_space *space = &s->c->space;
    s->trials.columns = 0;
    for (size_t j = 0; j < space->count; j++) {
        const bf_dimension *d = &space->dimensions[j];
        for (size_t k = 0; !bf_is_continuous(d) && k < MOST_OTHER_VALUES; k++) {
            double value = other_value(s, d, s->point[j], k);
            if (!isnan(value) && value != s->point[j]) {
                add_trial(s)[j] = value;
                settle_trial(s, j);
            }
        }
    }
    return take_best_trial(s, gain);
}

/* Rounding may bring the top too near a run, and the start then serves. */
static void offer(search *s, const double *start, double start_score) {
    for (int attempt = 0; attempt < 2; attempt++) {
        if (bf_settle(&s->c->space, s->point, SIZE_MAX, true) && bf_is_free(s->c, s->point)) {
            if (s->score > s->best_score || isnan(s->best_score)) {
                s->best_score = s->score;
                memcpy(s->best, s->point, s->trials.rows * sizeof(double));
            }
            return;
        }
        memcpy(s->point, start, s->trials.rows * sizeof(double));
        s->score = start_score;
    }
}

/* Other values are tried first, and then again whenever the slope has led to a top. */
static bf_status climb(search *s, const double *start, double start_score) {
    memcpy(s->point, start, s->trials.rows * sizeof(double));
    s->score = start_score;
    double gain = 0;
    BF_TRY(try_other_values(s, &gain));
    for (size_t step = 0, steps_on_slope = 0; step < MOST_STEPS; step++) {
        BF_TRY(follow_slope(s, steps_on_slope++ == 0, &gain));
        if (gain < LEAST_PROGRESS) {
            BF_TRY(try_other_values(s, &gain));
            steps_on_slope = 0;
        }
        if (gain < LEAST_PROGRESS) {
            break;
        }
    }
    offer(s, start, start_score);
    return BF_OK;
}

static bool is_apart_from_starts(const search *s, const double *point) {
    const bf_space *space = &s->c->space;
    bool is_apart = true;
    for (size_t k = 0; is_apart && k < s->starts.columns; k++) {
        is_apart = false;
        for (size_t j = 0; j < space->count; j++) {
            const bf_dimension *d = &space->dimensions[j];
            is_apart |=
                fabs(bf_place_of(d, point[j]) - bf_place_of(d, *bf_at(s->starts, j, k))) > APART;
        }
    }
    return is_apart;
}

/* `order` has the pool's indices, the best first. */
static bf_status climb_from_best(search *s, const size_t *order) {
    bf_campaign *c = s->c;
    s->starts.columns = 0;
    s->best_score = NAN;
    for (size_t k = 0; k < c->pool.points.columns && s->starts.columns < CLIMBS; k++) {
        bf_matrix start = bf_columns(c->pool.points, order[k], 1);
        if (bf_is_free(c, start.data) && is_apart_from_starts(s, start.data)) {
            bf_matrix_copy(start, bf_columns(s->starts, s->starts.columns++, 1));
            BF_TRY(climb(s, start.data, -s->scores[order[k]]));
        }
    }
    s->starts.columns = 0;
    for (size_t k = 0; k < c->leaders.columns; k++) {
        bf_matrix start = bf_columns(c->leaders, k, 1);
        if (is_apart_from_starts(s, start.data)) {
            bf_matrix_copy(start, bf_columns(s->starts, s->starts.columns++, 1));
            BF_TRY(climb(s, start.data, -INFINITY));
        }
    }
    return BF_OK;
}

static bf_status shorten_pool(bf_campaign *c, const size_t *order) {
    bf_call *call = c->call;
    bf_pool shorter = c->pool;
    size_t count = SHORTLIST + c->wanted;
    BF_TRY(bf_matrix_new(shorter.points.rows, count, &call->scratch, &shorter.points, call->error));
    BF_TRY(BF_NEW(&call->scratch, shorter.rows, count, call->error));
    shorter.points.columns = 0;
    for (size_t k = 0; k < c->pool.points.columns && shorter.points.columns < count; k++) {
        bf_matrix point = bf_columns(c->pool.points, order[k], 1);
        if (bf_is_free(c, point.data)) {
            shorter.rows[shorter.points.columns] = c->pool.rows[order[k]];
            bf_matrix_copy(point, bf_columns(shorter.points, shorter.points.columns++, 1));
        }
    }
    c->pool = shorter;
    return BF_OK;
}

/* Scores the pool, as minus each score so that the best sorts first. */
static bf_status rank_pool(search *s, bf_arena *arena, size_t **order) {
    bf_call *call = s->c->call;
    bf_matrix pool = s->c->pool.points;
    for (size_t first = 0; first < pool.columns; first += SHORTLIST) {
        BF_TRY(bf_options_report(call->options, "choosing runs", call->error));
        BF_TRY(bf_score_points(&s->acquisition,
                               bf_columns(pool, first, bf_min(SHORTLIST, pool.columns - first)),
                               s->scores + first));
    }
    for (size_t i = 0; i < pool.columns; i++) {
        s->scores[i] = isnan(s->scores[i]) ? INFINITY : -s->scores[i];
    }
    return bf_sort_order(s->scores, pool.columns, arena, order, call->error);
}

/* Leaves the campaign as it is if no setting is free. */
static bf_status choose_one(search *s, bf_arena *arena) {
    bf_campaign *c = s->c;
    size_t *order = NULL;
    BF_TRY(rank_pool(s, arena, &order));
    if (!c->pool.is_whole) {
        BF_TRY(climb_from_best(s, order));
        if (!isnan(s->best_score)) {
            bf_choose_run(c, s->best, SIZE_MAX);
        }
        return BF_OK;
    }
    for (size_t k = 0; k < c->pool.points.columns; k++) {
        if (bf_is_free(c, bf_at(c->pool.points, 0, order[k]))) {
            bf_choose_run(c, bf_at(c->pool.points, 0, order[k]), order[k]);
            break;
        }
    }
    bool is_long = c->pool.rows != NULL && c->pool.points.columns > SHORTLIST + c->wanted;
    return is_long && c->goal != BF_EXPLORE ? shorten_pool(c, order) : BF_OK;
}

static bf_status open_search(bf_campaign *c, search *s) {
    bf_arena *arena = &c->call->scratch;
    bf_error *error = c->call->error;
    size_t cells = c->open.rows;
    size_t most_trials = STEP_SIZES + MOST_OTHER_VALUES * c->space.count;
    BF_TRY(bf_acquisition_new(c, &s->acquisition));
    BF_TRY(BF_NEW(arena, s->scores, c->pool.points.columns, error));
    BF_TRY(bf_matrix_new(cells, most_trials, arena, &s->trials, error));
    BF_TRY(BF_NEW(arena, s->trial_scores, most_trials, error));
    BF_TRY(bf_matrix_new(cells, CLIMBS + c->leaders.columns, arena, &s->starts, error));
    BF_TRY(BF_NEW(arena, s->point, 5 * cells, error));
    s->slope = s->point + cells;
    s->last_slope = s->slope + cells;
    s->last_places = s->last_slope + cells;
    s->best = s->last_places + cells;
    return BF_OK;
}

/* Where no setting is far enough from the open runs, nearer ones will do. */
bf_status bf_search_runs(bf_campaign *c) {
    search s = {.c = c};
    BF_TRY(open_search(c, &s));
    for (size_t count = 0; count < c->wanted; count = bf_chosen_runs(c).columns) {
        bf_arena arena = {0};
        bf_status status = choose_one(&s, &arena);
        bf_arena_free(&arena);
        BF_TRY(status);
        if (bf_chosen_runs(c).columns > count) {
            continue;
        }
        if (c->near_open.radius <= c->near_done.radius) {
            return bf_fail_for_want_of_settings(c, count);
        }
        c->near_open.radius = fmax(c->near_done.radius, c->near_open.radius / 4);
    }
    return BF_OK;
}
