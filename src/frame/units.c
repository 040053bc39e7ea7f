#include "frame/units.h"

#include "common/names.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    char unit[BF_UNIT_SIZE];
    char column[BF_UNIT_COLUMN_SIZE];
} column_unit;

/* Moves *text past its next line that gives a unit. False if it has none. */
static bool take_unit(const char **text, column_unit *found) {
    static const char KEY[] = "unit=";
    while (*text != NULL && **text != '\0') {
        const char *line = *text;
        const char *end = line + strcspn(line, "\n");
        const char *space = memchr(line, ' ', (size_t)(end - line));
        *text = end + (*end == '\n');
        if (space != NULL && strncmp(line, KEY, strlen(KEY)) == 0) {
            const char *unit = line + strlen(KEY);
            snprintf(found->unit, sizeof found->unit, "%.*s", (int)(space - unit), unit);
            snprintf(found->column, sizeof found->column, "%.*s", (int)(end - space - 1),
                     space + 1);
            return true;
        }
    }
    return false;
}

/* Whether the reading has the column in another unit, and has no namesake in the same one. */
static bool find_other_unit(const char *reading, const column_unit *own, column_unit *other) {
    bool differs = false;
    for (column_unit next; take_unit(&reading, &next);) {
        if (bf_are_same_name(next.column, own->column)) {
            if (strcmp(next.unit, own->unit) == 0) {
                return false;
            }
            *other = next;
            differs = true;
        }
    }
    return differs;
}

bool bf_find_unit_clash(const char *first, const char *second, bf_unit_clash *clash) {
    if (first == NULL || second == NULL || strcmp(first, second) == 0) {
        return false;
    }
    for (column_unit own, other; take_unit(&first, &own);) {
        if (find_other_unit(second, &own, &other)) {
            memcpy(clash->column, own.column, sizeof own.column);
            memcpy(clash->units[0], own.unit, sizeof own.unit);
            memcpy(clash->units[1], other.unit, sizeof other.unit);
            return true;
        }
    }
    return false;
}

bf_status bf_check_units(const char *fitted, const char *later, bf_error *error) {
    bf_unit_clash clash;
    if (!bf_find_unit_clash(fitted, later, &clash)) {
        return BF_OK;
    }
    return BF_FAIL(error, BF_ERROR_DATA,
                   "column '%.80s' was read in %s, but the model was fitted in %s; give the model "
                   "to the function that reads the file",
                   clash.column, clash.units[1], clash.units[0]);
}
