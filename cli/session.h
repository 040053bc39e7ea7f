/* One run of a command: its arguments, and everything that must be released when it ends. */
#ifndef BELLFIT_CLI_SESSION_H
#define BELLFIT_CLI_SESSION_H

#include "cli/command.h"
#include "cli/table/reader.h"
#include "common/atomic_file.h"

struct session {
    bf_arena arena;
    bf_error *error;
    arguments arguments;
    bf_options *options;
    bf_model **models;
    size_t model_count;
    bf_summary *summary;
    table_reader readers[2];
    size_t reader_count;
    char *generated; /* the text of points made from options */
    bf_atomic_file outputs[2];
    const char *output_paths[2];
    size_t output_count;
};

bf_status session_begin(session *s, const command *chosen, int count, char **words);

/* Discards any output that was not committed. */
void session_end(session *s);

const char *session_value(const session *s, const char *name);

/* An empty place for a model, which the session then owns. */
bf_model **session_new_model(session *s);
bf_status session_load(session *s, const char *path, const bf_model **model);

/* Loads every operand into s->models. */
bf_status session_load_all(session *s);

/* Opens a CSV file, or - for standard input. */
bf_status session_read(session *s, const char *path, table_reader **reader);
bf_status session_read_file(session *s, FILE *file, const char *label, table_reader **reader);

/* Returns `status`, after putting the file's name before a message about its contents. One that
 * begins with a flag has named its place already. */
bf_status session_blame(session *s, const table_reader *reader, bf_status status);

bool is_standard_output(const char *path);

/* The file that an option names, or standard output. Operands from `first_input` on are refused,
 * so that a slip cannot replace the data. */
bf_status session_write(session *s, const char *option_name, size_t first_input, FILE **out);

/* Puts all outputs in place. */
bf_status session_commit(session *s);

void session_warn(const session *s, const char *format, ...) BF_PRINTF(2);

/* Prints s->summary, and its warnings. */
bf_status session_print_summary(session *s, bool is_text_wanted);

/* Opens the points of `path`, or if that is NULL, those of --at, --grid or --ahead. `model` may be
 * NULL. */
bf_status open_points(session *s, const char *path, const bf_model *model, table_reader **reader);
bool has_generated_points(const session *s);

/* Marks the columns that the model reads, and warns if its noise column is not among them. */
bf_status find_used_columns(session *s, const bf_model *model, const table_reader *reader,
                            bool wants_noise, bool **used);

/* Warns of rows whose first result is NaN, given their number. */
void warn_of_missing_inputs(const session *s, size_t count);
size_t count_missing(const double *results, size_t rows, size_t stride);

bf_status run_fit(session *s);
bf_status run_update(session *s);
bf_status run_merge(session *s);
bf_status run_show(session *s);
bf_status run_score(session *s);
bf_status run_compare(session *s);
bf_status run_predict(session *s);
bf_status run_sample(session *s);
bf_status run_kernel(session *s);

#endif
