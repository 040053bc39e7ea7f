/* Makes a model for each level: by fitting, by updating, or by merging. */
#include "by/split.h"

#include "base/threads.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_NAMED_FAILURES = 5
};

typedef struct {
    bf_call call;
    bf_arena arena; /* that will be the model's */
    bf_by *by;
    bf_split split;
    bf_options *definition; /* of a new level's model */
    const bf_by *earlier;
} making;

/* Starts the list with the levels of the first, and then more, which may repeat those. */
static bf_status start_list(making *m, const bf_input *first, const bf_strings *more) {
    bf_error *error = m->call.error;
    bf_inputs both;
    BF_TRY(bf_inputs_copy(&(bf_inputs){.items = (bf_input *)first, .count = 1}, more, &m->arena,
                          &both, error));
    size_t count = both.items->levels.count;
    BF_TRY(BF_NEW(&m->arena, m->by, 1, error));
    *m->by = (bf_by){.column = *both.items, .notes.count = count};
    BF_TRY(BF_NEW(&m->arena, m->by->models, count, error));
    BF_TRY(BF_NEW(&m->arena, m->by->facts, count, error));
    return BF_NEW(&m->arena, m->by->notes.items, count, error);
}

static bf_status set_level(making *m, size_t level, bf_packed_model packed, bf_level_facts facts,
                           const char *note, bf_error *error) {
    char *bytes = NULL;
    BF_TRY(BF_COPY(&m->arena, bytes, packed.size > 0 ? (const char *)packed.bytes : "", packed.size,
                   error));
    m->by->models[level] = (bf_packed_model){bytes, packed.size};
    m->by->facts[level] = facts;
    return BF_COPY_TEXT(&m->arena, m->by->notes.items[level], note, error);
}

/* Keeps a level's model, or else why there is none. Threads may call it at once. */
static bf_status keep(making *m, const char *name, const bf_model *model, const char *failure,
                      bf_error *error) {
    void *bytes = NULL;
    size_t size = 0;
    bf_level_facts facts = {0};
    const char *note = failure;
    if (model != NULL) {
        BF_TRY(bf_model_to_bytes(model, &bytes, &size, error));
        facts =
            (bf_level_facts){bf_model_row_count(model), model->held_out.count, model->held_out.rmse,
                             model->held_out.coverage, (double)model->warnings.count};
        note = model->warnings.count > 0 ? *model->warnings.items : "";
    }
    bf_lock();
    bf_status status = set_level(m, bf_match_label(&m->by->column, name),
                                 (bf_packed_model){bytes, size}, facts, note, error);
    bf_unlock();
    free(bytes);
    return status;
}

static bf_status copy_level(making *m, const bf_by *from, size_t level) {
    return set_level(m, bf_find_level(&m->by->column, from->column.levels.items[level]),
                     from->models[level], from->facts[level], from->notes.items[level],
                     m->call.error);
}

static bf_status fit_part(void *context, size_t part, const bf_options *options, bf_error *error) {
    making *m = context;
    bf_table *table = NULL;
    bf_model *model = NULL;
    bf_error cause = {""};
    bf_status status = bf_table_of_part(&m->split, part, &table, &cause);
    status = status == BF_OK ? bf_fit(table, options, &model, &cause) : status;
    bf_table_free(table);
    if (status != BF_OK && !bf_is_own_failure(status)) {
        return BF_FAIL_FROM(error, status, &cause);
    }
    status = keep(m, m->split.column.levels.items[part], model, cause.message, error);
    bf_model_free(model);
    return status;
}

#define WARN(m, ...) bf_strings_add(&(m)->by->warnings, &(m)->arena, (m)->call.error, __VA_ARGS__)

