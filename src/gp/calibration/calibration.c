#include "gp/calibration/calibration.h"

#include <math.h>

void bf_knot_shares(const double *knots, double x, double *shares) {
    size_t above = 0;
    for (size_t k = 0; k < BF_WIDTH_KNOTS; k++) {
        shares[k] = 0;
        above += knots[k] <= x;
    }
    if (above == 0 || above == BF_WIDTH_KNOTS) {
        shares[above == 0 ? 0 : above - 1] = 1;
        return;
    }
    shares[above] = (x - knots[above - 1]) / (knots[above] - knots[above - 1]);
    shares[above - 1] = 1 - shares[above];
}

static double height_at(const bf_calibration *c, size_t knots, size_t heights, double x) {
    double shares[BF_WIDTH_KNOTS];
    double height = 0;
    bf_knot_shares(bf_at(c->curves, 0, knots), x, shares);
    for (size_t k = 0; k < BF_WIDTH_KNOTS; k++) {
        height += shares[k] * *bf_at(c->curves, k, heights);
    }
    return height;
}

double bf_calibrated_width(const bf_calibration *c, bf_plain_prediction plain, bf_matrix points,
                           size_t i) {
    double width = exp(height_at(c, BF_MEAN_KNOTS, BF_MEAN_HEIGHTS, plain.mean) +
                       height_at(c, BF_SD_KNOTS, BF_SD_HEIGHTS, plain.sd)) *
                   bf_noise_factor(&c->by_inputs, points, i);
    double largest = *bf_at(c->curves, BF_WIDTH_KNOTS - 1, BF_SD_KNOTS);
    if (width >= 1 || !(plain.sd > largest)) {
        return width;
    }
    /* No row had more variance than that, so none shows that the rest may be narrowed. */
    double tested = pow(largest / plain.sd, 2);
    return sqrt(tested * width * width + 1 - tested);
}

bf_mixture bf_calibrated_mixture(const bf_calibration *c, double mean, double sd, double *room) {
    double *scales = room + BF_SHAPE_PARTS;
    for (size_t k = 0; k < BF_SHAPE_PARTS; k++) {
        room[k] = mean + sd * *bf_at(c->shape, k, BF_PART_CENTER);
        scales[k] = sd * *bf_at(c->shape, k, BF_PART_SCALE);
    }
    return (bf_mixture){BF_SHAPE_PARTS, bf_at(c->shape, 0, BF_PART_WEIGHT), room, scales, INFINITY};
}
