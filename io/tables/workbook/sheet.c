#include "io/tables/workbook/sheet.h"

#include "common/arena.h"
#include "common/calendar.h"
#include "io/numbers.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_ROWS = 1 << 20,
    MOST_COLUMNS = 1 << 14
};

/* A string may come in runs, among which those of its pronunciation do not count. */
typedef struct {
    byte_buffer *text;
    bool is_pronunciation;
} string_runs;

static void start_run(string_runs *runs, const char *name) {
    runs->is_pronunciation |= strcmp(name, "rPh") == 0;
}

static bf_status end_run(string_runs *runs, const char *name, const char *text, bf_error *error) {
    runs->is_pronunciation &= strcmp(name, "rPh") != 0;
    bool is_text = (strcmp(name, "t") == 0 || strcmp(name, "v") == 0) && !runs->is_pronunciation;
    return is_text ? buffer_append(runs->text, text, strlen(text), error) : BF_OK;
}

typedef struct {
    string_runs runs;
    sheet_context *context;
    size_t start;
} string_reading;

static bf_status start_in_strings(void *context, const char *name, const char **attributes,
                                  bf_error *error) {
    (void)attributes, (void)error;
    start_run(&((string_reading *)context)->runs, name);
    return BF_OK;
}

static bf_status end_in_strings(void *context, const char *name, const char *text,
                                bf_error *error) {
    string_reading *reading = context;
    if (strcmp(name, "si") != 0) {
        return end_run(&reading->runs, name, text, error);
    }
    BF_TRY(buffer_append(reading->runs.text, "", 1, error));
    BF_TRY(buffer_append(&reading->context->offsets, &reading->start, sizeof(size_t), error));
    reading->start = reading->runs.text->size;
    return BF_OK;
}

bf_status read_shared_strings(const package *book, const char *part, sheet_context *context,
                              bf_error *error) {
    string_reading reading = {.runs.text = &context->strings, .context = context};
    return package_parse(book, part, (xml_listener){start_in_strings, end_in_strings, &reading},
                         error);
}

typedef struct {
    const sheet_context *context;
    byte_buffer *csv;
    double packed_size;
    size_t width;   /* to which rows are padded */
    bool has_grown; /* the width did, after a row was padded */
    size_t row;     /* the cell being read, from 1 */
    size_t column;
    size_t written_row; /* the latest cell written */
    size_t written_column;
    char type[16];
    size_t style;
    bool has_formula;
    byte_buffer value;
    string_runs runs;
} sheet_reading;

static bf_status fail_cell(const sheet_reading *sheet, const char *fault, bf_error *error) {
    return BF_FAIL(error, BF_ERROR_DATA, "the workbook is damaged (row %zu, column %zu: %s)",
                   sheet->row, sheet->column, fault);
}

static bf_status repeat(byte_buffer *csv, char letter, size_t count, bf_error *error) {
    BF_TRY(buffer_reserve(csv, count, error));
    memset(csv->bytes + csv->size, letter, count);
    csv->size += count;
    return BF_OK;
}

static bf_status pad_row(sheet_reading *sheet, bf_error *error) {
    size_t missing = sheet->written_column > 0 ? sheet->width - sheet->written_column : 0;
    return repeat(sheet->csv, ',', missing, error);
}

