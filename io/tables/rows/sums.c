#include "io/tables/rows/sums.h"

#include "common/calendar.h"
#include "io/tables/cells/number_text.h"
#include "io/tables/rows/typed_row.h"

#include <math.h>

/* Rounding may explain a gap of at most this share, lest small whole numbers agree by chance. */
static const double LARGEST_GAP = 0.005;
/* A sum of fewer units in its last digit is too often met by chance. */
static const double MANY_STEPS = 30;
static const double ARITHMETIC_ERROR = 1e-9;

typedef struct {
    double stated; /* in the row; NaN if it has no number there */
    double step;   /* of that number's last digit */
    double sum;
    double count;
    bool differs; /* some number in the range is not the stated one */
} column_sum;

static double number_in(csv_cell cell, char decimal, const read_settings *settings) {
    written_number number;
    bool is_number = read_written_number(without_flag(span_trimmed(cell.text)),
                                         (char)(cell.type == STORED_TEXT ? decimal : '.'), &number);
    return is_number && !is_missing_code(number.value, settings) ? number.value : NAN;
}

static double step_of(text_span text, char decimal) {
    const char *mark = span_find(text, decimal);
    double step = 1;
    for (; mark != NULL && mark + 1 < text.end && bf_is_digit(mark[1]); mark++) {
        step /= 10;
    }
    return step;
}

static void add_row(const record_stream *stream, text_span record, char decimal, column_sum *sums) {
    const char *start = record.start;
    for (size_t j = 0; j < TYPED_CELLS && start != NULL; j++) {
        csv_cell cell = cell_at(&stream->syntax, start, record.end);
        double value = isnan(sums[j].stated) ? NAN : number_in(cell, decimal, stream->settings);
        if (!isnan(value)) {
            sums[j].sum += value;
            sums[j].count++;
            sums[j].differs |= value != sums[j].stated;
        }
        start = cell.next;
    }
}

bool is_within_largest_gap(double found, double stated) {
    return stated != 0 && fabs(found - stated) <= LARGEST_GAP * fabs(stated);
}

static bool is_near(double found, double stated, double rounding) {
    return is_within_largest_gap(found, stated) &&
           fabs(found - stated) <= rounding + ARITHMETIC_ERROR * fabs(stated);
}

bool is_rounded_sum(double sum, double count, double stated, double step) {
    return is_near(sum, stated, step * (1 + sqrt(count)) / 2);
}

static agreement compare_with_mark(const record_stream *stream, size_t row, row_range range,
                                   char decimal) {
    column_sum sums[TYPED_CELLS];
    text_span record = stream->records[row];
    const char *start = record.start;
    for (size_t j = 0; j < TYPED_CELLS; j++) {
        csv_cell cell = cell_at(&stream->syntax, start != NULL ? start : record.end, record.end);
        sums[j] =
            (column_sum){.stated = start != NULL ? number_in(cell, decimal, stream->settings) : NAN,
                         .step = step_of(cell.text, decimal)};
        start = cell.next;
    }
    for (size_t other = range.first; other < range.end; other++) {
        if (!range.is_left_out[other]) {
            add_row(stream, stream->records[other], decimal, sums);
        }
    }
    agreement found = {0};
    for (size_t j = 0; j < TYPED_CELLS; j++) {
        column_sum own = sums[j];
        found.compared += own.differs;
        found.repeats += own.count > 0 && !own.differs;
        bool is_sum = own.differs && own.count >= 2 &&
                      is_rounded_sum(own.sum, own.count, own.stated, own.step);
        found.sums += is_sum;
        found.large_sums += is_sum && fabs(own.stated) >= MANY_STEPS * own.step;
        found.means +=
            own.differs && own.count >= 3 && is_near(own.sum / own.count, own.stated, own.step / 2);
    }
    return found;
}

agreement compare_with_rows(const record_stream *stream, size_t row, row_range range) {
    agreement point = compare_with_mark(stream, row, range, '.');
    if (stream->syntax.is_typed || (point.sums > 0 && point.sums == point.compared)) {
        return point;
    }
    agreement comma = compare_with_mark(stream, row, range, ',');
    return comma.sums + comma.means > point.sums + point.means ? comma : point;
}
