/* Numbers, durations and dates in expressions: which a column calls for, and how each is written.
 */
#include "expr/expr.h"

#include "common/calendar.h"

#include <math.h>

bf_measure bf_measure_along(const bf_inputs *inputs, const size_t *columns, size_t count,
                            bool is_place) {
    size_t dates = 0;
    for (size_t d = 0; d < count; d++) {
        dates += inputs->items[columns[d]].type == BF_COLUMN_DATE;
    }
    if (dates == 0 || dates < count) {
        return dates == 0 ? BF_MEASURE_NUMBER : BF_MEASURE_MIXED;
    }
    return is_place ? BF_MEASURE_DATE : BF_MEASURE_DURATION;
}

/* A date may also be given as the time since 1970, which is how one is written exactly. */
static bool fits(bf_measure written, bf_measure needed) {
    return written == needed || (written == BF_MEASURE_DURATION && needed == BF_MEASURE_DATE) ||
           (written != BF_MEASURE_DATE && needed == BF_MEASURE_MIXED);
}

bf_status bf_expr_value(const bf_expr *node, const char *key, bool is_positive, bf_measure measure,
                        double *value, bf_error *error) {
    static const char *const NEEDS[] = {
        [BF_MEASURE_NUMBER] = "number",
        [BF_MEASURE_DURATION] = "duration on a column of dates, such as 1y, 7d or 6h",
        [BF_MEASURE_DATE] = "date on a column of dates, such as 2001-02-03",
        [BF_MEASURE_MIXED] = "number"};
    if (node->kind != BF_EXPR_NUMBER || (is_positive && node->number <= 0)) {
        return BF_EXPR_FAIL(node, error, "%s must be a %s%s", key, is_positive ? "positive " : "",
                            NEEDS[measure]);
    }
    if (!fits(node->measure, measure)) {
        return BF_EXPR_FAIL(node, error, "%s must be a %s%s", key, NEEDS[measure],
                            measure == BF_MEASURE_NUMBER ? " here, without a unit of time" : "");
    }
    if (fabs(node->number) > 1e160 || (is_positive && node->number < 1e-160)) {
        return BF_EXPR_FAIL(node, error, "%s is too %s", key,
                            fabs(node->number) > 1 ? "large" : "small");
    }
    *value = node->number;
    return BF_OK;
}

bf_status bf_expr_count(const bf_expr *node, const char *key, size_t most, size_t *count,
                        bf_error *error) {
    bool has_number = node->kind == BF_EXPR_NUMBER || node->kind == BF_EXPR_POWER;
    if (!has_number || node->measure != BF_MEASURE_NUMBER || node->number < 1 ||
        node->number > (double)most || node->number != floor(node->number)) {
        return BF_EXPR_FAIL(node, error, "%s must be a whole number from 1 to %zu", key, most);
    }
    *count = (size_t)node->number;
    return BF_OK;
}

static void add_duration(bf_text *text, double days, int digits) {
    const bf_time_unit *unit = bf_time_unit_for(days);
    bf_digits count = bf_digits_of(days * BF_DAY_SECONDS / unit->seconds,
                                   digits == BF_EXACT_DIGITS ? 15 : digits);
    if (digits != BF_EXACT_DIGITS ||
        bf_duration_days(bf_scan_number(count.text, NULL), unit) == days) {
        bf_text_add(text, "%s%s", count.text, unit->name);
    } else {
        bf_text_add(text, "%sd", bf_digits_of(days, BF_EXACT_DIGITS).text);
    }
}

static void add_date(bf_text *text, double days, int digits) {
    bf_date_detail detail = bf_date_detail_of(days);
    bool is_exact = digits == BF_EXACT_DIGITS;
    bf_date_text date =
        bf_format_date(days, is_exact || detail == BF_SHOW_DAY ? detail : BF_SHOW_SECONDS);
    double again = NAN;
    bf_scan_iso_date(date.text, date.text + sizeof date.text, &again);
    if (is_exact ? again == days : !isnan(again)) {
        bf_text_add(text, "%s", date.text);
    } else {
        bf_text_add(text, "%sd", bf_digits_of(days, digits).text);
    }
}

void bf_expr_add_value(bf_text *text, double value, bf_measure measure, int digits) {
    if (measure == BF_MEASURE_DURATION) {
        add_duration(text, value, digits);
    } else if (measure == BF_MEASURE_DATE) {
        add_date(text, value, digits);
    } else {
        bf_text_add(text, "%s", bf_digits_of(value, digits).text);
    }
}

void bf_expr_add_point(bf_text *text, const bf_inputs *inputs, const size_t *columns, size_t count,
                       const double *values, bool is_place, int digits) {
    for (size_t d = 0; d < count; d++) {
        bf_text_add(text, "%s", d > 0 ? ", " : count > 1 ? "[" : "");
        bf_expr_add_value(text, values[d], bf_measure_along(inputs, &columns[d], 1, is_place),
                          digits);
    }
    bf_text_add(text, "%s", count > 1 ? "]" : "");
}
