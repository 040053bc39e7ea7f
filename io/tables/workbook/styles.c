/* A date or a percentage in a sheet is a number whose style shows it as one. */
#include "io/tables/workbook/context.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_FORMATS = 1 << 16
};

typedef struct {
    unsigned char formats[MOST_FORMATS]; /* the cell_style of each format number */
    bool is_in_cell_styles;
    byte_buffer *styles;
} style_reading;

/* Text in quotes or brackets, or after a backslash, is no part of the pattern, except for elapsed
 * time such as [h]. */
static cell_style style_of_code(const char *code) {
    bool has_date = false;
    bool has_clock = false;
    bool has_m = false;
    bool has_percent = false;
    for (; *code != '\0'; code++) {
        const char *closing =
            *code == '"' || *code == '[' ? strchr(code + 1, *code == '"' ? '"' : ']') : NULL;
        if (closing != NULL) {
            has_clock |= *code == '[' && code + 1 + strspn(code + 1, "hHmMsS") == closing;
            code = closing;
        } else if (strchr("\\_*", *code) != NULL) {
            code += code[1] != '\0';
        } else {
            has_date |= strchr("yYdD", *code) != NULL;
            has_clock |= strchr("hHsS", *code) != NULL;
            has_m |= strchr("mM", *code) != NULL;
            has_percent |= *code == '%';
        }
    }
    if (has_percent) {
        return SHOWN_AS_PERCENT;
    }
    if (has_date || (has_m && !has_clock)) {
        return SHOWN_AS_DATE;
    }
    return has_clock ? SHOWN_AS_CLOCK : SHOWN_AS_NUMBER;
}

static bf_status start_element(void *context, const char *name, const char **attributes,
                               bf_error *error) {
    style_reading *reading = context;
    size_t number = strtoul(xml_attribute(attributes, "numFmtId"), NULL, 10);
    number = number < MOST_FORMATS ? number : 0;
    if (strcmp(name, "numFmt") == 0 && number > 0) {
        reading->formats[number] = style_of_code(xml_attribute(attributes, "formatCode"));
    }
    if (strcmp(name, "cellXfs") == 0 || strcmp(name, "cellStyleXfs") == 0) {
        reading->is_in_cell_styles = strcmp(name, "cellXfs") == 0;
    }
    bool is_style = reading->is_in_cell_styles && strcmp(name, "xf") == 0;
    return is_style ? buffer_append(reading->styles, &reading->formats[number], 1, error) : BF_OK;
}

bf_status read_styles(const package *book, const char *part, sheet_context *context,
                      bf_error *error) {
    /* The built-in formats of ECMA-376, those for East Asia included. */
    static const struct {
        size_t first;
        size_t last;
        cell_style style;
    } BUILT_IN[] = {{9, 10, SHOWN_AS_PERCENT}, {14, 22, SHOWN_AS_DATE},  {18, 21, SHOWN_AS_CLOCK},
                    {27, 36, SHOWN_AS_DATE},   {32, 33, SHOWN_AS_CLOCK}, {45, 47, SHOWN_AS_CLOCK},
                    {50, 58, SHOWN_AS_DATE}};
    style_reading reading = {.styles = &context->styles};
    for (size_t i = 0; i < BF_LENGTH(BUILT_IN); i++) {
        memset(reading.formats + BUILT_IN[i].first, (int)BUILT_IN[i].style,
               BUILT_IN[i].last + 1 - BUILT_IN[i].first);
    }
    return package_parse(book, part, (xml_listener){start_element, NULL, &reading}, error);
}
