/* What the options of a fit ask for, parsed once, so that a misspelt name does not compile. */
#ifndef BF_SPEC_SPEC_H
#define BF_SPEC_SPEC_H

#include "gp/solver.h"
#include "likelihood/likelihood.h"
#include "linear/posterior.h"

typedef enum {
    BF_MODEL_GP,
    BF_MODEL_LINEAR
} bf_model_kind;

typedef enum {
    BF_KERNEL_AUTO,
    BF_KERNEL_SEARCH,
    BF_KERNEL_GIVEN
} bf_kernel_choice;

typedef enum {
    BF_NOISE_LEARNT,
    BF_NOISE_VARYING,
    BF_NOISE_FIXED
} bf_noise_kind;

typedef enum {
    BF_HYPER_AUTO,
    BF_HYPER_MAP,
    BF_HYPER_ML,
    BF_HYPER_AVERAGE
} bf_hyper;

typedef struct {
    const bf_options *options; /* the same as text, with the columns' names and the callbacks */
    bf_model_kind kind;
    bf_likelihood likelihood;
    bool is_automatic;   /* a GP that leaves its kernel and all its settings to the fit */
    bool is_series;      /* one whose rows turned out to be a series; no option says so */
    bool chooses_family; /* the likelihood is then only the first to try */
    bool chooses_warp;
    bool fills_inputs;
    size_t most_members;
    bool learns_degrees; /* if the family has any */
    bool has_groups;
    bool is_monotone;        /* in some input; see directions.h */
    const char *basis;       /* NULL for the default */
    const char *group_basis; /* NULL if only the intercept varies by group */
    bf_prior_request prior;
    bf_estimate estimate;
    bf_noise_kind noise_kind;
    double noise; /* NaN unless it is fixed */
    bool has_noise_column;
    uint64_t seed;

    /* For a model with a kernel. */
    bf_kernel_choice kernel_choice;
    const char *kernel; /* if it is given */
    double time_limit;  /* of a search or an automatic fit; NaN unless given */
    size_t candidates;  /* likewise; 0 unless given */
    bf_hyper hyper;
    const bf_solver *solver; /* asked for by name or by one of its settings; NULL for auto */
    size_t neighbors;        /* 0 unless given */
    size_t inducing;         /* likewise */
} bf_spec;

/* Parses the options, which may be NULL and must outlive the spec. */
bf_spec bf_spec_of(const bf_options *options);

/* Makes the spec that of a member with another likelihood than the options ask for. */
void bf_spec_take_likelihood(bf_spec *spec, const bf_likelihood *likelihood);

/* Fails on options that contradict each other. */
bf_status bf_spec_check(const bf_spec *spec, bf_error *error);

/* Returns what the spec asks of a linear model, or of a GP's trend. */
bf_linear_request bf_spec_linear_request(const bf_spec *spec);

/* Tells whether the model has a kernel. That of a linear model has only its groups' terms. */
static inline bool bf_spec_has_kernel(const bf_spec *spec) {
    return spec->kind == BF_MODEL_GP || spec->has_groups;
}

static inline bool bf_spec_learns_noise(const bf_spec *spec) {
    return spec->noise_kind != BF_NOISE_FIXED;
}

#endif
