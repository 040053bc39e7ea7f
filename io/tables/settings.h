/* What is known of a file before it is read: the user's flags, and the model that it is for. */
#ifndef BELLFIT_IO_TABLES_SETTINGS_H
#define BELLFIT_IO_TABLES_SETTINGS_H

#include "common/arena.h"
#include "io/tables/cells/date_text.h"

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
    date_order order;
    column_demand *demands; /* a later one wins */
    size_t demand_count;

    /* For where the file itself leaves doubt. */
    text_list expected_names;
    date_order usual_order;
    char usual_decimal;
    bool follows_model;

    bool keeps_empty_rows; /* so that results line up with the rows */
    bool is_generated;     /* made by this program, so its lines mean nothing to the user */
    int threads;
} read_settings;

#define NO_READ_SETTINGS                                                                           \
    { .order = ORDER_UNKNOWN, .usual_order = ORDER_UNKNOWN, .threads = 1 }

/* Applies a flag, given by its name with underscores. Ignores one that is not about reading. */
bf_status settings_apply(read_settings *settings, const char *name, const char *value,
                         bf_arena *arena, bf_error *error);

/* Reads the model's columns as it read them before. Call it before applying flags. */
bf_status settings_follow_model(read_settings *settings, const bf_model *model, bf_arena *arena,
                                bf_error *error);

const char *column_type_name(bf_column_type type);

#endif
