/* Regresses the log of the errors' size on the width's terms, by Fisher's scoring. */
#include "gp/calibration/calibration.h"

#include "base/sort.h"
#include "linalg/cholesky.h"
#include "linalg/forward.h"

#include <float.h>
#include <math.h>

enum {
    STEPS = 12,
    FIRST_INPUT_TERM = 2 * BF_WIDTH_KNOTS
};

/* The knots are at these quantiles. Errors change most among the extreme predictions. */
static const double KNOT_SHARES[BF_WIDTH_KNOTS] = {0.005, 0.08, 0.28, 0.5, 0.72, 0.92, 0.995};

/* Errors count as Student's t with so many degrees, so that a few wild ones bend no curve. */
static const double DEGREES = 5;

/* The prior sds: of a curve's height, of its step between knots, and of an input's weights. A knot
 * that no row is near thus follows its neighbours. */
static const double CURVE_SPREAD = 30;
static const double STEP_SPREAD = 0.5;
static const double INPUT_SPREAD = 0.3;

/* Of an input's term, in residual variances. Chance alone gains 1, and 2 would break even. */
static const double PRICE = 2;

/* Of the predicted means, in predicted sds. */
static const double FAINT_RANGE = 0.5;

typedef struct {
    bf_calibration_rows rows;
    bf_matrix terms; /* a row for each of those, and last a column for the working response */
    bf_matrix gram;
    bf_matrix weights;
    bf_matrix logs; /* of the rows' widths */
    bf_arena *scratch;
    bf_error *error;
} regression;

static bf_status place_knots(regression *r, const double *values, double *knots) {
    size_t count = r->terms.rows;
    double *copy = NULL;
    BF_TRY(BF_COPY(r->scratch, copy, values, count, r->error));
    for (size_t k = 0; k < BF_WIDTH_KNOTS; k++) {
        knots[k] = bf_select_number(copy, count, (size_t)(KNOT_SHARES[k] * (double)count));
    }
    return BF_OK;
}

/* A prediction that hardly varies follows the very row that was left out of it, and so would give
 * that row's error away. Its curve is then made level. */
static void level_faint_means(bf_calibration *c) {
    double *knots = bf_at(c->curves, 0, BF_MEAN_KNOTS);
    double usual_sd = *bf_at(c->curves, BF_WIDTH_KNOTS / 2, BF_SD_KNOTS);
    if (knots[BF_WIDTH_KNOTS - 1] - knots[0] < FAINT_RANGE * usual_sd) {
        bf_matrix_fill(bf_columns(c->curves, BF_MEAN_KNOTS, 1), -DBL_MAX);
    }
}

static void write_terms(const bf_calibration *c, bf_calibration_rows rows, size_t i,
                        double *terms) {
    bf_knot_shares(bf_at(c->curves, 0, BF_MEAN_KNOTS), rows.means[i], terms);
    bf_knot_shares(bf_at(c->curves, 0, BF_SD_KNOTS), rows.sds[i], terms + BF_WIDTH_KNOTS);
    terms += FIRST_INPUT_TERM;
    for (size_t d = 0; d < rows.points.columns; d++) {
        size_t count = bf_noise_term_count(&c->by_inputs, d);
        if (count > 0) {
            bf_noise_terms(&c->by_inputs, d, *bf_at(rows.points, i, d), terms);
        }
        terms += count;
    }
}

static bf_status open_regression(regression *r, bf_calibration *c) {
    size_t count = r->rows.points.rows;
    size_t terms = FIRST_INPUT_TERM + c->by_inputs.count;
    BF_TRY(bf_matrix_new(count, terms + 1, r->scratch, &r->terms, r->error));
    BF_TRY(bf_matrix_new(terms + 1, terms + 1, r->scratch, &r->gram, r->error));
    BF_TRY(bf_matrix_new(terms, 1, r->scratch, &r->weights, r->error));
    BF_TRY(bf_matrix_new(count, 1, r->scratch, &r->logs, r->error));
    BF_TRY(place_knots(r, r->rows.means, bf_at(c->curves, 0, BF_MEAN_KNOTS)));
    BF_TRY(place_knots(r, r->rows.sds, bf_at(c->curves, 0, BF_SD_KNOTS)));
    level_faint_means(c);
    for (size_t i = 0; i < count; i++) {
        write_terms(c, r->rows, i, r->weights.data);
        for (size_t j = 0; j < terms; j++) {
            *bf_at(r->terms, i, j) = r->weights.data[j];
        }
    }
    return BF_OK;
}

/* That one row has about the log of its width. */
static double information(void) {
    return 2 * DEGREES / (DEGREES + 3);
}

