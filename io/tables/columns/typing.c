#include "io/tables/columns/typing.h"

#include "common/names.h"
#include "io/tables/cells/number_text.h"
#include "io/tables/columns/dates.h"

#include <math.h>
#include <stdio.h>

enum {
    NOTE_SIZE = 200,
    /* So many different cells such as 3* or 10K are measurements, and not grades. */
    MANY_NEAR_NUMBERS = 16,
    /* Among codes such as 2020-417, some look like days of a year. Real dates have few strays. */
    DATES_PER_STRAY = 20
};

/* Whether it has limits, and no word such as 5-10 that would make levels of them. */
static bool may_be_censored(const column_tally *tally) {
    return tally->limits > 0 && tally->dates == 0 &&
           tally->words == tally->unstated_limits + tally->placeholders + tally->flagged_numbers;
}

/* Stray words do not make a category: they must be most of the cells, and as varied. */
static bool has_levels(const column_tally *tally) {
    size_t values = tally->numbers - tally->flagged_numbers - tally->limits + tally->dates;
    size_t words = tally->words + tally->limits;
    bool are_measured = words == tally->near_numbers + tally->placeholders &&
                        (tally->near_fractions > 0 ||
                         (values > 0 && tally->distinct_words.count >= MANY_NEAR_NUMBERS));
    bool are_codes =
        tally->ordinals > 0 && tally->ordinals == tally->dates &&
        DATES_PER_STRAY * (tally->words - tally->placeholders) > tally->dates + DATES_PER_STRAY;
    return are_codes || (words > values && !are_measured &&
                         tally->distinct_words.count >= tally->distinct_values.count);
}

static bf_column_type type_of(const column_tally *tally, bool is_target) {
    /* Limits alone are levels. In the target, only a pair such as <30 and >=30 is. */
    bool are_classes = tally->distinct_words.count == 2 && tally->lower_limits > 0 &&
                       tally->lower_limits < tally->limits;
    if (may_be_censored(tally) && ((is_target && !are_classes) || tally->numbers > tally->limits)) {
        return BF_COLUMN_NUMBER;
    }
    if (has_levels(tally)) {
        return BF_COLUMN_CATEGORY;
    }
    if (tally->dates > 1 && tally->fiscal_years == tally->dates &&
        tally->distinct_values.count > 1) {
        return BF_COLUMN_CATEGORY;
    }
    bool are_compact =
        (tally->compact_dates > 0 &&
         DATES_PER_STRAY * (tally->numbers - tally->compact_dates) < tally->numbers) ||
        (tally->padded_months > 0 && tally->compact_months == tally->numbers);
    return tally->dates > tally->numbers || are_compact ? BF_COLUMN_DATE : BF_COLUMN_NUMBER;
}

static bf_status apply_demands(const read_settings *settings, const table_layout *layout,
                               column_format *formats, bf_error *error) {
    for (size_t i = 0; i < settings->demand_count; i++) {
        column_demand demand = settings->demands[i];
        bf_match match = bf_match_column(layout->names, layout->column_count, demand.column);
        if (demand.is_given && (match.index == SIZE_MAX || match.rival != SIZE_MAX)) {
            return BF_FAIL(error, BF_ERROR_DATA,
                           "--type names '%.60s', but %s column is called that", demand.column,
                           match.index == SIZE_MAX ? "no" : "more than one");
        }
        if (match.index != SIZE_MAX) {
            formats[match.index].type = demand.type;
            formats[match.index].is_demanded = true;
            formats[match.index].earlier_unit = demand.unit;
        }
    }
    return BF_OK;
}

static bf_status write_note(bf_arena *arena, const char **note, bf_error *error, const char *format,
                            ...) BF_PRINTF(4);

static bf_status write_note(bf_arena *arena, const char **note, bf_error *error, const char *format,
                            ...) {
    char text[NOTE_SIZE];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    return BF_COPY_TEXT(arena, *note, text, error);
}

/* The mark that is given, or that the columns without doubt agree on; else 0. */
static char decimal_of_file(const record_stream *stream, const column_tally *tallies,
                            const column_format *formats, size_t count) {
    bool has_point = false;
    bool has_comma = false;
    for (size_t j = 0; j < count; j++) {
        bool is_number = formats[j].type == BF_COLUMN_NUMBER;
        has_point |= is_number && tallies[j].with_point > tallies[j].with_comma;
        has_comma |= is_number && tallies[j].with_comma > tallies[j].with_point;
    }
    if (stream->settings->decimal != '\0' || has_point == has_comma) {
        return stream->settings->decimal;
    }
    return has_point ? '.' : ',';
}

