#include "io/pictures/studio.h"

#include <math.h>

enum {
    PATH_SIZE = 64
};

static const char *path_at(char buffer[PATH_SIZE], const char *path, size_t index) {
    int before = (int)strcspn(path, "%");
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
    char list[PATH_SIZE];
    size_t length = bf_summary_length(summary, path_at(list, path, index));
    for (size_t i = 0; i < length; i++) {
        char item[2 * PATH_SIZE];
        snprintf(item, sizeof item, "%s.%zu", list, i);
        if (strcmp(bf_summary_string(summary, item), text) == 0) {
            return true;
        }
    }
    return false;
}

bool is_intercept_component(const subject *m, size_t component) {
    return strcmp(text_at(m->summary, "components.%zu.role", component), "intercept") == 0;
}

bool solver_has_trait(const subject *m, const char *trait) {
    return bf_summary_number(m->summary, phrase(m->st, "solver_traits.%s", trait)) == 1;
}

bool subject_option_is(const subject *m, const char *name, const char *value) {
    const char *own = bf_model_option(m->model, name);
    return own != NULL && strcmp(own, value) == 0;
}

double subject_period(const subject *m) {
    double period = NAN;
    for (size_t k = 0; k < bf_model_component_count(m->model); k++) {
        period = fmin(period, number_at(m->summary, "components.%zu.period", k));
    }
    return period;
}

static bf_status open_subject(subject *m) {
    studio *st = m->st;
    if (bf_model_column(m->model, "target") == NULL) {
        return BF_FAIL(st->error, BF_ERROR_DATA, "%s is a prior, which has no rows to draw",
                       m->name);
    }
    m->is_gp = subject_option_is(m, "model", "gp");
    m->input_count = bf_model_input_count(m->model);
    m->target = net_target_text(m);
    return bf_model_summary(m->model, st->model_options, &m->summary, st->error);
}

/* Models that cannot be compared can still be drawn. */
static bf_status compare(studio *st, const bf_model *const *models) {
    const char **names = NULL;
    BF_TRY(BF_NEW(st->arena, names, st->count, st->error));
    for (size_t i = 0; i < st->count; i++) {
        names[i] = st->subjects[i].name;
    }
    bf_status status =
        bf_compare(models, names, st->count, st->model_options, &st->comparison, st->error);
    if (status == BF_ERROR_DATA) {
        st->why_no_comparison = *st->error;
        return BF_OK;
    }
    return status;
}

static bf_status check_request(const picture_request *request, bf_error *error) {
    if (request->count == 0) {
        return BF_FAIL(error, BF_ERROR_USAGE, "a picture needs at least one model");
    }
    if (bf_table_is_stream(request->data)) {
        return BF_FAIL(error, BF_ERROR_USAGE,
                       "a picture needs its rows in memory, and not as a stream; "
                       "bf_io_reader_read_for_models reads them");
    }
    return io_options_check_step(request->options, error);
}

bf_status studio_open(studio *st, const picture_request *request) {
    size_t count = request->count;
    st->options = request->options;
    BF_TRY(check_request(request, st->error));
    BF_TRY(bf_options_new(&st->model_options, st->error));
    BF_TRY(io_options_pass_on(st->options, st->model_options, st->error));
    BF_TRY(BF_NEW(st->arena, st->subjects, count, st->error));
    st->count = count;
    for (size_t i = 0; i < count; i++) {
        const char *name = request->names != NULL ? request->names[i]
                           : count == 1           ? "model"
                                                  : phrase(st, "model_%zu", i + 1);
        st->subjects[i] = (subject){.st = st, .model = request->models[i], .name = name};
        BF_TRY(open_subject(&st->subjects[i]));
    }
    st->level = bf_summary_number(st->subjects->summary, "level");
    if (count > 1) {
        BF_TRY(compare(st, request->models));
    }
    for (subject *m = st->subjects; m < st->subjects + count; m++) {
        BF_TRY(subject_take_rows(m, request->data));
        BF_TRY(subject_view_inputs(m));
    }
    return BF_OK;
}

void studio_close(studio *st) {
    for (size_t i = 0; i < st->count; i++) {
        bf_summary_free(st->subjects[i].summary);
    }
    bf_summary_free(st->comparison);
    bf_options_free(st->model_options);
}

bf_status studio_check(const studio *st) {
    return st->lost_text ? BF_FAIL_MEMORY(st->error) : BF_OK;
}
