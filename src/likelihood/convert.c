#include "likelihood/convert.h"

#include "likelihood/grid.h"
#include "likelihood/statistics.h"
#include "likelihood/warp.h"

enum {
    /* Of the Hermite series below. What it leaves out has the correlation to this power. */
    TERMS = 32,
    STEPS_PER_SD = 16,
    HALF_STEPS = 10 * STEPS_PER_SD
};

/* Of the noise sd: the step of a central difference, which then errs by 1e-7. */
static const double DIFFERENCE_STEP = 1e-3;

static const double ONE = 1;

static bf_distribution one_normal(const bf_likelihood *likelihood, const double *center,
                                  const double *sd) {
    return (bf_distribution){.likelihood = likelihood, .mixture = {1, &ONE, center, sd, INFINITY}};
}

bool bf_converts_mixed_moments(const bf_likelihood *likelihood, bool is_noisy) {
    return bf_pools_parts(likelihood, !is_noisy);
}

/* The log as a link has the closed forms of the log as a warp. */
static const bf_warp *warp_of(const bf_likelihood *likelihood) {
    return likelihood->family->link == &BF_LOG_LINK ? &BF_LOG_WARP : likelihood->warp;
}

/* Writes the coefficients of a value in the target's units, in the orthonormal Hermite polynomials
 * of the normal that it comes from. */
static void expand(const bf_likelihood *likelihood, bf_range bounds, double center, double sd,
                   double *coefficients) {
    double middle =
        fmax(bounds.low, fmin(bounds.high, bf_likelihood_from_scale(likelihood, center)));
    for (int step = -HALF_STEPS; step <= HALF_STEPS; step++) {
        double z = (double)step / STEPS_PER_SD;
        double value = bf_likelihood_from_scale(likelihood, center + sd * z);
        double weight = (fmax(bounds.low, fmin(bounds.high, value)) - middle) *
                        exp(-0.5 * (z * z + BF_LOG_TWO_PI)) / STEPS_PER_SD;
        double lower = 1;
        double polynomial = z;
        for (int k = 1; k <= TERMS; k++) {
            coefficients[k - 1] += weight * polynomial;
            double next = (z * polynomial - sqrt(k) * lower) / sqrt(k + 1);
            lower = polynomial;
            polynomial = next;
        }
    }
}

/* Two such values have the covariance sum of a_k b_k r^k, where their normals have the correlation
 * r (Mehler's formula). This leaves the diagonal alone. */
static bf_status convert_by_series(const bf_likelihood *likelihood, bf_range bounds,
                                   bf_joint_moments m, bf_arena *scratch, bf_error *error) {
    size_t count = m.covariance.rows;
    bf_matrix series;
    BF_TRY(bf_matrix_new(TERMS, count, scratch, &series, error));
    for (size_t i = 0; i < count; i++) {
        expand(likelihood, bounds, m.means[i], sqrt(*bf_at(m.covariance, i, i)),
               bf_at(series, 0, i));
    }
    for (size_t j = 0; j < count; j++) {
        for (size_t i = j + 1; i < count; i++) {
            double sds = sqrt(*bf_at(m.covariance, i, i) * *bf_at(m.covariance, j, j));
            double correlation = sds > 0 ? *bf_at(m.covariance, i, j) / sds : 0;
            double sum = 0;
            for (size_t k = TERMS; k-- > 0;) {
                sum = correlation * (sum + *bf_at(series, k, i) * *bf_at(series, k, j));
            }
            *bf_at(m.covariance, i, j) = sum;
        }
    }
    return BF_OK;
}

/* Sets each mean and variance as a single prediction has them. */
static void convert_diagonal(const bf_likelihood *likelihood, bool is_noisy, const double *details,
                             bf_joint_moments m) {
    for (size_t i = 0; i < m.covariance.rows; i++) {
        double center = m.means[i];
        double sd = sqrt(*bf_at(m.covariance, i, i));
        double noise = sqrt(m.noise_variances[i]);
        bf_distribution d = one_normal(likelihood, &center, &sd);
        d.noises = &noise;
        d.detail = details[i];
        d.is_latent = !is_noisy;
        m.means[i] = bf_statistics_of(&d)->mean(&d);
        *bf_at(m.covariance, i, i) = pow(bf_statistics_of(&d)->sd(&d), 2);
    }
}

/* Under a log link, two values have the product of their means times expm1 of their logs'
 * covariance. This leaves the diagonal alone. */
static void convert_logs(const bf_likelihood *likelihood, bf_joint_moments m) {
    for (size_t j = 0; j < m.covariance.rows; j++) {
        double first = bf_rate_of(likelihood, m.means[j], sqrt(*bf_at(m.covariance, j, j))).mean;
        for (size_t i = j + 1; i < m.covariance.rows; i++) {
            double second =
                bf_rate_of(likelihood, m.means[i], sqrt(*bf_at(m.covariance, i, i))).mean;
            double *entry = bf_at(m.covariance, i, j);
            *entry = first * second * expm1(likelihood->slope * likelihood->slope * *entry);
        }
    }
}

