/* Readies a new model's inputs: the logs of skewed ones, and what fills a missing cell. */
#include "fit/fit.h"

#include "predict/probe.h"

#include <math.h>

/* So many rows, spread evenly, show a column's shape. */
static const size_t MOST_ROWS = 1 << 16;

/* They tell the doubt of a fill to about a tenth. */
static const size_t MOST_PROBED_ROWS = 256;

/* Beyond this skew, a few large values would own a length, and the rest lie in a heap. */
static const double SKEWED = 1;

/* Of the least value in the rows. A chosen log takes this for 0 and less. */
static const double LEAST_SHARE = 0.1;

/* It changes nothing, but marks a row as filled. */
static const double LEAST_DOUBT = 1e-100;

typedef struct {
    bf_moments moments;
    bf_range range;
    double skew;
    bool has_many_values; /* over two */
} column_shape;

/* Of an own input in the rows at hand, which for a stream are its first. */
static column_shape shape_of(const bf_rows *rows, const double *counts, size_t stride, size_t d) {
    const bf_column *column = &rows->table->columns[rows->sources[d]];
    column_shape shape = {.range = {INFINITY, -INFINITY}};
    for (size_t i = 0; i < rows->table->rows; i += stride) {
        double x = bf_cell(column, i);
        if (counts[i / stride] > 0 && fabs(x) <= BF_LARGEST_VALUE) {
            shape.moments = bf_moments_merge(shape.moments, (bf_moments){counts[i / stride], x, 0});
            shape.range = bf_range_merge(shape.range, (bf_range){x, x});
        }
    }
    double sd = bf_moments_scale(shape.moments, false);
    for (size_t i = 0; i < rows->table->rows; i += stride) {
        double x = bf_cell(column, i);
        if (counts[i / stride] > 0 && fabs(x) <= BF_LARGEST_VALUE) {
            double z = (x - shape.moments.mean) / sd;
            shape.skew += counts[i / stride] / shape.moments.count * z * z * z;
            shape.has_many_values |= x > shape.range.low && x < shape.range.high;
        }
    }
    return shape;
}

static bf_status prepare_input(bf_call *call, size_t d, column_shape shape, bool may_log) {
    bf_inputs *inputs = &call->model->roles.inputs;
    inputs->items[d].fill = shape.moments.mean;
    if (!may_log || bf_is_time(&inputs->items[d]) || !shape.has_many_values ||
        shape.range.low < 0 || !(shape.skew > SKEWED)) {
        return BF_OK;
    }
    return bf_inputs_derive(inputs, d,
                            shape.range.low > 0 ? &BF_LOG_TRANSFORM : &BF_LOG1P_TRANSFORM,
                            LEAST_SHARE * shape.range.low, &call->model->arena, call->error);
}

bf_status bf_fit_prepare_inputs(bf_call *call, bf_rows *rows) {
    const bf_table *table = rows->table;
    bf_inputs *inputs = &call->model->roles.inputs;
    size_t count_source = rows->sources[inputs->count + BF_COUNT];
    size_t stride = 1 + table->rows / MOST_ROWS;
    double *counts = NULL;
    inputs->fills = call->member->spec.fills_inputs;
    bool may_log = call->member->spec.most_members > 1 && table->next == NULL;
    if (!inputs->fills && !may_log) {
        return BF_OK;
    }
    BF_TRY(BF_NEW(&call->scratch, counts, table->rows / stride + 1, call->error));
    for (size_t i = 0; i < table->rows; i += stride) {
        double count = count_source != SIZE_MAX ? bf_cell(&table->columns[count_source], i) : 1;
        counts[i / stride] = bf_rows_use(rows, table, i) && isfinite(count) ? count : 0;
    }
    for (size_t d = 0; d < bf_own_count(inputs); d++) {
        if (inputs->items[d].type != BF_COLUMN_CATEGORY) {
            BF_TRY(prepare_input(call, d, shape_of(rows, counts, stride, d), may_log));
        }
    }
    return bf_call_bind(call, call->model, table, BF_TO_FIT, rows);
}

void bf_fit_doubt_fills(bf_call *call) {
    const bf_member *member = call->member;
    bf_inputs *inputs = &call->model->roles.inputs;
    bool is_on_link = bf_traits_of(&member->likelihood).has_link && !member->likelihood.keeps_units;
    double sd = is_on_link ? 1 : bf_moments_scale(member->statistics.target, false);
    for (size_t d = 0; inputs->fills && d < bf_own_count(inputs); d++) {
        inputs->items[d].fill_sd = inputs->items[d].type != BF_COLUMN_CATEGORY ? sd : 0;
    }
}

/* Over the points that have a value of their own. */
static bf_status measure_fill(bf_probe *probe, size_t d, double *fills, bf_input *input,
                              bf_error *error) {
    double count = 0;
    double change = 0;
    for (size_t i = 0; i < probe->points.inputs.rows; i++) {
        fills[i] = input->fill;
        count += *bf_at(probe->points.inputs, i, d) != input->fill;
    }
    BF_TRY(bf_probe_change(probe, d, fills, &change, error));
    input->fill_sd = count > 0 ? fmax(change / sqrt(count), LEAST_DOUBT) : input->fill_sd;
    return BF_OK;
}

bf_status bf_fit_measure_fills(bf_call *call, const bf_member *member, const bf_block *sample) {
    bf_inputs *inputs = &call->model->roles.inputs;
    const bf_block *rows = member->engine->keeps_rows ? &member->gp->rows : sample;
    bf_probe probe;
    double *fills = NULL;
    if (!inputs->fills || bf_own_count(inputs) < 2 || rows == NULL) {
        return BF_OK;
    }
    BF_TRY(bf_probe_new(member, rows, MOST_PROBED_ROWS, &call->scratch, &probe, call->error));
    BF_TRY(BF_NEW(&call->scratch, fills, probe.points.inputs.rows, call->error));
    for (size_t d = 0; d < bf_own_count(inputs); d++) {
        if (inputs->items[d].type != BF_COLUMN_CATEGORY) {
            BF_TRY(measure_fill(&probe, d, fills, &inputs->items[d], call->error));
        }
    }
    return BF_OK;
}
