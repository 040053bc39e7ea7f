#include "predict/predictor.h"

#include "common/memory.h"
#include "frame/complete.h"
#include "model/components.h"

#include <math.h>
#include <string.h>

/* Of the prior variance: the most by which rounding may make a posterior variance negative. */
static const double ROUNDING = 1e-4;

static bf_status allocate_spread(bf_predictor *p, size_t capacity, bf_arena *arena,
                                 bf_error *error) {
    BF_TRY(BF_NEW(arena, p->variance, capacity, error));
    BF_TRY(BF_NEW(arena, p->unseen_sd, capacity, error));
    BF_TRY(bf_matrix_new(p->map.rows, 2, arena, &p->effects, error));
    BF_TRY(BF_NEW(arena, p->query.explained, capacity, error));
    return bf_matrix_new(bf_weights_rank(p->weights), capacity, arena, &p->loadings, error);
}

bf_status bf_predictor_use(bf_predictor *p, const bf_member *node, bf_error *error) {
    p->member = node;
    p->weights = bf_weights_in_use(node, p->from_prior);
    p->map = p->weights->centered;
    p->noise = node->posterior.noise_sd * bf_member_widening(node);
    p->evaluator.values = node->gp->problem.values;
    p->query.gp = node->gp;
    p->query.wants_spread = p->wants_spread;
    return p->uses_rows ? node->gp->problem.solver->prepare(&p->query, p->arena, error) : BF_OK;
}

bf_status bf_predictor_new(const bf_member *member, bf_predictor_request request, bf_arena *arena,
                           bf_predictor *predictor, bf_error *error) {
    const bf_posterior *posterior = &member->posterior;
    if (request.from_prior && posterior->prior.centered.columns == 0) {
        return BF_FAIL(error, BF_ERROR_USAGE,
                       "--from-prior needs a proper prior, and this model's is flat");
    }
    bool plugs_in = !request.from_prior && bf_member_plugs_in(member);
    const bf_weights *weights = bf_weights_in_use(member, request.from_prior);
    bf_matrix map = weights->centered;
    *predictor =
        (bf_predictor){.member = member,
                       .rank = plugs_in ? 0 : bf_weights_rank(weights),
                       .degrees = plugs_in ? INFINITY : posterior->degrees,
                       .from_prior = request.from_prior,
                       .wants_spread = request.wants_spread,
                       .arena = arena,
                       .uses_rows = !request.from_prior && bf_member_site_count(member) > 0};
    size_t capacity = bf_round_up(request.capacity, BF_PAD);
    predictor->query = (bf_query){.capacity = capacity, .keeps_vectors = request.wants_slopes};
    BF_TRY(bf_require_memory((double)capacity * (double)(2 * map.columns), error,
                             "predicting %zu points together", request.capacity));
    BF_TRY(BF_NEW(arena, predictor->mean, capacity, error));
    BF_TRY(BF_NEW(arena, predictor->work, capacity, error));
    BF_TRY(BF_NEW(arena, predictor->widths, capacity, error));
    bf_matrix_fill(bf_matrix_of(predictor->widths, capacity, 1), 1);
    BF_TRY(bf_matrix_new(capacity, map.columns, arena, &predictor->terms, error));
    if (bf_member_has_kernel(member)) {
        BF_TRY(bf_evaluator_new(&member->gp->kernel, member->gp->problem.values, arena,
                                &predictor->evaluator, error));
        BF_TRY(BF_NEW(arena, predictor->partial_sum, member->gp->kernel.summands + 1, error));
    }
    BF_TRY(bf_predictor_use(predictor, member, error));
    return request.wants_spread ? allocate_spread(predictor, capacity, arena, error) : BF_OK;
}

