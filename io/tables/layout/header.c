#include "io/tables/layout/header.h"

#include "io/tables/cells/number_text.h"

#include <math.h>

#define NONE SIZE_MAX

typedef struct {
    const text_sample *sample;
    const read_settings *settings;
    uint64_t valued; /* a bit for each column that holds mostly numbers or dates */
} header_search;

/* Judged by the later rows, which are least likely to be titles. */
static uint64_t valued_columns(const text_sample *sample) {
    int lead[SAMPLE_COLUMNS] = {0};
    size_t usual = 0;
    for (size_t i = 0; i < sample->count; i++) {
        usual += sample->rows[i].shape.width == sample->width;
    }
    size_t wanted = (usual + 1) / 2 + (usual > 2);
    for (size_t i = sample->count; i-- > 0 && wanted > 0;) {
        const sample_row *row = &sample->rows[i];
        for (size_t j = 0; row->shape.width == sample->width && j < SAMPLE_COLUMNS; j++) {
            lead[j] += 3 * (int)(row->values >> j & 1) - (int)(row->words >> j & 1);
        }
        wanted -= row->shape.width == sample->width;
    }
    uint64_t valued = 0;
    for (size_t j = 0; j < SAMPLE_COLUMNS; j++) {
        valued |= (uint64_t)(lead[j] > 0) << j;
    }
    return valued;
}

static bool fits(const header_search *search, const sample_row *row) {
    size_t width = search->sample->width;
    return row->shape.width == width || row->shape.extent == width ||
           (row->shape.width + 1 == width && row->shape.width == row->shape.extent &&
            search->sample->rows[search->sample->count - 1].shape.extent < width);
}

/* One cell, at the left. */
static bool is_title(const header_search *search, const sample_row *row) {
    const text_sample *sample = search->sample;
    record_shape last = sample->rows[sample->count - 1].shape;
    return sample->width > 1 && row->shape.filled == 1 && row->words != 0 &&
           (row->shape.width == 1 || (last.filled > 1 && row->shape.first <= last.first));
}

static bool is_data(const header_search *search, const sample_row *row) {
    return fits(search, row) && (row->values & search->valued) != 0 &&
           (row->words & search->valued) == 0;
}

static bool is_all_words(const header_search *search, const sample_row *row) {
    return fits(search, row) && !is_title(search, row) && row->words != 0 &&
           (row->values & search->valued) == 0;
}

static bool is_expected(const header_search *search, size_t row) {
    const text_sample *sample = search->sample;
    return has_expected_name(&sample->syntax, sample->rows[row].text, search->settings);
}

static bool looks_like_unit(text_span text) {
    bool has_sign = false;
    for (const char *letter = text.start; letter < text.end; letter++) {
        has_sign |= is_one_of(*letter, "/%^\xB0\xB2\xB3\xB5");
    }
    return is_one_of(*text.start, "([") ||
           (has_sign && span_length(text) <= 16 && *text.start != '#') || is_known_unit(text) ||
           span_is_among(text,
                         "1|unit|units|none|count|date|utc|yyyy-mm-dd|seconds|minutes|hours|metres|"
                         "meters|degrees|celsius|kelvin|volts|percent|grams",
                         true);
}

static bool is_units(const header_search *search, const sample_row *row) {
    size_t units = 0;
    size_t others = 0;
    const char *start = row->text.start;
    for (size_t j = 0; j < SAMPLE_COLUMNS && start != NULL; j++) {
        csv_cell cell = cell_at(&search->sample->syntax, start, row->text.end);
        if ((search->valued >> j & 1) != 0 && !is_missing(cell.text, false, search->settings) &&
            !span_equals(cell.text, span_of("-"))) {
            ++*(looks_like_unit(span_trimmed(cell.text)) ? &units : &others);
        }
        start = cell.next;
    }
    return (row->values & search->valued) == 0 && (row->words & search->valued) != 0 &&
           units >= others && units > 0;
}

/* Whether it could be the header, and `below` something else. */
static bool could_head(const header_search *search, const sample_row *row,
                       const sample_row *below) {
    text_span first = nth_cell(&search->sample->syntax, row->text, row->shape.first).text;
    return is_all_words(search, row) && row->last_line + 1 == below->line &&
           row->shape.filled + (row->shape.first > 0) >= below->shape.filled &&
           first.end[-1] != ':';
}

