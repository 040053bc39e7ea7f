/* A file of the other inputs' future values, whose rows --ahead gives their times. */
#ifndef BELLFIT_CLI_FUTURE_FILE_H
#define BELLFIT_CLI_FUTURE_FILE_H

#include "cli/session.h"

typedef struct {
    table_reader *reader;
    const bf_table *rows;
    size_t time; /* these two are its columns, or SIZE_MAX */
    size_t level;
    bool *is_passed; /* by column: those that go into the points */
    size_t *first;   /* the row of each of the file's levels; SIZE_MAX for none */
    size_t *next;    /* the row of the same level after each */
    size_t level_count;
} future_file;

bf_status future_file_open(session *s, const char *path, const bf_model *model, future_file *file);

/* Returns the first row of a level, which is NULL without --by; SIZE_MAX if there is none. */
size_t future_file_start(const future_file *file, const char *level);

/* Moves *row on to the one for a time: the next, or if the file has times the one that has it. */
void future_file_seek(const future_file *file, size_t start, double time, double step, size_t *row);

#endif
