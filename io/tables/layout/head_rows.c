#include "io/tables/layout/head_rows.h"

#include "common/calendar.h"
#include "io/tables/cells/number_text.h"

enum {
    LONGEST_UNIT = 24
};

bool has_words_for_values(const text_sample *sample, const typed_row *row) {
    return (row->values & sample->valued) == 0 && (row->words & sample->valued) != 0;
}

/* As YYYY-MM-DD or hh:mm, and as 10d or F8.2. */
static bool looks_like_format(text_span text) {
    bool is_pattern = span_length(text) >= 2;
    bool has_pair = false;
    size_t letters = 0;
    size_t digits = 0;
    for (const char *letter = text.start; letter < text.end; letter++) {
        is_pattern &= is_one_of(*letter, "YMDHSymdhs-/.: T");
        has_pair |= letter > text.start && *letter == letter[-1] && is_word_letter(*letter);
        letters += is_word_letter(*letter);
        digits += bf_is_digit(*letter) || *letter == '.';
    }
    bool is_width = letters == 1 && digits > 0 && digits + 1 == span_length(text) &&
                    (is_one_of(text.end[-1], "sdn") || is_one_of(*text.start, "AIFE"));
    return (is_pattern && has_pair) || is_width;
}

static bool is_unit_word(text_span word) {
    return is_known_unit(word) ||
           span_is_among(word,
                         "unit|units|unitless|none|count|counts|date|time|utc|ts|rn|year|years|mo|"
                         "month|day|days|dy|mn|"
                         "seconds|minutes|hours|metres|meters|feet|inches|deg|degrees|degt|celsius|"
                         "fahrenheit|kelvin|"
                         "volts|amps|watts|knots|percent|pct|grams|tonnes|tons|litres|liters|"
                         "persons|thousands|millions|"
                         "number|numeric|int|integer|float|double|real|string|text|datetime",
                         true);
}

static bool looks_like_unit(text_span text) {
    bool has_sign = false;
    for (const char *letter = text.start; letter < text.end; letter++) {
        has_sign |= is_one_of(*letter, "/%^\xB0\xB2\xB3\xB5");
    }
    if (is_one_of(*text.start, "([") || is_known_unit(text) || looks_like_format(text)) {
        return true;
    }
    size_t units = 0;
    size_t others = 0;
    text_span rest = text;
    for (text_span word; span_length(word = span_take_word(&rest)) > 0;) {
        ++*(is_unit_word(word) ? &units : &others);
    }
    bool is_abbreviation = span_find(text, '.') != NULL; /* as n.d. */
    return span_length(text) <= LONGEST_UNIT && *text.start != '#' &&
           (has_sign || (units > 0 && units >= others && !is_abbreviation));
}

bool is_units_row(const text_sample *sample, const typed_row *row, const read_settings *settings) {
    size_t units = 0;
    size_t others = 0;
    const char *start = row->text.start;
    for (size_t j = 0; j < TYPED_CELLS && start != NULL; j++) {
        csv_cell cell = cell_at(&sample->syntax, start, row->text.end);
        text_span text = span_trimmed(cell.text);
        if (has_bit(sample->valued & (row->words | row->placeholders), j) &&
            !is_missing(text, false, settings)) {
            bool is_unit = looks_like_unit(text);
            units += is_unit && (has_bit(row->words, j) || is_one_of(*text.start, "(["));
            others += !is_unit && has_bit(row->words, j);
        }
        start = cell.next;
    }
    return (row->values & sample->valued) == 0 && units >= others && units > 0;
}

/* A word for no value would fill the first cell as it does the others, or come again below. */
bool is_label_row(const text_sample *sample, size_t row) {
    const typed_row *own = &sample->rows[row];
    text_span label = label_of(&sample->syntax, own);
    if (!has_words_for_values(sample, own) || has_distinct_cells(&sample->syntax, own) ||
        !has_bit(sample->valued & own->words, own->shape.first) ||
        span_equals(
            label, span_trimmed(nth_cell(&sample->syntax, own->text, own->shape.first + 1).text))) {
        return false;
    }
    for (size_t below = row + 1; below < sample->count; below++) {
        if (span_equals(label, label_of(&sample->syntax, &sample->rows[below])) &&
            !span_equals(own->text, sample->rows[below].text)) {
            return false;
        }
    }
    return true;
}

bool is_setting(const text_sample *sample, const typed_row *row) {
    return row->shape.filled == 2 &&
           span_is_among(label_of(&sample->syntax, row),
                         "station|station name|site|site "
                         "name|location|operator|author|instrument|device|sensor|logger|"
                         "title|project|experiment|source|description|file|filename|file name",
                         true);
}
