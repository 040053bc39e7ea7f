#include "io/tables/layout/sample.h"

#include "common/names.h"

enum {
    MOST_BYTES = 1 << 18,
    FEWEST_ROWS = 8,
    WEIGHT_OF_FULL_ROW = 4, /* of values, beyond the 1 that any row has in the vote on the width */
    WORDS_PER_VALUE = 3     /* at which a column no longer counts as one of values */
};

/* Rows with values count for more than titles, and of equals the later wins. */
static size_t commonest_width(const text_sample *sample) {
    size_t best = 1;
    size_t best_weight = 0;
    for (size_t i = 0; i < sample->count; i++) {
        size_t width = sample->rows[i].shape.width;
        size_t weight = 0;
        for (size_t k = 0; width > 1 && width != best && k < sample->count; k++) {
            const typed_row *row = &sample->rows[k];
            weight += row->shape.width == width ? 1 + count_bits(row->values) * WEIGHT_OF_FULL_ROW /
                                                          bf_min(width, TYPED_CELLS)
                                                : 0;
        }
        if (weight > 0 && weight >= best_weight) {
            best = width;
            best_weight = weight;
        }
    }
    return best;
}

/* Judged by the later rows, which are least likely to be titles. Limits such as <5 count as words
 * only in a column that has other words. */
static uint64_t valued_columns(const text_sample *sample) {
    int lead[TYPED_CELLS] = {0};
    uint64_t with_values = 0;
    uint64_t with_words = 0;
    size_t usual = 0;
    for (size_t i = 0; i < sample->count; i++) {
        usual += sample->rows[i].shape.width == sample->width;
    }
    size_t wanted = (usual + 1) / 2 + (usual > 2);
    for (size_t i = sample->count; i-- > 0 && wanted > 0;) {
        const typed_row *row = &sample->rows[i];
        for (size_t j = 0; row->shape.width == sample->width && j < TYPED_CELLS; j++) {
            lead[j] += WORDS_PER_VALUE * (int)(row->values >> j & 1) - (int)(row->words >> j & 1);
        }
        if (row->shape.width == sample->width) {
            with_values |= row->values;
            with_words |= row->words & ~row->limits;
            wanted--;
        }
    }
    uint64_t valued = with_values & ~with_words;
    for (size_t j = 0; j < TYPED_CELLS; j++) {
        valued |= (uint64_t)(lead[j] > 0) << j;
    }
    return valued;
}

/* Dates such as Q1 2020 name the columns of numbers in a wide table, so there they count as words.
 */
static void take_dates_for_names(text_sample *sample) {
    uint64_t numbered = sample->valued;
    for (size_t i = sample->count; i-- > 0;) {
        typed_row *row = &sample->rows[i];
        uint64_t names = row->dates & numbered;
        if (count_bits(names) >= 2 && names == (row->values & sample->valued) &&
            i + 2 < sample->count) {
            row->values &= ~names;
            row->words |= names;
        } else {
            numbered &= ~row->dates;
        }
    }
}

/* Whether a row's limits could be names, as in "town,<18,>=18": it has no value, no row above it is
 * as full, and none below has a limit in those columns. */
static bool may_have_limits_as_names(const text_sample *sample, const typed_row *own) {
    bool may_name = (own->values & sample->valued) == 0;
    for (const typed_row *row = sample->rows; may_name && row < sample->rows + sample->count;
         row++) {
        may_name = row < own ? row->shape.width != own->shape.width ||
                                   row->shape.filled < own->shape.filled
                             : row == own || (row->limits & own->limits & sample->valued) == 0;
    }
    return may_name;
}

static void settle_limits(text_sample *sample) {
    for (size_t i = 0; i < sample->count; i++) {
        typed_row *row = &sample->rows[i];
        if (row->limits != 0 && !may_have_limits_as_names(sample, row)) {
            take_limits_for_values(row, sample->valued);
        }
    }
}

void take_sample(record_cursor cursor, dialect syntax, const read_settings *settings,
                 text_sample *sample) {
    text_span record;
    row_comments comments = {0};
    size_t bytes = 0;
    sample->syntax = syntax;
    sample->count = 0;
    for (size_t line = cursor.lines_passed + 1;
         sample->count < SAMPLE_ROWS && (bytes < MOST_BYTES || sample->count < FEWEST_ROWS) &&
         cursor_next(&cursor, &syntax, &record);
         line = cursor.lines_passed + 1) {
        if (is_comment(&syntax, record)) {
            comments = (row_comments){
                record, line, comments.line + 1 == line ? comments.nearest : (text_span){0}};
        } else if (!is_decoration(record)) {
            typed_row *row = &sample->rows[sample->count];
            *row = type_cells(&syntax, record, settings);
            row->line = line;
            row->last_line = cursor.lines_passed;
            sample->comments[sample->count] = comments;
            sample->count += row->shape.filled > 0;
            comments = (row_comments){0};
            bytes += span_length(record);
        }
    }
    sample->width = commonest_width(sample);
    for (size_t i = 0; settings->has_short_rows && i < sample->count; i++) {
        sample->width = bf_max(sample->width, sample->rows[i].shape.width);
    }
    for (size_t i = 0; settings->has_short_rows && i < sample->count; i++) {
        record_shape *shape = &sample->rows[i].shape;
        shape->width = shape->width > 1 ? sample->width : shape->width;
    }
    sample->valued = valued_columns(sample);
    settle_limits(sample);
    take_dates_for_names(sample);
}

size_t count_expected_names(const dialect *syntax, text_span record,
                            const read_settings *settings) {
    const text_list *expected = &settings->expected_names;
    const text_list *parts = &settings->date_parts;
    const char *start = record.start;
    size_t count = 0;
    for (size_t j = 0; j < TYPED_CELLS && start != NULL; j++) {
        csv_cell cell = cell_at(syntax, start, record.end);
        char name[LONGEST_NAME + 1];
        start = cell.next;
        /* A number may be a position, and a row of data. */
        count += span_length(cell.text) <= LONGEST_NAME && cell_copy(cell, name) > 0 &&
                 (bf_match_name(expected->items, expected->count, name).index != SIZE_MAX ||
                  bf_match_name(parts->items, parts->count, name).index != SIZE_MAX) &&
                 kind_of_cell(cell, settings) != CELL_NUMBER;
    }
    return count;
}
