/* Matches a table's columns and levels with a model's. */
#include "frame/rows.h"

#include "common/calendar.h"
#include "common/dictionary.h"
#include "common/names.h"
#include "frame/labels.h"
#include "frame/units.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static bool is_role_read(const bf_rows *rows, bf_role role) {
    const char *name = rows->roles->columns[role];
    bool is_of_target = role == BF_TARGET || role == BF_COUNT ||
                        (role == BF_DETAIL && !bf_detail_is_size(rows->roles->detail));
    if (name == NULL || (rows->purpose == BF_TO_PREDICT && is_of_target)) {
        return false;
    }
    bool is_optional = rows->purpose != BF_TO_FIT && role != BF_TARGET && role != BF_OFFSET;
    return !is_optional || bf_table_has(rows->table, name);
}

static bool is_input_read(const bf_rows *rows, size_t d) {
    const bf_inputs *inputs = &rows->roles->inputs;
    return !bf_is_group(inputs, d) || rows->purpose == BF_TO_FIT ||
           bf_table_has(rows->table, inputs->items[d].name);
}

/* Tells whether the k-th column of a block is a role's, and may be words as well as numbers. */
static bool takes_labels(const bf_roles *roles, size_t k) {
    return (k == roles->inputs.count + BF_TARGET && roles->classes.count > 0) ||
           (k == roles->inputs.count + BF_DETAIL && !bf_detail_is_size(roles->detail));
}

static bf_status bind_column(bf_rows *rows, size_t k, bf_error *error) {
    const bf_inputs *inputs = &rows->roles->inputs;
    const char *name = bf_roles_column(rows->roles, k);
    BF_TRY(bf_table_find(rows->table, name, &rows->sources[k], error));
    size_t source = rows->sources[k];
    bf_column_type needed =
        k < inputs->count ? inputs->items[inputs->items[k].source].type : BF_COLUMN_NUMBER;
    bool has_labels =
        takes_labels(rows->roles, k) && rows->table->columns[source].type == BF_COLUMN_CATEGORY;
    if (rows->table->columns[source].type != needed && !has_labels && !bf_is_group(inputs, k)) {
        return BF_FAIL(error, BF_ERROR_DATA,
                       "column '%.100s' has the type %s, but the model's has %s", name,
                       bf_type_name(rows->table->columns[source].type), bf_type_name(needed));
    }
    /* The model's 't' and 'T' must not both find the table's 't'. */
    for (size_t other = 0; rows->wanted[source] && other < k; other++) {
        const char *rival = bf_roles_column(rows->roles, other);
        if (rows->sources[other] == source && strcmp(rival, name) != 0) {
            return BF_FAIL(error, BF_ERROR_DATA,
                           "the model needs both '%.100s' and '%.100s', but only one column has "
                           "that name",
                           rival, name);
        }
    }
    rows->wanted[source] = true;
    return BF_OK;
}

bf_status bf_census_new(const bf_roles *roles, bf_arena *arena, bf_census *census,
                        bf_error *error) {
    *census = (bf_census){0};
    BF_TRY(BF_NEW(arena, census->missing, roles->inputs.count + BF_ROLE_COUNT, error));
    return BF_NEW(arena, census->screens, roles->inputs.count + BF_ROLE_COUNT, error);
}

bf_status bf_rows_bind(bf_rows *rows, bf_arena *arena, bf_error *error) {
    size_t inputs = rows->roles->inputs.count;
    BF_TRY(BF_NEW(arena, rows->sources, inputs + BF_ROLE_COUNT, error));
    BF_TRY(BF_NEW(arena, rows->wanted, rows->table->names.count, error));
    for (size_t k = 0; k < inputs + BF_ROLE_COUNT; k++) {
        rows->sources[k] = SIZE_MAX;
        if (k < inputs ? is_input_read(rows, k) : is_role_read(rows, (bf_role)(k - inputs))) {
            BF_TRY(bind_column(rows, k, error));
        }
    }
    return bf_census_new(rows->roles, arena, &rows->census, error);
}

