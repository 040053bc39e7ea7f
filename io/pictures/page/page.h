/* The report: one HTML page that needs no other file. Each put_ function writes a part of it. */
#ifndef BELLFIT_IO_PICTURES_PAGE_PAGE_H
#define BELLFIT_IO_PICTURES_PAGE_PAGE_H

#include "io/pictures/draw/draw.h"
#include "io/pictures/figures/figures.h"

/* ---- page.c ---- */

/* Writes the whole page. */
bf_status put_report(picture_context *ctx, FILE *out);

/* Writes an element that holds only text. The tag may have attributes: "td class=\"number\"". */
void put_element(FILE *out, const char *tag, const char *text);

/* ---- overview.c ---- */

/* Returns the page's title, such as "How y depends on a and b". */
const char *headline_of(const model_view *m);

/* Writes in plain words what the model has found, and how well it predicts. */
bf_status put_overview(model_view *m, FILE *out);

/* Writes how clearly the rows favour the model at `best`, or why the models cannot be compared. */
void put_best_model(picture_context *ctx, size_t best, FILE *out);

/* ---- family.c ---- */

/* Writes how the target scatters and why, unless its noise is plainly normal. */
void put_family(const model_view *m, FILE *out);

/* ---- tables.c ---- */

/* Writes a table of the rows that the model predicts worst, if it has any rows. */
bf_status put_outliers(model_view *m, FILE *out);

/* Writes a table of the models' evidence and scores, in that order. */
bf_status put_model_table(picture_context *ctx, const size_t *order, FILE *out);

/* ---- commands.c ---- */

/* Writes the commands that make the models again, and then the one that asked for the report. */
bf_status put_commands(picture_context *ctx, FILE *out);

#endif
