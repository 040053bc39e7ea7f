#include "io/tables/rows/summary_label.h"

#include "common/status.h"

#include <stdint.h>
#include <strings.h>

#define WORD(text, kind)                                                                           \
    { text, sizeof(text) - 1, kind }

static summary_kind kind_of_word(text_span word) {
    static const struct {
        const char *text;
        size_t length;
        summary_kind kind;
    } WORDS[] = {WORD("total", SUMMARY_TOTAL),     WORD("totals", SUMMARY_TOTAL),
                 WORD("subtotal", SUMMARY_TOTAL),  WORD("sum", SUMMARY_TOTAL),
                 WORD("summe", SUMMARY_TOTAL),     WORD("zwischensumme", SUMMARY_TOTAL),
                 WORD("gesamt", SUMMARY_TOTAL),    WORD("insgesamt", SUMMARY_TOTAL),
                 WORD("ergebnis", SUMMARY_TOTAL),  WORD("gesamtergebnis", SUMMARY_TOTAL),
                 WORD("totale", SUMMARY_TOTAL),    WORD("totaal", SUMMARY_TOTAL),
                 WORD("totalt", SUMMARY_TOTAL),    WORD("totaux", SUMMARY_TOTAL),
                 WORD("zusammen", SUMMARY_TOTAL),  WORD("razem", SUMMARY_TOTAL),
                 WORD("all", SUMMARY_OF_ALL),      WORD("overall", SUMMARY_OF_ALL),
                 WORD("annual", SUMMARY_OF_ALL),   WORD("ensemble", SUMMARY_OF_ALL),
                 WORD("mean", SUMMARY_MEAN),       WORD("average", SUMMARY_MEAN),
                 WORD("avg", SUMMARY_MEAN),        WORD("median", SUMMARY_OTHER),
                 WORD("min", SUMMARY_OTHER),       WORD("max", SUMMARY_OTHER),
                 WORD("sd", SUMMARY_OTHER),        WORD("std", SUMMARY_OTHER),
                 WORD("stdev", SUMMARY_OTHER),     WORD("minimum", SUMMARY_OTHER),
                 WORD("maximum", SUMMARY_OTHER),   WORD("dev", SUMMARY_OTHER),
                 WORD("deviation", SUMMARY_OTHER), WORD("variance", SUMMARY_OTHER),
                 WORD("sem", SUMMARY_OTHER),       WORD("cv", SUMMARY_OTHER),
                 WORD("count", SUMMARY_OTHER)};
#pragma GCC unroll 40
    for (size_t i = 0; i < BF_LENGTH(WORDS); i++) {
        if (WORDS[i].length == span_length(word) && *WORDS[i].text == (*word.start | ' ') &&
            strncasecmp(WORDS[i].text, word.start, WORDS[i].length) == 0) {
            return WORDS[i].kind;
        }
    }
    return NO_SUMMARY;
}

/* Passes digits and punctuation, eight bytes at a time. Every letter has one of its top two bits
 * set. */
static const char *skip_figures(text_span text) {
    static const uint64_t TOP_BITS = 0xC0C0C0C0C0C0C0C0;
    for (uint64_t bytes = 0; span_length(text) >= sizeof bytes; text.start += sizeof bytes) {
        memcpy(&bytes, text.start, sizeof bytes);
        if ((bytes & TOP_BITS) != 0) {
            break;
        }
    }
    return text.start;
}

bool has_summary_word(text_span text) {
    text.start = skip_figures(text);
    for (text_span word; span_length(word = span_take_word(&text)) > 0;) {
        if (span_length(word) > 1 && kind_of_word(word) != NO_SUMMARY) {
            return true;
        }
    }
    return false;
}

static text_span without_punctuation(text_span text) {
    static const char MARKS[] = " :,-_*()";
    while (text.start < text.end && !is_word_letter(*text.start) && is_one_of(*text.start, MARKS)) {
        text.start++;
    }
    while (text.start < text.end && !is_word_letter(text.end[-1]) &&
           is_one_of(text.end[-1], MARKS)) {
        text.end--;
    }
    return text;
}

/* Whether it is part of the summary's name, as in "Grand Total", "Sub-total" and "Std Dev". */
static bool is_qualifier(text_span word) {
    return span_is_among(word, "grand|sub|sous|général|general|std|std.|standard", true);
}

/* Takes the word at the text's very start, and the punctuation after it. */
static text_span take_first_word(text_span *text) {
    text_span word = {text->start, text->start};
    while (word.end < text->end && is_word_letter(*word.end)) {
        word.end++;
    }
    *text = without_punctuation((text_span){word.end, text->end});
    return word;
}

summary_label read_summary_label(text_span text) {
    text = without_punctuation(text);
    text_span last = {text.end, text.end};
    while (last.start > text.start && is_word_letter(last.start[-1])) {
        last.start--;
    }
    summary_label label = {kind_of_word(last), {text.start, last.start}, true};
    if (label.kind == NO_SUMMARY && last.start > text.start) {
        text_span first = take_first_word(&text);
        first = is_qualifier(first) ? take_first_word(&text) : first;
        label = (summary_label){kind_of_word(first), text, false};
    }
    if (label.kind != NO_SUMMARY) {
        label.subject = without_punctuation(label.subject);
        if (is_qualifier(label.subject)) {
            label.subject.end = label.subject.start;
        }
    }
    return label;
}
