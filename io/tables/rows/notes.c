#include "io/tables/rows/notes.h"

#include "common/calendar.h"
#include "io/tables/cells/number_text.h"
#include "io/tables/rows/footer.h"
#include "io/tables/rows/second_table.h"
#include "io/tables/rows/summary_label.h"

enum {
    /* A row of the wrong width is an error, so after some there is no use in sifting the rest. */
    MOST_MISFITS = 24
};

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
    bool ends_with_values =
        has_bit(stream->pattern.valued, extent - 1) || stream->syntax.delimiter == ' ';
    if (!ends_with_values || extent >= TYPED_CELLS || cells->shape.extent <= extent ||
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
        size_t header_line = find_other_header(stream, row, &view, is_after_note);
        if (header_line > 0) {
            BF_TRY(end_before_table(stream, row, header_line, row >= footer, error));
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
