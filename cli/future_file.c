#include "cli/future_file.h"

#include "common/calendar.h"
#include "common/names.h"
#include "io/tables/rows/one_level.h"

#include <math.h>

/* Of a step: how far a time that is a number may be off, as a month is when written as 1961.08. */
static const double ROUNDING = 0.2;

static size_t find_column(const future_file *file, const char *name) {
    const table_layout *layout = &file->reader->layout;
    return name != NULL ? bf_match_column(layout->names, layout->column_count, name).index
                        : SIZE_MAX;
}

static void pass_column(const future_file *file, const char *name) {
    size_t column = find_column(file, name);
    if (column != SIZE_MAX) {
        file->is_passed[column] = true;
    }
}

static void choose_columns(const bf_model *model, future_file *file) {
    static const char *const ROLES[] = {"offset", "noise_column", "exposure", "trials", "by"};
    for (size_t d = 0; d < bf_model_input_count(model); d++) {
        pass_column(file, bf_model_input_name(model, d));
    }
    for (size_t k = 0; bf_model_group(model, k) != NULL; k++) {
        pass_column(file, bf_model_group(model, k));
    }
    for (size_t k = 0; k < BF_LENGTH(ROLES); k++) {
        pass_column(file, bf_model_column(model, ROLES[k]));
    }
    file->time = find_column(file, bf_model_input_name(model, bf_model_time(model)));
    file->level = find_column(file, bf_model_column(model, "by"));
}

static bf_status link_rows(session *s, future_file *file) {
    size_t count = bf_table_row_count(file->rows);
    file->level_count =
        file->level != SIZE_MAX ? file->reader->formats[file->level].levels.count : 1;
    BF_TRY(BF_NEW(&s->arena, file->first, file->level_count, s->error));
    BF_TRY(BF_NEW(&s->arena, file->next, count, s->error));
    memset(file->first, 0xFF, file->level_count * sizeof *file->first);
    for (size_t i = count; i-- > 0;) {
        double level = file->level != SIZE_MAX ? reader_values(file->reader, file->level)[i] : 0;
        if (!isnan(level)) {
            file->next[i] = file->first[(size_t)level];
            file->first[(size_t)level] = i;
        }
    }
    return BF_OK;
}

bf_status future_file_open(session *s, const char *path, const bf_model *model, future_file *file) {
    BF_TRY(session_read(s, path, model, &file->reader));
    BF_TRY(BF_NEW(&s->arena, file->is_passed, file->reader->layout.column_count, s->error));
    choose_columns(model, file);
    BF_TRY(session_name_file(s, file->reader,
                             reader_rest(file->reader, file->is_passed, &file->rows, s->error)));
    session_warn_of_reading(s, file->reader);
    for (size_t j = 0; j < file->reader->layout.column_count; j++) {
        file->is_passed[j] &= j != file->time && j != file->level;
    }
    return link_rows(s, file);
}

size_t future_file_start(const future_file *file, const char *level) {
    if (file->level == SIZE_MAX) {
        return *file->first;
    }
    const bf_dictionary *levels = &file->reader->formats[file->level].levels;
    size_t index = bf_dictionary_find(levels, level, strlen(level));
    for (size_t k = 0; index == SIZE_MAX && k < file->level_count; k++) {
        index = are_same_label(levels->texts[k], level) ? k : index;
    }
    return index < file->level_count ? file->first[index] : SIZE_MAX;
}

static bool has_time(const future_file *file, size_t row, double time, double step) {
    bool is_date = file->reader->formats[file->time].type == BF_COLUMN_DATE;
    return fabs(reader_values(file->reader, file->time)[row] - time) <=
           (is_date ? 1e-3 / BF_DAY_SECONDS : ROUNDING * step);
}

void future_file_seek(const future_file *file, size_t start, double time, double step,
                      size_t *row) {
    if (file->time == SIZE_MAX || (*row != SIZE_MAX && has_time(file, *row, time, step))) {
        return;
    }
    for (*row = start; *row != SIZE_MAX && !has_time(file, *row, time, step);) {
        *row = file->next[*row];
    }
}
