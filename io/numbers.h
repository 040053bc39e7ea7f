/* Reading and printing doubles: fast, exact and free of the locale. */
#ifndef BELLFIT_IO_NUMBERS_H
#define BELLFIT_IO_NUMBERS_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    NUMBER_SIZE = 32
};

/* Reads a number at `start`, and returns where it ends; NULL if there is none. */
const char *number_read(const char *start, const char *end, double *value);

/* Cells in a row that are expected to be bare numbers. The k-th goes to values[k * stride]. */
typedef struct {
    double *values;
    size_t stride;
    size_t count;
    char delimiter; /* a space stands for any run of spaces and tabs */
    char decimal;
} number_run;

/* Reads them until one is not a bare finite number, and returns how many it read. Moves *start to
 * the next cell, or to NULL after the record's last. */
size_t number_read_run(const number_run *run, const char **start, const char *end);

/* Writes the shortest text that reads back the same, without a terminator, and returns its end.
 * NaN is written as nothing. */
char *number_write(char buffer[NUMBER_SIZE], double value);

#ifdef __cplusplus
}
#endif

#endif
