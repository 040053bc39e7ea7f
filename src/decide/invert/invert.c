/* bf_invert: reads the readings, and writes their table and summary. */
#include "decide/invert/invert.h"

#include "decide/nodes.h"
#include "frame/units.h"

#include <math.h>

enum {
    MOST_DRAWN_READINGS = 12,
    MOST_DRAWN_ROWS = 1000,
    DRAWN_OUTER_KNOTS = 14 /* they reach one span beyond the rows */
};

enum {
    OBSERVED,
    ESTIMATE,
    LOWER,
    UPPER,
    IN_RANGE,
    RESULT_COUNT
};

/* The readings that have one kind of doubt. */
typedef struct {
    size_t count;
    double first;
    bf_inversion inversion; /* of the first */
    bf_range reach;         /* of the curve over its span, for the first */
} tally;

typedef struct {
    bf_call *call;
    const bf_model *model;
    const bf_input *input;
    bf_curve curve;
    bf_matrix points;
    bf_column readings;
    double *results[RESULT_COUNT];
    tally doubts[BF_INVERSION_DOUBTS];
    size_t unusable;
    const char *absent_size; /* the column of exposures or trials, if no value is given for it */
} job;

/* Without the option it is the only number that is not held, or else the only one not given. */
static bf_status choose_input(job *j, const bf_table *readings, const double *held, size_t *input) {
    const bf_inputs *inputs = &j->model->roles.inputs;
    const char *name = bf_option_text(j->call->options, "solve");
    size_t count = 0;
    if (name != NULL) {
        return bf_find_own_input(inputs, "solve", name, input, j->call->error);
    }
    for (int takes_given = 0; takes_given < 2 && count == 0; takes_given++) {
        for (size_t d = 0; d < bf_own_count(inputs); d++) {
            if (inputs->items[d].type != BF_COLUMN_CATEGORY && isnan(held[d]) &&
                (takes_given || !bf_table_has(readings, inputs->items[d].name))) {
                *input = d;
                count++;
            }
        }
    }
    if (count == 1) {
        return BF_OK;
    }
    return BF_FAIL(j->call->error, BF_ERROR_USAGE,
                   count == 0 ? "there is no input left to solve for that is a number or a date"
                              : "the model has several inputs: name the one to find with --solve, "
                                "and give the others with --at");
}

static bf_status check_inputs(const job *j, const bf_table *readings, const double *held) {
    const bf_inputs *inputs = &j->model->roles.inputs;
    if (j->input->type == BF_COLUMN_CATEGORY || !isnan(held[j->curve.input])) {
        return BF_FAIL(j->call->error, BF_ERROR_USAGE, "--solve names '%.80s', which %s",
                       j->input->name,
                       j->input->type == BF_COLUMN_CATEGORY ? "is a category" : "--at holds");
    }
    for (size_t d = 0; d < bf_own_count(inputs); d++) {
        const char *name = inputs->items[d].name;
        if (d != j->curve.input && isnan(held[d]) && !bf_table_has(readings, name)) {
            return BF_FAIL(j->call->error, BF_ERROR_USAGE,
                           "finding '%.80s' needs the value of '%.80s' too: give it with --at, or "
                           "as a column beside the readings",
                           j->input->name, name);
        }
    }
    return BF_OK;
}

static bf_status find_readings(job *j, const bf_table *table) {
    const char *target = j->model->roles.columns[BF_TARGET];
    const char *name = bf_table_has(table, "observed") ? "observed" : target;
    size_t column = 0;
    if (bf_table_has(table, name)) {
        BF_TRY(bf_table_find(table, name, &column, j->call->error));
    } else if (table->names.count != 1 ||
               bf_inputs_find(&j->model->roles.inputs, table->names.items[0]) != SIZE_MAX) {
        return BF_FAIL(j->call->error, BF_ERROR_DATA,
                       "the readings need a column called '%.80s' or 'observed'", target);
    }
    j->readings = table->columns[column];
    if (j->readings.type != BF_COLUMN_NUMBER) {
        return BF_FAIL(j->call->error, BF_ERROR_DATA, "the readings in '%.80s' must be numbers",
                       table->names.items[column]);
    }
    return bf_check_units(j->model->reading, table->reading, j->call->error);
}

