#include "io/tables/workbook/workbook.h"

#include "common/names.h"
#include "io/tables/cells/cells.h"
#include "io/tables/workbook/sheet.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_SHEETS = 10000,
    HEADER_ROWS = 300, /* among which a header is looked for */
    LONGEST_NAME = 255
};

typedef struct {
    const char *link;
    const char *part; /* NULL unless it holds cells */
    bool is_hidden;
} sheet_entry;

typedef struct {
    package book;
    workbook_sheets *sheets;
    sheet_entry *entries;
    part_name main_part;
    const char *strings_part;
    const char *styles_part;
    sheet_context context;
} workbook;

static bool is_link_to(const char **attributes, const char *kind) {
    const char *slash = strrchr(xml_attribute(attributes, "Type"), '/');
    return slash != NULL && strcmp(slash + 1, kind) == 0;
}

static bf_status find_main_part(void *context, const char *name, const char **attributes,
                                bf_error *error) {
    (void)name, (void)error;
    if (is_link_to(attributes, "officeDocument")) {
        ((workbook *)context)->main_part = package_resolve("", xml_attribute(attributes, "Target"));
    }
    return BF_OK;
}

static bf_status list_sheet(void *context, const char *name, const char **attributes,
                            bf_error *error) {
    workbook *book = context;
    workbook_sheets *sheets = book->sheets;
    if (strcmp(name, "workbookPr") == 0) {
        book->context.counts_from_1904 |= xml_is_true(attributes, "date1904");
    }
    if (strcmp(name, "calcPr") == 0) {
        book->context.awaits_calculation = xml_is_true(attributes, "fullCalcOnLoad");
    }
    if (strcmp(name, "sheet") != 0) {
        return BF_OK;
    }
    if (sheets->count == MOST_SHEETS) {
        return BF_FAIL(error, BF_ERROR_DATA, "there are more than %d sheets", MOST_SHEETS);
    }
    BF_TRY(BF_MAKE_ROOM(&sheets->arena, sheets->names, sheets->count, error));
    BF_TRY(BF_MAKE_ROOM(&sheets->arena, book->entries, sheets->count, error));
    sheet_entry *entry = &book->entries[sheets->count];
    *entry =
        (sheet_entry){.is_hidden = strstr(xml_attribute(attributes, "state"), "idden") != NULL};
    BF_TRY(BF_COPY_TEXT(&sheets->arena, entry->link, xml_attribute(attributes, "id"), error));
    BF_TRY(BF_COPY_TEXT(&sheets->arena, sheets->names[sheets->count],
                        xml_attribute(attributes, "name"), error));
    sheets->count++;
    return BF_OK;
}

/* Where to keep the part that a link leads to; NULL if it is not needed. */
static const char **place_of_link(workbook *book, const char **attributes) {
    if (is_link_to(attributes, "sharedStrings")) {
        return &book->strings_part;
    }
    if (is_link_to(attributes, "styles")) {
        return &book->styles_part;
    }
    bool is_sheet = is_link_to(attributes, "worksheet");
    for (size_t i = 0; is_sheet && i < book->sheets->count; i++) {
        if (strcmp(book->entries[i].link, xml_attribute(attributes, "Id")) == 0) {
            return &book->entries[i].part;
        }
    }
    return NULL;
}

static bf_status follow_link(void *context, const char *name, const char **attributes,
                             bf_error *error) {
    workbook *book = context;
    const char **place = strcmp(name, "Relationship") == 0 ? place_of_link(book, attributes) : NULL;
    if (place == NULL || *place != NULL) {
        return BF_OK;
    }
    part_name part = package_resolve(book->main_part.text, xml_attribute(attributes, "Target"));
    return BF_COPY_TEXT(&book->sheets->arena, *place, part.text, error);
}

static bf_status fail_sheet(const workbook_sheets *sheets, const char *sheet, bf_error *error) {
    char list[200] = "";
    for (size_t i = 0, used = 0; i < sheets->count && used < sizeof list; i++) {
        used += (size_t)snprintf(list + used, sizeof list - used, "%s'%s'", i > 0 ? ", " : "",
                                 sheets->names[i]);
    }
    return BF_FAIL(error, BF_ERROR_DATA, "there is no sheet '%.60s'; the sheets are %s", sheet,
                   list);
}

