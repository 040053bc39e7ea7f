/* Predicting from a basis at a level that the model has not seen.
 *
 * The level is taken to be one more from the population of the L seen ones. The basis gives it
 * their average. Its own departure from that has (L + 1) / (L - 1) times the mean square of
 * theirs, in which the weights' uncertainty counts too. A single level says nothing of that
 * spread, so the target's variance stands in. */
#include "predict/predictor.h"

#include "frame/complete.h"

#include <math.h>

size_t bf_first_unseen(const bf_inputs *inputs, bf_matrix points, size_t i) {
    for (size_t d = 0; d < inputs->count; d++) {
        double value = *bf_at(points, i, d);
        if (bf_is_unseen(&inputs->items[d], value) && value != bf_unseen_gap(&inputs->items[d])) {
            return d;
        }
    }
    return SIZE_MAX;
}

/* The loadings and mean of the terms that have the factor: at one level, or at SIZE_MAX at all. */
static void sum_effects(const bf_predictor *p, size_t i, size_t factor, size_t level, double scale,
                        double *sum) {
    const bf_basis *basis = &p->member->resolved.basis;
    bf_level_terms apart = p->weights->apart;
    size_t first = 1;
    size_t end = basis->term_count;
    if (level != SIZE_MAX && apart.count > 0 && bf_level_factor(basis, apart) == factor) {
        first = apart.first + level - 1; /* the level's only term, unless it is the reference */
        end = first + (level > 0);
    }
    for (size_t t = first; t < end; t++) {
        const bf_term *term = &basis->terms[t];
        size_t k = bf_term_find_power(term, factor);
        if (k < term->count && (level == SIZE_MAX || term->powers[k].level == level)) {
            bf_simd()->add_scaled(p->map.rows, scale * *bf_at(p->terms, i, t), bf_at(p->map, 0, t),
                                  sum);
        }
    }
}

static double departure_variance(const bf_predictor *p, size_t i, size_t factor) {
    const bf_basis *basis = &p->member->resolved.basis;
    size_t count = bf_factor_input(basis, factor)->levels.count;
    double levels = (double)count;
    if (count < 2) {
        return pow(bf_moments_scale(bf_member_moments(p->member), false), 2);
    }
    bf_matrix minus_average = bf_columns(p->effects, 0, 1);
    bf_matrix departure = bf_columns(p->effects, 1, 1);
    bf_matrix_zero(minus_average);
    sum_effects(p, i, factor, SIZE_MAX, -1, minus_average.data);
    double squares = 0;
    for (size_t level = 0; level < count; level++) {
        bf_matrix_copy(minus_average, departure);
        sum_effects(p, i, factor, level, levels, departure.data);
        squares +=
            bf_simd()->dot(bf_min(p->rank, p->map.rows - 1), departure.data, departure.data) +
            pow(departure.data[p->map.rows - 1], 2);
    }
    bf_level_terms apart = p->weights->apart;
    if (p->rank > 0 && apart.count > 0 && bf_level_factor(basis, apart) == factor) {
        const double *own = bf_at(p->loadings, p->map.rows - 1, i);
        squares += levels * (levels - 1) * bf_simd()->dot(apart.count, own, own);
    }
    return squares / levels * (levels + 1) / (levels - 1);
}

void bf_add_unseen_variance(bf_predictor *p, bf_matrix points, size_t count) {
    const bf_basis *basis = &p->member->resolved.basis;
    bf_matrix_zero(bf_matrix_of(p->unseen_sd, count, 1));
    for (size_t f = 0; f < basis->factor_count; f++) {
        const bf_factor *factor = &basis->factors[f];
        for (size_t i = 0; factor->kind == BF_FACTOR_LEVEL && i < count; i++) {
            if (bf_is_unseen(bf_factor_input(basis, f), *bf_at(points, i, *factor->columns))) {
                double variance = departure_variance(p, i, f);
                p->variance[i] += variance;
                p->unseen_sd[i] = hypot(p->unseen_sd[i], sqrt(variance));
            }
        }
    }
}

static bool have_same_unseen_levels(const bf_inputs *inputs, bf_matrix points, size_t i, size_t j) {
    bool same = true;
    for (size_t d = 0; d < inputs->count; d++) {
        double first = *bf_at(points, i, d);
        double second = *bf_at(points, j, d);
        same &= first == second || !bf_is_unseen(&inputs->items[d], fmax(first, second));
    }
    return same;
}

void bf_add_unseen_covariance(const bf_predictor *p, bf_matrix points, bf_matrix covariance) {
    for (size_t j = 0; j < points.rows; j++) {
        for (size_t i = j; p->unseen_sd[j] > 0 && i < points.rows; i++) {
            if (have_same_unseen_levels(p->member->inputs, points, i, j)) {
                *bf_at(covariance, i, j) += p->unseen_sd[i] * p->unseen_sd[j];
            }
        }
    }
}