static bf_status make_table(job *j, size_t rows) {
    static const char *const NAMES[] = {"observed", "estimate", "lower", "upper", "in_range"};
    static const char *TRUTHS[] = {"false", "true"};
    BF_TRY(bf_table_new(rows, &j->call->table, j->call->error));
    for (size_t k = 0; k < RESULT_COUNT; k++) {
        bf_input like = {.name = NAMES[k],
                         .type = k == OBSERVED ? BF_COLUMN_NUMBER : j->input->type};
        if (k == IN_RANGE) {
            like.type = BF_COLUMN_CATEGORY;
            like.levels = (bf_strings){TRUTHS, BF_LENGTH(TRUTHS)};
        }
        BF_TRY(bf_add_result_column(j->call->table, &like, &j->results[k], j->call->error));
    }
    return BF_OK;
}

static bf_range reach_of(const bf_curve *curve) {
    bf_range reach = {INFINITY, -INFINITY};
    for (size_t k = BF_FIRST_INNER; k <= BF_LAST_INNER; k++) {
        double center = curve->knots[k].band[BF_BAND_CENTER];
        reach = bf_range_merge(reach, (bf_range){center, center});
    }
    return reach;
}

static bool is_usable(const job *j, size_t row) {
    return isfinite(bf_cell(&j->readings, row)) &&
           (j->readings.censoring == NULL || j->readings.censoring[row] == 0) &&
           bf_first_open_input(&j->model->roles, bf_at(j->points, 0, row)) == SIZE_MAX;
}

static bf_status invert_row(job *j, size_t row) {
    double reading = j->results[OBSERVED][row] = bf_cell(&j->readings, row);
    bf_inversion found;
    *bf_at(j->points, j->curve.input, row) = 0; /* the readings may have that column too */
    j->results[IN_RANGE][row] = 0;
    if (!is_usable(j, row)) {
        j->unusable++;
        return BF_OK;
    }
    BF_TRY(bf_options_report(j->call->options, "inverting", j->call->error));
    BF_TRY(bf_curve_trace(&j->curve, bf_at(j->points, 0, row), j->call->error));
    BF_TRY(bf_invert_reading(&j->curve, reading, &found, j->call->error));
    j->results[ESTIMATE][row] = found.estimate;
    j->results[LOWER][row] = found.interval.low;
    j->results[UPPER][row] = found.interval.high;
    j->results[IN_RANGE][row] = found.in_range;
    for (size_t k = 0; k < BF_INVERSION_DOUBTS; k++) {
        if (found.doubts[k] && j->doubts[k].count++ == 0) {
            j->doubts[k] = (tally){1, reading, found, reach_of(&j->curve)};
        }
    }
    return BF_OK;
}

static void add_range(bf_text *text, const bf_input *input, bf_range range, const char *between) {
    bf_text_add_value(text, input, range.low);
    bf_text_add_value(bf_text_with(text, " %s ", between), input, range.high);
}

static void describe_doubt(const job *j, bf_inversion_doubt doubt, bf_text *text) {
    const tally *t = &j->doubts[doubt];
    const char *name = j->input->name;
    bf_digits reading = bf_digits_of(t->first, 6);
    switch (doubt) {
    case BF_NEVER_REACHED:
        bf_text_add(text, "the curve never reaches %s: for '%s' from ", reading.text, name);
        add_range(text, j->input, j->curve.span, "to");
        bf_text_add(text, " it stays between %.4g and %.4g", t->reach.low, t->reach.high);
        break;
    case BF_REACHED_AGAIN:
        bf_text_add(text, "the curve reaches %s more than once, at '%s' = ", reading.text, name);
        add_range(text, j->input, t->inversion.crossings, "and");
        bf_text_add(text, ", so the interval spans both; --bounds can choose one");
        break;
    case BF_IN_PIECES:
        bf_text_add(text,
                    "separate stretches of '%s' could give %s, and the interval spans them all",
                    name, reading.text);
        break;
    case BF_UNBOUNDED:
        bf_text_add(text,
                    "the interval for %s is unbounded, as the curve is too flat or too "
                    "uncertain there to rule out '%s' beyond the rows",
                    reading.text, name);
        break;
    default:
        bf_text_add(text, "the estimate for %s lies beyond the rows, whose '%s' runs from ",
                    reading.text, name);
        add_range(text, j->input, j->model->ranges[j->curve.input], "to");
    }
}

