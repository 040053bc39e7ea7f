#include "fit/layers/layers.h"

#include "base/sort.h"
#include "gp/regression.h"

enum {
    /* Neighbours in more directions are no longer near, and each length slows the fit. */
    MOST_LOCAL_INPUTS = 14
};

/* Of the median residual that the broad part leaves. With less noise the rows are a surface, such
 * as a simulator's, for which the choice of kernel matters far more than the broad part. */
static const double LEAST_NOISE = 0.3;

static bf_status find_suitability(const bf_layering *l, bool *suits) {
    const bf_member *member = l->call->member;
    if (l->guide != NULL) {
        *suits = l->guide->gp->problem.has_broad_part;
        return BF_OK;
    }
    BF_TRY(bf_find_large_table(l->call, suits));
    *suits &= member->spec.kernel_choice == BF_KERNEL_AUTO && l->source->part_count == 0 &&
              l->source->rows->table->next == NULL;
    return BF_OK;
}

/* Ranks an input by the size of its broad effect. A category of many levels has none to show. */
static double rank_of(const bf_input *input, size_t turn) {
    return input->levels.count > BF_MOST_BROAD_LEVELS ? MOST_LOCAL_INPUTS / 2.0 : (double)turn;
}

static void add_local_factor(bf_text *text, const bf_inputs *inputs, const bool *is_local,
                             bool takes_categories) {
    size_t count = 0;
    for (size_t d = 0; d < bf_own_count(inputs); d++) {
        if (is_local[d] && (inputs->items[d].type == BF_COLUMN_CATEGORY) == takes_categories) {
            const char *name = takes_categories ? "category" : "matern32";
            bf_text_add(text, "%s%s%s",
                        count > 0          ? ", "
                        : text->length > 0 ? " * "
                                           : "",
                        count > 0 ? "" : name, count > 0 ? "" : "(");
            bf_expr_add_input(text, inputs, bf_usual_form(inputs, d));
            count++;
        }
    }
    bf_text_add(text, "%s", count > 0 ? ")" : "");
}

/* The local part takes the inputs that matter most, which are those most likely to interact. */
static bf_status build_local_part(bf_call *call, const size_t *turns, const bf_extent *extents) {
    const bf_inputs *inputs = call->member->inputs;
    size_t own = bf_own_count(inputs);
    bf_text text = {.arena = &call->model->arena};
    const char *kernel = NULL;
    bf_expr *expr = NULL;
    double *ranks = NULL;
    size_t *order = NULL;
    bool *is_local = NULL;
    BF_TRY(BF_NEW(&call->scratch, ranks, own, call->error));
    BF_TRY(BF_NEW(&call->scratch, is_local, own, call->error));
    for (size_t d = 0; d < own; d++) {
        ranks[d] = rank_of(&inputs->items[d], turns[d]);
    }
    BF_TRY(bf_sort_order(ranks, own, &call->scratch, &order, call->error));
    for (size_t k = 0; k < bf_min(own, MOST_LOCAL_INPUTS); k++) {
        is_local[order[k]] = true;
    }
    add_local_factor(&text, inputs, is_local, false);
    add_local_factor(&text, inputs, is_local, true);
    BF_TRY(bf_text_finish(&text, &kernel, call->error));
    BF_TRY(bf_expr_parse(kernel, "the local part", &call->model->arena, &expr, call->error));
    return bf_fit_take_kernel(call, expr, extents);
}

/* Gives sites without a trend, whose residuals are those of least squares. So many rows pin the
 * broad part down, and carrying it through each step would cost five times the rest. */
static bf_status remove_broad_part(bf_call *call, bf_sites *rest) {
    const bf_gp_problem *problem = &call->member->gp->problem;
    bf_matrix rows = bf_trend_and_residual(&problem->sites);
    bf_regression regression;
    BF_TRY(bf_regression_new(problem, &call->scratch, &regression, call->error));
    for (size_t i = 0; i < rows.rows; i++) {
        bf_regression_add(&regression, bf_at(rows, i, 0), rows.stride, 1 / problem->target_scale);
    }
    bf_regression_finish(&regression, false, (double)rows.rows);
    return bf_sites_without_trend(&problem->sites, bf_at(regression.update, 0, rows.columns - 1),
                                  &call->scratch, rest, call->error);
}

