/* The text in a workbook's cells. */
#include "io/tables/workbook/context.h"

#include <stdlib.h>
#include <string.h>

enum {
    ESCAPE_LENGTH = sizeof "_x000D_" - 1,
    HIGH_SURROGATES = 0xD800,
    LOW_SURROGATES = 0xDC00,
    SURROGATE_COUNT = 0x400,
    REPLACEMENT_CHARACTER = 0xFFFD
};

/* Moves past an escape, and gives its UTF-16 code unit. False if the text starts with none. */
static bool take_escape(const char **text, unsigned long *unit) {
    const char *start = *text;
    if (strncmp(start, "_x", 2) != 0 || strspn(start + 2, "0123456789ABCDEFabcdef") != 4 ||
        start[ESCAPE_LENGTH - 1] != '_') {
        return false;
    }
    *unit = strtoul(start + 2, NULL, 16);
    *text += ESCAPE_LENGTH;
    return true;
}

/* Gives the character that starts with `unit`, taking its second half from the text if need be. */
static unsigned long complete_character(unsigned long unit, const char **text) {
    const char *after = *text;
    unsigned long low = 0;
    if (unit - HIGH_SURROGATES < SURROGATE_COUNT && take_escape(&after, &low) &&
        low - LOW_SURROGATES < SURROGATE_COUNT) {
        *text = after;
        return 0x10000 + (unit - HIGH_SURROGATES) * SURROGATE_COUNT + low - LOW_SURROGATES;
    }
    return unit == 0 || unit - HIGH_SURROGATES < 2UL * SURROGATE_COUNT ? REPLACEMENT_CHARACTER
                                                                       : unit;
}

static void put_character(byte_buffer *text, unsigned long code) {
    static const unsigned char FIRST_BITS[] = {0, 0xC0, 0xE0, 0xF0};
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    text->bytes[text->size++] = (char)(FIRST_BITS[more] | code >> 6 * more);
    while (more-- > 0) {
        text->bytes[text->size++] = (char)(0x80 | (code >> 6 * more & 0x3F));
    }
}

void start_run(string_runs *runs, const char *name) {
    runs->is_pronunciation |= strcmp(name, "rPh") == 0;
}

bf_status end_run(string_runs *runs, const char *name, const char *text, bf_error *error) {
    runs->is_pronunciation &= strcmp(name, "rPh") != 0;
    if ((strcmp(name, "t") != 0 && strcmp(name, "v") != 0) || runs->is_pronunciation) {
        return BF_OK;
    }
    BF_TRY(buffer_reserve(runs->text, strlen(text), error));
    while (*text != '\0') {
        unsigned long unit = 0;
        if (*text == '_' && take_escape(&text, &unit)) {
            put_character(runs->text, complete_character(unit, &text));
        } else {
            runs->text->bytes[runs->text->size++] = *text++;
        }
    }
    return BF_OK;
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
