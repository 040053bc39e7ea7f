/* One line on a terminal that says what a long fit is doing. */
#ifndef BELLFIT_CLI_PROGRESS_H
#define BELLFIT_CLI_PROGRESS_H

#include "bellfit.h"

/* Starts as {0}. */
typedef struct {
    double started;
    double shown_at; /* 0 while the line is blank */
} progress_line;

/* Makes the calls that take `options` report on this line, if standard error is a terminal. */
void progress_attach(progress_line *line, bf_options *options);

/* Blanks the line. Call it before anything else is printed. */
void progress_clear(progress_line *line);

#endif
