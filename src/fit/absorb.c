/* Takes rows, or another model's rows, into the call's model. The levels of a category are known
 * only as they come, so the inputs, the basis and the statistics grow with them. */
#include "fit/fit.h"

#include "diagnose/diagnose.h"
#include "frame/stream.h"
#include "gp/rows.h"

#include <math.h>
#include <string.h>

enum {
    /* From so many rows, a million need only two passes. */
    ROWS_TO_START_FROM = 1 << 15,
    ROWS_TO_CHECK = BF_HELD_OUT_SITES,
    MOST_SAMPLED_CELLS = 1 << 21
};

bool bf_fit_may_iterate(const bf_call *call, const bf_rows *rows) {
    const bf_member *member = call->member;
    const bf_column *target =
        &rows->table->columns[rows->sources[member->inputs->count + BF_TARGET]];
    bool may_choose = member->spec.chooses_family && !member->spec.is_automatic;
    return !bf_member_is_normal(member) || may_choose || target->censoring != NULL ||
           call->model->roles.columns[BF_DETAIL] != NULL;
}

bf_status bf_fit_bind(bf_call *call, const bf_table *data, bool needs_them_again, bf_rows *rows) {
    BF_TRY(bf_call_bind(call, call->model, data, BF_TO_FIT, rows));
    const bf_solver *solver = call->member->spec.solver;
    bool iterates = bf_fit_may_iterate(call, rows);
    needs_them_again |= iterates && !bf_rows_can_repeat(rows);
    bool streams =
        solver != NULL && solver->streaming != NULL && bf_rows_can_repeat(rows) && !iterates;
    bool holds_rows = call->member->engine->keeps_rows && !streams;
    if (data->next == NULL || !(holds_rows || needs_them_again)) {
        return BF_OK;
    }
    bf_status status = bf_table_collect(data, rows->wanted, &call->table, call->error);
    if (status == BF_ERROR_MEMORY && bf_rows_can_repeat(rows)) {
        bf_table_free(call->table);
        call->table = NULL;
        return BF_OK;
    }
    rows->table = call->table;
    return status;
}

bf_status bf_fit_start_statistics(bf_call *call) {
    bf_model *model = call->model;
    bf_member *member = call->member;
    BF_TRY(BF_NEW(&model->arena, model->missing, model->roles.inputs.count + BF_ROLE_COUNT,
                  call->error));
    BF_TRY(BF_NEW(&model->arena, model->ranges, model->roles.inputs.count, call->error));
    for (size_t d = 0; d < model->roles.inputs.count; d++) {
        model->ranges[d] = (bf_range){INFINITY, -INFINITY};
    }
    return bf_row_statistics_empty(&member->resolved.basis, !isnan(member->resolved.common_noise),
                                   &model->level_arena, &member->statistics, call->error);
}

/* Makes the inputs, the basis and the statistics anew with more levels. On failure the model is fit
 * only to be freed. */
static bf_status rebuild(bf_call *call, const bf_strings *levels) {
    bf_model *model = call->model;
    bf_member *member = call->member;
    bf_error *error = call->error;
    bf_arena *arena = &model->level_arena;
    bf_inputs narrow_inputs = model->roles.inputs;
    bf_basis narrow = member->resolved.basis;
    bf_row_statistics statistics = member->statistics;
    narrow.inputs = &narrow_inputs;
    BF_TRY(bf_inputs_copy(&narrow_inputs, levels, arena, &model->roles.inputs, error));
    if (call->thinning != NULL) {
        bf_renumber_levels(&narrow_inputs, &model->roles.inputs, call->thinning->rows.inputs);
    }
    bf_unfinished unfinished = model->unfinished;
    model->unfinished.runs.columns = 0; /* each is renumbered in its own place */
    BF_TRY(bf_unfinished_add_all(&model->unfinished, &model->roles.inputs, &unfinished,
                                 &narrow_inputs, &model->arena, error));
    if (narrow.text == NULL) {
        return BF_OK;
    }
    BF_TRY(bf_basis_from_text(narrow.text, &model->roles.inputs, narrow.has_intercept, arena,
                              &member->resolved.basis, error));
    return bf_row_statistics_widen(&narrow, &statistics, &member->resolved.basis, arena,
                                   &member->statistics, error);
}

