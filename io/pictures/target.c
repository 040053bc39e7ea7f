/* What kind of target a model has, which decides the pictures that suit it. */
#include "io/pictures/context.h"

#include <math.h>

/* Names what a fit shows: the probability of the event, a rate, or the target less any offset. */
static const char *target_label(const model_view *m) {
    const char *net_target = bf_summary_string(m->summary, "net_target");
    if (m->family.is_binary) {
        const char *offset = bf_model_column(m->model, "offset");
        return format_text(m->ctx, "P(%s = %s)%s", bf_model_column(m->model, "target"),
                           class_text(m, 1),
                           offset != NULL ? format_text(m->ctx, " at %s = 0", offset) : "");
    }
    return per_size_text(m, net_target);
}

void view_target(model_view *m) {
    family_view *family = &m->family;
    const char *name = bf_model_family(m->model);
    const char *link = bf_summary_string(m->summary, "link");
    const char *trials = bf_model_column(m->model, "trials");
    family->link = link != NULL && strcmp(link, "identity") != 0 ? link : NULL;
    family->size_column = trials != NULL ? trials : bf_model_column(m->model, "exposure");
    family->is_normal = strcmp(name, "normal") == 0;
    family->is_binary = strcmp(name, "binomial") == 0 && trials == NULL;
    family->is_discrete = share_a_word(name, "poisson negbinomial binomial");
    family->shows_function = family->is_binary || family->size_column != NULL ||
                             (family->link != NULL && bf_model_column(m->model, "offset") != NULL);
    family->floor = bf_summary_number(m->summary, "floor");
    family->ceiling = bf_summary_number(m->summary, "ceiling");
    m->target = target_label(m);
}

bool is_plain_normal(const model_view *m) {
    return m->family.is_normal && !has_bound(m) &&
           !(bf_summary_number(m->summary, "rows_censored") > 0);
}

bool has_bound(const model_view *m) {
    return isfinite(m->family.floor) || isfinite(m->family.ceiling);
}

const char *bounds_text(const model_view *m) {
    return !isfinite(m->family.ceiling) ? "floor"
           : isfinite(m->family.floor)  ? "floor and ceiling"
                                        : "ceiling";
}

const char *class_text(const model_view *m, size_t index) {
    const char *word = bf_model_class(m->model, index);
    return word != NULL ? word : index == 0 ? "0" : "1";
}

const char *per_size_text(const model_view *m, const char *quantity) {
    const char *size = m->family.size_column;
    return size != NULL ? format_text(m->ctx, "%s / %s", quantity, size) : quantity;
}

const char *function_noun(const model_view *m) {
    return m->family.is_binary || bf_model_column(m->model, "trials") != NULL ? "probability"
           : m->family.is_discrete                                            ? "rate"
           : m->family.link != NULL                                           ? "mean"
                                                                              : "function";
}
