#include "io/tables/reading_options.h"

#include "common/status.h"

static const reading_option OPTIONS[] = {
    {"delimiter", "MARK", "", "comma, semicolon, tab, pipe, space, or a punctuation mark."},
    {"decimal", "point|comma", "", "The decimal mark."},
    {"encoding", "NAME", "", "utf-8, utf-16, windows-1252, or another that iconv knows."},
    {"quote", "MARK|none", "\"", "What encloses a cell."},
    {"comment", "MARK|none", "#", "What starts a line to pass over."},
    {"skip", "N", "", "The table starts after N lines."},
    {"header", "yes|no", "", "Whether the first row has the columns' names."},
    {"units", "yes|no", "", "Whether a row of units follows the header."},
    {"totals", "yes|no", "", "Whether rows that look like totals are passed over."},
    {"short_rows", "", "", "Rows may leave out cells at their end, which are then missing."},
    {"names", "A,B", "", "Names for all the columns, in place of the header's."},
    {"missing", "VALUE", "",
     "Another code for a missing value. Repeat it for more. The model remembers it."},
    {"not_missing", "WORD", "",
     "Keep a word such as NA as a category's level. The model remembers it."},
    {"date", "Y,M[,D[,H]]", "",
     "Make the column date from these columns, or from a date and a time. The model remembers it."},
    {"date_order", "dmy|mdy|ymd|md|my", "",
     "How to read a date such as 01/02/03; md or my for Jan-05."},
    {"type", "COL=TYPE", "", "Read a column as number, date or category. Repeat it for more."},
    {"sheet", "NAME|N", "",
     "The sheet of a workbook. Default: the first visible one that has cells."},
};

const reading_option *reading_option_at(size_t index) {
    return index < BF_LENGTH(OPTIONS) ? &OPTIONS[index] : NULL;
}