static bf_status add_levels(bf_call *call, const bf_strings *levels) {
    bf_model *model = call->model;
    bf_arena outgrown = model->level_arena;
    model->level_arena = (bf_arena){0};
    bf_status status = rebuild(call, levels);
    bf_arena_free(&outgrown);
    return status;
}

static bf_status add_levels_of_pause(bf_call *call, const bf_rows *rows) {
    bf_arena scratch = {0};
    bf_strings *levels = NULL;
    bf_status status = bf_rows_new_levels(rows, rows->paused_at, &scratch, &levels, call->error);
    if (status == BF_OK) {
        status = add_levels(call, levels);
    }
    bf_arena_free(&scratch);
    return status;
}

/* Repeats `pass` until it reaches the end without meeting a new level. */
static bf_status pass_with_new_levels(bf_call *call, bf_rows *rows,
                                      bf_status (*pass)(bf_call *, bf_rows *)) {
    rows->pauses_at_new_levels = bf_inputs_have_levels(&call->model->roles.inputs);
    BF_TRY(pass(call, rows));
    while (rows->paused_at != NULL) {
        BF_TRY(add_levels_of_pause(call, rows));
        BF_TRY(pass(call, rows));
    }
    rows->pauses_at_new_levels = false;
    return BF_OK;
}

static bf_status skim(bf_call *call, bf_rows *rows) {
    return bf_rows_scan(rows, &(bf_pass){.workers = 1, .block_rows = BF_BLOCK_ROWS}, call->error);
}

bf_status bf_fit_learn_levels(bf_call *call, bf_rows *rows) {
    return bf_inputs_have_levels(&call->model->roles.inputs)
               ? pass_with_new_levels(call, rows, skim)
               : BF_OK;
}

static bf_status accumulate(bf_call *call, bf_rows *rows) {
    bf_member *member = call->member;
    return bf_row_statistics_add_rows(&member->resolved.basis, rows, member->resolved.common_noise,
                                      &member->statistics, call->error);
}

bf_status bf_fit_sum_rows_anew(bf_call *call, bf_rows *rows) {
    bf_member *member = call->member;
    uint64_t hash = member->statistics.hash;
    BF_TRY(bf_row_statistics_empty(&member->resolved.basis, !isnan(member->resolved.common_noise),
                                   &call->model->level_arena, &member->statistics, call->error));
    BF_TRY(accumulate(call, rows));
    member->statistics.hash = hash;
    return BF_OK;
}

/* A linear member keeps no rows, so it takes a sample as they pass: to check its fit on, or to
 * start its passes from. */
static bf_status start_thinning(bf_call *call, const bf_rows *rows) {
    size_t inputs = call->model->roles.inputs.count;
    size_t most = bf_fit_may_iterate(call, rows) ? ROWS_TO_START_FROM : ROWS_TO_CHECK;
    if (call->member->engine->keeps_rows) {
        return BF_OK;
    }
    return bf_thinning_new(bf_min(most, MOST_SAMPLED_CELLS / (inputs + BF_ROLE_COUNT)),
                           rows->table->next == NULL ? rows->table->rows : 0, inputs,
                           &call->scratch, &call->thinning, call->error);
}

static bf_status add_origin(bf_model *model, const char *origin, bf_error *error) {
    return model->origins.count < BF_MOST_ORIGINS
               ? bf_strings_add(&model->origins, &model->arena, error, "%s", origin)
               : BF_OK;
}

