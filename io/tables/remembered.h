/* What a model remembers of how its file was read, as lines NAME=VALUE, to read later files alike.
 */
#ifndef BELLFIT_IO_TABLES_REMEMBERED_H
#define BELLFIT_IO_TABLES_REMEMBERED_H

#include "io/tables/reader.h"

/* Gives those lines, for the columns in use, to the reader's table. */
bf_status remember_reading(table_reader *reader, bf_error *error);

/* Sets the model's columns to be read as they were before. Call it before applying flags. */
bf_status settings_follow_model(read_settings *settings, const bf_model *model, bf_arena *arena,
                                bf_error *error);

#endif
