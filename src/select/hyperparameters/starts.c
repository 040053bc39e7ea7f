#include "select/hyperparameters/starts.h"

#include <math.h>

typedef struct {
    size_t rows;
    double shortness; /* 0 puts lengths at their prior's median, and 1 near the rows' spacing */
    size_t only;      /* the one free parameter that is short, or SIZE_MAX */
    size_t peak;      /* BF_PEAK_COUNT stands for the period that the expression gives */
    double noise;     /* as a share of the smallest term's sd */
} recipe;

/* Neighbouring starts differ by about this much in log length. */
static const double LENGTH_STEP = 1;

static const double NOISES[] = {0.4, 0.05, 0.006};

enum {
    MOST_SHORTNESSES = 12,
    /* Beyond this many columns, no sample is dense enough to show a short length in all of them. */
    MOST_SHORT_COLUMNS = 4,
    /* Beyond this many, trying each column in turn would cost more than the fit. */
    MOST_COLUMNS_IN_TURN = 40
};

static bool is_open(const bf_hyperparameters *h, size_t k, bf_parameter_kind kind) {
    return bf_free_parameter_at(h, k)->kind == kind && isnan(bf_hyperparameter_given(h, k));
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

/* How far, in logs, the shortest start lies below the longest. */
static double length_reach(const bf_hyperparameters *h, size_t k, size_t rows, size_t dimensions) {
    double spacing = h->free[k].dense_range / pow((double)rows, 1 / (double)dimensions);
    return fmax(1.5, h->priors[k].mean - log(1.5 * spacing));
}

static double start_length(const bf_hyperparameters *h, size_t k, recipe r) {
    if (r.only != SIZE_MAX) {
        return h->priors[k].mean +
               (k == r.only ? -r.shortness * length_reach(h, k, r.rows, 1) : 1.5);
    }
    size_t dimensions = bf_free_parameter_at(h, k)->leaf->column_count;
    return h->priors[k].mean - shortness_of(h, k, r) * length_reach(h, k, r.rows, dimensions);
}

static bool is_sought(const bf_hyperparameters *h, size_t k) {
    return bf_parameter_is_sought(bf_free_parameter_at(h, k));
}

/* Each further period or place on a column takes the next guess. */
static double start_guess(const bf_hyperparameters *h, size_t k, recipe r) {
    size_t earlier = 0;
    for (size_t j = 0; j < k; j++) {
        earlier += is_open(h, j, bf_free_parameter_at(h, k)->kind) &&
                   bf_free_parameter_at(h, j)->column == bf_free_parameter_at(h, k)->column;
    }
    double guess = h->free[k].guesses[(r.peak + earlier) % BF_PEAK_COUNT];
    return h->free[k].unit != 0 ? guess / h->free[k].unit : log(guess);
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
        } else if (is_sought(h, k)) {
            theta[k] = start_guess(h, k, r);
        } else if (bf_free_parameter_at(h, k)->kind == BF_PARAMETER_SD) {
            theta[k] = start_share(h, k, r);
            smallest_share = fmin(smallest_share, theta[k]);
        }
    }
    bf_hyperparameters_size_terms(h, theta);
    for (size_t k = 0; k < h->kernel_count; k++) {
        double given = bf_hyperparameter_given(h, k);
        bool keeps_peak = is_sought(h, k) && r.peak < BF_PEAK_COUNT;
        theta[k] = isnan(given) || keeps_peak ? theta[k] : given;
    }
    if (h->count > h->kernel_count) {
        theta[h->kernel_count] = log(r.noise * h->problem->target_scale) + smallest_share;
    }
}

typedef struct {
    recipe *items;
    size_t count;
    size_t rows;
    bf_arena *arena;
    bf_error *error;
} recipes;

static bf_status add(recipes *list, double shortness, size_t only, size_t peak) {
    BF_TRY(BF_MAKE_ROOM(list->arena, list->items, list->count, list->error));
    list->items[list->count++] = (recipe){list->rows, shortness, only, peak, 0};
    return BF_OK;
}

