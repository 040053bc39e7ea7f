#include "io/tables/settings.h"

#include "common/names.h"
#include "common/spelling.h"
#include "io/tables/cells/number_text.h"

#include <math.h>
#include <stdio.h>

/* A flag that is being applied. */
typedef struct {
    read_settings *settings;
    const char *name;
    const char *value;
    bf_arena *arena;
    bf_error *error;
} given_flag;

const char *column_type_name(bf_column_type type) {
    static const char *const NAMES[] = {"number", "date", "category"};
    return NAMES[type];
}

bf_status list_add(text_list *list, text_span text, bf_arena *arena, bf_error *error) {
    BF_TRY(BF_MAKE_ROOM(arena, list->items, list->count, error));
    BF_TRY(BF_ASSIGN(list->items[list->count], bf_arena_text(arena, text.start, span_length(text)),
                     error));
    list->count++;
    return BF_OK;
}

static bf_status refuse(const given_flag *flag, const char *expected) {
    return BF_FAIL(flag->error, BF_ERROR_USAGE, "%s takes %s, not '%.60s'",
                   bf_flag_of(flag->name).text, expected, flag->value);
}

static bool is_symbol(const char *text) {
    return text[0] != '\0' && text[1] == '\0' && is_one_of(text[0], "!\"#$%&'*,/:;<=>?@\\^`|~");
}

static bf_status set_delimiter(const given_flag *flag) {
    static const char *const WORDS[] = {"comma", "semicolon", "tab|\\t|\t", "pipe",
                                        "space|spaces| "};
    static const char LETTERS[] = ",;\t| ";
    flag->settings->delimiter = *(is_symbol(flag->value) ? flag->value : "");
    for (size_t i = 0; i < BF_LENGTH(WORDS); i++) {
        if (span_is_among(span_of(flag->value), WORDS[i], true)) {
            flag->settings->delimiter = LETTERS[i];
        }
    }
    return flag->settings->delimiter != '\0'
               ? BF_OK
               : refuse(flag, "comma, semicolon, tab, pipe, space or one punctuation mark");
}

static bf_status set_decimal(const given_flag *flag) {
    bool is_comma = span_is_among(span_of(flag->value), ",|comma", true);
    flag->settings->decimal = is_comma ? ',' : '.';
    return is_comma || span_is_among(span_of(flag->value), ".|point|dot", true)
               ? BF_OK
               : refuse(flag, "point or comma");
}

static bf_status set_mark(const given_flag *flag) {
    bool is_none = strcmp(flag->value, "none") == 0;
    *(strcmp(flag->name, "quote") == 0 ? &flag->settings->quote : &flag->settings->comment) =
        is_none ? "" : flag->value;
    return is_none || is_symbol(flag->value) ? BF_OK
                                             : refuse(flag, "one punctuation mark, or none");
}

static bf_status set_answer(const given_flag *flag) {
    read_settings *settings = flag->settings;
    answer *place = strcmp(flag->name, "header") == 0  ? &settings->header
                    : strcmp(flag->name, "units") == 0 ? &settings->units
                                                       : &settings->totals;
    *place = strcmp(flag->value, "yes") == 0 ? YES : NO;
    return span_is_among(span_of(flag->value), "yes|no", false) ? BF_OK : refuse(flag, "yes or no");
}

static bf_status set_text(const given_flag *flag) {
    *(strcmp(flag->name, "sheet") == 0 ? &flag->settings->sheet : &flag->settings->encoding) =
        flag->value;
    return *flag->value != '\0' ? BF_OK : refuse(flag, "a name");
}

static bf_status set_skip(const given_flag *flag) {
    double lines = 0;
    if (!span_is_number(span_of(flag->value), &lines) || lines != floor(lines) || lines < 0 ||
        lines > 1e15) {
        return refuse(flag, "a number of lines");
    }
    flag->settings->skip = (size_t)lines;
    flag->settings->has_skip = true;
    return BF_OK;
}

date_order order_named(text_span name) {
    date_order order = ORDER_DMY;
    while (order < ORDER_COUNT && !span_equals(name, span_of(date_order_name(order)))) {
        order++;
    }
    return order;
}