/* Sets the response whose regression on the terms is the next step. */
static void set_response(const regression *r) {
    double *response = bf_at(r->terms, 0, r->weights.rows);
    for (size_t i = 0; i < r->terms.rows; i++) {
        double square = pow(r->rows.z[i] * exp(-r->logs.data[i]), 2);
        double score = (DEGREES + 1) * square / (DEGREES + square) - 1;
        response[i] = r->logs.data[i] + score / information();
    }
}

static void make_gram(const regression *r) {
    bf_matrix_zero(r->gram);
    bf_add_square(1, r->terms, BF_TRANSPOSED, r->gram);
}

static double prior_precision(double spread) {
    return 1 / (information() * spread * spread);
}

static void add_priors(bf_matrix gram) {
    for (size_t j = 0; j < gram.rows; j++) {
        *bf_at(gram, j, j) += prior_precision(j < FIRST_INPUT_TERM ? CURVE_SPREAD : INPUT_SPREAD);
        if (j < FIRST_INPUT_TERM && j % BF_WIDTH_KNOTS > 0) {
            *bf_at(gram, j, j) += prior_precision(STEP_SPREAD);
            *bf_at(gram, j - 1, j - 1) += prior_precision(STEP_SPREAD);
            *bf_at(gram, j, j - 1) -= prior_precision(STEP_SPREAD);
        }
    }
}

static bf_status fit(const regression *r) {
    size_t count = r->weights.rows;
    bf_matrix terms = bf_columns(r->terms, 0, count);
    bf_matrix root = bf_part(r->gram, 0, 0, count, count);
    make_gram(r);
    add_priors(root);
    if (!bf_cholesky(root)) {
        return BF_FAIL(r->error, BF_ERROR_NUMERIC, "the left-out errors overflow");
    }
    for (int step = 0; step < STEPS; step++) {
        set_response(r);
        bf_multiply(1, terms, BF_TRANSPOSED, bf_columns(r->terms, count, 1), BF_PLAIN, 0,
                    r->weights);
        bf_cholesky_solve(root, r->weights);
        bf_multiply(1, terms, BF_PLAIN, r->weights, BF_PLAIN, 0, r->logs);
    }
    return BF_OK;
}

/* Zeroes the terms of the inputs that do not earn their price. */
static bf_status drop_idle_inputs(const regression *r, const bf_noise_shape *by_inputs) {
    bf_forward_selection selection = {
        .gram = r->gram, .rows = (double)r->terms.rows, .price = PRICE, .most = r->weights.rows};
    BF_TRY(BF_NEW(r->scratch, selection.groups, 1 + r->rows.points.columns, r->error));
    selection.groups[selection.group_count++] = (bf_column_group){.count = FIRST_INPUT_TERM};
    for (size_t d = 0, first = FIRST_INPUT_TERM; d < r->rows.points.columns; d++) {
        size_t count = bf_noise_term_count(by_inputs, d);
        if (count > 0) {
            selection.groups[selection.group_count++] =
                (bf_column_group){.first = first, .count = count};
        }
        first += count;
    }
    make_gram(r);
    bf_matrix_mirror(r->gram);
    BF_TRY(bf_select_forward(&selection, r->scratch, r->error));
    for (size_t k = 1; k < selection.group_count; k++) {
        bf_column_group group = selection.groups[k];
        bf_matrix_zero(bf_columns(r->terms, group.first, group.turn > 0 ? 0 : group.count));
    }
    return BF_OK;
}

bf_status bf_learn_width(bf_calibration *c, bf_calibration_rows rows, bf_arena *scratch,
                         bf_error *error) {
    regression r = {.rows = rows, .scratch = scratch, .error = error};
    BF_TRY(open_regression(&r, c));
    BF_TRY(fit(&r));
    BF_TRY(drop_idle_inputs(&r, &c->by_inputs));
    BF_TRY(fit(&r));
    bf_matrix_copy(bf_rows_of(r.weights, 0, BF_WIDTH_KNOTS),
                   bf_columns(c->curves, BF_MEAN_HEIGHTS, 1));
    bf_matrix_copy(bf_rows_of(r.weights, BF_WIDTH_KNOTS, BF_WIDTH_KNOTS),
                   bf_columns(c->curves, BF_SD_HEIGHTS, 1));
    bf_matrix_copy(bf_rows_of(r.weights, FIRST_INPUT_TERM, c->by_inputs.count),
                   bf_matrix_of(c->by_inputs.weights, c->by_inputs.count, 1));
    for (size_t i = 0; i < r.terms.rows; i++) {
        rows.z[i] *= exp(-r.logs.data[i]);
    }
    return BF_OK;
}
