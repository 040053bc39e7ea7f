#include "frame/transforms.h"

#include "common/arena.h"

#include <math.h>
#include <string.h>

static double inverse(double x) {
    return 1 / x;
}

static double slope_of_log10(double x) {
    return M_LOG10E / x;
}

static double slope_of_log1p(double x) {
    return 1 / (1 + x);
}

static double slope_of_sqrt(double x) {
    return 0.5 / sqrt(x);
}

static double slope_of_inverse(double x) {
    return -1 / (x * x);
}

const bf_transform BF_LOG_TRANSFORM = {"log", "a positive number", log, inverse};
const bf_transform BF_LOG1P_TRANSFORM = {"log1p", "a number above -1", log1p, slope_of_log1p};

static const bf_transform LOG10 = {"log10", "a positive number", log10, slope_of_log10};
static const bf_transform SQRT = {"sqrt", "0 or more", sqrt, slope_of_sqrt};
static const bf_transform EXP = {"exp", "a number under 276", exp, exp};
static const bf_transform INVERSE = {"inverse", "a number other than 0", inverse, slope_of_inverse};

const bf_transform *bf_transform_named(const char *name) {
    static const bf_transform *const ALL[] = {
        &BF_LOG_TRANSFORM, &BF_LOG1P_TRANSFORM, &LOG10, &SQRT, &EXP, &INVERSE};
    for (size_t i = 0; name != NULL && i < BF_LENGTH(ALL); i++) {
        if (strcmp(ALL[i]->name, name) == 0) {
            return ALL[i];
        }
    }
    return NULL;
}