/* Whether it names columns as "2019,2020,2021" does, after any names in words. */
static bool is_run_of_years(const header_search *search, const sample_row *row) {
    size_t count = 0;
    double earlier = NAN;
    double step = NAN;
    for (const char *start = row->text.start; start != NULL;) {
        csv_cell cell = cell_at(&search->sample->syntax, start, row->text.end);
        double year = 0;
        start = cell.next;
        if (span_is_number(cell.text, &year)) {
            step = count == 1 ? year - earlier : step;
            if (span_length(cell.text) != 4 || year < 1800 || year > 2200 ||
                (count > 0 && (year - earlier != step || step < 1 || step > 10))) {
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
    for (size_t j = 0; j < bf_min(sample->width, SAMPLE_COLUMNS); j++) {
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
    return count >= 2 && row + 4 < sample->count;
}

/* With no row of words above the data: the first of the rows there that have some words. */
static size_t find_odd_header(const header_search *search, size_t data) {
    const sample_row *rows = search->sample->rows;
    size_t found = NONE;
    for (size_t i = data; i-- > 0 && !is_title(search, &rows[i]);) {
        bool is_next_to_it =
            found == NONE || (fits(search, &rows[i]) && fits(search, &rows[found]) &&
                              rows[i].last_line + 1 == rows[found].line);
        found = rows[i].words != 0 && is_next_to_it ? i : found;
    }
    if (found != NONE || data + 1 == search->sample->count) {
        return found;
    }
    bool has_years =
        is_run_of_years(search, &rows[data]) && !is_run_of_years(search, &rows[data + 1]);
    return has_years || is_numbered_header(search, data) ? data : NONE;
}

static size_t find_header(const header_search *search, size_t data) {
    const sample_row *rows = search->sample->rows;
    for (size_t i = data; i-- > 0;) {
        if (fits(search, &rows[i]) && (rows[i].values & search->valued) == 0 &&
            is_expected(search, i)) {
            return i;
        }
    }
    size_t header = data;
    while (header-- > 0 && !is_all_words(search, &rows[header])) {
    }
    if (header == NONE) {
        return find_odd_header(search, data);
    }
    if (header > 0 && is_units(search, &rows[header]) && !is_title(search, &rows[header - 1]) &&
        rows[header - 1].words != 0 && (rows[header - 1].values & search->valued) == 0 &&
        rows[header - 1].last_line + 1 == rows[header].line) {
        return header - 1;
    }
    while (header > 0 && search->sample->width > 1 &&
           could_head(search, &rows[header - 1], &rows[header])) {
        header--;
    }
    return header;
}

/* In a table of words alone, the first row that fits. */
static size_t first_fitting_row(const header_search *search) {
    for (size_t i = 0; i < search->sample->count; i++) {
        const sample_row *row = &search->sample->rows[i];
        if (!is_title(search, row)) {
            return i;
        }
    }
    return 0;
}

/* As "# x y" above rows of two numbers. A lone "#" may instead name the first column. */
static bool read_commented_names(const header_search *search, text_span comment, sample_row *row) {
    const text_sample *sample = search->sample;
    text_span text = span_trimmed(comment);
    for (int attempt = 0; attempt < 2 && text.start < text.end; attempt++) {
        text_span names = attempt == 0 ? span_trimmed((text_span){text.start + 1, text.end}) : text;
        *row = study_row(&sample->syntax, names, search->settings);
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

static void use_commented_header(const header_search *search, table_top *top) {
    const sample_row *first = &search->sample->rows[top->first_row];
    sample_row names;
    sample_row above;
    if (!read_commented_names(search, first->comment, &names)) {
        return;
    }
    bool has_units =
        is_units(search, &names) && read_commented_names(search, first->earlier_comment, &above);
    top->header = has_units ? above.text : names.text;
    top->header_line = first->comment_line - has_units;
}

static size_t choose_header(const header_search *search, size_t *data) {
    const text_sample *sample = search->sample;
    const read_settings *settings = search->settings;
    for (*data = 0; *data < sample->count && !is_data(search, &sample->rows[*data]);) {
        ++*data;
    }
    size_t first = settings->has_skip ? 0 : first_fitting_row(search);
    size_t header = *data < sample->count ? find_header(search, *data) : first;
    if (settings->header == NO) {
        *data = first;
        return NONE;
    }
    if (header == NONE && settings->header == DETECT) {
        /* Rows that are broken or all missing are data too. */
        while (*data > 0 && (settings->has_skip || !is_title(search, &sample->rows[*data - 1]))) {
            --*data;
        }
        return NONE;
    }
    return header == NONE || settings->has_skip ? first : header;
}

table_top find_top(const text_sample *sample, const read_settings *settings) {
    table_top top = {0};
    if (sample->count == 0) {
        return top;
    }
    header_search search = {sample, settings, valued_columns(sample)};
    size_t header = choose_header(&search, &top.first_row);
    top.titles = header == NONE ? top.first_row : header;
    if (header != NONE) {
        top.header = sample->rows[header].text;
        top.header_line = sample->rows[header].line;
        top.first_row = header + 1;
        top.is_odd = (sample->rows[header].values & search.valued) != 0;
    } else if (settings->header == DETECT) {
        use_commented_header(&search, &top);
    }
    const sample_row *next = &sample->rows[bf_min(top.first_row, sample->count - 1)];
    if (top.first_row + (top.header_line == 0) < sample->count &&
        (settings->units == YES ||
         (settings->units == DETECT && header != NONE && is_units(&search, next)))) {
        top.units_line = next->line;
        top.first_row++;
    }
    return top;
}
