/* The list of solvers, and the checks that come before any is used. */
#include "gp/solvers.h"

#include "common/memory.h"

#include <string.h>

static const bf_solver *const SOLVERS[] = {&BF_EXACT_SOLVER, &BF_STATESPACE_SOLVER,
                                           &BF_VECCHIA_SOLVER, &BF_SPARSE_SOLVER};

const bf_solver *bf_solver_at(size_t index) {
    return index < BF_LENGTH(SOLVERS) ? SOLVERS[index] : NULL;
}

const bf_solver *bf_solver_named(const char *name) {
    for (size_t i = 0; name != NULL && i < BF_LENGTH(SOLVERS); i++) {
        if (strcmp(SOLVERS[i]->name, name) == 0) {
            return SOLVERS[i];
        }
    }
    return NULL;
}

const bf_solver *bf_dense_solver(void) {
    return &BF_EXACT_SOLVER;
}

const bf_solver *bf_streaming_solver(void) {
    return &BF_SPARSE_SOLVER;
}

const bf_solver *bf_local_solver(void) {
    return &BF_VECCHIA_SOLVER;
}

bf_status bf_solver_check(const bf_gp_problem *problem, const double *values, bf_error *error) {
    const bf_solver *solver = problem->solver;
    bf_arena scratch = {0};
    bf_text reason = {.arena = &scratch};
    bf_status status = BF_OK;
    if (solver->refuses != NULL && solver->refuses(problem->kernel, values, &reason)) {
        status = reason.failed
                     ? BF_FAIL_MEMORY(error)
                     : BF_FAIL(error, BF_ERROR_USAGE,
                               "--solver %s cannot take %s; --solver vecchia, sparse or exact can",
                               solver->name, bf_text_peek(&reason));
    }
    bf_arena_free(&scratch);
    return status;
}

bool bf_solver_takes(const bf_solver *solver, const bf_kernel *kernel, const double *values) {
    return bf_solver_check(&(bf_gp_problem){.kernel = kernel, .solver = solver}, values, NULL) ==
           BF_OK;
}

bf_status bf_solver_require_memory(const bf_gp_problem *problem, size_t sites, size_t posteriors,
                                   bf_error *error) {
    const bf_solver *solver = problem->solver;
    return bf_require_memory(solver->memory(problem, sites) * (double)posteriors, error,
                             "%s%s of %zu distinct rows", posteriors > 1 ? "averaging " : "",
                             solver->title, sites);
}
