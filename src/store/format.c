/* What a model file holds of the model as a whole: its columns, and the list of its members. */
#include "store/format.h"

#include "common/names.h"
#include "model/by.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* Target, offset, noise and count. */
static const double ROLES_IN_VERSION_1 = 4;

/* The members' weights must sum to 1 within this. */
static const double WEIGHT_TOLERANCE = 1e-9;

size_t bf_transfer_role_count(bf_archive *archive) {
    double count = BF_ROLE_COUNT;
    bf_archive_optional_number(archive, "roles", ROLES_IN_VERSION_1, &count);
    bf_archive_check(archive, count >= ROLES_IN_VERSION_1 && count <= BF_ROLE_COUNT, "roles");
    return archive->status == BF_OK ? (size_t)count : 0;
}

/* A column of numbers that is named by its name needs no fields of its own. */
static void transfer_input(bf_archive *archive, size_t index, bf_input *input) {
    char key[64];
    snprintf(key, sizeof key, "input.%zu.type", index + 1);
    const char *type = input->type != BF_COLUMN_NUMBER ? bf_type_name(input->type) : NULL;
    bf_archive_text(archive, key, &type);
    if (bf_is_loading(archive) && type != NULL) {
        input->type =
            strcmp(type, bf_type_name(BF_COLUMN_DATE)) == 0 ? BF_COLUMN_DATE : BF_COLUMN_CATEGORY;
        bf_archive_check(archive, strcmp(type, bf_type_name(input->type)) == 0, key);
    }
    snprintf(key, sizeof key, "input.%zu.position", index + 1);
    bf_digits digits = bf_digits_of((double)input->position, 9);
    const char *position = input->position != 0 ? digits.text : NULL;
    bf_archive_text(archive, key, &position);
    if (bf_is_loading(archive) && position != NULL) {
        input->position = bf_position_in(position) + 1;
    }
    if (input->type == BF_COLUMN_CATEGORY) {
        snprintf(key, sizeof key, "input.%zu.levels", index + 1);
        bf_archive_strings(archive, key, &input->levels);
        for (size_t i = 1; i < input->levels.count; i++) {
            bf_archive_check(archive,
                             strcmp(input->levels.items[i - 1], input->levels.items[i]) < 0, key);
        }
    }
}

static void transfer_fills(bf_archive *archive, bf_inputs *inputs) {
    double fills = inputs->fills;
    bf_archive_optional_number(archive, "fills_inputs", 0, &fills);
    for (size_t d = 0; archive->status == BF_OK && fills != 0 && d < bf_own_count(inputs); d++) {
        bf_input *input = &inputs->items[d];
        char key[64];
        snprintf(key, sizeof key, "input.%zu.fill", d + 1);
        bf_archive_number(archive, key, &input->fill);
        snprintf(key, sizeof key, "input.%zu.fill_sd", d + 1);
        bf_archive_number(archive, key, &input->fill_sd);
        bf_archive_check(archive, isfinite(input->fill + input->fill_sd), key);
    }
    if (bf_is_loading(archive)) {
        inputs->fills = fills != 0;
    }
}

static void transfer_margins(bf_archive *archive, bf_inputs *inputs) {
    for (size_t d = 0; archive->status == BF_OK && d < bf_own_count(inputs); d++) {
        char key[64];
        snprintf(key, sizeof key, "input.%zu.margin", d + 1);
        bf_archive_optional_number(archive, key, 0, &inputs->items[d].margin);
    }
}

