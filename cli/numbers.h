/* Reading and printing doubles: fast, exact and free of the locale. */
#ifndef BELLFIT_CLI_NUMBERS_H
#define BELLFIT_CLI_NUMBERS_H

#ifdef __cplusplus
extern "C" {
#endif

enum {
    NUMBER_SIZE = 32
};

/* Reads a number at `start`, and returns where it ends; NULL if there is none. */
const char *number_read(const char *start, const char *end, double *value);

/* Writes the shortest text that reads back the same, without a terminator, and returns its end.
 * NaN is written as nothing. */
char *number_write(char buffer[NUMBER_SIZE], double value);

#ifdef __cplusplus
}
#endif

#endif
