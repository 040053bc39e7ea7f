#include "io/tables/cells/cells.h"

#include "io/numbers.h"

#include <math.h>
#include <strings.h>

static const char NO_BREAK_SPACE[] = "\xC2\xA0";

static bool is_space(char letter) {
    return letter == ' ' || letter == '\t';
}

text_span span_trimmed(text_span text) {
    for (size_t size = 1; size > 0 && text.start < text.end; text.start += size) {
        bool is_wide = span_length(text) >= 2 && memcmp(text.start, NO_BREAK_SPACE, 2) == 0;
        size = is_wide ? 2 : is_space(*text.start);
    }
    for (size_t size = 1; size > 0 && text.start < text.end; text.end -= size) {
        bool is_wide = span_length(text) >= 2 && memcmp(text.end - 2, NO_BREAK_SPACE, 2) == 0;
        size = is_wide ? 2 : is_space(text.end[-1]);
    }
    return text;
}

bool span_equals(text_span a, text_span b) {
    return span_length(a) == span_length(b) &&
           (a.start == a.end || memcmp(a.start, b.start, span_length(a)) == 0);
}

bool span_is_among(text_span text, const char *words, bool ignores_case) {
    size_t length = span_length(text);
    for (const char *word = words, *end = words; *end != '\0'; word = end + 1) {
        for (end = word; *end != '|' && *end != '\0';) {
            end++;
        }
        if ((size_t)(end - word) == length &&
            (length == 0 ||
             (ignores_case ? strncasecmp : strncmp)(word, text.start, length) == 0)) {
            return true;
        }
    }
    return false;
}

size_t span_count(text_span text, char wanted) {
    size_t count = 0;
    for (const char *letter = text.start; letter < text.end; letter++) {
        count += *letter == wanted;
    }
    return count;
}

text_span span_take_word(text_span *text) {
    while (text->start < text->end && !is_word_letter(*text->start)) {
        text->start++;
    }
    const char *start = text->start;
    while (text->start < text->end && is_word_letter(*text->start)) {
        text->start++;
    }
    return (text_span){start, text->start};
}

bool looks_like_formula(text_span text) {
    const char *first = text.start;
    while (first < text.end && is_one_of(*first, " \t\r\n")) {
        first++;
    }
    double value = 0;
    text_span trimmed = span_trimmed(text);
    return first + 1 < text.end && is_one_of(*first, "=+-@") &&
           !(number_read(trimmed.start, trimmed.end, &value) == trimmed.end && isfinite(value));
}

bool is_formula_error(text_span text) {
    return text.start < text.end && *text.start == '#' &&
           span_is_among(text, "#N/A|#DIV/0!|#VALUE!|#REF!|#NAME?|#NUM!|#NULL!|#SPILL!|#CALC!",
                         false);
}

static bool is_padding(const dialect *syntax, char letter) {
    return letter == ' ' || (letter == '\t' && syntax->delimiter != '\t');
}

static bool is_delimiter(const dialect *syntax, char letter) {
    return letter == syntax->delimiter || (letter == '\t' && syntax->delimiter == ' ');
}

static const char *skip_padding(const dialect *syntax, const char *start, const char *end) {
    while (start < end && is_padding(syntax, *start)) {
        start++;
    }
    return start;
}

/* NULL if the quote before `start` is not closed. */
static const char *closing_quote(char mark, const char *start, const char *end) {
    const char *quote = memchr(start, mark, (size_t)(end - start));
    while (quote != NULL && quote + 1 < end && quote[1] == mark) {
        quote = memchr(quote + 2, mark, (size_t)(end - quote - 2));
    }
    return quote;
}

/* Takes off the byte that gives a stored value's type, or the apostrophe that protects a text. */
static void take_prefix(const dialect *syntax, csv_cell *cell) {
    char first = *cell->text.start;
    text_span rest = {cell->text.start + 1, cell->text.end};
    if (syntax->is_typed && cell->quote == 0) {
        bool has_prefix = first >= STORED_PERCENT && first <= STORED_UNCALCULATED;
        cell->type = has_prefix ? (stored_type)first : STORED_VALUE;
        cell->padded = cell->text = has_prefix ? rest : cell->text;
    } else if (first == '\'' && rest.end[-1] != '\'' && looks_like_formula(rest)) {
        cell->padded.start = cell->text.start = rest.start;
    }
}

