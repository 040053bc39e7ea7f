#include "frame/labels.h"

#include "common/names.h"
#include "common/spelling.h"

#include <math.h>
#include <string.h>
#include <strings.h>

enum {
    CLASSES = 2
};

static const struct {
    const char *word;
    double side;
} SIDES[] = {{"left", -1}, {"-1", -1},   {"none", 0}, {"false", 0},
             {"0", 0},     {"right", 1}, {"true", 1}, {"1", 1}};

/* Finds the first row of each of a category's first few levels, and returns how many there are. */
static size_t find_first_rows(const bf_column *column, size_t rows, size_t firsts[CLASSES + 1]) {
    size_t count = 0;
    for (size_t i = 0; i < rows && count <= CLASSES; i++) {
        double value = bf_cell(column, i);
        bool is_new = bf_is_level(column->level_count, value);
        for (size_t k = 0; k < count; k++) {
            is_new &= value != bf_cell(column, firsts[k]);
        }
        if (is_new) {
            firsts[count++] = i;
        }
    }
    return count;
}

static const char *word_at(const bf_column *column, size_t row) {
    return column->levels[(size_t)bf_cell(column, row)];
}

size_t bf_count_classes(const bf_table *table, size_t column) {
    size_t firsts[CLASSES + 1];
    return find_first_rows(&table->columns[column], table->rows, firsts);
}

static bf_status fail_with_third_class(const char *place_word, size_t place, const char *column,
                                       const char *word, const char *const *classes,
                                       bf_error *error) {
    return BF_FAIL(error, BF_ERROR_DATA,
                   "%s %zu, column '%.100s': '%.40s' is a third class, beside '%.40s' and '%.40s'; "
                   "a target is either numbers or two words",
                   place_word, place, column, word, classes[0], classes[1]);
}

bf_status bf_fail_as_all_censored(bf_error *error) {
    return BF_FAIL(error, BF_ERROR_DATA,
                   "every row is censored, so nothing tells how far beyond its limit the target "
                   "lies; for the chance of passing a limit, fit yes or no with --family binomial");
}

bool bf_holds_only_limits(const bf_column *column) {
    size_t below = 0;
    size_t above = 0;
    for (size_t k = 0; k < column->level_count; k++) {
        below += column->levels[k][0] == '<';
        above += column->levels[k][0] == '>';
    }
    bool are_classes = below == 1 && above == 1;
    return below + above > 0 && below + above == column->level_count && !are_classes;
}

/* As in a dictionary, so that 'no' comes before 'Yes'. */
static bool is_sorted(const char *first, const char *second) {
    int order = strcasecmp(first, second);
    return (order != 0 ? order : strcmp(first, second)) < 0;
}

bf_status bf_find_classes(const bf_table *table, size_t column, const bf_options *options,
                          bf_arena *arena, bf_roles *roles, bf_error *error) {
    const bf_column *cells = &table->columns[column];
    const char *name = table->names.items[column];
    const char *event = bf_option_text(options, "event");
    size_t firsts[CLASSES + 1];
    size_t count = find_first_rows(cells, table->rows, firsts);
    if (count < CLASSES) {
        return BF_FAIL(error, BF_ERROR_DATA,
                       "the target must be numbers or two words, but column '%.100s' holds only "
                       "'%.40s'",
                       name, count > 0 ? word_at(cells, firsts[0]) : "");
    }
    const char *words[] = {word_at(cells, firsts[0]), word_at(cells, firsts[1])};
    if (count > CLASSES) {
        size_t row = firsts[CLASSES];
        return fail_with_third_class(table->lines != NULL ? "line" : "row",
                                     table->lines != NULL ? table->lines[row] : row + 1, name,
                                     word_at(cells, row), words, error);
    }
    size_t yes = event != NULL ? bf_match_name(words, CLASSES, event).index
                               : (size_t)is_sorted(words[0], words[1]);
    if (yes == SIZE_MAX) {
        return BF_FAIL(error, BF_ERROR_DATA,
                       "--event is '%.40s', but column '%.100s' holds '%.40s' and '%.40s'", event,
                       name, words[0], words[1]);
    }
    BF_TRY(bf_strings_add(&roles->classes, arena, error, "%s", words[1 - yes]));
    return bf_strings_add(&roles->classes, arena, error, "%s", words[yes]);
}