/* Sets each point's prior variance, and its loadings on the trend. */
static void start_spread(bf_predictor *p, bf_matrix points, size_t count) {
    bf_matrix loadings = bf_part(p->loadings, 0, 0, p->map.rows - 1, points.rows);
    bf_multiply(1, bf_rows_of(p->map, 0, loadings.rows), BF_PLAIN,
                bf_rows_of(p->terms, 0, points.rows), BF_TRANSPOSED, 0, loadings);
    bf_level_terms apart = p->weights->apart;
    for (size_t i = 0; i < points.rows; i++) {
        for (size_t k = 0; k < apart.count; k++) {
            *bf_at(p->loadings, loadings.rows + k, i) =
                p->weights->own_sds[k] * *bf_at(p->terms, i, apart.first + k);
        }
    }
    memset(p->variance, 0, count * sizeof(double));
    memset(p->query.explained, 0, count * sizeof(double));
    if (p->evaluator.root != NULL) {
        bf_kernel_diagonal(&p->evaluator, points, p->variance);
    }
}

static void run_query(bf_predictor *p, bf_matrix points) {
    p->query.evaluator = &p->evaluator;
    p->query.wants_spread = p->wants_spread;
    p->query.mean = p->mean;
    p->query.loadings = p->loadings;
    p->member->gp->problem.solver->predict(&p->query, points);
    const bf_monotone *held = p->member->monotone;
    if (held != NULL) {
        bf_query lifts = {.evaluator = &p->evaluator, .mean = p->mean};
        bf_query_add_products(&lifts, points, held->centers, held->dual.data);
    }
}

/* Returns the slope by the view's own input of the form of it that the kernel reads. */
static double speed_at(const bf_predictor *p, bf_matrix points, size_t i) {
    return bf_slope_of_form(p->member->inputs, p->evaluator.slope_column, points, i);
}

static double variance_factor(const bf_predictor *p) {
    return p->uses_rows ? p->member->gp->variance_factor : 1;
}

static bf_status finish_spread(bf_predictor *p, bf_matrix points, size_t count, bf_error *error) {
    const bf_gp *gp = p->member->gp;
    for (size_t i = 0; i < count; i++) {
        double prior = p->variance[i];
        double left = prior - p->query.explained[i];
        if (!(left >= -ROUNDING * fabs(prior)) && bf_kernel_has_callback(&gp->kernel)) {
            return BF_FAIL(error, BF_ERROR_DATA,
                           "the callback kernel is not positive semi-definite: it gives the "
                           "variance %g",
                           left);
        }
        const double *loadings = bf_at(p->loadings, 0, i);
        p->variance[i] = variance_factor(p) * (left < 0 ? 0 : left) +
                         bf_simd()->dot(p->rank, loadings, loadings);
    }
    bf_add_unseen_variance(p, points, count);
    for (size_t i = 0; p->evaluator.slope_column != SIZE_MAX && i < count; i++) {
        p->variance[i] *= pow(speed_at(p, points, i), 2);
    }
    return BF_OK;
}

static double common_noise(const bf_predictor *p, bf_matrix points, size_t i) {
    return p->noise * bf_noise_factor(&p->member->gp->problem.noise_shape, points, i);
}

const bf_calibration *bf_predictor_calibration(const bf_predictor *p) {
    const bf_calibration *calibration = &p->member->gp->calibration;
    return p->uses_rows && bf_is_calibrated(calibration) ? calibration : NULL;
}

/* Components and slopes stay as they are, since no left-out row tests them. */
static void calibrate(bf_predictor *p, bf_matrix points, size_t count, bf_view view) {
    const bf_calibration *calibration = bf_predictor_calibration(p);
    for (size_t i = 0; calibration != NULL && i < count; i++) {
        bf_plain_prediction plain = {p->mean[i],
                                     hypot(sqrt(p->variance[i]), common_noise(p, points, i))};
        double width =
            bf_is_whole_view(view) ? bf_calibrated_width(calibration, plain, points, i) : 1;
        p->widths[i] = width;
        p->variance[i] *= width * width;
        for (size_t k = 0; k < p->loadings.rows; k++) {
            *bf_at(p->loadings, k, i) *= width;
        }
    }
}

