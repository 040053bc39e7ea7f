/* The slopes of a kernel's linear terms, with intervals over the lead's nodes. */
#include "explain/fitted_parts.h"

#include "frame/complete.h"

#include <math.h>

enum {
    /* A loaded model must factor its matrix for an interval. Beyond this, that takes seconds. */
    MOST_DENSE_SITES = 4000
};

/* The columns of the work, which has a row for each node. */
enum {
    WEIGHT,
    CENTER,
    SCALE,
    FIELDS
};

/* A local solver sees too few rows at a time to tell a line from the other terms. */
static bool can_find_slopes(const bf_member *member) {
    const bf_solver *solver = member->gp->problem.solver;
    return !solver->is_local &&
           (!solver->is_dense || bf_member_site_count(member) <= MOST_DENSE_SITES);
}

/* A line has the same slope at every point, so one will do. */
static bf_status find_slope(const bf_fitted_parts *fit, bf_predictor *p, bf_view view,
                            bf_matrix work, bf_slope *slope) {
    const bf_member *member = fit->member;
    bf_block point = bf_block_part(&fit->probe.points, 0, 1);
    double speed = bf_slope_of_form(member->inputs, slope->form, point.inputs, 0);
    for (size_t k = 0; k < work.rows; k++) {
        BF_TRY(bf_predictor_use(p, bf_node_at(member, k), fit->error));
        BF_TRY(bf_predictor_run(p, &point, view, true, fit->error));
        *bf_at(work, k, WEIGHT) = bf_node_weight(member, k);
        *bf_at(work, k, CENTER) = *p->mean / speed;
        *bf_at(work, k, SCALE) = sqrt(*p->variance) / fabs(speed);
    }
    bf_mixture mixture = {work.rows, bf_at(work, 0, WEIGHT), bf_at(work, 0, CENTER),
                          bf_at(work, 0, SCALE), p->degrees};
    bf_interval interval = bf_central_interval(fit->probability, p->degrees);
    slope->mean = bf_mixture_mean(&mixture);
    slope->lower = bf_mixture_quantile(&mixture, interval.lower);
    slope->upper = bf_mixture_quantile(&mixture, interval.upper);
    return BF_OK;
}

/* A transform such as sqrt may have no usable slope at the point, and a term that reads two forms
 * of an input has no one slope by it. */
static bool has_slope(const bf_fitted_parts *fit, const bf_kernel_node *term, size_t form) {
    const bf_inputs *inputs = fit->member->inputs;
    return isnormal(bf_slope_of_form(inputs, form, fit->probe.points.inputs, 0)) &&
           bf_node_form_of(term, inputs, inputs->items[form].source, form + 1) == SIZE_MAX;
}

static bool is_used_elsewhere(const bf_fitted_parts *fit, size_t index, size_t input) {
    bool is_used = bf_count_reading_terms(fit->member, input) > 0;
    for (size_t k = 0; k < fit->parts.columns; k++) {
        is_used |= k != index && fit->terms[k].uses[input] && !fit->terms[k].is_ambiguous;
    }
    return is_used;
}

/* A line over several inputs has a slope by each, whether or not the rows call for one. */
static void drop_doubtful_slopes(const bf_fitted_parts *fit, size_t index) {
    bf_term_finding *found = &fit->terms[index];
    size_t kept = 0;
    for (size_t k = 0; k < found->slope_count; k++) {
        bf_slope slope = found->slopes[k];
        size_t input = fit->member->inputs->items[slope.form].source;
        if (slope.lower < 0 && slope.upper > 0 && is_used_elsewhere(fit, index, input)) {
            found->uses[input] = false;
        } else {
            found->slopes[kept++] = slope;
        }
    }
    found->is_ambiguous = kept == 0 && found->slope_count > 0;
    found->slope_count = kept;
}

bf_status bf_find_slopes(bf_fitted_parts *fit, size_t index) {
    const bf_member *member = fit->member;
    const bf_kernel_node *term = bf_component_kernel(member, index);
    bf_term_finding *found = &fit->terms[index];
    if (!bf_node_is_linear(term) || !can_find_slopes(member)) {
        return BF_OK;
    }
    bf_predictor predictor;
    bf_matrix work;
    bf_predictor_request request = {.capacity = 1, .wants_spread = true, .wants_slopes = true};
    BF_TRY(bf_predictor_new(bf_node_at(member, 0), request, fit->scratch, &predictor, fit->error));
    BF_TRY(bf_matrix_new(bf_node_count(member), FIELDS, fit->scratch, &work, fit->error));
    BF_TRY(BF_NEW(fit->scratch, found->slopes, term->column_count, fit->error));
    for (size_t d = 0; d < bf_own_count(member->inputs); d++) {
        size_t form = bf_node_form_of(term, member->inputs, d, 0);
        if (found->uses[d] && has_slope(fit, term, form)) {
            bf_slope *slope = &found->slopes[found->slope_count++];
            slope->form = form;
            BF_TRY(find_slope(fit, &predictor, (bf_view){index, d, 0}, work, slope));
        }
    }
    if (term->column_count > 1) {
        drop_doubtful_slopes(fit, index);
    }
    return BF_OK;
}
