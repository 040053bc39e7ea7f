/* Writes the tables and functions of an exported file. As with bf_text, a lack of memory is
 * remembered until the end, so the functions here return what they make. */
#ifndef BF_EXPORT_CODE_H
#define BF_EXPORT_CODE_H

#include "export/helpers.h"
#include "linalg/matrix.h"

typedef struct {
    const char *name;
    bf_matrix values;
} bf_written_table;

typedef struct {
    bf_arena *arena;
    bf_text text; /* all that follows the helpers */
    bf_helpers helpers;
    const char *unknown; /* a part of the model that has no helper; else NULL */
    bf_written_table *tables;
    size_t table_count;

    /* Of the member in hand. Its number ends its names. Where it has several nodes, its functions
     * first take the index k of one. */
    size_t member;
    const char *node_parameter; /* "int k, " or "" */
    const char *node_argument;  /* "k, " or "" */

    double rounding; /* in the mean, over the target's spread */

    /* In doubles. */
    size_t constants;
    size_t work;   /* the array that the members share */
    size_t locals; /* all other arrays on the stack */
} bf_coder;

/* ---- Pieces of text ---- */

const char *bf_code_format(bf_coder *code, const char *format, ...) BF_PRINTF(2);

/* Returns what a text in the code's arena has so far. */
const char *bf_code_take(bf_coder *code, const bf_text *text);

/* Returns a literal that reads back as the same double. */
const char *bf_code_number(bf_coder *code, double value);

/* Returns the expression less a number, in brackets; for 0, the expression itself. */
const char *bf_code_minus(bf_coder *code, const char *expression, double value);

/* Returns a user's text in quotes, escaped as in JSON so that it can stand within a comment. */
const char *bf_code_quote(bf_coder *code, const char *text);

/* Returns the name of the helper that plays a role, such as "profile", for a part of the model. */
const char *bf_code_helper(bf_coder *code, const char *part, const char *role);

/* ---- Definitions. Each returns how to refer to it. ---- */

/* Writes the member's table, which has a column for each node, and must stay as it is. Columns that
 * are all the same are written once, and so are tables. */
const char *bf_code_table(bf_coder *code, const char *name, const char *comment, bf_matrix values);

/* Does the same for one number at each node, which is a literal if they agree. */
const char *bf_code_scalar(bf_coder *code, const char *name, const char *comment, double *values,
                           size_t nodes);

typedef struct {
    const char *comment; /* may be NULL */
    const char *type;    /* all that comes before the name */
    const char *name;
    const char *parameters;
} bf_signature;

/* Writes a function, which need not use all its parameters. */
const char *bf_code_function(bf_coder *code, bf_signature signature, const bf_text *body);

/* Returns the name with the member's number. */
static inline const char *bf_code_name(bf_coder *code, const char *name) {
    return bf_code_format(code, "%s_%zu", name, code->member);
}

#endif