/* Returns the sum of the kernel's terms that a view has; NULL if there are none. */
static const bf_kernel_node *kernel_in_view(bf_predictor *p, bf_view view) {
    size_t input = view.slope_column;
    bool drops_terms = input != SIZE_MAX && bf_count_rough_terms(p->member, input) > 0;
    if (!drops_terms && (view.component == SIZE_MAX || !bf_member_has_kernel(p->member))) {
        return p->member->gp->kernel.root;
    }
    if (!drops_terms && view.addends == 0) {
        return bf_component_kernel(p->member, view.component);
    }
    bf_kernel_node *terms = p->partial_sum + 1;
    size_t count = 0;
    for (size_t k = 0; k < p->member->gp->kernel.summands; k++) {
        bool is_wanted = view.component == SIZE_MAX || bf_is_in_view(view, k);
        if (is_wanted && !(drops_terms && bf_is_rough_term(p->member, k, input))) {
            terms[count++] = *bf_component_kernel(p->member, k);
        }
    }
    for (size_t k = 0; k < count; k++) {
        terms[k].next = k + 1 < count ? &terms[k + 1] : NULL;
    }
    *p->partial_sum = (bf_kernel_node){.kind = BF_EXPR_SUM, .first = terms};
    return count > 0 ? p->partial_sum : NULL;
}

/* Sets a term's slopes by that form, through every form of the input that the term reads. */
static void take_term_slopes(bf_predictor *p, bf_matrix points, size_t t, size_t source) {
    const bf_member *member = p->member;
    const bf_basis *basis = &member->resolved.basis;
    double *slopes = memset(bf_at(p->terms, 0, t), 0, points.rows * sizeof(double));
    for (size_t d = source; d < member->inputs->count;
         d = bf_max(d + 1, bf_own_count(member->inputs))) {
        if (member->inputs->items[d].source != source || !bf_term_has_column(basis, t, d)) {
            continue;
        }
        bf_term_slopes(basis, t, member->statistics.centers, points, d, p->work);
        for (size_t i = 0; i < points.rows; i++) {
            slopes[i] += p->work[i] * bf_slope_of_form(member->inputs, d, points, i) /
                         speed_at(p, points, i);
        }
    }
}

/* Sets the terms, and the part of the kernel that counts. */
static void take_view(bf_predictor *p, bf_matrix points, bf_view view) {
    const bf_member *member = p->member;
    const bf_basis *basis = &member->resolved.basis;
    p->evaluator.root = kernel_in_view(p, view);
    p->evaluator.slope_column = view.slope_column;
    if (view.slope_column == SIZE_MAX) {
        bf_basis_values(basis, member->statistics.centers, points, p->terms);
    } else {
        size_t form = bf_node_form_of(p->evaluator.root, member->inputs, view.slope_column, 0);
        p->evaluator.slope_column = form != SIZE_MAX ? form : view.slope_column;
    }
    for (size_t t = 0; !bf_is_whole_view(view) && t < basis->term_count; t++) {
        if (view.component != SIZE_MAX && !bf_is_in_view(view, bf_component_of_term(member, t))) {
            bf_matrix_zero(bf_columns(p->terms, t, 1));
        } else if (view.slope_column != SIZE_MAX) {
            take_term_slopes(p, points, t, view.slope_column);
        }
    }
}

/* Adds the straight lines of a monotone fit to the view's mean. */
static void add_tilts(bf_predictor *p, bf_matrix points, bf_view view) {
    const bf_monotone *held = p->member->monotone;
    if (held == NULL || p->from_prior ||
        (view.component != SIZE_MAX && !bf_is_in_view(view, bf_component_of_term(p->member, 0)))) {
        return;
    }
    for (size_t i = 0; i < points.rows; i++) {
        p->mean[i] += view.slope_column == SIZE_MAX
                          ? bf_tilts_at(held, points, i)
                          : *bf_at(held->tilts, view.slope_column, BF_TILT_SLOPE);
    }
}

