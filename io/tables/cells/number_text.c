#include "io/tables/cells/number_text.h"

#include "common/calendar.h"
#include "io/numbers.h"

#include <math.h>

enum {
    LONGEST_NUMBER = 400
};

#define CURRENCIES "US$|R$|A$|C$|$|€|£|¥|₹|₩|₽|USD|EUR|GBP|CHF|JPY|CAD|AUD|CNY|INR|kr|zł"
#define MINUSES "-|−|–"

bool span_is_number(text_span text, double *value) {
    text = span_trimmed(text);
    return number_read(text.start, text.end, value) == text.end;
}

bool is_known_unit(text_span text) {
    static const char UNITS[] =
        CURRENCIES "|%|‰|°|°C|°F|ºC|degC|degF|deg|rad|K|C|nm|µm|μm|um|mm|cm|m|km|in|ft|mi|µg|μg|ug|"
                   "mg|g|kg|t|lb|lbs|oz|ns|µs|μs"
                   "|us|ms|s|sec|min|h|hr|hrs|d|days|yr|years|ml|mL|l|L|m2|m²|m3|m³|ha|mol|mM|ppm|"
                   "ppb|N|kN|Nm|Pa|hPa"
                   "|kPa|MPa|GPa|bar|mbar|psi|atm|J|kJ|MJ|eV|keV|kcal|mW|W|kW|MW|Wh|kWh|MWh|hp|mV|"
                   "V|kV|µA|mA|A|Ω|ohm|Ohm"
                   "|Hz|kHz|MHz|GHz|rpm|dB|m/s|km/h|mph|mg/L|mg/l|kg/m3|kB|KB|MB|GB";
    return span_is_among(text, UNITS, false);
}

/* Moves past the first of the words that the text starts with, and returns it; else nothing. */
static text_span take(text_span *text, const char *words) {
    text_span taken = {text->start, text->start};
    for (const char *word = words; *word != '\0' && taken.start == taken.end;) {
        size_t length = strcspn(word, "|");
        if (length <= span_length(*text) && *word == *text->start &&
            memcmp(word, text->start, length) == 0) {
            taken.end += length;
        }
        word += length + (word[length] == '|');
    }
    text->start = taken.end;
    return taken;
}

static bool takes(text_span *text, const char *words) {
    return span_length(take(text, words)) > 0;
}

/* The number in the form that programs write. */
typedef struct {
    char text[LONGEST_NUMBER + 8];
    size_t length;
} plain_number;

static size_t copy_digits(text_span *text, plain_number *plain) {
    size_t count = 0;
    for (; text->start < text->end && bf_is_digit(*text->start); count++) {
        plain->text[plain->length++] = *text->start++;
    }
    return count;
}

/* The digits before the decimal mark. Groups are threes, or as in India twos and a last three. */
static bool copy_whole_part(text_span *text, char decimal, plain_number *plain, bool *has_spaces) {
    const char *marks = decimal == '.' ? ",| |'|’|\xC2\xA0|\xE2\x80\xAF|\xE2\x80\x89"
                                       : ".| |'|’|\xC2\xA0|\xE2\x80\xAF|\xE2\x80\x89";
    size_t first = copy_digits(text, plain);
    size_t last = 3;
    text_span first_mark = {0};
    for (size_t groups = 0;; groups++) {
        text_span rest = *text;
        text_span mark = take(&rest, marks);
        if (mark.start == mark.end || rest.start == rest.end || !bf_is_digit(*rest.start)) {
            return last == 3;
        }
        first_mark = groups == 0 ? mark : first_mark;
        last = copy_digits(&rest, plain);
        if (first == 0 || first > 3 || plain->text[0] == '0' || !span_equals(mark, first_mark) ||
            (last != 3 && (last != 2 || *mark.start != ',' || first == 3))) {
            return false;
        }
        *has_spaces = *mark.start == ' ';
        *text = rest;
    }
}

/* Fortran writes D for E. */
static void copy_exponent(text_span *text, plain_number *plain) {
    text_span rest = *text;
    bool is_fortran = takes(&rest, "D");
    if (!is_fortran && !takes(&rest, "e|E")) {
        return;
    }
    bool is_negative = takes(&rest, MINUSES);
    bool has_sign = is_negative || takes(&rest, "+");
    if (rest.start < rest.end && bf_is_digit(*rest.start) && (has_sign || !is_fortran)) {
        plain->text[plain->length++] = 'e';
        plain->text[plain->length++] = is_negative ? '-' : '+';
        copy_digits(&rest, plain);
        *text = rest;
    }
}

static bool read_magnitude(text_span *text, char decimal, written_number *number) {
    plain_number plain;
    plain.length = 0;
    if (!copy_whole_part(text, decimal, &plain, &number->has_spaces)) {
        return false;
    }
    size_t digits = plain.length;
    if (text->start < text->end && *text->start == decimal) {
        text->start++;
        plain.text[plain.length++] = '.';
        digits += copy_digits(text, &plain);
    }
    copy_exponent(text, &plain);
    return digits > 0 && number_read(plain.text, plain.text + plain.length, &number->value) != NULL;
}