static bf_status refuse_doubt(text_span example, bf_arena *arena, column_format *format,
                              bf_error *error) {
    return write_note(arena, &format->problem, error,
                      "%.*s could have a decimal mark or a thousands separator; say which mark is "
                      "decimal with --decimal point or comma",
                      (int)bf_min(span_length(example), 40), example.start);
}

/* For a column whose numbers all look like 1,234 or like 1.234. */
static bf_status settle_doubt(text_span example, char delimiter, bf_arena *arena,
                              column_format *format, bf_error *error) {
    bool has_comma = memchr(example.start, ',', span_length(example)) != NULL;
    int length = (int)bf_min(span_length(example), 40);
    if (!has_comma && delimiter != ';') {
        return BF_OK;
    }
    if (has_comma && (delimiter == ',' || delimiter == ';')) {
        format->decimal = delimiter == ';' ? ',' : '.';
        return write_note(arena, &format->warning, error,
                          "the comma in %.*s is read as %s; --decimal %s reads it the other way",
                          length, example.start,
                          delimiter == ';' ? "a decimal mark" : "a thousands separator",
                          delimiter == ';' ? "point" : "comma");
    }
    return refuse_doubt(example, arena, format, error);
}

/* One cell's mark must not make thousands of a whole column. */
static bool is_outvoted(const column_tally *tally, char decimal) {
    bool are_thousands =
        span_length(tally->doubtful) > 0 &&
        memchr(tally->doubtful.start, decimal, span_length(tally->doubtful)) == NULL;
    return are_thousands && tally->with_both == 0 &&
           tally->doubtful_count > bf_max(tally->with_point, tally->with_comma);
}

static bf_status settle_decimal(const record_stream *stream, const column_tally *tally, char usual,
                                bf_arena *arena, column_format *format, bf_error *error) {
    char delimiter = stream->syntax.delimiter;
    char own = tally->with_point > tally->with_comma ? '.' : ',';
    bool is_doubtful = tally->doubtful_count > 0;
    bool is_bare_point =
        is_doubtful && delimiter == ',' && span_is_number(tally->doubtful, &(double){0});
    usual = (char)(usual != '\0' ? usual : stream->settings->usual_decimal);
    if (stream->settings->decimal != '\0') {
        format->decimal = stream->settings->decimal;
    } else if (tally->numbers == tally->stored_numbers && tally->numbers > 0) {
        format->is_mark_assumed = true;
    } else if (is_bare_point && (stream->syntax.is_typed || is_outvoted(tally, own)) &&
               tally->with_comma > 0) {
        format->decimal = '.';
    } else if (tally->with_point != tally->with_comma) {
        format->decimal = own;
        return is_outvoted(tally, own) && delimiter != ','
                   ? refuse_doubt(tally->doubtful, arena, format, error)
                   : BF_OK;
    } else if (usual != '\0' && (!is_bare_point || stream->pattern.width == 1)) {
        format->decimal = usual;
    } else if (is_doubtful) {
        return settle_doubt(tally->doubtful, delimiter, arena, format, error);
    } else {
        format->decimal = delimiter == ';' ? ',' : '.';
        format->is_mark_assumed = true;
    }
    return BF_OK;
}

/* A workbook stores 5% as 0.05, and text is read as 5. A model's scale goes before both. */
static void settle_percentages(const column_tally *tally, const read_settings *settings,
                               column_format *format) {
    const char *earlier = format->earlier_unit != NULL ? format->earlier_unit : "";
    bool is_stored = tally->stored_percentages > 0;
    bool is_written = strcmp(format->unit, "%") == 0;
    if (strcmp(earlier, "%") == 0) {
        format->unit = is_stored ? "%" : format->unit;
        format->warning = is_stored || is_written || settings->is_generated
                              ? format->warning
                              : "the model was fitted to percentages, so 5 is read as 5%";
    } else if (strcmp(earlier, FRACTION_UNIT) == 0) {
        format->is_fraction = true;
        format->warning =
            is_stored || is_written
                ? format->warning
                : "the model was fitted to a workbook's percentages, so 0.05 is read as 5%";
    } else {
        format->is_fraction = is_stored;
        if (settings->follows_model && format->is_demanded && (is_stored || is_written)) {
            format->warning = is_stored
                                  ? "the model knows of no percentages there, so 5% is read as 0.05"
                                  : "the model knows of no percentages there, so 5% is read as 5";
        }
    }
}

