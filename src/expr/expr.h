/* The syntax that bases and kernels share.
 *
 *   sum      = product {"+" product}
 *   product  = power {"*" power}
 *   power    = primary ["^" number]
 *   primary  = number | name | name "(" [argument {"," argument}] ")" | "(" sum ")"
 *            | "[" sum {"," sum} "]"
 *   argument = [name ("=" | "~")] sum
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

typedef struct bf_expr {
    bf_expr_kind kind;
    const char *name;
    double number;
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
bf_status bf_expr_parse(const char *text, const char *label, bf_arena *arena, const bf_expr **root,
                        bf_error *error);

/* Writes a message that points at the node's place in the text. */
void bf_expr_blame(const bf_expr *node, bf_error *error, const char *format, ...) BF_PRINTF(3);
#define BF_EXPR_FAIL(node, error, ...) (bf_expr_blame(node, error, __VA_ARGS__), BF_ERROR_USAGE)

/* Writes a column's name so that it parses back: in backquotes unless it is a plain word. */
void bf_expr_add_name(bf_text *text, const char *name);

/* Writes "name(a, b", without the closing parenthesis. */
void bf_expr_open_call(bf_text *text, const char *name, const bf_strings *inputs,
                       const size_t *columns, size_t count);

size_t bf_expr_child_count(const bf_expr *node);

/* ---- The arguments of a call. A bare name is a call without any. ---- */

/* Fails on a named argument that is repeated, or not among `keys` (which end with NULL). */
bf_status bf_call_check_keys(const bf_expr *call, const char *const *keys, bf_error *error);

/* NULL if it was left out. */
const bf_expr *bf_call_argument(const bf_expr *call, const char *key);

/* The inputs that the positional arguments name; all of them if there are none. */
bf_status bf_call_columns(const bf_expr *call, const bf_strings *inputs, bf_arena *arena,
                          size_t **columns, size_t *count, bf_error *error);
bf_status bf_call_mention_columns(const bf_expr *call, bf_arena *arena, bf_mentions *mentions,
                                  bf_error *error);

/* The input that a name refers to. */
bf_status bf_expr_column(const bf_expr *name, const bf_strings *inputs, size_t *column,
                         bf_error *error);

/* A number, which must be positive if `is_positive`. `key` names it in messages. */
bf_status bf_expr_number(const bf_expr *node, const char *key, bool is_positive, double *value,
                         bf_error *error);

/* A whole number from 1 to `most`. */
bf_status bf_expr_count(const bf_expr *node, const char *key, size_t most, size_t *count,
                        bf_error *error);

#endif
