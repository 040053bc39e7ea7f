#include "io/tables/rows/second_table.h"

#include "io/tables/rows/footer.h"

bool starts_table(const record_stream *stream, size_t row, const row_view *view) {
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

bf_status end_before_table(record_stream *stream, size_t row, bool is_in_footer, bf_error *error) {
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
