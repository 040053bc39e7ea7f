#include "io/tables/layout/header.h"

#include "io/tables/cells/number_text.h"
#include "io/tables/layout/head_rows.h"
#include "io/tables/rows/records.h"

#include <math.h>

#define NONE SIZE_MAX

enum {
    /* A block with names of its own is a note on the table below if it has at most so many rows, */
    MOST_ROWS_IN_NOTE = 2,
    /* and that table has so many times more. */
    TABLE_TO_NOTE = 3,
    /* Names of columns that are years lie in this range, and at most a decade apart. */
    EARLIEST_YEAR = 1800,
    LATEST_YEAR = 2200,
    LONGEST_STEP = 10,
    FEWEST_ROWS_BELOW = 4,       /* from which a row of numbers can be said to stand apart */
    FEWEST_NUMBERED_COLUMNS = 3, /* since "1,2" starts many a table */
    MANY_NAMES = 3               /* more words in columns of values than a faulty row has */
};

typedef struct {
    const text_sample *sample;
    const read_settings *settings;
    /* Of the last row that has the usual width and a value, or else of the last row. */
    record_shape last;
} header_search;

static record_shape shape_of_last_row(const text_sample *sample) {
    for (size_t i = sample->count; i-- > 0;) {
        if (sample->rows[i].shape.width == sample->width && sample->rows[i].values != 0) {
            return sample->rows[i].shape;
        }
    }
    return sample->rows[sample->count - 1].shape;
}

static bool fits(const header_search *search, const typed_row *row) {
    size_t width = search->sample->width;
    return row->shape.width == width || row->shape.extent == width ||
           (row->shape.width + 1 == width && row->shape.width == row->shape.extent &&
            search->last.extent < width);
}

/* One cell, at the left. */
static bool is_title(const header_search *search, const typed_row *row) {
    const text_sample *sample = search->sample;
    record_shape last = search->last;
    return sample->width > 1 && row->shape.filled == 1 && row->words != 0 &&
           (row->shape.width == 1 || (last.filled > 1 && row->shape.first <= last.first));
}

static bool is_data(const header_search *search, const typed_row *row) {
    return fits(search, row) && (row->values & search->sample->valued) != 0 &&
           (row->words & search->sample->valued) == 0;
}

static bool is_all_words(const header_search *search, const typed_row *row) {
    return fits(search, row) && !is_title(search, row) && row->words != 0 &&
           (row->values & search->sample->valued) == 0;
}

/* Whether it could be the header, and `below` something else. */
static bool could_head(const header_search *search, const typed_row *row, const typed_row *below) {
    text_span first = nth_cell(&search->sample->syntax, row->text, row->shape.first).text;
    return is_all_words(search, row) && row->last_line + 1 == below->line &&
           row->shape.filled + (row->shape.first > 0) >= below->shape.filled &&
           first.end[-1] != ':' &&
           !(has_distinct_cells(&search->sample->syntax, below) &&
             (is_setting(search->sample, row) ||
              !has_distinct_cells(&search->sample->syntax, row)));
}

/* Whether it names columns as "2019,2020,2021" does, after any names in words. */
static bool is_run_of_years(const header_search *search, const typed_row *row) {
    size_t count = 0;
    double earlier = NAN;
    double step = NAN;
    for (const char *start = row->text.start; start != NULL;) {
        csv_cell cell = cell_at(&search->sample->syntax, start, row->text.end);
        double year = 0;
        start = cell.next;
        if (span_is_number(cell.text, &year)) {
            step = count == 1 ? year - earlier : step;
            if (span_length(cell.text) != 4 || year < EARLIEST_YEAR || year > LATEST_YEAR ||
                (count > 0 && (year - earlier != step || step < 1 || step > LONGEST_STEP))) {
                return false;
            }
            earlier = year;
            count++;
        }
    }
    return count >= 2;
}

/* Whether the cell is unlike all those below it: whole among fractions, or far out of their range.
 */
static bool stands_apart(const text_sample *sample, size_t row, size_t column, double value,
                         bool is_counted) {
    double least = INFINITY;
    double most = -INFINITY;
    bool are_fractions = is_counted;
    for (size_t i = row + 1; i < sample->count; i++) {
        double below = NAN;
        if (span_is_number(nth_cell(&sample->syntax, sample->rows[i].text, column).text, &below)) {
            are_fractions &= below != floor(below);
            least = fmin(least, below);
            most = fmax(most, below);
        }
    }
    return least < most && (are_fractions || value < 2 * least - most || value > 2 * most - least);
}