static void transfer_time(bf_archive *archive, bf_inputs *inputs) {
    _Static_assert(sizeof(bf_clock_change) == 2 * sizeof(double), "the layout of zone");
    size_t time = archive->is_reading ? SIZE_MAX : bf_time_input(inputs);
    double named = time != SIZE_MAX && inputs->items[time].is_named_as_time ? (double)time : -1;
    double changes = (double)inputs->zone.count;
    bf_matrix zone = bf_matrix_of((double *)inputs->zone.changes, 2, inputs->zone.count);
    bf_archive_optional_number(archive, "time", -1, &named);
    bf_archive_optional_number(archive, "zone.changes", 0, &changes);
    if (changes != 0) {
        bf_archive_matrix(archive, "zone", 2, SIZE_MAX, &zone);
    }
    if (bf_is_loading(archive)) {
        inputs->zone = (bf_zone){zone.columns, (bf_clock_change *)zone.data};
        bf_archive_check(archive, changes == (double)zone.columns, "zone.changes");
        bf_archive_check(archive, named == -1 || bf_is_level(bf_own_count(inputs), named), "time");
        bf_archive_check(archive, bf_zone_is_sound(&inputs->zone), "zone");
        if (bf_is_level(bf_own_count(inputs), named)) {
            inputs->items[(size_t)named].is_named_as_time = true;
        }
    }
}

static void transfer_derived_input(bf_archive *archive, size_t index, bf_inputs *inputs) {
    size_t own = bf_own_count(inputs);
    bf_input input =
        archive->is_reading ? (bf_input){0} : inputs->items[bf_first_derived(inputs) + index];
    const char *name = input.transform != NULL ? input.transform->name : NULL;
    double source = (double)input.source;
    char key[64];
    snprintf(key, sizeof key, "derived.%zu.source", index + 1);
    bf_archive_number(archive, key, &source);
    snprintf(key, sizeof key, "derived.%zu.least", index + 1);
    bf_archive_optional_number(archive, key, NAN, &input.least);
    snprintf(key, sizeof key, "derived.%zu.transform", index + 1);
    bf_archive_text(archive, key, &name);
    bf_archive_check(archive, bf_transform_named(name) != NULL && bf_is_level(own, source), key);
    if (bf_is_loading(archive)) {
        bf_archive_rebuild(archive,
                           bf_inputs_derive(inputs, (size_t)source, bf_transform_named(name),
                                            input.least, archive->arena, archive->error));
    }
}

static void transfer_group(bf_archive *archive, size_t index, bf_inputs *inputs) {
    size_t d = bf_own_count(inputs) + index;
    const char *name = archive->is_reading ? NULL : inputs->items[d].name;
    char key[64];
    snprintf(key, sizeof key, "group.%zu", index + 1);
    bf_archive_text(archive, key, &name);
    bf_archive_check(archive, name != NULL, key);
    if (bf_is_loading(archive)) {
        bf_archive_rebuild(archive,
                           bf_inputs_add_group(inputs, name, archive->arena, archive->error));
    }
    if (archive->status == BF_OK) {
        transfer_input(archive, d, &inputs->items[d]);
        bf_archive_check(archive, inputs->items[d].type == BF_COLUMN_CATEGORY, key);
    }
}

static void transfer_inputs(bf_archive *archive, bf_inputs *inputs) {
    bf_strings names = {0};
    if (!archive->is_reading) {
        bf_archive_record(archive, bf_inputs_names(inputs, archive->arena, &names, archive->error));
    }
    bf_archive_strings(archive, "inputs", &names);
    for (size_t d = 0; archive->status == BF_OK && d < names.count; d++) {
        if (archive->is_reading) {
            bf_archive_rebuild(archive, bf_inputs_add(inputs, names.items[d], BF_COLUMN_NUMBER,
                                                      archive->arena, archive->error));
        }
        if (archive->status == BF_OK) {
            transfer_input(archive, d, &inputs->items[d]);
        }
    }
    transfer_fills(archive, inputs);
    transfer_margins(archive, inputs);
    transfer_time(archive, inputs);
    double groups = (double)inputs->groups;
    bf_archive_optional_number(archive, "groups", 0, &groups);
    for (size_t k = 0; archive->status == BF_OK && (double)k < groups; k++) {
        transfer_group(archive, k, inputs);
    }
    double derived = (double)inputs->derived;
    bf_archive_optional_number(archive, "derived", 0, &derived);
    for (size_t k = 0; archive->status == BF_OK && (double)k < derived; k++) {
        transfer_derived_input(archive, k, inputs);
    }
}

