/* Facts about a model, from its summary and its options. */
#include "io/pictures/context.h"

#include <math.h>

enum {
    PATH_SIZE = 64
};

/* Puts the index in place of the path's "%zu", if it has one. */
static const char *path_at(char buffer[PATH_SIZE], const char *path, size_t index) {
    int before = (int)strcspn(path, "%");
    if (path[before] == '\0') {
        return path;
    }
    snprintf(buffer, PATH_SIZE, "%.*s%zu%s", before, path, index, path + before + strlen("%zu"));
    return buffer;
}

double number_at(const bf_summary *summary, const char *path, size_t index) {
    return bf_summary_number(summary, path_at((char[PATH_SIZE]){0}, path, index));
}

const char *text_at(const bf_summary *summary, const char *path, size_t index) {
    const char *text = bf_summary_string(summary, path_at((char[PATH_SIZE]){0}, path, index));
    return text != NULL ? text : "";
}

bool list_at_has(const bf_summary *summary, const char *path, size_t index, const char *text) {
    char buffer[PATH_SIZE];
    const char *list = path_at(buffer, path, index);
    size_t length = bf_summary_length(summary, list);
    for (size_t i = 0; i < length; i++) {
        char item[2 * PATH_SIZE];
        snprintf(item, sizeof item, "%s.%zu", list, i);
        if (strcmp(bf_summary_string(summary, item), text) == 0) {
            return true;
        }
    }
    return false;
}

bool is_intercept_component(const model_view *m, size_t component) {
    return strcmp(text_at(m->summary, "components.%zu.role", component), "intercept") == 0;
}

bool is_remainder_component(const model_view *m, size_t component) {
    return strcmp(text_at(m->summary, "components.%zu.role", component), "remainder") == 0;
}

bool solver_has_trait(const model_view *m, const char *trait) {
    return bf_summary_number(m->summary, format_text(m->ctx, "solver_traits.%s", trait)) == 1;
}

bool model_option_is(const model_view *m, const char *name, const char *value) {
    const char *own = bf_model_option(m->model, name);
    return own != NULL && strcmp(own, value) == 0;
}

double shortest_period(const model_view *m) {
    double period = NAN;
    for (size_t k = 0; k < bf_model_component_count(m->model); k++) {
        period = fmin(period, number_at(m->summary, "components.%zu.period", k));
    }
    return period;
}
