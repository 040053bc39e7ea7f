#include "select/hyperparameters/starts.h"

#include <math.h>

/* How to make one start. */
typedef struct {
    size_t sites;
    const size_t *terms_up_to; /* by parameter; see count_stationary_terms */
    double shortness; /* 0 puts lengths at their prior's median, and 1 near the rows' spacing */
    size_t only;      /* the one free parameter that is short, or SIZE_MAX */
    size_t peak;      /* BF_PEAK_COUNT stands for the period that the expression gives */
    double noise;     /* as a share of the smallest term's sd */
} recipe;

/* How a term that joins a fitted kernel starts. */
enum {
    AT_USUAL_SIZE,
    AT_SIZE_OF_NOISE,
    IN_PLACE_OF_NOISE,
    JOINING_VARIANTS
};

/* Tells whether the k-th parameter is of that kind, and has no start from the expression. */
static bool lacks_start(const bf_hyperparameters *h, size_t k, bf_parameter_kind kind) {
    return bf_free_parameter_at(h, k)->kind == kind && isnan(bf_hyperparameter_given(h, k));
}

static bool has_cycle(const bf_kernel *kernel, size_t summand) {
    return bf_node_has(bf_kernel_summand(kernel, summand), bf_node_is_cycle);
}

/* Tells whether the k-th parameter is the first length of a stationary leaf, and needs starts. A
 * leaf that multiplies a cycle does not count: it only lets the cycle drift, and starts long. */
static bool begins_stationary_term(const bf_hyperparameters *h, size_t k) {
    const bf_kernel_node *leaf = bf_free_parameter_at(h, k)->leaf;
    return lacks_start(h, k, BF_PARAMETER_LENGTH) &&
           !has_cycle(h->problem->kernel, leaf->summand) &&
           h->free[k].index == bf_leaf_index(leaf, BF_PARAMETER_LENGTH, 0);
}

/* Counts the stationary terms that begin at or before each parameter. */
static bf_status count_stationary_terms(const bf_hyperparameters *h, bf_arena *arena,
                                        size_t **counts, bf_error *error) {
    BF_TRY(BF_NEW(arena, *counts, h->kernel_count, error));
    size_t count = 0;
    for (size_t k = 0; k < h->kernel_count; k++) {
        count += begins_stationary_term(h, k);
        (*counts)[k] = count;
    }
    return BF_OK;
}

/* Returns the shortness of the k-th parameter's term. Terms that start alike stay alike, so several
 * are spread from long to short. */
static double shortness_of(const bf_hyperparameters *h, size_t k, recipe r) {
    const bf_kernel_node *leaf = bf_free_parameter_at(h, k)->leaf;
    if (has_cycle(h->problem->kernel, leaf->summand)) {
        return 0;
    }
    size_t terms = r.terms_up_to[h->kernel_count - 1];
    if (terms == 1) {
        return r.shortness;
    }
    double position = (double)(r.terms_up_to[k] - 1) / (double)(terms - 1);
    return position * (BF_FINEST_SHORTNESS + (1 - BF_FINEST_SHORTNESS) * r.shortness) +
           (1 - position) * BF_COARSEST_SHORTNESS * r.shortness;
}

/* Returns how far, in logs, the shortest start lies below the longest. */
static double length_span(const bf_hyperparameters *h, size_t k, size_t sites, size_t dimensions) {
    double spacing = h->free[k].dense_range / pow((double)sites, 1 / (double)dimensions);
    return fmax(BF_LEAST_START_SPAN, h->priors[k].mean - log(BF_SHORTEST_START_GAPS * spacing));
}

static double start_length(const bf_hyperparameters *h, size_t k, recipe r) {
    if (r.only != SIZE_MAX) {
        return h->priors[k].mean + (k == r.only ? -r.shortness * length_span(h, k, r.sites, 1)
                                                : BF_OTHER_LENGTHS_SHIFT);
    }
    size_t dimensions = bf_free_parameter_at(h, k)->leaf->column_count;
    return h->priors[k].mean - shortness_of(h, k, r) * length_span(h, k, r.sites, dimensions);
}

