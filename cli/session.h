/* One run of a command: its arguments, and everything that must be released when it ends. */
#ifndef BELLFIT_CLI_SESSION_H
#define BELLFIT_CLI_SESSION_H

#include "cli/command.h"
#include "cli/progress.h"
#include "common/atomic_file.h"
#include "io/open_file.h"

/* That one command reads as tables, and that it writes. */
enum {
    MOST_FILES = 3
};

struct session {
    bf_arena arena;
    bf_error *error;
    arguments arguments;
    bf_options *options;
    bf_io_options *io_options;
    progress_line progress;
    bf_model **models;
    size_t model_count;
    const char *level_column; /* these two are NULL unless a model is one level's of --by */
    const char *level;
    bf_summary *summary;
    bf_table *table;    /* of results */
    bf_table *readings; /* of --observed */
    bf_io_reader *readers[MOST_FILES];
    size_t reader_count;
    bool has_read_standard_input;
    char *generated; /* the points of --at, --grid and --ahead, as CSV; or a file with more rows */
    char *picture;   /* or exported code */
    bf_atomic_file outputs[MOST_FILES];
    const char *output_paths[MOST_FILES];
    size_t output_count;
    /* Where an output is a terminal, the command writes to one of these, which passes on to it. */
    FILE *visible_standard_output;
    FILE *visible_outputs[MOST_FILES];
};

/* Reads the words after the command's name, and sets the options of both libraries from them. */
bf_status session_begin(session *s, const command *chosen, int count, char **words);

/* Releases everything, and discards any output that was not committed. */
void session_end(session *s);

/* Returns the last value given to an option, or NULL. */
const char *session_value(const session *s, const char *name);

/* Returns an empty place for a model, which the session then owns. */
bf_model **session_new_model(session *s);

/* Shows the stages of a long call, unless --quiet is given. */
void session_show_progress(session *s);

/* Loads a model into such a place, or under --only that level's. */
bf_status session_load(session *s, const char *path, const bf_model **model);

/* Replaces the latest model by one of its levels' own. */
bf_status session_take_level(session *s, const char *level);

/* Loads every operand into s->models. */
bf_status session_load_all(session *s);

/* Opens a table, or - for standard input. `model` is the one that it is for, or NULL. The reader's
 * header is a stream of the rows. */
bf_status session_read(session *s, const char *path, const bf_model *model, table_reader **reader);

/* The same for a table whose rows each get a result. */
bf_status session_read_points(session *s, const char *path, const bf_model *model,
                              table_reader **reader);

/* The same for the text in s->generated. */
bf_status session_read_generated(session *s, size_t size, const bf_model *model,
                                 table_reader **reader);

/* Returns `status`, after putting the file's name before a message about its contents. `reader` may
 * be NULL. */
bf_status session_name_file(session *s, const table_reader *reader, bf_status status);

/* Returns whether a path stands for standard output. */
bool is_standard_output(const char *path);

/* Opens for writing the file that an option names, or else standard output. It refuses a file that
 * is among the operands from `first_input` on, so that a slip cannot replace the data. */
bf_status session_write(session *s, const char *option_name, size_t first_input, FILE **out);

/* Replaces each output file by what was written, once all of them are whole. */
bf_status session_commit(session *s);

/* Prints one line to standard error, unless --quiet is given. */
void session_warn(const session *s, const char *format, ...) BF_PRINTF(2);

/* Prints the warnings of a reader, which may be NULL. Where its rows went to the library as a
 * stream, the summary has them instead. */
void session_warn_of_reading(const session *s, const table_reader *reader);

/* Warns if --zone would shift times that may be on its clock already. */
void session_warn_of_zone(const session *s, const table_reader *reader);

/* Prints s->summary, and its warnings. */
bf_status session_print_summary(session *s, bool is_text_wanted);

/* These run the command of the same name. */
bf_status run_fit(session *s);
bf_status run_update(session *s);
bf_status run_merge(session *s);
bf_status run_show(session *s);
bf_status run_score(session *s);
bf_status run_backtest(session *s);
bf_status run_compare(session *s);
bf_status run_predict(session *s);
bf_status run_sample(session *s);
bf_status run_kernel(session *s);
bf_status run_inspect(session *s);
bf_status run_report(session *s);
bf_status run_plot(session *s);
bf_status run_suggest(session *s);
bf_status run_invert(session *s);
bf_status run_sensitivity(session *s);
bf_status run_export(session *s);

/* Draws the latest model, if it has one input and the output is a terminal. It only warns of a
 * failure. */
void print_text_plot(session *s);

/* Runs a command line, without the program's name, and returns the exit status. */
int run_command_line(int count, char **words);

#endif