double bf_label_value(const bf_roles *roles, bf_role role, const char *level) {
    if (role == BF_TARGET) {
        size_t index = bf_match_name(roles->classes.items, roles->classes.count, level).index;
        return index != SIZE_MAX ? (double)index : INFINITY;
    }
    for (size_t k = 0; k < BF_LENGTH(SIDES); k++) {
        if (bf_are_same_name(level, SIDES[k].word)) {
            return SIDES[k].side;
        }
    }
    return INFINITY;
}

/* A block in the making, and where its cells came from. */
typedef struct {
    const bf_rows *rows;
    const bf_table *batch;
    size_t first;
    bf_block *block;
    bf_error *error;
} reading;

/* The batch's column behind the k-th of the block; NULL if there is none. */
static const bf_column *source_of(const reading *r, size_t k) {
    size_t source = r->rows->sources[k];
    return source != SIZE_MAX ? &r->batch->columns[source] : NULL;
}

static bf_status translate(const reading *r, bf_role role, const double *translation) {
    const bf_roles *roles = r->rows->roles;
    const bf_block *block = r->block;
    double *values = block->values[role];
    for (size_t i = 0; translation != NULL && i < block->inputs.rows; i++) {
        values[i] = isnan(values[i]) ? NAN : translation[(size_t)values[i]];
        if (role == BF_TARGET && isinf(values[i])) {
            const char *word = word_at(source_of(r, roles->inputs.count + role), r->first + i);
            return fail_with_third_class(block->place_word, block->places[i], roles->columns[role],
                                         word, roles->classes.items, r->error);
        }
    }
    return BF_OK;
}

static bf_status check_details(const reading *r) {
    const bf_roles *roles = r->rows->roles;
    const bf_block *block = r->block;
    bool is_size = bf_detail_is_size(roles->detail);
    for (size_t i = 0; i < block->inputs.rows; i++) {
        double value = block->values[BF_DETAIL][i];
        if (is_size ? value < 0 : !isnan(value) && value != 0 && fabs(value) != 1) {
            return BF_FAIL(r->error, BF_ERROR_DATA, "%s %zu, column '%.100s': %s needs %s",
                           block->place_word, block->places[i], roles->columns[BF_DETAIL],
                           bf_flag_of(bf_detail_option(roles->detail)).text,
                           is_size ? "a number that is not negative"
                                   : "left, none or right; -1, 0 or 1; or false or true");
        }
    }
    return BF_OK;
}

/* Takes the limits in the k-th column of the block, which only a target without a size may have. */
static bf_status take_limits(const reading *r, size_t k) {
    const bf_roles *roles = r->rows->roles;
    const bf_block *block = r->block;
    const double *sides = source_of(r, k)->censoring + r->first;
    bool is_target = k == roles->inputs.count + BF_TARGET;
    for (size_t i = 0; i < block->inputs.rows; i++) {
        if (!(fabs(sides[i]) > 0)) {
            continue;
        }
        if (!is_target || bf_detail_is_size(roles->detail)) {
            return BF_FAIL(r->error, BF_ERROR_DATA,
                           "%s %zu, column '%.100s': %s%g is a limit, which only %s can take",
                           block->place_word, block->places[i], bf_roles_column(roles, k),
                           sides[i] < 0 ? "<" : ">", *bf_at(bf_block_cells(block), i, k),
                           is_target ? "--family normal" : "the target");
        }
        block->values[BF_DETAIL][i] = copysign(1, sides[i]);
    }
    return BF_OK;
}

bf_status bf_read_labels(const bf_rows *rows, const bf_table *batch, size_t first,
                         double *const *translations, bf_block *block, bf_error *error) {
    const reading r = {rows, batch, first, block, error};
    size_t inputs = rows->roles->inputs.count;
    BF_TRY(translate(&r, BF_TARGET, translations[inputs + BF_TARGET]));
    if (source_of(&r, inputs + BF_DETAIL) != NULL) {
        BF_TRY(translate(&r, BF_DETAIL, translations[inputs + BF_DETAIL]));
        BF_TRY(check_details(&r));
    }
    for (size_t k = 0; k < inputs + BF_ROLE_COUNT; k++) {
        if (source_of(&r, k) != NULL && source_of(&r, k)->censoring != NULL) {
            BF_TRY(take_limits(&r, k));
        }
    }
    return BF_OK;
}
