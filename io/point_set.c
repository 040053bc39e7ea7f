#include "io/point_set.h"

#include "common/assignments.h"
#include "common/memory.h"
#include "common/names.h"
#include "io/tables/cells/number_text.h"
#include "io/tables/columns/column.h"

#include <math.h>

/* Reads one "name=value", and moves on as bf_next_assignment does. */
static bool read_assignment(const char **text, text_span *name, text_span *value) {
    bf_assignment_text found;
    if (!bf_next_assignment(text, &found)) {
        return false;
    }
    *name = (text_span){found.name, found.name + found.name_length};
    *value = span_trimmed((text_span){found.value, found.value + found.value_length});
    return true;
}

static bf_status add_name(point_set *set, text_span name) {
    for (size_t j = 0; j < set->names.count; j++) {
        if (span_equals(name, span_of(set->names.items[j]))) {
            return BF_FAIL(set->error, BF_ERROR_USAGE,
                           "column '%s' is given twice by --at, --grid or --ahead",
                           set->names.items[j]);
        }
    }
    return list_add(&set->names, name, set->arena, set->error);
}

/* Returns whether the model, or the option `type`, gives the column that type. */
static bool has_type(const point_set *set, const char *name, bf_column_type type) {
    bool found = false;
    for (size_t i = 0; i < set->settings.demand_count; i++) {
        const column_demand *demand = &set->settings.demands[i];
        if (bf_are_same_name(name, demand->column)) {
            found = demand->type == type;
        }
    }
    return found;
}

static bool is_finite_number(text_span text, double *value) {
    return span_is_number(text, value) && isfinite(*value);
}

/* Reads four digits as the first day of that year. */
static bool read_year(text_span text, double *days) {
    int year = 0;
    if (bf_scan_digits(text.start, text.end, 4, 4, &year) != text.end || year == 0) {
        return false;
    }
    *days = bf_days_of((bf_date){year, 1, 1}, 0);
    return true;
}

static bool suits_column(const point_set *set, const char *name, text_span value) {
    if (has_type(set, name, BF_COLUMN_NUMBER)) {
        written_number number;
        return memchr(value.start, ',', span_length(value)) == NULL &&
               read_written_number(value, '.', &number) && isfinite(number.value);
    }
    return has_type(set, name, BF_COLUMN_DATE) ? read_written_date(value, &(written_date){0})
                                               : span_length(value) > 0;
}

static bf_status read_point(point_set *set, const char *whole) {
    bool is_first = set->listed.count == 0;
    bool is_alike = true;
    size_t found = 0;
    for (const char *text = whole; text != NULL && is_alike; found++) {
        text_span name;
        text_span value;
        if (!read_assignment(&text, &name, &value)) {
            return BF_FAIL(set->error, BF_ERROR_USAGE,
                           "--at takes values as in 'x=1,z=2', not '%.80s'", whole);
        }
        if (is_first) {
            BF_TRY(add_name(set, name));
        }
        is_alike = found < set->names.count && span_equals(name, span_of(set->names.items[found]));
        double days = 0;
        bf_date_text first_day;
        if (is_alike && has_type(set, set->names.items[found], BF_COLUMN_DATE) &&
            read_year(value, &days)) {
            first_day = bf_format_date(days, bf_date_detail_of(days));
            value = span_of(first_day.text);
        }
        if (is_alike && !suits_column(set, set->names.items[found], value)) {
            const char *column = set->names.items[found];
            return BF_FAIL(set->error, BF_ERROR_USAGE, "--at needs %s for '%.80s', not '%.*s'",
                           has_type(set, column, BF_COLUMN_DATE)     ? "a date such as 2001-02-03"
                           : has_type(set, column, BF_COLUMN_NUMBER) ? "a number"
                                                                     : "a value",
                           column, (int)bf_min(span_length(value), 60), value.start);
        }
        BF_TRY(list_add(&set->listed, value, set->arena, set->error));
    }
    set->listed_width = set->names.count;
    return is_alike && found == set->listed_width
               ? BF_OK
               : BF_FAIL(set->error, BF_ERROR_USAGE,
                         "each --at must name the same columns in the same order");
}

static bf_status add_axis(point_set *set, size_t count, bool is_date, grid_axis **added) {
    BF_TRY(bf_require_memory(8 * (double)count, set->error, "a grid of %zu points", count));
    BF_TRY(BF_MAKE_ROOM(set->arena, set->axes, set->axis_count, set->error));
    *added = &set->axes[set->axis_count++];
    **added = (grid_axis){.count = count, .is_date = is_date};
    return BF_NEW(set->arena, (*added)->values, count, set->error);
}

/* Reads a date, or a year. */
static bool read_date(text_span text, date_order order, double *days) {
    static const read_settings PLAIN = NO_READ_SETTINGS;
    column_format format = {.type = BF_COLUMN_DATE, .order = order};
    written_date date;
    text = span_trimmed(text);
    if (read_year(text, days)) {
        return true;
    }
    format.is_clock = read_written_date(text, &date) && date.is_clock;
    return read_value(text, &format, &PLAIN, days) == NULL && bf_is_in_calendar(*days);
}

static bool read_end(const point_set *set, text_span text, bool is_date, double *value) {
    return is_date ? read_date(text, set->order, value) : is_finite_number(text, value);
}

/* Times have colons too, so each colon is tried as the one between the ends. */
static bool read_ends(const point_set *set, text_span text, bool is_date, double ends[2]) {
    const char *best = NULL;
    const char *middle = text.start + span_length(text) / 2;
    for (const char *colon = text.start; colon < text.end; colon++) {
        double found[2];
        if (*colon == ':' && (best == NULL || colon - middle < middle - best) &&
            read_end(set, (text_span){text.start, colon}, is_date, &found[0]) &&
            read_end(set, (text_span){colon + 1, text.end}, is_date, &found[1])) {
            best = colon;
            memcpy(ends, found, sizeof found);
        }
    }
    return best != NULL;
}

