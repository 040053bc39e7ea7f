/* The syntax that bases and kernels share.
 *
 *   sum      = product {"+" product}
 *   product  = power {"*" power}
 *   power    = primary ["^" number]
 *   primary  = number | name | name "(" [argument {"," argument}] ")" | "(" sum ")"
 *            | "[" sum {"," sum} "]"
 *   argument = [name ("=" | "~")] sum
 *   number   = 1.5e3, or a duration such as 7d, or a date such as 2001-02-03T04:05
 */
#ifndef BF_EXPR_EXPR_H
#define BF_EXPR_EXPR_H

#include "frame/roles.h"

typedef enum {
    BF_EXPR_NUMBER,
    BF_EXPR_NAME,
    BF_EXPR_CALL,
    BF_EXPR_LIST,
    BF_EXPR_POWER, /* its child to the power `number` */
    BF_EXPR_PRODUCT,
    BF_EXPR_SUM
} bf_expr_kind;

/* Durations are in days, and dates in days since 1970. */
typedef enum {
    BF_MEASURE_NUMBER,
    BF_MEASURE_DURATION,
    BF_MEASURE_DATE,
    BF_MEASURE_MIXED /* one value for dates and numbers alike */
} bf_measure;

typedef struct bf_expr {
    bf_expr_kind kind;
    const char *name;
    double number;
    bf_measure measure;
    struct bf_expr *first; /* child */
    struct bf_expr *next;  /* sibling */
    /* For a named argument: its name, and whether it was given with "~" instead of "=". */
    const struct bf_expr *key;
    bool is_start;
    /* For messages. */
    const char *label;
    const char *source;
    size_t position;
} bf_expr;

/* `label`, such as "--kernel", begins every message. It must outlive the tree. */
bf_status bf_expr_parse(const char *text, const char *label, bf_arena *arena, bf_expr **root,
                        bf_error *error);

/* Writes a message that points at the node's place in the text. */
void bf_expr_blame(const bf_expr *node, bf_error *error, const char *format, ...) BF_PRINTF(3);
#define BF_EXPR_FAIL(node, error, ...) (bf_expr_blame(node, error, __VA_ARGS__), BF_ERROR_USAGE)

/* Writes a column's name so that it parses back: in backquotes unless it is a plain word. */
void bf_expr_add_name(bf_text *text, const char *name);

/* Writes an input so that it parses back: its name, within any transform. */
void bf_expr_add_input(bf_text *text, const bf_inputs *inputs, size_t index);

/* Writes "name(a, b", without the closing parenthesis. */
void bf_expr_open_call(bf_text *text, const char *name, const bf_inputs *inputs,
                       const size_t *columns, size_t count);

size_t bf_expr_child_count(const bf_expr *node);

/* ---- The arguments of a call. A bare name is a call without any. ---- */

/* Fails on a named argument that is repeated, or not among `keys` (which end with NULL). */
bf_status bf_call_check_keys(const bf_expr *call, const char *const *keys, bf_error *error);

/* NULL if it was left out. */
const bf_expr *bf_call_argument(const bf_expr *call, const char *key);

/* Reads key=true or key=false, and leaves `flag` as it is if that was left out. */
bf_status bf_call_flag(const bf_expr *call, const char *key, bool *flag, bf_error *error);

/* The inputs that the positional arguments name. If there are none, it is all the categories where
 * it `takes_categories`, and else all the others. */
bf_status bf_call_columns(const bf_expr *call, const bf_inputs *inputs, bool takes_categories,
                          bf_arena *arena, size_t **columns, size_t *count, bf_error *error);
bf_status bf_call_mention_columns(const bf_expr *call, bool takes_categories, bf_arena *arena,
                                  bf_mentions *mentions, bf_error *error);

/* Tells whether a node is a name, or a transform of one, such as log(x). */
bool bf_expr_is_column(const bf_expr *node);

/* Adds such a node to the mentions. */
bf_status bf_expr_mention_column(const bf_expr *node, bf_arena *arena, bf_mentions *mentions,
                                 bf_error *error);

/* The input that such a node refers to. */
bf_status bf_expr_column(const bf_expr *node, const bf_inputs *inputs, size_t *column,
                         bf_error *error);

/* ---- Values. `key` names one in messages. ---- */

/* What a value for these columns together is: of a place along them, or else of a distance. */
bf_measure bf_measure_along(const bf_inputs *inputs, const size_t *columns, size_t count,
                            bool is_place);

bf_status bf_expr_value(const bf_expr *node, const char *key, bool is_positive, bf_measure measure,
                        double *value, bf_error *error);
void bf_expr_add_value(bf_text *text, double value, bf_measure measure, int digits);

/* A value for each column: "1.5" for one, "[1.5, 2d]" for more. */
void bf_expr_add_point(bf_text *text, const bf_inputs *inputs, const size_t *columns, size_t count,
                       const double *values, bool is_place, int digits);

/* A whole number from 1 to `most`. */
bf_status bf_expr_count(const bf_expr *node, const char *key, size_t most, size_t *count,
                        bf_error *error);

#endif
