/* Sobol's indices of the function, under independent inputs, and the spread of its output. */
#ifndef BF_DECIDE_SENSITIVITY_SENSITIVITY_H
#define BF_DECIDE_SENSITIVITY_SENSITIVITY_H

#include "decide/nodes.h"
#include "decide/points.h"

/* ---- variation.c: how the inputs vary ---- */

typedef enum {
    BF_VARIES_UNIFORMLY,
    BF_VARIES_NORMALLY,
    BF_VARIES_LOGNORMALLY,
    BF_VARIES_AMONG /* some values, each as likely as another */
} bf_variation_kind;

typedef struct {
    size_t input;
    bf_variation_kind kind;
    double first;  /* the lower end, the mean or the median */
    double second; /* the upper end, the sd or the log's sd */
    double *choices;
    size_t choice_count;
} bf_variation;

typedef struct {
    const bf_model *model;
    double *held; /* a point, with all that does not vary */
    bf_variation *items;
    size_t count;
} bf_variations;

/* Reads the options `vary` and `at`. An input that neither names is uniform over the rows. */
bf_status bf_read_variations(bf_call *call, const bf_model *model, bf_variations *variations);

/* Returns the value that has that probability below it. */
double bf_variation_quantile(const bf_variation *variation, double probability);

/* Writes it as the option `vary` takes it. */
void bf_describe_variation(const bf_variation *variation, const bf_input *input, bf_text *text);

/* ---- cautions.c ---- */

/* Warns of inputs that are correlated among the rows, or that vary far beyond them. */
bf_status bf_warn_of_variations(bf_call *call, const bf_variations *variations,
                                bf_strings *warnings);

/* ---- sobol.c ---- */

/* The posterior of the indices and the output, as values that are all equally likely. */
typedef struct {
    bf_matrix first_order; /* a row for each draw of the function, and a column for each input */
    bf_matrix total;
    double *outputs;
    size_t output_count;
    double model_sd; /* the part of the outputs' sd that is doubt about the function */
} bf_sobol;

bf_status bf_estimate_sobol(bf_call *call, const bf_variations *variations, bf_sobol *sobol);

#endif
