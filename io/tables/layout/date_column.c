#include "io/tables/layout/date_column.h"

#include "common/names.h"
#include "io/tables/rows/date_parts.h"

/* The usual names of the parts, from the year to the minute. */
static const char *const PART_NAMES[] = {"year|yr|yyyy|yy|jahr|année|annee|año|ano|anno|jaar|år",
                                         "month|mon|mo|mm|mnth|monat|mois|mes|mese|maand",
                                         "day|dd|dy|da|tag|jour|día|dia|giorno|dag",
                                         "hour|hr|hh|stunde|heure|hora|ora|uur", "minute|mm|mn"};

static bool is_called(const char *name, const char *names) {
    return span_is_among(span_trimmed(span_of(name)), names, true);
}

/* Whether its name says that the column is something else than that part. The numbers would not:
 * quarters pass for months. */
static bool is_misplaced(const char *name, size_t part) {
    bool is_other = is_called(name, "quarter|qtr|q|quartal|trimestre|season|semester|half|week|wk|"
                                    "kw|woche|semaine|doy|yday|weekday|dow");
    for (size_t k = 0; k < BF_LENGTH(PART_NAMES); k++) {
        is_other |= is_called(name, PART_NAMES[k]);
    }
    return is_other && !(part < BF_LENGTH(PART_NAMES) && is_called(name, PART_NAMES[part]));
}

static bool has_name(const table_layout *layout, const char *name) {
    return bf_match_name(layout->names, layout->column_count, name).index != SIZE_MAX;
}

/* A file for a model may lack the model's parts, or have their date already. */
static bool can_do_without(const read_settings *settings, const table_layout *layout) {
    bool has_parts = true;
    bool is_date_a_part = false;
    for (size_t k = 0; k < settings->date_parts.count; k++) {
        has_parts &= has_name(layout, settings->date_parts.items[k]);
        is_date_a_part |= bf_are_same_name(settings->date_parts.items[k], JOINED_DATE_NAME);
    }
    return settings->recalls_date_parts &&
           (!has_parts || (has_name(layout, JOINED_DATE_NAME) && !is_date_a_part));
}

static bf_status find_cells(const text_list *parts, const table_layout *layout, date_recipe *recipe,
                            bf_error *error) {
    for (size_t k = 0; k < parts->count; k++) {
        bf_match match = bf_match_column(layout->names, layout->column_count, parts->items[k]);
        if (match.index == SIZE_MAX || match.rival != SIZE_MAX) {
            return BF_FAIL(error, BF_ERROR_DATA,
                           "--date names '%.60s', but %s column is called that", parts->items[k],
                           match.index == SIZE_MAX ? "no" : "more than one");
        }
        if (is_date_part(recipe, layout->margin + match.index)) {
            return BF_FAIL(error, BF_ERROR_USAGE, "--date names column '%.60s' twice",
                           layout->names[match.index]);
        }
        /* In "day,hour" the day may be a whole date. */
        const char *name = layout->names[match.index];
        bool may_be_date_and_time =
            parts->count == 2 && is_called(name, PART_NAMES[k == 0 ? DAY_PART : HOUR_PART]);
        if (!may_be_date_and_time && is_misplaced(name, k)) {
            return BF_FAIL(error, BF_ERROR_USAGE,
                           "--date takes the year, month, day, hour, minute and second, in that "
                           "order, so '%.60s' cannot be part %zu",
                           name, k + 1);
        }
        recipe->names[recipe->count] = name;
        recipe->cells[recipe->count++] = layout->margin + match.index;
    }
    return BF_OK;
}

/* Joining moves the columns, so a position could be counted before it or after. */
static bf_status refuse_positions(const text_list *given, const table_layout *old,
                                  const table_layout *layout, bf_error *error) {
    for (size_t i = 0; i < given->count; i++) {
        const char *name = given->items[i];
        size_t place = has_name(layout, name) ? SIZE_MAX : bf_position_in(name);
        if (place < old->column_count &&
            (place >= layout->column_count || layout->names[place] != old->names[place])) {
            return BF_FAIL(error, BF_ERROR_USAGE,
                           "--date moves the columns, so '%.20s' is unclear; name the column, "
                           "which in the file is '%.60s'",
                           name, old->names[place]);
        }
    }
    return BF_OK;
}

bf_status add_date_column(record_stream *stream, bf_arena *arena, table_layout *layout,
                          bf_error *error) {
    const read_settings *settings = stream->settings;
    date_recipe *recipe = &stream->date;
    if (settings->date_parts.count == 0 || can_do_without(settings, layout)) {
        return BF_OK;
    }
    BF_TRY(find_cells(&settings->date_parts, layout, recipe, error));
    table_layout old = *layout;
    recipe->keeps_parts = reads_points(settings) && !has_name(&old, JOINED_DATE_NAME);
    BF_TRY(BF_NEW(arena, layout->names, old.column_count + 1, error));
    layout->column_count = layout->margin = 0;
    recipe->column = SIZE_MAX;
    for (size_t j = 0; j < old.column_count; j++) {
        bool is_part = is_date_part(recipe, old.margin + j);
        if (is_part && recipe->column == SIZE_MAX) {
            recipe->column = layout->column_count;
            layout->names[layout->column_count++] = JOINED_DATE_NAME;
        }
        if (!is_part && bf_are_same_name(old.names[j], JOINED_DATE_NAME)) {
            return BF_FAIL(error, BF_ERROR_DATA,
                           "--date makes a column 'date', but column %zu has that name; --names "
                           "gives it another",
                           j + 1);
        }
        if (!is_part || recipe->keeps_parts) {
            layout->names[layout->column_count++] = old.names[j];
        }
    }
    BF_TRY(refuse_positions(&settings->expected_names, &old, layout, error));
    return refuse_positions(&settings->mentioned_names, &old, layout, error);
}

static size_t find_named(const table_layout *layout, const column_format *formats,
                         const char *names, const size_t *taken, size_t count) {
    for (size_t j = 0; j < layout->column_count; j++) {
        bool is_free = formats[j].type != BF_COLUMN_DATE || formats[j].is_clock;
        for (size_t k = 0; k < count; k++) {
            is_free &= taken[k] != j;
        }
        if (is_free && is_called(layout->names[j], names)) {
            return j;
        }
    }
    return SIZE_MAX;
}

/* Not so "lap time" or "duration". A column without a name, such as c2, may well be one. */
static bool names_time_of_day(const char *name) {
    text_span rest = span_of(name);
    text_span first = span_take_word(&rest);
    return span_is_among(first, "time|clock|zeit|uhrzeit|tijd|tid|utc|gmt|local|c|unnamed", true) ||
           span_is_among(first, PART_NAMES[HOUR_PART], true);
}

size_t find_date_parts(const table_layout *layout, const column_format *formats,
                       size_t columns[MOST_DATE_PARTS]) {
    for (size_t j = 0; j + 1 < layout->column_count; j++) {
        if (formats[j].type == BF_COLUMN_DATE && !formats[j].is_clock &&
            formats[j + 1].type == BF_COLUMN_DATE && formats[j + 1].is_clock &&
            names_time_of_day(layout->names[j + 1])) {
            columns[0] = j;
            columns[1] = j + 1;
            return 2;
        }
    }
    size_t count = 0;
    while (count < BF_LENGTH(PART_NAMES) &&
           (columns[count] = find_named(layout, formats, PART_NAMES[count], columns, count)) !=
               SIZE_MAX) {
        count++;
    }
    return count >= 2 && formats[columns[0]].type == BF_COLUMN_NUMBER ? count : 0;
}
