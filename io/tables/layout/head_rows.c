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
    return is_known_unit(word) || span_is_among(word,
                                                "unit|units|unitless|none|count|counts|date|utc|ts|"
                                                "rn|seconds|minutes|hours|metres|meters|"
                                                "feet|inches|deg|degrees|degt|celsius|fahrenheit|"
                                                "kelvin|volts|amps|watts|knots|percent|pct|"
                                                "grams|tonnes|tons|litres|liters|persons|thousands|"
                                                "millions|numeric|int|integer|float|double",
                                                true);
}

/* Whether it has a sign that names seldom have. */
static bool has_sign_of_unit(text_span text) {
    bool has_sign = false;
    for (const char *letter = text.start; letter < text.end; letter++) {
        has_sign |= is_one_of(*letter, "/%^\xB0\xB2\xB3\xB5");
    }
    return is_one_of(*text.start, "([") ||
           (has_sign && span_length(text) <= LONGEST_UNIT && *text.start != '#');
}

static bool is_unit_in_words(text_span text) {
    size_t units = 0;
    size_t others = 0;
    text_span rest = text;
    for (text_span word; span_length(word = span_take_word(&rest)) > 0;) {
        ++*(is_unit_word(word) ? &units : &others);
    }
    /* Not so n.d., nor a name such as mass_kg or m1. */
    bool is_plain =
        span_find(text, '.') == NULL && span_find(text, '_') == NULL && !bf_is_digit(text.end[-1]);
    return is_plain && span_length(text) <= LONGEST_UNIT && units > others;
}

typedef struct {
    size_t symbols; /* such as kg, m/s or YYYY */
    size_t words;   /* such as metres */
    size_t either;  /* such as day, which is as often a name */
    size_t others;
} unit_count;

static unit_count count_units(const text_sample *sample, const typed_row *row) {
    unit_count count = {0};
    const char *start = row->text.start;
    for (size_t j = 0; j < TYPED_CELLS && start != NULL; j++) {
        csv_cell cell = cell_at(&sample->syntax, start, row->text.end);
        text_span text = span_trimmed(cell.text);
        start = cell.next;
        if (!has_bit(sample->valued & row->words, j)) {
            count.symbols +=
                has_bit(sample->valued & row->placeholders, j) && is_one_of(*text.start, "([");
        } else if (span_length(text) > 0 &&
                   (has_sign_of_unit(text) || is_known_unit(text) || looks_like_format(text))) {
            count.symbols++;
        } else if (span_is_among(text, "time|datetime|year|month|mo|day|dy|mn|number|real", true)) {
            count.either++;
        } else {
            ++*(span_length(text) > 0 && is_unit_in_words(text) ? &count.words : &count.others);
        }
    }
    return count;
}

bool is_units_row(const text_sample *sample, const typed_row *row) {
    unit_count count = count_units(sample, row);
    size_t units = count.symbols + count.words;
    size_t others = count.others + (count.symbols > 0 ? 0 : count.either);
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
