/* The population's slope by an input that varies by group.
 *
 * It is that input's coefficient, unless the kernel has a curve in the input too. The two can then
 * trade any share of a line, and only their sum is well known. So the slope of the sum is measured,
 * between low and high values of the input that are paired by rank, with the other inputs held. */
#include "explain/explain.h"

#include "base/sort.h"
#include "frame/complete.h"
#include "gp/groups.h"
#include "model/components.h"
#include "predict/predictor.h"

#include <math.h>

enum {
    PAIRS = 64,
    /* A loaded model must factor its matrix for an interval. Beyond this, that takes seconds. */
    MOST_DENSE_SITES = 4000,
    DIGITS = 4
};

/* The slope is the sum of the weights times the function at the points. */
typedef struct {
    bf_block points;
    double *weights;
} contrast;

/* Returns the own input whose slope the term varies; SIZE_MAX if it is no such term. */
static size_t varied_input(const bf_kernel *kernel, size_t index) {
    bf_group_term term = bf_group_term_of(kernel, bf_kernel_summand(kernel, index));
    bool is_slope = term.varied != NULL && bf_node_is_linear(term.varied) &&
                    *term.varied->columns < bf_own_count(kernel->inputs);
    return is_slope ? *term.varied->columns : SIZE_MAX;
}

static bool needs_slope(const bf_kernel *kernel, size_t input) {
    bool is_varied = false;
    bool is_curved = false;
    for (size_t k = 0; k < kernel->summands; k++) {
        const bf_kernel_node *term = bf_kernel_summand(kernel, k);
        is_varied |= varied_input(kernel, k) == input;
        is_curved |= !bf_is_group_term(kernel, term) &&
                     bf_node_form_of(term, kernel->inputs, input, 0) != SIZE_MAX;
    }
    return is_varied && is_curved;
}

/* A local solver sees too few rows at a time to tell the population from the groups. */
static bool can_find_slopes(const bf_member *member) {
    const bf_solver *solver = member->gp->problem.solver;
    return member->spec.has_groups && member->gp->kernel.summands <= BF_MOST_ADDENDS &&
           !solver->is_local &&
           (!solver->is_dense || bf_member_site_count(member) <= MOST_DENSE_SITES);
}

static bf_view population_view(const bf_member *member) {
    const bf_kernel *kernel = &member->gp->kernel;
    bf_view view = {bf_component_of_term(member, 0), SIZE_MAX, 0};
    for (size_t k = 0; k < kernel->summands; k++) {
        view.addends |= (uint64_t)!bf_is_group_term(kernel, bf_kernel_summand(kernel, k)) << k;
    }
    return view;
}

/* Each pair is one row, and its copy with the input's value at the opposite rank. */
static bf_status make_contrast(bf_call *call, const bf_member *member, size_t input, contrast *c) {
    const bf_block *rows = &member->gp->rows;
    const double *x = bf_at(rows->inputs, 0, input);
    size_t count = rows->inputs.rows;
    size_t *order = NULL;
    double squares = 0;
    BF_TRY(bf_sort_order(x, count, &call->scratch, &order, call->error));
    BF_TRY(bf_block_new(2 * (size_t)PAIRS, rows->inputs.columns, &call->scratch, &c->points,
                        call->error));
    BF_TRY(BF_NEW(&call->scratch, c->weights, 2 * (size_t)PAIRS, call->error));
    for (size_t k = 0; k < PAIRS; k++) {
        size_t rank = (2 * k + 1) * count / (2 * (size_t)PAIRS);
        double ends[2] = {x[order[rank]], x[order[count - 1 - rank]]};
        for (size_t side = 0; side < 2; side++) {
            size_t i = c->points.inputs.rows++;
            bf_block_copy_row(rows, order[rank], &c->points, i);
            *bf_at(c->points.inputs, i, input) = ends[side];
            c->weights[i] = ends[side] - ends[1 - side];
        }
        squares += pow(ends[0] - ends[1], 2);
    }
    for (size_t i = 0; i < c->points.inputs.rows; i++) {
        c->weights[i] /= squares;
    }
    BF_TRY(bf_derive_inputs(member->inputs, &c->points, call->error));
    bf_pad_points(c->points.inputs);
    return BF_OK;
}

