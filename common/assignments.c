#include "common/assignments.h"

#include <string.h>

static const char SPACES[] = " \t";

/* Moves *start past spaces, and returns the length up to `end` without those at that end. */
static size_t trim(const char **start, const char *end) {
    while (*start < end && strchr(SPACES, **start) != NULL) {
        ++*start;
    }
    while (end > *start && strchr(SPACES, end[-1]) != NULL) {
        end--;
    }
    return (size_t)(end - *start);
}

static const char *end_of_value(const char *value) {
    const char *first_comma = value + strcspn(value, ",");
    const char *next_name = first_comma + strcspn(first_comma, "=`");
    const char *end = next_name;
    while (*next_name != '\0' && end > value && *end != ',') {
        end--;
    }
    return *end == ',' ? end : value + strlen(value);
}

bool bf_next_assignment(const char **list, bf_assignment_text *found) {
    const char *start = *list + strspn(*list, " ");
    const char *closing = *start == '`' ? strchr(start + 1, '`') : NULL;
    const char *equals = strchr(closing != NULL ? closing : start, '=');
    if (equals == NULL || equals == start) {
        return false;
    }
    const char *end = end_of_value(equals + 1);
    found->name = closing != NULL ? start + 1 : start;
    found->name_length =
        closing != NULL ? (size_t)(closing - found->name) : trim(&found->name, equals);
    found->value = equals + 1;
    found->value_length = trim(&found->value, end);
    *list = *end == ',' ? end + 1 : NULL;
    return true;
}