static bf_status put_warnings(const job *j, bf_summary *summary) {
    bf_call *call = j->call;
    bf_strings warnings = {0};
    if (j->absent_size != NULL && !j->curve.is_latent) {
        BF_TRY(bf_strings_add(&warnings, &call->scratch, call->error,
                              "the readings have no '%s', so that counts as 1; --at can give it",
                              j->absent_size));
    }
    for (bf_inversion_doubt doubt = 0; doubt < BF_INVERSION_DOUBTS; doubt++) {
        size_t count = j->doubts[doubt].count;
        bf_text text = {.arena = &call->scratch};
        const char *line = NULL;
        if (count == 0) {
            continue;
        }
        describe_doubt(j, doubt, &text);
        if (count > 1) {
            bf_text_add(&text, " (and likewise for %zu more of the readings)", count - 1);
        }
        BF_TRY(bf_text_finish(&text, &line, call->error));
        BF_TRY(bf_strings_add(&warnings, &call->scratch, call->error, "%s", line));
    }
    if (j->unusable > 0) {
        BF_TRY(bf_strings_add(&warnings, &call->scratch, call->error,
                              "%zu of the readings got no result, for a missing value or a limit "
                              "such as <0.5",
                              j->unusable));
    }
    bf_summary_put_strings(summary, "warnings", &warnings);
    return BF_OK;
}

/* Only a model of one input has rows that lie on the curve. */
static void put_rows(const job *j, bf_summary *summary) {
    const bf_member *lead = bf_lead(j->model);
    const bf_block *rows = &lead->gp->rows;
    bool is_on_curve = bf_own_count(lead->inputs) == 1 && !lead->likelihood.has_sizes &&
                       j->model->roles.columns[BF_OFFSET] == NULL;
    json_t *object = bf_summary_set(summary, "rows", json_object());
    json_t *x = bf_summary_put(summary, object, "x", json_array());
    json_t *y = bf_summary_put(summary, object, "y", json_array());
    size_t step = 1 + rows->inputs.rows / MOST_DRAWN_ROWS;
    for (size_t i = 0; is_on_curve && i < rows->inputs.rows; i += step) {
        double target = bf_likelihood_unwarp(&lead->likelihood, rows->values[BF_TARGET][i]);
        bf_summary_put(summary, x, NULL, bf_json_number(*bf_at(rows->inputs, i, 0)));
        bf_summary_put(summary, y, NULL, bf_json_number(target));
    }
}

/* Lists the first readings that share the curve in hand, and returns the inputs that they span. */
static bf_range put_drawn_readings(const job *j, bf_summary *summary) {
    static const char *const KEYS[] = {"observed", "estimate", "lower", "upper"};
    json_t *list = bf_summary_set(summary, "readings", json_array());
    bf_range span = j->curve.span;
    for (size_t row = 0; row < j->points.columns && json_array_size(list) < MOST_DRAWN_READINGS;
         row++) {
        bool is_drawn = is_usable(j, row);
        for (size_t k = 0; k < j->points.rows; k++) {
            is_drawn &= *bf_at(j->points, k, row) == j->curve.point[k];
        }
        json_t *object = is_drawn ? bf_summary_put(summary, list, NULL, json_object()) : NULL;
        for (size_t k = 0; is_drawn && k < BF_LENGTH(KEYS); k++) {
            double value = j->results[k][row];
            bf_summary_put(summary, object, KEYS[k], bf_json_number(value));
            span = k == OBSERVED ? span : (bf_range){fmin(span.low, value), fmax(span.high, value)};
        }
    }
    return span;
}

