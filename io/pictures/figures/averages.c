/* The function along one input, averaged over the rows' values of the others: partial dependence.
 */
#include "io/pictures/figures/figures.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_RANKED = 10000,
    /* Averaging narrows the band by a factor that changes slowly, so it is found at so few steps.
     */
    NARROWING_STEPS = 4
};

typedef struct {
    double target;
    double weight;
    size_t index;
} ranked_row;

static int compare_targets(const void *first, const void *second) {
    const ranked_row *a = first;
    const ranked_row *b = second;
    int order = (a->target > b->target) - (a->target < b->target);
    return order != 0 ? order : (a->index > b->index) - (a->index < b->index);
}

/* Writes the complete rows among up to MOST_RANKED by rising target, and returns their count. */
static size_t rank_rows(const model_view *m, const row_set *rows, ranked_row *ranked) {
    size_t most = bf_min(rows->count, MOST_RANKED);
    size_t count = 0;
    for (size_t k = 0; k < most; k++) {
        size_t i = k * rows->count / most;
        ranked_row row = {rows->net_target[i], rows->counts != NULL ? rows->counts[i] : 1, i};
        bool is_complete = !isnan(row.target) && row.weight > 0;
        for (size_t d = 0; d < m->input_count; d++) {
            is_complete &= !isnan(rows->inputs[d][i]);
        }
        ranked[count] = row;
        count += is_complete;
    }
    qsort(ranked, count, sizeof *ranked, compare_targets);
    return count;
}

/* Rows at even ranks of the target have nearly the mean of them all, which random ones would miss.
 */
bf_status sample_rows(const model_view *m, size_t most, row_sample *sample) {
    const row_set *rows = m->training.count > 0 ? &m->training : &m->new_rows;
    ranked_row *ranked = NULL;
    BF_TRY(BF_NEW(m->ctx->arena, ranked, bf_min(rows->count, MOST_RANKED) + 1, m->ctx->error));
    size_t count = rank_rows(m, rows, ranked);
    double total = 0;
    for (size_t k = 0; k < count; k++) {
        total += ranked[k].weight;
    }
    *sample =
        (row_sample){.rows = rows, .count = (size_t)fmin((double)most, fmax(total, (double)count))};
    double all = total * (double)rows->count / (double)bf_max(1, count);
    sample->share = fmin(1, (double)sample->count / all);
    BF_TRY(BF_NEW(m->ctx->arena, sample->indices, sample->count + 1, m->ctx->error));
    double passed = 0;
    for (size_t j = 0, k = 0; j < sample->count; j++) {
        double rank = ((double)j + 0.5) * total / (double)sample->count;
        while (k + 1 < count && passed + ranked[k].weight < rank) {
            passed += ranked[k++].weight;
        }
        sample->indices[j] = ranked[k].index;
    }
    return BF_OK;
}

static bool is_averaged(const model_view *m, size_t d, size_t input) {
    return d != input && m->at_points[d] == NULL;
}

bool has_inputs_to_average(const model_view *m, size_t input) {
    bool has = false;
    for (size_t d = 0; d < m->input_count; d++) {
        has |= is_averaged(m, d, input);
    }
    return has;
}

/* Makes a run of the sample's rows for each of `count` values of the input. */
static bf_status cross_with_rows(const model_view *m, size_t input, size_t count, const double *x,
                                 const row_sample *sample, slice *points) {
    BF_TRY(slice_new(m, count * sample->count, points));
    for (size_t d = 0; d < m->input_count; d++) {
        double *values = NULL;
        if (d == input || is_averaged(m, d, input)) {
            BF_TRY(BF_NEW(m->ctx->arena, values, points->count, m->ctx->error));
        }
        for (size_t i = 0; values != NULL && i < points->count; i++) {
            values[i] = d == input ? x[i / sample->count]
                                   : sample->rows->inputs[d][sample->indices[i % sample->count]];
        }
        points->columns[d] = values;
    }
    return BF_OK;
}

/* Puts the mean of each of `count` runs at the start of the array. */
static void average_runs(size_t count, size_t length, double *values) {
    for (size_t i = 0; i < count; i++) {
        double sum = 0;
        for (size_t j = 0; j < length; j++) {
            sum += values[i * length + j];
        }
        values[i] = sum / (double)length;
    }
}

/* Gives the standard error that the choice of rows leaves in the curve's shape, at each of `count`
 * runs of values. Where inputs only add up, every row has the same shape, and it is 0. */