/* As pandas names columns 0,1,2, or a spectrum has 400,410,420. */
static bool is_numbered_header(const header_search *search, size_t row) {
    const text_sample *sample = search->sample;
    size_t count = 0;
    double earlier = -1;
    for (size_t j = 0; j < bf_min(sample->width, TYPED_CELLS); j++) {
        double value = 0;
        if (span_is_number(nth_cell(&sample->syntax, sample->rows[row].text, j).text, &value)) {
            if (value <= earlier || value != floor(value) ||
                !stands_apart(sample, row, j, value, value == (double)count)) {
                return false;
            }
            earlier = value;
            count++;
        }
    }
    return count >= 2 && row + FEWEST_ROWS_BELOW < sample->count;
}

/* With no row of words above the data: the first of the rows there that have some words. */
static size_t find_odd_header(const header_search *search, size_t data) {
    const typed_row *rows = search->sample->rows;
    size_t found = NONE;
    for (size_t i = data; i-- > 0 && !is_title(search, &rows[i]);) {
        bool is_next_to_it =
            found == NONE || (fits(search, &rows[i]) && fits(search, &rows[found]) &&
                              rows[i].last_line + 1 == rows[found].line);
        bool is_data_row = rows[i].values != 0 && has_code_for_no_value(search->sample, &rows[i]);
        found = rows[i].words != 0 && is_next_to_it && !is_data_row ? i : found;
    }
    if ((found != NONE && fits(search, &rows[found])) || data + 1 == search->sample->count) {
        return found;
    }
    bool has_years =
        is_run_of_years(search, &rows[data]) && !is_run_of_years(search, &rows[data + 1]);
    return has_years || (found == NONE && is_numbered_header(search, data)) ? data : found;
}

/* The row above the data that has the most names which a flag or a model expects. */
static size_t find_expected_header(const header_search *search, size_t data) {
    const text_sample *sample = search->sample;
    size_t best = NONE;
    size_t most = 0;
    for (size_t i = data; i-- > 0 && !is_data(search, &sample->rows[i]);) {
        const typed_row *row = &sample->rows[i];
        size_t count = fits(search, row) && (row->values & sample->valued) == 0
                           ? count_expected_names(&sample->syntax, row->text, search->settings)
                           : 0;
        bool names_first_column =
            row->shape.filled == 1 && sample->width > 1 && i > 0 && is_label_row(sample, i - 1);
        if (count > most && !names_first_column) {
            best = i;
            most = count;
        }
    }
    return best;
}

/* Whether it lacks the signs that only units have. */
static bool has_only_plain_words(const typed_row *row) {
    return !has_sign_of_unit(row->text) && span_find(row->text, '(') == NULL &&
           span_find(row->text, '[') == NULL;
}

static bool stands_over_units(const header_search *search, size_t row) {
    const text_sample *sample = search->sample;
    const typed_row *own = &sample->rows[row];
    /* A few headings over groups of names such as "date" and "count". */
    bool has_groups = 2 * own->shape.filled <= own[1].shape.filled && fits(search, own) &&
                      has_only_plain_words(own + 1) && has_distinct_cells(&sample->syntax, own + 1);
    return is_units_row(sample, own + 1) && !is_title(search, own) && own->words != 0 &&
           (own->values & sample->valued) == 0 && own->last_line + 1 == own[1].line && !has_groups;
}

static size_t find_header(const header_search *search, size_t data) {
    const text_sample *sample = search->sample;
    const typed_row *rows = sample->rows;
    size_t lowest = data;
    size_t expected = find_expected_header(search, data);
    while (lowest-- > 0 && !is_all_words(search, &rows[lowest])) {
    }
    if (expected != NONE || lowest == NONE) {
        return expected != NONE ? expected : find_odd_header(search, data);
    }
    size_t header = lowest;
    while (header > 0 &&
           (sample->width > 1 && could_head(search, &rows[header - 1], &rows[header]))) {
        header--;
    }
    /* Names such as "year,mm" look like units too, but do not follow a line of another width. */
    if (header > 0 && stands_over_units(search, header - 1) &&
        !is_setting(sample, &rows[header - 1]) &&
        (fits(search, &rows[header - 1]) || !has_distinct_cells(&sample->syntax, &rows[header]) ||
         !has_only_plain_words(&rows[header]))) {
        return header - 1;
    }
    for (size_t row = header; row < lowest; row++) {
        if (stands_over_units(search, row) && has_distinct_cells(&sample->syntax, &rows[row])) {
            return row;
        }
    }
    return header;
}

