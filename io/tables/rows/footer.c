#include "io/tables/rows/footer.h"

#include "common/calendar.h"
#include "io/tables/rows/row_view.h"

/* Whether it has a label and nothing else, so that a fit loses nothing without it. */
static bool is_label_alone(const record_stream *stream, const row_view *view) {
    return view->cells.shape.filled == 1 && view->cells.words != 0 && stream->pattern.valued != 0 &&
           !reads_points(stream->settings);
}

/* Whether a column of values has a sentence, as a footnote has after its number. */
static bool has_prose_for_value(const record_stream *stream, const row_view *view) {
    bool found = false;
    for (size_t j = 0; j < TYPED_CELLS; j++) {
        found |=
            has_bit(view->cells.words & stream->pattern.valued, j) &&
            count_words(nth_cell(&stream->syntax, view->cells.text, j).text) >= LONG_PROSE_WORDS;
    }
    return found;
}

/* Whether it ends a workbook with formulas alone, such as sums, that were never worked out. */
static bool is_last_row_of_formulas(const record_stream *stream, size_t row, const row_view *view) {
    size_t formulas = 0;
    for (const char *start = view->cells.text.start; row + 1 == stream->count && start != NULL;) {
        csv_cell cell = cell_at(&stream->syntax, start, view->cells.text.end);
        formulas += cell.type == STORED_UNCALCULATED;
        start = cell.next;
    }
    return formulas > 0 && formulas >= view->cells.shape.filled;
}

/* Whether it is a row, if perhaps one with a faulty cell. */
static bool has_shape_of_row(const record_stream *stream, const row_view *view) {
    bool is_wordy =
        count_bits(view->cells.words & stream->pattern.valued) > count_bits(view->cells.values);
    if (!view->fits || view->cells.shape.filled == 0 || has_prose_for_value(stream, view) ||
        (stream->syntax.delimiter == ' ' && is_wordy && view->has_word_first)) {
        return false;
    }
    if (view->has_value) {
        return !view->is_out_of_place || bf_is_digit(*view->label.start);
    }
    return (view->cells.words & stream->pattern.valued) == 0 && !is_note(stream, view) &&
           !is_label_alone(stream, view);
}

/* Whether a record below the last row shows that the table has ended. */
static bool starts_footer(const record_stream *stream, size_t row, const row_view *view) {
    if (!view->has_word_first) {
        return false;
    }
    if (view->is_out_of_place &&
        (view->cells.shape.filled == 1 || has_key(view->label) || is_summary(stream, view) ||
         (!view->fits && (is_sentence(view->label) || stream->syntax.delimiter == ' ')))) {
        return true;
    }
    bool is_apart =
        records_follow_gap(stream, row) || has_key(view->label) ||
        (is_label_alone(stream, view) && (is_prose(view->label) || *view->label.start == '*'));
    return (is_note(stream, view) || (is_apart && !(view->fits && view->has_value))) &&
           is_new_label(stream, row, view);
}

/* Whether no blank line or key sets the record off, and a faulty row such as "ERR,6" follows it. */
static bool is_among_rows(const record_stream *stream, size_t row, const row_view *view) {
    if (records_follow_gap(stream, row) || has_key(view->label) || is_summary(stream, view) ||
        row + 1 == stream->count || records_follow_gap(stream, row + 1)) {
        return false;
    }
    row_view next = view_row(stream, row + 1);
    return next.fits && next.has_value && next.is_out_of_place && !is_sentence(next.label) &&
           !is_summary(stream, &next);
}

/* Whether the records from `first` on have too many rows of values to be notes. */
static bool holds_data(const record_stream *stream, size_t first) {
    size_t count = 0;
    for (size_t row = first; row < stream->count; row++) {
        row_view view = view_row(stream, row);
        count += view.cells.values != 0 && view.cells.shape.filled > 1 && !has_key(view.label) &&
                 count_bits(view.cells.values) + LONG_PROSE_WORDS > count_words(view.cells.text) &&
                 !is_summary(stream, &view);
    }
    return count > LONGEST_APPENDIX ||
           (count >= APPENDIX_RATIO && APPENDIX_RATIO * count > stream->rows_given + first);
}

size_t find_footer(const record_stream *stream) {
    size_t first = stream->rows_given == 0;
    size_t row = stream->count;
    for (; row > first; row--) {
        row_view view = view_row(stream, row - 1);
        if (has_shape_of_row(stream, &view) && !is_last_row_of_formulas(stream, row - 1, &view)) {
            break;
        }
    }
    for (; row < stream->count; row++) {
        row_view view = view_row(stream, row);
        if (is_last_row_of_formulas(stream, row, &view) ||
            (starts_footer(stream, row, &view) && !is_among_rows(stream, row, &view))) {
            break;
        }
    }
    return holds_data(stream, row) ? stream->count : row;
}

bool is_appendix(const record_stream *stream, size_t row) {
    size_t length = stream->count - row;
    return length <= LONGEST_APPENDIX && APPENDIX_RATIO * (length - 1) <= stream->rows_given + row;
}