static bf_status set_order(const given_flag *flag) {
    if (span_is_among(span_of(flag->value), "md|my", false)) {
        flag->settings->lacks_years = strcmp(flag->value, "md") == 0 ? YES : NO;
        return BF_OK;
    }
    flag->settings->order = order_named(span_of(flag->value));
    return flag->settings->order != ORDER_UNKNOWN
               ? BF_OK
               : refuse(flag, "dmy, mdy or ymd, or for Jan-05, md or my");
}

/* Splits at commas. Backquotes protect an item that has one. */
static bf_status split_list(const given_flag *flag, text_list *list) {
    static const dialect LIST = {.delimiter = ',', .quote = '`'};
    text_span text = span_of(flag->value);
    for (const char *start = text.start; start != NULL;) {
        csv_cell cell = cell_at(&LIST, start, text.end);
        BF_TRY(list_add(list, cell.text, flag->arena, flag->error));
        start = cell.next;
    }
    return BF_OK;
}

static bf_status set_names(const given_flag *flag) {
    text_list *names = &flag->settings->names;
    *names = (text_list){0};
    BF_TRY(split_list(flag, names));
    for (size_t j = 0; j < names->count; j++) {
        if (*names->items[j] == '\0') {
            return refuse(flag, "a name for each column, as in A,B");
        }
    }
    return BF_OK;
}

bf_status settings_add_missing(read_settings *settings, text_span code, bf_arena *arena,
                               bf_error *error) {
    written_number number;
    code = span_trimmed(code);
    for (size_t i = 0; i < settings->missing.count; i++) {
        if (span_equals(code, span_of(settings->missing.items[i]))) {
            return BF_OK;
        }
    }
    BF_TRY(list_add(&settings->missing, code, arena, error));
    if (read_any_number(code, &number)) {
        BF_TRY(
            BF_MAKE_ROOM(arena, settings->missing_numbers, settings->missing_number_count, error));
        settings->missing_numbers[settings->missing_number_count++] = number.value;
    }
    return BF_OK;
}

/* One number with a decimal comma is no list. */
static bf_status set_missing(const given_flag *flag) {
    text_list codes = {0};
    if (read_written_number(span_of(flag->value), ',', &(written_number){0})) {
        return settings_add_missing(flag->settings, span_of(flag->value), flag->arena, flag->error);
    }
    BF_TRY(split_list(flag, &codes));
    for (size_t i = 0; i < codes.count; i++) {
        BF_TRY(settings_add_missing(flag->settings, span_of(codes.items[i]), flag->arena,
                                    flag->error));
    }
    return BF_OK;
}

bf_status settings_add_demand(read_settings *settings, column_demand demand, bf_arena *arena,
                              bf_error *error) {
    BF_TRY(BF_MAKE_ROOM(arena, settings->demands, settings->demand_count, error));
    settings->demands[settings->demand_count++] = demand;
    return list_add(&settings->expected_names, span_of(demand.column), arena, error);
}

/* COLUMN=TYPE, or several with commas between. The name may hold either mark. */
static bf_status set_types(const given_flag *flag) {
    const char *start = flag->value;
    for (const char *equals = strchr(start, '='); equals != NULL;
         equals = strchr(equals + 1, '=')) {
        text_span word = {equals + 1, equals + 1 + strcspn(equals + 1, ",")};
        for (bf_column_type type = BF_COLUMN_NUMBER; type <= BF_COLUMN_CATEGORY; type++) {
            if (equals > start &&
                span_equals(span_trimmed(word), span_of(column_type_name(type)))) {
                column_demand demand = {.type = type, .is_given = true};
                size_t marks = equals - start > 2 && *start == '`' && equals[-1] == '`';
                BF_TRY(BF_ASSIGN(
                    demand.column,
                    bf_arena_text(flag->arena, start + marks, (size_t)(equals - start) - 2 * marks),
                    flag->error));
                BF_TRY(settings_add_demand(flag->settings, demand, flag->arena, flag->error));
                start = word.end + (*word.end == ',');
            }
        }
    }
    return *start == '\0' && start > flag->value
               ? BF_OK
               : refuse(flag, "COLUMN=number, COLUMN=date or COLUMN=category");
}

