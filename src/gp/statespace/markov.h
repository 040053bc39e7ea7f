/* A kernel in the form of simd/chain.h. Multiplied out, it is a sum over features of
 * phi(x) phi(x') exp(-rate gap) polynomial(gap). The Materns give the rates and polynomials. So
 * does brownian, whose coefficients grow with the age of the earlier point. All else has finite
 * rank, and gives the features: waves, lines and the levels of categories. */
#ifndef BF_GP_STATESPACE_MARKOV_H
#define BF_GP_STATESPACE_MARKOV_H

#include "kernel/kernel.h"

enum {
    BF_MOST_ATOMS = 6,
    BF_MOST_STATES = 400
};

typedef enum {
    BF_ATOM_COSINE,
    BF_ATOM_SINE,
    BF_ATOM_LINE,
    BF_ATOM_LEVEL
} bf_atom_kind;

/* A factor of a feature. */
typedef struct {
    bf_atom_kind kind;
    size_t column;
    size_t form;      /* of that column, from which it takes its values */
    size_t parameter; /* its period or center; SIZE_MAX for a level */
    double number;    /* the harmonic or the level */
} bf_atom;

/* A value, and its derivative by one parameter. */
typedef struct {
    double value;
    double slope;
} bf_tangent;

typedef struct {
    bf_tangent rate;
    bf_tangent polynomial[BF_MOST_ORDERS];
    size_t orders;
    bf_atom atoms[BF_MOST_ATOMS];
    size_t atom_count;
    size_t summand;
    const bf_kernel_node *wanderer; /* the brownian among its factors, or NULL */
} bf_feature;

typedef struct {
    const double *values;
    size_t time; /* the input that it runs along */
    double unit; /* of gaps */
    bf_chain chain;
    bf_feature *features;
    size_t *places; /* of each of the state's first vectors within a vector */
    bool has_atoms;
    bool wanders;
    /* The derivatives of the chain's rates and weights. */
    double *rate_slopes;
    double *weight_slopes;
} bf_markov;

/* Writes why the kernel has no such form, and returns true. Values may be NULL. */
bool bf_markov_refuses(const bf_kernel *kernel, const double *values, bf_text *reason);

/* The size of the state. Without values it takes the expression's, or else a plain cycle. */
double bf_markov_size(const bf_kernel *kernel, const double *values);

size_t bf_markov_time(const bf_kernel *kernel);

/* For a kernel that is not refused. Slopes are by the parameter `varied`, if that is one. */
bf_status bf_markov_new(const bf_kernel *kernel, const double *values, size_t varied,
                        size_t targets, bf_arena *arena, bf_markov *form, bf_error *error);

/* What features are differentiated by. SIZE_MAX stands for neither. */
typedef struct {
    size_t parameter;
    size_t column;
} bf_markov_variable;

/* Writes a padded run of features for each of the padded points, and their derivatives if `slopes`
 * is not NULL. Waves start at the row `origin`. */
void bf_markov_features(const bf_markov *form, bf_matrix points, bf_matrix origin,
                        bf_markov_variable variable, double *features, double *slopes);

/* Writes the vector that multiplies the weights at a time, and its derivative by that unless
 * `slopes` is NULL. Wandering features have none of their variance before their origin. */
void bf_markov_growths(const bf_markov *form, double time, double *growths, double *slopes);

static inline size_t bf_markov_width(const bf_markov *form) {
    return bf_round_up(form->chain.widths[0], BF_PAD);
}

/* The doubles in a state. */
static inline size_t bf_markov_state_size(const bf_markov *form) {
    return form->chain.height * (form->chain.size + form->chain.targets);
}

#endif