static bf_status find_sampling_errors(const model_view *m, size_t count, const double *values,
                                      const row_sample *sample, double **errors) {
    size_t length = sample->count;
    double *heights = NULL; /* of each row's own curve */
    BF_TRY(BF_NEW(m->ctx->arena, heights, length, m->ctx->error));
    BF_TRY(BF_NEW(m->ctx->arena, *errors, count, m->ctx->error));
    for (size_t i = 0; i < count * length; i++) {
        heights[i % length] += values[i] / (double)count;
    }
    for (size_t i = 0; length > 1 && i < count; i++) {
        double mean = 0;
        double squares = 0;
        for (size_t j = 0; j < length; j++) {
            double step = values[i * length + j] - heights[j] - mean;
            mean += step / (double)(j + 1);
            squares += step * step * (double)j / (double)(j + 1);
        }
        (*errors)[i] = sqrt((1 - sample->share) * squares / (double)(length * (length - 1)));
    }
    return BF_OK;
}

/* Gives the sd of the function's average at x, over the average of its sds. */
static bf_status find_narrowing(const model_view *m, size_t input, double x,
                                const row_sample *sample, double *factor) {
    slice points;
    double *covariance = NULL;
    double variance = 0;
    double sds = 0;
    BF_TRY(cross_with_rows(m, input, 1, &x, sample, &points));
    BF_TRY(slice_covariance(&points, &covariance));
    for (size_t i = 0; i < points.count * points.count; i++) {
        variance += covariance[i];
        sds += i % (points.count + 1) == 0 ? sqrt(covariance[i]) : 0;
    }
    *factor = fmin(1, sqrt(fmax(0, variance)) / sds); /* 1 where there are no finite sds */
    return BF_OK;
}

/* Gives that factor at each of the curve's points. Levels have no order, so each gets its own. */
static bf_status find_narrowings(const model_view *m, size_t input, const curve *k,
                                 const row_sample *sample, double **factors) {
    bool is_each_found = m->inputs[input].axis.type == BF_COLUMN_CATEGORY || !m->is_gp;
    size_t stride =
        is_each_found ? 1 : bf_max(1, (k->count + NARROWING_STEPS - 2) / NARROWING_STEPS);
    BF_TRY(BF_NEW(m->ctx->arena, *factors, k->count, m->ctx->error));
    double *own = *factors;
    BF_TRY(find_narrowing(m, input, k->x[0], sample, own));
    for (size_t from = 0; from + 1 < k->count; from += stride) {
        size_t to = bf_min(from + stride, k->count - 1);
        BF_TRY(find_narrowing(m, input, k->x[to], sample, &own[to]));
        for (size_t i = from + 1; i < to; i++) {
            own[i] = own[from] + (own[to] - own[from]) * (double)(i - from) / (double)(to - from);
        }
    }
    return BF_OK;
}

/* The rows' intervals are averaged and then narrowed, which keeps their skew and their tails. Under
 * a warp they lie around the median, and are moved to the mean. */
bf_status averaged_curve_of(const slice *points, size_t input, const row_sample *sample,
                            curve *found) {
    const model_view *m = points->of;
    const char *names[] = {has_bound(m) ? "median" : "mean", "latent_lower", "latent_upper",
                           "median"};
    bool is_warped = has_nonlinear_scale(m) && m->family.link == NULL && !has_bound(m);
    size_t count = BF_LENGTH(names) - !is_warped;
    double *results[BF_LENGTH(names)];
    double *factors = NULL;
    double *errors = NULL;
    slice crossed;
    *found = (curve){.count = points->count, .x = points->columns[input]};
    BF_TRY(cross_with_rows(m, input, found->count, found->x, sample, &crossed));
    BF_TRY(slice_predict(&crossed, count, names, results));
    BF_TRY(find_narrowings(m, input, found, sample, &factors));
    BF_TRY(find_sampling_errors(m, found->count, results[0], sample, &errors));
    for (size_t j = 0; j < count; j++) {
        cut_at_bounds(m, crossed.count, results[j]);
        average_runs(found->count, sample->count, results[j]);
    }
    double *line = found->y[MEAN] = results[0];
    double *lower = found->y[LOWER] = found->y[LATENT_LOWER] = results[1];
    double *upper = found->y[UPPER] = found->y[LATENT_UPPER] = results[2];
    const double *center = is_warped ? results[3] : line;
    double z = central_z(points->probability);
    for (size_t i = 0; i < found->count; i++) {
        lower[i] = line[i] - hypot(factors[i] * (lower[i] - center[i]), z * errors[i]);
        upper[i] = line[i] + hypot(factors[i] * (upper[i] - center[i]), z * errors[i]);
        if (m->family.link != NULL) { /* which keeps the function in a range */
            lower[i] = fmax(lower[i], 0);
            upper[i] = m->family.is_binary ? fmin(upper[i], 1) : upper[i];
        }
    }
    cut_at_bounds(m, found->count, lower);
    cut_at_bounds(m, found->count, upper);
    return BF_OK;
}
