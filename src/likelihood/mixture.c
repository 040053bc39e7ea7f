#include "likelihood/mixture.h"

#include "base/student.h"

#include <math.h>

bf_interval bf_central_interval(double probability, double degrees) {
    double half_width = bf_student_half_width(probability, degrees);
    return (bf_interval){{probability, -1, degrees, half_width},
                         {probability, 1, degrees, half_width}};
}

double bf_log_add(double a, double b) {
    return b == -INFINITY ? a : fmax(a, b) + log1p(exp(-fabs(a - b)));
}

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

double bf_mixture_mean(const bf_mixture *m) {
    double shift = 0;
    for (size_t k = 1; k < m->count; k++) {
        shift += m->weights[k] * (m->centers[k] - m->centers[0]);
    }
    return m->centers[0] + shift;
}

double bf_mixture_sd(const bf_mixture *m) {
    double mean = bf_mixture_mean(m);
    double variance = 0;
    for (size_t k = 0; m->count > 1 && k < m->count; k++) {
        variance += m->weights[k] * (pow(m->scales[k], 2) + pow(m->centers[k] - mean, 2));
    }
    return m->count > 1 ? sqrt(variance) : part_sd(m, 0);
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

double bf_mixture_quantile(const bf_mixture *m, bf_quantile quantile) {
    if (quantile.degrees != m->degrees && quantile.probability > 0) {
        quantile.half_width = bf_student_half_width(quantile.probability, m->degrees);
    }
    double t = quantile.side * quantile.half_width;
    return m->count > 1 ? solve_quantile(m, t) : m->centers[0] + (t != 0 ? t * m->scales[0] : 0);
}

static double part_log_density(const bf_mixture *m, size_t k, double value) {
    if (m->scales[k] == 0) {
        return value == m->centers[k] ? INFINITY : -INFINITY;
    }
    return bf_student_log_density((value - m->centers[k]) / m->scales[k], m->degrees) -
           log(m->scales[k]);
}

double bf_mixture_log_density(const bf_mixture *m, double value) {
    double largest = part_log_density(m, 0, value);
    double sum = 0;
    for (size_t k = 1; k < m->count; k++) {
        largest = fmax(largest, part_log_density(m, k, value));
    }
    for (size_t k = 0; m->count > 1 && k < m->count; k++) {
        sum += m->weights[k] * exp(part_log_density(m, k, value) - largest);
    }
    return largest + (m->count > 1 ? log(sum) : 0);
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

double bf_z_score_of_tail(double tail, double side, double far) {
    if (!(tail > 1e-300)) {
        return far;
    }
    return tail <= 0.5 ? side * normal_tail_point(tail) : -side * normal_tail_point(1 - tail);
}

double bf_mixture_tail(const bf_mixture *m, double value, double side) {
    double tail = 0;
    for (size_t k = 0; k < m->count; k++) {
        double distance = side * (value - m->centers[k]);
        tail += m->weights[k] * (m->scales[k] == 0
                                     ? distance < 0
                                     : bf_student_tail(distance / m->scales[k], m->degrees));
    }
    return tail;
}

double bf_mixture_z_score(const bf_mixture *m, double value) {
    double error = value - bf_mixture_mean(m);
    if (m->count == 1 && isinf(m->degrees)) {
        return error == 0 ? 0 : error / m->scales[0];
    }
    double side = error < 0 ? -1 : 1;
    return bf_z_score_of_tail(bf_mixture_tail(m, value, side), side, error / bf_mixture_sd(m));
}

/* The mean distance between two independent normals. */
static double mean_distance(double a, double a_sd, double b, double b_sd) {
    double sd = hypot(a_sd, b_sd);
    if (sd == 0) {
        return fabs(a - b);
    }
    return (a - b) * erf((a - b) / sd * M_SQRT1_2) + 2 * sd * normal_density((a - b) / sd);
}

double bf_mixture_crps(const bf_mixture *m, double value) {
    if (m->count == 1) {
        double error = value - m->centers[0];
        return m->scales[0] == 0 ? fabs(error)
                                 : m->scales[0] * bf_student_crps(error / m->scales[0], m->degrees);
    }
    double score = 0;
    for (size_t k = 0; k < m->count; k++) {
        score += m->weights[k] * mean_distance(m->centers[k], m->scales[k], value, 0);
        for (size_t j = 0; j <= k; j++) {
            score -= (j < k ? 1 : 0.5) * m->weights[k] * m->weights[j] *
                     mean_distance(m->centers[k], m->scales[k], m->centers[j], m->scales[j]);
        }
    }
    return score;
}