csv_cell cell_at(const dialect *syntax, const char *start, const char *record_end) {
    csv_cell cell = {.text.start = skip_padding(syntax, start, record_end)};
    const char *after = cell.text.start;
    if (after < record_end && *after == syntax->quote) {
        const char *closing = closing_quote(syntax->quote, after + 1, record_end);
        cell.quote = syntax->quote;
        cell.padded = cell.text = (text_span){after + 1, closing != NULL ? closing : record_end};
        after = closing != NULL ? closing + 1 : record_end;
        after = syntax->delimiter != ' ' ? skip_padding(syntax, after, record_end) : after;
        cell.is_malformed =
            closing == NULL || (after < record_end && !is_delimiter(syntax, *after));
    }
    while (after < record_end && !is_delimiter(syntax, *after)) {
        after++;
    }
    if (cell.quote == 0) {
        cell.padded = (text_span){start, after};
        cell.text.end = after;
        while (cell.text.end > cell.text.start && is_padding(syntax, cell.text.end[-1])) {
            cell.text.end--;
        }
    }
    if (cell.text.start < cell.text.end && (syntax->is_typed || *cell.text.start == '\'')) {
        take_prefix(syntax, &cell);
    }
    bool is_last =
        (syntax->delimiter == ' ' ? skip_padding(syntax, after, record_end) : after) == record_end;
    cell.next = is_last ? NULL : after + 1;
    return cell;
}

csv_cell nth_cell(const dialect *syntax, text_span record, size_t index) {
    csv_cell cell = cell_at(syntax, record.start, record.end);
    for (; index > 0; index--) {
        cell = cell_at(syntax, cell.next != NULL ? cell.next : record.end, record.end);
    }
    return cell;
}

size_t cell_copy(csv_cell cell, char *copy) {
    size_t length = 0;
    for (const char *letter = cell.text.start; letter < cell.text.end; letter++) {
        copy[length++] = *letter;
        letter += *letter == cell.quote;
    }
    copy[length] = '\0';
    return length;
}

record_shape shape_of(const dialect *syntax, text_span record) {
    record_shape shape = {0};
    for (const char *start = record.start; start != NULL;) {
        csv_cell cell = cell_at(syntax, start, record.end);
        bool is_filled = cell.text.start < cell.text.end;
        shape.width++;
        shape.filled += is_filled;
        shape.first += shape.filled == 0;
        shape.extent = is_filled ? shape.width : shape.extent;
        start = cell.next;
    }
    return shape;
}

static bool starts_cell(const dialect *syntax, const char *record_start, const char *letter) {
    while (letter > record_start && !is_delimiter(syntax, letter[-1]) &&
           is_padding(syntax, letter[-1])) {
        letter--;
    }
    return letter == record_start || is_delimiter(syntax, letter[-1]);
}

static const char *find_or_end(char letter, const char *start, const char *end) {
    const char *found = memchr(start, letter, (size_t)(end - start));
    return found != NULL ? found : end;
}

/* Moves `stop` past line ends within quotes, and counts them. NULL if a quote stays open. */
static const char *pass_quotes(const dialect *syntax, text_span text, const char *stop,
                               size_t *lines) {
    for (const char *quote = find_or_end(syntax->quote, text.start, stop); quote < stop;
         quote = find_or_end(syntax->quote, quote + 1, stop)) {
        if (starts_cell(syntax, text.start, quote)) {
            quote = closing_quote(syntax->quote, quote + 1, text.end);
        }
        if (quote == NULL) {
            return NULL;
        }
        for (; stop < quote; ++*lines) {
            stop = find_or_end(syntax->newline, stop + 1, text.end);
        }
    }
    return stop;
}

bool cursor_next(record_cursor *cursor, const dialect *syntax, text_span *record) {
    text_span text = cursor->rest;
    size_t lines = 1;
    if (text.start == text.end) {
        return false;
    }
    const char *stop = find_or_end(syntax->newline, text.start, text.end);
    if (syntax->quote != 0 && !is_comment(syntax, (text_span){text.start, stop})) {
        stop = pass_quotes(syntax, text, stop, &lines);
    }
    cursor->is_in_quotes = stop == NULL;
    if (stop == NULL || (stop == text.end && !cursor->is_final)) {
        return false;
    }
    cursor->rest.start = stop + (stop < text.end);
    cursor->lines_passed += lines;
    /* Old DOS programs end a file with Ctrl-Z. */
    while (stop > text.start && (stop[-1] == '\r' || stop[-1] == '\x1A')) {
        stop--;
    }
    *record = (text_span){text.start, stop};
    return true;
}

bool is_comment(const dialect *syntax, text_span record) {
    const char *start = skip_padding(syntax, record.start, record.end);
    if (start == record.end || *start != syntax->comment) {
        return false;
    }
    return !is_formula_error(cell_at(syntax, start, record.end).text);
}

bool is_decoration(text_span record) {
    size_t run = 0;
    size_t longest = 0;
    bool is_blank = true;
    for (const char *letter = record.start; letter < record.end; letter++) {
        if (!is_one_of(*letter, "-=_`+|: \t")) {
            return false;
        }
        run = is_one_of(*letter, "-=_`") ? run + 1 : 0;
        longest = run > longest ? run : longest;
        is_blank &= is_space(*letter);
    }
    return is_blank || longest >= 3 ||
           (longest > 0 && *record.start == '|' &&
            memchr(record.start, ' ', span_length(record)) == NULL);
}