static bf_status warn_of_levels(making *m) {
    const bf_by *by = m->by;
    size_t failed = 0;
    size_t warned = 0;
    size_t first = 0;
    for (size_t k = 0; k < by->column.levels.count; k++) {
        if (by->models[k].size == 0 && failed++ < MOST_NAMED_FAILURES) {
            BF_TRY(WARN(m, "%.60s '%.60s' has no model: %s", by->column.name,
                        by->column.levels.items[k], by->notes.items[k]));
        }
        first = by->facts[k].warnings > 0 && warned++ == 0 ? k : first;
    }
    if (failed == by->column.levels.count) {
        return BF_FAIL(m->call.error, BF_ERROR_DATA, "no level could be fitted; %s",
                       *by->warnings.items);
    }
    if (failed > MOST_NAMED_FAILURES) {
        BF_TRY(WARN(m, "%zu more have no model; the summary's JSON says why",
                    failed - MOST_NAMED_FAILURES));
    }
    if (warned > 0) {
        BF_TRY(WARN(m,
                    "%zu of the models %s warnings, listed in each one's own summary; for %.60s "
                    "'%.60s': %s",
                    warned, warned == 1 ? "has" : "have", by->column.name,
                    by->column.levels.items[first], by->notes.items[first]));
    }
    return BF_OK;
}

static bf_status warn_of_table(making *m, const bf_table *data) {
    size_t lacking = m->split.table->rows - m->split.starts[m->split.column.levels.count];
    BF_TRY(bf_strings_add_all(&m->by->warnings, &data->warnings, &m->arena, m->call.error));
    return lacking == 0 ? BF_OK
                        : WARN(m, "%zu %s no '%.80s', and %s skipped", lacking,
                               lacking == 1 ? "row has" : "rows have", m->by->column.name,
                               lacking == 1 ? "was" : "were");
}

static bf_status fit_levels(making *m, const bf_table *data) {
    bf_call *call = &m->call;
    BF_TRY(bf_split_for_fit(call, data, &m->definition, &m->split));
    BF_TRY(start_list(m, &m->split.column, NULL));
    BF_TRY(bf_for_each_part(call, m->definition, m->split.column.levels.count, BF_AS_THEY_COME,
                            "fitting each level", fit_part, m));
    BF_TRY(warn_of_levels(m));
    const bf_roles *roles = &call->model->roles;
    for (size_t i = 0; i < roles->left_out.count; i++) {
        BF_TRY(WARN(m, "column '%.80s' was left out (%s)", roles->left_out.items[i],
                    roles->reasons.items[i]));
    }
    return warn_of_table(m, data);
}

static bf_status finish(making *m, bf_status status, bf_model **model) {
    status = status == BF_OK ? bf_by_finish(m->by, &m->arena, model, m->call.error) : status;
    bf_arena_free(&m->arena);
    bf_options_free(m->definition);
    return bf_call_end(&m->call, status, NULL);
}

bf_status bf_by_fit(const bf_table *data, const bf_options *options, bf_model **model,
                    bf_error *error) {
    making m = {.call = bf_call_begin(options, error)};
    return finish(&m, fit_levels(&m, data), model);
}

/* A level that has no model gets a fit. A failure to update one stops all, since going on would
 * silently drop its new rows. */
static bf_status update_part(void *context, size_t part, const bf_options *options,
                             bf_error *error) {
    making *m = context;
    const char *name = m->split.column.levels.items[part];
    size_t level = bf_match_label(&m->earlier->column, name);
    if (level == SIZE_MAX || m->earlier->models[level].size == 0) {
        return fit_part(m, part, m->definition, error);
    }
    bf_table *table = NULL;
    bf_model *models[2] = {NULL, NULL};
    bf_status status = bf_table_of_part(&m->split, part, &table, error);
    status = status == BF_OK ? bf_open_level(m->earlier, level, &models[0], error) : status;
    status = status == BF_OK ? bf_update(models[0], table, options, &models[1], error) : status;
    status = status == BF_OK ? keep(m, name, models[1], NULL, error) : status;
    bf_table_free(table);
    bf_model_free(models[0]);
    bf_model_free(models[1]);
    return bf_blame_part(&m->split.column, part, status, error);
}

