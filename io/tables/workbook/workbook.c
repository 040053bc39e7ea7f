#include "io/tables/workbook/workbook.h"

#include "common/names.h"
#include "io/tables/workbook/sheet.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_SHEETS = 10000
};

static const char MAIN_PART[] = "xl/workbook.xml";
static const char LINKS_PART[] = "xl/_rels/workbook.xml.rels";

typedef struct {
    const char *link;
    const char *part; /* NULL unless it holds cells */
    bool is_hidden;
} sheet_entry;

typedef struct {
    package book;
    workbook_sheets *sheets;
    sheet_entry *entries;
    const char *strings_part;
    const char *styles_part;
    sheet_context context;
} workbook;

static bf_status list_sheet(void *context, const char *name, const char **attributes,
                            bf_error *error) {
    workbook *book = context;
    workbook_sheets *sheets = book->sheets;
    if (strcmp(name, "workbookPr") == 0) {
        const char *flag = xml_attribute(attributes, "date1904");
        book->context.counts_from_1904 |= strcmp(flag, "1") == 0 || strcmp(flag, "true") == 0;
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
    const char *kind = strrchr(xml_attribute(attributes, "Type"), '/');
    if (kind != NULL && strcmp(kind, "/sharedStrings") == 0) {
        return &book->strings_part;
    }
    if (kind != NULL && strcmp(kind, "/styles") == 0) {
        return &book->styles_part;
    }
    bool is_sheet = kind != NULL && strcmp(kind, "/worksheet") == 0;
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
    const char *target = xml_attribute(attributes, "Target");
    char part[512];
    snprintf(part, sizeof part, "%s%s", *target == '/' ? "" : "xl/", target + (*target == '/'));
    return BF_COPY_TEXT(&book->sheets->arena, *place, part, error);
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

static bf_status read_workbook(workbook *book, const byte_buffer *packed, const char *sheet,
                               byte_buffer *csv, bf_error *error) {
    BF_TRY(package_open(&book->book, packed, error));
    if (!package_has(&book->book, MAIN_PART)) {
        return BF_FAIL(error, BF_ERROR_DATA,
                       "this is a zip archive but no xlsx workbook; unpack it, or save the table "
                       "as xlsx or CSV");
    }
    BF_TRY(package_parse(&book->book, MAIN_PART, (xml_listener){list_sheet, NULL, book}, error));
    BF_TRY(package_parse(&book->book, LINKS_PART, (xml_listener){follow_link, NULL, book}, error));
    if (book->strings_part != NULL && package_has(&book->book, book->strings_part)) {
        BF_TRY(read_shared_strings(&book->book, book->strings_part, &book->context, error));
    }
    if (book->styles_part != NULL) {
        BF_TRY(read_styles(&book->book, book->styles_part, &book->context, error));
    }
    return read_chosen_sheet(book, sheet, csv, error);
}

bf_status workbook_to_csv(const byte_buffer *packed, const char *sheet, workbook_sheets *sheets,
                          byte_buffer *csv, bf_error *error) {
    workbook book = {.sheets = sheets};
    bf_status status = read_workbook(&book, packed, sheet, csv, error);
    package_close(&book.book);
    free(book.context.strings.bytes);
    free(book.context.offsets.bytes);
    free(book.context.styles.bytes);
    return status;
}
