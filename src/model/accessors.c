/* What callers may ask of a model's columns, options and history. */
#include "frame/time/ahead.h"
#include "frame/units.h"
#include "model/by.h"
#include "model/model.h"

#include <string.h>

size_t bf_model_input_count(const bf_model *model) {
    return bf_own_count(&model->roles.inputs);
}

const char *bf_model_input_name(const bf_model *model, size_t index) {
    return index < bf_own_count(&model->roles.inputs) ? model->roles.inputs.items[index].name
                                                      : NULL;
}

bf_column_type bf_model_input_type(const bf_model *model, size_t index) {
    return index < bf_own_count(&model->roles.inputs) ? model->roles.inputs.items[index].type
                                                      : BF_COLUMN_NUMBER;
}

const char *bf_model_input_level(const bf_model *model, size_t index, size_t level) {
    const bf_inputs *inputs = &model->roles.inputs;
    bool exists = index < bf_own_count(inputs) && level < inputs->items[index].levels.count;
    return exists ? inputs->items[index].levels.items[level] : NULL;
}

const char *bf_model_group(const bf_model *model, size_t index) {
    const bf_inputs *inputs = &model->roles.inputs;
    return index < inputs->groups ? inputs->items[bf_own_count(inputs) + index].name : NULL;
}

bf_status bf_model_check_reading(const bf_model *model, const char *reading, bf_error *error) {
    BF_TRY(BF_REQUIRE(model != NULL && reading != NULL, error));
    return bf_check_units(model->reading, reading, error);
}

const char *bf_model_reading(const bf_model *model) {
    return model->reading != NULL ? model->reading : "";
}

const char *bf_model_origin(const bf_model *model, size_t index) {
    return index < model->origins.count ? model->origins.items[index] : NULL;
}

const char *bf_model_warning(const bf_model *model, size_t index) {
    return index < model->warnings.count ? model->warnings.items[index] : NULL;
}

const char *bf_model_option(const bf_model *model, const char *name) {
    if (bf_are_same_text(name, "by")) {
        return bf_model_column(model, name);
    }
    return name != NULL ? bf_option_text(bf_lead(model)->options, name) : NULL;
}

const char *bf_model_column(const bf_model *model, const char *role) {
    if (model->by != NULL && bf_are_same_text(role, "by")) {
        return model->by->column.name;
    }
    for (bf_role known = BF_TARGET; role != NULL && known < BF_ROLE_COUNT; known++) {
        if (strcmp(bf_role_option(&model->roles, known), role) == 0) {
            return model->roles.columns[known];
        }
    }
    return NULL;
}

const char *bf_model_class(const bf_model *model, size_t index) {
    return index < model->roles.classes.count ? model->roles.classes.items[index] : NULL;
}

const char *bf_model_family(const bf_model *model) {
    return bf_likelihood_name(&bf_lead(model)->likelihood);
}

const char *bf_model_scale(const bf_model *model) {
    return bf_likelihood_scale(&bf_lead(model)->likelihood);
}

double bf_model_to_scale(const bf_model *model, double target) {
    return bf_likelihood_to_scale(&bf_lead(model)->likelihood, target);
}

double bf_model_from_scale(const bf_model *model, double value) {
    return bf_likelihood_from_scale(&bf_lead(model)->likelihood, value);
}

bf_status bf_model_columns_used(const bf_model *model, const bf_table *points, bool *used,
                                bf_error *error) {
    BF_TRY(BF_REQUIRE(model != NULL && points != NULL && used != NULL, error));
    bf_rows rows = {.table = points, .roles = &model->roles, .purpose = BF_TO_PREDICT};
    size_t by = 0;
    BF_TRY(bf_rows_columns_used(&rows, used, error));
    if (model->by != NULL) {
        BF_TRY(bf_table_find(points, model->by->column.name, &by, error));
        used[by] = true;
    }
    return BF_OK;
}

size_t bf_model_time(const bf_model *model) {
    return bf_time_input(&model->roles.inputs);
}

double bf_model_zone_offset(const bf_model *model, double instant) {
    const bf_zone *zone = &model->roles.inputs.zone;
    return zone->count > 0 ? bf_zone_offset(zone, instant) : NAN;
}

bf_status bf_model_ahead(const bf_model *model, const char *step, size_t count, double *values,
                         bf_error *error) {
    BF_TRY(BF_REQUIRE(model != NULL && values != NULL, error));
    BF_TRY(bf_require_one_model(model, "stepping ahead", error));
    const bf_inputs *inputs = &model->roles.inputs;
    const bf_tail *tail = &bf_lead(model)->statistics.tail;
    size_t time = bf_time_input(inputs);
    if (bf_own_count(inputs) == 1 && time == SIZE_MAX) {
        return BF_FAIL(error, BF_ERROR_USAGE, "a category, as '%.100s' is, has no next value",
                       inputs->items->name);
    }
    if (time == SIZE_MAX && bf_own_count(inputs) > 1) {
        return BF_FAIL(error, BF_ERROR_USAGE,
                       "stepping ahead needs one input that is time, and the model has %zu inputs; "
                       "name it in the fit with --time",
                       bf_own_count(inputs));
    }
    if (tail->count == 0 || time == SIZE_MAX) {
        return BF_FAIL(
            error, BF_ERROR_USAGE,
            "stepping ahead needs a model fitted to rows of one input, not %.0f rows of %zu",
            bf_model_row_count(model), bf_own_count(inputs));
    }
    bool is_date = inputs->items[time].type == BF_COLUMN_DATE;
    return bf_continue_times(tail, is_date ? &inputs->zone : NULL, step, count, values, error);
}