static bf_status read_chosen_sheet(workbook *book, const char *sheet, byte_buffer *csv,
                                   bf_error *error) {
    workbook_sheets *sheets = book->sheets;
    size_t asked = sheet != NULL ? bf_match_column(sheets->names, sheets->count, sheet).index : 0;
    if (sheet != NULL && asked == SIZE_MAX) {
        return fail_sheet(sheets, sheet, error);
    }
    for (size_t i = 0; i < sheets->count && csv->size == 0; i++) {
        const sheet_entry *entry = &book->entries[i];
        if (entry->part != NULL && (sheet != NULL ? i == asked : !entry->is_hidden)) {
            sheets->chosen = i;
            BF_TRY(sheet_to_csv(&book->book, entry->part, &book->context, csv, error));
        }
    }
    return csv->size > 0 ? BF_OK
                         : BF_FAIL(error, BF_ERROR_DATA, "the %s is empty",
                                   sheet != NULL ? "sheet" : "workbook");
}

static bool has_name(const byte_buffer *csv, const char *name) {
    static const dialect SYNTAX = {
        .delimiter = ',', .quote = '"', .newline = '\n', .is_typed = true};
    record_cursor cursor = {.rest = {csv->bytes, csv->bytes + csv->size}, .is_final = true};
    text_span record;
    for (size_t row = 0; row < HEADER_ROWS && cursor_next(&cursor, &SYNTAX, &record); row++) {
        for (const char *start = record.start; start != NULL;) {
            csv_cell cell = cell_at(&SYNTAX, start, record.end);
            char text[LONGEST_NAME + 1];
            start = cell.next;
            if (span_length(cell.text) <= LONGEST_NAME && cell_copy(cell, text) > 0 &&
                bf_are_same_name(text, name)) {
                return true;
            }
        }
    }
    return false;
}

/* A fault in another sheet is of no concern here. */
static bf_status find_sheet_with(workbook *book, const char *name, bf_error *error) {
    workbook_sheets *sheets = book->sheets;
    byte_buffer csv = {0};
    bf_status status = BF_OK;
    for (size_t i = 0;
         i < sheets->count && status != BF_ERROR_MEMORY && sheets->sheet_with_column == NULL; i++) {
        if (i != sheets->chosen && book->entries[i].part != NULL) {
            status = sheet_to_csv(&book->book, book->entries[i].part, &book->context, &csv, error);
            bool is_found = status == BF_OK && csv.size > 0 && has_name(&csv, name);
            sheets->sheet_with_column = is_found ? sheets->names[i] : NULL;
        }
    }
    free(csv.bytes);
    return status == BF_ERROR_MEMORY ? status : BF_OK;
}

static bf_status list_sheets(workbook *book, bf_error *error) {
    const package *parts = &book->book;
    const char *main_part = book->main_part.text;
    if (package_has(parts, package_links_of("").text)) {
        BF_TRY(package_parse(parts, package_links_of("").text,
                             (xml_listener){find_main_part, NULL, book}, error));
    }
    bool is_binary = strstr(main_part, ".bin") != NULL;
    if (package_has(parts, main_part) && !is_binary) {
        BF_TRY(package_parse(parts, main_part, (xml_listener){list_sheet, NULL, book}, error));
    }
    if (book->sheets->count == 0) {
        return BF_FAIL(error, BF_ERROR_DATA,
                       "this is a zip archive but no xlsx workbook; unpack it, or save the table "
                       "as xlsx or CSV");
    }
    return package_parse(parts, package_links_of(main_part).text,
                         (xml_listener){follow_link, NULL, book}, error);
}

static bf_status read_workbook(workbook *book, const byte_buffer *packed, const sheet_choice *sheet,
                               byte_buffer *csv, bf_error *error) {
    BF_TRY(package_open(&book->book, packed, error));
    BF_TRY(list_sheets(book, error));
    if (book->strings_part != NULL && package_has(&book->book, book->strings_part)) {
        BF_TRY(read_shared_strings(&book->book, book->strings_part, &book->context, error));
    }
    if (book->styles_part != NULL) {
        BF_TRY(read_styles(&book->book, book->styles_part, &book->context, error));
    }
    BF_TRY(read_chosen_sheet(book, sheet->name, csv, error));
    const char *needed = sheet->needed_column;
    return needed != NULL && !has_name(csv, needed) ? find_sheet_with(book, needed, error) : BF_OK;
}

bf_status workbook_to_csv(const byte_buffer *packed, const sheet_choice *sheet,
                          workbook_sheets *sheets, byte_buffer *csv, bf_error *error) {
    workbook book = {.sheets = sheets, .main_part = {"xl/workbook.xml"}};
    bf_status status = read_workbook(&book, packed, sheet, csv, error);
    package_close(&book.book);
    free(book.context.strings.bytes);
    free(book.context.offsets.bytes);
    free(book.context.styles.bytes);
    return status;
}
