#include "predict/member_marginals.h"

#include "likelihood/convert.h"
#include "likelihood/predictive.h"

#include <math.h>

/* The rows of `sums`, for a function f with the slope g. The first is the first node's mean of f,
 * and the others are means over the nodes, in which f is measured from that. */
enum {
    ORIGIN,
    FUNCTION,
    FUNCTION_SQUARE,
    NOISE_VARIANCE,
    PRODUCT, /* of f and g */
    SUMS
};

/* Turns the predictor to every node once, so that later turns allocate nothing. */
static bf_status new_predictor(const bf_member *member, bf_predictor_request request,
                               bf_arena *arena, bf_predictor *predictor, bf_error *error) {
    BF_TRY(bf_predictor_new(bf_node_at(member, 0), request, arena, predictor, error));
    for (size_t k = 1; k < member->node_count; k++) {
        BF_TRY(bf_predictor_use(predictor, &member->nodes[k], error));
    }
    return BF_OK;
}

bf_status bf_member_marginals_new(const bf_member *member, bf_predictor_request request,
                                  bf_arena *arena, bf_member_marginals *m, bf_error *error) {
    size_t count = bf_node_count(member);
    *m = (bf_member_marginals){.member = member};
    BF_TRY(BF_NEW(arena, m->weights, count, error));
    for (size_t k = 0; k < count; k++) {
        m->weights[k] = bf_node_weight(member, k);
    }
    BF_TRY(new_predictor(member, request, arena, &m->predictor, error));
    if (request.wants_slopes && !bf_likelihood_is_plain(&member->likelihood)) {
        BF_TRY(new_predictor(member, request, arena, &m->function, error));
        BF_TRY(bf_matrix_new(SUMS, request.capacity, arena, &m->sums, error));
        BF_TRY(BF_NEW(arena, m->covariances, request.capacity, error));
    }
    if (bf_predictor_calibration(&m->predictor) != NULL) {
        BF_TRY(
            bf_matrix_new(2 * (size_t)BF_SHAPE_PARTS, request.capacity, arena, &m->shaped, error));
    }
    double *zeros = NULL;
    BF_TRY(BF_NEW(arena, zeros, request.capacity, error));
    m->details = zeros; /* until the first run */
    m->shape.likelihood = &member->likelihood;
    m->centers = m->latent_scales = m->noisy_scales = m->noises =
        bf_matrix_of(NULL, count, request.capacity);
    BF_TRY(BF_NEW(arena, m->centers.data, count * request.capacity, error));
    BF_TRY(BF_NEW(arena, m->latent_scales.data, count * request.capacity, error));
    BF_TRY(BF_NEW(arena, m->noises.data, count * request.capacity, error));
    return BF_NEW(arena, m->noisy_scales.data, count * request.capacity, error);
}

/* Adds node k to the sums, after a run of its slope. */
static bf_status add_to_sums(bf_member_marginals *m, const bf_block *block, size_t k,
                             bool is_repeatable, bf_error *error) {
    bf_predictor *slope = &m->predictor;
    bf_predictor *function = &m->function;
    double inflation = pow(bf_student_sd(slope->degrees), 2);
    BF_TRY(bf_predictor_use(function, slope->member, error));
    BF_TRY(bf_predictor_run(function, block, BF_WHOLE_VIEW, is_repeatable, error));
    bf_predictor_cross_variance(slope, function, block->inputs, m->covariances);
    for (size_t i = 0; i < block->inputs.rows; i++) {
        double *sums = bf_at(m->sums, 0, i);
        if (k == 0) {
            bf_matrix_zero(bf_columns(m->sums, i, 1));
            sums[ORIGIN] = function->mean[i];
        }
        double shift = function->mean[i] - sums[ORIGIN];
        sums[FUNCTION] += m->weights[k] * shift;
        sums[FUNCTION_SQUARE] +=
            m->weights[k] * (inflation * function->variance[i] + shift * shift);
        sums[NOISE_VARIANCE] +=
            m->weights[k] * inflation * pow(bf_predictor_noise(function, block, i), 2);
        sums[PRODUCT] += m->weights[k] * (inflation * m->covariances[i] + shift * slope->mean[i]);
    }
    return BF_OK;
}

/* Puts the mean and the sd of each slope in the target's units in the first node's place. */
static void convert_slopes(bf_member_marginals *m, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const double *sums = bf_at(m->sums, 0, i);
        bf_mixture slope = bf_member_marginal(m, i, true).mixture;
        bf_slope_moments moments = {
            .mean = sums[ORIGIN] + sums[FUNCTION],
            .variance = sums[FUNCTION_SQUARE] - sums[FUNCTION] * sums[FUNCTION],
            .noise_variance = sums[NOISE_VARIANCE],
            .slope_mean = bf_mixture_mean(&slope),
            .slope_sd = bf_mixture_sd(&slope),
            .covariance = sums[PRODUCT] - sums[FUNCTION] * bf_mixture_mean(&slope)};
        bf_likelihood_convert_slope(&m->member->likelihood, &moments, m->details[i],
                                    bf_at(m->centers, 0, i), bf_at(m->latent_scales, 0, i));
    }
    m->shape.mixture = (bf_mixture){.count = 1, .weights = m->weights, .degrees = INFINITY};
}

static double with_gaps(double scale, double gap_sd) {
    return gap_sd > 0 ? hypot(scale, gap_sd) : scale;
}

static void keep_results(bf_member_marginals *m, const bf_block *block, size_t k, bool is_whole) {
    const bf_predictor *p = &m->predictor;
    bool adds_noise = bf_traits_of(&m->member->likelihood).adds_normal_noise;
    for (size_t i = 0; i < block->inputs.rows; i++) {
        *bf_at(m->centers, k, i) = p->mean[i];
        if (p->wants_spread) {
            double scale = sqrt(p->variance[i]);
            *bf_at(m->latent_scales, k, i) =
                with_gaps(scale, is_whole ? bf_predictor_gap_sd(p, block, i, false) : 0);
            *bf_at(m->noisy_scales, k, i) =
                adds_noise ? bf_predictor_noisy_scale(p, block, i)
                           : with_gaps(scale, bf_predictor_gap_sd(p, block, i, true));
        }
        if (!adds_noise) {
            *bf_at(m->noises, k, i) = bf_predictor_noise(p, block, i);
        }
    }
}

bf_status bf_member_marginals_run(bf_member_marginals *m, const bf_block *block, bf_view view,
                                  bool is_repeatable, bf_error *error) {
    const bf_member *member = m->member;
    bool converts = view.slope_column != SIZE_MAX && !bf_likelihood_is_plain(&member->likelihood);
    m->details = block->values[BF_DETAIL];
    m->calibration = bf_is_whole_view(view) ? bf_predictor_calibration(&m->predictor) : NULL;
    m->shape = (bf_distribution){
        .likelihood = bf_is_whole_view(view) ? &member->likelihood : &BF_PLAIN_LIKELIHOOD,
        .mixture = {
            .count = m->centers.rows, .weights = m->weights, .degrees = m->predictor.degrees}};
    for (size_t k = 0; k < m->centers.rows; k++) {
        if (m->centers.rows > 1) {
            BF_TRY(bf_predictor_use(&m->predictor, &member->nodes[k], error));
        }
        BF_TRY(bf_predictor_run(&m->predictor, block, view, is_repeatable, error));
        keep_results(m, block, k, bf_is_whole_view(view));
        if (converts) {
            BF_TRY(add_to_sums(m, block, k, is_repeatable, error));
        }
    }
    if (converts) {
        convert_slopes(m, block->inputs.rows);
    }
    return BF_OK;
}
