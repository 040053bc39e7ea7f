/* Bellfit's second library: reads files into tables, and draws reports and plots of models.
 *
 * The conventions of bellfit.h hold here too. Results do not depend on the program's locale.
 */
#ifndef BELLFIT_IO_H
#define BELLFIT_IO_H

#include "bellfit.h"

#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Options ------------------------------------------------------------------------------- */

typedef struct bf_io_options bf_io_options;

BF_API bf_status bf_io_options_new(bf_io_options **options, bf_error *error);
BF_API void bf_io_options_free(bf_io_options *options);

/* Sets an option from text, as on the command line: ("delimiter", "tab"). A flag takes "true" or
 * "false". An option that can be repeated, such as `missing` or `at`, keeps every value that it is
 * given; any other keeps the last. NULL restores the default.
 *
 * Besides its own options it takes these of libbellfit: `threads`; for pictures `level`,
 * `seed`, `loo_rows` and `prior_probabilities`; and `target`, `censored`, `inputs`, `ignore`,
 * `basis` and `kernel`, whose names of columns help to find a file's header and types. */
BF_API bf_status bf_io_options_set(bf_io_options *options, const char *name, const char *value,
                                   bf_error *error);

/* Sets a function that can cancel a report or a plot, as bf_options_set_progress does for a fit. */
BF_API void bf_io_options_set_progress(bf_io_options *options, bf_progress_function function,
                                       void *context);

/* Describes this library's own options, as bf_option_describe does libbellfit's. The calls are
 * "read", "report", "plot" and "text_plot". Returns NULL past the last option. */
BF_API const char *bf_io_option_describe(size_t index, bf_option_field field);

/* Gives options of libbellfit a time zone, as bf_options_set_zone does, by a name such as
 * "Europe/Berlin" or an offset such as "+05:30". */
BF_API bf_status bf_io_set_zone(bf_options *options, const char *name, bf_error *error);

/* ---- Reading files: delimited text, gzip and xlsx ------------------------------------------ */

/* An open file. It owns the tables that it gives, and serves one thread at a time. In those tables
 * a cell such as "<0.5" among numbers is 0.5, and bf_table_column_censoring has its side. That is
 * NULL where the table, or the batch, has no such cell in the column. */
typedef struct bf_io_reader bf_io_reader;

/* Opens a file, and detects whatever the options leave open: its format, encoding,
 * delimiter and header, and each column's type. Types are judged on rows from all over the file,
 * or from the start of a pipe.
 *
 * `model` may be NULL. Otherwise the model's columns are read as those of its training file were:
 * with the same types, units and codes for missing values. The model must outlive the reader. */
BF_API bf_status bf_io_reader_open(const char *path, const bf_model *model,
                                   const bf_io_options *options, bf_io_reader **reader,
                                   bf_error *error);

/* The same for an open stream, such as stdin, which the reader takes over and closes, even if this
 * fails. Messages call it `name`. */
BF_API bf_status bf_io_reader_open_file(FILE *file, const char *name, const bf_model *model,
                                        const bf_io_options *options, bf_io_reader **reader,
                                        bf_error *error);

/* The same for a file's bytes in memory, which must outlive the reader. */
BF_API bf_status bf_io_reader_open_bytes(const void *bytes, size_t size, const char *name,
                                         const bf_model *model, const bf_io_options *options,
                                         bf_io_reader **reader, bf_error *error);

BF_API void bf_io_reader_free(bf_io_reader *reader);

/* Returns the file as a streaming table, which bf_fit, bf_update and bf_score read in batches and
 * only in the columns that they need. The table also has the columns' names and types, and in
 * bf_table_warning the warnings so far. Each pass starts at the first row, and fails on a pipe
 * that has been read from. The table is valid until the reader is freed. */
BF_API const bf_table *bf_io_reader_stream(const bf_io_reader *reader);

/* Reads all the remaining rows into memory. The table has every column of the file, but those for
 * which wanted[column] is false are all NaN, and their cells may hold anything. NULL wants them
 * all. The table has the warnings, and is valid until the reader next reads or is freed. */
BF_API bf_status bf_io_reader_read_all(bf_io_reader *reader, const bool *wanted,
                                       const bf_table **table, bf_error *error);

/* The same, for the columns that any of the models needs in order to predict, score or draw. */
BF_API bf_status bf_io_reader_read_for_models(bf_io_reader *reader, const bf_model *const *models,
                                              size_t count, const bf_table **table,
                                              bf_error *error);

/* Reads the next batch of rows, in bounded memory, or sets *batch to NULL at the end. `wanted` is
 * as for bf_io_reader_read_all. A level has the same index in every batch. */
BF_API bf_status bf_io_reader_next(bf_io_reader *reader, const bool *wanted, const bf_table **batch,
                                   bf_error *error);

/* Goes back to the first row. Fails if rows have been read from a pipe. */
BF_API bf_status bf_io_reader_rewind(bf_io_reader *reader, bf_error *error);

/* ---- Reports and plots --------------------------------------------------------------------- */

/* Makes an HTML page, which needs no other file, of what a model has found and how well it
 * predicts. Given several models, it compares them. Release *html with bf_free.
 *
 * `names` are what the page calls the models, such as their files; it may be NULL. `data` may be
 * NULL too, or holds rows to draw and to check the models against: new ones, or the training rows,
 * which a linear model does not keep. It cannot be a stream. */
BF_API bf_status bf_io_report(const bf_model *const *models, const char *const *names, size_t count,
                              const bf_table *data, const bf_io_options *options, char **html,
                              bf_error *error);

/* Makes one picture, as an SVG file's text, from the same arguments. If the kind does not apply to
 * the models, the error lists those that do. Release *svg with bf_free. */
BF_API bf_status bf_io_plot(const char *kind, const bf_model *const *models,
                            const char *const *names, size_t count, const bf_table *data,
                            const bf_io_options *options, char **svg, bf_error *error);

/* Makes the picture of a summary from bf_backtest; or from bf_suggest, bf_invert or bf_sensitivity,
 * if those had the option `curves`. Release *svg with bf_free. */
BF_API bf_status bf_io_plot_summary(const bf_summary *summary, const bf_io_options *options,
                                    char **svg, bf_error *error);

/* Returns the name of a kind of picture, such as "fit", or NULL past the last. */
BF_API const char *bf_io_plot_kind(size_t index);

/* Draws the fit of a model of one input, a number or a date, as lines for a terminal. They are ""
 * if the option `columns` leaves too little room. Release *text with bf_free. */
BF_API bf_status bf_io_text_plot(const bf_model *model, const bf_table *data,
                                 const bf_io_options *options, char **text, bf_error *error);

/* Writes a report or a plot to `path`, which is replaced whole or not at all. */
BF_API bf_status bf_io_save_text(const char *text, const char *path, bf_error *error);

#ifdef __cplusplus
}
#endif

#endif
