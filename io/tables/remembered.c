#include "io/tables/remembered.h"

#include "common/calendar.h"

#include <stdio.h>
#include <stdlib.h>

static bf_status add_entry(byte_buffer *text, const char *name, const char *first,
                           const char *second, bf_error *error) {
    const char *const parts[] = {name, "=", first, *second != '\0' ? " " : "", second, "\n"};
    for (size_t i = 0;
         i < BF_LENGTH(parts) && strchr(first, '\n') == NULL && strchr(second, '\n') == NULL; i++) {
        BF_TRY(buffer_append(text, parts[i], strlen(parts[i]), error));
    }
    return BF_OK;
}

static bf_status add_entries(byte_buffer *text, const char *name, const char *const *values,
                             size_t count, bf_error *error) {
    for (size_t i = 0; i < count; i++) {
        BF_TRY(add_entry(text, name, values[i], "", error));
    }
    return BF_OK;
}

static bf_status add_column(const table_reader *reader, size_t column, byte_buffer *text,
                            bf_error *error) {
    const column_format *format = &reader->formats[column];
    const date_recipe *recipe = &reader->stream.date;
    if (shows_date_order(format)) {
        BF_TRY(add_entry(text, "date_order", date_order_name(format->order), "", error));
    }
    if (format->assumed_year != 0) {
        char year[16];
        snprintf(year, sizeof year, "%d", format->assumed_year);
        BF_TRY(add_entry(text, "year", year, "", error));
    }
    if (format->type == BF_COLUMN_DATE && format->has_offsets) {
        BF_TRY(add_entry(text, "offsets", reader->layout.names[column], "", error));
    }
    if (column == recipe->column) {
        BF_TRY(add_entries(text, "date_part", recipe->names, recipe->count, error));
    }
    const char *unit = unit_to_remember(format);
    return *unit != '\0' ? add_entry(text, "unit", unit, reader->layout.names[column], error)
                         : BF_OK;
}

static bf_status write_lines(const table_reader *reader, byte_buffer *text, bf_error *error) {
    const read_settings *settings = &reader->settings;
    bool has_comma = false;
    BF_TRY(add_entries(text, "missing", settings->missing.items, settings->missing.count, error));
    BF_TRY(add_entries(text, "not_missing", settings->kept_words.items, settings->kept_words.count,
                       error));
    for (size_t j = 0; j < reader->layout.column_count; j++) {
        if (reader->is_used[j]) {
            has_comma |= shows_decimal_comma(&reader->formats[j]);
            BF_TRY(add_column(reader, j, text, error));
        }
    }
    if (has_comma) {
        BF_TRY(add_entry(text, "decimal", "comma", "", error));
    }
    return buffer_append(text, "", 1, error);
}

bf_status remember_reading(table_reader *reader, bf_error *error) {
    byte_buffer text = {0};
    bf_status status = write_lines(reader, &text, error);
    if (status == BF_OK && text.size > 1) {
        status = bf_table_set_reading(reader->header, text.bytes, error);
    }
    free(text.bytes);
    return status;
}

static bf_status recall_unit(read_settings *settings, text_span value, bf_arena *arena,
                             bf_error *error) {
    const char *space = span_find(value, ' ');
    for (size_t i = 0; space != NULL && i < settings->demand_count; i++) {
        if (span_equals((text_span){space + 1, value.end}, span_of(settings->demands[i].column))) {
            BF_TRY(BF_ASSIGN(settings->demands[i].unit,
                             bf_arena_text(arena, value.start, (size_t)(space - value.start)),
                             error));
        }
    }
    return BF_OK;
}

static bf_status recall_line(read_settings *settings, text_span name, text_span value,
                             bf_arena *arena, bf_error *error) {
    if (span_equals(name, span_of("missing"))) {
        return settings_add_missing(settings, value, arena, error);
    }
    if (span_equals(name, span_of("not_missing"))) {
        return list_add(&settings->kept_words, value, arena, error);
    }
    if (span_equals(name, span_of("unit"))) {
        return recall_unit(settings, value, arena, error);
    }
    if (span_equals(name, span_of("date_part")) && settings->date_parts.count < MOST_DATE_PARTS) {
        settings->recalls_date_parts = true;
        return list_add(&settings->date_parts, value, arena, error);
    }
    if (span_equals(name, span_of("date_order"))) {
        settings->usual_order = order_named(value);
    } else if (span_equals(name, span_of("decimal"))) {
        settings->usual_decimal = ',';
    } else if (span_equals(name, span_of("year")) &&
               bf_scan_digits(value.start, value.end, 4, 4, &settings->assumed_year) != NULL) {
        settings->lacks_years = YES;
    }
    return BF_OK;
}

bf_status settings_follow_model(read_settings *settings, const bf_model *model, bf_arena *arena,
                                bf_error *error) {
    static const char *const ROLES[] = {"target",       "offset",   "noise_column",
                                        "count_column", "exposure", "trials"};
    for (size_t i = 0; i < BF_LENGTH(ROLES); i++) {
        column_demand demand = {.column = bf_model_column(model, ROLES[i])};
        if (i == 0 && bf_model_class(model, 0) != NULL) {
            demand.type = BF_COLUMN_CATEGORY;
        }
        if (demand.column != NULL) {
            BF_TRY(settings_add_demand(settings, demand, arena, error));
        }
    }
    for (size_t d = 0; d < bf_model_input_count(model); d++) {
        column_demand demand = {.column = bf_model_input_name(model, d),
                                .type = bf_model_input_type(model, d)};
        BF_TRY(settings_add_demand(settings, demand, arena, error));
        settings->needed_name = demand.column;
    }
    for (size_t k = 0; bf_model_group(model, k) != NULL; k++) {
        column_demand demand = {.column = bf_model_group(model, k), .type = BF_COLUMN_CATEGORY};
        BF_TRY(settings_add_demand(settings, demand, arena, error));
    }
    column_demand by = {.column = bf_model_column(model, "by"), .type = BF_COLUMN_CATEGORY};
    if (by.column != NULL) {
        BF_TRY(settings_add_demand(settings, by, arena, error));
    }
    settings->censored_name = bf_model_column(model, "censored");
    settings->follows_model = true;
    for (const char *text = bf_model_reading(model); *text != '\0';) {
        text_span name = {text, text + strcspn(text, "=\n")};
        text_span value = {name.end + (*name.end == '='), text + strcspn(text, "\n")};
        BF_TRY(recall_line(settings, name, value, arena, error));
        text = value.end + (*value.end == '\n');
    }
    return BF_OK;
}
