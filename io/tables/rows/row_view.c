#include "io/tables/rows/row_view.h"

#include "common/calendar.h"
#include "io/tables/rows/summary_label.h"

enum {
    PROSE_WORDS = 3 /* fewer may be a level, or a word for no value */
};

row_view view_row(const record_stream *stream, size_t row) {
    const row_pattern *pattern = &stream->pattern;
    row_view view = {.cells = type_cells(&stream->syntax, stream->records[row], stream->settings)};
    take_limits_for_values(&view.cells, pattern->valued);
    record_shape shape = view.cells.shape;
    view.label = label_of(&stream->syntax, &view.cells);
    view.has_word_first = has_bit(view.cells.words | view.cells.placeholders, shape.first);
    view.is_out_of_place = has_bit(view.cells.words, shape.first) &&
                           (has_bit(pattern->valued, shape.first) || shape.first < pattern->margin);
    view.fits = shape.width == pattern->width ||
                (shape.width >= pattern->extent && shape.extent <= pattern->extent) ||
                (stream->settings->has_short_rows && shape.width < pattern->width);
    view.has_value = (view.cells.values & pattern->valued) != 0;
    return view;
}

size_t count_words(text_span text) {
    size_t count = 0;
    while (span_length(span_take_word(&text)) > 0) {
        count++;
    }
    return count;
}

bool is_sentence(text_span text) {
    return span_find(text, ' ') != NULL || (text.start < text.end && text.end[-1] == ':');
}

bool has_key(text_span text) {
    const char *colon = span_find(text, ':');
    return colon != NULL && colon > text.start && is_word_letter(colon[-1]) &&
           (colon + 1 == text.end || colon[1] == ' ');
}

bool is_prose(text_span text) {
    return has_key(text) || (is_sentence(text) && count_words(text) >= PROSE_WORDS);
}

/* Where spaces are the delimiter, a sentence is cut into many cells. */
static bool is_spaced_prose(const record_stream *stream, const row_view *view) {
    size_t words = count_bits(view->cells.words);
    if (stream->pattern.valued == 0 ||
        (view->fits && !has_distinct_cells(&stream->syntax, &view->cells))) {
        return false;
    }
    if (view->has_value) {
        return view->is_out_of_place && words >= PROSE_WORDS &&
               words >= 2 * count_bits(view->cells.values) && !view->fits;
    }
    return view->fits ? view->is_out_of_place && words >= PROSE_WORDS : words >= 2;
}

bool is_note(const record_stream *stream, const row_view *view) {
    text_span label = view->label;
    if (!view->has_word_first || view->cells.words == 0) {
        return false;
    }
    if (stream->syntax.delimiter == ' ' && view->cells.shape.filled > 1) {
        return is_spaced_prose(stream, view);
    }
    if (view->fits && !view->is_out_of_place) {
        return view->cells.shape.filled == 1 && stream->pattern.valued != 0 &&
               !reads_points(stream->settings) &&
               (has_key(label) || count_words(label) >= LONG_PROSE_WORDS);
    }
    if (view->cells.shape.filled > 1) {
        return !view->has_value && stream->pattern.valued != 0 && is_prose(label);
    }
    bool may_be_cell = bf_is_digit(*label.start) || (view->fits && reads_points(stream->settings));
    return is_prose(label) || (is_sentence(label) && !may_be_cell);
}

bool is_new_label(const record_stream *stream, size_t row, const row_view *view) {
    return view->is_out_of_place ||
           records_count_above(stream, row, view->cells.shape.first, view->label) == 0;
}

bool is_summary(const record_stream *stream, const row_view *view) {
    return view->is_out_of_place && stream->settings->totals != NO &&
           (view->has_value || !is_prose(view->label)) &&
           read_summary_label(view->label).kind != NO_SUMMARY;
}
