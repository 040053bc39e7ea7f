#include "io/tables/layout/head_rows.h"

#include "common/calendar.h"
#include "io/tables/cells/number_text.h"

enum {
    LONGEST_UNIT = 24,
    DIGITS_OF_THOUSANDS = 3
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

bool has_sign_of_unit(text_span text) {
    bool found = false;
    for (const char *letter = text.start; letter < text.end; letter++) {
        text_span pair = {letter, letter + 1 < text.end ? letter + 2 : text.end};
        found |= is_one_of(*letter, "/%^") || span_is_among(pair, "°|²|³|µ|μ", false);
    }
    return found;
}

static bool is_word_for_no_value(text_span text) {
    return span_is_among(text, "n/d|n.d.|n.d|nd|n/m|n/r|n/s|s/d|n.a.|n.a|k.a.|missing", true);
}

static bool is_written_as_unit(text_span text) {
    return is_one_of(*text.start, "([") ||
           (has_sign_of_unit(text) && span_length(text) <= LONGEST_UNIT && *text.start != '#' &&
            !is_word_for_no_value(text));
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
                   (is_written_as_unit(text) || is_known_unit(text) || looks_like_format(text))) {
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

/* Whether a later row, other than a repeat of this one, has the same text in that cell. */
static bool recurs_below(const text_sample *sample, const typed_row *row, size_t cell) {
    text_span text = nth_text(&sample->syntax, row->text, cell);
    for (const typed_row *below = row + 1; below < sample->rows + sample->count; below++) {
        if (span_equals(text, nth_text(&sample->syntax, below->text, cell)) &&
            !span_equals(row->text, below->text)) {
            return true;
        }
    }
    return false;
}

bool has_code_for_no_value(const text_sample *sample, const typed_row *row) {
    uint64_t codes = row->words & sample->valued;
    bool found = codes != 0;
    for (size_t j = 0; found && j < TYPED_CELLS; j++) {
        found = !has_bit(codes, j) || recurs_below(sample, row, j);
    }
    return found;
}

/* A word for no value would fill the first cell as it does the others, or come again below. */
bool is_label_row(const text_sample *sample, size_t row) {
    const typed_row *own = &sample->rows[row];
    text_span second = nth_text(&sample->syntax, own->text, own->shape.first + 1);
    return has_words_for_values(sample, own) && !has_distinct_cells(&sample->syntax, own) &&
           has_bit(sample->valued & own->words, own->shape.first) &&
           !span_equals(label_of(&sample->syntax, own), second) &&
           !recurs_below(sample, own, own->shape.first);
}

bool has_bracketed_headings(const text_sample *sample, const typed_row *row) {
    size_t count = 0;
    double earlier = 0;
    for (size_t j = 0; j < TYPED_CELLS; j++) {
        written_number number;
        text_span text = nth_text(&sample->syntax, row->text, j);
        if (span_length(text) > 0 && *text.start != '(') {
            return false;
        }
        if (!has_bit(row->values, j) || !read_any_number(text, &number)) {
            continue;
        }
        /* They are read as negative numbers. */
        bool is_scale = number.value == 0 && span_count(text, '0') >= DIGITS_OF_THOUSANDS;
        bool is_next = count == 0 ? number.value >= -(double)(j + 1) : number.value == earlier - 1;
        if (!is_scale &&
            !(is_next && count_bits(row->values) > 1 && span_find(text, '.') == NULL)) {
            return false;
        }
        earlier = number.value;
        count++;
    }
    return count > 0;
}

/* Whether it could name the columns, and is neither a row of data nor one of units. */
static bool could_be_names(const text_sample *sample, const typed_row *row) {
    text_span second = nth_text(&sample->syntax, row->text, 1);
    return has_bit(row->words, 0) && has_words_for_values(sample, row) &&
           !is_word_for_no_value(second) && !has_code_for_no_value(sample, row) &&
           !recurs_below(sample, row, 0);
}

bool is_setting(const text_sample *sample, const typed_row *row) {
    static const char KEYS[] = "station|station name|site|site name|location|operator|author|"
                               "instrument|device|sensor|logger|title|project|experiment|source|"
                               "description|file|filename|file name";
    return row->shape.filled == 2 && span_is_among(label_of(&sample->syntax, row), KEYS, true) &&
           (row[1].shape.width > 2 || could_be_names(sample, row + 1));
}