bf_status bf_rows_columns_used(bf_rows *rows, bool *used, bf_error *error) {
    bf_arena scratch = {0};
    bf_status status = bf_rows_bind(rows, &scratch, error);
    if (status == BF_OK) {
        memcpy(used, rows->wanted, rows->table->names.count * sizeof *used);
    }
    bf_arena_free(&scratch);
    return status;
}

/* Finds a level, or else another spelling of the same truth value: a workbook has TRUE where pandas
 * writes True. SIZE_MAX if there is neither. */
static size_t match_level(const bf_input *input, const char *level) {
    size_t index = bf_find_level(input, level);
    bool is_truth = bf_are_same_name(level, "true") || bf_are_same_name(level, "false");
    for (size_t i = 0; is_truth && index == SIZE_MAX && i < input->levels.count; i++) {
        index = bf_are_same_name(level, input->levels.items[i]) ? i : SIZE_MAX;
    }
    return index;
}

size_t bf_match_label(const bf_input *input, const char *label) {
    size_t index = match_level(input, label);
    size_t digits = strspn(label, "-0123456789");
    bool is_bare = label[digits] == '\0';
    char other[32];
    if (index != SIZE_MAX || digits + sizeof ".0" > sizeof other ||
        !(is_bare || strcmp(label + digits, ".0") == 0)) {
        return index;
    }
    snprintf(other, sizeof other, "%.*s%s", (int)digits, label, is_bare ? ".0" : "");
    return bf_find_level(input, other);
}

/* Writes the value as a file would most likely have it. */
static bf_status add_label(bf_dictionary *labels, bf_column_type type, double value,
                           bf_arena *arena, size_t *index, bf_error *error) {
    if (type == BF_COLUMN_DATE && bf_is_in_calendar(value)) {
        bf_date_text date = bf_format_date(value, bf_date_detail_of(value));
        return bf_dictionary_add(labels, date.text, strlen(date.text), arena, index, error);
    }
    bf_digits number =
        bf_digits_of(value, value == floor(value) ? DBL_DECIMAL_DIG : BF_EXACT_DIGITS);
    return bf_dictionary_add(labels, number.text, strlen(number.text), arena, index, error);
}

bf_status bf_label_numbers(bf_column *column, size_t rows, bf_arena *arena, bf_error *error) {
    bf_dictionary labels = {0};
    double *indices = NULL;
    BF_TRY(BF_NEW(arena, indices, rows, error));
    for (size_t i = 0, index = 0; i < rows; i++) {
        double value = bf_cell(column, i) + 0.0; /* -0 is 0 */
        if (!isnan(value) && (i == 0 || value != bf_cell(column, i - 1))) {
            BF_TRY(add_label(&labels, column->type, value, arena, &index, error));
        }
        indices[i] = isnan(value) ? NAN : (double)index;
    }
    *column = (bf_column){indices, 1, BF_COLUMN_CATEGORY, labels.texts, labels.count, NULL};
    return BF_OK;
}

bf_status bf_rows_label_groups(const bf_rows *rows, bf_arena *arena, const bf_table **batch,
                               bf_error *error) {
    const bf_inputs *inputs = &rows->roles->inputs;
    for (size_t d = bf_own_count(inputs); bf_is_group(inputs, d); d++) {
        size_t source = rows->sources[d];
        bf_table *copy = NULL;
        if (source == SIZE_MAX || (*batch)->columns[source].type == BF_COLUMN_CATEGORY) {
            continue;
        }
        BF_TRY(BF_COPY(arena, copy, *batch, 1, error));
        BF_TRY(BF_COPY(arena, copy->columns, (*batch)->columns, copy->names.count, error));
        BF_TRY(bf_label_numbers(&copy->columns[source], copy->rows, arena, error));
        *batch = copy;
    }
    return BF_OK;
}