bf_status bf_fit_add_rows(bf_call *call, const bf_table *data, bf_rows *rows) {
    bf_model *model = call->model;
    bf_member *member = call->member;
    bool is_first = member->statistics.target.count == 0;
    BF_TRY(start_thinning(call, rows));
    rows->thinning = call->thinning;
    rows->unfinished = &model->unfinished;
    rows->unfinished_arena = &model->arena;
    BF_TRY(pass_with_new_levels(call, rows, accumulate));
    rows->thinning = NULL;
    rows->unfinished = NULL;
    member->review.has_lines = strcmp(rows->census.place_word, "line") == 0;
    model->skipped += (double)rows->census.skipped;
    model->filled += (double)rows->census.filled;
    for (size_t k = 0; k < model->roles.inputs.count + BF_ROLE_COUNT; k++) {
        model->missing[k] += rows->census.missing[k];
    }
    for (size_t d = 0; d < model->roles.inputs.count; d++) {
        model->ranges[d] =
            bf_range_merge(model->ranges[d], bf_screen_range(&rows->census.screens[d]));
    }
    BF_TRY(add_origin(model, data->origin != NULL ? data->origin : "", call->error));
    if (model->reading == NULL && data->reading != NULL) {
        BF_TRY(BF_COPY_TEXT(&model->arena, model->reading, data->reading, call->error));
    }
    bool are_plain_targets = is_first && !bf_traits_of(&member->likelihood).has_link &&
                             model->roles.columns[BF_OFFSET] == NULL;
    return bf_warn_of_table(data, rows,
                            are_plain_targets ? member->statistics.target : (bf_moments){0},
                            &model->warnings, &model->arena, call->error);
}

static bf_status add_levels_of_model(bf_call *call, const bf_model *part, bf_arena *scratch) {
    const bf_inputs *inputs = &call->model->roles.inputs;
    bf_strings *levels = NULL;
    bool has_new = false;
    BF_TRY(BF_NEW(scratch, levels, inputs->count, call->error));
    for (size_t d = 0; d < inputs->count; d++) {
        const bf_input *input = &inputs->items[d];
        size_t theirs = bf_inputs_find(&part->roles.inputs, input->name);
        if (input->type == BF_COLUMN_CATEGORY && theirs != SIZE_MAX) {
            levels[d] = part->roles.inputs.items[theirs].levels;
        }
        for (size_t i = 0; i < levels[d].count; i++) {
            has_new |= bf_find_level(input, levels[d].items[i]) == SIZE_MAX;
        }
    }
    return has_new ? add_levels(call, levels) : BF_OK;
}

static bf_status add_statistics(bf_call *call, const bf_model *part, const bf_member *theirs,
                                bf_arena *scratch) {
    bf_member *member = call->member;
    const bf_basis *basis = &member->resolved.basis;
    bf_row_statistics statistics = theirs->statistics;
    if (bf_inputs_have_levels(member->inputs)) {
        BF_TRY(add_levels_of_model(call, part, scratch));
        BF_TRY(bf_row_statistics_widen(&theirs->resolved.basis, &theirs->statistics, basis, scratch,
                                       &statistics, call->error));
    }
    return bf_row_statistics_merge(basis, &statistics, &member->statistics, call->error);
}

static size_t find_in_part(const bf_model *model, size_t d, const bf_model *part) {
    const bf_transform *transform = model->roles.inputs.items[d].transform;
    size_t source = bf_inputs_find(&part->roles.inputs, bf_roles_column(&model->roles, d));
    return transform != NULL ? bf_find_derived(&part->roles.inputs, source, transform) : source;
}

bf_status bf_fit_add_model(bf_call *call, const bf_model *part, const bf_member *member) {
    bf_model *model = call->model;
    size_t inputs = model->roles.inputs.count;
    model->skipped += part->skipped;
    model->filled += part->filled;
    for (size_t k = 0; k < inputs + BF_ROLE_COUNT; k++) {
        size_t theirs =
            k < inputs ? find_in_part(model, k, part) : part->roles.inputs.count + k - inputs;
        model->missing[k] += theirs != SIZE_MAX ? part->missing[theirs] : 0;
        if (k < inputs && theirs != SIZE_MAX) {
            model->ranges[k] = bf_range_merge(model->ranges[k], part->ranges[theirs]);
        }
    }
    for (size_t i = 0; i < part->origins.count; i++) {
        BF_TRY(add_origin(model, part->origins.items[i], call->error));
    }
    bf_arena scratch = {0};
    bf_status status = add_statistics(call, part, member, &scratch);
    bf_arena_free(&scratch);
    BF_TRY(status);
    return bf_unfinished_add_all(&model->unfinished, &model->roles.inputs, &part->unfinished,
                                 &part->roles.inputs, &model->arena, call->error);
}