static void transfer_missing_cells(bf_archive *archive, bf_model *model) {
    size_t inputs = model->roles.inputs.count;
    bf_matrix missing = bf_matrix_of(model->missing, inputs + bf_transfer_role_count(archive), 1);
    bf_archive_matrix(archive, "missing_cells", missing.rows, 1, &missing);
    if (bf_is_loading(archive)) {
        bf_archive_record(archive, BF_NEW(archive->arena, model->missing, inputs + BF_ROLE_COUNT,
                                          archive->error));
    }
    if (bf_is_loading(archive)) {
        memcpy(model->missing, missing.data, missing.rows * sizeof(double));
    }
}

static void transfer_columns(bf_archive *archive, bf_model *model) {
    bf_roles *roles = &model->roles;
    if (archive->is_reading) {
        roles->detail = bf_detail_asked(bf_lead(model)->options);
    }
    for (bf_role role = BF_TARGET; role < BF_ROLE_COUNT; role++) {
        bf_archive_text(archive, bf_role_option(roles, role), &roles->columns[role]);
    }
    if (archive->version > 1) {
        bf_archive_strings(archive, "classes", &roles->classes);
        bf_archive_check(archive, roles->classes.count == 0 || roles->classes.count == 2,
                         "classes");
    }
    transfer_inputs(archive, &model->roles.inputs);
    bf_archive_check(archive, (roles->inputs.groups > 0) == bf_lead(model)->spec.has_groups,
                     "groups");
    bf_archive_strings(archive, "left_out", &model->roles.left_out);
    bf_archive_strings(archive, "left_out_reasons", &model->roles.reasons);
    bf_archive_check(archive, model->roles.left_out.count == model->roles.reasons.count,
                     "left_out");
    bf_archive_strings(archive, "warnings", &model->warnings);
    bf_archive_text(archive, "reading", &model->reading);
    transfer_missing_cells(archive, model);
    bf_archive_number(archive, "rows_skipped", &model->skipped);
    bf_archive_optional_number(archive, "rows_filled", 0, &model->filled);
    bf_archive_optional_number(archive, "whole.held_out.rows", 0, &model->held_out.count);
    bf_archive_optional_number(archive, "whole.held_out.rmse", 0, &model->held_out.rmse);
    bf_archive_optional_number(archive, "whole.held_out.coverage", 0, &model->held_out.coverage);
    bf_archive_optional_number(archive, "whole.held_out.spread", 0, &model->held_out.spread);
    bf_archive_optional_number(archive, "whole.held_out.steps", 0, &model->held_out.steps);
    bf_archive_strings(archive, "origins", &model->origins);
    bf_matrix ranges = bf_matrix_of((double *)model->ranges, 2, model->roles.inputs.count);
    bf_archive_matrix(archive, "input_ranges", 2, ranges.columns, &ranges);
    if (bf_is_loading(archive)) {
        model->ranges = (bf_range *)ranges.data;
    }
}

/* The lead's keys have no prefix, as in version 1, which has no other member. */
static void transfer_later_member(bf_archive *archive, bf_model *model, size_t index) {
    bf_member *member = archive->is_reading ? NULL : model->members[index];
    if (archive->is_reading) {
        bf_archive_record(archive, bf_model_add_member(model, NULL, &member, archive->error));
    }
    if (archive->status != BF_OK || member == NULL) {
        return;
    }
    char prefix[32];
    snprintf(prefix, sizeof prefix, "member.%zu.", index + 1);
    archive->prefix = prefix;
    bf_transfer_options(archive, member);
    bf_transfer_member(archive, member);
    bf_transfer_monotone(archive, &model->roles, member);
    bf_archive_check(archive, bf_model_admits(model, member), "rows");
    bf_archive_check(archive, member->weight <= model->members[index - 1]->weight, "weight");
    archive->prefix = "";
}

static void transfer_unfinished(bf_archive *archive, bf_model *model) {
    bf_matrix *runs = &model->unfinished.runs;
    double count = (double)runs->columns;
    bf_archive_optional_number(archive, "unfinished.count", 0, &count);
    if (count != 0) {
        bf_archive_matrix(archive, "unfinished", bf_own_count(&model->roles.inputs), SIZE_MAX,
                          runs);
    }
    for (size_t i = 0; bf_is_loading(archive) && runs->rows > 0 && i < runs->columns; i++) {
        bf_archive_check(archive, bf_is_sound_run(&model->roles.inputs, bf_at(*runs, 0, i)),
                         "unfinished");
    }
    bf_archive_check(archive, runs->rows > 0 || runs->columns == 0, "unfinished");
    bf_archive_check(archive, count == (double)runs->columns, "unfinished.count");
}

