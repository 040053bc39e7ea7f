/* What is known of a file before it is read: the user's flags, and the model that it is for. */
#ifndef BELLFIT_IO_TABLES_SETTINGS_H
#define BELLFIT_IO_TABLES_SETTINGS_H

#include "common/arena.h"
#include "io/tables/cells/date_text.h"

enum {
    MOST_DATE_PARTS = 6 /* from the year to the second */
};

#define JOINED_DATE_NAME "date"

typedef enum {
    DETECT,
    YES,
    NO
} answer;

typedef struct {
    const char **items;
    size_t count;
} text_list;

/* Copies the text. */
bf_status list_add(text_list *list, text_span text, bf_arena *arena, bf_error *error);

typedef struct {
    const char *column;
    bf_column_type type;
    const char *unit; /* see unit_to_remember; may be NULL */
    bool is_given;    /* by --type, and not by a model */
} column_demand;

/* A zero or NULL leaves the matter to detection. */
typedef struct {
    const char *encoding;
    const char *sheet;
    char delimiter;
    char decimal;
    const char *quote; /* "" for none */
    const char *comment;
    size_t skip;
    bool has_skip; /* then no more lines are taken for titles */
    answer header;
    answer units;
    bool has_short_rows;
    text_list names;
    text_list missing;
    double *missing_numbers;
    size_t missing_number_count;
    text_list kept_words; /* such as NA, which are levels although they usually mark no value */
    answer totals;
    text_list date_parts;
    date_order order;
    answer lacks_years;     /* whether Jan-05 is a day, and not a month of 2005 */
    column_demand *demands; /* a later one wins */
    size_t demand_count;

    /* For where the file itself leaves doubt. */
    text_list expected_names;
    text_list mentioned_names; /* by options whose words could as well be levels */
    const char *needed_name;   /* of a column without which the work cannot go on; may be NULL */
    const char *target_name;   /* as --target gives it, or NULL */
    const char *censored_name; /* as --censored gives it, or NULL */
    bool has_listed_inputs;
    bool recalls_date_parts; /* they are a model's, so a file may have the column `date` instead */
    int assumed_year;        /* in which the model's days without a year lie, or 0 */
    date_order usual_order;
    char usual_decimal;
    bool follows_model;

    bool keeps_empty_rows; /* so that results line up with the rows */
    bool is_generated;     /* made by this program, so its lines mean nothing to the user */
    int threads;
} read_settings;

/* Whether each row gets a prediction, so that none that could be a row may be passed over. */
static inline bool reads_points(const read_settings *settings) {
    return settings->keeps_empty_rows && settings->follows_model;
}

#define NO_READ_SETTINGS                                                                           \
    { .order = ORDER_UNKNOWN, .usual_order = ORDER_UNKNOWN, .threads = 1 }

/* Applies a flag, given by its name with underscores. Ignores one that is not about reading. */
bf_status settings_apply(read_settings *settings, const char *name, const char *value,
                         bf_arena *arena, bf_error *error);

bf_status settings_add_missing(read_settings *settings, text_span code, bf_arena *arena,
                               bf_error *error);
bf_status settings_add_demand(read_settings *settings, column_demand demand, bf_arena *arena,
                              bf_error *error);

/* ORDER_UNKNOWN if it names none. */
date_order order_named(text_span name);

/* Whether an option or the model names such a column. */
bool settings_mention(const read_settings *settings, const char *name);

const char *column_type_name(bf_column_type type);

#endif