static bool needs_guesses(const bf_hyperparameters *h, size_t k) {
    return bf_parameter_needs_guesses(bf_free_parameter_at(h, k));
}

/* Returns the start of a period or a place. Each further one on a column takes the next guess. */
static double start_guess(const bf_hyperparameters *h, size_t k, recipe r) {
    size_t earlier = 0;
    for (size_t j = 0; j < k; j++) {
        earlier += lacks_start(h, j, bf_free_parameter_at(h, k)->kind) &&
                   bf_free_parameter_at(h, j)->column == bf_free_parameter_at(h, k)->column;
    }
    double guess = h->free[k].guesses[(r.peak + earlier) % BF_PEAK_COUNT];
    return h->free[k].unit != 0 ? guess / h->free[k].unit : log(guess);
}

/* Returns the log of a term's share of the target's scale. In a sum, a term with shorter lengths
 * starts smaller. */
static double start_share(const bf_hyperparameters *h, size_t k, recipe r) {
    const bf_kernel *kernel = h->problem->kernel;
    size_t summand = bf_free_parameter_at(h, k)->leaf->summand;
    double share = kernel->summands > 1 && has_cycle(kernel, summand) ? BF_CYCLE_LOG_SHARE : 0;
    for (size_t j = 0; kernel->summands > 1 && j < h->kernel_count; j++) {
        if (begins_stationary_term(h, j) &&
            bf_free_parameter_at(h, j)->leaf == bf_free_parameter_at(h, k)->leaf) {
            share = BF_SD_POWER_OF_LENGTH * (start_length(h, j, r) - h->priors[j].mean);
        }
    }
    return share;
}

static void make_start(bf_hyperparameters *h, recipe r, double *theta) {
    double smallest_share = 0;
    for (size_t k = 0; k < h->kernel_count; k++) {
        theta[k] = h->priors[k].mean;
        if (lacks_start(h, k, BF_PARAMETER_LENGTH)) {
            theta[k] = start_length(h, k, r);
        } else if (needs_guesses(h, k)) {
            theta[k] = start_guess(h, k, r);
        } else if (bf_free_parameter_at(h, k)->kind == BF_PARAMETER_SD) {
            theta[k] = start_share(h, k, r);
            smallest_share = fmin(smallest_share, theta[k]);
        }
    }
    bf_hyperparameters_size_terms(h, theta);
    for (size_t k = 0; k < h->kernel_count; k++) {
        double given = bf_hyperparameter_given(h, k);
        bool keeps_peak = needs_guesses(h, k) && r.peak < BF_PEAK_COUNT;
        theta[k] = isnan(given) || keeps_peak ? theta[k] : given;
    }
    if (bf_noise_is_free(h)) {
        theta[h->kernel_count] = log(r.noise * h->problem->target_scale) + smallest_share;
    }
}

typedef struct {
    recipe *items;
    size_t count;
    size_t sites;
    size_t *terms_up_to;
    bf_arena *arena;
    bf_error *error;
} recipes;

static bf_status add(recipes *list, double shortness, size_t only, size_t peak) {
    BF_TRY(BF_MAKE_ROOM(list->arena, list->items, list->count, list->error));
    list->items[list->count++] = (recipe){list->sites, list->terms_up_to, shortness, only, peak, 0};
    return BF_OK;
}

static bf_status add_usual(const bf_hyperparameters *h, recipes *list) {
    size_t peaks = 1;
    double span = 0;
    for (size_t k = 0; k < h->kernel_count; k++) {
        const bf_parameter *parameter = bf_free_parameter_at(h, k);
        if (needs_guesses(h, k)) {
            peaks = bf_max(peaks, BF_PEAK_COUNT + !isnan(parameter->value));
        }
        if (begins_stationary_term(h, k)) {
            span = fmax(span, length_span(h, k, list->sites, parameter->leaf->column_count));
        }
    }
    size_t steps = bf_min(BF_MOST_LENGTH_STEPS, (size_t)ceil(span / BF_LENGTH_STEP));
    for (size_t peak = 0; peak < peaks; peak++) {
        for (size_t step = 0; step <= steps; step++) {
            BF_TRY(add(list, (double)step / fmax(1, (double)steps), SIZE_MAX, peak));
        }
    }
    return BF_OK;
}