static bf_status move_to_cell(sheet_reading *sheet, bf_error *error) {
    if (sheet->row > MOST_ROWS || sheet->column > MOST_COLUMNS || sheet->column == 0 ||
        sheet->row < sheet->written_row ||
        (sheet->row == sheet->written_row && sheet->column <= sheet->written_column)) {
        return fail_cell(sheet, "the cell is out of place", error);
    }
    if (sheet->row > sheet->written_row) {
        BF_TRY(pad_row(sheet, error));
        BF_TRY(repeat(sheet->csv, '\n', sheet->row - sheet->written_row, error));
        sheet->written_column = 0;
    }
    BF_TRY(repeat(sheet->csv, ',', sheet->column - bf_max(sheet->written_column, 1), error));
    sheet->has_grown |= sheet->column > sheet->width && sheet->row > 1;
    sheet->width = bf_max(sheet->width, sheet->column);
    sheet->written_row = sheet->row;
    sheet->written_column = sheet->column;
    return check_unpacked_size((double)sheet->csv->size, sheet->packed_size, error);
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

/* Empty if the number is no date. */
static bf_date_text date_of_serial(double serial, cell_style style, bool counts_from_1904) {
    bf_date_text date = {""};
    if (style == SHOWN_AS_CLOCK && serial >= 0 && serial < 10000) {
        long long thousandths = llround(serial * BF_DAY_SECONDS * 1000);
        snprintf(date.text, sizeof date.text, "%02lld:%02lld:%02lld.%03lld", thousandths / 3600000,
                 thousandths / 60000 % 60, thousandths / 1000 % 60, thousandths % 1000);
        date.text[strlen(date.text) - (thousandths % 1000 == 0 ? 4 : 0)] = '\0';
        return date;
    }
    /* The usual count includes a 29 February 1900, which never was. */
    bf_date origin = counts_from_1904 ? (bf_date){1904, 1, 1}
                                      : (bf_date){1899, 12, serial > 0 && serial < 60 ? 31 : 30};
    double days = bf_days_of(origin, 0) + serial;
    return style != SHOWN_AS_NUMBER && bf_is_in_calendar(days)
               ? bf_format_date(days, bf_date_detail_of(days))
               : date;
}

static bf_status write_number(sheet_reading *sheet, const char *text, bf_error *error) {
    const byte_buffer *styles = &sheet->context->styles;
    const char *end = text + strlen(text);
    double value = 0;
    if (number_read(text, end, &value) != end || !isfinite(value)) {
        return write_quoted(sheet->csv, text, error);
    }
    cell_style style =
        sheet->style < styles->size ? (cell_style)styles->bytes[sheet->style] : SHOWN_AS_NUMBER;
    bf_date_text date = date_of_serial(value, style, sheet->context->counts_from_1904);
    if (date.text[0] != '\0') {
        return buffer_append(sheet->csv, date.text, strlen(date.text), error);
    }
    char shortest[NUMBER_SIZE];
    return buffer_append(sheet->csv, shortest, (size_t)(number_write(shortest, value) - shortest),
                         error);
}

static bf_status write_cell(sheet_reading *sheet, bf_error *error) {
    BF_TRY(buffer_append(&sheet->value, "", 1, error));
    const char *text = sheet->value.bytes;
    bool is_number = sheet->type[0] == '\0' || strcmp(sheet->type, "n") == 0;
    if (*text == '\0' && is_number && sheet->has_formula) {
        text = "a formula without a saved value";
    } else if (*text != '\0' && strcmp(sheet->type, "b") == 0) {
        text = *text == '0' ? "FALSE" : "TRUE";
    } else if (*text != '\0' && strcmp(sheet->type, "s") == 0) {
        size_t index = strtoul(text, NULL, 10);
        size_t offset = 0;
        if (index >= sheet->context->offsets.size / sizeof offset) {
            return fail_cell(sheet, "its text is missing", error);
        }
        memcpy(&offset, sheet->context->offsets.bytes + index * sizeof offset, sizeof offset);
        text = sheet->context->strings.bytes + offset;
    }
    if (*text == '\0') {
        return BF_OK;
    }
    BF_TRY(move_to_cell(sheet, error));
    return is_number ? write_number(sheet, text, error) : write_quoted(sheet->csv, text, error);
}

/* Of a reference such as AB12; 0 if it has no letters. */
static size_t column_of(const char *reference) {
    size_t column = 0;
    for (; *reference >= 'A' && *reference <= 'Z' && column <= MOST_COLUMNS; reference++) {
        column = 26 * column + (size_t)(*reference - 'A' + 1);
    }
    return column;
}

static bf_status start_in_sheet(void *context, const char *name, const char **attributes,
                                bf_error *error) {
    (void)error;
    sheet_reading *sheet = context;
    const char *reference = xml_attribute(attributes, "r");
    if (strcmp(name, "row") == 0) {
        sheet->row = *reference != '\0' ? strtoul(reference, NULL, 10) : sheet->row + 1;
        sheet->column = 0;
    } else if (strcmp(name, "c") == 0) {
        sheet->column = *reference != '\0' ? column_of(reference) : sheet->column + 1;
        snprintf(sheet->type, sizeof sheet->type, "%s", xml_attribute(attributes, "t"));
        sheet->style = strtoul(xml_attribute(attributes, "s"), NULL, 10);
        sheet->has_formula = false;
        sheet->value.size = 0;
    }
    sheet->has_formula |= strcmp(name, "f") == 0;
    start_run(&sheet->runs, name);
    return BF_OK;
}

static bf_status end_in_sheet(void *context, const char *name, const char *text, bf_error *error) {
    sheet_reading *sheet = context;
    return strcmp(name, "c") == 0 ? write_cell(sheet, error)
                                  : end_run(&sheet->runs, name, text, error);
}

/* Rows are padded to the widest one, so the sheet is read again if that was not the first. */
bf_status sheet_to_csv(const package *book, const char *part, const sheet_context *context,
                       byte_buffer *csv, bf_error *error) {
    sheet_reading sheet = {.has_grown = true};
    while (sheet.has_grown) {
        sheet = (sheet_reading){.context = context,
                                .csv = csv,
                                .packed_size = book->size,
                                .width = sheet.width,
                                .written_row = 1,
                                .runs.text = &sheet.value};
        csv->size = 0;
        bf_status status =
            package_parse(book, part, (xml_listener){start_in_sheet, end_in_sheet, &sheet}, error);
        free(sheet.value.bytes);
        BF_TRY(status);
    }
    return pad_row(&sheet, error);
}