static bf_status estimate_on(const bf_layering *l, bf_sites rest, bf_estimation estimation,
                             double *score) {
    bf_gp_problem *problem = &l->call->member->gp->problem;
    bf_gp_problem whole = *problem;
    problem->sites = rest;
    problem->solver = bf_local_solver();
    estimation.extents = l->extents;
    bf_status status = bf_fit_estimate(l->call, estimation, score);
    problem->sites = whole.sites;
    problem->solver = whole.solver;
    return status;
}

/* Estimates from the values of a member, which may be the call's own. */
static bf_status estimate_from(const bf_layering *l, const bf_member *start, bf_sites rest,
                               bool is_rough, double *score) {
    bf_estimation estimation = {
        .start_noise = start->gp->problem.noise, .start_size = rest.all.rows, .is_rough = is_rough};
    BF_TRY(bf_fit_take_kernel_of(l->call, start, l->extents));
    return estimate_on(l, rest, estimation, score);
}

/* Climbs from the usual lengths and, where there is fine structure, from short ones too. */
static bf_status estimate_roughly(const bf_layering *l, bf_sites rest) {
    bf_call *call = l->call;
    bf_gp *gp = call->member->gp;
    double scores[2] = {0, -INFINITY};
    double *values = NULL;
    bool has_shortened = false;
    BF_TRY(estimate_on(l, rest, (bf_estimation){.is_rough = true}, &scores[0]));
    double noise = gp->problem.noise;
    BF_TRY(BF_COPY(&call->model->arena, values, gp->problem.values, gp->kernel.parameter_count,
                   call->error));
    BF_TRY(bf_shorten_lengths(l, &rest, &has_shortened));
    if (has_shortened) {
        BF_TRY(estimate_from(l, call->member, rest, true, &scores[1]));
    }
    if (!(scores[1] > scores[0])) {
        gp->problem.values = values;
        gp->problem.noise = noise;
    }
    return BF_OK;
}

static bf_status take_basis(const bf_layering *l, const char *text) {
    bf_call *call = l->call;
    bf_member *member = call->member;
    BF_TRY(bf_basis_from_text(text, member->inputs, true, &call->model->arena,
                              &member->resolved.basis, call->error));
    BF_TRY(bf_fit_sum_rows_anew(call, l->source->rows));
    return bf_fit_set_rows(call, &member->gp->rows, l->trend);
}

/* Where the noise is uneven, its estimate follows the quiet rows. So it is set against the median
 * residual, which does too. */
static bf_status find_surface(bf_call *call, const bf_sites *rest, bool *is_surface) {
    size_t count = rest->all.rows;
    double variance = pow(call->member->gp->problem.noise, 2);
    double *sizes = NULL;
    BF_TRY(BF_NEW(&call->scratch, sizes, count, call->error));
    for (size_t i = 0; i < count; i++) {
        variance += rest->known_variance[i] / (double)count;
        sizes[i] = fabs(rest->residual[i]);
    }
    *is_surface = sqrt(variance) <= LEAST_NOISE * bf_select_number(sizes, count, count / 2);
    return BF_OK;
}

static bf_status give_up(const bf_layering *l) {
    bf_gp_problem *problem = &l->call->member->gp->problem;
    problem->has_broad_part = false;
    problem->noise = l->call->member->spec.noise;
    problem->jitter = 0;
    BF_TRY(take_basis(l, "1"));
    return bf_fit_take_first_kernel(l->call, l->extents);
}

bf_status bf_fit_try_layers(const bf_layering *l) {
    bf_call *call = l->call;
    bf_member *member = call->member;
    bf_gp_problem *problem = &member->gp->problem;
    const char *basis = NULL;
    size_t *turns = NULL;
    bf_sites rest;
    bool suits = false;
    bool is_surface = false;
    BF_TRY(find_suitability(l, &suits));
    if (!suits) {
        return BF_OK;
    }
    call->model->roles.inputs.prefers_logs = true;
    problem->has_broad_part = true;
    BF_TRY(BF_NEW(&call->scratch, turns, bf_own_count(member->inputs), call->error));
    BF_TRY(bf_write_broad_part(call, &basis, turns));
    BF_TRY(take_basis(l, basis));
    BF_TRY(remove_broad_part(call, &rest));
    if (l->guide == NULL) {
        BF_TRY(build_local_part(call, turns, l->extents));
        BF_TRY(estimate_roughly(l, rest));
        BF_TRY(find_surface(call, &rest, &is_surface));
        if (is_surface) {
            return give_up(l);
        }
    }
    return estimate_from(l, l->guide != NULL ? l->guide : member, rest, false, NULL);
}
