#include "select/solver_choice.h"

#include "gp/solvers.h"
#include "select/tuning.h"

const bf_solver *bf_solver_asked(const bf_options *definition) {
    if (bf_option_given(definition, "neighbors")) {
        return &BF_VECCHIA_SOLVER;
    }
    return bf_option_given(definition, "inducing")
               ? &BF_SPARSE_SOLVER
               : bf_solver_named(bf_option_text(definition, "solver"));
}

static bool fits_exactly(bf_gp_problem problem) {
    problem.solver = &BF_EXACT_SOLVER;
    return bf_solver_require_memory(&problem, problem.sites.all.rows, 1, NULL) == BF_OK;
}

static const bf_solver *solver_for(const bf_gp_problem *problem, const double *values,
                                   const bf_options *definition) {
    size_t sites = problem->sites.all.rows;
    bool must_be_exact = bf_option_is(definition, "hyper", "average");
    bool may_be_exact = must_be_exact || (sites <= BF_MOST_EXACT_SITES && fits_exactly(*problem));
    if (may_be_exact && sites <= BF_ALWAYS_EXACT_SITES) {
        return &BF_EXACT_SOLVER;
    }
    /* A category's levels multiply the state, and would crowd out cycles yet to be found. */
    bool has_category = bf_inputs_have_category(problem->kernel->inputs);
    double most = sites > BF_MOST_EXACT_SITES ? BF_STATES_AGAINST_VECCHIA
                  : has_category              ? 0
                                              : BF_STATES_AGAINST_EXACT;
    if (bf_solver_takes(&BF_STATESPACE_SOLVER, problem->kernel, values) &&
        BF_STATESPACE_SOLVER.state_size(problem->kernel, values) <= most) {
        return &BF_STATESPACE_SOLVER;
    }
    return may_be_exact ? &BF_EXACT_SOLVER : &BF_VECCHIA_SOLVER;
}

bf_status bf_choose_solver(bf_gp_problem *problem, const double *values,
                           const bf_options *definition, bf_error *error) {
    const bf_solver *asked = bf_solver_asked(definition);
    problem->solver = asked != NULL ? asked : solver_for(problem, values, definition);
    BF_TRY(bf_solver_check(problem, values, error));
    return bf_solver_require_memory(problem, problem->sites.all.rows, 1, error);
}
