#include "decide/invert/invert.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum {
    MOST_SOLVING_STEPS = 100
};

/* Of the distance between two knots. Each quantile of a count is a search of its own. */
static const double SOLVING_TOLERANCE = 1e-11;
static const double COUNT_TOLERANCE = 1e-4;

/* Of the largest count in the inner band. The search for a much larger one is slow. */
static const double FARTHEST_COUNT = 100;

/* Of the band's width among the rows. A band that has shrunk to less, and no longer moves, lies on
 * an end of the family's range, where each quantile is slow to find. */
static const double COLLAPSED = 1e-12;

static bf_status read_bounds(bf_call *call, bf_curve *curve) {
    const bf_inputs *inputs = &curve->model->roles.inputs;
    const bf_input *input = &inputs->items[curve->input];
    bf_assignments list;
    BF_TRY(bf_read_assignments(call, "bounds", "x=0:10", &list));
    for (size_t k = 0; k < list.count; k++) {
        if (bf_inputs_find(inputs, list.items[k].name) != curve->input) {
            return BF_FAIL(call->error, BF_ERROR_USAGE,
                           "--bounds names '%.80s', but only '%.80s' is solved for",
                           list.items[k].name, input->name);
        }
        BF_TRY(bf_read_range(call, input, "bounds", list.items[k].value, &curve->bounds));
    }
    bool has_bounds = list.count > 0;
    curve->span = (bf_range){fmax(curve->span.low, curve->bounds.low),
                             fmin(curve->span.high, curve->bounds.high)};
    if (has_bounds && !(curve->span.low < curve->span.high)) {
        curve->span = curve->bounds;
    }
    if (!(curve->span.low < curve->span.high)) {
        return BF_FAIL(call->error, has_bounds ? BF_ERROR_USAGE : BF_ERROR_DATA,
                       "%s '%.80s' only one value, so there is no curve to invert",
                       has_bounds ? "--bounds leaves" : "the rows give", input->name);
    }
    return BF_OK;
}

static bf_status check_reading_options(const bf_curve *curve, bf_error *error) {
    if (curve->replicates < 1) {
        return BF_FAIL(error, BF_ERROR_USAGE, "--replicates must be at least 1");
    }
    if (curve->is_latent && curve->replicates > 1) {
        return BF_FAIL(error, BF_ERROR_USAGE,
                       "--replicates counts readings, and --latent takes a value without noise");
    }
    if (!curve->is_latent && curve->replicates == 1 &&
        bf_traits_of(&bf_lead(curve->model)->likelihood).is_binary) {
        return BF_FAIL(error, BF_ERROR_USAGE,
                       "one yes or no fits nearly any input; give --latent for the input that has "
                       "a probability, or --replicates for a share of so many trials");
    }
    return BF_OK;
}

bf_status bf_curve_new(bf_call *call, const bf_model *model, size_t input, bf_curve *curve) {
    bf_predictor_request request = {.capacity = BF_INNER_KNOTS, .wants_spread = true};
    *curve = (bf_curve){.model = model,
                        .input = input,
                        .is_latent = bf_option_flag(call->options, "latent"),
                        .replicates = bf_option_number(call->options, "replicates"),
                        .bounds = {-INFINITY, INFINITY},
                        .span = model->ranges[input],
                        .origin = bf_log_origin_of(model, input)};
    const bf_monotone *held = bf_lead(model)->monotone;
    curve->direction = held != NULL ? (int)held->signs[input] : 0;
    curve->is_discrete = !curve->is_latent && bf_traits_of(&bf_lead(model)->likelihood).is_discrete;
    BF_TRY(check_reading_options(curve, call->error));
    BF_TRY(read_bounds(call, curve));
    curve->origin = curve->span.low > curve->origin ? curve->origin : NAN;
    BF_TRY(bf_batch_new(model, request.capacity, &call->scratch, &curve->batch, call->error));
    BF_TRY(bf_marginals_new(model, request, &call->scratch, &curve->marginals, call->error));
    curve->interval = bf_central_interval(bf_option_number(call->options, "level"),
                                          curve->marginals.members->predictor.degrees);
    BF_TRY(BF_NEW(&call->scratch, curve->point, bf_cell_count(&model->roles), call->error));
    return BF_NEW(&call->scratch, curve->knots, BF_INNER_KNOTS + 2 * BF_OUTER_KNOTS, call->error);
}

