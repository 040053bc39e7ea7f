/* Reads a table back, for callers that did not make it. */
#include "frame/table.h"

static const bf_column *column_at(const bf_table *table, size_t column) {
    return column < bf_table_column_count(table) ? &table->columns[column] : NULL;
}

size_t bf_table_row_count(const bf_table *table) {
    return table != NULL ? table->rows : 0;
}

size_t bf_table_column_count(const bf_table *table) {
    return table != NULL ? table->names.count : 0;
}

const char *bf_table_column_name(const bf_table *table, size_t column) {
    return column_at(table, column) != NULL ? table->names.items[column] : NULL;
}

bf_column_type bf_table_column_type(const bf_table *table, size_t column) {
    const bf_column *found = column_at(table, column);
    return found != NULL ? found->type : BF_COLUMN_NUMBER;
}

const char *bf_table_column_level(const bf_table *table, size_t column, size_t level) {
    const bf_column *found = column_at(table, column);
    return found != NULL && level < found->level_count ? found->levels[level] : NULL;
}

const double *bf_table_column_values(const bf_table *table, size_t column, ptrdiff_t *stride) {
    const bf_column *found = column_at(table, column);
    if (stride != NULL) {
        *stride = found != NULL ? found->stride : 0;
    }
    return found != NULL ? found->values : NULL;
}

const double *bf_table_column_censoring(const bf_table *table, size_t column) {
    const bf_column *found = column_at(table, column);
    return found != NULL ? found->censoring : NULL;
}

const size_t *bf_table_lines(const bf_table *table) {
    return table != NULL ? table->lines : NULL;
}

const char *bf_table_warning(const bf_table *table, size_t index) {
    return table != NULL && index < table->warnings.count ? table->warnings.items[index] : NULL;
}

const char *bf_table_reading(const bf_table *table) {
    return table != NULL && table->reading != NULL ? table->reading : "";
}

bool bf_table_is_stream(const bf_table *table) {
    return table != NULL && table->next != NULL;
}
