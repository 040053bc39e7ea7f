/* The scale on which a model's parts add up, such as the log of the target: see bf_model_scale. */
#include "io/pictures/context.h"

#include <math.h>

/* Over a smaller ratio, a linear axis still tells the low values apart. */
static const double LEAST_LOG_AXIS_RATIO = 20;

bool has_nonlinear_scale(const model_view *m) {
    return *bf_model_scale(m->model) != '\0';
}

double shifted_on_scale(const model_view *m, double target, double shift) {
    return bf_model_from_scale(m->model, bf_model_to_scale(m->model, target) + shift);
}

/* The scale suits whichever axis puts its own midpoint nearer to the scale's. */
bool suits_log_axis(const model_view *m, interval range) {
    if (!(range.low > 0 && range.high > LEAST_LOG_AXIS_RATIO * range.low)) {
        return false;
    }
    const bf_model *model = m->model;
    double middle =
        (bf_model_to_scale(model, range.low) + bf_model_to_scale(model, range.high)) / 2;
    double geometric = bf_model_to_scale(model, sqrt(range.low) * sqrt(range.high));
    double arithmetic = bf_model_to_scale(model, range.low / 2 + range.high / 2);
    return fabs(geometric - middle) < fabs(arithmetic - middle);
}

const char *scaled_target_text(const model_view *m) {
    return has_nonlinear_scale(m)
               ? format_text(m->ctx, "the %s of %s", bf_model_scale(m->model), m->target)
               : m->target;
}
