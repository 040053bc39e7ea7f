#include "io/tables/workbook/sheet.h"

#include "common/arena.h"
#include "common/calendar.h"
#include "io/numbers.h"
#include "io/tables/cells/cells.h"
#include "io/tables/workbook/grid.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    LONGEST_DURATION = 10000 /* in days; a larger number shown as a time of day is a date */
};

typedef struct {
    const sheet_context *context;
    sheet_grid grid;
    bool *has_results; /* for each column, whether a formula has a value other than 0 */

    /* The cell being read. */
    grid_place place;
    char type[16];
    size_t style;
    bool has_formula;
    byte_buffer value;
    string_runs runs;
    byte_buffer written;
} sheet_reading;

static bf_status fail_cell(const sheet_reading *sheet, const char *fault, bf_error *error) {
    return BF_FAIL(error, BF_ERROR_DATA, "the workbook is damaged (row %zu, column %zu: %s)",
                   sheet->place.row, sheet->place.column, fault);
}

static bf_status write_quoted(byte_buffer *csv, const char *text, bf_error *error) {
    BF_TRY(buffer_reserve(csv, 2 * strlen(text) + 2, error));
    csv->bytes[csv->size++] = '"';
    for (; *text != '\0'; text++) {
        csv->bytes[csv->size] = '"';
        csv->size += *text == '"';
        csv->bytes[csv->size++] = *text;
    }
    csv->bytes[csv->size++] = '"';
    return BF_OK;
}

/* Writes a cell that is not text. `mark` is its stored_type, or 0 for a number or a date. */
static bf_status write_typed(byte_buffer *csv, char mark, const char *text, bf_error *error) {
    BF_TRY(buffer_append(csv, &mark, mark != '\0', error));
    return buffer_append(csv, text, strlen(text), error);
}

/* Empty if the number is no date. */
static bf_date_text date_of_serial(double serial, cell_style style, bool counts_from_1904) {
    bf_date_text date = {""};
    if (style == SHOWN_AS_CLOCK && fabs(serial) < LONGEST_DURATION) {
        long long thousandths = llround(fabs(serial) * BF_DAY_SECONDS * 1000);
        snprintf(date.text, sizeof date.text, "%s%02lld:%02lld:%02lld.%03lld",
                 serial < 0 ? "-" : "", thousandths / 3600000, thousandths / 60000 % 60,
                 thousandths / 1000 % 60, thousandths % 1000);
        date.text[strlen(date.text) - (thousandths % 1000 == 0 ? 4 : 0)] = '\0';
        return date;
    }
    /* The usual count includes a 29 February 1900, which never was. */
    bf_date origin = counts_from_1904 ? (bf_date){1904, 1, 1}
                                      : (bf_date){1899, 12, serial > 0 && serial < 60 ? 31 : 30};
    double days = bf_days_of(origin, 0) + serial;
    return (style == SHOWN_AS_DATE || style == SHOWN_AS_CLOCK) && bf_is_in_calendar(days)
               ? bf_format_date(days, bf_date_detail_of(days))
               : date;
}

static bf_status write_number(sheet_reading *sheet, const char *text, bf_error *error) {
    const byte_buffer *styles = &sheet->context->styles;
    const char *end = text + strlen(text);
    double value = 0;
    if (number_read(text, end, &value) != end || !isfinite(value)) {
        return write_quoted(&sheet->written, text, error);
    }
    cell_style style =
        sheet->style < styles->size ? (cell_style)styles->bytes[sheet->style] : SHOWN_AS_NUMBER;
    bf_date_text date = date_of_serial(value, style, sheet->context->counts_from_1904);
    if (date.text[0] != '\0') {
        return write_typed(&sheet->written, 0, date.text, error);
    }
    char shortest[NUMBER_SIZE + 1];
    *number_write(shortest, value) = '\0';
    return write_typed(&sheet->written, style == SHOWN_AS_PERCENT ? STORED_PERCENT : 0, shortest,
                       error);
}

static bool has_type(const sheet_reading *sheet, const char *type) {
    return strcmp(sheet->type[0] != '\0' ? sheet->type : "n", type) == 0;
}

/* Whether the cell is a formula that has never been worked out. Programs that cannot calculate
 * leave its value out, or write 0 for every formula and ask for a calculation. */
static bool is_uncalculated(sheet_reading *sheet, const char *text) {
    if (!sheet->has_formula) {
        return false;
    }
    bool *has_results = &sheet->has_results[bf_min(sheet->place.column, MOST_SHEET_COLUMNS)];
    *has_results |= *text != '\0' && strcmp(text, "0") != 0;
    bool may_be_placeholder = sheet->context->awaits_calculation && !*has_results;
    sheet->grid.needs_second_pass |= may_be_placeholder;
    return may_be_placeholder || (*text == '\0' && has_type(sheet, "n"));
}