static bf_status add_one_short(const bf_hyperparameters *h, recipes *list) {
    for (size_t k = 0; k < h->kernel_count; k++) {
        const bf_kernel_node *leaf = bf_free_parameter_at(h, k)->leaf;
        bool is_tried = lacks_start(h, k, BF_PARAMETER_LENGTH) &&
                        bf_leaf_slot(leaf, BF_PARAMETER_LENGTH).count > 1 &&
                        leaf->column_count <= BF_MOST_COLUMNS_SHORT_IN_TURN;
        for (size_t i = 0; is_tried && i < BF_LENGTH(BF_ONE_SHORT_STARTS); i++) {
            BF_TRY(add(list, BF_ONE_SHORT_STARTS[i], k, 0));
        }
    }
    return BF_OK;
}

static bf_status add_all_short(const bf_hyperparameters *h, recipes *list) {
    size_t first = 0;
    while (first < h->kernel_count && !begins_stationary_term(h, first)) {
        first++;
    }
    bool is_tried = first < h->kernel_count && bf_free_parameter_at(h, first)->leaf->column_count <=
                                                   BF_MOST_COLUMNS_SHORT_TOGETHER;
    for (size_t i = 0; is_tried && i < BF_LENGTH(BF_ALL_SHORT_STARTS); i++) {
        BF_TRY(add(list, BF_ALL_SHORT_STARTS[i], SIZE_MAX, 0));
    }
    return BF_OK;
}

static void start_beside_fit(const bf_hyperparameters *h, double noise, size_t variant,
                             double *theta) {
    for (size_t k = 0; variant != AT_USUAL_SIZE && k < h->kernel_count; k++) {
        if (lacks_start(h, k, BF_PARAMETER_SD)) {
            theta[k] =
                h->priors[k].mean + log(BF_ADDED_TERM_SHARE * noise / h->problem->target_scale);
        }
    }
    if (bf_noise_is_free(h)) {
        theta[h->kernel_count] =
            log(noise * (variant == IN_PLACE_OF_NOISE ? BF_REMAINING_NOISE_SHARE : 1));
    }
}

_Static_assert(JOINING_VARIANTS <= BF_LENGTH(BF_START_NOISES), "each variant reads a noise");

bf_status bf_make_starts(bf_hyperparameters *h, bf_starts_kind kind, size_t sites, double noise,
                         bf_arena *arena, bf_starts *starts, bf_error *error) {
    recipes list = {.sites = sites, .arena = arena, .error = error};
    BF_TRY(count_stationary_terms(h, arena, &list.terms_up_to, error));
    if (kind == BF_STARTS_USUAL) {
        BF_TRY(add_usual(h, &list));
    } else if (kind == BF_STARTS_ONE_SHORT) {
        BF_TRY(add_one_short(h, &list));
    } else {
        BF_TRY(add_all_short(h, &list));
    }
    size_t variants = 1;
    if (kind == BF_STARTS_USUAL && bf_noise_is_free(h)) {
        variants =
            BF_LENGTH(BF_START_NOISES) - (bf_own_count(h->problem->kernel->inputs) > 1 ? 1 : 0);
    }
    if (noise > 0) {
        variants = 1;
        for (size_t k = 0; k < h->kernel_count; k++) {
            variants = lacks_start(h, k, BF_PARAMETER_SD) ? JOINING_VARIANTS : variants;
        }
    }
    starts->variants = variants;
    BF_TRY(bf_matrix_new(h->count, list.count * variants, arena, &starts->thetas, error));
    for (size_t i = 0; i < list.count; i++) {
        for (size_t variant = 0; variant < variants; variant++) {
            list.items[i].noise = BF_START_NOISES[variant];
            double *theta = bf_at(starts->thetas, 0, i * variants + variant);
            make_start(h, list.items[i], theta);
            if (noise > 0) {
                start_beside_fit(h, noise, variant, theta);
            }
        }
    }
    return BF_OK;
}