static void set_band(const bf_curve *curve, const bf_predictive *predictive, double size,
                     bf_knot *knot) {
    knot->band[BF_BAND_LOWER] = size * bf_predictive_quantile(predictive, curve->interval.lower);
    knot->band[BF_BAND_UPPER] = size * bf_predictive_quantile(predictive, curve->interval.upper);
}

/* A mean of readings has that share of the variance by which one reading's band exceeds the
 * function's. This is exact for normal noise. The band of one count is too coarse to scale, so the
 * normal with its variance stands in. */
static void narrow_to_mean(bf_curve *curve, size_t i, const bf_knot *function, double function_sd,
                           bf_knot *knot) {
    bf_predictive observed = bf_marginal(&curve->marginals, i, false);
    double center = knot->band[BF_BAND_CENTER];
    for (int side = -1; side <= 1; side += 2) {
        double *edge = &knot->band[BF_BAND_CENTER + side];
        double own = pow(function->band[BF_BAND_CENTER + side] - center, 2);
        double excess = curve->is_discrete
                            ? pow(curve->interval.upper.half_width, 2) *
                                  (pow(bf_predictive_sd(&observed), 2) - function_sd * function_sd)
                            : pow(*edge - center, 2) - own;
        *edge = center + side * sqrt(own + fmax(0, excess) / curve->replicates);
    }
}

static void find_band(bf_curve *curve, size_t i, bf_knot *knot) {
    bool has_size = !curve->is_latent && bf_detail_is_size(curve->model->roles.detail);
    double size = has_size ? curve->batch.block.values[BF_DETAIL][i] : 1;
    bf_predictive predictive = bf_marginal(&curve->marginals, i, true);
    bf_knot function = *knot;
    knot->band[BF_BAND_CENTER] = size * bf_predictive_quantile(&predictive, BF_MEDIAN);
    if (curve->is_latent) {
        set_band(curve, &predictive, 1, knot);
        return;
    }
    double function_sd = 0;
    if (curve->replicates > 1) {
        set_band(curve, &predictive, size, &function);
        function_sd = size * bf_predictive_sd(&predictive);
    }
    predictive = bf_marginal(&curve->marginals, i, false);
    set_band(curve, &predictive, 1, knot);
    if (curve->replicates > 1) {
        narrow_to_mean(curve, i, &function, function_sd, knot);
    }
}

/* Finds the bands of knots whose places are set. */
static bf_status evaluate(bf_curve *curve, bf_knot *knots, size_t count, bf_error *error) {
    bf_batch_clear(&curve->batch);
    for (size_t i = 0; i < count; i++) {
        size_t row = bf_batch_add(&curve->batch, curve->point);
        *bf_at(curve->batch.block.inputs, row, curve->input) = knots[i].x;
    }
    BF_TRY(bf_batch_complete(&curve->batch, error));
    BF_TRY(bf_marginals_run(&curve->marginals, &curve->batch.block, BF_WHOLE_VIEW, true, error));
    for (size_t i = 0; i < count; i++) {
        find_band(curve, i, &knots[i]);
    }
    return BF_OK;
}

bf_status bf_curve_trace(bf_curve *curve, const double *point, bf_error *error) {
    size_t size = bf_cell_count(&curve->model->roles) * sizeof *point;
    if (curve->end > 0 && memcmp(point, curve->point, size) == 0) {
        return BF_OK;
    }
    memcpy(curve->point, point, size);
    curve->first = BF_FIRST_INNER;
    curve->end = BF_LAST_INNER + 1;
    curve->is_extended = false;
    for (size_t k = 0; k < BF_INNER_KNOTS; k++) {
        curve->knots[BF_FIRST_INNER + k].x =
            bf_value_in(curve->span, curve->origin, (double)k / (BF_INNER_KNOTS - 1));
    }
    return evaluate(curve, curve->knots + BF_FIRST_INNER, BF_INNER_KNOTS, error);
}

static double highest_worth_following(const bf_curve *curve) {
    double highest = 1;
    for (size_t k = BF_FIRST_INNER; k <= BF_LAST_INNER; k++) {
        highest = fmax(highest, curve->knots[k].band[BF_BAND_UPPER]);
    }
    return curve->is_discrete ? FARTHEST_COUNT * highest : INFINITY;
}

