/* Streams rows, and the sums of other sparse GPs, into a GP's sums. */
#include "gp/sparse/fit.h"

#include "gp/rows.h"

#include <math.h>
#include <string.h>

enum {
    /* Each further pass adds inducing points where the one before missed rows. */
    MOST_PASSES = 3
};

/* A warning is due if the inducing points miss this share of the noise's variance, on average. */
static const double MUCH_MISSED = 0.5;

typedef struct {
    bf_gp *gp;
    const bf_gp_source *source;
    bf_sparse_statistics *statistics;
    double usually_missed; /* as in bf_inducing */
    bf_missed_rows missed_rows;
    bf_arena *arena;
    bf_arena scratch;
    bf_error *error;
} absorption;

/* Chooses inducing points among the GP's sites. */
static bf_status start_anew(absorption *a, const bf_trend *trend) {
    bf_gp_problem *problem = &a->gp->problem;
    const void *plan = NULL;
    if (problem->noise == 0 && !a->gp->has_stand_ins) {
        problem->jitter = fmax(problem->jitter, bf_safe_jitter(0));
    }
    BF_TRY(bf_sparse_plan(problem, (bf_effort){.seed = a->source->seed}, &a->scratch, &plan,
                          a->error));
    const bf_inducing *inducing = plan;
    a->usually_missed = inducing->missed;
    return bf_sparse_statistics_new(inducing->points, trend->basis, trend->statistics->centers,
                                    a->arena, a->statistics, a->error);
}

static bf_status start_like(absorption *a, const bf_gp *like) {
    const bf_sparse_statistics *old = &bf_sparse_fit_of(like)->statistics;
    a->usually_missed = old->sums.missed / old->sums.count;
    BF_TRY(bf_sparse_statistics_new(old->inducing, a->gp->basis, old->centers, a->arena,
                                    a->statistics, a->error));
    bf_renumber_levels(like->basis->inputs, a->gp->basis->inputs, a->statistics->inducing);
    bf_pad_points(a->statistics->inducing);
    return BF_OK;
}

/* A part's own sums hold only under its own hyperparameters. Under new ones its rows are needed. */
static bf_status add_part(absorption *a, const bf_gp *part) {
    const bf_basis *basis = a->gp->basis;
    if (a->source->like != NULL) {
        return bf_sparse_statistics_merge(part->basis, &bf_sparse_fit_of(part)->statistics, basis,
                                          a->statistics, a->error);
    }
    bf_block rows;
    BF_TRY(bf_gp_copy_rows(part, basis->inputs, &a->scratch, &rows, a->error));
    return bf_sparse_statistics_add_rows(&a->gp->problem, basis, &rows, NULL, NULL, a->statistics,
                                         a->error);
}

static bf_status add_stand_ins(absorption *a) {
    bf_gp_problem problem = a->gp->problem;
    bf_block rows;
    BF_TRY(bf_rows_of_stand_ins(&problem, &a->scratch, &rows, a->error));
    problem.noise = 0;
    return bf_sparse_statistics_add_rows(&problem, a->gp->basis, &rows, NULL, NULL, a->statistics,
                                         a->error);
}

/* One pass over the source. Only the table's rows are watched for being missed. */
static bf_status add_all(absorption *a) {
    const bf_gp_source *source = a->source;
    BF_TRY(bf_missed_rows_new(a->statistics->inducing.columns, a->usually_missed, &a->scratch,
                              &a->missed_rows, a->error));
    if (a->gp->has_stand_ins) {
        return add_stand_ins(a);
    }
    for (size_t k = 0; k < source->part_count; k++) {
        BF_TRY(add_part(a, source->parts[k]));
    }
    return bf_sparse_statistics_add_rows(&a->gp->problem, a->gp->basis, source->block, source->rows,
                                         source->rows != NULL ? &a->missed_rows : NULL,
                                         a->statistics, a->error);
}

