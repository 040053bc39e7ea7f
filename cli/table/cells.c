#include "cli/table/cells.h"

#include "cli/numbers.h"
#include "common/status.h"

#include <string.h>
#include <strings.h>

static bool is_space(char letter) {
    return letter == ' ' || letter == '\t';
}

static const char *skip_spaces(const char *start, const char *end) {
    while (start < end && is_space(*start)) {
        start++;
    }
    return start;
}

/* NULL if the quote before `start` is not closed. */
static const char *closing_quote(const char *start, const char *end) {
    const char *quote = memchr(start, '"', (size_t)(end - start));
    while (quote != NULL && quote + 1 < end && quote[1] == '"') {
        quote = memchr(quote + 2, '"', (size_t)(end - quote - 2));
    }
    return quote;
}

csv_cell cell_at(const char *start, const char *record_end) {
    csv_cell cell = {.text.start = skip_spaces(start, record_end)};
    const char *after = cell.text.start;
    if (after < record_end && *after == '"') {
        const char *closing = closing_quote(after + 1, record_end);
        cell.is_quoted = true;
        cell.text = (text_span){after + 1, closing != NULL ? closing : record_end};
        after = closing != NULL ? skip_spaces(closing + 1, record_end) : record_end;
        cell.is_malformed = closing == NULL || (after < record_end && *after != DELIMITER);
    }
    while (after < record_end && *after != DELIMITER) {
        after++;
    }
    cell.next = after < record_end ? after + 1 : NULL;
    if (!cell.is_quoted) {
        while (after > cell.text.start && is_space(after[-1])) {
            after--;
        }
        cell.text.end = after;
    }
    return cell;
}

const char *record_end(const char *start, const char *end, char newline, bool *is_in_quotes) {
    bool is_cell_start = true;
    *is_in_quotes = false;
    for (const char *letter = start; letter < end; letter++) {
        if (*letter == newline) {
            return letter;
        }
        if (*letter == '"' && is_cell_start) {
            letter = closing_quote(letter + 1, end);
            if (letter == NULL) {
                *is_in_quotes = true;
                return NULL;
            }
        }
        is_cell_start = *letter == DELIMITER || (is_cell_start && is_space(*letter));
    }
    return NULL;
}

static text_span trimmed(text_span text) {
    text.start = skip_spaces(text.start, text.end);
    while (text.end > text.start && is_space(text.end[-1])) {
        text.end--;
    }
    return text;
}

bool cell_is_missing(csv_cell cell) {
    static const char *const WORDS[] = {"", "NA", "NaN", "#N/A", "?"};
    text_span text = trimmed(cell.text);
    size_t length = (size_t)(text.end - text.start);
    bool found = false;
    for (size_t i = 0; i < BF_LENGTH(WORDS); i++) {
        found |= strlen(WORDS[i]) == length && strncasecmp(WORDS[i], text.start, length) == 0;
    }
    return found;
}

bool span_is_number(text_span text, double *value) {
    text = trimmed(text);
    return number_read(text.start, text.end, value) == text.end;
}

void cell_copy(csv_cell cell, char *copy) {
    for (const char *letter = cell.text.start; letter < cell.text.end; letter++) {
        *copy++ = *letter;
        letter += cell.is_quoted && *letter == '"';
    }
    *copy = '\0';
}
