/* Finds the delimiter: the one that cuts most rows alike, into cells that are values. */
#include "io/tables/cells/number_text.h"
#include "io/tables/layout/sample.h"

#include <strings.h>

enum {
    SAMPLED_LINES = 2000
};

/* Stands for the delimiter of a single column, since it is in no record. */
static const char NO_DELIMITER = '\0';

/* As MATLAB and COMSOL write them. A lone line with commas may be a header such as "% change,y". */
static bool starts_with_percent_comment(record_cursor cursor, const dialect *lines) {
    text_span first;
    text_span second;
    if (!cursor_next(&cursor, lines, &first) || span_length(first) == 0 || *first.start != '%') {
        return false;
    }
    return (cursor_next(&cursor, lines, &second) && span_length(second) > 0 &&
            *second.start == '%') ||
           (memchr(first.start, ',', span_length(first)) == NULL &&
            memchr(first.start, ';', span_length(first)) == NULL &&
            memchr(first.start, '\t', span_length(first)) == NULL);
}

/* If most rows at the end start as "#17" does, the mark belongs to the data. */
static char detect_comment(record_cursor cursor, char newline) {
    const dialect lines = {.newline = newline};
    if (starts_with_percent_comment(cursor, &lines)) {
        return '%';
    }
    size_t marked = 0;
    size_t plain = 0;
    text_span line;
    for (size_t i = 0; i < SAMPLED_LINES && cursor_next(&cursor, &lines, &line); i++) {
        bool is_marked = span_length(line) > 1 && line.start[0] == '#';
        marked = plain == 0 && !is_marked && !is_decoration(line) ? 0 : marked;
        marked += is_marked && !is_one_of(line.start[1], " \t#");
        plain += !is_marked && !is_decoration(line);
    }
    return marked > plain && marked > 1 ? '\0' : '#';
}

/* Spaces come in any prose, so they count only as far as they give values. */
static double score(const text_sample *sample, const read_settings *settings) {
    double total = 0;
    double rows = 0;
    double header = 0;
    for (size_t i = 0; sample->width > 1 && i < sample->count; i++) {
        const typed_row *row = &sample->rows[i];
        if (row->shape.width != sample->width || row->is_malformed) {
            continue;
        }
        double values = (double)count_bits(row->values);
        double share =
            values > 0 ? values / (values + (double)count_bits(row->words | row->placeholders)) : 0;
        total += sample->syntax.delimiter == ' ' ? 1.5 * share : 0.6 + share;
        if (rows++ == 0) {
            header =
                (values == 0 ? 0.25 : 0) + has_expected_name(&sample->syntax, row->text, settings);
        }
    }
    return total * (1 + header);
}

/* "2020-01-02T10:00:00,5" could end in a fraction, but is far likelier a date and a number. */
static bool is_one_date(text_span row, char delimiter, const read_settings *settings) {
    const char *cut = delimiter != ' ' ? memchr(row.start, delimiter, span_length(row)) : NULL;
    return kind_of_text(row, settings) == CELL_DATE &&
           (cut == NULL || kind_of_text((text_span){row.start, cut}, settings) != CELL_DATE);
}

/* "1,5" and "2020-01-02 10:00" may each be one value; and a name may have a comma after it. */
static bool is_single_column(const text_sample *whole, const text_sample *split,
                             const read_settings *settings) {
    const typed_row *first = &split->rows[0];
    size_t values = 0;
    size_t dates = 0;
    size_t split_alike = 0;
    for (size_t i = 1; i < whole->count; i++) {
        values += (whole->rows[i].words & ~whole->rows[i].limits) == 0;
        dates += is_one_date(whole->rows[i].text, split->syntax.delimiter, settings);
    }
    for (size_t i = 0; i < split->count; i++) {
        split_alike += split->rows[i].shape.width == split->width && split->rows[i].values != 0;
    }
    bool has_one_name = first->shape.width == 1 && first->words != 0;
    bool is_expected = !whole->rows[0].is_malformed &&
                       has_expected_name(&whole->syntax, whole->rows[0].text, settings);
    bool has_later_header = split->count > 1 && split->rows[1].shape.width == split->width &&
                            split->rows[1].values == 0 && split_alike > 0;
    return (is_expected && !has_later_header) || 2 * dates > whole->count - 1 ||
           (has_one_name && 10 * values >= 9 * (whole->count - 1)) ||
           (has_one_name && split_alike == 0 &&
            !has_expected_name(&split->syntax, split->rows[split->count > 1].text, settings));
}

/* Excel reads a first line such as "sep=;" as the delimiter. */
static char take_declared_delimiter(record_cursor *cursor, char newline) {
    record_cursor after = *cursor;
    text_span line;
    if (!cursor_next(&after, &(dialect){.newline = newline}, &line) || span_length(line) != 5 ||
        strncasecmp(line.start, "sep=", 4) != 0) {
        return '\0';
    }
    *cursor = after;
    return line.start[4];
}

static void detect_delimiter(record_cursor cursor, dialect syntax, const read_settings *settings,
                             text_sample *sample) {
    text_sample other;
    double best = 0;
    for (const char *candidate = ",;\t| "; *candidate != '\0'; candidate++) {
        syntax.delimiter = *candidate;
        bool is_present = memchr(cursor.rest.start, *candidate,
                                 bf_min(span_length(cursor.rest), 1 << 18)) != NULL;
        if (is_present || *candidate == ',') {
            take_sample(cursor, syntax, settings, &other);
            double found = score(&other, settings);
            if (found > best || *candidate == ',') {
                best = found;
                *sample = other;
            }
        }
    }
    syntax.delimiter = NO_DELIMITER;
    take_sample(cursor, syntax, settings, &other);
    if (other.count > 0 && sample->count > 0 && sample->width > 1 &&
        (settings->names.count > 0 ? settings->names.count == 1
                                   : is_single_column(&other, sample, settings))) {
        *sample = other;
    }
}

void detect_dialect(record_cursor *cursor, dialect known, const read_settings *settings,
                    text_sample *sample) {
    char newline = known.newline;
    char declared = take_declared_delimiter(cursor, newline);
    dialect syntax = {.delimiter = settings->delimiter,
                      .quote = '"',
                      .newline = newline,
                      .is_typed = known.is_typed};
    if (syntax.delimiter == '\0') {
        syntax.delimiter = declared;
    }
    if (settings->quote != NULL) {
        syntax.quote = *settings->quote;
    }
    syntax.comment = *(settings->comment != NULL ? settings->comment
                                                 : &(char){detect_comment(*cursor, newline)});
    if (syntax.delimiter != '\0') {
        take_sample(*cursor, syntax, settings, sample);
    } else {
        detect_delimiter(*cursor, syntax, settings, sample);
    }
}
