/* Fits a GP whose rows are not normal. Working sites, which are normal, give it a kernel and rough
 * values, by all the means that normal rows have. Rounds of matching then refine those values. */
#include "fit/gp_steps.h"

#include "base/pace.h"
#include "frame/labels.h"
#include "gp/rows.h"
#include "select/hyperparameters/objective.h"
#include "select/solver_choice.h"

/* In log evidence. Of two starts, the one that sets outliers aside wins a tie. */
static const double TIE = 0.5;

typedef struct {
    bf_call *call;
    bf_gp_problem *problem;
    bf_observations observations;
    bf_extent *extents;
    bf_trend trend;
    bool is_brief;
    bool is_partner;
    bf_guess guess; /* from each site's own rows */
} family_fit;

/* For a GP that has just got its rows, so that its sites are still theirs. */
static bf_status open_fit(family_fit *f) {
    bf_call *call = f->call;
    bf_member *member = call->member;
    const bf_block *rows = &member->gp->rows;
    bf_likelihood_traits traits = bf_traits_of(&member->likelihood);
    bool learns_noise = bf_spec_learns_noise(&member->spec);
    double exact = 0;
    f->problem = &member->gp->problem;
    if (member->spec.solver == NULL && member->spec.inducing == 0) {
        f->problem->inducing = BF_INDUCING_FOR_STAND_INS;
    }
    f->observations =
        (bf_observations){.likelihood = &member->likelihood,
                          .rows = rows,
                          .learns_degrees = traits.has_degrees && member->spec.learns_degrees,
                          .discounts_copies = learns_noise && !traits.is_discrete &&
                                              bf_sites_copies(&f->problem->sites) > 0};
    member->review.censored = 0;
    for (size_t i = 0; i < rows->inputs.rows; i++) {
        bool is_censored = bf_side_of_row(&member->likelihood, rows, i) != 0;
        *(is_censored ? &member->review.censored : &exact) += rows->values[BF_COUNT][i];
    }
    if (exact == 0) {
        return bf_fail_as_all_censored(call->error);
    }
    BF_TRY(bf_guess_from_rows(&f->observations, f->problem, member->function, &call->scratch,
                              &f->guess, call->error));
    f->guess.noise = learns_noise ? f->guess.noise : member->spec.noise;
    return BF_OK;
}

/* Gives the guess that an outlier does not move; or, if that would set no row aside or the family
 * has no heavy tails, one without functions. It leaves the sites to be set anew. */
static bf_status guess_robustly(family_fit *f, bf_guess *robust) {
    bf_call *call = f->call;
    *robust = (bf_guess){0};
    if (!bf_traits_of(f->observations.likelihood).has_degrees) {
        return BF_OK;
    }
    robust->noise = f->guess.noise;
    BF_TRY(BF_COPY(&call->scratch, robust->functions, f->guess.functions,
                   f->problem->sites.all.rows, call->error));
    BF_TRY(bf_guess_from_neighbors(f->problem, f->extents, robust, call->error));
    if (bf_set_working_sites(&f->observations, f->problem, *robust) == 0) {
        robust->functions = NULL;
    }
    return BF_OK;
}

static bf_status refine(family_fit *f, bool is_rough, double *score) {
    f->problem->jitter = 0;
    bf_estimation estimation = {.extents = f->extents,
                                .observations = &f->observations,
                                .is_rough = is_rough,
                                .is_brief = f->is_brief};
    return bf_fit_estimate(f->call, estimation, score);
}

/* Sets rough values for the first kernel. */
static bf_status start_from(family_fit *f, bf_guess guess) {
    bf_set_working_sites(&f->observations, f->problem, guess);
    return bf_fit_estimate(
        f->call,
        (bf_estimation){.extents = f->extents, .is_rough = true, .is_partner = f->is_partner},
        NULL);
}

static bf_status try_start(family_fit *f, bf_guess guess, double degrees, double *score) {
    f->observations.likelihood->degrees = degrees;
    BF_TRY(start_from(f, guess));
    return refine(f, true, score);
}

/* Under heavy tails the evidence has a mode that follows a far row, and one that sets it aside. */
static bf_status start(family_fit *f) {
    bf_call *call = f->call;
    bf_guess robust;
    double degrees = f->observations.likelihood->degrees;
    double scores[2] = {0, 0};
    BF_TRY(guess_robustly(f, &robust));
    if (robust.functions == NULL) {
        return start_from(f, f->guess);
    }
    BF_TRY(try_start(f, f->guess, degrees, &scores[0]));
    bf_gp_problem first = *f->problem;
    double first_degrees = f->observations.likelihood->degrees;
    bf_matrix sites;
    BF_TRY(bf_matrix_new(first.sites.all.rows, first.sites.all.columns, &call->scratch, &sites,
                         call->error));
    bf_matrix_copy(first.sites.all, sites);
    BF_TRY(BF_COPY(&call->model->arena, first.values, f->problem->values,
                   first.kernel->parameter_count, call->error));
    BF_TRY(try_start(f, robust, degrees, &scores[1]));
    if (!(scores[1] > scores[0] - TIE)) {
        *f->problem = first;
        f->observations.likelihood->degrees = first_degrees;
        bf_matrix_copy(sites, first.sites.all);
    }
    return BF_OK;
}

