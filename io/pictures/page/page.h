/* The report: one HTML page that needs no other file. */
#ifndef BELLFIT_IO_PICTURES_PAGE_PAGE_H
#define BELLFIT_IO_PICTURES_PAGE_PAGE_H

#include "io/pictures/draw/draw.h"
#include "io/pictures/figures/figures.h"

/* ---- page.c ---- */

bf_status put_report(studio *st, FILE *out);

/* An element that holds only text, such as "p" or "td class=\"number\"". */
void put_element(FILE *out, const char *tag, const char *text);

/* ---- finding.c ---- */

const char *headline_of(const subject *m);

/* What the model has found, and how well it predicts, in plain words. */
bf_status put_finding(subject *m, FILE *out);
void put_verdict(studio *st, size_t best, FILE *out);

/* ---- commands.c ---- */

bf_status put_commands(studio *st, FILE *out);

/* ---- tables.c ---- */

bf_status put_outliers(subject *m, FILE *out);
bf_status put_rivals(studio *st, const size_t *order, FILE *out);

#endif
