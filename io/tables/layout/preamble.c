#include "io/tables/layout/preamble.h"

enum {
    LONGEST_PREAMBLE = 10000, /* in lines */
    FEWEST_TABLE_ROWS = 5,
    /* So many lines of values in succession, unlike the preamble's, are worth a look. */
    RUN_OF_DATA = 3,
    MOST_ATTEMPTS = 8,
    ROWS_PER_MIXED_ROW = 4, /* a table has fewer rows with words in its columns of values */
    LINES_ABOVE_DATA = 8    /* which may hold its header and units */
};

/* Whether the rows start with words, and lack a header or values of one kind under it. */
static bool may_be_preamble(const text_sample *sample, const table_top *top) {
    size_t rows = 0;
    size_t labelled = 0;
    size_t mixed = 0;
    for (size_t i = top->first_row; i < sample->count; i++) {
        const typed_row *row = &sample->rows[i];
        if (row->shape.width == sample->width) {
            rows++;
            labelled += has_bit(row->words, row->shape.first);
            mixed += (row->words & sample->valued) != 0;
        }
    }
    return 2 * labelled > rows && (top->header_line == 0 || sample->valued == 0 || top->is_odd ||
                                   ROWS_PER_MIXED_ROW * mixed > rows);
}

static bool is_data(const text_sample *sample, const typed_row *row) {
    return row->shape.width == sample->width && row->values != 0 &&
           (row->words & sample->valued) == 0;
}

/* Whether most of the rows have values, under a header, in another shape than the preamble's. */
static bool is_other_table(const text_sample *sample, const table_top *top,
                           const text_sample *preamble) {
    size_t rows = 0;
    for (size_t i = top->first_row; i < sample->count; i++) {
        rows += is_data(sample, &sample->rows[i]);
    }
    bool has_other_shape = sample->width != preamble->width || sample->valued != preamble->valued ||
                           sample->syntax.delimiter != preamble->syntax.delimiter;
    return has_other_shape && sample->width > 1 && top->header_line > 0 && !top->is_odd &&
           rows >= FEWEST_TABLE_ROWS && 2 * rows > sample->count - top->first_row;
}

static bool keeps_shape(const text_sample *preamble, text_span line,
                        const read_settings *settings) {
    typed_row row = type_cells(&preamble->syntax, line, settings);
    return is_decoration(line) || is_comment(&preamble->syntax, line) ||
           (row.shape.width == preamble->width && !has_bit(row.values, row.shape.first));
}

/* Whether the line is cut into two or more cells, of which at least half are values. */
static bool could_be_data(dialect syntax, text_span line, const read_settings *settings) {
    for (const char *delimiter = ",;\t| "; *delimiter != '\0'; delimiter++) {
        syntax.delimiter = *delimiter;
        if (span_find(line, *delimiter) != NULL) {
            typed_row row = type_cells(&syntax, line, settings);
            if (row.shape.width > 1 && row.values != 0 &&
                2 * count_bits(row.values) >= count_bits(row.words)) {
                return true;
            }
        }
    }
    return false;
}

void pass_preamble(record_cursor *cursor, const read_settings *settings, text_sample *sample,
                   table_top *top) {
    if (settings->has_skip || settings->header == NO || sample->count == 0 ||
        !may_be_preamble(sample, top) ||
        (top->header_line > 0 && has_expected_name(&sample->syntax, top->header, settings))) {
        return;
    }
    const dialect lines = {.newline = sample->syntax.newline};
    record_cursor recent[LINES_ABOVE_DATA];
    record_cursor rest = *cursor;
    text_sample later;
    text_span line;
    size_t run = 0;
    for (size_t count = 0, attempts = 0; count < LONGEST_PREAMBLE && attempts < MOST_ATTEMPTS;
         count++) {
        recent[count % LINES_ABOVE_DATA] = rest;
        if (!cursor_next(&rest, &lines, &line)) {
            return;
        }
        run = !keeps_shape(sample, line, settings) || sample->width == 1 ? run + 1 : 0;
        run = run > 0 && could_be_data(sample->syntax, line, settings) ? run : 0;
        if (run != RUN_OF_DATA || count < LINES_ABOVE_DATA) {
            continue;
        }
        record_cursor start = recent[(count + 1) % LINES_ABOVE_DATA];
        detect_dialect(&start, sample->syntax, settings, &later);
        table_top found = find_top(&later, settings);
        attempts++;
        if (is_other_table(&later, &found, sample)) {
            found.titles = found.header_line - 1 - cursor->lines_passed;
            *cursor = start;
            *sample = later;
            *top = found;
            return;
        }
    }
}

size_t count_lines_before_run(const text_sample *sample, const table_top *top) {
    size_t longest = 0;
    size_t start = 0;
    for (size_t i = top->first_row, length = 0; i < sample->count; i++) {
        length = is_data(sample, &sample->rows[i]) ? length + 1 : 0;
        start = length > longest ? i + 1 - length : start;
        longest = bf_max(longest, length);
    }
    size_t unlike = 0;
    for (size_t i = top->first_row; i < start; i++) {
        const typed_row *row = &sample->rows[i];
        unlike += row->shape.width != sample->width
                      ? row->values == 0 || (row->words & sample->valued) != 0
                      : has_bit(row->words & sample->valued, row->shape.first);
        /* Words for no value repeat. */
        if (i > top->first_row && row->shape.width == sample->width && !is_data(sample, row) &&
            span_equals(label_of(&sample->syntax, row), label_of(&sample->syntax, row - 1))) {
            return 0;
        }
    }
    bool is_preamble =
        unlike >= RUN_OF_DATA && 2 * unlike > start - top->first_row && longest >= RUN_OF_DATA;
    return is_preamble ? sample->rows[start].line - 1 : 0;
}

size_t find_table_in_titles(const text_sample *sample, const table_top *top) {
    size_t length = 0;
    for (size_t i = 1; i < sample->count && sample->rows[i].line < top->header_line; i++) {
        const typed_row *row = &sample->rows[i];
        bool goes_on = row->shape.width > 1 && row->shape.width == row[-1].shape.width &&
                       2 * count_bits(row->values) > count_bits(row->words) + 1;
        length = goes_on ? length + 1 : 0;
        if (length == RUN_OF_DATA) {
            return sample->rows[i - length].line;
        }
    }
    return 0;
}