static bf_status add_usual(const bf_hyperparameters *h, recipes *list) {
    size_t peaks = 1;
    double reach = 0;
    for (size_t k = 0; k < h->kernel_count; k++) {
        const bf_parameter *parameter = bf_free_parameter_at(h, k);
        if (is_sought(h, k)) {
            peaks = bf_max(peaks, BF_PEAK_COUNT + !isnan(parameter->value));
        }
        if (starts_scale(h, k)) {
            reach = fmax(reach, length_reach(h, k, list->rows, parameter->leaf->column_count));
        }
    }
    size_t steps = bf_min(MOST_SHORTNESSES, (size_t)ceil(reach / LENGTH_STEP));
    for (size_t peak = 0; peak < peaks; peak++) {
        for (size_t step = 0; step <= steps; step++) {
            BF_TRY(add(list, (double)step / fmax(1, (double)steps), SIZE_MAX, peak));
        }
    }
    return BF_OK;
}

static bf_status add_second_opinions(const bf_hyperparameters *h, bf_starts_kind kind,
                                     recipes *list) {
    for (size_t k = 0; k < h->kernel_count; k++) {
        const bf_kernel_node *leaf = bf_free_parameter_at(h, k)->leaf;
        bool is_length = is_open(h, k, BF_PARAMETER_LENGTH);
        for (int step = 0; step < 3; step++) {
            if (kind == BF_STARTS_ONE_SHORT && is_length && leaf->slots[1].count > 1 &&
                leaf->column_count <= MOST_COLUMNS_IN_TURN) {
                BF_TRY(add(list, 0.45 + 0.2 * step, k, 0));
            }
            if (kind == BF_STARTS_ALL_SHORT && starts_scale(h, k) && count_scales(h, k) == 0 &&
                leaf->column_count <= MOST_SHORT_COLUMNS) {
                BF_TRY(add(list, 1.1 - 0.15 * step, SIZE_MAX, 0));
            }
        }
    }
    return BF_OK;
}

/* A term that is added to a fitted kernel starts at its usual size, or at the noise's, or takes
 * over most of the noise. */
static void start_beside_fit(const bf_hyperparameters *h, double noise, size_t variant,
                             double *theta) {
    for (size_t k = 0; variant > 0 && k < h->kernel_count; k++) {
        if (is_open(h, k, BF_PARAMETER_SD)) {
            theta[k] = h->priors[k].mean + log(0.9 * noise / h->problem->target_scale);
        }
    }
    if (h->count > h->kernel_count) {
        theta[h->kernel_count] = log(noise * (variant == 2 ? 0.45 : 1));
    }
}

bf_status bf_make_starts(bf_hyperparameters *h, bf_starts_kind kind, size_t rows, double noise,
                         bf_arena *arena, bf_starts *starts, bf_error *error) {
    recipes list = {.rows = rows, .arena = arena, .error = error};
    BF_TRY(kind == BF_STARTS_USUAL ? add_usual(h, &list) : add_second_opinions(h, kind, &list));
    size_t variants = 1;
    if (kind == BF_STARTS_USUAL && h->count > h->kernel_count) {
        variants = BF_LENGTH(NOISES) - (h->problem->sites.inputs.columns > 1 ? 1 : 0);
    }
    if (noise > 0) {
        variants = 1;
        for (size_t k = 0; k < h->kernel_count; k++) {
            variants = is_open(h, k, BF_PARAMETER_SD) ? 3 : variants;
        }
    }
    starts->variants = variants;
    BF_TRY(bf_matrix_new(h->count, list.count * variants, arena, &starts->thetas, error));
    for (size_t i = 0; i < list.count; i++) {
        for (size_t variant = 0; variant < variants; variant++) {
            list.items[i].noise = NOISES[variant];
            double *theta = bf_at(starts->thetas, 0, i * variants + variant);
            make_start(h, list.items[i], theta);
            if (noise > 0) {
                start_beside_fit(h, noise, variant, theta);
            }
        }
    }
    return BF_OK;
}