static bool has_collapsed(const bf_curve *curve, const bf_knot *knot, const bf_knot *before) {
    const double *inner = curve->knots[(BF_FIRST_INNER + BF_LAST_INNER) / 2].band;
    double low = fmin(knot->band[BF_BAND_LOWER], before->band[BF_BAND_LOWER]);
    double high = fmax(knot->band[BF_BAND_UPPER], before->band[BF_BAND_UPPER]);
    return !curve->is_discrete &&
           high - low < COLLAPSED * (inner[BF_BAND_UPPER] - inner[BF_BAND_LOWER]);
}

/* Counts the knots that it adds on one side. Their distances double with every second one. */
static bf_status extend_side(bf_curve *curve, int side, size_t *count, bf_error *error) {
    bf_knot *knot = &curve->knots[side < 0 ? BF_FIRST_INNER : BF_LAST_INNER];
    double bound = side < 0 ? curve->bounds.low : curve->bounds.high;
    double highest = highest_worth_following(curve);
    for (*count = 0;
         *count < BF_OUTER_KNOTS && knot->x != bound && knot->band[BF_BAND_UPPER] <= highest;
         ++*count) {
        double distance = pow(M_SQRT2, (double)*count + 1) / (BF_INNER_KNOTS - 1);
        knot += side;
        knot->x = bf_value_in(curve->span, curve->origin, side < 0 ? -distance : 1 + distance);
        knot->x = side * (knot->x - bound) > 0 ? bound : knot->x;
        bf_error cause = {""};
        bf_status status =
            fabs(knot->x) <= BF_LARGEST_VALUE ? evaluate(curve, knot, 1, &cause) : BF_ERROR_DATA;
        if (status != BF_OK && status != BF_ERROR_DATA) {
            return BF_FAIL_FROM(error, status, &cause);
        }
        if (status != BF_OK || !(knot->band[BF_BAND_LOWER] <= knot->band[BF_BAND_UPPER])) {
            break; /* the input has left the model's domain */
        }
        if (has_collapsed(curve, knot, knot - side)) {
            break;
        }
    }
    return BF_OK;
}

bf_status bf_curve_extend(bf_curve *curve, bf_error *error) {
    size_t below = 0;
    size_t above = 0;
    if (curve->is_extended) {
        return BF_OK;
    }
    BF_TRY(extend_side(curve, -1, &below, error));
    BF_TRY(extend_side(curve, 1, &above, error));
    curve->first -= below;
    curve->end += above;
    curve->is_extended = true;
    return BF_OK;
}

/* A value at an edge of the band is inside it. */
static bool is_past(bf_band_edge edge, double miss) {
    return edge == BF_BAND_UPPER ? miss >= 0 : miss > 0;
}

/* False position, which halves the miss of an end that stays (the Illinois rule). The edge of a
 * count's band is a staircase, where a miss of 0 says nothing of the place, so that is bisected. */
bf_status bf_curve_solve(bf_curve *curve, size_t k, bf_band_edge edge, double value, double *x,
                         bf_error *error) {
    double ends[2] = {curve->knots[k].x, curve->knots[k + 1].x};
    double misses[2] = {curve->knots[k].band[edge] - value, curve->knots[k + 1].band[edge] - value};
    double tolerance =
        (curve->is_discrete ? COUNT_TOLERANCE : SOLVING_TOLERANCE) * (ends[1] - ends[0]) +
        4 * DBL_EPSILON * fabs(ends[0]);
    bool is_first_past = is_past(edge, misses[0]);
    size_t last_moved = SIZE_MAX;
    for (int step = 0; step < MOST_SOLVING_STEPS && ends[1] - ends[0] > tolerance; step++) {
        double share = misses[0] / (misses[0] - misses[1]);
        bf_knot trial = {.x = ends[0] +
                              (share > 0 && share < 1 ? share : 0.5) * (ends[1] - ends[0])};
        trial.x = fmax(ends[0] + tolerance / 2, fmin(trial.x, ends[1] - tolerance / 2));
        BF_TRY(evaluate(curve, &trial, 1, error));
        double miss = trial.band[edge] - value;
        size_t moved = is_past(edge, miss) != is_first_past;
        ends[moved] = trial.x;
        misses[moved] = miss;
        misses[1 - moved] /= moved == last_moved ? 2 : 1;
        last_moved = moved;
    }
    *x = ends[0] / 2 + ends[1] / 2;
    return BF_OK;
}
