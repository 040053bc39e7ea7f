#include "frame/suitability.h"

#include "common/names.h"
#include "frame/statistics.h"

#include <math.h>
#include <string.h>

enum {
    MOST_ROWS = 4096,
    /* Fewer rows are tried first, which settles nearly every column. */
    FIRST_ROWS = 64,
    /* With fewer values than this, a real category may have more levels than half its rows. */
    ENOUGH_VALUES = 20
};

static double sampled(const bf_table *table, size_t column, size_t i, size_t count) {
    return bf_cell(&table->columns[column], i * table->rows / count);
}

/* Copies the values that are not missing, and returns their number. */
static size_t sample_present(const bf_table *table, size_t column, size_t count, double *values) {
    size_t present = 0;
    for (size_t i = 0; i < count; i++) {
        values[present] = sampled(table, column, i, count);
        present += !isnan(values[present]);
    }
    return present;
}

static size_t count_distinct(double *values, size_t count) {
    size_t distinct = 0;
    bf_sort_numbers(values, count);
    for (size_t i = 0; i < count; i++) {
        distinct += i == 0 || values[i] != values[i - 1];
    }
    return distinct;
}

/* Whole numbers that all differ may as well be times or doses, so only their name can tell. */
static bool has_name_of_identifier(const char *name) {
    static const char *const NAMES[] = {"",         "#",          "id",        "idx",
                                        "index",    "row",        "no.",       "rowid",
                                        "rownames", "row number", "row_number"};
    size_t length = strlen(name);
    bool found = strncmp(name, "Unnamed: ", 9) == 0 || strncmp(name, "unnamed_", 8) == 0;
    for (size_t i = 0; i < BF_LENGTH(NAMES); i++) {
        found |= bf_are_same_name(name, NAMES[i]);
    }
    if (length > 2 && bf_are_same_name(name + length - 2, "id")) {
        char before = name[length - 3];
        bool starts_word = before >= 'a' && before <= 'z' && name[length - 2] == 'I';
        found |= starts_word || strchr("_ .-", before) != NULL;
    }
    return found;
}

static bool are_whole(const double *values, size_t count) {
    bool whole = true;
    for (size_t i = 0; i < count; i++) {
        whole &= values[i] == floor(values[i]);
    }
    return whole;
}

bf_status bf_column_objection(const bf_table *table, size_t column, bf_arena *scratch,
                              const char **objection, bf_error *error) {
    bf_column_type type = table->columns[column].type;
    bool may_identify =
        type == BF_COLUMN_CATEGORY ||
        (type == BF_COLUMN_NUMBER && has_name_of_identifier(table->names.items[column]));
    double few[FIRST_ROWS];
    size_t count = bf_min(table->rows, FIRST_ROWS);
    *objection = NULL;
    if (count == 0 || (!may_identify && sample_present(table, column, count, few) == count)) {
        return BF_OK;
    }
    double *values = NULL;
    count = bf_min(table->rows, MOST_ROWS);
    BF_TRY(BF_NEW(scratch, values, count, error));
    size_t present = sample_present(table, column, count, values);
    if (2 * present < count) {
        /* The preview of rows that can be read only once is no more than their start. */
        static const char *const WORDS[2][2] = {
            {"mostly empty", "empty"},
            {"mostly empty in the first rows", "empty in the first rows"}};
        *objection = WORDS[table->next != NULL && table->rewind == NULL][present == 0];
    } else if (may_identify && present >= 3 && are_whole(values, present)) {
        size_t distinct = count_distinct(values, present);
        if (distinct == present || (2 * distinct > present && present >= ENOUGH_VALUES)) {
            *objection = type == BF_COLUMN_NUMBER ? "an identifier" : "an identifier or free text";
        }
    }
    return BF_OK;
}

static bool copies_in_sample(const bf_table *table, size_t column, size_t target, size_t count,
                             double equal_share, bool in_any_units) {
    double pairs = 0;
    double equal = 0;
    double means[2] = {0};
    double squares[2] = {0};
    double products = 0;
    for (size_t i = 0; i < count; i++) {
        double x = sampled(table, column, i, count);
        double y = sampled(table, target, i, count);
        if (!isnan(x) && !isnan(y)) {
            double gaps[2] = {x - means[0], y - means[1]};
            double weight = pairs / (pairs + 1);
            pairs++;
            equal += x == y && y != 0 ? 1 : 0;
            means[0] += gaps[0] / pairs;
            means[1] += gaps[1] / pairs;
            squares[0] += weight * gaps[0] * gaps[0];
            squares[1] += weight * gaps[1] * gaps[1];
            products += weight * gaps[0] * gaps[1];
        }
    }
    double correlation = fabs(products) / sqrt(squares[0]) / sqrt(squares[1]);
    bool is_equal =
        equal >= equal_share * pairs || (means[0] == means[1] && correlation > 1 - 1e-12);
    return pairs >= 3 && squares[1] > 0 &&
           (is_equal || (in_any_units && pairs >= 10 && correlation > 1 - 1e-7));
}

bool bf_column_copies(const bf_table *table, size_t column, size_t target, bool in_any_units) {
    return table->columns[column].type == BF_COLUMN_NUMBER &&
           copies_in_sample(table, column, target, bf_min(table->rows, FIRST_ROWS), 0.5,
                            in_any_units) &&
           copies_in_sample(table, column, target, bf_min(table->rows, MOST_ROWS), 0.9,
                            in_any_units);
}