/* Adds inducing points at the missed rows. If any are worth it, the sums start again from 0. */
static bf_status grow(absorption *a, bool *has_grown) {
    const bf_gp_problem *problem = &a->gp->problem;
    bf_matrix inducing = a->statistics->inducing;
    BF_TRY(bf_sparse_extend(problem, a->missed_rows.points, bf_sparse_most_inducing(problem),
                            &a->scratch, &inducing, a->error));
    *has_grown = inducing.rows > a->statistics->inducing.rows;
    if (!*has_grown) {
        return BF_OK;
    }
    BF_TRY(bf_sparse_statistics_new(inducing, a->gp->basis, a->statistics->centers, a->arena,
                                    a->statistics, a->error));
    return add_all(a);
}

static bf_status warn_of_missed_rows(const absorption *a, bf_strings *warnings) {
    const bf_sparse_sums *sums = &a->statistics->sums;
    if (a->missed_rows.count > 0) {
        return bf_strings_add(
            warnings, a->arena, a->error,
            "the inducing points do not reach %zu of the rows, so the model learns little from "
            "those; fit all the rows anew, with more --inducing or with --solver %s",
            a->missed_rows.count, bf_local_solver()->name);
    }
    if (sums->missed > MUCH_MISSED * sums->count) {
        return bf_strings_add(
            warnings, a->arena, a->error,
            "the inducing points miss much of the function's variance at the rows; fit them all "
            "anew, with more --inducing or with --solver %s",
            bf_local_solver()->name);
    }
    return BF_OK;
}

static bf_status absorb(absorption *a, const bf_trend *trend, bf_strings *warnings) {
    const bf_gp_source *source = a->source;
    if (source->like != NULL) {
        BF_TRY(start_like(a, source->like));
    } else {
        BF_TRY(start_anew(a, trend));
    }
    BF_TRY(add_all(a));
    /* A part that is fitted to be merged must keep the inducing points of the GP that it is like.
     */
    bool may_grow = source->like == NULL || source->part_count > 0;
    for (int pass = 1; may_grow && a->missed_rows.count > 0 && pass < MOST_PASSES; pass++) {
        BF_TRY(grow(a, &may_grow));
    }
    return warnings != NULL ? warn_of_missed_rows(a, warnings) : BF_OK;
}

bf_status bf_sparse_absorb(bf_gp *gp, const bf_gp_source *source, const bf_trend *trend,
                           bf_strings *warnings, bf_arena *arena, bf_error *error) {
    bf_sparse_fit *fit = NULL;
    BF_TRY(BF_NEW(arena, fit, 1, error));
    gp->own = fit;
    absorption a = {
        .gp = gp, .source = source, .statistics = &fit->statistics, .arena = arena, .error = error};
    bf_status status = absorb(&a, trend, warnings);
    bf_arena_free(&a.scratch);
    return status;
}

static bool are_same_cell(const bf_input *a, double x, const bf_input *b, double y) {
    return a->type == b->type &&
           (a->type == BF_COLUMN_CATEGORY
                ? strcmp(a->levels.items[(size_t)x], b->levels.items[(size_t)y]) == 0
                : x == y);
}

static bool have_same_inducing(const bf_gp *a, const bf_gp *b) {
    bf_matrix first = bf_sparse_fit_of(a)->statistics.inducing;
    bf_matrix second = bf_sparse_fit_of(b)->statistics.inducing;
    bool same = first.rows == second.rows && first.columns == second.columns;
    for (size_t d = 0; same && d < first.columns; d++) {
        const bf_input *inputs[2] = {&a->basis->inputs->items[d], &b->basis->inputs->items[d]};
        same = strcmp(inputs[0]->name, inputs[1]->name) == 0;
        for (size_t i = 0; same && i < first.rows; i++) {
            same = are_same_cell(inputs[0], *bf_at(first, i, d), inputs[1], *bf_at(second, i, d));
        }
    }
    return same;
}

const char *bf_sparse_difference(const bf_gp *a, const bf_gp *b) {
    if (a->has_stand_ins) {
        return NULL; /* the sums are made anew from the rows */
    }
    bool same = have_same_inducing(a, b);
    for (size_t f = 0; same && f <= a->basis->factor_count; f++) {
        same = bf_sparse_fit_of(a)->statistics.centers[f] ==
               bf_sparse_fit_of(b)->statistics.centers[f];
    }
    return same ? NULL : "inducing points or centring";
}