/* The curve is that of the first usable reading. */
static bf_status put_curves(job *j, bf_summary *summary) {
    static const char *const KEYS[] = {"lower", "center", "upper"};
    static const size_t STRIDE = sizeof(bf_knot) / sizeof(double);
    bf_curve *curve = &j->curve;
    size_t row = 0;
    while (row < j->points.columns && !is_usable(j, row)) {
        row++;
    }
    if (row == j->points.columns) {
        return BF_FAIL(j->call->error, BF_ERROR_DATA, "there is no reading to draw");
    }
    BF_TRY(bf_curve_trace(curve, bf_at(j->points, 0, row), j->call->error));
    BF_TRY(bf_curve_extend(curve, j->call->error));
    bf_range span = put_drawn_readings(j, summary);
    size_t first = BF_FIRST_INNER;
    size_t last = BF_LAST_INNER;
    while (first > bf_max(curve->first, BF_FIRST_INNER - DRAWN_OUTER_KNOTS) &&
           curve->knots[first].x > span.low) {
        first--;
    }
    while (last < bf_min(curve->end - 1, BF_LAST_INNER + DRAWN_OUTER_KNOTS) &&
           curve->knots[last].x < span.high) {
        last++;
    }
    json_t *object = bf_summary_set(summary, "curve", json_object());
    bf_put_axis(summary, object, j->input);
    bf_summary_put(summary, object, "has_log_spacing", json_boolean(!isnan(curve->origin)));
    bf_put_numbers(summary, object, "x", &curve->knots[first].x, last + 1 - first, STRIDE);
    for (size_t k = 0; k < BF_BAND_EDGES; k++) {
        bf_put_numbers(summary, object, KEYS[k], &curve->knots[first].band[k], last + 1 - first,
                       STRIDE);
    }
    put_rows(j, summary);
    return BF_OK;
}

static bf_status invert(job *j, const bf_table *readings, bf_summary **summary) {
    bf_call *call = j->call;
    const bf_roles *roles = &j->model->roles;
    double *held = NULL;
    size_t input = 0;
    BF_TRY(bf_require_posterior(j->model, "inverting", call->error));
    BF_TRY(bf_read_point(call, roles, "at", &held));
    BF_TRY(choose_input(j, readings, held, &input));
    j->input = &roles->inputs.items[input];
    j->curve.input = input;
    BF_TRY(check_inputs(j, readings, held));
    BF_TRY(find_readings(j, readings));
    const char *size = bf_detail_is_size(roles->detail) ? roles->columns[BF_DETAIL] : NULL;
    if (size != NULL && isnan(held[roles->inputs.count + BF_DETAIL]) &&
        !bf_table_has(readings, size)) {
        j->absent_size = size;
    }
    bf_default_other_cells(roles, held);
    BF_TRY(bf_read_points(call, roles, readings, held, &j->points));
    BF_TRY(bf_curve_new(call, j->model, input, &j->curve));
    BF_TRY(make_table(j, readings->rows));
    for (size_t row = 0; row < readings->rows; row++) {
        BF_TRY(invert_row(j, row));
    }
    BF_TRY(bf_summary_new(summary, call->error));
    bf_put_heading(call, *summary, "invert", roles->columns[BF_TARGET]);
    bf_summary_set(*summary, "input", bf_json_text(j->input->name));
    bf_summary_set(*summary, "latent", json_boolean(j->curve.is_latent));
    bf_summary_set(*summary, "replicates", bf_json_count(j->curve.replicates));
    BF_TRY(put_warnings(j, *summary));
    return bf_option_flag(call->options, "curves") ? put_curves(j, *summary) : BF_OK;
}

bf_status bf_invert(const bf_model *model, const bf_table *readings, const bf_options *options,
                    bf_summary **summary, bf_table **estimates, bf_error *error) {
    BF_TRY(BF_REQUIRE(model != NULL && readings != NULL && estimates != NULL, error));
    bf_call call = bf_call_begin(options, error);
    bf_summary *made = NULL;
    bf_status status = invert(&(job){.call = &call, .model = model}, readings, &made);
    return bf_end_decision(&call, status, made, summary, estimates);
}