bf_status bf_likelihood_convert_moments(const bf_likelihood *likelihood, bool is_noisy,
                                        const double *details, bf_joint_moments moments,
                                        bf_arena *scratch, bf_error *error) {
    bf_likelihood_traits traits = bf_traits_of(likelihood);
    size_t count = moments.covariance.rows;
    for (size_t i = 0; is_noisy && traits.adds_normal_noise && i < count; i++) {
        *bf_at(moments.covariance, i, i) += moments.noise_variances[i];
    }
    bool has_closed_form = likelihood->warp == NULL || likelihood->warp->convert_moments != NULL;
    if (!bf_converts_mixed_moments(likelihood, is_noisy) || !has_closed_form) {
        BF_TRY(convert_by_series(likelihood, likelihood->bounds, moments, scratch, error));
    } else if (traits.has_link) {
        convert_logs(likelihood, moments);
    } else if (traits.adds_normal_noise) {
        if (likelihood->warp != NULL) {
            likelihood->warp->convert_moments(moments.means, moments.covariance);
        }
        return BF_OK;
    }
    for (size_t j = 0; is_noisy && likelihood->has_sizes && j < count; j++) {
        for (size_t i = j + 1; i < count; i++) {
            *bf_at(moments.covariance, i, j) *= details[i] * details[j];
        }
    }
    convert_diagonal(likelihood, is_noisy, details, moments);
    return BF_OK;
}

/* Given the function, its slope is normal, and that of an observation's mean is a multiple of it.
 */
typedef struct {
    const bf_likelihood *likelihood;
    const bf_slope_moments *moments;
} slope_question;

static double bounded_mean(const bf_likelihood *likelihood, double function, double noise) {
    bf_distribution d = one_normal(likelihood, &function, &noise);
    return BF_BOUNDED.mean(&d);
}

/* The slope of an observation's mean by the function. */
static double speed_at(const slope_question *q, double function) {
    const bf_likelihood *likelihood = q->likelihood;
    if (bf_traits_of(likelihood).has_link) {
        return likelihood->slope *
               likelihood->family->link->slope(bf_on_link(likelihood, function));
    }
    double noise = sqrt(q->moments->noise_variance);
    double step = DIFFERENCE_STEP * noise;
    return (bounded_mean(likelihood, function + step, noise) -
            bounded_mean(likelihood, function - step, noise)) /
           (2 * step);
}

static double regression_of(const bf_slope_moments *m) {
    return m->variance > 0 ? m->covariance / m->variance : 0;
}

static double slope_given(const bf_slope_moments *m, double function) {
    return m->slope_mean + regression_of(m) * (function - m->mean);
}

static double mean_slope_given(const void *context, double function) {
    const slope_question *q = context;
    return speed_at(q, function) * slope_given(q->moments, function);
}

static double square_slope_given(const void *context, double function) {
    const slope_question *q = context;
    const bf_slope_moments *m = q->moments;
    double left = fmax(0, m->slope_sd * m->slope_sd - regression_of(m) * m->covariance);
    return pow(speed_at(q, function), 2) * (pow(slope_given(m, function), 2) + left);
}

static void integrate_slope(const bf_likelihood *likelihood, const bf_slope_moments *m,
                            double *mean, double *sd) {
    slope_question q = {likelihood, m};
    double feature = bf_off_link(likelihood, 0);
    double width = likelihood->family->link->width / likelihood->slope;
    if (!bf_traits_of(likelihood).has_link) {
        double low = bf_likelihood_warp(likelihood, likelihood->bounds.low);
        double high = bf_likelihood_warp(likelihood, likelihood->bounds.high);
        feature = fabs(m->mean - low) < fabs(m->mean - high) ? low : high; /* low may be NaN */
        width = BF_WIDTH_IN_SDS * sqrt(m->noise_variance);
    }
    double spread = sqrt(fmax(0, m->variance));
    *mean = bf_normal_mean_of(mean_slope_given, &q, m->mean, spread, feature, width);
    double square = bf_normal_mean_of(square_slope_given, &q, m->mean, spread, feature, width);
    *sd = sqrt(fmax(0, square - *mean * *mean));
}

void bf_likelihood_convert_slope(const bf_likelihood *likelihood, const bf_slope_moments *moments,
                                 double detail, double *mean, double *sd) {
    if (bf_pools_parts(likelihood, false)) {
        double scale = likelihood->slope;
        bf_slope_moments logs = {.mean = bf_on_link(likelihood, moments->mean),
                                 .variance = scale * scale * moments->variance,
                                 .noise_variance =
                                     likelihood->warp != NULL ? moments->noise_variance : 0,
                                 .slope_mean = scale * moments->slope_mean,
                                 .slope_sd = scale * moments->slope_sd,
                                 .covariance = scale * scale * moments->covariance};
        warp_of(likelihood)->convert_slope(&likelihood->box_cox, &logs, mean, sd);
    } else {
        integrate_slope(likelihood, moments, mean, sd);
    }
    if (likelihood->has_sizes) {
        *mean *= detail;
        *sd *= detail;
    }
}
