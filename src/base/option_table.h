/* Every option's name, type, default and help. Validation, --help and bindings follow from it. */
#ifndef BF_BASE_OPTION_TABLE_H
#define BF_BASE_OPTION_TABLE_H

#include <stddef.h>

typedef enum {
    BF_TYPE_FLAG,
    BF_TYPE_TEXT,
    BF_TYPE_CHOICE, /* one of the words in `value` */
    BF_TYPE_WHOLE,  /* a whole number, 0 or more */
    BF_TYPE_NUMBER,
    BF_TYPE_POSITIVE,
    BF_TYPE_NOISE,    /* a number that is not negative, or varying */
    BF_TYPE_POWER,    /* a number from 0 to 2, auto or none */
    BF_TYPE_MEMBERS,  /* a whole number from 1, or auto */
    BF_TYPE_FRACTION, /* strictly between 0 and 1 */
    BF_TYPE_NUMBERS,  /* separated by commas */
    BF_TYPE_PRIOR     /* flat, ard or a file */
} bf_option_type;

typedef struct {
    const char *name;
    bf_option_type type;
    const char *value;
    const char *fallback;
    const char *calls;
    const char *help;
} bf_option;

extern const bf_option BF_OPTIONS[];
extern const size_t BF_OPTION_COUNT;

#endif
