/* Compares the units of two readings. A reading is the text of bf_table_set_reading, in which a
 * line "unit=UNIT COLUMN" gives a column's unit. */
#ifndef BELLFIT_FRAME_UNITS_H
#define BELLFIT_FRAME_UNITS_H

#include "common/status.h"

enum {
    BF_UNIT_SIZE = 32,
    BF_UNIT_COLUMN_SIZE = 256
};

typedef struct {
    char column[BF_UNIT_COLUMN_SIZE];
    char units[2][BF_UNIT_SIZE]; /* in the first reading and in the second */
} bf_unit_clash;

/* Finds a column to which the readings give different units. Either may be NULL. */
bool bf_find_unit_clash(const char *first, const char *second, bf_unit_clash *clash);

/* Fails if later rows were read in other units than those that a model was fitted to. */
bf_status bf_check_units(const char *fitted, const char *later, bf_error *error);

#endif