static size_t first_data_row(const header_search *search, size_t row) {
    while (row < search->sample->count && !is_data(search, &search->sample->rows[row])) {
        row++;
    }
    return row;
}

/* Whether the row has names for a table of its own, and is no faulty row of the one above. */
static bool heads_new_table(const header_search *search, size_t row, size_t rows_above) {
    const text_sample *sample = search->sample;
    const typed_row *own = &sample->rows[row];
    bool is_apart = own[-1].last_line + 1 < own->line || !fits(search, &own[-1]) ||
                    is_title(search, &own[-1]) ||
                    (rows_above == 1 && count_bits(own->words & sample->valued) >= MANY_NAMES);
    for (size_t above = 0; is_apart && above < row; above++) {
        is_apart = !span_equals(own->text, sample->rows[above].text);
    }
    return is_apart && is_all_words(search, own) && has_words_for_values(sample, own) &&
           own->shape.filled > 1 && has_distinct_cells(&sample->syntax, own);
}

/* Finds where the long run of rows starts. Above it may lie settings such as "Gain,5", or a note in
 * the shape of a small table. */
static size_t find_long_run(const header_search *search, size_t data) {
    const text_sample *sample = search->sample;
    size_t above = 0;
    for (size_t row = data; row < sample->count; row++) {
        if (above > 0 && heads_new_table(search, row, above)) {
            size_t below = 0;
            for (size_t later = row; later < sample->count; later++) {
                below += is_data(search, &sample->rows[later]);
            }
            size_t header = find_header(search, data);
            bool are_settings = header == NONE && sample->rows[data].words != 0;
            bool is_wanted =
                header != NONE &&
                has_expected_name(&sample->syntax, sample->rows[header].text, search->settings) &&
                !has_expected_name(&sample->syntax, sample->rows[row].text, search->settings);
            if (is_wanted || below < TABLE_TO_NOTE * (are_settings ? 1 : above) ||
                (above > MOST_ROWS_IN_NOTE && !are_settings)) {
                break;
            }
            data = first_data_row(search, row);
            above = 0;
        }
        above += is_data(search, &sample->rows[row]);
    }
    return data;
}

/* In a table of words alone, the first row that fits. */
static size_t first_fitting_row(const header_search *search) {
    for (size_t i = 0; i < search->sample->count; i++) {
        const typed_row *row = &search->sample->rows[i];
        if (!is_title(search, row)) {
            return i;
        }
    }
    return 0;
}

/* As "# x y" above rows of two numbers. A lone "#" may instead name the first column. */
static bool read_commented_names(const header_search *search, text_span comment, typed_row *row) {
    const text_sample *sample = search->sample;
    text_span text = span_trimmed(comment);
    for (int attempt = 0; attempt < 2 && text.start < text.end; attempt++) {
        text_span names = attempt == 0 ? span_trimmed((text_span){text.start + 1, text.end}) : text;
        *row = type_cells(&sample->syntax, names, search->settings);
        bool is_lone_mark = attempt == 0 && row->shape.first > 0;
        bool is_name =
            sample->width > 1 || has_expected_name(&sample->syntax, names, search->settings);
        if (row->shape.width == sample->width && row->values == 0 && row->words != 0 && is_name &&
            !is_lone_mark &&
            (attempt == 0 || sample->syntax.delimiter != ' ' ||
             !is_one_of(text.start[span_length(text) > 1], " \t"))) {
            return true;
        }
    }
    return false;
}

/* In "# of rooms,price" the mark belongs to the first name, as it does wherever a flag says so. */
static bool is_mark_in_name(const header_search *search, text_span comment) {
    const dialect *syntax = &search->sample->syntax;
    csv_cell cell = cell_at(syntax, comment.start, comment.end);
    char name[LONGEST_NAME + 1];
    if (span_length(cell.text) > LONGEST_NAME || cell_copy(cell, name) < 2) {
        return false;
    }
    return settings_mention(search->settings, name) ||
           (strncmp(name, "# of ", strlen("# of ")) == 0 &&
            !settings_mention(search->settings, name + 1));
}

