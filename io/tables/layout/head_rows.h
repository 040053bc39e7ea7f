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

/* Whether it is a pair such as "Station,Oslo". */
bool is_setting(const text_sample *sample, const typed_row *row);

#endif
