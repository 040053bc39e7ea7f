#include "likelihood/link.h"

#include "base/student.h"
#include "likelihood/mixture.h"

static double same(double value) {
    return value;
}

static double one(double value) {
    (void)value;
    return 1;
}

static double logit(double mean) {
    return log(mean / (1 - mean));
}

static double logistic_slope(double value) {
    return bf_logistic(value) * bf_logistic(-value);
}

static double probit(double mean) {
    if (!(mean >= 0 && mean <= 1)) {
        return NAN;
    }
    return mean == 1 ? INFINITY : bf_z_score_of_tail(mean, -1, -INFINITY);
}

static double normal_below(double value) {
    return bf_student_tail(-value, INFINITY);
}

static double normal_density(double value) {
    return exp(bf_student_log_density(value, INFINITY));
}

/* The widths follow from where each inverse stops being analytic, or for the log where
 * exp(-exp(x)) does. On the grid of grid.h they give errors of about 1e-8. */

const bf_link BF_IDENTITY_LINK = {"identity", "", -INFINITY, INFINITY, INFINITY, same, same, one};

const bf_link BF_LOG_LINK = {"log", "logs", 0, INFINITY, 1.5, log, bf_bounded_exp, bf_bounded_exp};

const bf_link BF_LOGIT_LINK = {"logit", "logits", 0, 1, 3, logit, bf_logistic, logistic_slope};

const bf_link BF_PROBIT_LINK = {"probit", "probits", 0, 1, 2, probit, normal_below, normal_density};
