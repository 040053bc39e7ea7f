/* The report's words on how the target scatters. */
#include "io/pictures/page/page.h"

#include <math.h>

static const char *parameter_text(const model_view *m, const char *name) {
    double value = bf_summary_number(m->summary, format_text(m->ctx, "family_parameters.%s", name));
    return short_number(m->ctx, value);
}

static const char *binomial_text(const model_view *m) {
    return m->family.is_binary
               ? format_text(m->ctx, "as yes or no (binomial), with %s as the event",
                             class_text(m, 1))
               : format_text(m->ctx, "as successes out of %s (binomial)", m->family.size_column);
}

/* Completes "The target is modelled ...". */
static const char *scatter_text(const model_view *m) {
    picture_context *ctx = m->ctx;
    const char *name = bf_model_family(m->model);
    const char *size = m->family.size_column;
    const char *exposure = size != NULL ? format_text(ctx, " over an exposure of %s", size) : "";
    if (strcmp(name, "student") == 0) {
        return format_text(ctx,
                           "with noise that allows for outliers (Student's t, with a scale of %s%s "
                           "and %s degrees of freedom)",
                           parameter_text(m, "scale"), scale_units_text(m),
                           parameter_text(m, "degrees"));
    }
    if (strcmp(name, "poisson") == 0) {
        return format_text(ctx, "as counts%s (Poisson)", exposure);
    }
    if (strcmp(name, "negbinomial") == 0) {
        return format_text(ctx, "as counts%s (negative binomial, with a dispersion of %s)",
                           exposure, parameter_text(m, "dispersion"));
    }
    if (strcmp(name, "gamma") == 0) {
        return format_text(ctx, "as positive amounts (gamma, with a shape of %s)",
                           parameter_text(m, "shape"));
    }
    if (strcmp(name, "beta") == 0) {
        return format_text(ctx, "as proportions (beta, with a precision of %s)",
                           parameter_text(m, "precision"));
    }
    return strcmp(name, "binomial") == 0 ? binomial_text(m)
           : has_bound(m)                ? "with normal noise and a bound"
                                         : "with normal noise";
}

static const char *bound_text(const model_view *m, const char *name, double value) {
    return isfinite(value) ? format_text(m->ctx, " It has a %s at %.6g.", name, value) : "";
}

static const char *censoring_text(const model_view *m) {
    double count = bf_summary_number(m->summary, "rows_censored");
    if (!(count > 0)) {
        return "";
    }
    return format_text(m->ctx, " %s %s as censored: %s", whole_number(m->ctx, count),
                       count == 1 ? "row counts" : "rows count",
                       has_bound(m) ? "the function there may lie beyond the value."
                                    : "only a limit is known. Predictions are of the true value.");
}

void put_family(const model_view *m, FILE *out) {
    const char *reason =
        m->family.is_binary ? NULL : bf_summary_string(m->summary, "family_reason");
    if (is_plain_normal(m)) {
        return;
    }
    put_element(out, "p id=\"family\"",
                format_text(m->ctx, "The target is modelled %s%s.%s%s%s%s", scatter_text(m),
                            reason != NULL ? format_text(m->ctx, ", since %s", reason) : "",
                            bound_text(m, "floor", m->family.floor),
                            bound_text(m, "ceiling", m->family.ceiling), censoring_text(m),
                            scaled_link_note(m)));
}
