/* Additions to Jansson. */
#ifndef BF_BASE_JSON_H
#define BF_BASE_JSON_H

#include <jansson.h>

/* Each makes a JSON value, which is null for a number that is not finite and for NULL text. */
json_t *bf_json_number(double value);
json_t *bf_json_count(double count);
json_t *bf_json_text(const char *text);

/* Returns the JSON as text, to release with free; NULL if memory ran out. */
char *bf_json_dump(const json_t *root, size_t flags);

#endif
