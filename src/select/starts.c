/* Candidate starting values. They differ in what the evidence has separate modes for: the scale
 * of the lengths, the periods, and how much is noise. */
#include "select/hyperparameters.h"

#include <math.h>

typedef struct {
    double shortness; /* 0 puts lengths at their prior's median, and 1 near the rows' spacing */
    size_t peak;      /* BF_PEAK_COUNT means twice the strongest period */
    double noise;     /* as a share of the smallest term's sd */
} recipe;

static const double SHORTNESSES[] = {0, 0.35, 0.7, 1};
static const double NOISES[] = {0.4, 0.04};

static bool is_open(const bf_hyperparameters *h, size_t k, bf_parameter_kind kind) {
    const bf_parameter *parameter = bf_free_parameter_at(h, k);
    return parameter->kind == kind && isnan(parameter->value);
}

static bool has_period(const bf_kernel *kernel, size_t summand) {
    bool found = false;
    for (size_t p = 0; p < kernel->parameter_count; p++) {
        const bf_parameter *parameter = &kernel->parameters[p];
        found |= parameter->kind == BF_PARAMETER_PERIOD && parameter->leaf->summand == summand;
    }
    return found;
}

/* Whether the k-th parameter is the first open length of a leaf that stands for a scale of its
 * own. A length that multiplies a cycle only lets it drift, and starts long. */
static bool starts_scale(const bf_hyperparameters *h, size_t k) {
    const bf_kernel_node *leaf = bf_free_parameter_at(h, k)->leaf;
    return is_open(h, k, BF_PARAMETER_LENGTH) && !has_period(h->problem->kernel, leaf->summand) &&
           h->free[k].index == leaf->slots[1].first;
}

static size_t count_scales(const bf_hyperparameters *h, size_t end) {
    size_t count = 0;
    for (size_t k = 0; k < end; k++) {
        count += starts_scale(h, k);
    }
    return count;
}

/* Terms that start alike stay alike, so several are spread from long to short. */
static double shortness_of(const bf_hyperparameters *h, size_t k, recipe r) {
    const bf_kernel_node *leaf = bf_free_parameter_at(h, k)->leaf;
    if (has_period(h->problem->kernel, leaf->summand)) {
        return 0;
    }
    size_t scales = count_scales(h, h->kernel_count);
    if (scales == 1) {
        return r.shortness;
    }
    double position = (double)(count_scales(h, k + 1) - 1) / (double)(scales - 1);
    return position * (0.4 + 0.6 * r.shortness) + (1 - position) * 0.3 * r.shortness;
}

static double start_length(const bf_hyperparameters *h, size_t k, recipe r) {
    double longest = h->priors[k].mean;
    double shortest = fmin(log(1.5 * h->free[k].spacing), longest - 1.5);
    return longest + shortness_of(h, k, r) * (shortest - longest);
}

/* Each further leaf with an open period takes the next peak. */
static double start_period(const bf_hyperparameters *h, size_t k, recipe r) {
    const bf_parameter *parameter = bf_free_parameter_at(h, k);
    size_t earlier = 0;
    for (size_t j = 0; j < k; j++) {
        earlier += is_open(h, j, BF_PARAMETER_PERIOD) &&
                   bf_free_parameter_at(h, j)->column == parameter->column;
    }
    bool is_doubled = r.peak == BF_PEAK_COUNT && earlier == 0;
    return log(h->free[k].periods[(r.peak + earlier) % BF_PEAK_COUNT] * (is_doubled ? 2 : 1));
}

/* In a sum, the shorter a term's scale, the smaller it starts. */
static double start_share(const bf_hyperparameters *h, size_t k, recipe r) {
    const bf_kernel *kernel = h->problem->kernel;
    size_t summand = bf_free_parameter_at(h, k)->leaf->summand;
    double share = kernel->summands > 1 && has_period(kernel, summand) ? -1 : 0;
    for (size_t j = 0; kernel->summands > 1 && j < h->kernel_count; j++) {
        if (starts_scale(h, j) &&
            bf_free_parameter_at(h, j)->leaf == bf_free_parameter_at(h, k)->leaf) {
            share = 0.5 * (start_length(h, j, r) - h->priors[j].mean);
        }
    }
    return share;
}

static void make_start(bf_hyperparameters *h, recipe r, double *theta) {
    double smallest_share = 0;
    for (size_t k = 0; k < h->kernel_count; k++) {
        theta[k] = h->priors[k].mean;
        if (is_open(h, k, BF_PARAMETER_LENGTH)) {
            theta[k] = start_length(h, k, r);
        } else if (is_open(h, k, BF_PARAMETER_PERIOD)) {
            theta[k] = start_period(h, k, r);
        } else if (bf_free_parameter_at(h, k)->kind == BF_PARAMETER_SD) {
            theta[k] = start_share(h, k, r);
            smallest_share = fmin(smallest_share, theta[k]);
        }
    }
    bf_hyperparameters_size_terms(h, theta);
    for (size_t k = 0; k < h->kernel_count; k++) {
        double given = bf_hyperparameter_given(h, k);
        theta[k] = isnan(given) ? theta[k] : given;
    }
    if (h->count > h->kernel_count) {
        theta[h->kernel_count] = log(r.noise * h->problem->target_scale) + smallest_share;
    }
}

bf_status bf_hyperparameter_starts(bf_hyperparameters *h, bf_arena *arena, bf_matrix *starts,
                                   bf_error *error) {
    size_t peaks = 1;
    for (size_t k = 0; k < h->kernel_count; k++) {
        peaks = is_open(h, k, BF_PARAMETER_PERIOD) ? BF_PEAK_COUNT + 1 : peaks;
    }
    size_t scales = count_scales(h, h->kernel_count) > 0 ? BF_LENGTH(SHORTNESSES) : 1;
    size_t noises = h->count > h->kernel_count ? BF_LENGTH(NOISES) : 1;
    BF_TRY(bf_matrix_new(h->count, peaks * scales * noises, arena, starts, error));
    for (size_t c = 0; c < starts->columns; c++) {
        recipe r = {SHORTNESSES[c / noises % scales], c / noises / scales, NOISES[c % noises]};
        make_start(h, r, bf_at(*starts, 0, c));
    }
    return BF_OK;
}
