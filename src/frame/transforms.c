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

const bf_transform BF_LOG_TRANSFORM = {
    .name = "log", .domain = "a positive number", .value = log, .slope = inverse};
const bf_transform BF_LOG1P_TRANSFORM = {
    .name = "log1p", .domain = "a number above -1", .value = log1p, .slope = slope_of_log1p};

static const bf_transform LOG10 = {
    .name = "log10", .domain = "a positive number", .value = log10, .slope = slope_of_log10};
static const bf_transform SQRT = {
    .name = "sqrt", .domain = "0 or more", .value = sqrt, .slope = slope_of_sqrt};
static const bf_transform EXP = {
    .name = "exp", .domain = "a number under 276", .value = exp, .slope = exp};
static const bf_transform INVERSE = {.name = "inverse",
                                     .domain = "a number other than 0",
                                     .value = inverse,
                                     .slope = slope_of_inverse};

const bf_transform *bf_transform_named(const char *name) {
    static const bf_transform *const ALL[] = {&BF_LOG_TRANSFORM,
                                              &BF_LOG1P_TRANSFORM,
                                              &LOG10,
                                              &SQRT,
                                              &EXP,
                                              &INVERSE,
                                              &BF_HOUR_TRANSFORM,
                                              &BF_WEEKDAY_TRANSFORM,
                                              &BF_MONTHDAY_TRANSFORM,
                                              &BF_MONTH_TRANSFORM,
                                              &BF_CLOCK_TRANSFORM};
    for (size_t i = 0; name != NULL && i < BF_LENGTH(ALL); i++) {
        if (strcmp(ALL[i]->name, name) == 0) {
            return ALL[i];
        }
    }
    return NULL;
}
