#include "select/solver_choice.h"

#include "gp/solvers.h"
#include "select/tuning.h"

static bool exact_fits_in_memory(bf_gp_problem problem) {
    problem.solver = &BF_EXACT_SOLVER;
    return bf_solver_require_memory(&problem, problem.sites.all.rows, 1, NULL) == BF_OK;
}

static const bf_solver *solver_for(const bf_gp_problem *problem, const double *values,
                                   const bf_spec *spec) {
    size_t sites = problem->sites.all.rows;
    bool must_be_exact = spec->hyper == BF_HYPER_AVERAGE ||
                         (spec->is_monotone && spec->noise == 0 && problem->noise == 0 &&
                          !bf_sites_stand_in(&problem->sites));
    bool may_be_exact =
        must_be_exact || (sites <= BF_MOST_EXACT_SITES && exact_fits_in_memory(*problem));
    if (may_be_exact &&
        sites <= (spec->is_series ? BF_ALWAYS_EXACT_TIMES : BF_ALWAYS_EXACT_SITES)) {
        return &BF_EXACT_SOLVER;
    }
    /* A category's levels multiply the state, and would crowd out cycles yet to be found. */
    bool has_category = bf_inputs_have_category(problem->kernel->inputs);
    double most = sites > BF_MOST_EXACT_SITES        ? BF_STATES_AGAINST_VECCHIA
                  : has_category && !spec->is_series ? 0
                                                     : BF_STATES_AGAINST_EXACT;
    if (!spec->is_monotone && bf_solver_takes(&BF_STATESPACE_SOLVER, problem->kernel, values) &&
        BF_STATESPACE_SOLVER.state_size(problem->kernel, values) <= most) {
        return &BF_STATESPACE_SOLVER;
    }
    return may_be_exact ? &BF_EXACT_SOLVER : &BF_VECCHIA_SOLVER;
}

bf_status bf_choose_solver(bf_gp_problem *problem, const double *values, const bf_spec *spec,
                           bf_error *error) {
    problem->solver = spec->solver != NULL ? spec->solver : solver_for(problem, values, spec);
    BF_TRY(bf_solver_check(problem, values, error));
    return bf_solver_require_memory(problem, problem->sites.all.rows, 1, error);
}
