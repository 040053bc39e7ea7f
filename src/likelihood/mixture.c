#include "likelihood/mixture.h"

#include "base/student.h"

#include <math.h>

bool bf_weights_from_logs(size_t count, double *weights, size_t stride) {
    double largest = -INFINITY;
    double total = 0;
    for (size_t k = 0; k < count; k++) {
        largest = fmax(largest, weights[k * stride]);
    }
    for (size_t k = 0; k < count; k++) {
        double *weight = &weights[k * stride];
        *weight = isfinite(*weight) ? exp(*weight - largest) : 0;
        total += *weight;
    }
    for (size_t k = 0; total > 0 && k < count; k++) {
        weights[k * stride] /= total;
    }
    return total > 0;
}

static double normal_below(double z) {
    return 0.5 * erfc(-z * M_SQRT1_2);
}

static double normal_density(double z) {
    return exp(-0.5 * (z * z + BF_LOG_TWO_PI));
}

static double part_sd(const bf_mixture *m, size_t k) {
    return m->scales[k] * bf_student_sd(m->degrees);
}

/* The mean and the variance before any exponential. */
static double inner_mean(const bf_mixture *m) {
    double shift = 0;
    for (size_t k = 1; k < m->count; k++) {
        shift += m->weights[k] * (m->centers[k] - m->centers[0]);
    }
    return m->centers[0] + shift;
}

static double inner_sd(const bf_mixture *m) {
    double mean = inner_mean(m);
    double variance = 0;
    for (size_t k = 0; m->count > 1 && k < m->count; k++) {
        variance += m->weights[k] * (pow(m->scales[k], 2) + pow(m->centers[k] - mean, 2));
    }
    return m->count > 1 ? sqrt(variance) : part_sd(m, 0);
}

double bf_mixture_mean(const bf_mixture *m) {
    return m->is_log ? exp(inner_mean(m) + pow(inner_sd(m), 2) / 2) : inner_mean(m);
}

double bf_mixture_sd(const bf_mixture *m) {
    return m->is_log ? bf_mixture_mean(m) * sqrt(expm1(pow(inner_sd(m), 2))) : inner_sd(m);
}

/* Newton's method on the nearer tail, kept between the parts' own quantiles. */
static double solve_quantile(const bf_mixture *m, double t) {
    double sign = t > 0 ? -1 : 1;
    double wanted = normal_below(sign * t);
    double low = INFINITY;
    double high = -INFINITY;
    double x = 0;
    for (size_t k = 0; k < m->count; k++) {
        double own = sign * (m->centers[k] - m->centers[0] + t * m->scales[k]);
        low = fmin(low, own);
        high = fmax(high, own);
        x += m->weights[k] * own;
    }
    double tolerance = 1e-10 * (high - low);
    for (int step = 0; step < 100 && high - low > tolerance; step++) {
        double below = 0;
        double density = 0;
        for (size_t k = 0; k < m->count; k++) {
            double scale = fmax(m->scales[k], 1e-300);
            double z = (x - sign * (m->centers[k] - m->centers[0])) / scale;
            below += m->weights[k] * normal_below(z);
            density += m->weights[k] * normal_density(z) / scale;
        }
        *(below < wanted ? &low : &high) = x;
        double move = log(wanted / below) * below / density;
        x = x + move >= low && x + move <= high ? x + move : (low + high) / 2;
        if (fabs(move) < tolerance) {
            break;
        }
    }
    return m->centers[0] + sign * x;
}

double bf_mixture_quantile(const bf_mixture *m, double t) {
    double value =
        m->count > 1 ? solve_quantile(m, t) : m->centers[0] + (t != 0 ? t * m->scales[0] : 0);
    return m->is_log ? exp(value) : value;
}

static double part_log_density(const bf_mixture *m, size_t k, double value) {
    return bf_student_log_density((value - m->centers[k]) / m->scales[k], m->degrees) -
           log(m->scales[k]);
}

double bf_mixture_log_density(const bf_mixture *m, double outcome) {
    double value = m->is_log ? log(outcome) : outcome;
    double largest = part_log_density(m, 0, value);
    double sum = 0;
    for (size_t k = 1; k < m->count; k++) {
        largest = fmax(largest, part_log_density(m, k, value));
    }
    for (size_t k = 0; m->count > 1 && k < m->count; k++) {
        sum += m->weights[k] * exp(part_log_density(m, k, value) - largest);
    }
    return largest + (m->count > 1 ? log(sum) : 0) - (m->is_log ? value : 0);
}

/* The z beyond which a normal has this tail, by Newton's method on its log, which is concave. */
static double normal_tail_point(double tail) {
    double z = sqrt(-2 * log(2 * tail));
    for (int step = 0; step < 20; step++) {
        double beyond = normal_below(-z);
        double move = log(beyond / tail) * beyond / normal_density(z);
        z += move;
        if (!(fabs(move) > 1e-8)) {
            break;
        }
    }
    return z;
}

double bf_mixture_z_score(const bf_mixture *m, double outcome) {
    double value = m->is_log ? log(outcome) : outcome;
    double miss = value - inner_mean(m);
    if (m->count == 1 && isinf(m->degrees)) {
        return miss == 0 ? 0 : miss / m->scales[0];
    }
    double sign = miss < 0 ? -1 : 1;
    double tail = 0;
    for (size_t k = 0; k < m->count; k++) {
        tail += m->weights[k] *
                bf_student_tail(sign * (value - m->centers[k]) / m->scales[k], m->degrees);
    }
    if (!(tail > 1e-300)) {
        return miss / inner_sd(m);
    }
    return tail <= 0.5 ? sign * normal_tail_point(tail) : -sign * normal_tail_point(1 - tail);
}

/* The mean distance between two independent normals, or between their exponentials. */
static double mean_distance(bool is_log, double a, double a_sd, double b, double b_sd) {
    double sd = hypot(a_sd, b_sd);
    if (sd == 0) {
        return is_log ? fabs(exp(a) - exp(b)) : fabs(a - b);
    }
    if (!is_log) {
        return (a - b) * erf((a - b) / sd * M_SQRT1_2) + 2 * sd * normal_density((a - b) / sd);
    }
    return exp(a + a_sd * a_sd / 2) * erf((a - b + a_sd * a_sd) / sd * M_SQRT1_2) +
           exp(b + b_sd * b_sd / 2) * erf((b - a + b_sd * b_sd) / sd * M_SQRT1_2);
}

double bf_mixture_crps(const bf_mixture *m, double outcome) {
    if (m->count == 1 && !m->is_log) {
        double miss = outcome - m->centers[0];
        return m->scales[0] == 0 ? fabs(miss)
                                 : m->scales[0] * bf_student_crps(miss / m->scales[0], m->degrees);
    }
    if (m->is_log) {
        double center = inner_mean(m);
        double sd = inner_sd(m);
        return mean_distance(true, center, sd, log(outcome), 0) -
               mean_distance(true, center, sd, center, sd) / 2;
    }
    double score = 0;
    for (size_t k = 0; k < m->count; k++) {
        score += m->weights[k] * mean_distance(false, m->centers[k], m->scales[k], outcome, 0);
        for (size_t j = 0; j <= k; j++) {
            score -= (j < k ? 1 : 0.5) * m->weights[k] * m->weights[j] *
                     mean_distance(false, m->centers[k], m->scales[k], m->centers[j], m->scales[j]);
        }
    }
    return score;
}