/* Weighting both ends makes 0:1:11 give 0.3, not 0.30000000000000004. */
static void space_evenly(grid_axis *values, const double ends[2]) {
    long double steps = (long double)(values->count - 1);
    for (size_t i = 1; i < values->count; i++) {
        values->values[i] = (double)((ends[0] * (steps - i) + ends[1] * (long double)i) / steps);
    }
    values->values[values->count - 1] = ends[1];
    values->values[0] = ends[0];
}

/* Spaces dates by calendar months if a whole number of them fits each step, and else to the second.
 */
static void space_dates(grid_axis *dates, const double ends[2]) {
    bf_date first = bf_date_of(ends[0], NULL);
    bf_date last = bf_date_of(ends[1], NULL);
    double steps = (double)bf_max(dates->count - 1, 1);
    double months = 12 * (last.year - first.year) + last.month - first.month;
    bool are_ends = first.day == bf_days_in_month(first.year, first.month) &&
                    last.day == bf_days_in_month(last.year, last.month);
    int day = are_ends ? 31 : first.day > last.day ? first.day : last.day;
    bool is_monthly = months != 0 && fmod(months, steps) == 0 &&
                      bf_add_months(ends[0], 0, day) == ends[0] &&
                      bf_add_months(ends[0], months, day) == ends[1];
    bool is_coarse = fabs(ends[1] - ends[0]) * BF_DAY_SECONDS / steps >= 60;
    for (size_t i = 1; i + 1 < dates->count; i++) {
        if (is_monthly) {
            dates->values[i] = bf_add_months(ends[0], months / steps * (double)i, day);
        } else if (is_coarse) {
            dates->values[i] = round(dates->values[i] * BF_DAY_SECONDS) / BF_DAY_SECONDS;
        }
    }
}

static bf_status read_grid(point_set *set, const char *whole) {
    const char *text = whole;
    const char *colon = strrchr(whole, ':');
    text_span name;
    double count = 0;
    double ends[2];
    bool is_date = false;
    text_span value = {whole, whole};
    bool is_valid = read_assignment(&text, &name, &value);
    text = value.start;
    is_valid = is_valid && colon != NULL && colon >= text &&
               is_finite_number(span_of(colon + 1), &count) && count >= 1 && count <= 1e15 &&
               count == floor(count);
    if (is_valid) {
        BF_TRY(add_name(set, name));
        const char *column = set->names.items[set->names.count - 1];
        is_date = has_type(set, column, BF_COLUMN_DATE) ||
                  (!read_ends(set, (text_span){text, colon}, false, ends) &&
                   !has_type(set, column, BF_COLUMN_NUMBER) &&
                   read_ends(set, (text_span){text, colon}, true, ends));
        is_valid = read_ends(set, (text_span){text, colon}, is_date, ends);
    }
    if (!is_valid) {
        return BF_FAIL(set->error, BF_ERROR_USAGE,
                       "--grid takes name=first:last:count, as in '%s', not '%.80s'",
                       is_date ? "t=2001-01-01:2002-01-01:13" : "x=0:10:200", whole);
    }
    grid_axis *values = NULL;
    BF_TRY(add_axis(set, (size_t)count, is_date, &values));
    space_evenly(values, ends);
    if (is_date) {
        space_dates(values, ends);
    }
    return BF_OK;
}

static bf_status read_ahead(point_set *set) {
    size_t count = io_option_count(set->options, "ahead");
    grid_axis *values = NULL;
    if (set->model == NULL) {
        return BF_FAIL(set->error, BF_ERROR_USAGE, "--ahead needs a fitted model; use --grid");
    }
    size_t time = bf_model_time(set->model);
    BF_TRY(add_axis(set, count, bf_model_input_type(set->model, time) == BF_COLUMN_DATE, &values));
    BF_TRY(bf_model_ahead(set->model, io_option_text(set->options, "step"), count, values->values,
                          set->error));
    return add_name(set, span_of(bf_model_input_name(set->model, time)));
}

/* Calls `read` on each value of an option. */
static bf_status read_each(point_set *set, const char *name,
                           bf_status (*read)(point_set *, const char *)) {
    for (size_t i = 0; set->options != NULL && i < set->options->count; i++) {
        if (strcmp(set->options->values[i].name, name) == 0) {
            BF_TRY(read(set, set->options->values[i].value));
        }
    }
    return BF_OK;
}

bf_status point_set_read(const bf_io_options *options, const bf_model *model, const char *wanted,
                         bf_arena *arena, point_set *set, bf_error *error) {
    *set = (point_set){.options = options, .arena = arena, .error = error, .model = model};
    BF_TRY(io_options_settings(options, model, arena, &set->settings, error));
    set->order =
        set->settings.order != ORDER_UNKNOWN ? set->settings.order : set->settings.usual_order;
    if (share_a_word("at", wanted)) {
        BF_TRY(read_each(set, "at", read_point));
    }
    if (share_a_word("grid", wanted)) {
        BF_TRY(read_each(set, "grid", read_grid));
    }
    bool looks_ahead = share_a_word("ahead", wanted) && io_option_text(options, "ahead") != NULL;
    return looks_ahead ? read_ahead(set) : BF_OK;
}

bool point_set_value(const point_set *set, const char *text, bool is_date, double *value) {
    written_number number = {0};
    if (is_date) {
        return read_date(span_of(text), set->order, value);
    }
    bool is_number = read_written_number(span_of(text), '.', &number);
    *value = number.value;
    return is_number;
}