static void use_commented_header(const header_search *search, table_top *top) {
    const row_comments *comments = &search->sample->comments[top->first_row];
    typed_row names;
    typed_row above;
    if (!read_commented_names(search, comments->nearest, &names)) {
        return;
    }
    bool has_units = is_units_row(search->sample, &names) &&
                     read_commented_names(search, comments->earlier, &above);
    text_span whole = span_trimmed(has_units ? comments->earlier : comments->nearest);
    top->header = is_mark_in_name(search, whole) ? whole : has_units ? above.text : names.text;
    top->header_line = comments->line - has_units;
}

/* Returns the header's row, or NONE. Sets the first row of a table that has none. */
static size_t choose_header(const header_search *search, table_top *top) {
    const text_sample *sample = search->sample;
    const read_settings *settings = search->settings;
    size_t first = settings->has_skip ? 0 : first_fitting_row(search);
    size_t earliest = first_data_row(search, 0);
    size_t data = settings->has_skip ? earliest : find_long_run(search, earliest);
    size_t header = data < sample->count ? find_header(search, data) : first;
    top->first_row = settings->header == NO ? first : data;
    if (settings->header == NO) {
        return NONE;
    }
    if (data > earliest && find_header(search, earliest) != NONE) {
        top->other_table_line = sample->rows[find_header(search, earliest)].line;
    }
    if (header == NONE && settings->header == DETECT) {
        /* Rows that are broken or all missing are data too. */
        while (top->first_row > 0 &&
               (settings->has_skip || !is_title(search, &sample->rows[top->first_row - 1]))) {
            top->first_row--;
        }
        return NONE;
    }
    return header == NONE || settings->has_skip ? first : header;
}

/* Whether the row numbers the columns 1,2,3, as offices do under their names. */
static bool counts_columns(const header_search *search, size_t row) {
    const text_sample *sample = search->sample;
    const typed_row *own = &sample->rows[row];
    size_t count = 0;
    size_t unlike = 0;
    for (size_t j = 0; j < bf_min(sample->width, TYPED_CELLS); j++) {
        double value = 0;
        if (span_is_number(nth_cell(&sample->syntax, own->text, j).text, &value)) {
            if (value != (double)++count) {
                return false;
            }
            unlike += stands_apart(sample, row, j, value, false);
        }
    }
    return count >= FEWEST_NUMBERED_COLUMNS && 2 * unlike > count &&
           row + FEWEST_ROWS_BELOW < sample->count;
}

/* Passes a row of units or labels, and then any more rows that have words in place of values. */
static void pass_head_rows(const header_search *search, bool has_header, table_top *top) {
    const text_sample *sample = search->sample;
    const read_settings *settings = search->settings;
    size_t row = top->first_row;
    if (row + (top->header_line == 0) >= sample->count || settings->units == NO) {
        return;
    }
    bool is_units =
        settings->units == YES || (has_header && is_units_row(sample, &sample->rows[row]));
    top->has_label_row = !is_units && has_header &&
                         (is_label_row(sample, row) || counts_columns(search, row) ||
                          has_bracketed_headings(sample, &sample->rows[row]));
    if (!is_units && !top->has_label_row) {
        return;
    }
    top->units_line = sample->rows[row++].line;
    /* A row that has a label as the data's rows do is data, unless it is clearly units. */
    while (row + 1 < sample->count && row + 1 - top->first_row < MOST_HEAD_ROWS &&
           sample->width > 1 && has_words_for_values(sample, &sample->rows[row]) &&
           (has_bit(sample->valued, sample->rows[row].shape.first) ||
            is_units_row(sample, &sample->rows[row]))) {
        row++;
    }
    top->head_rows = row - top->first_row;
    top->first_row = row;
    const typed_row *last = &sample->rows[row - 1];
    if (top->has_label_row && last->shape.filled == 1 && last->shape.first == 0) {
        top->first_name = last->text;
    }
}

table_top find_top(const text_sample *sample, const read_settings *settings) {
    table_top top = {0};
    if (sample->count == 0) {
        return top;
    }
    header_search search = {sample, settings, shape_of_last_row(sample)};
    size_t header = choose_header(&search, &top);
    top.titles = header == NONE ? top.first_row : header;
    if (header != NONE) {
        top.header = sample->rows[header].text;
        top.header_line = sample->rows[header].line;
        top.first_row = header + 1;
        top.is_odd = (sample->rows[header].values & sample->valued) != 0;
    } else if (settings->header == DETECT) {
        use_commented_header(&search, &top);
    }
    pass_head_rows(&search, header != NONE, &top);
    return top;
}