static bf_status write_shared_string(sheet_reading *sheet, size_t index, bf_error *error) {
    size_t offset = 0;
    if (index >= sheet->context->offsets.size / sizeof offset) {
        return fail_cell(sheet, "its text is missing", error);
    }
    memcpy(&offset, sheet->context->offsets.bytes + index * sizeof offset, sizeof offset);
    const char *text = sheet->context->strings.bytes + offset;
    return *text != '\0' ? write_quoted(&sheet->written, text, error) : BF_OK;
}

/* Writes nothing for an empty cell. */
static bf_status write_value(sheet_reading *sheet, const char *text, bf_error *error) {
    if (is_uncalculated(sheet, text)) {
        return write_typed(&sheet->written, STORED_UNCALCULATED, "=...", error);
    }
    if (*text == '\0') {
        return BF_OK;
    }
    if (has_type(sheet, "n")) {
        return write_number(sheet, text, error);
    }
    if (has_type(sheet, "s")) {
        return write_shared_string(sheet, strtoul(text, NULL, 10), error);
    }
    if (has_type(sheet, "e")) {
        return write_typed(&sheet->written, STORED_ERROR,
                           strpbrk(text, ",\"\r\n") == NULL ? text : "#N/A", error);
    }
    if (has_type(sheet, "b")) {
        text = *text == '0' ? "FALSE" : "TRUE";
    }
    return write_quoted(&sheet->written, text, error);
}

static bf_status end_cell(sheet_reading *sheet, bf_error *error) {
    sheet->written.size = 0;
    BF_TRY(buffer_append(&sheet->value, "", 1, error));
    BF_TRY(write_value(sheet, sheet->value.bytes, error));
    if (sheet->written.size == 0) {
        return BF_OK;
    }
    return grid_can_put(&sheet->grid, sheet->place)
               ? grid_put(&sheet->grid, sheet->place, &sheet->written, error)
               : fail_cell(sheet, "the cell is out of place", error);
}

/* Reads a reference such as AB12. A part that it lacks is 0. */
static grid_place place_of(const char *reference) {
    size_t column = 0;
    for (; *reference >= 'A' && *reference <= 'Z' && column <= MOST_SHEET_COLUMNS; reference++) {
        column = 26 * column + (size_t)(*reference - 'A' + 1);
    }
    return (grid_place){strtoul(reference, NULL, 10), column};
}

static bf_status start_in_sheet(void *context, const char *name, const char **attributes,
                                bf_error *error) {
    sheet_reading *sheet = context;
    const char *reference = xml_attribute(attributes, "r");
    if (strcmp(name, "row") == 0) {
        sheet->place.row = *reference != '\0' ? place_of(reference).row : sheet->place.row + 1;
        sheet->place.column = 0;
    } else if (strcmp(name, "c") == 0) {
        sheet->place.column =
            *reference != '\0' ? place_of(reference).column : sheet->place.column + 1;
        snprintf(sheet->type, sizeof sheet->type, "%s", xml_attribute(attributes, "t"));
        sheet->style = strtoul(xml_attribute(attributes, "s"), NULL, 10);
        sheet->has_formula = false;
        sheet->value.size = 0;
    } else if (strcmp(name, "mergeCell") == 0) {
        const char *corners = xml_attribute(attributes, "ref");
        const char *colon = strchr(corners, ':');
        merged_range range = {place_of(corners), place_of(colon != NULL ? colon + 1 : corners)};
        return grid_add_range(&sheet->grid, range, error);
    }
    sheet->has_formula |= strcmp(name, "f") == 0;
    start_run(&sheet->runs, name);
    return BF_OK;
}

static bf_status end_in_sheet(void *context, const char *name, const char *text, bf_error *error) {
    sheet_reading *sheet = context;
    return strcmp(name, "c") == 0 ? end_cell(sheet, error)
                                  : end_run(&sheet->runs, name, text, error);
}

static bf_status read_sheet(const package *book, const char *part, sheet_reading *sheet,
                            bf_arena *arena, bf_error *error) {
    xml_listener listener = {start_in_sheet, end_in_sheet, sheet};
    BF_TRY(BF_NEW(arena, sheet->grid.columns, MOST_SHEET_COLUMNS + 1, error));
    BF_TRY(BF_NEW(arena, sheet->has_results, MOST_SHEET_COLUMNS + 1, error));
    BF_TRY(package_parse(book, part, listener, error));
    if (sheet->grid.needs_second_pass) {
        grid_start_second_pass(&sheet->grid);
        sheet->place = (grid_place){0};
        sheet->runs.is_pronunciation = false;
        BF_TRY(package_parse(book, part, listener, error));
    }
    return grid_end_row(&sheet->grid, error);
}

bf_status sheet_to_csv(const package *book, const char *part, const sheet_context *context,
                       byte_buffer *csv, bf_error *error) {
    bf_arena arena = {0};
    sheet_reading sheet = {.context = context,
                           .grid = {.csv = csv, .packed_size = book->size},
                           .runs.text = &sheet.value};
    csv->size = 0;
    bf_status status = read_sheet(book, part, &sheet, &arena, error);
    free(sheet.value.bytes);
    free(sheet.written.bytes);
    free(sheet.grid.ranges.bytes);
    bf_arena_free(&arena);
    return status;
}
