/* The terms of a kernel by which groups depart from the population. Each is a term of the outermost
 * sum: `category` of a group, alone or times `linear` or `features` of what varies. */
#ifndef BF_GP_GROUPS_H
#define BF_GP_GROUPS_H

#include "gp/problem.h"

typedef struct {
    const bf_kernel_node *levels; /* the category, whose first column is the group */
    const bf_kernel_node *varied; /* NULL if only the intercept varies */
} bf_group_term;

/* Splits a term of the outermost sum. `levels` is NULL if it is no group's. */
bf_group_term bf_group_term_of(const bf_kernel *kernel, const bf_kernel_node *term);

static inline bool bf_is_group_term(const bf_kernel *kernel, const bf_kernel_node *term) {
    return bf_group_term_of(kernel, term).levels != NULL;
}

size_t bf_count_group_terms(const bf_kernel *kernel);

/* Writes such a term with its sd left free, as the option `group` adds it. */
void bf_print_group_term(const bf_kernel *kernel, bf_group_term parts, bf_text *text);

/* Returns the sd of the coefficient between groups, in the data's units. */
double bf_group_term_sd(bf_group_term term, const double *values);

/* Adds, at each group's input, the mean squared difference that varying slopes make between two
 * groups at one site, over the target's variance. A site's neighbours are then of its own group. */
void bf_add_slope_jumps(const bf_gp_problem *problem, double *jumps);

#endif