static bf_status settle_unit(const column_tally *tally, const read_settings *settings,
                             bf_arena *arena, column_format *format, bf_error *error) {
    /* A currency may be written on some rows only, as on the first row of accounts. */
    bool has_unit = tally->with_unit > 0 && (2 * tally->with_unit >= tally->numbers ||
                                             span_is_among(tally->unit, "$|€|£|¥", false));
    const char *earlier = format->earlier_unit;
    if (has_unit) {
        BF_TRY(BF_ASSIGN(format->unit,
                         bf_arena_text(arena, tally->unit.start, span_length(tally->unit)), error));
    }
    const char *own = !has_unit && tally->stored_percentages > 0 ? "%" : format->unit;
    earlier = earlier != NULL && strcmp(earlier, FRACTION_UNIT) == 0 ? "%" : earlier;
    if (earlier != NULL && *own != '\0' && strcmp(earlier, own) != 0) {
        return write_note(arena, &format->problem, error,
                          "its unit is %s, but the model was fitted in %.40s", own, earlier);
    }
    settle_percentages(tally, settings, format);
    if (tally->stored_percentages > 0 && tally->stored_plain_numbers > 0) {
        format->warning = "only some of its cells are percentages, so a plain 5 is read as 500%";
    }
    if (!format->is_demanded && tally->numbers > 2 && tally->compact_months == tally->numbers &&
        tally->distinct_values.count > 2) {
        format->warning = "it is read as numbers, but could be years and months; see --type";
    }
    return BF_OK;
}

/* Where numbers have NA too, it is the file's word for no value; but not among codes such as EU. */
static void find_na_levels(const column_tally *tallies, size_t count, const read_settings *settings,
                           column_format *formats) {
    bool is_usual = false;
    for (size_t j = 0; j < count; j++) {
        is_usual |= formats[j].type != BF_COLUMN_CATEGORY && tallies[j].na_cells > 0;
    }
    for (size_t j = 0; j < count; j++) {
        formats[j].may_have_na_level = formats[j].type == BF_COLUMN_CATEGORY &&
                                       !settings->follows_model &&
                                       (!is_usual || tallies[j].long_words == 0);
    }
}

/* SIZE_MAX if the name is NULL, or no column has it. */
static size_t column_named(const table_layout *layout, const char *name) {
    return name != NULL ? bf_match_column(layout->names, layout->column_count, name).index
                        : SIZE_MAX;
}

bf_status start_formats(const table_layout *layout, const read_settings *settings, bf_arena *arena,
                        column_format **formats, bf_error *error) {
    size_t count = layout->column_count;
    size_t sides = column_named(layout, settings->censored_name);
    BF_TRY(BF_NEW(arena, *formats, count, error));
    for (size_t j = 0; j < count; j++) {
        (*formats)[j] = (column_format){.holds_sides = j == sides,
                                        .decimal = '.',
                                        .unit = "",
                                        .order = ORDER_UNKNOWN,
                                        .open_orders = (1U << ORDER_COUNT) - 1};
    }
    return BF_OK;
}

bf_status settle_formats(const record_stream *stream, const table_layout *layout,
                         const column_tally *tallies, bf_arena *arena, column_format *formats,
                         bf_error *error) {
    size_t count = layout->column_count;
    size_t target = column_named(layout, stream->settings->target_name);
    for (size_t j = 0; j < count; j++) {
        formats[j].type = type_of(&tallies[j], j == target);
    }
    if (stream->date.count > 0) {
        formats[stream->date.column].type = BF_COLUMN_DATE;
    }
    BF_TRY(apply_demands(stream->settings, layout, formats, error));
    find_na_levels(tallies, count, stream->settings, formats);
    char decimal = decimal_of_file(stream, tallies, formats, count);
    for (size_t j = 0; j < count; j++) {
        if (formats[j].type == BF_COLUMN_DATE) {
            settle_dates(&tallies[j], stream->settings, &formats[j]);
        } else if (formats[j].type == BF_COLUMN_NUMBER) {
            BF_TRY(settle_decimal(stream, &tallies[j], decimal, arena, &formats[j], error));
            BF_TRY(settle_unit(&tallies[j], stream->settings, arena, &formats[j], error));
        }
    }
    return BF_OK;
}
