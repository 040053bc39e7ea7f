/* The solvers by name, for the code that lists or chooses one. All other code asks their traits. */
#ifndef BF_GP_SOLVERS_H
#define BF_GP_SOLVERS_H

#include "gp/solver.h"

extern const bf_solver BF_EXACT_SOLVER;
extern const bf_solver BF_STATESPACE_SOLVER;
extern const bf_solver BF_VECCHIA_SOLVER;
extern const bf_solver BF_SPARSE_SOLVER;

#endif