static void transfer_model(bf_archive *archive, bf_model *model) {
    double count = (double)model->member_count;
    bf_transfer_options(archive, model->members[0]);
    transfer_columns(archive, model);
    transfer_unfinished(archive, model);
    bf_transfer_member(archive, model->members[0]);
    bf_transfer_monotone(archive, &model->roles, model->members[0]);
    double rows = bf_model_row_count(model);
    bf_archive_check(archive, rows >= 0 && (rows == 0) == (model->roles.columns[BF_TARGET] == NULL),
                     "rows");
    bf_archive_optional_number(archive, "members", 1, &count);
    bf_archive_check(archive, count >= 1 && count == floor(count), "members");
    for (size_t k = 1; archive->status == BF_OK && (double)k < count; k++) {
        transfer_later_member(archive, model, k);
    }
    double total = 0;
    for (size_t k = 0; archive->status == BF_OK && k < model->member_count; k++) {
        bf_archive_check(archive, model->members[k]->weight > 0, "weight");
        total += model->members[k]->weight;
    }
    bf_archive_check(archive, fabs(total - 1) < WEIGHT_TOLERANCE, "weight");
}

static bool has_callback(const bf_model *model) {
    bool has = false;
    for (size_t k = 0; k < model->member_count; k++) {
        const bf_member *member = model->members[k];
        has |= member->options->mean != NULL || bf_kernel_has_callback(&member->gp->kernel);
    }
    return has;
}

bf_status bf_model_to_bytes(const bf_model *model, void **bytes, size_t *size, bf_error *error) {
    BF_TRY(BF_REQUIRE(model != NULL && bytes != NULL && size != NULL, error));
    if (has_callback(model)) {
        return BF_FAIL(error, BF_ERROR_USAGE,
                       "a model with a callback kernel or mean function cannot be saved");
    }
    bf_arena scratch = {0};
    bf_archive archive;
    bf_archive_create(&archive, &scratch, error);
    if (model->by != NULL) {
        bf_transfer_by(&archive, &(bf_by *){(bf_by *)model->by});
    } else {
        transfer_model(&archive, (bf_model *)model);
    }
    bf_archive_to_bytes(&archive, bytes, size);
    bf_arena_free(&scratch);
    return bf_archive_close(&archive);
}

/* `by` is NULL where the file must hold a plain model. */
static bf_status load(bf_call *call, const void *bytes, size_t size, bf_arena *by_arena,
                      bf_by **by) {
    BF_TRY(bf_call_new_model(call, NULL));
    bf_archive archive;
    bf_archive_open(&archive, bytes, size, by_arena, call->error);
    if (by != NULL) {
        bf_transfer_by(&archive, by);
    }
    archive.arena = &call->model->arena;
    if (by == NULL || *by == NULL) {
        transfer_model(&archive, call->model);
    }
    return bf_archive_close(&archive);
}

bf_status bf_load_plain_model(const void *bytes, size_t size, bf_model **model, bf_error *error) {
    bf_call call = bf_call_begin(NULL, error);
    return bf_call_end(&call, load(&call, bytes, size, NULL, NULL), model);
}

bf_status bf_model_from_bytes(const void *bytes, size_t size, bf_model **model, bf_error *error) {
    BF_TRY(BF_REQUIRE(bytes != NULL && model != NULL, error));
    bf_call call = bf_call_begin(NULL, error);
    bf_arena arena = {0};
    bf_by *by = NULL;
    bf_status status = load(&call, bytes, size, &arena, &by);
    status = bf_call_end(&call, status, by == NULL ? model : NULL);
    if (status == BF_OK && by != NULL) {
        status = bf_by_finish(by, &arena, model, error);
    }
    bf_arena_free(&arena);
    return status;
}
