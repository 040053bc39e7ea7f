/* Tests a dense form against a solver that predicts by other algebra. The two differ where that
 * solver cuts a kernel's series short, or where the dense one loses more to rounding. */
#include "export/export.h"

#include <math.h>

enum {
    PROBES = 64 /* a multiple of BF_PAD */
};

/* Of the span of the sites: how far the probes reach beyond them, as forecasts do. */
static const double REACH = 0.25;

/* The probes are few, so other points may have a gap that is so many times as large. */
static const double MARGIN = 2;

/* What one way of predicting makes of the probes, as in bf_query. */
typedef struct {
    bf_matrix loadings; /* and then the mean */
    double explained[PROBES];
} answers;

/* Takes sites evenly, and moves each away from its counterpart at the other end. */
static void place_probes(const bf_inputs *inputs, bf_matrix sites, bf_matrix probes) {
    for (size_t i = 0; i < PROBES; i++) {
        size_t site = i * (sites.rows - 1) / (PROBES - 1);
        for (size_t d = 0; d < sites.columns; d++) {
            double value = *bf_at(sites, site, d);
            double away = value - *bf_at(sites, sites.rows - 1 - site, d);
            bool moves = inputs->items[d].type != BF_COLUMN_CATEGORY;
            *bf_at(probes, i, d) = moves ? value + REACH * away : value;
        }
    }
}

static bf_status ask_solver(const bf_gp *gp, bf_evaluator *evaluator, bf_matrix probes,
                            bf_arena *scratch, answers *result, bf_error *error) {
    size_t rank = gp->dual.columns - 1;
    double means[PROBES] = {0};
    BF_TRY(bf_matrix_new(rank + 1, PROBES, scratch, &result->loadings, error));
    bf_query query = {gp,
                      evaluator,
                      PROBES,
                      .wants_spread = true,
                      .mean = means,
                      .loadings = bf_rows_of(result->loadings, 0, rank),
                      .explained = result->explained};
    BF_TRY(gp->problem.solver->prepare(&query, scratch, error));
    gp->problem.solver->predict(&query, probes);
    bf_matrix_copy(bf_matrix_of(means, 1, PROBES), bf_rows_of(result->loadings, rank, 1));
    return BF_OK;
}

static bf_status ask_form(const bf_dense_form *form, bf_evaluator *evaluator, bf_matrix probes,
                          bf_arena *scratch, answers *result, bf_error *error) {
    bf_matrix cross;
    BF_TRY(bf_matrix_new(form->centers.rows, PROBES, scratch, &cross, error));
    BF_TRY(bf_matrix_new(form->dual.columns, PROBES, scratch, &result->loadings, error));
    bf_kernel_fill(evaluator, form->centers, probes, cross);
    bf_multiply(1, form->dual, BF_TRANSPOSED, cross, BF_PLAIN, 0, result->loadings);
    bf_solve_lower(form->root, BF_PLAIN, cross);
    for (size_t i = 0; i < PROBES; i++) {
        result->explained[i] = bf_simd()->dot(cross.rows, bf_at(cross, 0, i), bf_at(cross, 0, i));
    }
    return BF_OK;
}

/* Returns a bound on the gap in the mean or the sd at a probe, given its variance before any row.
 */
static double gap_at(const answers *a, const answers *b, size_t i, double prior) {
    double gap = sqrt(fmax(0, prior - a->explained[i])) - sqrt(fmax(0, prior - b->explained[i]));
    for (size_t k = 0; k < a->loadings.rows; k++) {
        gap = hypot(gap, *bf_at(a->loadings, k, i) - *bf_at(b->loadings, k, i));
    }
    return gap;
}

bf_status bf_check_agreement(const bf_member *node, const bf_dense_form *form, bf_arena *scratch,
                             bf_error *error) {
    const bf_gp *gp = node->gp;
    bf_evaluator evaluator;
    bf_matrix probes;
    answers own = {0};
    answers dense = {0};
    double priors[PROBES];
    double gap = 0;
    BF_TRY(bf_evaluator_new(&gp->kernel, gp->problem.values, scratch, &evaluator, error));
    BF_TRY(bf_matrix_new(PROBES, form->centers.columns, scratch, &probes, error));
    place_probes(node->inputs, form->centers, probes);
    BF_TRY(ask_solver(gp, &evaluator, probes, scratch, &own, error));
    BF_TRY(ask_form(form, &evaluator, probes, scratch, &dense, error));
    bf_kernel_diagonal(&evaluator, probes, priors);
    for (size_t i = 0; i < PROBES; i++) {
        /* fmax passes over a probe that has left the kernel's domain. */
        gap = fmax(gap, gap_at(&own, &dense, i, priors[i] + pow(gp->problem.noise, 2)));
    }
    gap *= MARGIN / bf_member_target_scale(node);
    if (gap > BF_EXPORT_TOLERANCE) {
        return BF_FAIL(
            error, BF_ERROR_DATA,
            "this model cannot be exported, since the code would differ from %s by up to %.0e of "
            "the target's spread; fit it again with its --kernel and --solver %s",
            gp->problem.solver->title, gap, bf_dense_solver()->name);
    }
    return BF_OK;
}
