/* Tells the rows of units, formats and labels that may lie under a header from its data. */
#ifndef BELLFIT_IO_TABLES_LAYOUT_HEAD_ROWS_H
#define BELLFIT_IO_TABLES_LAYOUT_HEAD_ROWS_H

#include "io/tables/layout/sample.h"

/* Whether the row has words, and no values, where the table has values. */
bool has_words_for_values(const text_sample *sample, const typed_row *row);

/* Whether most of those words are units, formats such as YYYY or 10d, or types such as float. */
bool is_units_row(const text_sample *sample, const typed_row *row);

/* Whether the sample's row can be neither names nor data, as "Ticker,AAPL,AAPL" cannot. */
bool is_label_row(const text_sample *sample, size_t row);

/* Whether its numbers are headings: the numbers of columns, as in "(1),(2)", or a scale, as in
 * "($000)". */
bool has_bracketed_headings(const text_sample *sample, const typed_row *row);

/* Whether its words in columns of values all come again below, as codes for no value do. */
bool has_code_for_no_value(const text_sample *sample, const typed_row *row);

/* Whether it has a sign that names seldom have, such as a slash or that for degrees. */
bool has_sign_of_unit(text_span text);

/* Whether it is a pair such as "Station,Oslo", above the names. The sample must have a row below
 * it. */
bool is_setting(const text_sample *sample, const typed_row *row);

#endif