static bf_status allow_short_rows(const given_flag *flag) {
    flag->settings->has_short_rows = true;
    return BF_OK;
}

static bf_status keep_words(const given_flag *flag) {
    return *flag->value != '\0' ? split_list(flag, &flag->settings->kept_words)
                                : refuse(flag, "a word such as NA");
}

static bf_status set_date_parts(const given_flag *flag) {
    text_list *parts = &flag->settings->date_parts;
    *parts = (text_list){0};
    flag->settings->recalls_date_parts = false;
    BF_TRY(split_list(flag, parts));
    bool is_valid = parts->count >= 2 && parts->count <= MOST_DATE_PARTS;
    for (size_t i = 0; i < parts->count; i++) {
        is_valid &= *parts->items[i] != '\0';
    }
    return is_valid ? BF_OK
                    : refuse(flag,
                             "the columns of the year, the month and any finer parts, as in Y,M,D");
}

static bf_status expect_target(const given_flag *flag) {
    flag->settings->needed_name = flag->settings->target_name = flag->value;
    return list_add(&flag->settings->expected_names, span_of(flag->value), flag->arena,
                    flag->error);
}

static bf_status expect_sides(const given_flag *flag) {
    flag->settings->censored_name = flag->value;
    return list_add(&flag->settings->expected_names, span_of(flag->value), flag->arena,
                    flag->error);
}

static bf_status expect_listed_names(const given_flag *flag) {
    flag->settings->has_listed_inputs |= strcmp(flag->name, "inputs") == 0;
    return split_list(flag, &flag->settings->mentioned_names);
}

/* A group's cells are labels, even if they look like numbers or dates. */
static bf_status expect_groups(const given_flag *flag) {
    text_list names = {0};
    BF_TRY(split_list(flag, &names));
    for (size_t i = 0; i < names.count; i++) {
        column_demand demand = {.column = names.items[i], .type = BF_COLUMN_CATEGORY};
        BF_TRY(settings_add_demand(flag->settings, demand, flag->arena, flag->error));
    }
    return BF_OK;
}

/* Notes the names that an expression has between backquotes. */
static bf_status expect_quoted_names(const given_flag *flag) {
    for (const char *start = strchr(flag->value, '`'); start != NULL;) {
        const char *end = strchr(start + 1, '`');
        if (end == NULL) {
            break;
        }
        BF_TRY(list_add(&flag->settings->mentioned_names, (text_span){start + 1, end}, flag->arena,
                        flag->error));
        start = strchr(end + 1, '`');
    }
    return BF_OK;
}

bool settings_mention(const read_settings *settings, const char *name) {
    const text_list *expected = &settings->expected_names;
    const text_list *mentioned = &settings->mentioned_names;
    return bf_match_name(expected->items, expected->count, name).index != SIZE_MAX ||
           bf_match_name(mentioned->items, mentioned->count, name).index != SIZE_MAX;
}

bf_status settings_apply(read_settings *settings, const char *name, const char *value,
                         bf_arena *arena, bf_error *error) {
    static const struct {
        const char *names;
        bf_status (*apply)(const given_flag *flag);
    } FLAGS[] = {{"delimiter", set_delimiter},
                 {"decimal", set_decimal},
                 {"quote|comment", set_mark},
                 {"header|units|totals", set_answer},
                 {"sheet|encoding", set_text},
                 {"skip", set_skip},
                 {"date_order", set_order},
                 {"names", set_names},
                 {"missing", set_missing},
                 {"type", set_types},
                 {"short_rows", allow_short_rows},
                 {"target", expect_target},
                 {"censored", expect_sides},
                 {"not_missing", keep_words},
                 {"date", set_date_parts},
                 {"group|by", expect_groups},
                 {"inputs|ignore|loo_by|time", expect_listed_names},
                 {"basis|kernel|group_basis", expect_quoted_names}};
    for (size_t i = 0; i < BF_LENGTH(FLAGS); i++) {
        if (span_is_among(span_of(name), FLAGS[i].names, false)) {
            return FLAGS[i].apply(&(given_flag){settings, name, value, arena, error});
        }
    }
    return BF_OK;
}
