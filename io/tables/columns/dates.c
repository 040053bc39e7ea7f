#include "io/tables/columns/dates.h"

#include <math.h>

/* An unusual reading casts doubt on the usual one if its dates lie so many times closer. Days that
 * are taken for years lie hundreds of times too far apart. */
static const double MUCH_CLOSER = 2;

static const char *doubt_about_dates(const column_tally *tally, const read_settings *settings,
                                     const column_format *format) {
    if (format->has_order && settings->order == ORDER_UNKNOWN && format->order != ORDER_UNKNOWN &&
        settings->usual_order != ORDER_UNKNOWN && format->order != settings->usual_order) {
        return "its dates have day and month in another order than those that the model was fitted "
               "to";
    }
    if (format->is_clock && tally->midnights > 0 && tally->midnights == tally->falls) {
        return "its times pass midnight, but all count as one day; give them their dates";
    }
    if (tally->last_days > 0) {
        return "it has a date in 9999; if that stands for none, name it with --missing";
    }
    if (tally->with_short_year > 0) {
        return "two-digit years are read as 1969 to 2068";
    }
    return tally->with_zone > 0 && tally->with_zone < tally->dates
               ? "only some times have a zone, and the others are read as UTC"
               : NULL;
}

/* Whether every date can be read the rival's way, and they then lie much closer than in any order
 * that is still open. */
static bool is_closer(const column_tally *tally, const date_path *rival,
                      const column_format *format) {
    double shortest = INFINITY;
    for (size_t order = 0; order < ORDER_COUNT; order++) {
        if ((format->open_orders >> order & 1) != 0) {
            shortest = fmin(shortest, tally->paths[order].length);
        }
    }
    return rival->count == tally->dates && MUCH_CLOSER * rival->length < shortest;
}

/* 21/03/01 usually has its year last, but a logger may put it first. */
static void consider_year_first(const column_tally *tally, const read_settings *settings,
                                column_format *format) {
    const date_path *year_first = &tally->paths[ORDER_YMD];
    if (settings->usual_order == ORDER_YMD && format->has_order &&
        year_first->count == tally->dates) {
        format->order = ORDER_YMD;
        format->needs_order = false;
    } else if (settings->usual_order == ORDER_UNKNOWN && is_closer(tally, year_first, format)) {
        format->needs_order = false;
        format->problem =
            (format->open_orders >> ORDER_DMY & 1) != 0
                ? "its dates could have the year first or last, and lie closer together with it "
                  "first; say which with --date-order ymd, dmy or mdy"
                : "its dates could have the year first or last, and lie closer together with it "
                  "first; say which with --date-order ymd or mdy";
    }
}

/* Jan-05 is usually a month of 2005, but may be a day. */
static void consider_days_without_years(const column_tally *tally, const read_settings *settings,
                                        column_format *format) {
    const date_path *days = &tally->path_without_years;
    if (settings->lacks_years == YES && days->count > 0) {
        int own_year = tally->leap_days > 0 ? LEAP_YEAR : COMMON_YEAR;
        format->assumed_year = settings->assumed_year != 0 ? settings->assumed_year : own_year;
        format->warning = "its days have no year, so all are read as days of one year";
    } else if (settings->lacks_years == DETECT && !settings->follows_model &&
               is_closer(tally, days, format)) {
        format->problem = "a date such as Jan-05 could be a day without its year, or a month of "
                          "2005; say which with --date-order md or my";
    }
}

void settle_dates(const column_tally *tally, const read_settings *settings, column_format *format) {
    format->is_clock = 2 * tally->clocks > tally->dates;
    if (settings->order == ORDER_UNKNOWN) {
        consider_year_first(tally, settings, format);
    }
    format->warning = doubt_about_dates(tally, settings, format);
    if (settings->order != ORDER_UNKNOWN) {
        format->order = settings->order;
        format->needs_order = false;
    }
    consider_days_without_years(tally, settings, format);
    if (tally->has_first_short_years && tally->has_last_short_years && !format->needs_order) {
        format->problem = "its two-digit years run across 1968 to 1969, so their century is "
                          "unclear; save them with four digits";
    }
    if (format->earlier_unit != NULL && tally->dates > 0 &&
        strcmp(format->earlier_unit, unit_to_remember(format)) != 0) {
        format->problem = format->is_clock
                              ? "it has times alone, but the model was fitted to dates"
                              : "it has dates, but the model was fitted to times alone";
    }
}

bf_status settle_date_order(record_stream *stream, size_t cell_index, column_format *format,
                            bf_error *error) {
    for (size_t row = 0; format->needs_order;) {
        BF_TRY(records_peek(stream, error));
        for (; row < stream->count && format->needs_order; row++) {
            written_date date;
            csv_cell cell = nth_cell(&stream->syntax, stream->records[row], cell_index);
            if (read_written_date(span_trimmed(cell.text), &date)) {
                narrow_orders(format, &date);
            }
        }
        if (!format->needs_order || records_cursor(stream).is_final) {
            break;
        }
        BF_TRY(records_look_further(stream, error));
    }
    date_order usual = stream->settings->usual_order;
    if (format->needs_order && (format->open_orders >> usual & 1) != 0) {
        format->order = usual;
    } else if (format->needs_order) {
        format->problem = (format->open_orders >> ORDER_YMD & 1) != 0
                              ? "no date shows the order of day, month and year; give it with "
                                "--date-order dmy, mdy or ymd"
                              : "no date shows whether the day or the month comes first; say which "
                                "with --date-order dmy or mdy";
    }
    format->needs_order = false;
    return BF_OK;
}