static bf_status update_levels(making *m, const bf_model *model, const bf_table *data) {
    bf_call *call = &m->call;
    bf_strings added = {0};
    bf_rows rows;
    BF_TRY(bf_split_for_model(call, model, data, BF_TO_FIT, &rows, &m->split));
    BF_TRY(bf_options_copy(bf_lead(model)->options, &m->definition, call->error));
    m->definition->zone = model->roles.inputs.zone;
    for (size_t part = 0; part < m->split.column.levels.count; part++) {
        const char *name = m->split.column.levels.items[part];
        if (bf_match_label(&m->earlier->column, name) == SIZE_MAX) {
            BF_TRY(bf_strings_add(&added, &call->scratch, call->error, "%s", name));
        }
    }
    BF_TRY(start_list(m, &m->earlier->column, &added));
    for (size_t level = 0; level < m->earlier->column.levels.count; level++) {
        BF_TRY(copy_level(m, m->earlier, level));
    }
    BF_TRY(bf_for_each_part(call, call->options, m->split.column.levels.count, BF_AS_THEY_COME,
                            "updating each level", update_part, m));
    BF_TRY(warn_of_levels(m));
    return warn_of_table(m, data);
}

bf_status bf_by_update(const bf_model *model, const bf_table *data, const bf_options *options,
                       bf_model **updated, bf_error *error) {
    making m = {.call = bf_call_begin(options, error), .earlier = model->by};
    return finish(&m, update_levels(&m, model, data), updated);
}

static bool have_same_columns(const bf_model *a, const bf_model *b) {
    bool same = a->by != NULL && b->by != NULL &&
                strcmp(a->by->column.name, b->by->column.name) == 0 &&
                bf_are_same_text(bf_model_option(a, "zone"), bf_model_option(b, "zone")) &&
                bf_model_input_count(a) == bf_model_input_count(b);
    for (size_t d = 0; same && d < bf_model_input_count(a); d++) {
        same = strcmp(bf_model_input_name(a, d), bf_model_input_name(b, d)) == 0 &&
               bf_model_input_type(a, d) == bf_model_input_type(b, d);
    }
    for (bf_role role = BF_TARGET; same && role < BF_ROLE_COUNT; role++) {
        same = bf_are_same_text(a->roles.columns[role], b->roles.columns[role]);
    }
    return same;
}

static bf_status merge_levels(making *m, const bf_model *const *models, size_t count) {
    bf_call *call = &m->call;
    bf_strings others = {0};
    for (size_t i = 0; i < count; i++) {
        BF_TRY(BF_REQUIRE(models[i] != NULL, call->error));
        if (!have_same_columns(*models, models[i])) {
            return BF_FAIL(call->error, BF_ERROR_DATA,
                           "models with --by merge only with others that have the same column for "
                           "it, and the same target, inputs and zone");
        }
        BF_TRY(bf_strings_add_all(&others, &models[i]->by->column.levels, &call->scratch,
                                  call->error));
    }
    BF_TRY(start_list(m, &(*models)->by->column, &others));
    for (size_t i = 0; i < count; i++) {
        const bf_by *by = models[i]->by;
        for (size_t level = 0; level < by->column.levels.count; level++) {
            const char *name = by->column.levels.items[level];
            if (m->by->notes.items[bf_find_level(&m->by->column, name)] != NULL) {
                return BF_FAIL(
                    call->error, BF_ERROR_DATA,
                    "two of the models have %.60s '%.60s'; add one's rows to the other with update",
                    by->column.name, name);
            }
            BF_TRY(copy_level(m, by, level));
        }
    }
    return warn_of_levels(m);
}

bf_status bf_by_merge(const bf_model *const *models, size_t count, const bf_options *options,
                      bf_model **merged, bf_error *error) {
    making m = {.call = bf_call_begin(options, error)};
    return finish(&m, merge_levels(&m, models, count), merged);
}