/* Returns the value of the i-th level of the batch's column behind the k-th of a block. */
static double translation_of(const bf_roles *roles, size_t k, const bf_column *column, size_t i) {
    if (k >= roles->inputs.count) {
        return bf_label_value(roles, (bf_role)(k - roles->inputs.count), column->levels[i]);
    }
    size_t index = (bf_is_group(&roles->inputs, k) ? bf_match_label : match_level)(
        &roles->inputs.items[k], column->levels[i]);
    return (double)(index != SIZE_MAX ? index : roles->inputs.items[k].levels.count + i);
}

bf_status bf_rows_translations(const bf_rows *rows, const bf_table *batch, bf_arena *arena,
                               double ***translations, bf_error *error) {
    size_t width = rows->roles->inputs.count + BF_ROLE_COUNT;
    BF_TRY(bf_check_units(rows->reading, rows->table->reading, error));
    BF_TRY(BF_NEW(arena, *translations, width, error));
    for (size_t k = 0; k < width; k++) {
        size_t source = rows->sources[k];
        if (source == SIZE_MAX || batch->columns[source].type != BF_COLUMN_CATEGORY) {
            continue;
        }
        const bf_column *column = &batch->columns[source];
        BF_TRY(bf_table_check_levels(batch, source, error));
        BF_TRY(BF_NEW(arena, (*translations)[k], column->level_count, error));
        for (size_t i = 0; i < column->level_count; i++) {
            (*translations)[k][i] = translation_of(rows->roles, k, column, i);
        }
    }
    return BF_OK;
}

bool bf_rows_use(const bf_rows *rows, const bf_table *batch, size_t row) {
    size_t inputs = rows->roles->inputs.count;
    size_t gaps = 0;
    bool has_roles = true;
    for (size_t k = 0; has_roles && k < inputs + BF_ROLE_COUNT; k++) {
        double value =
            rows->sources[k] != SIZE_MAX ? bf_cell(&batch->columns[rows->sources[k]], row) : 1;
        gaps += k < bf_own_count(&rows->roles->inputs) && isnan(value);
        has_roles = (k < inputs && !bf_is_group(&rows->roles->inputs, k)) ||
                    (k == inputs + BF_COUNT ? value > 0 : !isnan(value));
    }
    return has_roles && bf_rows_take_gaps(rows, gaps);
}

/* Each level that is found is then made to look known, so that it is found only once. */
static bf_status find_new_levels(const bf_rows *rows, const bf_table *batch, size_t d,
                                 double *translation, bf_arena *arena, bf_strings *levels,
                                 bf_error *error) {
    const bf_column *column = &batch->columns[rows->sources[d]];
    const bf_input *input = &rows->roles->inputs.items[d];
    double gap = bf_find_level(input, BF_MISSING_LEVEL) == SIZE_MAX ? INFINITY : -1;
    for (size_t i = 0; i < batch->rows; i++) {
        double value = bf_cell(column, i);
        double *level = isnan(value) ? &gap : &translation[(size_t)value];
        if (bf_is_unseen(input, *level) && bf_rows_use(rows, batch, i)) {
            BF_TRY(BF_MAKE_ROOM(arena, levels->items, levels->count, error));
            levels->items[levels->count++] =
                isnan(value) ? BF_MISSING_LEVEL : column->levels[(size_t)value];
            *level = -1;
        }
    }
    return BF_OK;
}

bf_status bf_rows_new_levels(const bf_rows *rows, const bf_table *batch, bf_arena *arena,
                             bf_strings **levels, bf_error *error) {
    size_t inputs = rows->roles->inputs.count;
    double **translations = NULL;
    bf_strings *found = NULL;
    BF_TRY(bf_rows_label_groups(rows, arena, &batch, error));
    BF_TRY(bf_rows_translations(rows, batch, arena, &translations, error));
    BF_TRY(BF_NEW(arena, found, inputs, error));
    *levels = NULL;
    for (size_t d = 0; d < inputs; d++) {
        if (translations[d] != NULL) {
            BF_TRY(find_new_levels(rows, batch, d, translations[d], arena, &found[d], error));
        }
        *levels = found[d].count > 0 ? found : *levels;
    }
    return BF_OK;
}