/* A lone letter needs a space before it, since 3A is more often a label than a current. */
static bool read_unit(text_span text, written_number *number) {
    text_span unit = span_trimmed(text);
    takes(&unit, "\xE2\x80\xAF");
    if (unit.start == unit.end) {
        return true;
    }
    bool is_label = *text.start >= 'A' && (span_length(text) == 1 ||
                                           (span_length(text) == 2 && bf_is_digit(text.start[1])));
    bool is_first = span_length(number->unit) == 0;
    number->unit = unit;
    return is_first && !is_label && is_known_unit(unit);
}

bool read_written_number(text_span text, char decimal, written_number *number) {
    *number = (written_number){.unit = {text.start, text.start}};
    if (number_read(text.start, text.end, &number->value) == text.end) {
        if (decimal == '.' || memchr(text.start, '.', span_length(text)) == NULL) {
            return !isnan(number->value);
        }
    }
    if (span_length(text) < 2 || span_length(text) > LONGEST_NUMBER) {
        return false;
    }
    /* Accountants write a negative number in brackets, or with its sign last. */
    int minuses = *text.start == '(' && text.end[-1] == ')';
    text = (text_span){text.start + minuses, text.end - minuses};
    if (text.start < text.end && text.end[-1] == '-') {
        text.end--;
        minuses++;
    }
    minuses += !takes(&text, "+") && takes(&text, MINUSES);
    if (text.start < text.end && !bf_is_digit(*text.start)) {
        number->unit = take(&text, CURRENCIES);
        text = span_trimmed(text);
        minuses += takes(&text, MINUSES);
    }
    if (minuses > 1 || !read_magnitude(&text, decimal, number) || !read_unit(text, number)) {
        return false;
    }
    number->value = minuses > 0 ? -number->value : number->value;
    return true;
}

text_span without_flag(text_span text) {
    const char *end = text.end;
    for (size_t size = 1; size > 0 && end > text.start; end -= size) {
        text_span last = {end - text.start >= 3 ? end - 3 : end, end};
        bool is_bracketed =
            span_length(last) == 3 && is_word_letter(end[-2]) &&
            ((end[-3] == '(' && end[-1] == ')') || (end[-3] == '[' && end[-1] == ']'));
        size = is_one_of(end[-1], "*#")                            ? 1
               : is_bracketed || span_is_among(last, "†|‡", false) ? 3
                                                                   : 0;
    }
    return span_trimmed((text_span){text.start, end});
}

/* A plus, a comparison or a ditto mark says something of the value, so none of them counts. */
bool is_placeholder(text_span text) {
    bool is_empty = text.start == text.end;
    while (text.start < text.end &&
           takes(&text, ".|-|*|:|_|/|#|?|!|~|,|;|\\|(|)|[|]| |—|–|−|…|·|•|†|‡")) {
    }
    return !is_empty && text.start == text.end;
}

bool is_word_for_size(text_span text) {
    return span_is_among(text, "k|m|b|t|mn|bn|mio|mrd|thousand|million|billion", true);
}

bool is_abbreviated_number(text_span text) {
    text_span suffix = {text.end, text.end};
    while (suffix.start > text.start && is_word_letter(suffix.start[-1])) {
        suffix.start--;
    }
    return is_word_for_size(suffix) &&
           read_any_number(span_trimmed((text_span){text.start, suffix.start}),
                           &(written_number){0});
}

int take_limit_sign(text_span *text) {
    if (text->start == text->end ||
        (*text->start != '<' && *text->start != '>' && (unsigned char)*text->start < 0x80)) {
        return 0; /* as for nearly all cells, and quickly */
    }
    int side = takes(text, "<=|<|≤|≦|⩽|＜") ? -1 : takes(text, ">=|>|≥|≧|⩾|＞") ? 1 : 0;
    takes(text, "\xE2\x80\xAF|\xE2\x80\x89");
    *text = span_trimmed(*text);
    return side;
}

bool is_limit(text_span text) {
    return take_limit_sign(&text) != 0 && read_any_number(without_flag(text), &(written_number){0});
}

bool is_unstated_limit(text_span text) {
    if (take_limit_sign(&text) != 0) {
        return span_is_among(
            text, "|LOD|LOQ|LLOD|LLOQ|ULOQ|LD|LQ|DL|QL|RL|MDL|MRL|PQL|LOR|D.L.|limit", true);
    }
    return span_is_among(text,
                         "ND|N.D.|N.D|N/D|BDL|B.D.L.|BLD|BLOD|BQL|BLQ|BLOQ|LOD|LOQ|"
                         "not detected|non-detect|nondetect|undetected|below detection limit",
                         true);
}
