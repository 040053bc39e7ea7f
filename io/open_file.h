/* What the tool needs of a bf_io_reader besides bellfit_io.h: it copies a file's own cells to its
 * output, which a table of values does not have. */
#ifndef BELLFIT_IO_OPEN_FILE_H
#define BELLFIT_IO_OPEN_FILE_H

#include "io/options.h"
#include "io/tables/reader.h"

struct bf_io_reader {
    bf_arena arena;
    table_reader table;
    bool *every_column; /* all true; made when it is first needed */
};

/* Opens CSV text that this program wrote, with a header. Only the types and the order of dates come
 * from the options and from `model`, which may be NULL. The text must outlive the reader. */
bf_status open_generated_text(const char *text, size_t size, const char *name,
                              const bf_model *model, const bf_io_options *options,
                              bf_io_reader **reader, bf_error *error);

/* Returns `status`, after putting the file's name before a message about its contents. A message
 * about an option has named its place already. */
bf_status name_file_in_error(const char *name, bf_status status, bf_error *error);

#endif
