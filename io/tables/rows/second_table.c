#include "io/tables/rows/second_table.h"

#include "io/tables/rows/footer.h"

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

/* Whether it says that the same table goes on, as "Page 2 of 5" does. */
static bool is_page_mark(text_span text) {
    bool found = false;
    for (text_span word; span_length(word = span_take_word(&text)) > 0;) {
        found |= span_is_among(word, "page|seite|continued|cont", true);
    }
    return found;
}

/* The line of a repeat of the header between this record and the next, or 0. */
static size_t find_repeat_below(const record_stream *stream, size_t row) {
    if (stream->pattern.head[0] == NULL || row + 1 == stream->count) {
        return 0;
    }
    record_cursor between = {.rest = {stream->records[row].start, stream->records[row + 1].start},
                             .lines_passed = stream->lines[row] - 1};
    for (text_span record; cursor_next(&between, &stream->syntax, &record);) {
        if (span_equals(record, span_of(stream->pattern.head[0]))) {
            return between.lines_passed;
        }
    }
    return 0;
}

/* The same header under a title of its own, such as "Standard errors", starts another table too. */
size_t find_other_header(const record_stream *stream, size_t row, const row_view *view,
                         bool is_after_note) {
    if ((is_after_note || records_follow_gap(stream, row)) && starts_table(stream, row, view)) {
        return stream->lines[row];
    }
    bool is_title = is_note(stream, view) && !is_page_mark(view->cells.text);
    return is_title ? find_repeat_below(stream, row) : 0;
}

bf_status end_before_table(record_stream *stream, size_t row, size_t line, bool is_in_footer,
                           bf_error *error) {
    const row_pattern *pattern = &stream->pattern;
    bool may_be_settings =
        pattern->head[0] == NULL || (pattern->extent == 2 && !has_bit(pattern->valued, 0));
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