bf_status bf_predictor_run(bf_predictor *p, const bf_block *block, bf_view view, bool is_repeatable,
                           bf_error *error) {
    const bf_member *member = p->member;
    size_t count = block->inputs.rows;
    bf_matrix points =
        bf_rows_of(block->inputs, 0, is_repeatable ? bf_round_up(count, BF_PAD) : count);
    BF_TRY(bf_member_check_domain(member, block, error));
    take_view(p, points, view);
    memset(p->mean, 0, points.rows * sizeof(double));
    if (p->wants_spread) {
        start_spread(p, points, count);
    }
    if (p->uses_rows && p->evaluator.root != NULL) {
        run_query(p, points);
    }
    /* The intercept and the offset come last, since they may dwarf the rest. */
    for (size_t t = p->map.columns; t-- > 0;) {
        bf_simd()->add_scaled(count, *bf_at(p->map, p->map.rows - 1, t), bf_at(p->terms, 0, t),
                              p->mean);
    }
    bf_simd()->add_scaled(count, bf_is_whole_view(view), block->values[BF_OFFSET], p->mean);
    for (size_t i = 0; i < count; i++) {
        p->mean[i] *= view.slope_column != SIZE_MAX ? speed_at(p, points, i) : 1;
        if (!isfinite(p->mean[i])) {
            return BF_FAIL(error, BF_ERROR_DATA, "%s %zu: the %s is not a finite number",
                           block->place_word, block->places[i],
                           view.slope_column != SIZE_MAX ? "slope" : "prediction");
        }
    }
    add_tilts(p, bf_rows_of(points, 0, count), view);
    if (p->wants_spread) {
        BF_TRY(finish_spread(p, points, count, error));
        calibrate(p, points, count, view);
    }
    return BF_OK;
}

bf_status bf_predictor_process_covariance(bf_predictor *predictor, bf_matrix points,
                                          bf_matrix covariance, bf_error *error) {
    const bf_gp *gp = predictor->member->gp;
    if (predictor->uses_rows && points.rows > 0) {
        BF_TRY(gp->problem.solver->covariance(&predictor->query, points, covariance, error));
    } else if (predictor->evaluator.root != NULL) {
        bf_kernel_fill(&predictor->evaluator, points, points, covariance);
    }
    bf_add_unseen_covariance(predictor, points, covariance);
    for (size_t j = 0; bf_predictor_calibration(predictor) != NULL && j < points.rows; j++) {
        for (size_t i = j; i < points.rows; i++) {
            *bf_at(covariance, i, j) *= predictor->widths[i] * predictor->widths[j];
        }
    }
    return BF_OK;
}

void bf_predictor_cross_variance(bf_predictor *slope, const bf_predictor *function,
                                 bf_matrix points, double *covariances) {
    const bf_simd_loops *simd = bf_simd();
    memset(covariances, 0, points.rows * sizeof(double));
    if (slope->evaluator.root != NULL) {
        bf_kernel_diagonal_slope(&slope->evaluator, points, covariances);
    }
    for (size_t i = 0; i < points.rows; i++) {
        if (slope->uses_rows && slope->evaluator.root != NULL) {
            covariances[i] -= simd->dot(slope->query.left.rows, bf_at(slope->query.left, 0, i),
                                        bf_at(function->query.right, 0, i));
        }
        covariances[i] =
            variance_factor(slope) * function->widths[i] * covariances[i] +
            simd->dot(slope->rank, bf_at(slope->loadings, 0, i), bf_at(function->loadings, 0, i));
        covariances[i] *= speed_at(slope, points, i);
    }
}

static double noise_variance(const bf_predictor *predictor, const bf_block *points, size_t i) {
    double common = predictor->widths[i] * common_noise(predictor, points->inputs, i);
    double known = points->values[BF_NOISE][i];
    return common * common + known * known;
}

double bf_predictor_noise(const bf_predictor *predictor, const bf_block *points, size_t i) {
    return sqrt(noise_variance(predictor, points, i));
}

double bf_predictor_noisy_scale(const bf_predictor *predictor, const bf_block *points, size_t i) {
    return sqrt(predictor->variance[i] + noise_variance(predictor, points, i));
}

double bf_predictor_gap_sd(const bf_predictor *predictor, const bf_block *points, size_t i,
                           bool is_noisy) {
    const bf_member *member = predictor->member;
    double known = points->values[BF_NOISE][i];
    bool counts = known > 0 && member->inputs->fills && !member->spec.has_noise_column &&
                  !(is_noisy && bf_traits_of(&member->likelihood).has_noise);
    return counts ? known : 0;
}