/* Another member has the same sites, and has found which of their rows are outliers. */
static bf_status start_beside(family_fit *f, const bf_gp *sibling) {
    const bf_sites *sites = &sibling->problem.sites;
    for (size_t i = 0; i < sites->all.rows; i++) {
        f->guess.functions[i] = sites->base[i] + sites->residual[i] - sibling->residuals[i];
    }
    f->guess.noise = sibling->problem.noise;
    f->is_partner = true;
    f->is_brief = bf_size_worth_sampling(f->problem, BF_PARTNER_SITES) < sites->all.rows;
    return start_from(f, f->guess);
}

static bf_status try_streaming(family_fit *f) {
    bf_call *call = f->call;
    const bf_member *member = call->member;
    const bf_solver *solver = f->problem->solver;
    if (member->spec.is_monotone && !bf_solver_can_be_monotone(solver)) {
        f->problem->solver = bf_streaming_solver();
    }
    if (solver->is_exact || member->spec.solver != NULL || member->spec.is_monotone ||
        bf_is_late(call->options, BF_LATE_TO_BEGIN)) {
        return BF_OK;
    }
    BF_TRY(bf_options_report(call->options, "choosing a solver", call->error));
    return bf_choose_solver_by_holdout(member->gp, &f->trend, member->spec.seed,
                                       &f->problem->solver, call->error);
}

/* Kernels are compared on working sites around the first kernel's fit. */
static bf_status choose_kernel(family_fit *f) {
    bf_estimation estimation = {.extents = f->extents};
    BF_TRY(refine(f, true, NULL));
    BF_TRY(bf_fit_match_roughly(f->call, &f->observations, f->guess.functions));
    f->guess.noise = f->problem->noise;
    bf_set_working_sites(&f->observations, f->problem, f->guess);
    BF_TRY(bf_fit_choose_kernel(f->call, &estimation));
    estimation.is_rough = true;
    return bf_fit_estimate(f->call, estimation, NULL);
}

static bf_status follow_guide(family_fit *f, const bf_member *guide) {
    bf_call *call = f->call;
    const bf_gp *gp = guide->gp;
    if (call->member->spec.kernel_choice != BF_KERNEL_GIVEN) {
        BF_TRY(bf_fit_take_kernel_of(call, guide, f->extents));
    }
    BF_TRY(BF_COPY(&call->model->arena, f->problem->values, gp->problem.values,
                   gp->kernel.parameter_count, call->error));
    f->problem->solver = gp->problem.solver;
    f->is_brief = f->problem->sites.all.rows > BF_ALWAYS_EXACT_SITES;
    f->problem->noise =
        bf_spec_learns_noise(&call->member->spec) ? gp->problem.noise : f->problem->noise;
    f->guess.noise = f->problem->noise;
    bf_set_working_sites(&f->observations, f->problem, f->guess);
    return try_streaming(f);
}

static bf_status find_kernel(family_fit *f, const bf_member *sibling) {
    bool has_sibling = sibling != NULL && sibling->gp->has_stand_ins &&
                       sibling->gp->problem.solver->is_dense &&
                       bf_member_site_count(sibling) == f->problem->sites.all.rows;
    BF_TRY(has_sibling ? start_beside(f, sibling->gp) : start(f));
    BF_TRY(try_streaming(f));
    return f->call->member->spec.kernel_choice != BF_KERNEL_GIVEN ? choose_kernel(f) : BF_OK;
}

bf_status bf_fit_learning_stand_ins(bf_call *call, const bf_gp_source *source,
                                    const bf_member *guide, const bf_member *sibling) {
    family_fit f = {.call = call};
    BF_TRY(bf_fit_pose_gp(call, source, &f.extents, &f.trend));
    BF_TRY(bf_fit_take_solver(call));
    BF_TRY(open_fit(&f));
    BF_TRY(guide != NULL ? follow_guide(&f, guide) : find_kernel(&f, sibling));
    BF_TRY(refine(&f, false, NULL));
    BF_TRY(bf_fit_match(call, &f.observations, &f.trend));
    return bf_fit_condition(call, &f.trend, NULL, false);
}

bf_status bf_fit_keeping_stand_ins(bf_call *call, const bf_gp_source *source, bf_trend *trend) {
    family_fit f = {.call = call};
    bf_block rows;
    bf_guess robust;
    BF_TRY(bf_gp_read_rows(call->member->gp, source, &rows, call->error));
    BF_TRY(BF_NEW(&call->scratch, f.extents, rows.inputs.columns, call->error));
    bf_extents_add(f.extents, &rows);
    BF_TRY(bf_fit_set_rows(call, &rows, trend));
    BF_TRY(bf_fit_review_solver(call, source->like));
    BF_TRY(open_fit(&f));
    BF_TRY(guess_robustly(&f, &robust));
    bf_set_working_sites(&f.observations, f.problem, robust.functions != NULL ? robust : f.guess);
    return bf_fit_match(call, &f.observations, trend);
}
