/* The list of a model's levels: what callers may ask of it, and its place in the model file. */
#include "model/by.h"

#include "common/spelling.h"

#include <stdio.h>
#include <string.h>

bf_status bf_require_one_model(const bf_model *model, const char *what, bf_error *error) {
    if (model == NULL || model->by == NULL) {
        return BF_OK;
    }
    return BF_FAIL(
        error, BF_ERROR_USAGE,
        "%s needs one model, and this has one for each '%.80s'; choose a level with --only", what,
        model->by->column.name);
}

size_t bf_model_level_count(const bf_model *model) {
    return model->by != NULL ? model->by->column.levels.count : 0;
}

const char *bf_model_level(const bf_model *model, size_t index) {
    return index < bf_model_level_count(model) ? model->by->column.levels.items[index] : NULL;
}

const char *bf_model_level_failure(const bf_model *model, size_t index) {
    bool has_failed = index < bf_model_level_count(model) && model->by->models[index].size == 0;
    return has_failed ? model->by->notes.items[index] : NULL;
}

bf_status bf_find_by_level(const bf_by *by, const char *level, size_t *index, bf_error *error) {
    *index = bf_match_label(&by->column, level);
    if (*index != SIZE_MAX) {
        return BF_OK;
    }
    bf_spelling spelling = bf_spelling_start(level);
    for (size_t k = 0; k < by->column.levels.count; k++) {
        bf_spelling_consider(&spelling, by->column.levels.items[k]);
    }
    return BF_FAIL(
        error, BF_ERROR_DATA,
        "there is no model for %.60s '%.60s'%s; leave that level out, or add its rows with update",
        by->column.name, level, bf_spelling_hint(&spelling));
}

bf_status bf_open_level(const bf_by *by, size_t level, bf_model **model, bf_error *error) {
    if (by->models[level].size == 0) {
        return BF_FAIL(error, BF_ERROR_DATA, "%.60s '%.60s' has no model, since its fit failed: %s",
                       by->column.name, by->column.levels.items[level], by->notes.items[level]);
    }
    return bf_load_plain_model(by->models[level].bytes, by->models[level].size, model, error);
}

bf_status bf_model_of_level(const bf_model *model, const char *level, bf_model **own,
                            bf_error *error) {
    size_t index = 0;
    BF_TRY(BF_REQUIRE(model != NULL && level != NULL && own != NULL, error));
    if (model->by == NULL) {
        return BF_FAIL(error, BF_ERROR_USAGE, "--only is for a model that was fitted with --by");
    }
    BF_TRY(bf_find_by_level(model->by, level, &index, error));
    return bf_open_level(model->by, index, own, error);
}

static void transfer_models(bf_archive *archive, bf_by *by) {
    for (size_t k = 0; archive->status == BF_OK && k < by->column.levels.count; k++) {
        char key[64];
        snprintf(key, sizeof key, "by.%zu", k + 1);
        bf_archive_bytes(archive, key, &by->models[k].bytes, &by->models[k].size);
    }
}

void bf_transfer_by(bf_archive *archive, bf_by **by) {
    const char *name = archive->is_reading ? NULL : (*by)->column.name;
    bf_archive_text(archive, "by.column", &name);
    if (name != NULL && bf_is_loading(archive)) {
        bf_archive_record(archive, BF_NEW(archive->arena, *by, 1, archive->error));
    }
    if (name == NULL || *by == NULL || archive->status != BF_OK) {
        return;
    }
    bf_strings *levels = &(*by)->column.levels;
    bf_archive_strings(archive, "by.levels", levels);
    bf_archive_strings(archive, "by.notes", &(*by)->notes);
    bf_archive_strings(archive, "warnings", &(*by)->warnings);
    bf_archive_check(archive, (*by)->notes.count == levels->count, "by.notes");
    for (size_t k = 1; k < levels->count; k++) {
        bf_archive_check(archive, strcmp(levels->items[k - 1], levels->items[k]) < 0, "by.levels");
    }
    bf_matrix facts = bf_matrix_of((double *)(*by)->facts, sizeof(bf_level_facts) / sizeof(double),
                                   levels->count);
    bf_archive_matrix(archive, "by.facts", facts.rows, facts.columns, &facts);
    if (bf_is_loading(archive)) {
        (*by)->column.name = name;
        (*by)->column.type = BF_COLUMN_CATEGORY;
        (*by)->facts = (bf_level_facts *)facts.data;
        bf_archive_record(archive,
                          BF_NEW(archive->arena, (*by)->models, levels->count, archive->error));
    }
    transfer_models(archive, *by);
}

bf_status bf_by_finish(bf_by *by, bf_arena *arena, bf_model **model, bf_error *error) {
    size_t first = 0;
    while (first < by->column.levels.count && by->models[first].size == 0) {
        first++;
    }
    if (first == by->column.levels.count) {
        return BF_FAIL(error, BF_ERROR_FORMAT,
                       "the model is damaged: none of its levels has a model");
    }
    BF_TRY(bf_open_level(by, first, model, error));
    (*model)->by = by;
    (*model)->by_arena = *arena;
    (*model)->warnings = by->warnings;
    *arena = (bf_arena){0};
    return BF_OK;
}
