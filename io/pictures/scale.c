/* The scale on which a model's parts add up, such as the log of the target: see bf_model_scale. */
#include "io/pictures/context.h"

#include <math.h>

/* Over a smaller ratio, a linear axis still tells the low values apart. */
static const double LEAST_LOG_AXIS_RATIO = 20;

/* A link that an automatic fit chose is scaled to the target's units, and is a log or a logit. */
static bool has_scaled_link(const model_view *m) {
    return m->family.link != NULL && *bf_model_scale(m->model) == '\0';
}

static const char *scale_name(const model_view *m) {
    return has_scaled_link(m) ? m->family.link : bf_model_scale(m->model);
}

bool has_nonlinear_scale(const model_view *m) {
    return *scale_name(m) != '\0';
}

const char *scale_text(const model_view *m) {
    return format_text(m->ctx, "%s%s", has_scaled_link(m) ? "scaled " : "", scale_name(m));
}

const char *scale_units_text(const model_view *m) {
    return has_nonlinear_scale(m) ? format_text(m->ctx, " in %s units", scale_text(m)) : "";
}

const char *scaled_link_note(const model_view *m) {
    return has_scaled_link(m)
               ? format_text(m->ctx, " The %s is scaled to match the %s near its average.",
                             m->family.link, function_noun(m))
               : "";
}

/* The ends of a link's range, such as a count of 0, stay where they are. */
double shifted_on_scale(const model_view *m, double target, double shift) {
    double place = bf_model_to_scale(m->model, target);
    return isinf(place) ? target : bf_model_from_scale(m->model, place + shift);
}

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
    bool is_of_mean = m->family.link != NULL && !m->family.is_binary;
    return has_nonlinear_scale(m) ? format_text(m->ctx, "the %s of %s%s", scale_text(m),
                                                is_of_mean ? "the mean of " : "", m->target)
                                  : m->target;
}
