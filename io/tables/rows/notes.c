#include "io/tables/rows/notes.h"

#include "common/calendar.h"
#include "io/tables/cells/number_text.h"
#include "io/tables/rows/summary_label.h"
#include "io/tables/rows/typed_row.h"

enum {
    PROSE_WORDS = 3,      /* fewer may be a level, or a word for no value */
    LONG_PROSE_WORDS = 6, /* more than a name has */
    /* A block under the table is a mere appendix if it is this short, and so many times shorter. */
    LONGEST_APPENDIX = 24,
    APPENDIX_RATIO = 3,
    /* A row of the wrong width is an error, so after some there is no use in sifting the rest. */
    MOST_MISFITS = 24
};

/* A record of the batch, and how it compares with the table's rows. */
typedef struct {
    typed_row cells;
    text_span label;
    bool has_word_first;
    bool is_out_of_place; /* that word is in a column of values */
    bool fits;            /* it has as many cells as a row */
    bool has_value;       /* in a column of values */
} row_view;

static row_view view_row(const record_stream *stream, size_t row) {
    const row_pattern *pattern = &stream->pattern;
    row_view view = {.cells = type_cells(&stream->syntax, stream->records[row], stream->settings)};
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

static size_t count_words(text_span text) {
    size_t count = 0;
    while (span_length(span_take_word(&text)) > 0) {
        count++;
    }
    return count;
}

static bool is_sentence(text_span text) {
    return span_find(text, ' ') != NULL || (text.start < text.end && text.end[-1] == ':');
}

static bool has_key(text_span text) {
    const char *colon = span_find(text, ':');
    return colon != NULL && colon > text.start && is_word_letter(colon[-1]) &&
           (colon + 1 == text.end || colon[1] == ' ');
}

static bool is_prose(text_span text) {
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

/* Whether the record is a note, wherever it stands. */
static bool is_note(const record_stream *stream, const row_view *view) {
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

static bool is_new_label(const record_stream *stream, size_t row, const row_view *view) {
    return view->is_out_of_place ||
           records_count_above(stream, row, view->cells.shape.first, view->label) == 0;
}

/* Whether it has a label and nothing else, so that a fit loses nothing without it. */
static bool is_label_alone(const record_stream *stream, const row_view *view) {
    return view->cells.shape.filled == 1 && view->cells.words != 0 && stream->pattern.valued != 0 &&
           !reads_points(stream->settings);
}

/* Whether it is a row, if perhaps one with a faulty cell. */
static bool has_shape_of_row(const record_stream *stream, const row_view *view) {
    bool is_wordy =
        count_bits(view->cells.words & stream->pattern.valued) > count_bits(view->cells.values);
    if (!view->fits || view->cells.shape.filled == 0 ||
        (stream->syntax.delimiter == ' ' && is_wordy && view->has_word_first)) {
        return false;
    }
    if (view->has_value) {
        return !view->is_out_of_place || bf_is_digit(*view->label.start);
    }
    return (view->cells.words & stream->pattern.valued) == 0 && !is_note(stream, view) &&
           !is_label_alone(stream, view);
}

static bool is_summary(const record_stream *stream, const row_view *view) {
    return view->is_out_of_place && stream->settings->totals != NO &&
           (view->has_value || !is_prose(view->label)) &&
           read_summary_label(view->label).kind != NO_SUMMARY;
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

/* The first of the records that end the file and are no part of the table. */
static size_t find_footer(const record_stream *stream) {
    size_t first = stream->rows_given == 0;
    size_t row = stream->count;
    for (; row > first; row--) {
        row_view view = view_row(stream, row - 1);
        if (has_shape_of_row(stream, &view)) {
            break;
        }
    }
    for (; row < stream->count; row++) {
        row_view view = view_row(stream, row);
        if (starts_footer(stream, row, &view)) {
            break;
        }
    }
    return holds_data(stream, row) ? stream->count : row;
}

/* A quick test, which nearly all rows of a clean file pass. */
static bool is_plainly_a_row(const record_stream *stream, text_span record, bool is_after_row) {
    const row_pattern *pattern = &stream->pattern;
    char delimiter = stream->syntax.delimiter;
    while (record.start < record.end && (record.end[-1] == delimiter || record.end[-1] == '"')) {
        record.end--;
    }
    while (record.start < record.end && (*record.start == delimiter || *record.start == '"')) {
        record.start++;
    }
    if (record.start == record.end) {
        return true;
    }
    bool starts_with_digit = bf_is_digit(*record.start) || *record.start == '-';
    bool ends_with_digit = bf_is_digit(record.end[-1]);
    bool starts_with_na = span_length(record) > 2 && memcmp(record.start, "NA", 2) == 0 &&
                          record.start[2] == delimiter;
    if ((starts_with_digit || starts_with_na) && ends_with_digit) {
        return true;
    }
    if ((pattern->starts_with_digits && !starts_with_digit &&
         (unsigned char)*record.start > STORED_UNCALCULATED) ||
        span_find(record, delimiter) == NULL) {
        return false;
    }
    bool may_have_remark = !has_bit(pattern->worded, pattern->extent - 1);
    return ends_with_digit ||
           (is_after_row &&
            (!may_have_remark ||
             (delimiter != ' ' && span_count(record, delimiter) < pattern->extent)));
}

/* Cuts off words that follow a whole row whose last cell is a value. Returns whether it had any. */
static bool cut_remark(const record_stream *stream, const row_view *view, text_span *record) {
    size_t extent = stream->pattern.extent;
    const typed_row *cells = &view->cells;
    if (extent >= TYPED_CELLS || cells->shape.extent <= extent ||
        has_bit(stream->pattern.worded | cells->words, extent - 1) || !view->has_value ||
        (cells->words & stream->pattern.valued) != 0 || cells->values >> extent != 0 ||
        cells->words >> extent == 0) {
        return false;
    }
    const char *start = nth_cell(&stream->syntax, *record, extent - 1).next;
    text_span remark = span_trimmed((text_span){start, record->end});
    if (remark.start == remark.end || bf_is_digit(*remark.start) || is_known_unit(remark) ||
        is_word_for_size(remark)) {
        return false;
    }
    record->end = start - 1;
    return true;
}

/* Whether the record is a row of names with rows of values under it. */
static bool starts_table(const record_stream *stream, size_t row, const row_view *view) {
    const typed_row *names = &view->cells;
    size_t wanted = view->fits ? 1 : 2;
    if (names->shape.filled < 2 || names->values != 0 || row + wanted >= stream->count ||
        (view->fits && (names->words & stream->pattern.valued) == 0) || is_prose(view->label) ||
        !has_distinct_cells(&stream->syntax, names)) {
        return false;
    }
    size_t end = bf_min(stream->count, row + MOST_HEAD_ROWS + wanted);
    for (size_t below = row + 1, found = 0; found < wanted; below++) {
        if (below == end) {
            return false;
        }
        typed_row next = type_cells(&stream->syntax, stream->records[below], stream->settings);
        bool has_values = (next.values & names->words) != 0;
        if (next.shape.width != names->shape.width || (!has_values && found > 0)) {
            return false;
        }
        found += has_values;
    }
    return !view->fits || (is_new_label(stream, row, view) &&
                           !(stream->syntax.delimiter == ' ' && is_note(stream, view)));
}

static bool is_appendix(const record_stream *stream, size_t row) {
    size_t length = stream->count - row;
    return length <= LONGEST_APPENDIX && APPENDIX_RATIO * (length - 1) <= stream->rows_given + row;
}

/* Ends the table above the row, if it is clear that this table is the one that is meant. Pairs of
 * a word and a value may be mere settings, above the real table. */
static bf_status end_before_table(record_stream *stream, size_t row, bool is_in_footer,
                                  bf_error *error) {
    const row_pattern *pattern = &stream->pattern;
    bool may_be_settings =
        pattern->head[0] == NULL || (pattern->extent == 2 && !has_bit(pattern->valued, 0));
    size_t line = stream->lines[row];
    if (!stream->settings->has_skip &&
        (!is_in_footer || may_be_settings || !is_appendix(stream, row))) {
        return BF_FAIL(error, BF_ERROR_DATA,
                       "line %zu starts a second table; --skip %zu reads that one, and --skip %zu "
                       "the first alone",
                       line, line - 1, pattern->lines_above);
    }
    note_line(&stream->noted[LINES_OF_OTHER_TABLE], line);
    stream->is_past_table = true;
    return BF_OK;
}

/* Whether the table goes on below a note. After "Calibration:" it may not; nor need a few last rows
 * with new labels, such as "Rows,30", belong to it. */
static bool table_goes_on(const record_stream *stream, size_t row, const row_view *note,
                          bool is_last) {
    if (note->label.end[-1] == ':' && note->cells.shape.filled == 1) {
        return false;
    }
    if (!is_last || has_bit(stream->pattern.valued, stream->pattern.margin) ||
        stream->count - row > LONGEST_APPENDIX) {
        return true;
    }
    for (size_t below = row + 1; below < stream->count; below++) {
        row_view view = view_row(stream, below);
        if (view.has_value && (!is_new_label(stream, below, &view) ||
                               read_summary_label(view.label).kind != NO_SUMMARY)) {
            return true;
        }
    }
    return !is_appendix(stream, row);
}

/* Returns the kind of line as which a record is passed over, or LINE_KIND_COUNT to keep it. */
static line_kind judge_row(record_stream *stream, size_t row, const row_view *view, bool is_last) {
    if (cut_remark(stream, view, &stream->records[row])) {
        note_line(&stream->noted[LINES_WITH_REMARKS], stream->lines[row]);
        return LINE_KIND_COUNT;
    }
    bool may_be_header =
        row == 0 && stream->rows_given == 0 && view->fits && view->cells.shape.filled > 1;
    bool is_dropped = !may_be_header && is_note(stream, view) && is_new_label(stream, row, view) &&
                      table_goes_on(stream, row, view, is_last);
    return is_dropped ? LINES_OF_NOTES : LINE_KIND_COUNT;
}

bf_status drop_notes(record_stream *stream, bool is_last, bf_error *error) {
    size_t footer = is_last ? find_footer(stream) : stream->count;
    size_t first_dropped = stream->count;
    size_t latest_dropped = SIZE_MAX - 1;
    size_t misfits = 0;
    stream->has_odd_rows = false;
    for (size_t row = 0; row < stream->count && misfits < MOST_MISFITS; row++) {
        bool is_after_note = latest_dropped + 1 == row;
        bool is_after_row = row == 0 || (stream->lines[row] == stream->lines[row - 1] + 1 &&
                                         !is_after_note && !stream->settings->keeps_empty_rows);
        if (row < footer && is_plainly_a_row(stream, stream->records[row], is_after_row)) {
            continue;
        }
        row_view view = view_row(stream, row);
        stream->has_odd_rows |= view.is_out_of_place;
        if ((is_after_note || records_follow_gap(stream, row)) &&
            starts_table(stream, row, &view)) {
            BF_TRY(end_before_table(stream, row, row >= footer, error));
            stream->count = row;
            break;
        }
        line_kind kind = is_summary(stream, &view) ? LINE_KIND_COUNT /* left to drop_totals */
                         : row < footer            ? judge_row(stream, row, &view, is_last)
                                                   : LINES_UNDER_TABLE;
        if (kind != LINE_KIND_COUNT) {
            stream->fates[row] = ROW_DROPPED;
            if (view.cells.shape.filled > 0) {
                note_line(&stream->noted[kind], stream->lines[row]);
            }
            first_dropped = bf_min(first_dropped, row);
            latest_dropped = row;
        } else if (!view.fits && !is_summary(stream, &view)) {
            misfits += records_check_width(stream, row, NULL) != BF_OK;
        }
    }
    records_close_gaps(stream, first_dropped);
    return BF_OK;
}