/* Gives the contrast's mean and scale under the predictor's node. `covariance` is scratch. */
static bf_status measure(bf_predictor *p, const contrast *c, bf_matrix covariance, double *center,
                         double *scale, bf_error *error) {
    size_t count = covariance.rows;
    double variance = 0;
    BF_TRY(bf_predictor_run(p, &c->points, population_view(p->member), true, error));
    bf_matrix_zero(covariance);
    BF_TRY(bf_predictor_process_covariance(p, c->points.inputs, covariance, error));
    bf_add_square(1, bf_part(p->loadings, 0, 0, p->rank, count), BF_TRANSPOSED, covariance);
    for (size_t j = 0; j < count; j++) {
        double below = bf_simd()->dot(count - j, bf_at(covariance, j, j), c->weights + j);
        variance += c->weights[j] * (2 * below - c->weights[j] * *bf_at(covariance, j, j));
    }
    *center = bf_simd()->dot(count, p->mean, c->weights);
    *scale = sqrt(fmax(variance, 0));
    return BF_OK;
}

static bf_status find_slope(bf_call *call, const bf_member *member, const contrast *c,
                            bf_mixture *slope) {
    size_t count = c->points.inputs.rows;
    size_t nodes = bf_node_count(member);
    bf_predictor p;
    bf_matrix covariance;
    double *weights = NULL;
    bf_predictor_request request = {.capacity = count, .wants_spread = true};
    BF_TRY(bf_predictor_new(bf_node_at(member, 0), request, &call->scratch, &p, call->error));
    BF_TRY(bf_matrix_new(count, count, &call->scratch, &covariance, call->error));
    BF_TRY(BF_NEW(&call->scratch, weights, 3 * nodes, call->error));
    double *centers = weights + nodes;
    double *scales = centers + nodes;
    for (size_t k = 0; k < nodes; k++) {
        weights[k] = bf_node_weight(member, k);
        BF_TRY(bf_predictor_use(&p, bf_node_at(member, k), call->error));
        BF_TRY(measure(&p, c, covariance, &centers[k], &scales[k], call->error));
    }
    *slope = (bf_mixture){nodes, weights, centers, scales, p.degrees};
    return BF_OK;
}

static void put_slope(const char *name, const bf_mixture *slope, bf_summary *summary,
                      json_t *list) {
    bf_interval ends = bf_central_interval(bf_summary_number(summary, "level"), slope->degrees);
    json_t *entry = bf_summary_put(summary, list, NULL, json_object());
    bf_summary_put(summary, entry, "name", json_string(name));
    bf_summary_put(summary, entry, "mean", bf_json_number(bf_mixture_mean(slope)));
    bf_summary_put(summary, entry, "sd", bf_json_number(bf_mixture_sd(slope)));
    bf_summary_put(summary, entry, "lower", bf_json_number(bf_mixture_quantile(slope, ends.lower)));
    bf_summary_put(summary, entry, "upper", bf_json_number(bf_mixture_quantile(slope, ends.upper)));
}

bf_status bf_put_average_slopes(bf_call *call, const bf_member *member, bf_summary *summary) {
    json_t *list = bf_summary_set(summary, "average_slopes", json_array());
    for (size_t d = 0; can_find_slopes(member) && d < bf_own_count(member->inputs); d++) {
        contrast c;
        bf_mixture slope;
        if (!needs_slope(&member->gp->kernel, d)) {
            continue;
        }
        BF_TRY(make_contrast(call, member, d, &c));
        if (isfinite(*c.weights)) { /* the input is not one value at nearly every row */
            BF_TRY(find_slope(call, member, &c, &slope));
            put_slope(member->inputs->items[d].name, &slope, summary, list);
        }
    }
    return BF_OK;
}

static bf_digits digits_of(const json_t *entry, const char *key) {
    const json_t *value = json_object_get(entry, key);
    return bf_summary_digits(json_is_number(value) ? json_number_value(value) : NAN, DIGITS);
}

void bf_describe_average_slopes(bf_summary *summary) {
    const json_t *slopes = json_object_get(summary->root, "average_slopes");
    for (size_t k = 0; k < json_array_size(slopes); k++) {
        const json_t *entry = json_array_get(slopes, k);
        bf_text_add(&summary->text,
                    "With the curve, the population's slope by %s averages %s (%s to %s).\n",
                    json_string_value(json_object_get(entry, "name")),
                    digits_of(entry, "mean").text, digits_of(entry, "lower").text,
                    digits_of(entry, "upper").text);
    }
}
